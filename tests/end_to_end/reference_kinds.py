"""How often verdicts are false, and how often they find a fault, with each kind of reference.

The rows go through Parquet, DuckDB and the Monitor. From the tests folder,
`python -m end_to_end.reference_kinds` prints the table of docs/validation.md.
"""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from regression_exporter.config import Model, validate
from regression_exporter.monitor import Monitor
from stats.simulation import CATEGORICAL, NUMERIC, World

START, DAY = datetime(2026, 1, 1, tzinfo=UTC), timedelta(days=1)
REFERENCE_DAYS = 28
KINDS = {
    "period": {"start": START, "end": START + REFERENCE_DAYS * DAY},
    "moving": {"offset": "1d", "length": f"{REFERENCE_DAYS}d"},
    "query": {"query": "SELECT * FROM 'held_out.parquet'"},
    "file": {"file": "held_out.parquet"},
    "version": {"version": "v1"},
    "prediction": {"prediction": "old"},
}
BAD_CITY = "city 02"


def draw(world, rng, days):
    rows = world.draw(rng, days * world.rows_per_day).fresh.rows
    categories = {name: pd.Categorical.from_codes(c.codes, c.levels) for name, c in rows.categories.items()}
    times = START + pd.to_timedelta(np.arange(len(rows)) * 86_400 // world.rows_per_day, "s")
    return pd.DataFrame({"ts": times, **rows.numbers, **categories})


def write_tables(directory, world, rng, quiet_days):
    """After the quiet days come one with a bad city, and one with a shifted feature and doubled errors.

    In `ab.parquet`, only the half of the rows that is of v2 has them. The column `old` never does.
    """
    days = REFERENCE_DAYS + quiet_days + 2
    rows = draw(world, rng, days)
    day, error = (rows.ts - START) // DAY, rows.p - rows.y
    # The other model has the error of a row from the same hours and city.
    other = np.arange(len(rows))
    for peers in rows.groupby([day, rows.ts.dt.hour // 6, "city"], observed=True).indices.values():
        other[peers] = rng.choice(peers, len(peers))
    rows["old"] = rows.y + error.to_numpy()[other]
    rows["version"] = rng.choice(["v1", "v2"], len(rows))
    healthy = rows.copy()
    rows.loc[(day == days - 1) | ((day == days - 2) & (rows.city == BAD_CITY)), "p"] += error
    rows.loc[day == days - 1, "x0"] += healthy.x0.std()
    rows.to_parquet(directory / "rows.parquet")
    pd.concat([healthy[rows.version == "v1"], rows[rows.version == "v2"]]).to_parquet(
        directory / "ab.parquet"
    )
    draw(world, rng, REFERENCE_DAYS).to_parquet(directory / "held_out.parquet")
    return [START + (day + 1) * DAY for day in range(REFERENCE_DAYS, days)]


def verdicts(directory, kind, instants):
    keys = {"name": kind, "database": "duckdb://", "timestamp": "ts", "prediction": "p", "actual": "y"}
    keys |= {"features": {"numeric": NUMERIC, "categorical": CATEGORICAL}, "segments": ["city"]}
    keys |= {"query": "SELECT * FROM 'rows.parquet'", "windows": ["24h"], "detail": "summary"}
    keys |= {"history": "0s"}  # these verdicts do not use it
    if kind == "version":
        keys |= {"query": "SELECT * FROM 'ab.parquet'", "version": "version"}
    with Monitor(validate(Model, keys | {"reference": KINDS[kind]}, directory / "config.yml")) as monitor:
        version = "v2" if kind == "version" else None
        *quiet, local, faulty = (each.result(version=version) for each in monitor.evaluate_each(instants))
    assert all(result.unavailable == {"quality": None, "drift": None} for result in quiet)
    return {
        "false drift": [any(column.detected for column in each.drift.values()) for each in quiet],
        "false quality": [each.quality["mae"].degraded for each in quiet],
        "false segment": [any(city.degraded for city in each.segments["city"].values()) for each in quiet],
        "drift found": [bool(faulty.drift["x0"].detected)],
        "quality found": [faulty.quality["mae"].degraded],
        "segment found": [bool(local.segments["city"][BAD_CITY].degraded)],
    }


def rates(directory, tables, quiet_days, rows_per_day=1000):
    """By kind of reference, the share of windows with each verdict."""
    found = {kind: defaultdict(list) for kind in KINDS}
    for seed in range(tables):
        rng = np.random.default_rng(seed)
        world = World(rows_per_day, start=rng.random())  # windows end at any time of the world's day
        instants = write_tables(directory, world, rng, quiet_days)
        for kind, seen in found.items():
            for name, values in verdicts(directory, kind, instants).items():
                seen[name] += values
    return {kind: {name: np.mean(values) for name, values in seen.items()} for kind, seen in found.items()}


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for kind, shares in rates(Path(scratch), tables=100, quiet_days=5).items():
            print("|", kind, "|", " | ".join(f"{share:.1%}" for share in shares.values()), "|")
