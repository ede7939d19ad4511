from datetime import date

import numpy as np
import pytest
import sqlalchemy as sa

from regression_exporter.errors import EvaluationError
from regression_exporter.monitor import Monitor
from source.databases import only
from source.models import COLUMNS, NOW, RECENT, current, levels, model, relation_of
from support.processes import in_a_thread

UUID = "123e4567-e89b-12d3-a456-426614174000"


def categories(database, type, values):
    database.create("t", COLUMNS | {"c": type}, [(RECENT, 1, 1, value) for value in values])
    rows = current(database, features={"categorical": ["c"]}).data.fresh.rows
    return sorted(levels(rows, "c"), key=str)


@pytest.mark.parametrize(
    ("type", "values", "expected"),
    [
        ("boolean", [True, False, None], [None, "false", "true"]),
        ("bigint", [2**53 + 1, None], [str(2**53 + 1), None]),
        ("double", [1.0, 2.5], ["1", "2.5"]),
        ("decimal(6, 2)", [3, 0.1], ["0.1", "3"]),
        ("uuid", [UUID], [UUID]),
        ("date", [date(2026, 9, 1)], ["2026-09-01"]),
        ("text", ["", 'a"\\\n', "größe 🙂", None], ["", None, 'a"\\\n', "größe 🙂"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_categories(database, type, values, expected):
    assert categories(database, type, values) == expected


@only("postgresql", "mysql", "duckdb")
def test_enums(database):
    type = "ENUM ('sun', 'rain')"
    if database.family == "postgresql":
        database.execute(f"CREATE TYPE weather AS {type}")
        type = "weather"
    assert categories(database, type, ["rain", "sun", None]) == [None, "rain", "sun"]


@only("mysql")
@pytest.mark.parametrize(
    ("type", "values", "expected"),
    [
        ("BIT(1)", [1, 0], ["false", "true"]),
        ("BIGINT UNSIGNED", [2**64 - 1, 1], ["1", str(2**64 - 1)]),
        ("LONGTEXT", ["a" * 250, "b" * 251, "c" * 70_000, "d"], ["a" * 250, "b" * 251, "c" * 70_000, "d"]),
        ("BIT(4)", [10], ["10"]),
        ("YEAR", [2026], ["2026"]),
        ("TIME", ["-100:02:03"], ["-100:02:03"]),
        ("DATE", ["0000-00-00", "2026-09-01"], ["0000-00-00", "2026-09-01"]),
        ("SET('a', 'b')", ["a,b"], ["a,b"]),
        ("VARBINARY(4)", ["é", None], [None, "é"]),
        ("DATETIME", [None], [None]),
    ],
    ids=["bit", "unsigned", "long", "bits", "year", "time", "zero date", "set", "binary", "null"],
)
def test_mysql_types(database, type, values, expected):
    assert categories(database, type, values) == expected


def test_numeric(database):
    pairs = zip([1.5, 2.5, 3.5, 5.5, 6.25], [1.25, 2.5, 3.75, 5, 6.25], strict=True)
    database.create(
        "t", COLUMNS | {"p": "decimal(30, 10)", "y": "decimal(8, 2)"}, [(RECENT, *p) for p in pairs]
    )
    errors = current(database).errors
    assert (errors.mae, errors.mean_error) == pytest.approx((0.2, 0.1))


def test_single_floats_keep_their_digits(database):
    database.create("t", COLUMNS | {"p": "float4"}, [(RECENT, 1234567.875, 0)])
    assert current(database).errors.mae == 1234567.875


@only("postgresql", "duckdb")
def test_stored_nan_and_infinity_are_invalid(database):
    predictions = [11, np.inf, np.nan, None, 48, 63]
    database.create("t", COLUMNS, [(RECENT, p, 10 * (n + 1)) for n, p in enumerate(predictions)])
    found = current(database)
    assert (found.errors.mae, found.errors.rows, found.counts.invalid, found.counts.missing_prediction) == (
        2,
        3,
        2,
        1,
    )


def test_text_that_is_no_number_never_becomes_zero(database):
    type = "" if database.family == "sqlite" else "text"
    rows = [
        (RECENT, 11, 10 if type == "" else "10"),
        (RECENT, 20, "n/a"),
        (RECENT, 20, ""),
        (RECENT, 33, " 30 "),
    ]
    database.create("t", COLUMNS | {"y": type}, rows)
    found = current(database)
    assert (found.errors.mae, found.errors.rows, found.counts.invalid) == (2, 2, 2)


@only("sqlite")
def test_types_that_change_from_batch_to_batch(database):
    numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 70000)"
    database.create("t", COLUMNS | {"id": ""})
    database.execute(f"{numbers} INSERT INTO t SELECT '2026-09-21 14:30:00', 1, NULL, i FROM n")
    database.insert("t", [(RECENT, 1, 3.5, "a"), (RECENT, 1, 3.5, 7)])
    found = current(database, id="id")
    assert (found.rows, found.counts.duplicate, found.errors.mae) == (70_001, 1, 2.5)


@pytest.mark.parametrize("type", ["text", "json"])
def test_json_keys(database, type):
    documents = ['{"km":3, "to": {"far": true}}', '{"km":"4", "l": [1, {"a": "\\"}"}]}', "{}", '{"km":null}']
    documents.append('{"km":5,' if type == "text" else None)
    database.create("t", COLUMNS | {"payload": type}, [(RECENT, 1, 1, text) for text in documents])
    found = current(database, features={"numeric": ["payload.km"], "categorical": ["payload.to.far"]})
    values = found.data.fresh.rows.numbers["payload.km"]
    assert sorted(values[~np.isnan(values)]) == [3, 4]
    assert found.missing_ratios["payload.km"] == 0.6
    assert set(levels(found.data.fresh.rows, "payload.to.far")) == {"true", None}


def test_awkward_names(database):
    names = ["order", "Model Version", "größe", "a.b", "50% :off?"]
    columns = {"ts": "timestamp"} | dict.fromkeys(names, "double")
    database.create("My table %s", columns, [(RECENT, 5, 2, 3, 7, 9)])
    keys = {
        "prediction": "order",
        "version": "Model Version",
        "actual": "größe",
        "features": {"numeric": names[3:]},
    }
    found = current(database, table="My table %s", **keys)
    assert [found.errors.mae, *(found.data.fresh.rows.numbers[name][0] for name in names[3:])] == [2, 7, 9]


def test_literals_reach_the_database_as_written(database):
    texts = ["a\\b", "a\\\\b", "end\\", "it's", "\\'", '"', "5%", "5%%", "%s %(a)s", ":x $1 ?", "größe\n"]
    database.create("t", COLUMNS | {"c": "text"}, [(RECENT, n, 0, text) for n, text in enumerate(texts)])
    with relation_of(database) as relation:
        table = relation.table
        for number, text in enumerate(texts):
            query = sa.select(table.value("p"), sa.literal(text)).where(table.column("c") == text)
            assert [column.to_pylist() for column in relation.snapshot.fetch(query).columns] == [
                [number],
                [text],
            ]


@only("postgresql", "mysql")
def test_the_servers_own_escaping_plays_no_part(database, request):
    database.create("t", COLUMNS)
    if database.family == "postgresql":
        database.execute(f"ALTER DATABASE {database.name} SET standard_conforming_strings = off")
    else:
        request.addfinalizer(lambda: database.execute("SET GLOBAL sql_mode = DEFAULT"))
        database.execute("SET GLOBAL sql_mode = 'NO_BACKSLASH_ESCAPES'")
    with relation_of(database) as relation:
        assert relation.snapshot.fetch(sa.select(sa.literal("a\\b\\'")))[0].to_pylist() == ["a\\b\\'"]


@only("sqlite", "postgresql", "mysql")
def test_a_view_with_an_awkward_name_is_told_from_a_table(database):
    database.create("t", COLUMNS, index="ts")
    database.execute("""CREATE VIEW "it's 5%\\v" AS SELECT * FROM t""")
    for name, indexes in (("t", [("ts",)]), ("it's 5%\\v", None)):
        with relation_of(database, table=name) as relation:
            assert relation.table.indexes() == indexes


def test_a_view_in_a_schema(database):
    schema = {"sqlite": "main", "mysql": getattr(database, "name", "") + "_ml"}.get(database.family, "ml")
    database.create("t", COLUMNS, [(RECENT, 5, 2)])
    database.execute(
        *[f"CREATE SCHEMA {schema}"] * (schema != "main"), f'CREATE VIEW {schema}."v.1" AS SELECT * FROM t'
    )
    assert current(database, table=f'{schema}."v.1"').errors.mae == 3


@pytest.mark.parametrize("ending", [" -- why", ";\n", ""])
def test_a_query_is_passed_as_written(database, ending):
    database.create("t", COLUMNS | {"c": "text"}, [(RECENT, 5, 2, ":x 5%"), (RECENT, 9, 2, "other")])
    cast = "::float8" * (database.family in ("postgresql", "duckdb"))
    query = f"WITH w AS (SELECT ts, p{cast} AS p, y FROM t WHERE c = ':x 5%') SELECT * FROM w{ending}"
    assert current(database, query=query).errors.mae == 3


def test_types_may_change_between_refreshes(database):
    database.create("t", COLUMNS, [(RECENT, 5, 2)])
    with Monitor(model(database), background=in_a_thread) as monitor:
        assert monitor.evaluate(NOW).result().current.errors.mae == 3
        database.execute("DROP TABLE t")
        database.create(
            "t", {"ts": "bigint", "p": "text", "y": "integer"}, [(int(RECENT.timestamp()), "6.5", 2)]
        )
        assert monitor.evaluate(NOW).result().current.errors.mae == 4.5


@only("sqlite")
def test_text_that_is_not_utf8_costs_nothing(database):
    database.create("t", COLUMNS | {"c": "text"}, [(RECENT, 1, 1, "é")])
    database.execute("INSERT INTO t SELECT ts, p, y, CAST(x'e9' AS TEXT) FROM t")
    assert sorted(levels(current(database, segments="c").data.fresh.rows, "c")) == ["\\xe9", "é"]


@only("postgresql")
def test_unusual_columns_do_no_harm(database):
    database.execute("CREATE DOMAIN price AS numeric", "CREATE TYPE pair AS (a int, b text)")
    types = ["tsvector", "point", "int4range", "interval", "pair", "text[]", "money", "timetz", "inet", "xml"]
    database.create("t", COLUMNS | {"y": "price", "c": "char(5)"} | {type: type for type in types})
    database.execute("INSERT INTO t (ts, p, y, c, inet) VALUES ('2026-09-21 14:30', 5, 2, 'a', '127.0.0.1')")
    found = current(database, features={"categorical": ["c", *types]})
    assert (found.errors.mae, levels(found.data.fresh.rows, "c")) == (3, ["a"])


@only("postgresql")
def test_money_is_not_read_as_cents(database):
    database.create("t", COLUMNS, [(RECENT, 12.5, 10)])
    database.execute("ALTER TABLE t ALTER p TYPE money USING p::numeric::money")
    assert current(database).errors.mae == 2.5


def test_a_whole_number_in_json_is_one_category_however_it_was_written(database):
    database.create(
        "t", COLUMNS | {"j": "text"}, [(RECENT, 1, 1, f'{{"n": {n}}}') for n in ("3", "3.0", "3.5")]
    )
    rows = current(database, features={"categorical": ["j.n"]}).data.fresh.rows
    assert sorted(levels(rows, "j.n")) == ["3", "3", "3.5"]


def test_empty_ids_are_not_repeats_of_each_other(database):
    database.create("t", COLUMNS | {"id": "text"}, [(RECENT, 1, 1, id) for id in ("", "", "a", "a")])
    assert current(database, id="id").rows == 3


def test_a_trailing_period_is_no_json_key(database):
    database.create("t", COLUMNS | {"j": "text"}, [(RECENT, 1, 1, "2")])
    with pytest.raises(EvaluationError, match="did you mean 'j'"):
        current(database, features={"numeric": ["j."]})


def test_a_query_may_end_in_a_semicolon_and_a_comment(database):
    database.create("t", COLUMNS, [(RECENT, 1, 1)])
    endings = ["; -- all of it\n", "; -- don't; edit", "; /* it's\n done; */ -- a\n;", " -- it's\n; /**/"]
    endings += [" WHERE 'a' <> '; -- b'", " WHERE 'a' <> '; /*'; -- */"]
    endings += [" WHERE 'a' <> '\\''; # it's"] * (database.family == "mysql")
    endings += [" WHERE $$'$$ <> E'\\'; --'; -- it's"] * (database.family == "postgresql")
    for ending in endings:
        assert current(database, table=None, query=f"SELECT * FROM t{ending}").rows == 1, ending
