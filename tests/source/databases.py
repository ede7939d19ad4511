"""The five real databases behind one face. Import `database` to run a test on each.

def test_it(database):
    database.create("t", {"ts": "timestamp", "y": "double"}, [(datetime(2026, 1, 1), 1.5)])
    database.load("u", frame)
    config = {"database": database.url, "table": "t", ...}
"""

import math
import re
import sqlite3
from contextlib import closing
from datetime import date, datetime

import duckdb
import pandas as pd
import pytest

FAMILIES = ["sqlite", "postgresql", "mysql", "duckdb", "clickhouse"]
_TYPES = {
    "sqlite": {"double": "REAL", "instant": "TIMESTAMP", "uuid": "TEXT", "json": "TEXT"},
    "postgresql": {"double": "float8", "instant": "timestamptz", "json": "jsonb"},
    "mysql": {"timestamp": "DATETIME(6)", "instant": "TIMESTAMP(6) NULL", "text": "VARCHAR(200)"},
    "duckdb": {"instant": "TIMESTAMPTZ"},
    "clickhouse": {
        "timestamp": "DateTime64(6)",
        "instant": "DateTime64(6, 'UTC')",
        "json": "String",
        "uuid": "UUID",
        "float4": "Float32",
    },
}
_FRAME_TYPES = {"f": "double", "i": "bigint", "b": "boolean", "M": "timestamp"}


class TestDatabase:
    """SQL is written with "double quotes" for names. A type is one of `_TYPES`, or the database's own."""

    __test__ = False

    def __init__(self, family, server=None, directory=None):
        self.family, self.server = family, server
        if server:
            self.name = server.new_database()
            self.url = server.url(self.name)
        else:
            self.path = directory / f"test.{family}"
            self.url = f"{family}:///{self.path}"
            self.execute("SELECT 1")

    def connect(self):
        """In autocommit mode."""
        if self.family == "sqlite":
            connection = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
            connection.execute("PRAGMA synchronous = OFF")
            return connection
        if self.family == "duckdb":
            return duckdb.connect(self.path)
        connection = self.server.connect(self.name)
        if self.family == "mysql":
            connection.query("SET sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES', time_zone = '+00:00'")
        return connection

    def execute(self, *statements):
        """Return the last one's rows."""
        with closing(self.connect()) as connection, closing(connection.cursor()) as cursor:
            for statement in statements:
                cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else []

    def create(self, table, columns, rows=(), index=None):
        types = _TYPES[self.family]
        definitions = ", ".join(f'"{name}" {types.get(type, type)}' for name, type in columns.items())
        indexing = [f'CREATE INDEX "{table}_index" ON "{table}" ("{index}")'] if index else []
        self.execute(f'CREATE TABLE "{table}" ({definitions})', *inserts(table, rows), *indexing)

    def insert(self, table, rows):
        self.execute(*inserts(table, rows))

    def load(self, table, frame, index=None):
        """From a pandas frame, with NULL for NaN."""
        columns = {name: _FRAME_TYPES.get(type.kind, "text") for name, type in frame.dtypes.items()}
        rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False)
        self.create(table, columns, rows, index)


class ClickHouseDatabase(TestDatabase):
    def execute(self, *statements):
        with closing(self.server.connect(self.name)) as client:
            for statement in statements:
                sql = statement.replace("\\", r"\\").replace("CREATE SCHEMA", "CREATE DATABASE")
                if change := re.fullmatch(r"(UPDATE|DELETE)(?: FROM)? (\S+)(?: SET)?(.*)", sql):
                    sql = f"ALTER TABLE {change[2]} {change[1]} {change[3]}" + " WHERE 1" * (
                        "WHERE" not in sql
                    )
                if sql.startswith("SELECT"):
                    return client.query(sql).result_rows
                client.command(sql)
        return []

    def create(self, table, columns, rows=(), index=None):
        """As people do, it makes a column Nullable only where it must. Others have 0 in place of NULL."""
        rows, types = list(rows), _TYPES[self.family]
        full = [rows and all(literal(row[at]) != "NULL" for row in rows) for at in range(len(columns))]
        declared = {
            name: types.get(type, type) + " NOT NULL" * bool(is_full)
            for (name, type), is_full in zip(columns.items(), full, strict=True)
        }
        super().create(table, declared, rows)


def inserts(table, rows):
    values = [f"({', '.join(map(literal, row))})" for row in rows]
    chunks = (values[start : start + 2000] for start in range(0, len(values), 2000))
    return [f'INSERT INTO "{table}" VALUES {", ".join(chunk)}' for chunk in chunks]


def literal(value):
    if value is None or value is pd.NaT:
        return "NULL"
    if isinstance(value, float):
        # With an exponent, every database reads it as a float rather than as a decimal.
        return f"{value:.17e}" if math.isfinite(value) else f"'{value}'"
    if isinstance(value, datetime):
        return f"'{value.replace(tzinfo=None)}'"
    if isinstance(value, str | date):
        return "'" + str(value).replace("'", "''") + "'"
    return str(value)


def new_database(family, request, directory):
    fixture = {"postgresql": "postgres", "mysql": "mariadb", "clickhouse": "clickhouse"}.get(family)
    kind = ClickHouseDatabase if family == "clickhouse" else TestDatabase
    return kind(family, fixture and request.getfixturevalue(fixture), directory)


@pytest.fixture(params=FAMILIES)
def database(request, tmp_path):
    """An empty database. `@only(...)` narrows the families."""
    return new_database(request.param, request, tmp_path)


def only(*families):
    return pytest.mark.parametrize("database", families, indirect=True)
