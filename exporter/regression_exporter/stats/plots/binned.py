"""Rows in bins: each bin's share of them, and a column's mean and spread in each."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...cached import cached
from ...data.arrays import where
from ...data.rows import Floats, Integers, Rows, Selection
from ...moments import NAN, ratio
from .bins import Bins, CategoryBins
from .resolution import Resolution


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
