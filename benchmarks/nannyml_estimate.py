"""Runs in NannyML's own environment: its DLE estimate of each window's MAE. See estimate.py."""

import json
import logging
import sys
import time
import warnings

import nannyml
import pandas as pd


def estimate(case):
    reference = pd.read_parquet(case["reference"])
    windows = pd.read_parquet(case["windows"]).drop(columns="actual")
    start, start_cpu = time.perf_counter(), time.process_time()
    estimator = nannyml.DLE(
        feature_column_names=case["features"]["numeric"] + case["features"]["categorical"],
        y_pred="prediction",
        y_true="actual",
        chunk_size=case["window_rows"],
        metrics=["mae"],
    )
    results = estimator.fit(reference).estimate(windows)
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - start_cpu
    estimates = results.filter(period="analysis").to_df()["mae", "value"].tolist()
    return {"estimates": estimates, "seconds": seconds, "cpu_seconds": cpu_seconds}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    cases = json.load(sys.stdin)
    estimate(cases[0])  # warms up
    print(json.dumps([estimate(case) for case in cases]))
