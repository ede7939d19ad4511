"""A timestamp column in SQL: which of its stored values lie in a period."""

import re
from bisect import bisect_left
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from ..config import Settings
from ..data.arrow import is_text, plain
from ..data.convert import to_numbers
from ..data.periods import Period, from_micros, to_micros
from ..data.timestamps import PER_SECOND, are_numbers, from_wall_clock, ticks_per_second, to_instants
from ..errors import EvaluationError
from .databases import Expression
from .databases.driver import TIME_KINDS, kind_of
from .table import Table

_SAMPLE_ROWS = 20
_MICROSECOND = timedelta(microseconds=1)
WIDEST_OFFSET = timedelta(hours=14)
_SORTABLE = re.compile(r"%Y(-?)%m\1%d")


class TimeColumn:
    """A timestamp column. This base class serves one with no value yet, and a subclass each stored form."""

    form = "empty"
    slack = timedelta(0)
    """How far `within` may misplace a row. A read asks for that much more, and is cut exactly afterwards."""

    def __init__(self, table: Table, name: str, settings: Settings) -> None:
        self.driver, self.name, self.settings = table.driver, name, settings
        self.column = table.column(name)
        self.indexed: Expression = self.column
        """What orders the rows as an index on the column does: by time, give or take `disorder`."""
        self.position: Expression = self.column
        """What orders the rows by time."""
        self.disorder = timedelta(0)

    def within(self, period: Period) -> Expression:
        """Whether a row lies in the period, asked of the bare column so that an index can serve."""
        return sa.false()

    def require_exact(self) -> None:
        """Refuse if `within` is only rough, for rows that will not be loaded and cut exactly."""

    def seconds(self) -> Expression | None:
        """The time in seconds, by which rows are bucketed. None if buckets would not be periods."""
        return None

    def instant(self, micros: int) -> datetime:
        """The instant that a value of `seconds`, given in microseconds, stands for."""
        return from_micros(micros)

    def bucket_period(self, bucket: int, width: int) -> Period:
        start, end = bucket * width * 10**6, (bucket + 1) * width * 10**6
        return Period(self.instant(start) - self.slack, self.instant(end - 1) + _MICROSECOND + self.slack)

    def _from_wall_clock(self, micros: int) -> int:
        return int(from_wall_clock(np.array([micros]), self.settings.timezone)[0])

    def _wall_clock(self, instant: datetime) -> datetime:
        """The first reading of the wall clock that is not before the instant."""
        wall = instant.astimezone(self.settings.timezone).replace(tzinfo=UTC)
        target, guess = to_micros(instant), to_micros(wall)
        if self._from_wall_clock(guess - 1) < target <= self._from_wall_clock(guess):
            return wall
        near = range(guess - 2 * 86_400 * 10**6, guess + 2 * 86_400 * 10**6)  # the clocks change about now
        return from_micros(near[bisect_left(near, target, key=self._from_wall_clock)])


class _Native(TimeColumn):
    def __init__(self, table: Table, name: str, settings: Settings, form: str) -> None:
        super().__init__(table, name, settings)
        self.form = form

    def within(self, period: Period) -> Expression:
        return sa.and_(self.column >= self._edge(period.start), self.column < self._edge(period.end))

    def _edge(self, instant: datetime) -> Expression:
        if self.form == "instant":
            return self.driver.time_literal(instant.astimezone(UTC))
        wall = self._wall_clock(instant).replace(tzinfo=None)
        if self.form == "date":
            return sa.cast((wall - _MICROSECOND).date() + timedelta(days=1), sa.Date)
        return self.driver.time_literal(wall)

    def seconds(self) -> Expression:
        return self.driver.seconds(self.column)

    def instant(self, micros: int) -> datetime:
        return from_micros(micros if self.form == "instant" else self._from_wall_clock(micros))


