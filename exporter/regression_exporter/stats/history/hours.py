"""The hourly sums that one instant may see, as arrays with a place for every hour."""

from datetime import datetime

import numpy as np

from ...cached import cached
from ...config import Model
from ...data.hourly import LEVEL, POOLED, ROWS, VERSIONS, HourlySums, hour_number, sums_of_term
from ...data.periods import HOUR, HOUR_MICROS, MICROSECOND, from_micros
from ...data.rows import DEFAULT_VERSION, Floats, Integers, Mask, Rows
from .stretches import trailing


class Hours:
    """Place 0 is the `start`, by default the first hour that has a row. The last is the last whole hour."""

    def __init__(self, model: Model, sums: HourlySums, end: datetime, start: datetime | None = None) -> None:
        self.model, self.end = model, end
        self._sums = sums.between(start or sums.reach(end, model.history), end)
        times = self._sums.numbers.time
        assert times is not None
        self.first = hour_number(start or (from_micros(times[0]) if len(times) else end))
        self.size = hour_number(end) - self.first
        self.labelled_size = max(hour_number(end - model.label_delay) - self.first, 0)
        """How many of the hours have had time to get their labels."""
        self.window = self.length_of(model.alerting_window)
        """The hours in the window that alerts look at."""
        self.rows = self.number(ROWS)
        self._second = sums.second and Hours(model, sums.second, end, self.time(0))

    @property
    def quality(self) -> "Hours":
        """The same hours, with each row in the one that its error goes by."""
        return self._second or self

    def of_column(self, name: str) -> "Hours":
        return self.quality if name == self.model.target else self

    def length_of(self, window: str) -> int:
        return max(round(self.model.window_lengths[window] / HOUR), 1)

    def time(self, place: int) -> datetime:
        return self.end - (self.size - int(place)) * HOUR

    @cached
    def ignored(self) -> Mask:
        """The hours that touch a period under `ignore`."""
        inside = np.zeros(self.size, bool)
        for start, end in self.model.ignored:
            first, last = hour_number(start), hour_number(end - MICROSECOND) + 1
            inside[max(first - self.first, 0) : max(last - self.first, 0)] = True
        return inside

    def touch_ignored(self, length: int) -> Mask:
        """Whether the stretch of that length that ends with each hour holds an ignored one."""
        return trailing(self.ignored.astype(np.float64), length) > 0

    def number(self, name: str, empty: float = 0) -> Floats:
        values = np.full(self.size, empty, np.float64)
        values[self._places(self._sums.numbers)] = self._sums.numbers.numbers[name]
        return values

    def levels(self, column: str) -> "Levels":
        table = self._sums.levels[column]
        return Levels(table, self._places(table), self.size)

    @cached
    def versions(self) -> "Levels":
        return self.levels(VERSIONS)

    @cached
    def mae_parts(self) -> tuple[Floats, Floats]:
        """Each hour's sum of absolute errors and its weight, as the measures weigh them."""
        _, total, _, weight = sums_of_term("absolute", self.model)
        return self.quality.versions.total(total.name), self.quality.versions.total(weight.name)

    def trailing_mae(self, length: int) -> Floats:
        """Of the window that ends with each labelled hour. NaN for too few rows, or an ignored hour."""
        rows, total, _, weight = (trailing(sums, length) for sums in self.of_version(None, "absolute"))
        enough = rows >= max(self.model.min_rows, self.model.min_cell_rows)
        return np.where(enough & ~self.touch_ignored(length)[: len(rows)], total / weight, np.nan)

    def of_version(self, version: str | None, term: str) -> Floats:
        """A term's count, sum, sum of squares and weight in each hour that has its labels. None is all."""
        wanted, versions = sums_of_term(term, self.model), self.quality.versions
        sums = np.zeros((len(wanted), self.size))
        for slot, name in enumerate(versions.names):
            if version in (None, name or DEFAULT_VERSION):
                sums += [versions.of(slot, sum.name) for sum in wanted]
        return sums[:, : self.labelled_size]

    def _places(self, table: Rows) -> Integers:
        assert table.time is not None
        return table.time // HOUR_MICROS - self.first


class Levels:
    """One column's sums by level and hour."""

    def __init__(self, table: Rows, places: Integers, size: int) -> None:
        self._table, self._places, self._size = table, places, size
        column = table.categories[LEVEL]
        self.names: tuple[str | None, ...] = (None, *column.levels)
        """By slot."""
        self._slots = column.codes.astype(np.intp) + 1
        self._named = np.array([name != POOLED for name in self.names])
        self.pooled: Mask = np.bincount(places[~self._named[self._slots]], minlength=size) > 0
        """The hours in which some levels are not told apart."""

    def largest(self, most: int, fewest_rows: int = 1) -> list[int]:
        """The slots of the levels with most rows."""
        rows = np.bincount(self._slots, self._table.numbers[ROWS], len(self.names)) * self._named
        return [
            slot for slot in np.argsort(-rows, kind="stable")[:most].tolist() if rows[slot] >= fewest_rows
        ]

    def total(self, name: str) -> Floats:
        return np.bincount(self._places, self._table.numbers[name], self._size).astype(np.float64)

    def extreme(self, end: np.ufunc, name: str) -> Floats:
        values = np.full(self._size, np.nan)
        end.at(values, self._places, self._table.numbers[name])
        return values

    def of(self, slot: int, name: str) -> Floats:
        own = self._slots == slot
        return np.bincount(self._places[own], self._table.numbers[name][own], self._size).astype(np.float64)

    def named(self, level: str | None, name: str) -> Floats:
        return self.of(self.names.index(level) if level in self.names else -1, name)

    @cached
    def last_places(self) -> Integers:
        """For each slot, the last hour in which its level has a row, or else -1."""
        last = np.full(len(self.names), -1)
        np.maximum.at(last, self._slots, self._places)
        return last

    @cached
    def first_places(self) -> Integers:
        """For each slot, the first hour in which its level has a row."""
        first = np.full(len(self.names), self._size)
        np.minimum.at(first, self._slots, self._places)
        first[0] = first[~self._named] = 0  # NULL and the pooled rest are never new
        return first

    def new_rows(self, for_hours: int, after: int) -> Floats:
        """By hour, the rows of levels that first came after that place, and at most so many hours earlier."""
        first = self.first_places[self._slots]
        new = (first >= after) & (self._places < first + for_hours)
        return np.bincount(self._places[new], self._table.numbers[ROWS][new], self._size).astype(np.float64)
