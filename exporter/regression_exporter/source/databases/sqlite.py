"""SQLite, through Python's own module."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC
from functools import lru_cache
from hashlib import blake2b
from typing import Any

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.dialects.sqlite.base import SQLiteDialect

from ...data.arrow import NUMBER_PATTERN, tables_of_rows
from ...data.timestamps import parse_text
from .driver import (
    ColumnType,
    Driver,
    Expression,
    Kind,
    Query,
    TableName,
    every_column,
    existing_file,
    first_of,
    grouped,
    json_paths,
)

_JULIAN_DAY_OF_1970 = 2440587.5
_NUMBER = re.compile(rf"\s*{NUMBER_PATTERN}\s*".encode())
_DOUBTFUL_DAYS = ("02-29", "02-30", "02-31", "04-31", "06-31", "09-31", "11-31")
_BOOLEANS = {b"false": 0.0, b"true": 1.0}
_DECLARED: dict[str, Kind] = {
    "BOOL": "boolean",
    "INT": "integer",
    "CHAR": "text",
    "TEXT": "text",
    **dict.fromkeys(("REAL", "FLOA", "DOUB", "DECIMAL", "NUMERIC"), "float"),
}
_INDEXES = """
SELECT list.name, coalesce(info.name, '') FROM pragma_index_list(:name) list,
pragma_index_info(list.name) info WHERE NOT partial
UNION ALL SELECT '', name FROM pragma_table_info(:name) WHERE pk = 1 AND type = 'INTEGER'
"""


class SQLite(Driver):
    dialect = SQLiteDialect(paramstyle="named")
    loose_types = True
    copies_expressions = True
    _connection: sqlite3.Connection

    def connect(self) -> None:
        path = existing_file(self.url, self.directory)
        self._connection = sqlite3.connect(
            f"{path.as_uri()}?mode=ro", uri=True, timeout=min(self.timeout, 3600), isolation_level=None
        )
        self._connection.create_function("parsed_seconds", 2, _parsed_seconds, deterministic=True)
        self._connection.create_function("parsed_number", 1, _parsed_number, deterministic=True)
        self._connection.create_function("uniform_hash", -1, _uniform_hash, deterministic=True)
        self._connection.execute("BEGIN")

    def batches(self, query: Query) -> Iterator[pa.Table]:
        cursor = self._connection.execute(self.sql(query))

        def fetch(size: int) -> list[Any]:
            self._connection.text_factory = bytes  # or one value that is not UTF-8 would fail the query
            try:
                return cursor.fetchmany(size)
            finally:
                self._connection.text_factory = str

        yield from tables_of_rows([column[0] for column in cursor.description], fetch)

    def columns(self, source: sa.FromClause, table: TableName | None) -> dict[str, ColumnType]:
        # Only a view tells what the columns of a query were declared as.
        self._connection.execute(f"CREATE TEMP VIEW described AS {self.sql(every_column(source))}")
        declared = self._connection.execute(
            "SELECT name, type FROM pragma_table_info('described')"
        ).fetchall()
        self._connection.execute("DROP VIEW temp.described")
        return {name: ColumnType(_kind(type), type) for name, type in declared}

    def indexes(self, table: TableName) -> list[tuple[str, ...]] | None:
        name = {"name": table.parts[-1]}
        is_view = "SELECT 1 FROM sqlite_master WHERE type = 'view' AND name = :name COLLATE NOCASE"
        if self._connection.execute(is_view, name).fetchall():
            return None
        return grouped(self._connection.execute(_INDEXES, name))

    def storage_order(self, table: TableName) -> str | None:
        try:
            self._connection.execute(f"SELECT rowid FROM {self.quoted(table)} LIMIT 0")
        except sqlite3.OperationalError:  # WITHOUT ROWID
            return None
        return None if self.indexes(table) is None else "rowid"  # a view's may be NULL

    def interrupt(self) -> None:
        self._connection.interrupt()

    def close(self) -> None:
        self._connection.close()

    def as_number(self, value: Expression, kind: Kind) -> Expression:
        written = sa.func.typeof(value).in_(["text", "blob"])
        parsed = sa.func.parsed_number(sa.cast(value, sa.LargeBinary))
        return sa.case((written, parsed), else_=self.as_double(value))

    def exactly(self, text: Expression) -> Expression:
        return text.collate("BINARY")

    def key_text(self, column: Expression, kind: Kind) -> Expression:
        if kind == "text":
            return column
        integer = sa.cast(column, sa.Integer)
        whole = (sa.func.typeof(column) == "real") & (column == integer)
        return self.as_text(sa.case((whole, integer), else_=column))

    def trimmed(self, text: Expression, character: str) -> Expression:
        return sa.func.rtrim(text, character)

    def stored_as(self, id: Expression, kind: Kind) -> list[Expression]:
        # An expression has no affinity, so it takes on the column's, whose index can then serve.
        same = sa.func.coalesce(id, None)
        other = sa.case(
            (sa.func.typeof(id) == "text", sa.cast(id, sa.Numeric)), else_=self.key_text(id, "any")
        )
        return [same, other] if kind == "any" else [same]

    def uniform_hash(self, values: Sequence[Expression]) -> Expression:
        # Text that is not UTF-8 can reach Python only as bytes.
        return sa.func.uniform_hash(
            *(
                sa.case((sa.func.typeof(one) == "text", sa.cast(one, sa.LargeBinary)), else_=one)
                for one in values
            )
        )

    def json_text(self, column: Expression, kind: Kind, keys: Sequence[str]) -> Expression:
        def at(path: str) -> Expression:
            found = sa.func.json_type(column, path)
            return sa.case((found.in_(["true", "false"]), found), else_=sa.func.json_extract(column, path))

        return sa.case((sa.func.json_valid(column), first_of(map(at, json_paths(keys)))))

    def is_time(self, text: Expression, pattern: str | None) -> Expression:
        if pattern:
            return sa.true()
        # Neither parser fails, but SQLite's own also takes numbers, 'now', 24:00 and 31 April.
        doubtful = sa.func.substr(text, 6, 5).in_(_DOUBTFUL_DAYS) | (sa.func.substr(text, 12, 2) == "24")
        return text.op("GLOB", is_comparison=True)("[12]???-??-??*") & sa.case(
            (doubtful, _in_python(text, None).is_not(None)), else_=sa.true()
        )

    def parsed_seconds(self, text: Expression, pattern: str | None) -> Expression:
        in_python = _in_python(text, pattern)
        if pattern:
            return in_python
        # SQLite's own parser is far quicker, but knows fewer spellings, and keeps only milliseconds. Where
        # text has no fraction, what is read in its place is a whole number, which cancels out.
        fraction = self.as_double(sa.func.substr(text, 20, 7))
        whole = sa.func.round((sa.func.julianday(text) - _JULIAN_DAY_OF_1970) * 86_400 - fraction)
        return sa.func.coalesce(whole + fraction, in_python)

    def before_colon(self, text: Expression) -> Expression:
        return sa.func.substr(text, 1, sa.func.instr(text.op("||")(":"), ":") - 1)


def _in_python(text: Expression, pattern: str | None) -> Expression:
    # Text that is not UTF-8 can reach Python only as bytes.
    return sa.func.parsed_seconds(sa.cast(text, sa.LargeBinary), pattern or "auto")


def _kind(declared: str) -> Kind:
    return next((kind for word, kind in _DECLARED.items() if word in declared.upper()), "any")


def _parsed_number(text: bytes) -> float | None:
    return float(text) if _NUMBER.fullmatch(text) else _BOOLEANS.get(text.strip().lower())


def _uniform_hash(*values: Any) -> float:
    return int.from_bytes(blake2b(repr(values).encode(), digest_size=8).digest()) / 2**64


@lru_cache(maxsize=1024)
def _parsed_seconds(text: bytes | None, written: str) -> float | None:
    with suppress(ValueError):
        time = parse_text((text or b"").decode(), written)
        return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
    return None
