"""A timestamp column in SQL: which of its stored values lie in a period."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from ..config import Settings
from ..data.arrow import NUMBER_PATTERN, is_text, plain
from ..data.convert import to_numbers
from ..data.periods import ALL_TIME, MICROSECOND, NO_TIME, Period, from_micros, to_micros, union, without
from ..data.rows import Mask
from ..data.timestamps import (
    EPOCH_SECONDS,
    PER_SECOND,
    UNITS,
    from_wall_clock,
    require_epochs,
    ticks_per_second,
    to_instants,
    unreadable,
)
from ..errors import EvaluationError
from .databases import Expression
from .databases.driver import TIME_KINDS, kind_of
from .table import Table

_SAMPLE_ROWS = 20
_NEWEST_ROWS, _NEWEST_MICROS = 1000, 7 * 86_400 * 10**6
_LEAST_SHARE = 0.4  # of the newest rows, for the first form that was seen to stay the column's
WIDEST_OFFSET = timedelta(hours=14)
_SORTABLE = re.compile(r"%Y(-?)%m\1%d")
_EPOCHS = Period(datetime.fromtimestamp(EPOCH_SECONDS[0], UTC), ALL_TIME.end)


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
        self.number: Expression = sa.null()
        """The stored value as a number, where it is one."""
        self.outside: Expression = sa.false()
        """What an index can tell of a value that is in another form."""
        self.tidy = False
        """Whether it is known that no value is `outside`."""

    def readable(self) -> Expression:
        """Whether a row has a time in this form. It may be NULL in place of false."""
        return self.within(ALL_TIME)

    def readable_position(self) -> Expression:
        """`position`, but NULL for a value in another form."""
        return self.position

    def strays(self, periods: Sequence[Period]) -> Expression | None:
        """Whether a row has a value that cannot be read, and may be of these periods. None if no row can."""
        return None

    def count(self, periods: Sequence[Period], most: int) -> int | None:
        """The rows of the periods, if it has a way to count them that spares later queries some work."""
        return None

    def reads(self, values: pa.Array) -> Mask:
        """Which of the values are in this form."""
        readable: Mask = to_instants(values, self.name, self.settings) != NO_TIME
        return readable

    def within(self, period: Period) -> Expression:
        """Whether a row lies in the period, asked of the bare column so that an index can serve."""
        return sa.false()

    def require_exact(self) -> None:
        """Refuse if `within` is only rough, for rows that will not be loaded and cut exactly."""

    def seconds(self) -> Expression | None:
        """The time in seconds, by which rows are bucketed. None if buckets would not be periods."""
        return None

    def bucket_start(self, width: int) -> Expression | None:
        """A time that the rows of one bucket share, where that is quicker to group by than its number."""
        return None

    def parsed_seconds(self) -> Expression | None:
        """`seconds` for a query that reads every row anyway, and so may parse text."""
        return self.seconds()

    def instant(self, micros: int) -> datetime:
        """The instant that a value of `seconds`, given in microseconds, stands for."""
        return from_micros(micros)

    def bucket_period(self, bucket: int, width: int) -> Period:
        start, end = bucket * width * 10**6, (bucket + 1) * width * 10**6
        return Period(self.instant(start) - self.slack, self.instant(end - 1) + MICROSECOND + self.slack)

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
            return sa.cast((wall - MICROSECOND).date() + timedelta(days=1), sa.Date)
        return self.driver.time_literal(wall)

    def seconds(self) -> Expression:
        return self.driver.seconds(self.column)

    def bucket_start(self, width: int) -> Expression | None:
        return None if self.form == "date" else self.driver.bucket_start(self.column, width)

    def instant(self, micros: int) -> datetime:
        return from_micros(micros if self.form == "instant" else self._from_wall_clock(micros))


class _Epoch(TimeColumn):
    def __init__(self, table: Table, name: str, settings: Settings, sample: "_Sample", ticks: int) -> None:
        super().__init__(table, name, settings)
        self._ticks, self._named = ticks, settings.timestamp_format in PER_SECOND
        self.form = f"epoch/{ticks}"
        self.slack = MICROSECOND * 2
        self.number = sample.number
        # Against a fraction, a database would convert every integer, and use no index.
        self._whole = pa.types.is_integer(sample.values.type) and not self.driver.loose_types
        self._span = ALL_TIME if self._named else _EPOCHS
        least, most = map(self._edge, _EPOCHS)
        self.outside = (self.column < least) | (self.column >= most)
        if sample.numbers_as_text:
            cast = self.driver.as_double(sa.func.nullif(self.column, ""))
            self.indexed = self.position = cast if self.driver.loose_types else self.number
            self.outside = self.column.is_not(None) & _untrue(self.position.between(least, most))

    def _edge(self, instant: datetime) -> float:
        edge = to_micros(instant) * self._ticks
        return -(-edge // 10**6) if self._whole else edge / 10**6

    def within(self, period: Period) -> Expression:
        start, end = max(period.start, self._span.start), min(period.end, self._span.end)
        return sa.and_(self.position >= self._edge(start), self.position < self._edge(end))

    def readable_position(self) -> Expression:
        return self.position if self.tidy else sa.case((self.readable(), self.position))

    def strays(self, periods: Sequence[Period]) -> Expression | None:
        if self.tidy:
            return None
        if not self._named:
            return self.outside
        # In a unit that was named, an early time is a time, unless it is 0 or more likely in a coarser unit.
        coarser = self.number.between(EPOCH_SECONDS[0], EPOCH_SECONDS[1] * self._ticks / 1000)
        unlikely = sa.or_(_untrue(self.readable()), self.number == 0, coarser)
        return self.outside & unlikely & _untrue(sa.or_(*map(self.within, periods)))

    def reads(self, values: pa.Array) -> Mask:
        numbers = to_numbers(values, self.name)
        own = (numbers >= EPOCH_SECONDS[0]) & (ticks_per_second(numbers) == self._ticks)
        in_unit: Mask = np.isfinite(numbers) & (self._named | own)
        return super().reads(values) & in_unit

    def seconds(self) -> Expression:
        return self.position.op("*")(sa.literal_column("1e0")).op("/")(self._ticks)


class _Text(TimeColumn):
    form = "text"

    def __init__(self, table: Table, name: str, settings: Settings, sample: "_Sample") -> None:
        super().__init__(table, name, settings)
        self.number = sample.number
        self._pattern = settings.timestamp_format if "%" in settings.timestamp_format else None
        self._digits = bool(self._pattern) and not sample.mostly_text
        self._text = self.driver.as_text(self.column) if self._digits else self.column
        self._table = table
        self._is_time = self.driver.is_time(self._text, self._pattern)
        self._parsed = self.driver.parsed_seconds(self._text, self._pattern)
        self._clean: list[Period] = []
        """Periods near which every value is known to be a time. A snapshot does not change."""
        sortable = _SORTABLE.match(self._pattern or "%Y-%m-%d")
        self._day = sortable[0] if sortable else None
        if self._parsed is None and self._day is None:
            raise EvaluationError(
                "this database cannot read text by `timestamp_format`; convert the column in a `query`"
            )
        self.slack = timedelta(milliseconds=1)
        self.position = self.column if self._parsed is None else sa.case((self._is_time, self._parsed))
        self.indexed = self.column if self._day else self.position
        self.disorder = 2 * WIDEST_OFFSET + timedelta(days=1) if self._day else timedelta(0)
        self.outside = self.column.is_not(None)
        if self._day:
            first, last = self._new_year(2000, self._day)[1], self._new_year(2100, self._day)[0]
            self.outside = (self.column < first) | (self.column >= last)

    def readable(self) -> Expression:
        if self._parsed is None:
            return self._text.like(re.sub("%.", "__", (self._day or "").replace("%Y", "____")) + "%")
        first, last = (edge.timestamp() for edge in ALL_TIME)
        return sa.case((self._is_time, self._parsed.between(first, last)))

    def strays(self, periods: Sequence[Period]) -> Expression | None:
        places = [] if self.tidy or not self._day else [self.outside]
        places += [self._near(periods)] if without(list(periods), self._clean) else []
        return sa.or_(*places) & _untrue(self.readable()) if places else None

    def count(self, periods: Sequence[Period], most: int) -> int | None:
        """Telling times from other text is slow, so one pass does it for the read and the strays too."""
        if self._parsed is None:
            return None
        wide = [Period(start - self.slack, end + self.slack) for start, end in periods]
        inside = sa.case((self._is_time, sa.or_(*map(self._parsed_within, periods)))).label("inside")
        rows = (
            sa.select(inside).select_from(self._table.source).where(self._near(wide)).limit(most).subquery()
        )
        counts = [sa.func.count(value) for value in (1, rows.c.inside, sa.case((rows.c.inside, 1)))]
        found = self._table.snapshot.fetch(sa.select(*counts))
        near, timed, count = (int(column[0].as_py()) for column in found.columns)
        if near >= most:
            return None
        if timed == near:
            self._clean = union([*self._clean, *wide])
        return count

    def _near(self, periods: Sequence[Period]) -> Expression:
        """What an index can tell of the periods' rows, and of strays that start with one of their years."""
        if not self._day:
            return self.column.is_not(None)
        places = [self._on_days_of(period, self._day) for period in periods]
        # A form such as 2026/09/01 sorts between two years.
        for year in range(periods[0].start.year, periods[-1].end.year + 2):
            after, before = self._new_year(year, self._day)
            places.append((self.column >= after) & (self.column < before))
        return sa.or_(*places)

    def reads(self, values: pa.Array) -> Mask:
        starts = [
            bool(self._pattern or re.match(r"\d{4}-\d\d-\d\d", str(text))) for text in values.to_pylist()
        ]
        return super().reads(values) & np.array(starts, np.bool_)

    def _new_year(self, year: int, pattern: str) -> tuple[str | int, str | int]:
        """What sorts just after the year before, and the year's start."""
        start = datetime(year, 1, 1, tzinfo=UTC)
        return self._start_of(start - timedelta(days=1), pattern, day="32"), self._start_of(start, pattern)

    def _on_days_of(self, period: Period, pattern: str) -> Expression:
        """Text sorts by its date, whatever separator and offset follow."""
        days = (period.start - WIDEST_OFFSET, period.end + WIDEST_OFFSET + timedelta(days=1))
        first, last = (self._start_of(day, pattern) for day in days)
        return (self.column >= first) & (self.column < last)

    def within(self, period: Period) -> Expression:
        days = self._on_days_of(period, self._day) if self._day else sa.true()
        if self._parsed is None:
            return days
        # Only CASE keeps a database from parsing first, which may fail on text that is no time.
        safe = self._is_time if without([period], self._clean) else days
        return days & sa.case((safe, self._parsed_within(period)))

    def _parsed_within(self, period: Period) -> Expression:
        assert self._parsed is not None
        earliest, latest = self._edges(period)
        return self._parsed.between(earliest, latest)

    def require_exact(self) -> None:
        if self._parsed is None:
            raise EvaluationError(
                f"above `max_rows`, this database needs {self.name!r} as a timestamp or a number; "
                "convert it in a `query`"
            )

    def parsed_seconds(self) -> Expression | None:
        # In another zone, text with an offset and text without one would be on two clocks.
        one_clock = self._pattern or self.settings.timezone.key == "UTC"
        return self.position if one_clock and self._parsed is not None else None

    def instant(self, micros: int) -> datetime:
        return from_micros(micros if "%z" in (self._pattern or "") else self._from_wall_clock(micros))

    def _start_of(self, date: datetime, pattern: str, day: str = "%d") -> str | int:
        if self._digits:
            return int(date.date().strftime((self._pattern or pattern).replace("%d", day)))
        return date.strftime(pattern.replace("%d", day))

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


