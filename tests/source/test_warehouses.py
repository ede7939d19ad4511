"""No server runs: each real dialect compiles the queries, and sqlglot hands them on to DuckDB."""

from contextlib import closing
from types import SimpleNamespace

import duckdb
import pandas as pd
import pytest
import sqlglot
from sqlglot import exp

from pushdown.comparison import assert_same, deliveries
from regression_exporter.errors import EvaluationError
from regression_exporter.refresh import Pace
from regression_exporter.source.databases import warehouses
from regression_exporter.source.history import SumsKeeper
from source.models import NOW, ago, current, evaluate, model

KEYS = {
    "id": "id",
    "version": "v",
    "segments": ["city"],
    "features": {"numeric": ["x"], "categorical": ["city"]},
    "labels": {"table": "l", "key": "id", "actual": "y", "timestamp": "ts"},
    "reference": {"start": ago(hours=3), "end": ago(hours=1)},
    "history": "7d",
}
HASHES = {"FARM_FINGERPRINT", "XXHASH64", "HASH"}
FUNCTIONS = HASHES | {"STRUCT"}
BIGQUERY_CODES = {"TIMESTAMP": "DATETIME"}


def for_duckdb(node):
    """A function that sqlglot does not know in that dialect is likely not to exist."""
    name = node.name if isinstance(node, exp.Anonymous) else isinstance(node, exp.Func) and node.sql_name()
    assert not isinstance(node, exp.Anonymous) or name.upper() in FUNCTIONS, name
    if name and name.upper() in HASHES:
        columns = ", ".join(column.sql("duckdb") for column in node.find_all(exp.Column))
        return sqlglot.parse_one(f"hash(hash({columns}))::hugeint - {2**63}", "duckdb")
    return node


@pytest.fixture(params=["bigquery", "databricks", "snowflake"])
def warehouse(request, tmp_path, monkeypatch):
    rows = deliveries(900, hours=3).assign(v=lambda rows: "v" + (rows.id % 2).astype(str), more='{"km": "3"}')
    path, sent = tmp_path / "rows.duckdb", []
    with closing(duckdb.connect(path)) as connection:
        connection.from_df(pd.concat([rows, rows[::9].assign(p=1.0)]).drop(columns="y")).create("t")
        connection.from_df(rows[["id", "ts", "y"]][::2]).create("l")

    class Connection:
        def __init__(self, driver):
            self.driver, self.duckdb = driver, duckdb.connect(path, read_only=True)
            self.close = self.duckdb.close
            self.duckdb.execute("SET TimeZone = 'UTC'")

        def execute(self, query, execution_options=None):
            sent.append(str(query.compile(dialect=type(self.driver.dialect)(paramstyle="pyformat"))))
            parsed = sqlglot.parse_one(self.driver.sql(query), request.param).transform(for_duckdb)
            cursor = self.duckdb.execute(parsed.sql("duckdb"))
            described = [(name, BIGQUERY_CODES.get(str(code))) for name, code, *_ in cursor.description]
            result = {"keys": lambda: [name for name, _ in described], "fetchmany": cursor.fetchmany}
            return closing(
                SimpleNamespace(**result, cursor=SimpleNamespace(description=described), close=list)
            )

    monkeypatch.setattr(
        warehouses.Generic, "connect", lambda own: setattr(own, "_connection", Connection(own))
    )
    return SimpleNamespace(url=f"{request.param}://account/db", plain=f"duckdb:///{path}", sent=sent)


def test_loading_pushdown_and_history_equal_duckdb_s_own(warehouse):
    expected, keys = evaluate(warehouse.plain, **KEYS | {"history": "0s"}), KEYS | {"history": "0s"}
    assert evaluate(warehouse, **keys).result().current.errors.mae == expected.result().current.errors.mae
    assert_same(evaluate(warehouse, **keys, max_rows=60), expected)

    ours, theirs = (SumsKeeper(model(url, **KEYS)) for url in (warehouse.url, warehouse.plain))
    for keeper in (ours, theirs):
        keeper.fill(NOW)
    assert ours.sums.numbers.time.tolist() == theirs.sums.numbers.time.tolist()
    for name, values in theirs.sums.numbers.numbers.items():
        assert ours.sums.numbers.numbers[name] == pytest.approx(values)


@pytest.mark.parametrize("warehouse", ["bigquery"], indirect=True)
def test_bigquery_gets_typed_times_no_unbounded_scan_and_keys_without_quotes(warehouse):
    found = current(warehouse, actual="x", features={"categorical": ["more.km"]}, history="0s")
    assert found.data.fresh.rows.categories["more.km"].levels == ("3",)
    assert [sql for sql in warehouse.sent if ":DATETIME)s" not in sql and "WHERE false" not in sql] == []


@pytest.mark.parametrize("warehouse", ["databricks", "snowflake"], indirect=True)
def test_a_key_inside_a_column_is_refused(warehouse):
    with pytest.raises(EvaluationError, match="select km as a column of its own in a `query`"):
        evaluate(warehouse, actual="more.km")


def test_the_default_interval_is_an_hour(warehouse):
    assert [Pace(model(url)).interval() for url in (warehouse.url, warehouse.plain)] == [3600, 60]
