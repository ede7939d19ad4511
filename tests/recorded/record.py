"""Record what Evidently, scikit-learn and SciPy make of the simulated rows, in the JSON files beside this.

It needs an environment of its own, without the exporter. Python 3.9 has wheels for all of it:

    python3.9 -m venv ~/evidently
    ~/evidently/bin/pip install evidently==0.1.57.dev0 numpy==1.23.5 pandas==1.5.3 \
        scipy==1.10.1 scikit-learn==1.2.2
    DO_NOT_TRACK=1 EVIDENTLY_DISABLE_TELEMETRY=1 ~/evidently/bin/python tests/recorded/record.py
"""

import json
from importlib.metadata import version
from io import StringIO
from pathlib import Path

import pandas as pd
from evidently import ColumnMapping
from evidently.model_profile import Profile, sections
from evidently.options import DataDriftOptions
from scipy import stats
from simulation import DESIGNS, FEATURES, checksum, simulate
from sklearn import metrics

SECTIONS = {
    "regression_performance": sections.RegressionPerformanceProfileSection,
    "num_target_drift": sections.NumTargetDriftProfileSection,
    "data_drift": sections.DataDriftProfileSection,
}
BULKY = {"current_small_hist", "ref_small_hist", "order_statistic_medians_x", "order_statistic_medians_y"}


def compact(entries):
    """No points of plots, null for NaN, and 13 digits where the tests compare 9."""

    def short(value):
        if not isinstance(value, float):
            return value
        return None if pd.isna(value) else float(f"{value:.13g}")

    return {key: short(value) for key, value in entries.items() if key not in BULKY}


def evidently(section, before, now, features, *options):
    mapping = ColumnMapping(
        target="actual",
        prediction="prediction",
        datetime="ts",
        numerical_features=list(features["numeric"]),
        categorical_features=list(features["categorical"]),
        task="regression",
    )
    # One section at a time, on copies, because it drops unlabelled rows in place.
    profile = Profile([SECTIONS[section]()], options=list(options))
    profile.calculate(before.copy(), now.copy(), mapping)
    return json.loads(profile.json())[section]["data"]["metrics"]


def results(before, now, features):
    numbers = ["prediction", "actual", *features["numeric"]]
    pairs = {name: (before[name].dropna(), now[name].dropna()) for name in numbers}
    labelled = now.dropna(subset=["actual"])
    nonzero, scored = labelled[labelled.actual != 0], (labelled.actual, labelled.prediction)
    forced = {
        test: evidently("data_drift", before, now, features, DataDriftOptions(all_features_stattest=test))
        for test in ("psi", "kl_div", "jensenshannon")
    }
    return {
        "rows": len(now),
        "evidently": {section: evidently(section, before, now, features) for section in SECTIONS},
        "sklearn": {
            "mae": metrics.mean_absolute_error(*scored),
            "mse": metrics.mean_squared_error(*scored),
            "rmse": metrics.mean_squared_error(*scored, squared=False),
            "r2": metrics.r2_score(*scored),
            "median_ae": metrics.median_absolute_error(*scored),
            "max_error": metrics.max_error(*scored),
        },
        "scipy": {
            name: {
                "ks_pvalue": stats.ks_2samp(*pair).pvalue,
                "wasserstein": stats.wasserstein_distance(*pair),
            }
            for name, pair in pairs.items()
        },
        "extra": {
            "labelled_rows": len(labelled),
            "zero_actuals": len(labelled) - len(nonzero),
            "mape_nonzero": metrics.mean_absolute_percentage_error(nonzero.actual, nonzero.prediction),
            "evidently_forced_tests": {
                name: {test: drift[name]["drift_score"] for test, drift in forced.items()}
                for name in numbers + features["categorical"]
            },
        },
    }


def record(name):
    text, edges = simulate(name)
    rows = pd.read_csv(StringIO(text), parse_dates=["ts"])
    before, *windows = (rows[(rows.ts >= edge["start"]) & (rows.ts < edge["end"])] for edge in edges)
    recorded = {
        "rows_sha256": checksum(text),
        "versions": {
            each: version(each) for each in ("evidently", "numpy", "pandas", "scipy", "scikit-learn")
        },
        **FEATURES,
        "reference": edges[0] | {"rows": len(before)},
        "windows": [edges[place] | results(before, now, FEATURES) for place, now in enumerate(windows, 1)],
    }
    recorded = json.loads(json.dumps(recorded), object_hook=compact)
    path = Path(__file__).with_name(f"{name}.json")
    path.write_text(json.dumps(recorded, separators=(",", ":"), sort_keys=True, allow_nan=False) + "\n")


if __name__ == "__main__":
    for name in DESIGNS:
        record(name)