def _untrue(condition: Expression) -> Expression:
    """False or NULL."""
    return sa.case((condition, 0), else_=1) == 1


class _Sample:
    """The first few values of a column, and how they are stored."""

    def __init__(self, table: Table, name: str) -> None:
        driver, column, value = table.driver, table.column(name), table.value(name)
        declared_text = table.key_kind(name) == "text"
        filled = column != "" if table.kind(name) == "text" or driver.loose_types else column.is_not(None)
        # Values of several types all arrive as text.
        types = [sa.func.typeof(column)] if driver.loose_types else []
        query = sa.select(value, *types).select_from(table.source).where(filled).limit(_SAMPLE_ROWS)
        found = table.snapshot.fetch(query)
        self.values = plain(found.column(0))
        self.mostly_text = self.numbers_as_text = is_text(self.values.type)
        if types and self.mostly_text and not declared_text:
            stored = zip(self.values.to_pylist(), found.column(1).to_pylist(), strict=True)
            texts = [text for text, type in stored if type == "text"]
            self.mostly_text = 2 * len(texts) > len(self.values)
            self.numbers_as_text = any(re.fullmatch(NUMBER_PATTERN, text) for text in texts)
        self.number = driver.as_number(value, table.kind(name))
        if is_text(self.values.type):  # the test for a colon is far quicker than the one for a number
            self.number = sa.case((value.not_like("%:%"), self.number))


