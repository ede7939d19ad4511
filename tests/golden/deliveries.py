"""A small table that never changes, and models that use every kind of result on it."""

import random
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

from support.command import write_config

AT = "2026-03-16"
_END, _DAYS, _ROWS_A_DAY = datetime.fromisoformat(AT), 15, 240
_COLUMNS = {"table": "t", "timestamp": "ts", "prediction": "p", "windows": ["24h"], "detail": "summary"}
_REFERENCE = {"start": "2026-03-01", "end": "2026-03-14"}
MODELS = [
    _COLUMNS
    | {
        "name": "eta",
        "id": "id",
        "actual": "y",
        "label_delay": "1h",
        "features": {"numeric": ["km", "load"], "categorical": ["city"]},
        "segments": ["city"],
        "reference": _REFERENCE,
        "thresholds": {"mape": "9%", "r2": 0.5},
        "detail": "full",
    },
    _COLUMNS
    | {
        "name": "shadowed",
        "actual": "y",
        "version": "version",
        "windows": ["1h", "24h"],
        "baseline": "naive",
        "prediction_interval": {"lower": "low", "upper": "high", "coverage": 0.9},
        "quantiles": {0.95: "high"},
        "custom_metrics": {"late": "golden.deliveries:late_share"},
        "thresholds": {"mae": 5},
    },
    _COLUMNS | {"name": "unlabelled", "features": {"numeric": ["load"]}, "reference": _REFERENCE},
]


def late_share(actual, prediction):
    return (actual > prediction + 2).mean()


def _rows():
    """Python's `random()` gives the same numbers in every release, which NumPy does not promise."""
    uniform = random.Random(1).random
    for number in range(size := _DAYS * _ROWS_A_DAY):
        age = timedelta(days=size - number - 0.5) / _ROWS_A_DAY
        last_day = age < timedelta(days=1)
        city = ["Lille", "Lyon", "Paris", "Paris", None][int(4.1 * uniform())]
        km = round(1 + 4 * (uniform() + uniform()) + 2 * last_day, 2)
        prediction = round(10 + 3 * km, 2)
        noise = sum(uniform() for _ in range(12)) - 6
        actual = round(prediction + noise + 6 * (last_day and city == "Lyon"), 2)
        yield {
            "id": number,
            "ts": (_END - age).isoformat(" "),
            "version": "v2" if uniform() < 0.3 else "v1",
            "city": city,
            "km": km,
            "load": None if uniform() < 0.02 else round(uniform(), 3),
            "p": prediction,
            "y": None if uniform() < 0.03 else actual,
            "naive": 25,
            "low": prediction - 1.7,
            "high": prediction + 1.7,
        }


def config(directory):
    rows = list(_rows())
    with closing(sqlite3.connect(directory / "rows.db")) as connection, connection:
        connection.execute(f"CREATE TABLE t ({', '.join(rows[0])})")
        connection.executemany(f"INSERT INTO t VALUES (:{', :'.join(rows[0])})", rows)
    return write_config(directory, *MODELS, database="sqlite:///rows.db")
