"""Shares and means by bin."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...cached import cached
from ...data.arrays import where
from ...data.rows import Floats, Integers, Rows, Selection
from ...moments import NAN, ratio
from .bins import Bins, CategoryBins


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

    def shares(self, fewest_rows: int) -> Floats:
        return shares_of(self.counts, fewest_rows)

    def means(self, fewest_rows: int, *columns: Floats) -> list[Floats]:
        """NaN where a bin has too few rows."""
        divisor = np.where(self.counts >= fewest_rows, self.counts, NAN)
        return [np.bincount(self.indices, values, self.size)[: self.size] / divisor for values in columns]

    def only(self, selection: Selection) -> "Binned":
        """`selection` comes from `where`, so a slice is every row."""
        return self if isinstance(selection, slice) else Binned(self.indices[selection], self.size)

    def crossed(self, other: "Binned") -> "Binned":
        """The squares of a grid. `grid` lays out what is found for them."""
        return Binned(self.indices * (other.size + 1) + other.indices, (self.size + 1) * (other.size + 1))

    def grid(self, squares: NDArray[Any]) -> NDArray[Any]:
        """A row for each of these bins, and a column for each of those they were crossed with."""
        return squares.reshape(self.size + 1, -1)[:-1, :-1]


def some_columns(rows: Rows, names: tuple[str, ...]) -> Rows:
    """A wide model has many more columns than plots."""
    return Rows(
        {name: rows.numbers[name] for name in names if name in rows.numbers},
        {name: rows.categories[name] for name in names if name in rows.categories},
    )


def shares_of(counts: Integers, fewest_rows: int) -> Floats:
    """NaN throughout when there are too few rows in all."""
    total = int(counts.sum())
    return counts.astype(np.float64) / (total if total >= fewest_rows else NAN)


class Band(NamedTuple):
    mean: Floats
    stddev: Floats


class Spread:
    """A column, ready to be summed up in the bins of one feature after another."""

    def __init__(self, values: Floats) -> None:
        self._valid = where(np.isfinite(values))
        values = values[self._valid]
        self._centre = ratio(values.sum(), len(values))  # squares of large values would drown their spread
        self._centred = values - self._centre
        self._squared = np.square(self._centred)

    def band(self, binned: Binned, fewest_rows: int) -> Band:
        mean, square = binned.only(self._valid).means(fewest_rows, self._centred, self._squared)
        return Band(mean + self._centre, np.sqrt((square - mean * mean).clip(min=0)))