def time_column_of(table: Table, name: str, settings: Settings) -> TimeColumn:
    """The named column as a `TimeColumn`. One not declared as a time is judged by some of its values."""
    if table.kind(name) in TIME_KINDS:
        return _Native(table, name, settings, table.kind(name))
    sample, written = _Sample(table, name), settings.timestamp_format
    values = sample.values
    if not len(values):
        return TimeColumn(table, name, settings)
    if kind_of(values.type) in TIME_KINDS:
        return _Native(table, name, settings, kind_of(values.type))
    to_instants(values, name, settings)  # refuses a type that holds no times
    forms = _forms(table, name, settings, sample)
    votes = {form: int(form.reads(values).sum()) for form in forms}
    first = max(forms, key=votes.__getitem__)
    if len(values) < _SAMPLE_ROWS and votes[first] and list(votes.values()).count(votes[first]) > 1:
        raise EvaluationError(
            f"column {name!r} holds as many times in one form or unit as in another; "
            "convert them to one in a `query`, or set `timestamp_format`"
        )
    chosen: TimeColumn | None = first
    if not votes[first] or (written == "auto" and _has_rivals(table, first, forms)):
        chosen, values = _newest_form(table, forms, first if votes[first] else None) or (None, values)
    if written == "auto":
        require_epochs(values, name)
    if chosen is None:
        raise unreadable(values[0].as_py(), name, written)
    return chosen


