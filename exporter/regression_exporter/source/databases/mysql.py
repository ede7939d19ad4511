"""MySQL and MariaDB, through PyMySQL."""

import math
import ssl
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import reduce
from typing import Any

import pyarrow as pa
import pymysql
import sqlalchemy as sa
from pymysql.constants import FIELD_TYPE
from pymysql.cursors import SSCursor
from sqlalchemy.dialects.mysql.base import MySQLCompiler, MySQLDialect

from ...data.arrow import tables_of_rows
from ...errors import EvaluationError
from ...words import suggestion
from .driver import (
    APPLICATION,
    MYSQL_DIRECTIVES,
    ColumnType,
    Driver,
    Expression,
    Kind,
    Query,
    TableName,
    every_column,
    first_of,
    grouped,
    json_paths,
    translate,
)

# By default, MariaDB joins tables that have no index in quadratic time.
_HASH_JOINS = "join_cache_level = 4, join_buffer_size = 33554432, join_buffer_space_limit = 33554432"
_OPTIONS = ["ssl_mode", "ssl_ca", "ssl_cert", "ssl_key", "unix_socket", "charset"]
_SSL_MODES = ["disabled", "preferred", "required", "verify_ca", "verify_identity"]
_OFFSET = "(?<=:[0-9]{2}|[0-9]{3}| )[+-][0-9]{2}(:?[0-9]{2})?$"
# Grants, names that are unknown or ambiguous, syntax, collations and read-only mode.
_ABOUT_THE_STATEMENT = {1044, 1046, 1049, 1052, 1054, 1060, 1064, 1142, 1143, 1146, 1267, 1305, 1356, 1792}
_KINDS: dict[Kind, tuple[int, ...]] = {
    "integer": (FIELD_TYPE.TINY, FIELD_TYPE.SHORT, FIELD_TYPE.INT24, FIELD_TYPE.LONG, FIELD_TYPE.LONGLONG),
    "float": (FIELD_TYPE.FLOAT, FIELD_TYPE.DOUBLE, FIELD_TYPE.BIT, FIELD_TYPE.YEAR),
    "decimal": (FIELD_TYPE.DECIMAL, FIELD_TYPE.NEWDECIMAL),
    "date": (FIELD_TYPE.DATE,),
    "timestamp": (FIELD_TYPE.DATETIME,),
    "instant": (FIELD_TYPE.TIMESTAMP,),
    "duration": (FIELD_TYPE.TIME,),
    "json": (FIELD_TYPE.JSON,),
}
# Each kind is reached from text by casting to one type after another.
_CASTS = {
    "integer": [pa.int64()],
    "boolean": [pa.int64()],
    "float": [pa.float64()],
    "decimal": [pa.float64()],
    "date": [pa.date32()],
    "timestamp": [pa.timestamp("us")],
    "instant": [pa.timestamp("us"), pa.timestamp("us", "UTC")],
}


class _Compiler(MySQLCompiler):
    """A compiler that casts to DOUBLE, which SQLAlchemy skips unless it has seen the server's version."""

    def visit_typeclause(self, typeclause: Any, type_: Any = None, **options: Any) -> str | None:
        if isinstance(typeclause.type, sa.Double):
            return "DOUBLE"
        return super().visit_typeclause(typeclause, type_, **options)


