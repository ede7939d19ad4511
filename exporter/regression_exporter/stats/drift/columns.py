"""One column's valid values, sorted or counted once for every statistic that needs them."""

import math
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...cached import cached
from ...config import Settings
from ...data.arrays import quantiles
from ...data.rows import MISSING, Categories, Floats, Integers, Mask, Rows
from ...moments import Moments, ratio
from ..dependence import dependence_factor, joint_dependence_factor

_MOST_DISCRETE_VALUES = 5
_MOST_VALUE_CELLS = 20
_COMMONEST = 5
_MOST_JOINT_LEVELS = 50
_DECILES = np.linspace(0.1, 0.9, 9)

Contingency = NDArray[np.float64]
"""Counts: a row for the reference, a row for the window, a column per cell."""


class NumberColumn:
    singletons = 0  # a new number counts as unseen only outside the range

    def __init__(self, values: Floats) -> None:
        self._values = values
        ordered = np.sort(values)  # NaN sorts last, after infinity
        self.ordered: Floats = ordered[ordered.searchsorted(-np.inf, "right") : ordered.searchsorted(np.inf)]
        self.size = len(self.ordered)
        self.rows = len(values)
        self.missing_ratio = ratio(self.rows - self.size, self.rows)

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

    def unseen_ratio(self, window: "NumberColumn") -> float:
        low = window.ordered.searchsorted(self.ordered[0], "left")
        high = window.ordered.searchsorted(self.ordered[-1], "right")
        return float(window.size - (high - low)) / window.size

    def value_table(self, window: "NumberColumn") -> Contingency:
        """A cell per value of either side."""
        return self._table(window, np.union1d(self._distinct_values(), window._distinct_values())[:-1])

    def table(self, window: "NumberColumn") -> Contingency:
        """A cell per value, or per decile of the reference where it has many values."""
        if self.distinct <= _MOST_VALUE_CELLS:
            return self.value_table(window)
        return self._table(window, np.unique(quantiles(self.ordered, _DECILES)))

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
    def singletons(self) -> int:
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


def column_of(rows: Rows, name: str, settings: Settings) -> Column:
    if name in settings.features.categorical:
        return CategoryColumn(rows.categories[name])
    return NumberColumn(rows.numbers[name])


def _occupied(reference: Integers, window: Integers) -> Contingency:
    table = np.array([reference, window], np.float64)
    return table[:, table.any(axis=0)]