def _forms(table: Table, name: str, settings: Settings, sample: _Sample) -> list[TimeColumn]:
    """The forms that the column may be in."""
    written = settings.timestamp_format
    if "%" in written:
        return [_Text(table, name, settings, sample)]
    units = [PER_SECOND[written]] if written in PER_SECOND else UNITS
    forms: list[TimeColumn] = [_Epoch(table, name, settings, sample, ticks) for ticks in units]
    if written == "auto" and (is_text(sample.values.type) or table.driver.loose_types):
        forms.append(_Text(table, name, settings, sample))
    return forms


def _has_rivals(table: Table, first: TimeColumn, forms: list[TimeColumn]) -> bool:
    """Whether the column may hold times in another of the forms too."""
    first.tidy = not table.has(first.outside)
    texts = [form.readable() for form in forms if form.form == "text" and form is not first]
    return not first.tidy and table.has(first.outside & sa.or_(first.number >= EPOCH_SECONDS[0], *texts))


def _newest_form(
    table: Table, forms: list[TimeColumn], first: TimeColumn | None
) -> tuple[TimeColumn, pa.Array] | None:
    """The form of the newest rows, and some values in it: an old import must not hide what follows it."""
    values, times = {}, []
    text = next((form for form in forms if form.form == "text"), None)
    if text and first is None and not table.has(text.outside & (text.number >= EPOCH_SECONDS[0])):
        forms = [text]  # one look for epochs, in place of one for each unit
    for place, form in enumerate(forms):
        query = sa.select(table.value(form.name)).select_from(table.source).where(form.readable())
        if text and form is not text and form.indexed is not form.column:
            query = query.where(text.outside)  # which spares a scan of all the dates
        found = table.snapshot.fetch(query.order_by(form.indexed.desc()).limit(_NEWEST_ROWS))
        values[form] = plain(found.column(0))
        instants = to_instants(values[form], form.name, form.settings)
        times += [(time, place) for time in instants[instants != NO_TIME].tolist()]
    if not (times := sorted(times)[-_NEWEST_ROWS:]):
        return None
    since = times[-_SAMPLE_ROWS:][0][0] - _NEWEST_MICROS  # not from the very newest, which may be a mistake
    newest = Counter(forms[place] for time, place in times if time >= since)
    chosen = (
        first if first and newest[first] >= _LEAST_SHARE * newest.total() else newest.most_common(1)[0][0]
    )
    return chosen, values[chosen]
