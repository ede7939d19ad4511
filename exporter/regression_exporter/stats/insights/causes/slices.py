"""The conditions that a slice of the rows is made of, and those that each column offers."""

import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from ....data.levels import bounded, label
from ....data.rows import MISSING, Categories, Floats, Integers, Mask, Rows

# One cut point falls between each two of these quantiles.
_MARKS = np.array([0.002, 0.01, 0.03, 0.06, *np.linspace(0.1, 0.9, 17), 0.94, 0.97, 0.99, 0.998])
_FEW_VALUES = 32  # up to this many, there is a cut point after every value


@dataclass(frozen=True)
class Level:
    column: str
    level: str | None

    def holds(self, rows: Rows) -> Mask:
        values = rows.categories[self.column]
        if self.level is not None and self.level not in values.levels:
            return np.zeros(len(rows), bool)
        held: Mask = values.codes == (MISSING if self.level is None else values.levels.index(self.level))
        return held

    def __str__(self) -> str:
        return f"{self.column} = {label(self.level)}"


@dataclass(frozen=True)
class Range:
    column: str
    low: float
    high: float

    def holds(self, rows: Rows) -> Mask:
        values = rows.numbers[self.column]
        return (values > self.low) & (values <= self.high) & np.isfinite(values)

    def __str__(self) -> str:
        ends = (("over", self.low), ("up to", self.high))
        return f"{self.column} " + " and ".join(f"{word} {at:.15g}" for word, at in ends if math.isfinite(at))


@dataclass(frozen=True)
class Missing:
    column: str

    def holds(self, rows: Rows) -> Mask:
        return ~np.isfinite(rows.numbers[self.column])

    def __str__(self) -> str:
        return f"{self.column} missing"


Condition = Level | Range | Missing
Slice = tuple[Condition, ...]


def members(conditions: Slice, rows: Rows) -> Mask:
    held: Mask = np.logical_and.reduce([condition.holds(rows) for condition in conditions])
    return held


def describe(conditions: Slice) -> str:
    """The same words in whichever order the conditions were found."""
    ordered = sorted(conditions, key=lambda condition: (not isinstance(condition, Level), condition.column))
    return bounded(" with ".join(map(str, ordered)))


class Runs(NamedTuple):
    """An axis puts each row in a slot. Its conditions are the runs of slots from `start` up to `stop`."""

    start: Integers
    stop: Integers
    choices: Integers
    """How many conditions of the same form it has: the more, the likelier that one stands out by chance."""


@dataclass(frozen=True, eq=False)
class LevelAxis:
    """Slot 0 is NULL, and the last is for the levels that are not listed."""

    column: str
    levels: tuple[str, ...]

    @classmethod
    def of(cls, column: str, values: Categories) -> Self:
        return cls(column, tuple(values.levels[code] for code in np.flatnonzero(values.counts())))

    @property
    def size(self) -> int:
        return len(self.levels) + 2

    @property
    def runs(self) -> Runs:
        start = np.arange(self.size - 1)
        return Runs(start, start + 1, np.full(len(start), len(start)))

    def slots(self, rows: Rows) -> Integers:
        values = rows.categories[self.column]
        slot = {level: index for index, level in enumerate(self.levels, 1)}
        table = np.array([*(slot.get(level, self.size - 1) for level in values.levels), 0], np.int16)
        return table[values.codes]

    def condition(self, start: int, stop: int) -> Condition:
        return Level(self.column, self.levels[start - 1] if start else None)


@dataclass(frozen=True, eq=False)
class NumberAxis:
    """A slot up to each cut point, one beyond the last, and one for missing values."""

    column: str
    cuts: tuple[float, ...]

    @classmethod
    def of(cls, column: str, values: Floats) -> Self:
        ordered = np.sort(values[np.isfinite(values)])
        marks = np.unique(ordered)
        if len(marks) > _FEW_VALUES:
            marks = np.unique(ordered[(_MARKS * len(ordered)).astype(np.intp)])
        if len(marks) == 1:
            return cls(column, (float(marks[0]),))
        return cls(column, tuple(map(roundest, marks[:-1].tolist(), marks[1:].tolist())))

    @property
    def size(self) -> int:
        return len(self.cuts) + 2

    @property
    def runs(self) -> Runs:
        return _ranges(len(self.cuts) + 1)

    def slots(self, rows: Rows) -> Integers:
        values = rows.numbers[self.column]
        # With so few cut points, comparing with each is several times quicker than a binary search.
        slots: Integers = (values > np.array(self.cuts)[:, None]).view(np.int8).sum(axis=0, dtype=np.int8)
        slots[~np.isfinite(values)] = self.size - 1
        return slots

    def condition(self, start: int, stop: int) -> Condition:
        edges = (-math.inf, *self.cuts, math.inf)
        return Missing(self.column) if stop == self.size else Range(self.column, edges[start], edges[stop])


Axis = LevelAxis | NumberAxis


@cache
def _ranges(bins: int) -> Runs:
    """Every run of bins but the whole, then the slot of missing values."""
    start, stop = np.triu_indices(bins + 1, 1)
    ends = (start > 0).astype(np.intp) + (stop < bins)
    start, stop, ends = start[ends > 0], stop[ends > 0], ends[ends > 0]
    return Runs(np.append(start, bins), np.append(stop, bins + 1), np.append(np.bincount(ends)[ends], 2))


def roundest(low: float, high: float) -> float:
    """The roundest number from `low` up to but not including `high`. It stays put when they move a little."""
    if low <= 0 < high:
        return 0.0
    largest = math.floor(math.log10(max(abs(low), abs(high))))
    for exponent in range(largest, max(largest - 15, -300), -1):
        for digit in (10, 5, 1):
            below = math.floor(low / 10.0**exponent / digit)
            for multiple in (below, below + 1):
                if low <= (number := float(f"{multiple * digit}e{exponent}")) < high:
                    return number
    return low
