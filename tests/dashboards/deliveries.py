"""A table of deliveries, and the models that watch it in different ways."""

import sqlite3
from contextlib import closing
from datetime import timedelta

import numpy as np
import pandas as pd

# Every character that means something to PromQL, a regular expression, a URL or Grafana.
FULL, DISTANCE, CITY, WEIGHT = 'eta "β" & it\'s\\$model', 'road "km" (\\d+)', "client's {city}|$1", "größe"
FEATURES = {"numeric": [DISTANCE, WEIGHT], "categorical": [CITY]}
CITIES = ["007", "Lyon", 'Saint-"Malo"']


def largest_error(actual, prediction):
    return np.abs(prediction - actual).max()


class Deliveries:
    """No row lies near the start of the last 24 hours, so a window holds the same rows all through a test.

    In it, distances are longer and Lyon is overestimated. `close` is a good prediction all along.
    """

    def __init__(self, directory, now):
        self.period = {"start": now - timedelta(days=20), "end": now - timedelta(days=3)}
        self.reference = _rows(self.period["start"], self.period["end"], 3000, changed=False)
        self.current = _rows(now - timedelta(hours=16), now - timedelta(minutes=5), 3000, changed=True)
        self.path = directory / "deliveries.db"
        self.url = f"sqlite:///{self.path}"
        rows = pd.concat([self.reference, self.current])
        with closing(sqlite3.connect(self.path)) as database:
            for table in ("deliveries", "dead", "failing"):
                rows.assign(ts=rows.ts.map(pd.Timestamp.isoformat)).to_sql(table, database, index=False)

    def of(self, version, before=None):
        rows = self.current[(self.current.version == version) | (version == "(all)")]
        return rows if before is None else rows[rows.ts < before]

    def model(self, name, **keys):
        return {
            "name": name,
            "table": "deliveries",
            "timestamp": "ts",
            "prediction": "eta",
            "actual": "took",
            "features": FEATURES,
            "windows": ["24h"],
            "reference": {key: instant.isoformat() for key, instant in self.period.items()},
            **keys,
        }

    def full_model(self):
        return self.model(
            FULL,
            windows=["1h", "24h"],
            version="version",
            segments=[CITY],
            estimate=True,
            prediction_interval={"lower": "low", "upper": "high", "coverage": 0.9},
            quantiles={0.05: "low", 0.95: "high"},
            custom_metrics={"worst": "dashboards.deliveries:largest_error"},
            tolerances={"close": {"within": 3}},
            thresholds={
                "rmse": 50,
                "mape": 0.9,
                "r2": -5,
                "mean_error": 50,
                "wape": 0.9,
                "mean_error_ratio": 0.9,
            },
            champion="v2",
            tags={"env": "a tag", "team": "routes"},
            interval="5s",  # the estimate comes with a later refresh
        )


def _rows(start, end, count, *, changed):
    random = np.random.default_rng(int(changed))
    distance, city = random.gamma(4, 3 if changed else 2, count), random.choice(CITIES, count)
    version = random.choice(["v1", "v2"], count, p=[0.3, 0.7])
    took = 20 + 2 * distance + random.normal(0, 2, count)
    eta = 20 + 2 * distance + changed * 6 * (city == "Lyon") + changed * 3 * (version == "v1")
    weight = np.where(random.random(count) < 0.1 * changed, np.nan, random.integers(1, 9, count))
    return pd.DataFrame(
        {
            "ts": pd.date_range(start, end, count + 1, unit="us")[:-1],
            "version": version,
            "eta": eta,
            "took": took,
            "error": eta - took,
            "close": took + random.normal(0, 0.5, count),
            "pending": np.nan if changed else took,
            "low": eta - 3.3,
            "high": eta + 3.3,
            DISTANCE: distance,
            WEIGHT: weight,
            CITY: city,
        }
    )
