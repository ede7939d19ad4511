"""Seeded tables for models that have two clocks. They are loaded into DuckDB, which takes a frame at once."""

from contextlib import closing

import numpy as np
import pandas as pd

DAY, HOUR = pd.Timedelta("1D"), pd.Timedelta("1h")


def load(database, **frames):
    with closing(database.connect()) as connection:
        for name, frame in frames.items():
            connection.from_df(frame).query("frame", f"CREATE OR REPLACE TABLE {name} AS FROM frame")


def demand(today, days=125, series=500, horizons=14, seed=0):
    """Nightly forecasts, and sales up to yesterday with no row for no sale, which is two days in five."""
    random, dates = (
        np.random.default_rng(seed),
        pd.date_range(end=today + horizons * DAY, periods=days + horizons),
    )
    skus = np.array([f"sku{number:03}" for number in range(series)])
    expected = np.outer(
        np.array([0.9, 0.9, 0.9, 1, 1.2, 1.3, 0.8])[dates.day_of_week], random.lognormal(0, 0.9, series)
    )
    sold = random.poisson(expected * random.lognormal(0, 0.04, (len(dates), 1)))
    run, sku, ahead = (axis.ravel() for axis in np.indices((days, series, horizons)))
    horizon = ahead + 1
    forecasts = pd.DataFrame(
        {
            "run_at": (dates + 2 * HOUR + pd.to_timedelta(random.integers(1200, size=len(dates)), "s"))[run],
            "sku": skus[sku],
            "target_date": dates[run + horizon],
            "horizon": horizon,
            "forecast": expected[run + horizon, sku] * random.lognormal(0, 0.08 + 0.01 * horizon),
        }
    )
    day, sku = np.nonzero(sold[: days - 1])
    return forecasts, pd.DataFrame({"sku": skus[sku], "sale_date": dates[day], "sold": sold[day, sku]})


def claims(end, days=90, per_day=400, seed=0):
    """A stream of predictions, and the labels that have come by the end. They take 1 to 28 days."""
    random, size = np.random.default_rng(seed), days * per_day
    times = end - pd.to_timedelta(np.sort(random.integers(1, days * 86_400, size))[::-1], "s")
    age = random.gamma(4, 10, size)
    rows = pd.DataFrame(
        {"claim_id": range(size), "created_at": times, "prediction": 100 + 2 * age, "age": age}
    )
    rows["region"] = random.choice(["north", "south", "west"], size)
    labels = rows[["claim_id"]].assign(
        settled_at=times + pd.to_timedelta(random.integers(86_400, 28 * 86_400, size), "s"),
        paid=rows.prediction + random.normal(0, 35, size),
    )
    return rows, labels[labels.settled_at < end]
