"""PostgreSQL, through ADBC: rows arrive as Arrow, by binary COPY."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from threading import Lock
from typing import Any
from urllib.parse import quote, urlencode
from weakref import finalize

import adbc_driver_postgresql
import pyarrow as pa
import sqlalchemy as sa
from adbc_driver_manager import AdbcConnection, AdbcDatabase, AdbcStatement
from sqlalchemy.dialects.postgresql import array
from sqlalchemy.dialects.postgresql.base import PGDialect

from ...cached import cached
from ...data.arrow import tables_of
from ...errors import EvaluationError
from .driver import (
    APPLICATION,
    TEXT_KINDS,
    ColumnType,
    Driver,
    Expression,
    Kind,
    Query,
    Stamp,
    TableName,
    every_column,
    kind_of,
    share_of_range,
    translate,
)
from .sockets import SocketMark
from .time_patterns import time_regexes

_BATCH_BYTES = 4 * 2**20
_SEED = 0x5851F42D4C957F2D  # NULL hashes to 0 and 0.0 to the seed, so a small one would round them together
_KINDS: dict[str, Kind] = {"numeric": "decimal", "money": "decimal", "citext": "text"}  # money comes as cents
_FULL_OFFSET = "[+-](?:0[0-9]|1[0-5]):[0-5][0-9]"
_DIRECTIVES = {
    "%Y": "YYYY", "%y": "YY", "%m": "MM", "%b": "Mon", "%B": "Month", "%d": "DD", "%j": "DDD", "%a": "Dy",
    "%H": "HH24", "%I": "HH12", "%p": "AM", "%M": "MI", "%S": "SS", "%f": "US", "%z": "TZH:TZM",
}  # fmt: skip

_GRANTED = """
SELECT attname::text FROM pg_attribute WHERE attrelid = to_regclass(:name) AND attnum > 0
AND NOT attisdropped AND has_column_privilege(attrelid, attnum, 'SELECT') ORDER BY attnum
"""
_INDEXES = """
SELECT ARRAY(
    SELECT coalesce(attname::text, '') FROM unnest(indkey) WITH ORDINALITY AS part (number, place)
    LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = number ORDER BY place
) FROM pg_class LEFT JOIN pg_index ON indrelid = oid AND indisvalid AND indpred IS NULL
WHERE oid = to_regclass(:name) AND relkind IN ('r', 'p', 'm')
"""
# A row's place and writer identify its values only in ordinary storage, and only until a column or an enum
# is redefined, which changes values without writing rows.
_DEFINITION = """
SELECT concat(
    oid, (SELECT array_agg(xmin::text ORDER BY attnum) FROM pg_attribute WHERE attrelid = t.oid),
    (SELECT sum(xmin::text::bigint) FROM pg_enum)
) FROM pg_class t WHERE oid = to_regclass(:name) AND has_table_privilege(oid, 'SELECT')
AND (relkind = 'p' OR relkind = 'r' AND NOT relhassubclass) AND NOT EXISTS (
    SELECT FROM pg_class part LEFT JOIN pg_am ON pg_am.oid = part.relam
    WHERE part.oid IN (SELECT t.oid UNION SELECT relid FROM pg_partition_tree(t.oid))
    AND part.relkind <> 'p' AND amname IS DISTINCT FROM 'heap'
)
"""
# After TRUNCATE, a rewrite or a swap, a table looks empty to an older snapshot, in which the catalog still
# names its old file. Once it is locked, that can no longer happen.
_REPLACED = """EXISTS (
    SELECT FROM pg_locks WHERE pid = pg_backend_pid() AND relation >= 16384 AND NOT EXISTS (
        SELECT FROM pg_class WHERE oid = relation AND relfilenode IN (0, pg_relation_filenode(relation))
    )
)"""
_ATTEMPTS = 3
# The types that ADBC must know of, apart from those that come with each table.
_TYPES = "(SELECT sum(oid::bigint)::text FROM pg_type WHERE typrelid = 0 AND typelem = 0)"


class _Hash(sa.BigInteger):
    """A value that needs no more hashing."""


class _Handle:
    """ADBC's view of a database. Making one takes a connection of its own, which reads every type."""

    def __init__(self, options: dict[str, Any]) -> None:
        self.options, self.types = options, ""
        self.mark: SocketMark | None = None
        with suppress(ValueError):  # libpq says what is wrong with it
            self.mark = SocketMark(int(options.get("tcp_user_timeout", 0)))

    @cached
    def database(self) -> AdbcDatabase:
        # Every part is an option, since libpq's errors quote a URL that it cannot parse.
        marked = self.options | ({"tcp_user_timeout": self.mark.milliseconds} if self.mark else {})
        database: AdbcDatabase = adbc_driver_postgresql.connect(
            "postgresql://?" + urlencode(marked, quote_via=quote)
        )
        finalize(self, database.close)
        return database


