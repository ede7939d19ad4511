"""What is a number, in memory and above `max_rows`."""

import struct
from datetime import time, timedelta

import numpy as np
import pyarrow as pa
import pytest

from regression_exporter.errors import EvaluationError
from source.databases import only
from source.models import BOTH_WAYS, COLUMNS, RECENT, ago, current, evaluate
from source.test_convert import convert


@BOTH_WAYS
@only("postgresql", "mysql", "duckdb")
@pytest.mark.parametrize("type", ["time(6)", "interval"])
def test_durations_are_seconds(database, type, max_rows):
    if database.family != "postgresql":
        type = {"mysql": "time(6)", "duckdb": type.removesuffix("(6)")}[database.family]
    rows = [(RECENT, "01:12:00.5", "01:10:00", 1), (RECENT, "00:02:00.5", "00:00:00", 2)]
    database.create("t", COLUMNS | {"p": type, "y": type, "id": "bigint"}, rows)
    assert current(database, max_rows=max_rows).errors.mae == 120.5
    labels = {"table": "t", "key": "id", "actual": "y"}
    assert current(database, max_rows=max_rows, id="id", labels=labels).errors.mae == 120.5


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([timedelta(minutes=-2), None], [-120, np.nan]),
        (pa.array([1500], pa.duration("ms")), [1.5]),
        ([time(0, 2), None], [120, np.nan]),
        (pa.array([90], pa.time32("s")), [90]),
        (pa.array([None, (13, 1, 5 * 10**8)], pa.month_day_nano_interval())[1:], [396.25 * 86_400 + 0.5]),
        (["True", " false", "2", "yes"], [1, 0, 2, np.inf]),
        (["n/a", "pending"], [np.inf, np.inf]),
    ],
)
def test_numbers_in_a_frame(values, expected):
    np.testing.assert_array_equal(convert(values, actual="x").numbers["x"], expected)


@BOTH_WAYS
@pytest.mark.parametrize("type", ["text", "json"])
def test_a_path_indexes_arrays(database, type, max_rows):
    document = '{"predictions": [{"score": 12}, {"score": 15}], "by": {"0": [[1, 14]]}}'
    database.create("t", COLUMNS | {"p": type}, [(RECENT, document, 10)] * 2)
    paths = {"p.predictions.0.score": 2, "p.predictions[1].score": 5, "p.by.0.0.1": 4}
    assert {path: current(database, prediction=path, max_rows=max_rows).errors.mae for path in paths} == paths
    beyond = current(database, prediction="p.predictions.2.score", max_rows=max_rows)
    assert beyond.counts.missing_prediction == 2


@BOTH_WAYS
@only("postgresql", "duckdb")
def test_a_column_of_arrays_needs_an_element(database, max_rows):
    database.create("t", COLUMNS, [(RECENT, 12, 10)] * 2)
    keys = {"query": "SELECT ts, ARRAY[p, 0] AS p, y FROM t", "max_rows": max_rows}
    with pytest.raises(EvaluationError, match=r"column 'p' is of type (float8|DOUBLE)\[\].* such as p\.0"):
        evaluate(database, **keys)
    assert current(database, prediction="p.0", **keys).errors.mae == 2


@BOTH_WAYS
@pytest.mark.parametrize(
    ("type", "value", "message"),
    [
        ("json", "[731]", r"holds arrays.* y\.0"),
        ("text", '{"took": 731}', r"of type (text|varchar|string).* holds JSON objects.* y\.key"),
        ("text", "731 min", "holds text like '999 aaa'"),
        ("date", "2026-07-31", "of type date"),
    ],
    ids=["array", "object", "unit", "date"],
)
def test_a_column_that_is_never_a_number_is_refused(database, type, value, message, max_rows):
    database.create("t", COLUMNS | {"y": type, "id": "bigint"}, [(RECENT, 1, value, id) for id in (1, 2)])
    labels = {"query": "SELECT * FROM t", "key": "id", "actual": "y"}
    with pytest.raises(EvaluationError, match=f"(?i)column 'y' .*{message}"):
        evaluate(database, max_rows=max_rows)
    with pytest.raises(EvaluationError, match="column 'y'") as caught:
        evaluate(database, max_rows=max_rows, id="id", labels=labels)
    assert "31" not in str(caught.value)


@BOTH_WAYS
@only("sqlite", "postgresql", "mysql", "duckdb")
def test_bytes_are_refused(database, max_rows):
    packed = struct.pack("<f", 12).hex()
    value = {"postgresql": f"decode('{packed}', 'hex')", "duckdb": f"unhex('{packed}')"}
    database.create("t", COLUMNS, [(RECENT, 1, 1)] * 2)
    query = f"SELECT ts, {value.get(database.family, f'x{packed!r}')} AS p, y FROM t"
    with pytest.raises(EvaluationError, match=r"column 'p' .*holds bytes"):
        evaluate(database, query=query, max_rows=max_rows)


def test_a_frame_that_is_never_a_number_is_refused():
    with pytest.raises(EvaluationError, match="column 'x' holds text like '99,9'"):
        convert(["12,5", "n/a"], actual="x")


@BOTH_WAYS
def test_a_boolean_is_a_number_wherever_it_is_stored(database, max_rows):
    rows = [(RECENT, 0.25, won, str(won), f'{{"won": {str(won).lower()}}}') for won in (True, False)]
    database.create("t", COLUMNS | {"y": "boolean", "word": "text", "j": "json"}, rows)
    for actual in ("y", "word", "j.won"):
        errors = current(database, actual=actual, max_rows=max_rows).errors
        assert (errors.rows, errors.mean_error) == (2, -0.25)


@BOTH_WAYS
@pytest.mark.parametrize("type", ["text", "double"])
def test_an_invalid_label_has_not_arrived(database, type, max_rows):
    if database.family == "mysql":
        type = "text"  # it cannot store NaN
    rows = [
        (ago(days=5), 1, "1", 1),
        (ago(days=1), 1, "NaN", 2),
        (RECENT, 1, "NaN", 3),
        (RECENT, 1, "NaN", 4),
    ]
    database.create("t", COLUMNS | {"y": type, "id": "bigint"}, rows)
    for keys in ({}, {"id": "id", "labels": {"table": "t", "key": "id", "actual": "y"}}):
        assert evaluate(database, max_rows=max_rows, **keys).freshness.newest_labelled_row == ago(days=5)