class _Epoch(TimeColumn):
    def __init__(self, table: Table, name: str, settings: Settings, sample: pa.Array) -> None:
        super().__init__(table, name, settings)
        numbers = to_numbers(sample, name)
        units = set(ticks_per_second(numbers[numbers > 0]).tolist()) or {1}
        if len(units) > 1 and settings.timestamp_format == "auto":
            raise EvaluationError(
                f"column {name!r} holds several units of time ({numbers.min():.0f}, {numbers.max():.0f}); "
                "convert them to one in a `query`, or set `timestamp_format`"
            )
        self._ticks = PER_SECOND.get(settings.timestamp_format) or units.pop()
        self.form = f"epoch/{self._ticks}"
        self.slack = _MICROSECOND * 2
        # Against a fraction, a database would convert every integer, and use no index.
        self._whole = pa.types.is_integer(sample.type) and not self.driver.loose_types
        if is_text(sample.type):
            self.indexed = self.position = self.driver.as_double(sa.func.nullif(self.column, ""))

    def within(self, period: Period) -> Expression:
        start, end = (to_micros(edge) * self._ticks for edge in period)
        edges = [-(-edge // 10**6) if self._whole else edge / 10**6 for edge in (start, end)]
        return sa.and_(self.position >= edges[0], self.position < edges[1])

    def seconds(self) -> Expression:
        return self.position.op("*")(sa.literal_column("1e0")).op("/")(self._ticks)


class _Text(TimeColumn):
    form = "text"

    def __init__(self, table: Table, name: str, settings: Settings, sample: pa.Array) -> None:
        super().__init__(table, name, settings)
        self._pattern = settings.timestamp_format if "%" in settings.timestamp_format else None
        self._digits = not is_text(sample.type)
        self._text = self.driver.as_text(self.column) if self._digits else self.column
        self._parsed = self.driver.parsed_seconds(self._text, self._pattern)
        sortable = _SORTABLE.match(self._pattern or "%Y-%m-%d")
        self._day = sortable[0] if sortable else None
        if self._pattern is None and not all(
            re.match(r"\d{4}-\d\d-\d\d", text) for text in sample.to_pylist()
        ):
            raise EvaluationError(
                f"column {name!r} holds times that do not start like 2026-09-01; set `timestamp_format`"
            )
        if self._parsed is None and self._day is None:
            raise EvaluationError(
                "this database cannot read text by `timestamp_format`; convert the column in a `query`"
            )
        self.slack = timedelta(milliseconds=1)
        self.position = self.column if self._parsed is None else self._parsed
        self.indexed = self.column if self._day else self.position
        self.disorder = 2 * WIDEST_OFFSET + timedelta(days=1) if self._day else timedelta(0)

    def within(self, period: Period) -> Expression:
        conditions = []
        if self._day:
            # Text sorts by its date, whatever separator and offset follow.
            days = (period.start - WIDEST_OFFSET, period.end + WIDEST_OFFSET + timedelta(days=1))
            first, last = (self._start_of(day, self._day) for day in days)
            conditions += [self.column >= first, self.column < last]
        if self._parsed is not None:
            earliest, latest = self._edges(period)
            conditions.append(self._parsed.between(earliest, latest))  # which parses once
        return sa.and_(*conditions)

    def require_exact(self) -> None:
        if self._parsed is None:
            raise EvaluationError(
                f"above `max_rows`, this database needs {self.name!r} as a timestamp or a number; "
                "convert it in a `query`"
            )

    def _start_of(self, day: datetime, pattern: str) -> str | int:
        if self._digits:
            return int(day.date().strftime(self._pattern or pattern))
        return day.strftime(pattern)

    def _edges(self, period: Period) -> list[Expression]:
        """The least and the greatest parsed value. Text with no offset is of the wall clock."""
        edges: list[Expression] = []
        for edge, shift in zip(period, (0, -5e-7), strict=True):
            zoned, local = (sa.literal(time.timestamp() + shift) for time in (edge, self._wall_clock(edge)))
            if self._pattern or self.settings.timezone.key == "UTC":
                edges.append(zoned if "%z" in (self._pattern or "") else local)
            else:
                signs = ("+", "-", "Z", "z", "UTC")
                has_offset = sa.or_(*(self._text.like(f"{'_' * 11}%{sign}%") for sign in signs))
                edges.append(sa.case((has_offset, zoned), else_=local))
        return edges


def time_column_of(table: Table, name: str, settings: Settings) -> TimeColumn:
    """The named column as a `TimeColumn`. One not declared as a time is judged by a few of its values."""
    if table.kind(name) in TIME_KINDS:
        return _Native(table, name, settings, table.kind(name))
    column = table.column(name)
    filled = column != "" if table.kind(name) == "text" else column.is_not(None)
    query = sa.select(table.value(name)).select_from(table.source).where(filled).limit(_SAMPLE_ROWS)
    sample = plain(table.snapshot.fetch(query).column(0))
    if not len(sample):
        return TimeColumn(table, name, settings)
    to_instants(sample, name, settings)  # refuses what it cannot read
    if kind_of(sample.type) in TIME_KINDS:
        return _Native(table, name, settings, kind_of(sample.type))
    if "%" not in settings.timestamp_format and (not is_text(sample.type) or are_numbers(sample)):
        return _Epoch(table, name, settings, sample)
    return _Text(table, name, settings, sample)
