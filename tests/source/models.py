"""Small models over the table `t`, evaluated at one instant."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from regression_exporter.config import Model, validate
from regression_exporter.monitor import Monitor
from regression_exporter.source.databases import Database
from regression_exporter.source.relation import ModelRelation

NOW = datetime(2026, 9, 21, 15, tzinfo=UTC)
COLUMNS = {"ts": "timestamp", "p": "double", "y": "double"}
BOTH_WAYS = pytest.mark.parametrize("max_rows", [100_000, 1], ids=["loaded", "pushed down"])


def ago(**length):
    return NOW - timedelta(**length)


RECENT = ago(minutes=10)


def model(database, **keys):
    """A key that is None is left out."""
    url = getattr(database, "url", database)
    usual = {"name": "m", "database": url, "table": "t", "timestamp": "ts", "prediction": "p", "actual": "y"}
    usual |= {"windows": ["1h"], "min_rows": 1, "min_cell_rows": 1, "detail": "summary"}
    usual |= {"actual": None} if "labels" in keys else {}
    usual |= {"table": None} if "query" in keys else {}
    return validate(Model, {key: value for key, value in (usual | keys).items() if value is not None})


def evaluate(database, at=NOW, **keys):
    with Monitor(model(database, **keys)) as monitor:
        return monitor.evaluate(at)


def current(database, at=NOW, **keys):
    return evaluate(database, at, **keys).result().current


@contextmanager
def relation_of(database, **keys):
    with Database(database.url).snapshot() as snapshot:
        yield ModelRelation(snapshot, model(database, **keys))


def levels(rows, name):
    column = rows.categories[name]
    return [(*column.levels, None)[code] for code in column.codes]


def contents(evaluation):
    """Every row that the evaluation saw, as plain values."""
    found = {"newest": (evaluation.freshness.newest_row, evaluation.freshness.newest_labelled_row)}
    for result in evaluation.results:
        for side, summary in (("current", result.current), ("reference", result.reference)):
            for view, dataset in summary.data._asdict().items() if summary else ():
                rows = dataset.rows
                found[result.window, result.version, side, view] = {
                    "duplicates": dataset.duplicates,
                    "time": None if rows.time is None else rows.time.tolist(),
                    **{
                        name: np.nan_to_num(values, nan=-1e300).tolist()
                        for name, values in rows.numbers.items()
                    },
                    **{name: levels(rows, name) for name in rows.categories},
                }
    return found
