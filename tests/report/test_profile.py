"""The profile against Evidently's own. Where we differ on purpose, pandas or SciPy has the right value."""

from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import jensenshannon
from scipy.stats import chi2_contingency, probplot

from regression_exporter.api import evaluate
from report.orders import KEYS, against_reference, leaves, orders, strict_json
from support.oracle import CASES, oracle


def profile_of(case, window):
    keys = {"timestamp": "ts", "prediction": "prediction", "actual": "actual", "features": case.features}
    evaluation = evaluate(
        case.between(window), case.between(case.reference), **keys, min_rows=1, min_cell_rows=1
    )
    return strict_json(evaluation.to_json())


def corrected_quality(metrics, key, rows, features):
    rows = rows.dropna(subset=["actual", "prediction"])
    error = rows.prediction - rows.actual
    percentages = (100 * (error / rows.actual).abs())[rows.actual != 0]
    metrics[key] |= {"mean_abs_perc_error": percentages.mean(), "abs_perc_error_std": percentages.std()}
    low, high = error.quantile([0.05, 0.95])
    groups = {"under": error <= low, "majority": (error > low) & (error < high), "over": error >= high}
    prefix = "ref" if key == "reference" else key
    for name in features["numeric"]:
        metrics["error_bias"][name][f"{prefix}_majority"] = rows[name][groups["majority"]].mean()
    for name in features["categorical"]:
        modes = {
            f"{prefix}_{group}": rows[name][members].astype(str).mode()[0]
            for group, members in groups.items()
        }
        metrics["error_bias"][name] |= modes | {f"{prefix}_range": float(len(set(modes.values())) > 1)}


def corrected_drift(drift, rows, reference):
    """Evidently picks a test from both sides' values, and its chi-square takes the reference as exact."""
    columns = {name: column for name, column in drift.items() if isinstance(column, dict)}
    for name, column in columns.items():
        switched = reference[name].nunique() <= 5 and column["stattest_name"].startswith(
            ("K-S", "Wasserstein")
        )
        if not (switched or column["stattest_name"].startswith("chi-square")):
            continue
        counts = (
            pd.concat([side[name].value_counts() for side in (reference, rows)], axis=1).fillna(0).to_numpy()
        )
        if len(reference) > 1000:
            score = jensenshannon(*counts.T)
            column |= {"stattest_name": "Jensen-Shannon distance", "drift_detected": score >= 0.1}
        else:
            score = chi2_contingency(counts, correction=False).pvalue
            column |= {"stattest_name": "chi-square p_value", "drift_detected": score < 0.05}
        column["drift_score"] = score
    drifted = sum(column["drift_detected"] for column in columns.values())
    share = drifted / len(columns)
    drift |= {"n_drifted_features": drifted, "share_drifted_features": share, "dataset_drift": share >= 0.5}


@pytest.mark.parametrize("number", range(3))
@pytest.mark.parametrize("name", CASES)
def test_the_profile_matches_evidently_key_for_key(name, number):
    case = oracle(name)
    window, reference = case.windows[number], case.between(case.reference)
    expected = deepcopy(window["evidently"])
    for key, rows in (("current", case.between(window)), ("reference", reference)):
        corrected_quality(expected["regression_performance"], key, rows, case.features)
    corrected_drift(expected["data_drift"], case.between(window), reference)
    # Its target drift repeats those scores and their faults, and one NULL label makes it NaN.
    for role, column in (("target", "actual"), ("prediction", "prediction")):
        expected["num_target_drift"][f"{role}_drift"] = expected["data_drift"][column]["drift_score"]

    profile = profile_of(case, window)
    ours = dict(leaves({section: profile[section]["data"]["metrics"] for section in expected}))
    wanted = {
        path: pytest.approx(value, rel=1e-9, abs=1e-12) if isinstance(value, float) else value
        for path, value in leaves(expected)
    }
    assert {path: ours.get(path, "absent") for path in wanted} == wanted


def test_the_layout_has_both_of_evidently_s_spellings():
    rows = orders()
    profile = strict_json(against_reference(rows).to_json())
    assert list(profile)[:4] == ["regression_performance", "num_target_drift", "data_drift", "timestamp"]
    section = profile["regression_performance"]
    metrics = section["data"].pop("metrics")
    assert section == {
        "name": "regression_performance",
        "datetime": profile["timestamp"],
        "data": {
            "utility_columns": {"date": "ts", "id": "order", "target": "y", "prediction": "p"},
            "cat_feature_names": ["city"],
            "num_feature_names": ["km", "load"],
        },
    }
    for bias in metrics["error_bias"].values():
        assert all(
            bias[f"prod_{key}"] == bias[f"current_{key}"] for key in ("majority", "under", "over", "range")
        )
    normality, (x, y) = metrics["current"]["error_normality"], probplot(rows.p - rows.y)[0]
    assert normality["order_statistic_medians"] == normality["order_statistic_medians_x"] == pytest.approx(x)
    assert normality["order_statistic_medians_y"] == list(y)


def test_our_own_keys_hold_verdicts_segments_and_causes():
    rows = orders(lyon=8)
    own = strict_json(against_reference(rows).to_json())["regression_exporter"]
    assert own["verdict"]["state"] == "bad"
    assert own["quality"]["mae"]["degraded"] is True
    assert own["causes"][0]["description"] == "city = Lyon"
    lyon = rows[rows.city == "Lyon"]
    assert own["segments"]["city"]["Lyon"]["current"]["mae"] == pytest.approx((lyon.p - lyon.y).abs().mean())


def test_undefined_is_null_and_never_no_drift():
    profile = strict_json(evaluate(orders(3).assign(y=np.nan), **KEYS).to_json())
    assert profile["regression_performance"]["data"]["metrics"]["current"]["mean_abs_error"] is None
    assert profile["data_drift"]["data"]["metrics"]["dataset_drift"] is None
