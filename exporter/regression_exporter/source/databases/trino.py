"""Trino, through its SQLAlchemy dialect. Each query sees the tables as they are when it starts."""

import json
import math
from collections.abc import Iterator, Sequence
from datetime import datetime

import pyarrow as pa
import sqlalchemy as sa
from trino.sqlalchemy.dialect import TrinoDialect

from ...data.arrow import tables_of_rows
from .driver import (
    APPLICATION,
    MYSQL_DIRECTIVES,
    ColumnType,
    Expression,
    Kind,
    Query,
    TableName,
    every_column,
    share_of_range,
    translate,
)
from .generic import Generic

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("tinyint", "smallint", "integer", "bigint"), "integer"),
    "real": "float",
    "double": "float",
    "decimal": "decimal",
    "boolean": "boolean",
    "varchar": "text",
    "json": "json",
    "row": "json",
    "map": "json",
    "array": "array",
    "date": "date",
    "time": "time",
    "timestamp": "timestamp",
}
_DOCUMENTS = ("json", "array")


class Trino(Generic):
    dialect = TrinoDialect()
    quote = True
    server_timeout = True
    tells_hours = True

    def connect(self) -> None:
        _, given = self.dialect.create_connect_args(self.url)
        limit = {"query_max_run_time": f"{math.ceil(self.timeout * 1000)}ms"}
        options = {
            "source": self.url.query.get("source", APPLICATION),
            "timezone": "UTC",
            "session_properties": limit | given.get("session_properties", {}),
            "request_timeout": self.timeout,
            "max_attempts": 1,
        }
        if "auth" in given and not given.get("allow_insecure_auth"):
            options["http_scheme"] = "https"  # the client would choose it only for port 443
        self._open(connect_args=options)

    def batches(self, query: Query) -> Iterator[pa.Table]:
        # With literals, since a statement with parameters may have to fit into an HTTP header.
        with self._connection.exec_driver_sql(self.sql(query)) as result:
            yield from tables_of_rows(list(result.keys()), result.fetchmany)

    def columns(self, source: sa.FromClause, table: TableName | None) -> dict[str, ColumnType]:
        with self._connection.exec_driver_sql(self.sql(every_column(source))) as result:
            described = result.cursor.description
            result.all()
        return {name: ColumnType(_kind(str(type)), str(type)) for name, type, *_ in described}

    def readable(self, column: Expression, kind: Kind) -> Expression:
        if kind in _DOCUMENTS:
            return sa.func.json_format(sa.cast(column, sa.JSON))
        # A REAL is sent with too few digits.
        return self.as_double(column) if kind == "float" else super().readable(column, kind)

    def as_double(self, value: Expression) -> Expression:
        return sa.try_cast(value, sa.Double)

    def time_literal(self, time: datetime) -> Expression:
        return sa.literal_column(f"TIMESTAMP '{time.isoformat(' ', 'microseconds')}'")

    def json_text(self, column: Expression, kind: Kind, keys: Sequence[str]) -> Expression:
        document = sa.cast(column, sa.JSON) if kind in _DOCUMENTS else _or_null(sa.func.json_parse(column))
        path = "$" + "".join(f"[{json.dumps(key, ensure_ascii=False)}]" for key in keys)
        return sa.func.json_extract_scalar(document, path)

    def seconds(self, timestamp: Expression) -> Expression:
        return sa.func.to_unixtime(timestamp)

    def duration_seconds(self, column: Expression, kind: Kind) -> Expression:
        duration = column - sa.literal_column("TIME '00:00:00'") if kind == "time" else column
        return sa.func.to_milliseconds(duration).op("/")(sa.literal_column("1e3"))

    def parsed_seconds(self, text: Expression, pattern: str | None) -> Expression:
        time: Expression
        if pattern:
            time = sa.func.date_parse(text, translate(pattern, MYSQL_DIRECTIVES))
        else:
            spaced = sa.func.regexp_replace(sa.func.upper(text), r"(?<=\d)T", " ")
            time = sa.cast(spaced, _Instant())
        return self.seconds(_or_null(time))

    def matches(self, text: Expression, pattern: str) -> Expression:
        return sa.func.regexp_like(text, pattern)

    def before_colon(self, text: Expression) -> Expression:
        return sa.func.split_part(text, ":", 1)

    def uniform_hash(self, values: Sequence[Expression]) -> Expression:
        texts = [sa.func.coalesce(self.as_text(value), "") for value in values]
        digest = sa.func.xxhash64(sa.func.to_utf8(sa.func.concat_ws(",", *texts)))
        return share_of_range(sa.func.from_big_endian_64(digest))


def _or_null(value: Expression) -> Expression:
    return getattr(sa.func, "try")(value)  # type: ignore[no-any-return]


class _Instant(sa.TIMESTAMP):
    precision = 6

    def __init__(self) -> None:
        super().__init__(timezone=True)


def _kind(type: str) -> Kind:
    if type.lower() == "interval day to second":
        return "duration"
    name = type.partition("(")[0].partition(" ")[0]
    return "instant" if name == "timestamp" and type.endswith("with time zone") else _KINDS.get(name, "other")
