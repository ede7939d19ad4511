"""No cell and no part of a password reaches an error, which still names its cause."""

import re

import pytest

from regression_exporter.errors import EvaluationError
from source.databases import only
from source.models import BOTH_WAYS, COLUMNS, RECENT, evaluate

CELL = """Zoe "O'Quin" 7315"""


def error_of(database, **keys):
    with pytest.raises(EvaluationError) as caught:
        evaluate(database, **keys)
    message = str(caught.value)
    assert not any(piece in message.lower() for piece in ("zoe", "quin", "7315")), message
    return message


FAILING = {
    "postgresql": [
        ("c::float8", "invalid input syntax for type double precision: 'Aaa .*correct that value"),
        ("length(c::json::text)", "invalid input syntax for type json"),
        ("length(c::date::text)", "type date"),
        ("c::regclass::int", "invalid"),
        ("complain(c)", "aaa is Aaa"),
    ],
    "mysql": [("complain(c)", "error 1644")],
    "sqlite": [("json_extract('{}', c)", "JSON .*error")],
    "duckdb": [
        ("c::double", "Could not convert string .*Aaa.* column c; correct that value"),
        ("(p * 7315)::tinyint", "value 9999.* out of range"),
        ("epoch(strptime(c, '%Y'))", "Could not parse string"),
        ("length(c::json)", "Malformed JSON"),
        ("error(c)::double", "Aaa"),
    ],
    "clickhouse": [("toFloat64(c)", "Cannot parse .*correct that value")],
    "trino": [("CAST(c AS double)", "Cannot cast .*INVALID_CAST_ARGUMENT")],
}
COMPLAIN = {
    "postgresql": "(t text) RETURNS int LANGUAGE plpgsql AS $$ BEGIN RAISE 'who is %', t; END $$",
    "mysql": "(t text) RETURNS int BEGIN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = t; RETURN 1; END",
}


@BOTH_WAYS
def test_a_databases_own_error_shows_only_a_shape(database, max_rows):
    database.create("t", COLUMNS | {"c": "text"}, [(RECENT, 1, 1, CELL)] * 2)
    if database.family in COMPLAIN:
        database.execute(f"CREATE FUNCTION complain{COMPLAIN[database.family]}")
    for value, cause in FAILING[database.family]:
        message = error_of(database, query=f"SELECT ts, {value} AS p, y FROM t", max_rows=max_rows)
        assert re.search(cause, message), message


@only("duckdb")
@pytest.mark.parametrize(
    ("good_rows", "line", "options", "cause"),
    [
        (30_000, "2026-09-21 14:30:00,Zoe,1,Quin 7315", "", "Line: 30002 .*column \"p\".*'Aaa'"),
        (30_000, '2026-09-21 14:30:00,1,1,Zoe,"Quin\n7315"', "", "Line: 30002 .*Number of Columns"),
        (30_000, '2026-09-21 14:30:00,1,1,"Zoe"Quin\n7315', ", quote = '\"'", "Line: 30002"),
        (3, "2026-09-21 14:30:00,Zoe,1,Quin 7315", ", types = {'p': 'double'}", "Line: 5"),
        (3, "Zoe,Quin,7315,1,1,1", ", delim = ',', header = true, skip = 0", "sniffing"),
    ],
    ids=["conversion", "ragged", "quote", "types", "sniffing"],
)
def test_a_line_of_a_csv_file_is_not_quoted(database, tmp_path, good_rows, line, options, cause):
    (tmp_path / "a.csv").write_text("ts,p,y,who\n" + "2026-09-21 14:30:00,1,1,a\n" * good_rows + line + "\n")
    message = error_of(database, query=f"SELECT * FROM read_csv('{tmp_path}/a.csv'{options})")
    assert re.search(cause, message), message


@only("postgresql", "mysql")
@pytest.mark.parametrize(
    "mistyped",
    [
        "{user}:Xy@{host}/Zoe=Quin@{host}/{name}",
        "{user}:X/y@{host}/Zoe@{host}/{name}",
        "{user}:Xy@{host}/Zoe?Quin@{host}/{name}",
        "{user}:Xy@{host}/Zoe?Quin=7315@{host}/{name}",
        "{user}:Xy@{host}/Zoe?sslmode=Quin@{host}/{name}",
        "{user}@Zoe@{host}/{name}",
        "{user}@{host}/{user}:Zoe@{name}",
        "{user}@{host}/{name}&password=Zoe",
        "{user}@{host}/{name};pwd=Zoe",
        "{user}@{host}/{name}?sslmode=disable?password=Zoe",
        "{user}@{host}/{name}?password:Zoe=1",
        "{user};password=Zoe@{host}/{name}",
    ],
)
def test_a_mistyped_url_shows_no_part_of_its_password(database, mistyped):
    address = mistyped.format(user="monitor", host=f"127.0.0.1:{database.server.port}", name=database.name)
    error_of(f"{database.family}://{address}")


@pytest.mark.parametrize("family", ["sqlite", "duckdb"])
def test_a_password_is_not_taken_for_a_path(family):
    assert "out of place" in error_of(f"{family}:///monitor:Zoe@127.0.0.1/ml")


@only("postgresql")
def test_an_option_may_hold_an_at_sign(database):
    database.create("t", COLUMNS, [(RECENT, 1, 1)])
    assert (
        evaluate(database.url.replace("@", ":unused@") + "?application_name=me@work").result().current.rows
        == 1
    )