class MySQL(Driver):
    dialect = MySQLDialect(paramstyle="named")
    dialect.statement_compiler = _Compiler
    server_timeout = True
    copies_expressions = True
    comment_regex = r"(?:--(?!\S)|#)[^\n]*|/\*(?!M?!).*?\*/"
    quoted_regex = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`"""
    _connection: "pymysql.Connection[Any]"
    _cursor: SSCursor

    def connect(self) -> None:
        self._connection = connection = self._open()
        self._cursor = connection.cursor(SSCursor)
        if "MariaDB" in connection.get_server_info():
            settings = f"max_statement_time = {self.timeout}, {_HASH_JOINS}"
        else:
            settings = f"max_execution_time = {math.ceil(self.timeout * 1000)}"
        escaping = "sql_mode = REPLACE(@@sql_mode, 'NO_BACKSLASH_ESCAPES', '')"
        connection.query(f"SET SESSION {settings}, time_zone = '+00:00', {escaping}")
        connection.query("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        connection.query("START TRANSACTION WITH CONSISTENT SNAPSHOT")

    def _open(self) -> "pymysql.Connection[Any]":
        options = {
            name.lower().replace("-", "_").replace("sslmode", "ssl_mode"): values[-1]
            for name, values in self.url.normalized_query.items()
        }
        for name in options.keys() - _OPTIONS:
            raise EvaluationError(f"`database` has an unknown option {name!r}; {suggestion(name, _OPTIONS)}")
        patience = min(self.timeout + 2, 86_400)
        return pymysql.connect(
            **self.url.translate_connect_args(username="user", password=None),
            password=(self.url.password or "").encode(),
            **self._tls(options),
            unix_socket=options.get("unix_socket"),
            program_name=APPLICATION,
            autocommit=None,
            # Values arrive as bytes: Arrow parses a column far quicker than PyMySQL parses each value.
            conv={},
            use_unicode=False,
            connect_timeout=patience,
            read_timeout=patience,
            write_timeout=patience,
        )

    def _tls(self, options: dict[str, str]) -> dict[str, Any]:
        files = {
            name: self.directory / options[name]
            for name in options.keys() & {"ssl_ca", "ssl_cert", "ssl_key"}
        }
        default = "verify_identity" if "ssl_ca" in files else "required" if files else "preferred"
        mode = options.get("ssl_mode", default).lower()
        if mode not in _SSL_MODES:
            raise EvaluationError(
                f"`database` has an unknown ssl-mode {mode!r}; {suggestion(mode, _SSL_MODES)}"
            )
        if mode in ("disabled", "preferred"):
            return {"ssl_disabled": mode == "disabled"}
        context = ssl.create_default_context(cafile=files.get("ssl_ca"))
        context.check_hostname = mode == "verify_identity"
        context.verify_mode = ssl.CERT_NONE if mode == "required" else ssl.CERT_REQUIRED
        if "ssl_cert" in files:
            context.load_cert_chain(files["ssl_cert"], files.get("ssl_key"))
        return {"ssl": context}

    def batches(self, query: Query) -> Iterator[pa.Table]:
        return self._batches(self.sql(query))

    def _batches(self, sql: str) -> Iterator[pa.Table]:
        self._cursor.execute(sql)
        fields = self._cursor.description
        names, kinds = [field[0] for field in fields], [_kind(field) for field in fields]
        for batch in tables_of_rows(names, self._cursor.fetchmany):
            yield pa.Table.from_arrays(list(map(_typed, batch.columns, kinds)), names)

    def _rows(self, sql: str) -> list[list[Any]]:
        return [list(row.values()) for batch in self._batches(sql) for row in batch.to_pylist()]

    def columns(self, source: sa.FromClause, table: TableName | None) -> dict[str, ColumnType]:
        granted = self._rows(f"SHOW COLUMNS FROM {self.quoted(table)}") if table else ()
        declared = {name: type.partition("(")[0] for name, type, *_ in granted}
        self._rows(self.sql(every_column(source, list(declared))))
        return {
            field[0]: ColumnType(_kind(field), declared.get(field[0], ""))
            for field in self._cursor.description
        }

    def indexes(self, table: TableName) -> list[tuple[str, ...]] | None:
        found = grouped((row[2], row[4] or "") for row in self._rows(f"SHOW INDEX FROM {self.quoted(table)}"))
        view = (
            sa.select(1)
            .select_from(sa.text("information_schema.tables"))
            .where(
                sa.column("table_schema") == (table.parts[0] if len(table.parts) > 1 else sa.func.database()),
                sa.column("table_name") == table.parts[-1],
                sa.column("table_type") == "VIEW",
            )
        )
        return None if self._rows(self.sql(view)) else found

    def storage_order(self, table: TableName) -> str | None:
        columns = self._rows(f"SHOW COLUMNS FROM {self.quoted(table)}")
        numbered = (self.quoted(TableName((row[0],))) for row in columns if "auto_increment" in row[-1])
        return next(numbered, None)

    def may_quote_rows(self, error: BaseException | None) -> bool:
        return not (isinstance(error, pymysql.MySQLError) and error.args[0] in _ABOUT_THE_STATEMENT)

    def interrupt(self) -> None:
        session = self._connection.thread_id()  # type: ignore[no-untyped-call]
        with self._open() as other:
            other.query(f"KILL QUERY {session}")

    def close(self) -> None:
        # PyMySQL has no public way to give up a result. When it is collected, an unfinished one is read to
        # its end, or prints a traceback if the connection has gone.
        if result := self._cursor._result:  # type: ignore[attr-defined]
            result.unbuffered_active = False
        self._connection.close()

    def readable(self, column: Expression, kind: Kind) -> Expression:
        # A FLOAT is sent with six digits, and a BIT as a byte.
        if kind == "boolean":
            return column.op("+")(0)
        return self.as_double(column) if kind == "float" else super().readable(column, kind)

    def as_text(self, value: Expression) -> Expression:
        # Unlike a cast, this takes on the collation of whatever it is compared with.
        return sa.func.concat(value)

    def matches(self, text: Expression, pattern: str) -> Expression:
        return super().matches(sa.cast(text, sa.CHAR), pattern)  # MySQL refuses to search bytes

    def exactly(self, text: Expression) -> Expression:
        # Even a binary collation ignores trailing spaces. The inner cast is to the connection's UTF-8.
        converted = sa.cast(sa.cast(text, sa.CHAR), sa.LargeBinary)
        # That cast would spoil bytes that are no text, such as a packed UUID.
        as_is = (sa.func.charset(text) == "binary", sa.cast(text, sa.LargeBinary))
        return sa.type_coerce(sa.case(as_is, else_=converted), sa.Text)

    def time_literal(self, time: datetime) -> Expression:
        return super().time_literal(time.replace(tzinfo=None))

    def json_text(self, column: Expression, kind: Kind, keys: Sequence[str]) -> Expression:
        found = first_of(sa.func.json_extract(column, path) for path in json_paths(keys))
        value = sa.case((sa.func.json_type(found) != "NULL", sa.func.json_unquote(found)))
        return sa.case((sa.func.json_valid(column), value))

    def seconds(self, timestamp: Expression) -> Expression:
        micros = sa.func.timestampdiff(sa.literal_column("MICROSECOND"), "1970-01-01", timestamp)
        return micros.op("/")(sa.literal_column("1e6"))

    def duration_seconds(self, column: Expression, kind: Kind) -> Expression:
        return self.seconds(sa.func.timestamp("1970-01-01", column))  # MySQL's TIME_TO_SEC drops fractions

    def parsed_seconds(self, text: Expression, pattern: str | None) -> Expression:
        if pattern:
            return self.seconds(sa.func.str_to_date(text, translate(pattern, MYSQL_DIRECTIVES)))
        offset = sa.func.replace(sa.func.regexp_substr(text, _OFFSET), ":", "")
        hours_minutes = sa.func.rpad(sa.func.coalesce(offset, ""), 5, "0").op("+")(0)
        shift = hours_minutes.op("DIV")(100) * 3600 + sa.func.mod(hours_minutes, 100) * 60
        wall = sa.func.regexp_replace(text, f"{_OFFSET}| ?(Z|UTC)$", "")
        return self.seconds(sa.func.timestamp(wall)) - shift

    def before_colon(self, text: Expression) -> Expression:
        return sa.func.substring_index(text, ":", 1)

    def uniform_hash(self, values: Sequence[Expression]) -> Expression:
        return _hash(values) * sa.literal_column(repr(2.0**-60))

    def digest(self, values: Sequence[Expression]) -> Expression:
        return self.as_text(sa.func.sum(_hash(values)))


def _kind(field: Sequence[Any]) -> Kind:
    code, width = field[1], field[3]
    if code in (FIELD_TYPE.TINY, FIELD_TYPE.BIT) and width == 1:
        return "boolean"
    return next((kind for kind, codes in _KINDS.items() if code in codes), "text")


def _typed(text: pa.ChunkedArray, kind: Kind) -> pa.ChunkedArray:
    """The column in its kind's type. It stays text if a value does not fit, as a zero date does not."""
    try:
        return reduce(pa.ChunkedArray.cast, _CASTS.get(kind, [pa.string()]), text)
    except pa.ArrowInvalid:
        return text


def _hash(values: Sequence[Expression]) -> Expression:
    """A 60-bit hash. CRC32 is quicker, but linear and short, and MySQL has had no MD5 since 9.6."""
    row = sa.func.concat_ws(",", *map(_as_bytes, values))
    return sa.cast(sa.func.conv(sa.func.left(sa.func.sha2(row, 256), 15), 16, 10), sa.BigInteger)


def _as_bytes(value: Expression) -> Expression:
    """A value as bytes, free of collations. A float goes into a point, far quicker than into digits."""
    if isinstance(value.type, sa.Double):
        return sa.func.ifnull(sa.cast(sa.func.point(value, 0), sa.LargeBinary), "NULL")
    packed = sa.cast(value, sa.LargeBinary)
    return sa.func.concat_ws(":", sa.func.length(packed), packed)  # MySQL cannot QUOTE bytes that are no text
