"""`estimate: true` against NannyML's DLE on the same rows: python -m benchmarks.estimate

Each tool learns from the reference once, then estimates the MAE of every window. Real data is added when
ORACLE_DIR is set.
"""

import json
import os
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from regression_exporter.config import Settings
from regression_exporter.data.convert import to_rows
from regression_exporter.data.dataset import Dataset, WindowRows
from regression_exporter.stats.insights.error_model import ErrorModel
from regression_exporter.stats.quality.scored import Scored
from regression_exporter.stats.reference import PreparedReference

from .peers import NANNYML

SEEDS, WINDOWS = 10, 10


class Case(NamedTuple):
    name: str
    features: dict[str, list[str]]
    reference: pd.DataFrame
    windows: pd.DataFrame
    window_rows: int

    def each_window(self):
        starts = range(0, len(self.windows), self.window_rows)
        return [self.windows[start : start + self.window_rows] for start in starts]


def simulated(tails, reference_rows, window_rows, seed):
    """Errors depend on 4 of 20 features, which drift further in each window. Their relation holds."""
    random = np.random.default_rng([reference_rows, seed])
    features = {"numeric": [f"x{i}" for i in range(15)], "categorical": [f"c{i}" for i in range(5)]}

    def rows(size, drift):
        frame = pd.DataFrame(random.normal(size=(size, 15)), columns=features["numeric"])
        frame[["x0", "x1", "x2"]] += drift
        levels = random.binomial(7, 0.4 + 0.15 * drift, (size, 5))
        frame[features["categorical"]] = np.char.add("level", levels.astype(str))
        scale = np.exp(0.3 * frame.x0) + (frame.x1 > 0.5) * (frame.x2 > 0) + 0.7 * (levels[:, 0] > 4)
        noise = random.normal(size=size) if tails == "normal" else random.standard_t(3, size)
        prediction = 50 + 5 * frame.x0 + 3 * frame.x3
        return frame.assign(prediction=prediction, actual=prediction + scale * noise)

    windows = pd.concat([rows(window_rows, drift) for drift in np.linspace(-0.5, 1, WINDOWS)])
    name = f"simulated, {tails} tails, {reference_rows:,} reference rows"
    return Case(name, features, rows(reference_rows, 0), windows, window_rows)


def real(directory):
    """Every whole week (168 labelled rows) after the case's reference."""
    expected = json.loads((directory / "expected.json").read_text())
    features = {kind: expected[kind] for kind in ("numeric", "categorical")}
    rows = pd.read_csv(directory / "rows.csv.gz", dtype=dict.fromkeys(features["categorical"], str)).dropna()
    period = expected["reference"]
    reference, later = (
        rows[(rows.ts >= period["start"]) & (rows.ts < period["end"])],
        rows[rows.ts >= period["end"]],
    )
    return Case(directory.name, features, reference, later[: len(later) // 168 * 168], 168)


def ours(case):
    """From data frames, as NannyML starts. Preparing the reference for everything else is timed too."""
    timestamp = "ts" if "ts" in case.reference else None
    settings = Settings(prediction="prediction", actual="actual", timestamp=timestamp, features=case.features)

    def dataset(frame):
        return Dataset(to_rows(pa.Table.from_pandas(frame, preserve_index=False, nthreads=1), settings))

    start, start_cpu = time.perf_counter(), time.process_time()
    reference = dataset(case.reference)
    model = ErrorModel(settings, PreparedReference(settings, WindowRows(reference, reference)))
    windows = dataset(case.windows).rows
    estimates = []
    for first in range(0, len(windows), case.window_rows):
        rows = windows.take(slice(first, first + case.window_rows))
        estimates.append(model.estimate(Dataset(rows), Scored(rows, settings)))
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - start_cpu
    return {"estimates": estimates, "seconds": seconds, "cpu_seconds": cpu_seconds}


def theirs(cases):
    with TemporaryDirectory() as directory:
        request = []
        for index, case in enumerate(cases):
            files = {part: f"{directory}/{index}-{part}.parquet" for part in ("reference", "windows")}
            for part, file in files.items():
                getattr(case, part).to_parquet(file, index=False)
            request.append({**files, "features": case.features, "window_rows": case.window_rows})
        return NANNYML.run(Path(__file__).with_name("nannyml_estimate.py"), request)


def all_cases():
    cases = [
        simulated(tails, *sizes, seed)
        for sizes in ((5_000, 1_000), (100_000, 10_000))
        for tails in ("normal", "heavy")
        for seed in range(SEEDS)
    ]
    if directory := os.environ.get("ORACLE_DIR"):
        cases += [real(path.parent) for path in sorted(Path(directory).glob("*/expected.json"))]
    return cases


def compare(cases, peer_runs):
    """An error is the mean over windows of |estimate - MAE| / MAE."""
    ours(cases[0])  # warms up
    figures = defaultdict(list)
    for case, peer in zip(cases, peer_runs, strict=True):
        own = ours(case)
        truth = np.array([(rows.prediction - rows.actual).abs().mean() for rows in case.each_window()])
        estimate, lower, upper, _ = np.array(own["estimates"]).T
        unchanged = (case.reference.prediction - case.reference.actual).abs().mean()
        errors = [np.abs(guess / truth - 1).mean() for guess in (estimate, peer["estimates"], unchanged)]
        times = [run[clock] for clock in ("seconds", "cpu_seconds") for run in (own, peer)]
        figures[case.name].append([*errors, ((lower <= truth) & (truth <= upper)).mean(), *times])

    print("| Data | Error | DLE | Reference's MAE | Interval holds | Seconds | DLE | CPU seconds | DLE |")
    print("|---" * 9 + "|")
    for name, runs in figures.items():
        means = np.mean(runs, axis=0)
        cells = [f"{share:.1%}" for share in means[:4]] + [f"{seconds:.3f}" for seconds in means[4:]]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    everything = all_cases()
    compare(everything, theirs(everything))
