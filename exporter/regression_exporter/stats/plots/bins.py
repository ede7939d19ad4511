"""Bins that a window and its reference share."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...cached import cached
from ...data.arrays import quantiles, where
from ...data.levels import NULL, OTHER, label, nameable
from ...data.rows import MISSING, Categories, Floats, Integers, Rows, Selection
from ...moments import NAN, ratio
from ...words import natural_order
from .resolution import Resolution

_ROUND_STEPS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12, 15, 20)
_TAIL = 0.005


@dataclass(frozen=True)
class NumberBins:
    """Bins of equal width. The outer two also hold whatever lies beyond them."""

    count: int
    start: float = NAN
    width: float = NAN

    @classmethod
    def spanning(cls, samples: list[Floats], most: int, fewest_rows: int = 1) -> Self:
        """Bins over the bulk of every sorted sample, on round numbers, so that they seldom move."""
        ends = [end for ordered in samples for end in _bulk(ordered, fewest_rows)]
        if not ends or not math.isfinite(4 * float(np.abs(ends).max())):
            return cls(0)
        low, high = min(ends), max(ends)
        if max(-low, high) < 2**50 and all(map(_whole_numbers, samples)):
            # Whole widths, so that every bin holds equally many whole numbers.
            low, high = math.floor(low), math.ceil(high)
            whole = math.ceil((high - low + 1) / most)
            return cls(math.ceil((high - low + 1) / whole), low - 0.5, whole)
        least = max((high - low) / most, abs(low) * 1e-9, 1e-100)
        unit = 10.0 ** math.floor(math.log10(least))
        start = math.floor(low / unit * 2) * unit / 2
        width = next((unit * step for step in _ROUND_STEPS if start + unit * step * most >= high), least)
        return cls(min(max(math.ceil((high - start) / width), 1), most), start, width)

    @property
    def names(self) -> tuple[str, ...]:
        return ("",) * self.count

    @property
    def positions(self) -> Floats:
        """The centres, free of rounding noise, since dashboards print them."""
        digits = 2 - math.floor(math.log10(self.width)) if self.count else 0
        return np.array([round(self.start + self.width * (i + 0.5), digits) + 0.0 for i in range(self.count)])

    def index(self, values: Floats) -> Integers:
        """The bin of each value; `count` stands for a missing one."""
        if not self.count:
            return np.zeros(len(values), np.intp)
        position = values - self.start
        position /= self.width
        position.clip(0, self.count - 1, out=position)
        position[~np.isfinite(values)] = self.count
        return position.astype(np.intp)


def _bulk(ordered: Floats, fewest_rows: int) -> list[float]:
    """The ends of a sample without its tails. Fewer than `fewest_rows` rows cannot stretch them."""
    low, high = sorted((ordered[fewest_rows - 1], ordered[-fewest_rows]))
    return [float(min(max(end, low), high)) for end in quantiles(ordered, (_TAIL, 1 - _TAIL))]


def _whole_numbers(ordered: Floats) -> bool:
    probes = ordered[:: max(len(ordered) // 2_000, 1)]
    return bool((probes == np.floor(probes)).all())


@dataclass(frozen=True)
class CategoryBins:
    """The commonest levels in sorted order, then any others as one."""

    levels: tuple[str, ...]
    has_others: bool
    has_missing: bool = False
    """Whether NULL has a bin, which is the last."""

    @classmethod
    def spanning(
        cls, samples: list[Categories], most: int, min_cell_rows: int, *, nulls: bool = False
    ) -> Self:
        shares: dict[str, float] = {}
        counted = [(sample, sample.counts()) for sample in samples]
        for sample, counts in counted:
            for code in np.flatnonzero(nameable(counts, min_cell_rows)):
                level = sample.levels[code]
                shares[level] = shares.get(level, 0) + counts[code] / len(sample.codes)
        has_others = len(shares) > most or any(
            sample.levels[code] not in shares for sample, counts in counted for code in np.flatnonzero(counts)
        )
        commonest = sorted(shares, key=lambda level: (-shares[level], level))[: most - has_others]
        has_missing = nulls and any(counts.sum() < len(sample.codes) for sample, counts in counted)
        return cls(tuple(sorted(commonest, key=natural_order)), has_others, has_missing)

    @property
    def count(self) -> int:
        return len(self.levels) + self.has_others + self.has_missing

    @property
    def names(self) -> tuple[str, ...]:
        return (*map(label, self.levels), *[OTHER] * self.has_others, *[NULL] * self.has_missing)

    @property
    def positions(self) -> Floats:
        return np.arange(self.count, dtype=np.float64)

    def index(self, values: Categories) -> Integers:
        """The bin of each value; `count` stands for a missing one, and for a level that has no bin."""
        table = np.full(len(values.levels) + 1, len(self.levels))
        table[MISSING] = self.count - self.has_missing
        for index, level in enumerate(self.levels):
            code = bisect_left(values.levels, level)  # not a walk: there may be a level for every row
            if values.levels[code : code + 1] == (level,):
                table[code] = index
        indices: Integers = table.take(values.codes)
        return indices


Bins = NumberBins | CategoryBins


@dataclass(frozen=True, eq=False)
class Binned:
    """The bin of each row. An index equal to `size` marks a missing value, which is left out."""

    indices: Integers
    size: int

    @classmethod
    def of(cls, rows: Rows, name: str, bins: Bins) -> "Binned":
        if isinstance(bins, CategoryBins):
            return cls(bins.index(rows.categories[name]), bins.count)
        return cls(bins.index(rows.numbers[name]), bins.count)

    @cached
    def counts(self) -> Integers:
        return np.bincount(self.indices, minlength=self.size + 1)[: self.size]

    def means(self, fewest_rows: int, *columns: Floats) -> list[Floats]:
        """Each column's mean in each bin, or NaN where a bin has too few rows."""
        divisor = np.where(self.counts >= fewest_rows, self.counts, NAN)
        return [np.bincount(self.indices, values, self.size)[: self.size] / divisor for values in columns]

    def only(self, selection: Selection) -> "Binned":
        """The bins of some rows. `selection` comes from `where`, so a slice is every row."""
        return self if isinstance(selection, slice) else Binned(self.indices[selection], self.size)

    def crossed(self, other: "Binned") -> "Binned":
        """The squares of a grid. `grid` lays out what is found for them."""
        return Binned(self.indices * (other.size + 1) + other.indices, (self.size + 1) * (other.size + 1))

    def grid(self, squares: NDArray[Any]) -> NDArray[Any]:
        """A row for each of these bins, and a column for each of those they were crossed with."""
        return squares.reshape(self.size + 1, -1)[:-1, :-1]


