"""What a family of databases must supply, and the standard SQL that it may override."""

import csv
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import product
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self

import pyarrow as pa
import sqlalchemy as sa

from ...data.arrow import NUMBER_PATTERN
from ...errors import EvaluationError
from .time_patterns import time_regexes

APPLICATION = "regression-exporter"
Expression = sa.ColumnElement[Any]
Select = sa.Select[*tuple[Any, ...]]
Query = Select | sa.CompoundSelect[*tuple[Any, ...]]
Kind = Literal[
    "integer", "float", "decimal", "boolean", "text", "json", "array",
    "date", "timestamp", "instant", "time", "duration", "other", "any",
]  # fmt: skip
"""A family of types. A `timestamp` has no zone and an `instant` has one. With `any`, only the values tell."""
TIME_KINDS = ("date", "timestamp", "instant")
DURATION_KINDS = ("time", "duration")
TEXT_KINDS = ("text", "json", "array", *DURATION_KINDS, "other")
"""The kinds that `Driver.readable` gives as text."""


class ColumnType(NamedTuple):
    kind: Kind
    name: str
    """What the database calls it. Empty if it does not say."""


class TableName(NamedTuple):
    parts: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        """The name that is written as `schema.table`. A part that holds a dot is written in double quotes."""
        return cls(tuple(next(csv.reader([text.replace("`", '"').replace("\n", " ")], delimiter="."))))


class Stamp(NamedTuple):
    """System columns that change whenever a row does, for as long as `definition` stays the same."""

    columns: tuple[str, ...]
    definition: Hashable


