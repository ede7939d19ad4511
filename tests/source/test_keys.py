"""Which label is a prediction's, and which ids repeat."""

from contextlib import closing

import pytest

from regression_exporter.data.periods import Period
from source.databases import only
from source.models import BOTH_WAYS, NOW, RECENT, ago, current, evaluate, relation_of
from source.test_convert import convert

KEYS = {"id": "id", "labels": {"table": "l", "key": "k", "actual": "y"}}


def fill(database, id_type, ids, key_type, keys):
    """The nth id predicts n, and the nth key is labelled n."""
    columns = {"id": id_type, "ts": "timestamp", "p": "double"}
    database.create("t", columns, [(id, RECENT, n) for n, id in enumerate(ids)])
    database.create("l", {"k": key_type, "y": "double"}, [(key, n) for n, key in enumerate(keys)], index="k")


def scored(database, max_rows):
    found = current(database, max_rows=max_rows, **KEYS)
    return found.rows, found.errors.rows, found.errors.mae


def folding_text(database):
    if database.family == "postgresql":
        options = "provider = icu, locale = 'und-u-ks-level1', deterministic = false"
        database.execute(f"CREATE COLLATION nocase ({options})")
    return "text" if database.family in ("mysql", "trino", "clickhouse") else "text COLLATE nocase"


@BOTH_WAYS
def test_text_is_not_folded(database, max_rows):
    ids, type = ["aB", "Ab", "aB ", "áB", " "], folding_text(database)
    fill(database, type, [*ids, "AB"], type, [*ids, "ab"])
    assert scored(database, max_rows) == (6, 5, 0)


@only("postgresql")
@BOTH_WAYS
def test_citext_is_not_folded(database, max_rows):
    database.execute("CREATE EXTENSION citext")
    fill(database, "citext", ["aB", "Ab", "AB"], "citext", ["aB", "Ab", "ab"])
    assert scored(database, max_rows) == (3, 2, 0)


def test_a_label_in_another_case_has_not_arrived(database):
    type = folding_text(database)
    fill(database, type, ["a", ""], type, ["A", ""])
    assert evaluate(database, **KEYS).freshness.newest_labelled_row is None


@BOTH_WAYS
def test_an_empty_id_has_no_label(database, max_rows):
    fill(database, "text", ["a", "", "", None], "text", ["a", "", None])
    assert scored(database, max_rows) == (4, 1, 0)


def test_empty_ids_in_a_frame_repeat_nothing():
    assert convert(["", "a", None], id="x").ids.to_pylist() == [None, "a", None]


NUMBERS = {
    "bigint": [7, 70, 0],
    "decimal(10, 2)": [7, 70, 0],
    "double": [7.0, 70.0, 0.0],
    "text": ["7", "70", "0"],
}


@pytest.mark.parametrize("id_type", NUMBERS)
@pytest.mark.parametrize("key_type", NUMBERS)
def test_a_number_matches_however_it_is_stored(database, id_type, key_type):
    strangers = ["07", "7x"] if key_type == "text" else []
    fill(database, id_type, NUMBERS[id_type], key_type, NUMBERS[key_type] + strangers)
    assert [scored(database, max_rows) for max_rows in (1, 10)] == [(3, 3, 0)] * 2


@pytest.mark.parametrize("swapped", [False, True])
def test_a_decimal_matches_its_padded_text(database, swapped):
    sides = [("decimal(10, 2)", [7, 7.5, 70]), ("text", ["7.00", "7.50", "70"])][:: -1 if swapped else 1]
    fill(database, *sides[0], *sides[1])
    assert scored(database, 10) == (3, 3, 0)


def test_a_float_is_no_match_for_a_whole_number_that_rounds_to_it(database):
    fill(database, "double", [2.0**53], "bigint", [2**53, 2**53 + 1])
    assert scored(database, 10) == (1, 1, 0)


@only("sqlite")
@BOTH_WAYS
@pytest.mark.parametrize("id_type", ["", "integer"])
@pytest.mark.parametrize("key_type", ["", "integer", "text"])
def test_columns_that_hold_any_type(database, id_type, key_type, max_rows):
    fill(database, id_type, [1, "2", 3.0, "a", "", ""], key_type, ["1", 2, "3", "a", ""])
    database.insert("t", [("1", ago(minutes=20), 9)])
    assert scored(database, max_rows) == (6, 4, 0)


@only("mysql")
@BOTH_WAYS
def test_packed_ids_match_by_their_bytes(database, max_rows):
    fill(database, "binary(2)", ["a", "b"], "binary(2)", ["a", "b"])
    database.execute("UPDATE t SET id = UNHEX(CONCAT('FFF', p))", "UPDATE l SET k = UNHEX(CONCAT('FFF', y))")
    assert scored(database, max_rows) == (2, 2, 0)


def plan(database, relation, query, *tables):
    """How the database would run it, once it has analysed the tables."""
    analyze, explain = {
        "sqlite": ("ANALYZE", "EXPLAIN QUERY PLAN"),
        "mysql": ("ANALYZE TABLE", "EXPLAIN FORMAT=TRADITIONAL"),
        "postgresql": ("ANALYZE", "EXPLAIN"),
    }[database.family]
    with closing(database.connect()) as connection, closing(connection.cursor()) as cursor:
        if database.family == "sqlite":
            connection.create_function("parsed_seconds", 2, max)
            connection.create_function("parsed_number", 1, str)
        if database.family == "postgresql":
            cursor.adbc_statement.set_options(**{"adbc.postgresql.use_copy": "false"})
        for table in tables:
            cursor.execute(f"{analyze} {table}")
        cursor.execute(f"{explain} {relation.driver.sql(query)}")
        return [str(step) for step in cursor.fetchall()]


@only("sqlite", "postgresql", "mysql")
@pytest.mark.parametrize(
    ("id_type", "key_type"),
    [("text", "text"), ("bigint", "bigint"), ("bigint", "text"), ("decimal(10, 2)", "text"), ("bigint", "")],
)
def test_labels_are_found_through_their_index(database, id_type, key_type):
    key_type = key_type or ("" if database.family == "sqlite" else "decimal(10, 2)")
    fill(database, id_type, range(3), key_type, range(20_000))
    with relation_of(database, **KEYS) as relation:
        query = relation.joined(Period(ago(hours=1), NOW), relation.names).source.element
    steps = [step for step in plan(database, relation, query, "t", "l") if "labels_rows" in step]
    sign = {
        "sqlite": "INDEX l_index (k=?)",
        "mysql": "'ref', 'l_index', 'l_index'",
        "postgresql": "Index Scan",
    }
    assert any(sign[database.family] in step for step in steps), steps
