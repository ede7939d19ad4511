"""ClickHouse, over HTTP: rows arrive as Arrow. Each query sees the tables as they are when it starts."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import datetime
from typing import Any
from uuid import uuid4

import pyarrow as pa
import sqlalchemy as sa
from clickhouse_connect import get_client
from clickhouse_connect.cc_sqlalchemy.dialect import ClickHouseDialect
from clickhouse_connect.driver.client import Client

from ...data.arrow import tables_of
from ...errors import EvaluationError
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
    readings,
    translate,
)

# By default it gives 0 where standard SQL gives NULL, and reads a name as the alias that is being defined.
_STANDARD_SQL = {
    "join_use_nulls": 1,
    "cast_keep_nullable": 1,
    "aggregate_functions_null_for_empty": 1,
    "prefer_column_name_to_alias": 1,
    "transform_null_in": 0,
    "session_timezone": "UTC",
}
_KINDS: dict[str, Kind] = {
    r"U?Int(8|16|32|64)\b": "integer",
    "Decimal|U?Int(128|256)": "decimal",
    "B?Float": "float",
    "Bool": "boolean",
    "String": "text",
    "JSON|Map|Tuple": "json",
    "Array": "array",
    "DateTime": "instant",
    "Date": "date",
}
_DOCUMENTS = ("json", "array")
_NO_ZONE = "Etc/UTC"  # it sends every time with a zone, so this spelling marks those that have none


class ClickHouse(Driver):
    dialect = ClickHouseDialect(paramstyle="named")
    server_timeout = True
    quoted_regex = r"""(?P<mark>['"`])(?:\\.|(?!(?P=mark)).)*(?P=mark)"""
    _client: Client

    def connect(self) -> None:
        if self.url.drivername.endswith("+native"):
            raise EvaluationError("ClickHouse is read over HTTP; write clickhouse://user@host:8123/name")
        self._client, self._comment = self._new_client(), f"{APPLICATION} {uuid4()}"
        if self._client.server_settings["readonly"].value == "1":
            raise EvaluationError(
                "ClickHouse's `readonly = 1` forbids the settings that the results depend on; "
                "give the user `readonly = 2`"
            )
        self._settings = _STANDARD_SQL | {
            "readonly": 2,  # 1 would forbid the other settings
            "max_execution_time": math.ceil(self.timeout),
            "timeout_overflow_mode": "throw",
            "max_query_size": 2**24,
            "log_comment": self._comment,
            "wait_end_of_query": 1,  # or an error could come after the first rows, as if it were one
        }

    def _new_client(self) -> Client:
        url, options = self.url, {name: values[-1] for name, values in self.url.normalized_query.items()}
        return get_client(
            host=url.host,
            port=url.port,
            username=url.username,
            password=url.password or "",
            database=url.database,
            interface=options.pop("interface", options.pop("protocol", None)),
            secure=options.pop("secure", False),
            generic_args=options,
            client_name=APPLICATION,
            send_receive_timeout=math.ceil(self.timeout) + 5,
        )

    def _rows(self, sql: str) -> Iterator[pa.Table]:
        with self._client.raw_stream(sql, settings=self._settings, fmt="ArrowStream") as stream:
            yield from map(_with_zones, tables_of(pa.ipc.open_stream(stream)))

    def batches(self, query: Query) -> Iterator[pa.Table]:
        return self._rows(self.sql(query))

    def columns(self, source: sa.FromClause, table: TableName | None) -> dict[str, ColumnType]:
        """A table's own description also has the columns that it computes, which * leaves out."""
        described = self.quoted(table) if table else f"({self.sql(every_column(source))})"
        found = (row for batch in self._rows(f"DESCRIBE {described}") for row in batch.to_pylist())
        zoned = str(self._client.server_tz) not in ("UTC", "Etc/UTC")
        return {row["name"]: _type(row["type"], zoned) for row in found if row["default_type"] != "EPHEMERAL"}

    def indexes(self, table: TableName) -> None:
        """None: ClickHouse skips parts by their keys."""

    def interrupt(self) -> None:
        with closing(self._new_client()) as other:
            other.command(f"KILL QUERY WHERE Settings['log_comment'] = '{self._comment}'")

    def close(self) -> None:
        self._client.close()

    def readable(self, column: Expression, kind: Kind) -> Expression:
        if kind in ("instant", "timestamp"):
            return sa.func.toDateTime64(column, 6, "UTC" if kind == "instant" else _NO_ZONE)
        if kind == "date":
            return sa.func.toDate32(column)
        return sa.func.toJSONString(column) if kind in _DOCUMENTS else super().readable(column, kind)

    def nullable(self, value: Expression) -> Expression:
        return sa.func.toNullable(value)

    def as_double(self, value: Expression) -> Expression:
        # Through text, since a decimal's own cast does not give the nearest float, and NULL has none.
        return sa.func.toFloat64OrNull(sa.func.trimBoth(sa.cast(value, _NullableText())))

    def as_text(self, value: Expression) -> Expression:
        return sa.func.toString(value)

    def trimmed(self, text: Expression, character: str) -> Expression:
        return sa.func.trimRight(text, character)

    def matches(self, text: Expression, pattern: str) -> Expression:
        return sa.func.match(text, pattern, type_=sa.Boolean)

    def time_literal(self, time: datetime) -> Expression:
        """With its zone, or it would be read in that of the column."""
        return sa.func.toDateTime64(time.replace(tzinfo=None).isoformat(" ", "microseconds"), 6, "UTC")

    def json_text(self, column: Expression, kind: Kind, keys: Sequence[str]) -> Expression:
        document, text = self.readable(column, kind), "Nullable(String)"
        paths = ([step + 1 if isinstance(step, int) else step for step in path] for path in readings(keys))
        return first_of(sa.func.JSONExtract(document, *path, text) for path in paths)

    def seconds(self, timestamp: Expression) -> Expression:
        return sa.func.toUnixTimestamp64Micro(self.readable(timestamp, "instant")).op("/")(10**6)

    def parsed_seconds(self, text: Expression, pattern: str | None) -> Expression:
        if pattern is None:
            return self.seconds(sa.func.parseDateTime64BestEffortOrNull(sa.func.upper(text), 6, "UTC"))
        notation = translate(pattern, MYSQL_DIRECTIVES | {"%z": "%z"})
        if "%f" not in pattern:  # it takes no number of one digit
            text = sa.func.replaceRegexpAll(text, r"\b\d\b", r"0\0")
        return self.seconds(sa.func.parseDateTime64OrNull(text, notation, "UTC"))

    def before_colon(self, text: Expression) -> Expression:
        return sa.func.substringIndex(text, ":", 1)

    def uniform_hash(self, values: Sequence[Expression]) -> Expression:
        return _hash(values) * sa.literal_column(repr(2.0**-64))

    def digest(self, values: Sequence[Expression]) -> Expression:
        return self.as_text(sa.func.sum(_hash(values)))


def _hash(values: Sequence[Expression]) -> Expression:
    """Inside a tuple, NULL is hashed like any value."""
    return sa.func.sipHash64(sa.func.tuple(*values))


class _NullableText(sa.types.UserDefinedType[str]):
    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "Nullable(String)"


def _with_zones(batch: pa.Table) -> pa.Table:
    marked, naive = pa.timestamp("us", _NO_ZONE), pa.timestamp("us")
    return batch.cast(
        pa.schema([one.with_type(naive) if one.type == marked else one for one in batch.schema])
    )


def _type(declared: str, server_has_zone: bool) -> ColumnType:
    """A time that names no zone was written in the server's. If that is UTC, `timezone` may say otherwise."""
    # Without what follows in brackets, which for an enum is its values.
    name = re.sub(r"^(?:(?:LowCardinality|Nullable)\()*(\w+).*", r"\1", declared, flags=re.DOTALL)
    kind: Kind = next((kind for names, kind in _KINDS.items() if re.match(names, name)), "other")
    return ColumnType(
        "timestamp" if kind == "instant" and not (server_has_zone or "'" in declared) else kind, name
    )