class Driver(ABC):
    """One connection in one read-only transaction, and the SQL that is particular to its family.

    Every query relies on these, so a driver must set them up where they are not the database's default:

    - An outer join gives NULL for an unmatched row. A cast of NULL, and a sum or extreme of no rows, is NULL.
    - A `time_literal` with a zone is that instant, whatever the zone of the column, session or server.
    - `exactly` compares text by its characters.
    - A query gives all of its rows or fails, and writes nothing.
    """

    dialect: sa.Dialect
    quote: ClassVar[bool | None] = True
    """Whether names are always quoted. None leaves it to the dialect."""
    server_timeout: ClassVar[bool] = False
    """Whether the server itself ends a query that runs too long."""
    loose_types: ClassVar[bool] = False
    """Whether a column may hold values of any type, whatever it declares."""
    copies_expressions: ClassVar[bool] = False
    """Whether it computes a subquery's column anew for each place that uses it."""
    prefers_full_join: ClassVar[bool] = False
    """Whether to use a full join where a left join would give the same rows."""
    tells_hours: ClassVar[bool] = True
    """Whether `seconds` is known to work. If not, the exporter makes the hourly sums from the rows."""
    reads_files: ClassVar[bool] = False
    """Whether a table may be a file, whose types it guesses."""
    comment_regex: ClassVar[str] = r"--[^\n]*|/\*.*?\*/"
    quoted_regex: ClassVar[str] = r"""\b[Ee]'(?:\\.|[^'])*'|(?P<mark>['"`]|\$\w*\$).*?(?P=mark)"""
    """A string or a quoted name."""

    def __init__(self, url: sa.URL, directory: Path, timeout: float) -> None:
        self.url, self.directory, self.timeout = url, directory, timeout

    # These talk to the database. A `Snapshot` calls them, on a thread of its own.

    @abstractmethod
    def connect(self) -> None: ...

    @abstractmethod
    def batches(self, query: Query) -> Iterator[pa.Table]:
        """The query's rows in batches: at least one, even if empty. A column's type may differ among them."""

    @abstractmethod
    def columns(self, source: sa.FromClause, table: TableName | None) -> dict[str, ColumnType]:
        """The type of each column of a table, or else of a query. It reads no row."""

    @abstractmethod
    def indexes(self, table: TableName) -> list[tuple[str, ...]] | None:
        """The columns of each index, in order. None for a view, or where indexes play no part."""

    @abstractmethod
    def interrupt(self) -> None:
        """Stop the running query, from another thread."""

    @abstractmethod
    def close(self) -> None:
        """End the connection. It is also called after a failure, even of `connect`."""

    def sever(self) -> None:
        """Cut the connection from another thread, to end a call that outlasted `interrupt`."""
        return

    def stamp(self, table: TableName) -> Stamp | None:
        return None

    def storage_order(self, table: TableName) -> str | None:
        """The SQL name of a column that mostly grows as rows are added, if the table has one."""
        return None

    def assume_zone(self, zone: str) -> None:
        """Where the database reads files: take their times with no offset to be in this zone."""
        return

    def with_time_as_text(self, query: str, columns: Sequence[str], *, any_form: bool) -> str | None:
        """For a plain query of a CSV file: one that leaves those columns as written, if in ISO 8601."""
        return None

    def may_quote_rows(self, error: BaseException | None) -> bool:
        """Whether an error of `columns` may come from rows, which some databases look at in order to plan."""
        return False

    # These only build SQL.

    def sql(self, query: Query) -> str:
        return str(query.compile(dialect=self.dialect, compile_kwargs={"literal_binds": True}))

    def without_ending(self, sql: str) -> str:
        """A statement without the semicolon at its end, and any comments after that."""
        end = None
        for token in re.finditer(rf"(?s)(?P<comment>{self.comment_regex})|{self.quoted_regex}|\S", sql):
            if not token["comment"]:
                end = (end or token.start()) if token[0] == ";" else None
        return sql[:end].strip()

    def quoted(self, table: TableName) -> str:
        preparer = self.dialect.identifier_preparer
        return ".".join(preparer.quote(sa.quoted_name(part, self.quote)) for part in table.parts)

    def computed_once(self, query: Select) -> sa.CTE:
        """An OFFSET keeps a planner from copying a subquery's expressions to each place that uses them."""
        return (query.limit(2**63 - 1).offset(0) if self.copies_expressions else query).cte()

    def readable(self, column: Expression, kind: Kind) -> Expression:
        """The column in a type that arrives intact."""
        if kind == "decimal":
            return self.as_double(column)
        return self.as_text(column) if kind in TEXT_KINDS and kind != "text" else column

    def nullable(self, value: Expression) -> Expression:
        """The value in a type that has NULL, so that a function gives that where it has no value."""
        return value

    def as_double(self, value: Expression) -> Expression:
        return sa.cast(value, sa.Double)

    def as_text(self, value: Expression) -> Expression:
        return sa.cast(value, sa.Text)

    def as_number(self, value: Expression, kind: Kind) -> Expression:
        """A readable value as a double. NULL for text that is neither a number nor a boolean."""
        if kind in TEXT_KINDS:
            return sa.case(
                (self.matches(value, rf"^\s*{NUMBER_PATTERN}\s*$"), self.parsed_number(value)),
                (self.matches(value, r"(?i)^\s*true\s*$"), 1),
                (self.matches(value, r"(?i)^\s*false\s*$"), 0),
            )
        return sa.cast(sa.cast(value, sa.Integer) if kind == "boolean" else value, sa.Double)

    def finite_number(self, value: Expression, kind: Kind) -> Expression:
        """A readable value as a double. NULL if it is missing or invalid."""
        number = self.as_number(value, kind)
        # NaN fails this both where it equals nothing and where it is the greatest number.
        return sa.case((sa.func.abs(number) < sa.literal_column(repr(sys.float_info.max)), number))

    def duration_seconds(self, column: Expression, kind: Kind) -> Expression:
        """A duration in seconds, as a double. A time of day is the time since midnight."""
        return self.seconds(column)

    def parsed_number(self, text: Expression) -> Expression:
        """Text as a double. The text is a number, though perhaps too large for a double."""
        return self.as_double(text)

    def matches(self, text: Expression, pattern: str) -> Expression:
        return text.regexp_match(pattern)

    def exactly(self, text: Expression) -> Expression:
        """Text that equals only the same characters, whatever the column's collation."""
        return text

    def key_text(self, column: Expression, kind: Kind) -> Expression:
        """A column of ids as text, in which a number has one spelling: 7, never 7.00."""
        if kind == "float":
            whole = (column == sa.func.floor(column)) & (sa.func.abs(column) < 2**63 - 1024)
            return sa.case((whole, self.as_text(sa.cast(column, sa.BigInteger))), else_=self.as_text(column))
        if kind == "text":
            return self.readable(column, kind)
        return self.without_padding(self.as_text(column)) if kind == "decimal" else self.as_text(column)

    def without_padding(self, number: Expression) -> Expression:
        """A number's text without the zeros that end its fraction."""
        return sa.case((number.like("%.%"), self.trimmed(self.trimmed(number, "0"), ".")), else_=number)

    def trimmed(self, text: Expression, character: str) -> Expression:
        """Text without that character at its end."""
        return sa.func.trim(sa.literal_column(f"TRAILING '{character}'").op("FROM")(text))

    def stored_as(self, id: Expression, kind: Kind) -> list[Expression]:
        """With `loose_types`: each value that a column of that kind may hold for the id."""
        return [id]

    def time_literal(self, time: datetime) -> Expression:
        return sa.literal(time, sa.TIMESTAMP(timezone=time.tzinfo is not None))

    def json_text(self, column: Expression, kind: Kind, keys: Sequence[str]) -> Expression:
        """The value at these keys as text; NULL where it is absent or null, or the document is broken.

        A key of digits is also a place in an array, from 0.
        """
        return first_of(sa.type_coerce(column, sa.JSON)[steps].as_string() for steps in readings(keys))

    def seconds(self, timestamp: Expression) -> Expression:
        """A timestamp as seconds since 1970, taking a time with no zone as UTC."""
        return sa.extract("epoch", timestamp)

    def bucket_start(self, timestamp: Expression, seconds: int) -> Expression | None:
        """The timestamp, cut down to a multiple of that many seconds, if that is quicker than `seconds`."""
        return None

    def is_time(self, text: Expression, pattern: str | None) -> Expression:
        """Whether text is a time in a strptime pattern, or else in ISO 8601, so that it may be parsed."""
        return sa.or_(*(self.matches(text, regex) for regex in time_regexes(pattern)))

    def parsed_seconds(self, text: Expression, pattern: str | None) -> Expression | None:
        """Such text as seconds since 1970. None if the database cannot parse text."""
        return None

    def before_colon(self, text: Expression) -> Expression:
        """Text up to its first colon, or all of it where the database has no way to cut it."""
        return text

    @abstractmethod
    def uniform_hash(self, values: Sequence[Expression]) -> Expression:
        """A double from 0 to 1 that depends on these values alone, and shows no pattern of theirs."""

    def stamp_signs(self, columns: Sequence[Expression]) -> list[Expression]:
        """What `digest` is to take for the columns of a `Stamp`."""
        return list(columns)

    def digest(self, values: Sequence[Expression]) -> Expression | None:
        """An aggregate that changes with any value of any row. None if there is no trustworthy one."""
        return None


