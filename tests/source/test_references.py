from datetime import timedelta

import pyarrow as pa
import pyarrow.parquet
import pytest

from regression_exporter.errors import EvaluationError
from regression_exporter.monitor import Monitor
from source.databases import only
from source.models import COLUMNS, NOW, RECENT, ago, evaluate, levels, model

VERSIONED = COLUMNS | {"v": "text", "other": "double"}
PAST = {"start": ago(days=9), "end": ago(days=6)}


@pytest.fixture
def filled(database):
    old = [(ago(days=7, minutes=5), 11, 10, "v1", 0), (ago(days=8), 13, 10, "v0", 0)]
    database.create("t", VERSIONED, [*old, (RECENT, 14, 10, "v1", 17), (RECENT, 15, 10, "v2", 18)])
    database.create("held", {"p": "double", "y": "double"}, [(16, 10)])
    return database


def reference_maes(database, reference, **keys):
    results = evaluate(database, version="v", reference=reference, **keys).results
    return {result.version: result.reference.errors.mae for result in results}


def test_every_kind(filled):
    assert reference_maes(filled, PAST) == {"v1": 2, "v2": 2}
    assert reference_maes(filled, PAST | {"version": "v0"}) == {"v1": 3, "v2": 3}
    assert reference_maes(filled, {"offset": "7d", "length": "1h"}) == {"v1": 1, "v2": 1}
    assert reference_maes(filled, {"table": "held"}) == {"v1": 6, "v2": 6}
    assert reference_maes(filled, {"query": "SELECT * FROM t WHERE v = 'v0'"}) == {"v1": 3, "v2": 3}
    assert reference_maes(filled, {"prediction": "other"}) == {"v1": 7, "v2": 8}
    assert reference_maes(filled, {"version": "v1"}) == {"v1": 4, "v2": 4}


@only("sqlite")
def test_files(filled, tmp_path):
    (tmp_path / "held.csv").write_text("p,y\n19,10\n")
    pyarrow.parquet.write_table(pa.table({"p": [19], "y": [10]}), tmp_path / "held.parquet")
    for name in ("held.csv", "held.parquet"):
        assert reference_maes(filled, {"file": tmp_path / name}) == {"v1": 9, "v2": 9}


@only("sqlite")
def test_a_version_gets_no_verdict_against_itself_but_does_against_its_past(filled):
    def judged(reference):
        return [bool(result.drift) for result in evaluate(filled, version="v", reference=reference).results]

    assert judged({"version": "v1"}) == [False, True]
    assert judged(PAST | {"version": "v1"}) == [True, True]


@only("sqlite")
def test_a_moving_reference_moves_back_with_the_label_delay(filled):
    found = evaluate(filled, label_delay="23h30m", reference={"offset": "7d", "length": "1h"}).result()
    assert (found.reference.data.fresh.rows.numbers["p"].tolist(), found.reference.errors.mae) == ([11], 3)


def test_a_held_out_table_has_its_own_labels_or_joins_them(database):
    database.create("t", {"id": "bigint", "ts": "timestamp", "p": "double"}, [(1, RECENT, 11)])
    database.create("l", {"k": "bigint", "y": "double"}, [(1, 10), (2, 10)])
    keys = {"id": "id", "labels": {"table": "l", "key": "k", "actual": "y"}}
    for query, mae in [("SELECT 2 AS id, 13 AS p", 3), ("SELECT 2 AS id, 13 AS p, 8 AS y", 5)]:
        assert evaluate(database, reference={"query": query}, **keys).result().reference.errors.mae == mae


@only("sqlite", "postgresql")
def test_a_held_out_row_without_a_timestamp_still_counts(filled):
    filled.insert("t", [(None, 10, 10, "v0", 0)])
    assert reference_maes(filled, {"query": "SELECT * FROM t WHERE v = 'v0'"})["v1"] == 1.5


@only("sqlite")
def test_a_held_out_table_needs_the_monitored_columns(filled):
    with pytest.raises(EvaluationError, match=r"reference\.table held has no column 'other'"):
        evaluate(filled, reference={"table": "held"}, features={"numeric": ["other"]})


@only("sqlite")
def test_a_large_fixed_reference_is_prepared_once_and_rechecked_hourly(filled, caplog, monkeypatch):
    monkeypatch.setattr("regression_exporter.source.references._ALWAYS_CHECKED", 1)
    with Monitor(model(filled, reference=PAST)) as monitor:

        def reference(minutes):
            return monitor.evaluate(NOW + timedelta(minutes=minutes)).result().reference

        first = reference(0)
        assert reference(60) is first
        filled.execute("DELETE FROM t WHERE v = 'v0'")
        assert reference(119) is first
        assert reference(120).rows == 1
        assert "m: the reference shrank from 2 to 1 rows" in caplog.text
        filled.execute("UPDATE t SET y = 0")
        monitor.recheck_reference()
        assert reference(121).errors.mae == 11


@only("sqlite")
def test_an_empty_reference_is_never_silent_and_is_picked_up_when_filled(filled, caplog):
    filled.execute("DELETE FROM held")
    with Monitor(model(filled, reference={"table": "held"})) as monitor:
        assert all(monitor.evaluate(NOW).result().unavailable.values())
        assert "the reference has no rows" in caplog.text
        filled.insert("held", [(16, 10)])
        assert monitor.evaluate(NOW).result().reference.rows == 1


@pytest.mark.parametrize(
    ("type", "stored", "in_file"),
    [
        ("double", [1.0, 2.5], ["1.0", "2.5"]),
        ("text", ["TRUE", "1.0"], ["TRUE", "1.0"]),
        ("integer", [0, 1], ["False", "True"]),
        ("boolean", [False, True], ["0", "1"]),
    ],
)
def test_a_files_categories_match_the_databases_however_they_are_spelt(
    database, tmp_path, type, stored, in_file
):
    database.create("t", COLUMNS | {"c": type}, [(RECENT, 1, 1, value) for value in stored])
    (tmp_path / "held.csv").write_text("p,y,c\n" + "".join(f"1,1,{value}\n" for value in in_file))
    evaluation = evaluate(
        database, features={"categorical": ["c"]}, reference={"file": tmp_path / "held.csv"}
    )
    assert evaluation.result().drift["c"].unseen_ratio == 0


@pytest.mark.parametrize("max_rows", [1000, 10], ids=["in memory", "pushed down"])
@pytest.mark.parametrize("reference", [{"table": "held"}, {"query": "SELECT * FROM held"}], ids=str)
def test_a_held_out_tables_categories_and_sums_take_the_windows_spelling(database, reference, max_rows):
    now = [(RECENT, row, 0, row > 0) for row in range(40)]  # a sample will seldom hold the first
    database.create("t", COLUMNS | {"c": "boolean"}, now)
    held = [(1, 0, "0.0"), *[(2, 0, "1.0"), (4, 0, "TRUE")] * 20]
    database.create("held", {"p": "double", "y": "double", "c": "text"}, held)
    keys = {"features": {"categorical": "c"}, "segments": "c", "reference": reference, "max_rows": max_rows}
    with Monitor(model(database, **keys)) as monitor:
        result = monitor.evaluate(NOW).result()
        found = {name: (one.reference_rows, one.reference.mae) for name, one in result.segments["c"].items()}
        assert found == {"false": (1, 1), "true": (40, 3)}
        data = result.reference.data.fresh
        assert {*levels(data.rows, "c"), *levels(data.worst or data.rows, "c")} == {"false", "true"}
        assert monitor.evaluate(NOW).result().reference is result.reference
