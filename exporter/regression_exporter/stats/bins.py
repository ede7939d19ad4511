"""Bins that a window and its reference share."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..rows import MISSING, Categories, Floats, Integers
from .arrays import quantiles
from .levels import OTHER, label, nameable

_ROUND_STEPS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12, 15, 20)


@dataclass(frozen=True)
class NumberBins:
    """Of equal width. The outer two also hold whatever lies beyond them."""

    count: int
    start: float = math.nan
    width: float = math.nan

    @classmethod
    def spanning(cls, samples: list[Floats], count: int, tail: float = 0.005) -> Self:
        """Over the bulk of every sorted sample, on round numbers, so that they seldom move."""
        marks = np.array(
            [quantiles(ordered, (tail, 0.3, 0.7, 1 - tail)) for ordered in samples if len(ordered)]
        )
        if not len(marks) or not math.isfinite(np.ptp(marks)):
            return cls(count)
        low, high = float(marks.min()), float(marks.max())
        if all((ordered[:: max(len(ordered) // 50, 1)] % 1 == 0).all() for ordered in samples):
            # Whole widths, so that every bin holds equally many whole numbers.
            low, high = math.floor(low), math.ceil(high)
            return cls(count, low - 0.5, float(math.ceil((high - low + 1) / count)))
        least = max((high - low) / count, abs(low) * 1e-12, 1e-100)
        unit = 10.0 ** math.floor(math.log10(least))
        start = math.floor(low / unit * 2) * unit / 2
        return cls(
            count,
            start,
            next((unit * step for step in _ROUND_STEPS if start + unit * step * count >= high), least),
        )

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{index:02}" for index in range(self.count))

    @property
    def positions(self) -> Floats:
        return self.start + self.width * (np.arange(self.count) + 0.5)

    def index(self, values: Floats) -> Integers:
        """`count` stands for a missing value."""
        position = (values - self.start) / self.width
        return np.where(
            np.isfinite(values + self.start), position.clip(0, self.count - 1), self.count
        ).astype(np.intp)


@dataclass(frozen=True)
class CategoryBins:
    """The commonest levels in sorted order, then all the others as one."""

    levels: tuple[str, ...]

    @classmethod
    def spanning(cls, samples: list[Categories], count: int, min_cell_rows: int) -> Self:
        shares: dict[str, float] = {}
        for sample in samples:
            counts = sample.counts()
            for code in np.flatnonzero(nameable(counts, min_cell_rows)):
                level = sample.levels[code]
                shares[level] = shares.get(level, 0) + counts[code] / len(sample.codes)
        return cls(tuple(sorted(sorted(shares, key=lambda level: (-shares[level], level))[: count - 1])))

    @property
    def count(self) -> int:
        return len(self.levels) + 1

    @property
    def names(self) -> tuple[str, ...]:
        return (*map(label, self.levels), OTHER)

    @property
    def positions(self) -> Floats:
        return np.arange(self.count, dtype=np.float64)

    def index(self, values: Categories) -> Integers:
        """`count` stands for a missing value."""
        codes = values.recoded(self.levels).codes.astype(np.intp)
        codes[codes == MISSING] = self.count - 1
        codes[values.codes == MISSING] = self.count
        return codes


Bins = NumberBins | CategoryBins