_idle_handles: deque[_Handle] = deque(maxlen=32)
_taking = Lock()


def _take_handle(options: dict[str, Any]) -> _Handle:
    with _taking:
        if handle := next((one for one in _idle_handles if one.options == options), None):
            _idle_handles.remove(handle)
    return handle or _Handle(options)


class Postgres(Driver):
    dialect = PGDialect(paramstyle="named")  # type: ignore[no-untyped-call]
    server_timeout = True
    copies_expressions = True
    # A full join is never a nested loop, which takes quadratic time when new rows are not yet analysed.
    prefers_full_join = True
    _resources: ExitStack | None = None
    _statement: AdbcStatement | None = None
    _handle: _Handle | None = None
    _locked: tuple[Query, ...] = ()

    def connect(self) -> None:
        self._open(_take_handle(self._options()))

    def _open(self, handle: _Handle) -> None:
        self._handle, self._resources = handle, ExitStack()
        connection = self._resources.enter_context(AdbcConnection(handle.database))
        self._statement = statement = self._resources.enter_context(AdbcStatement(connection))
        statement.set_options(**{"adbc.postgresql.batch_size_hint_bytes": str(_BATCH_BYTES)})
        self._resources.callback(self._execute, "ROLLBACK")
        self._begin()
        [types] = self._values(sa.select(sa.literal_column(_TYPES)))
        if handle.types in ("", types):
            handle.types = types
        else:
            self._resources.close()
            self._open(_Handle(handle.options))

    def _begin(self) -> None:
        self._execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        milliseconds = min(math.ceil(self.timeout * 1000), 2**30)
        settings = {
            "statement_timeout": milliseconds,
            "idle_in_transaction_session_timeout": milliseconds + 60_000,
            "timezone": "UTC",
            "standard_conforming_strings": "on",
            "jit": "off",
        }
        # Set for the transaction alone, so that nothing outlives it in a connection pool.
        self._values(sa.select(*(sa.func.set_config(name, str(to), True) for name, to in settings.items())))

    def _options(self) -> dict[str, Any]:
        patience = max(2, min(math.ceil(self.timeout), 3600))
        hosts = ",".join(self.url.normalized_query.get("host", ())).count(",") + 1
        options: dict[str, Any] = {
            "application_name": APPLICATION,
            "connect_timeout": max(2, patience // hosts),  # so that a silent host leaves time for the next
            "keepalives_idle": patience,
            "keepalives_interval": 5,
            "keepalives_count": 3,
            **self.url.translate_connect_args(username="user", database="dbname"),
            **{name: ",".join(values) for name, values in self.url.normalized_query.items()},
            "client_encoding": "UTF8",
        }
        options.pop("pgbouncer", None)  # hosted poolers put it in their URLs, for other clients
        if options.get("keepalives") == "0":  # libpq would skip the mark too, so put them off for 9 hours
            options |= {"keepalives": 1, "keepalives_idle": 32_767}
        return options

    def _execute(self, sql: str) -> None:
        assert self._statement is not None
        self._statement.set_sql_query(sql)
        self._statement.execute_update()

    def batches(self, query: Query) -> Iterator[pa.Table]:
        assert self._statement is not None
        self._statement.set_sql_query(self.sql(query))
        stream, _ = self._statement.execute_query()
        yield from tables_of(pa.RecordBatchReader.from_stream(stream))

    def _values(self, query: Any) -> list[Any]:
        return [value for batch in self.batches(query) for value in batch.column(0).to_pylist()]

    def _about(self, table: TableName, sql: str) -> list[Any]:
        return self._values(sa.text(sql).bindparams(name=self.quoted(table)))

    def columns(self, source: sa.FromClause, table: TableName | None) -> dict[str, ColumnType]:
        """It also locks the source's tables, and takes a new snapshot if one of them was replaced since."""
        earlier: tuple[Query, ...] = ()
        for _ in range(_ATTEMPTS):
            for query in earlier:
                list(self.batches(query))
            empty = every_column(source, self._about(table, _GRANTED) if table else ())
            one_row = sa.select(sa.literal_column(_REPLACED).label("replaced")).subquery("state")
            both = one_row.outerjoin(empty.subquery("described"), sa.true())
            (found,) = self.batches(sa.select(sa.literal_column("*")).select_from(both))
            if not found.column(0)[0].as_py():
                self._locked += (empty,)
                return {field.name: _type(field) for field in found.schema.remove(0)}
            self._execute("ROLLBACK")
            self._begin()
            earlier = self._locked
        raise EvaluationError("a table keeps being truncated or replaced; the next refresh will try again")

    def indexes(self, table: TableName) -> list[tuple[str, ...]] | None:
        found = self._about(table, _INDEXES)
        return [tuple(columns) for columns in found if columns] if found else None

    def stamp(self, table: TableName) -> Stamp | None:
        found = self._about(table, _DEFINITION)
        return Stamp(("tableoid", "ctid", "xmin"), found[0]) if found else None

    def storage_order(self, table: TableName) -> str | None:
        return "ctid" if self.stamp(table) else None

    def may_quote_rows(self, error: BaseException | None) -> bool:
        # The classes of what is unsupported, read-only, unknown or forbidden, and not ready.
        return not str(getattr(error, "sqlstate", "")).startswith(("0A", "25", "3F", "42", "55"))

    def interrupt(self) -> None:
        if self._statement is not None:
            self._statement.cancel()

    def sever(self) -> None:
        if (handle := self._handle) and handle.mark:
            handle.mark.shut_down()

    def close(self) -> None:
        if self._resources is not None:
            self._resources.close()
        handle, self._handle = self._handle, None
        if handle and handle.types:
            with _taking:
                _idle_handles.append(handle)

    def readable(self, column: Expression, kind: Kind) -> Expression:
        if kind == "decimal":
            column = sa.cast(column, sa.Numeric)  # money has no cast to a float
        # Enums and padded characters arrive as text, but do not compare or hash as text.
        return self.as_text(column) if kind == "text" else super().readable(column, kind)

    def as_number(self, value: Expression, kind: Kind) -> Expression:
        number = super().as_number(value, kind)
        if kind not in TEXT_KINDS:
            return number
        # Most numbers are short and plain, and need none of the slow checks.
        plain = (sa.func.octet_length(value) < 100) & self.matches(value, "^-?[0-9]+(?:[.][0-9]+)?$")
        return sa.case((plain, self.as_double(value)), else_=number)

    def parsed_number(self, text: Expression) -> Expression:
        # A cast that overflows or underflows would fail the whole query.
        size = sa.func.abs(sa.cast(text, sa.Numeric))
        return sa.case(
            (self.matches(text, "[eE][+-]?0*[1-9][0-9]{3}"), None),
            (size < sa.literal_column("1e-323"), 0),
            (size < sa.literal_column("1.79e308"), self.as_double(text)),
        )

    def exactly(self, text: Expression) -> Expression:
        return text.collate("C")

    def json_text(self, column: Expression, kind: Kind, keys: Sequence[str]) -> Expression:
        if kind == "array":
            column = sa.func.to_json(column)
        elif kind != "json":
            column = sa.case((_is_json(column), sa.cast(column, sa.JSON)))
        return column.op("#>>", return_type=sa.Text)(array(keys))

    def seconds(self, timestamp: Expression) -> Expression:
        return sa.func.date_part("epoch", timestamp)

    def bucket_start(self, timestamp: Expression, seconds: int) -> Expression:
        return sa.func.date_bin(f"{seconds} s", timestamp, "epoch")

    def is_time(self, text: Expression, pattern: str | None) -> Expression:
        text = _with_full_offset(text, pattern)
        return sa.or_(*(self.matches(text, regex) for regex in time_regexes(pattern, _FULL_OFFSET)))

    def parsed_seconds(self, text: Expression, pattern: str | None) -> Expression:
        if pattern is None:
            return self.seconds(sa.cast(text, sa.TIMESTAMP(timezone=True)))
        notation = translate(pattern, _DIRECTIVES, lambda part: f'"{part}"' if part.isalpha() else part)
        return self.seconds(sa.func.to_timestamp(_with_full_offset(text, pattern), notation))

    def before_colon(self, text: Expression) -> Expression:
        return sa.func.split_part(text, ":", 1)

    def uniform_hash(self, values: Sequence[Expression]) -> Expression:
        return share_of_range(self._hash(values))

    def stamp_signs(self, columns: Sequence[Expression]) -> list[Expression]:
        table, place, writer = columns
        # Only `age` makes a number of a transaction without text. Two ages differ by the same at any time.
        age = sa.cast(sa.func.age(writer), sa.BigInteger) - sa.func.age(sa.literal_column("'3'::xid"))
        seed = sa.func.hashoidextended(table, age.bitwise_and(2**32 - 1))
        return [sa.func.hashtidextended(place, seed, type_=_Hash)]

    def digest(self, values: Sequence[Expression]) -> Expression:
        hashed = len(values) == 1 and isinstance(values[0].type, _Hash)
        return self.as_text(sa.func.sum(values[0] if hashed else self._hash(values)))

    def _hash(self, values: Sequence[Expression]) -> Expression:
        # A record's hash is linear in its fields, so sums would miss two swapped values: hash it again.
        record = sa.func.hash_record_extended(sa.func.row(*values), _SEED)
        if len(values) == 1 and isinstance(values[0].type, sa.BigInteger):
            record = sa.func.hashint8extended(values[0], _SEED)
        return sa.func.hashfloat8extended(self.as_double(record), 1)


def _type(field: pa.Field) -> ColumnType:
    name = (field.metadata or {}).get(b"POSTGRESQL:type", b"").decode()
    kind = _KINDS.get(name) or ("json" if isinstance(field.type, pa.JsonType) else kind_of(field.type))
    return ColumnType(kind, f"{name.removeprefix('_')}[]" if kind == "array" else name)


def _with_full_offset(text: Expression, pattern: str | None) -> Expression:
    """Text with a final Z or +0200 written with a colon, which is all that `to_timestamp` reads."""
    if not (pattern or "").endswith("%z"):
        return text
    numeric = sa.func.regexp_replace(text, "Z$", "+00:00")
    return sa.func.regexp_replace(numeric, r"([+-]\d\d)(\d\d)$", r"\1:\2")


def _is_json(text: Expression) -> Expression:
    """Whether text is JSON, since a cast of broken text would fail the whole query.

    `IS JSON` needs PostgreSQL 16, so values are reduced to a mark until one is left.
    """
    string, value = "\x01", "\x02"
    any_value = f"[{string}{value}]"
    member = f"{string}:{any_value}"
    steps = [
        (r'"(?:[^"\\\x01-\x1f]|\\["\\/bfnrt]|\\u(?!0000)[0-9a-fA-F]{4})*"', string),
        (r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|true|false|null", value),
        (r"[ \t\r\n]+", ""),
        *[(rf"\[(?:{any_value}(?:,{any_value})*)?\]|\{{(?:{member}(?:,{member})*)?\}}", value)] * 8,
    ]
    for pattern, mark in steps:
        text = sa.func.regexp_replace(text, pattern, mark, "g")
    return text == value