def first_of(values: Iterable[Expression]) -> Expression:
    """The first that is not NULL."""
    first, *rest = values
    return sa.func.coalesce(first, *rest) if rest else first


def share_of_range(bigint: Expression) -> Expression:
    """A signed 64-bit integer as a double, from 0 for the least to 1 for the greatest."""
    return sa.cast(bigint, sa.Double) * sa.literal_column(repr(2.0**-64)) + sa.literal_column("5e-1")


def every_column(source: sa.FromClause, names: Sequence[str] = ()) -> Query:
    """A query of no rows. `names` narrows it to the columns that the user is granted."""
    columns: list[Expression] = [sa.column(sa.quoted_name(name, True)) for name in names] or [
        sa.literal_column("*")
    ]
    return sa.select(*columns).select_from(source).limit(0)


def existing_file(url: sa.URL, directory: Path) -> Path:
    """The path of the URL's file, which must exist: opening a mistyped path would create it."""
    path = (directory / Path((url.database or "").removeprefix("file:")).expanduser()).absolute()
    if not path.is_file():
        scheme = url.get_backend_name()
        raise EvaluationError(
            f"there is no database file {path}; write {scheme}:///relative/to/the/config "
            f"or {scheme}:////absolute/path"
        )
    return path


def grouped(pairs: Iterable[Sequence[str]]) -> list[tuple[str, ...]]:
    """The columns of each index, from (index, column) pairs."""
    indexes: dict[str, tuple[str, ...]] = {}
    for index, column in pairs:
        indexes[index] = (*indexes.get(index, ()), column)
    return list(indexes.values())


def json_paths(keys: Sequence[str]) -> list[str]:
    """Each JSON path that the keys may mean."""
    return [
        "$" + "".join(f"[{step}]" if isinstance(step, int) else f'."{step}"' for step in steps)
        for steps in readings(keys)
    ]


def readings(keys: Sequence[str]) -> Iterator[tuple[str | int, ...]]:
    """Each way to read the keys, in which digits are a name or a place in an array."""
    steps: list[list[str | int]] = [
        [key, int(key)] if re.fullmatch("[0-9]{1,9}", key) else [key] for key in keys
    ]
    return product(*steps)


def kind_of(type: pa.DataType) -> Kind:
    if pa.types.is_timestamp(type):
        return "instant" if type.tz else "timestamp"
    tests: Mapping[Kind, bool] = {
        "integer": pa.types.is_integer(type),
        "float": pa.types.is_floating(type),
        "decimal": pa.types.is_decimal(type),
        "boolean": pa.types.is_boolean(type),
        "date": pa.types.is_date(type),
        "time": pa.types.is_time(type),
        "duration": pa.types.is_interval(type) or pa.types.is_duration(type),
        "array": pa.types.is_list(type) or pa.types.is_fixed_size_list(type),
        "text": pa.types.is_string(type) or pa.types.is_large_string(type),
    }
    return next((kind for kind, fits in tests.items() if fits), "other")


MYSQL_DIRECTIVES = {
    **{f"%{letter}": f"%{letter}" for letter in "YymbdjaHIpSf"},
    "%B": "%M",
    "%A": "%W",
    "%M": "%i",
}
"""MySQL's and Trino's spelling of each strptime directive."""


def translate(pattern: str, directives: Mapping[str, str], literal: Callable[[str], str] = str) -> str:
    def translated(match: re.Match[str]) -> str:
        if not match[0].startswith("%"):
            return literal(match[0])
        if match[0] not in directives:
            raise EvaluationError(
                f"this database cannot read {match[0]} in `timestamp_format`; "
                "convert the column to a timestamp in a `query`"
            )
        return directives[match[0]]

    return re.sub(r"%.?|[^%]+", translated, pattern)
