"""One column's valid values, sorted or counted once for every statistic that needs them."""

import math
from statistics import fmean
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...cached import cached
from ...config import Settings
from ...data.arrays import quantiles, where, wild_beyond
from ...data.rows import MISSING, Categories, Floats, Integers, Mask, Rows
from ...moments import Moments, ratio
from ..dependence import dependence_factor, joint_dependence_factor

_MOST_DISCRETE_VALUES = 5
_MOST_VALUE_CELLS = 20
_COMMONEST = 5
_MOST_JOINT_LEVELS = 50
_PROBES = 400
_FLOAT32_STEP, _LARGE, _NEGLIGIBLE = 2.0**-23, 2.0**16, 1e-6
_DECILES = np.linspace(0.1, 0.9, 9)

Contingency = NDArray[np.float64]
"""Counts: a row for the reference, a row for the window, a column per cell."""


class NumberColumn:
    def __init__(self, values: Floats, reference: "NumberColumn | None" = None) -> None:
        self._values = values
        ordered = np.sort(values)  # NaN sorts last, after infinity
        self.ordered: Floats = ordered[ordered.searchsorted(-np.inf, "right") : ordered.searchsorted(np.inf)]
        self.size = len(self.ordered)
        self.rows = len(values)
        self.missing_ratio = ratio(self.rows - self.size, self.rows)
        # A common value that was stored as a float32, or computed another way, is still that value.
        self._common: list[tuple[float, float]] = reference._common if reference else self._common_values()
        for value, noise in self._common:
            first, last = self.ordered.searchsorted([value - noise, np.nextafter(value + noise, np.inf)])
            self.ordered[first:last] = value

    def _common_values(self) -> list[tuple[float, float]]:
        """Each value that many rows hold, with the most that rounding could have moved it."""
        values = self._distinct_values() if self.size else self.ordered
        if len(values) > _MOST_VALUE_CELLS:
            probes = self.ordered[:: max(self.size // _PROBES, 1)]
            values = np.unique(probes[1:][probes[1:] == probes[:-1]])
        noise = np.abs(values) * _FLOAT32_STEP
        # Large numbers, such as times, may differ for real by less than that.
        spread = float(self.ordered[-1] - self.ordered[0]) if self.size else 0
        noise = np.where(np.abs(values) < _LARGE, noise, np.minimum(noise, spread * _NEGLIGIBLE))
        apart = np.diff(values, prepend=-np.inf) > noise
        return list(zip(values[apart].tolist(), noise[apart].tolist(), strict=True))

    @cached
    def tame(self) -> Floats:
        """The values in order, without the few that lie wildly far from the rest."""
        middle = self.ordered[self.size // 2]
        sizes = np.abs(self.ordered - middle)
        return self.ordered[where(sizes <= wild_beyond(sizes))]

    def within(self, low: float, high: float) -> Self:
        """The same column with whatever lies beyond these ends moved onto them."""
        return type(self)(self.in_row_order().clip(low, high), self)

    def in_row_order(self) -> Floats:
        return self._values[np.isfinite(self._values)]

    @cached
    def distinct(self) -> int:
        return int(np.count_nonzero(self.ordered[1:] != self.ordered[:-1])) + (self.size > 0)

    @property
    def continuous(self) -> bool:
        return self.distinct > _MOST_DISCRETE_VALUES

    @cached
    def moments(self) -> Moments:
        return Moments.of(self.ordered)

    @property
    def scale(self) -> float:
        """What a Wasserstein distance is divided by."""
        return math.sqrt(self.moments.squares / self.size) or 0.001

    @property
    def oddities(self) -> int:
        """The rows that hint at how often a new value will be unseen: here, the wild ones."""
        return self.size and self.size - len(self.tame)

    def unseen_ratio(self, window: "NumberColumn") -> float:
        low = window.ordered.searchsorted(self.tame[0], "left")
        high = window.ordered.searchsorted(self.tame[-1], "right")
        return float(window.size - (high - low)) / window.size

    def value_table(self, window: "NumberColumn") -> Contingency:
        """A cell per value of either side."""
        return self._table(window, np.union1d(self._distinct_values(), window._distinct_values())[:-1])

    def table(self, window: "NumberColumn") -> Contingency:
        """A cell per value, or per decile of the reference where it has many values."""
        if self.distinct <= _MOST_VALUE_CELLS:
            return self.value_table(window)
        return self._table(window, self._edges)

    @cached
    def _edges(self) -> Floats:
        edges, repeats = np.unique(quantiles(self.ordered, _DECILES), return_counts=True)
        if len(edges) > len(_DECILES) // 2 + 1:
            return edges
        # Most rows hold a few values. Each of those gets a cell, and the other rows get deciles of their own.
        common = edges[repeats > 1]
        others = quantiles(self.ordered[~np.isin(self.ordered, common)], _DECILES)
        return np.unique(np.concatenate([np.nextafter(common, -np.inf), common, others]))

    def tau(self, length: int) -> float:
        """The column's dependence factor over runs of `length` rows."""
        values = self.in_row_order()
        if self.continuous:
            quartiles = quantiles(self.ordered, (0.25, 0.5, 0.75))
            return fmean(dependence_factor(values <= quartile, length) for quartile in quartiles)
        return max(dependence_factor(values == value, length) for value in self._distinct_values())

    def _distinct_values(self) -> Floats:
        last: Mask = np.append(self.ordered[1:] != self.ordered[:-1], True)
        return self.ordered[last]

    def _table(self, window: "NumberColumn", upper_edges: Floats) -> Contingency:
        counts = [
            np.diff(side.ordered.searchsorted(upper_edges, "right"), prepend=0, append=side.size)
            for side in (self, window)
        ]
        return _occupied(*counts)


class CategoryColumn:
    continuous = False

    def __init__(self, values: Categories) -> None:
        self._values = values
        self.counts = values.counts()
        self.size = int(self.counts.sum())
        self.distinct = int(np.count_nonzero(self.counts))
        self.rows = len(values.codes)
        self.missing_ratio = ratio(self.rows - self.size, self.rows)

    def in_row_order(self) -> NDArray[Any]:
        codes = self._values.codes
        values: NDArray[Any] = np.array(self._values.levels, object)[codes[codes != MISSING]]
        return values

    def unseen_ratio(self, window: "CategoryColumn") -> float:
        own, other = self.table(window)
        return float(other[own == 0].sum()) / window.size

    @property
    def oddities(self) -> int:
        """By Good and Turing's estimate, new levels turn up as often as levels were seen just once."""
        return int(np.count_nonzero(self.counts == 1))

    def table(self, window: "CategoryColumn") -> Contingency:
        """A cell per level of either side: the reference's in sorted order, then the new ones."""
        if window._values.levels == self._values.levels:
            return _occupied(self.counts, window.counts)
        codes = np.array([self._codes.get(level, MISSING) for level in window._values.levels])
        known = codes != MISSING
        new = window.counts[~known]
        matched = np.zeros_like(self.counts)
        matched[codes[known]] = window.counts[known]
        return _occupied(np.append(self.counts, np.zeros_like(new)), np.append(matched, new))

    value_table = table

    def tau(self, length: int) -> float:
        rank = np.argsort(np.argsort(-self.counts, kind="stable"))
        ranks = rank.clip(max=_MOST_JOINT_LEVELS)[self._values.codes[self._values.codes != MISSING]]
        single = max(dependence_factor(ranks == common, length) for common in range(_COMMONEST))
        return max(single, joint_dependence_factor(ranks, length)) if self.distinct > _COMMONEST else single

    @cached
    def _codes(self) -> dict[str, int]:
        return {level: code for code, level in enumerate(self._values.levels)}


Column = NumberColumn | CategoryColumn


def column_of(rows: Rows, name: str, settings: Settings, reference: Column | None = None) -> Column:
    if name in settings.features.categorical:
        return CategoryColumn(rows.categories[name])
    return NumberColumn(rows.numbers[name], reference if isinstance(reference, NumberColumn) else None)


def _occupied(reference: Integers, window: Integers) -> Contingency:
    table = np.array([reference, window], np.float64)
    return table[:, table.any(axis=0)]
