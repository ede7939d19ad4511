"""Runs in NannyML's own environment: times `read_sql` of a window, and `calculate` on it."""

import json
import logging
import sys
import time
import warnings

import nannyml
import pandas as pd

METRICS = ["mae", "mape", "mse", "rmse"]


def fastest(function, runs):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return min(times), result


def fit(reference, numeric, categorical):
    """With no timestamp, which spares it a sort."""
    quality = nannyml.PerformanceCalculator(
        metrics=METRICS, y_true="actual", y_pred="prediction", problem_type="regression", chunk_number=1
    )
    drift = nannyml.UnivariateDriftCalculator(
        column_names=numeric + categorical,
        treat_as_numerical=numeric,
        treat_as_categorical=categorical,
        continuous_methods=["wasserstein"],
        categorical_methods=["jensen_shannon"],
        chunk_number=1,
    )
    return quality.fit(reference), drift.fit(reference)


def values(result):
    row = result.filter(period="analysis").to_df().iloc[-1]
    return {key[0]: float(value) for key, value in row.items() if key[-1] == "value"}


def measure(reference, numeric, categorical, sql, url, runs):
    calculators = fit(pd.read_parquet(reference), numeric, categorical)

    def calculate(window):
        return fastest(lambda: [calculator.calculate(window) for calculator in calculators], runs)

    read_seconds, window = fastest(lambda: pd.read_sql(sql, url), 1)
    seconds, (quality, drift) = calculate(window)
    # Much of its time goes on text, so a frame that is already coded is its best case.
    best_seconds, _ = calculate(window.astype(dict.fromkeys(categorical, "category")))
    times = {"read_seconds": read_seconds, "seconds": seconds, "best_seconds": best_seconds}
    return times | {"values": values(quality) | values(drift)}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    print(json.dumps(measure(**json.load(sys.stdin))))