def shares_of(counts: Integers, resolution: Resolution, min_rows: int = 1) -> Floats:
    """Each count's share of their sum: NaN for a bin with too few rows, and throughout for too few in all."""
    total = int(counts.sum())
    shares = counts.astype(np.float64) / (total if total >= max(resolution.fewest_rows, min_rows) else NAN)
    if resolution.fewest_in_bin > 1:
        shares[(counts > 0) & (counts < resolution.fewest_in_bin)] = NAN
    return shares


class Band(NamedTuple):
    mean: Floats
    stddev: Floats


class Summand:
    """A column's finite values, ready to be summed up in the bins of one feature after another."""

    def __init__(self, values: Floats) -> None:
        self.valid = where(np.isfinite(values))
        self.values = values[self.valid]

    def mean(self, binned: Binned, fewest_rows: int) -> Floats:
        return binned.only(self.valid).means(fewest_rows, self.values)[0]

    def band(self, binned: Binned, fewest_rows: int) -> Band:
        centre, centred, squared = self._centred
        mean, square = binned.only(self.valid).means(fewest_rows, centred, squared)
        return Band(mean + centre, np.sqrt((square - mean * mean).clip(min=0)))

    @cached
    def _centred(self) -> tuple[float, Floats, Floats]:
        """The mean, the distances from it and their squares: squares of large values drown their spread."""
        centre = ratio(self.values.sum(), len(self.values))
        centred = self.values - centre
        return centre, centred, np.square(centred)


def variation(shares: Floats, means: Floats, overall: float) -> float:
    """How far the mean of a row's bin lies from the overall mean, on average. Blank bins count as 0."""
    return float(np.nansum(shares * np.abs(means - overall)))
