"""Runs in Evidently's own environment: times a report of five quality metrics and each column's drift."""

import json
import sys
import time
import warnings

import pandas as pd
from evidently import DataDefinition, Dataset, Regression, Report, metrics

QUALITY = {
    "mae": metrics.MAE,
    "mape": metrics.MAPE,
    "rmse": metrics.RMSE,
    "mean_error": metrics.MeanError,
    "r2": metrics.R2Score,
}


def measure(window, reference, numeric, categorical):
    definition = DataDefinition(
        numerical_columns=numeric,
        categorical_columns=categorical,
        regression=[Regression(target="actual", prediction="prediction")],
    )
    datasets = [Dataset.from_pandas(frame, data_definition=definition) for frame in (window, reference)]
    drift = {name: metrics.ValueDrift(column=name) for name in numeric + categorical}
    quality = {name: metric() for name, metric in QUALITY.items()}
    start = time.perf_counter()
    # Drift first and apart, since the quality metrics drop the unlabelled rows from the datasets.
    snapshots = [Report(list(wanted.values())).run(*datasets) for wanted in (drift, quality)]
    seconds = time.perf_counter() - start
    found = (metric["value"] for snapshot in snapshots for metric in snapshot.dict()["metrics"])
    values = [float(value["mean"] if isinstance(value, dict) else value) for value in found]
    return {"seconds": seconds, "values": dict(zip(drift | quality, values, strict=True))}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    request = json.load(sys.stdin)
    reference, columns = pd.read_parquet(request["reference"]), (request["numeric"], request["categorical"])
    measure(reference[:2000], reference[:2000], *columns)  # warms up
    print(json.dumps(measure(pd.read_parquet(request["window"]), reference, *columns)))
