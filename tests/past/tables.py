"""Tables to evaluate the past of, and the commands that do."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd

from support.command import cli, write_config
from support.oracle import oracle

START, HOUR = datetime(2025, 3, 1, tzinfo=UTC), timedelta(hours=1)
COLUMNS = {"table": "rows", "timestamp": "ts", "prediction": "prediction", "actual": "actual"}


def config_of(directory, tables, *models):
    with closing(sqlite3.connect(directory / "data.db")) as connection:
        for name, frame in tables.items():
            frame.to_sql(name, connection, index=False)
    return write_config(directory, *models, database="sqlite:///data.db")


def oracle_config(directory, name, **keys):
    case = oracle(name)
    return config_of(directory, {"rows": case.rows}, case.model(case.windows[0], table="rows", **keys))


def orders(hours, start=START):
    """One row a minute, with an MAE near 0.8. `hour` counts from the start."""
    random, minutes = np.random.default_rng(7), np.arange(hours * 60)
    actual = random.normal(30, 5, len(minutes))
    return pd.DataFrame(
        {
            "id": minutes,
            "hour": minutes / 60,
            "ts": pd.Timestamp(start).tz_localize(None) + pd.to_timedelta(minutes, "min"),
            "actual": actual,
            "prediction": actual + random.normal(0, 1, len(minutes)),
            "km": random.uniform(0, 10, len(minutes)),
            "city": random.choice(["Paris", "Nice", "Lyon"], len(minutes), p=[0.45, 0.4, 0.15]),
        }
    )


def period(first, last, step="1h"):
    return ["--from", first.isoformat(), "--to", last.isoformat(), "--step", step]


def succeeding(*arguments):
    outcome = cli(*arguments)
    assert outcome.status == 0, outcome.stderr
    return outcome


def replayed(config, *arguments):
    return json.loads(succeeding("replay", "-c", config, *arguments, "--format", "json").stdout)["episodes"]


def backfilled(config, *arguments):
    """By series, as the file spells it, then by seconds. The file is history.om, beside the config."""
    path = config.with_name("history.om")
    succeeding("backfill", "-c", config, *arguments, "-o", path)
    *lines, last = path.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    assert last == "# EOF"
    series = {}
    for line in lines:
        name, value, seconds = line.rsplit(" ", 2)
        series.setdefault(name, {})[float(seconds)] = float(value)
    return series
