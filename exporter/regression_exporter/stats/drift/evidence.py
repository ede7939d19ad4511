"""How large a column's change is, and how sure we are of it, given that rows are not independent."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc, kolmogorov, rel_entr

from ...cached import cached
from ...moments import NAN
from ..dependence import aligned, rounded, run_length, run_sums
from .columns import Column, Contingency, NumberColumn
from .scores import Pair, expected_counts, jensen_shannon

_LARGE = 0.1
_GROSS_KS = 0.25
_FEWEST_EXPECTED = 5


class Evidence(NamedTuple):
    distance: float = NAN
    p_value: float = NAN
    effective_rows: float = NAN
    large: bool = False
    gross: bool = False
    """So far outside the reference's own wanderings that no p-value is needed."""


class Rhythm(NamedTuple):
    """How the mean of a column moves from one window to another, in the model's own rows."""

    variance: float
    """As a share of the rows' variance."""
    wander: float


class ReferenceColumn:
    """A column of the reference, with what its order in time says about chance."""

    def __init__(self, column: Column, *, in_time_order: bool) -> None:
        self.column = column
        # No few wild values may set the scale that a change is measured on.
        tamed: Any = column
        if isinstance(column, NumberColumn) and column.oddities:
            tamed = column.within(*column.tame[[0, -1]])
        self._tamed = tamed
        self._in_time_order = in_time_order
        self._tau = lru_cache(maxsize=64)(column.tau)
        self._wander = lru_cache(maxsize=64)(lambda length: _wander(tamed, length))

    def weigh(self, pair: Pair, unseen_ratio: float, gain: float, rhythm: Rhythm | None) -> Evidence:
        """`gain` is that of the window's alignment with the reference's days. `rhythm` stands in for them."""
        m, n = self.column.size, pair.window.size
        tau = aligned(self._tau(run_length(n, m)), gain) if self._in_time_order else 1.0
        tau = max(tau, n * rhythm.variance) if rhythm else tau
        mostly_new = unseen_ratio > (1 + self.column.oddities / m) / 2
        if not self.column.continuous:
            distance = jensen_shannon(pair)
            return Evidence(distance, _g_test(pair.table / tau), n / tau, distance >= _LARGE, mostly_new)
        gap, tamed = pair.ks_statistic, self._tamed
        if tamed is not pair.reference:
            pair = Pair(tamed, pair.window.within(*tamed.ordered[[0, -1]]))
        return Evidence(
            distance=pair.wasserstein,
            p_value=float(kolmogorov(gap * math.sqrt(m * n / ((m + n) * tau)))),
            effective_rows=n / tau,
            large=max(pair.wasserstein, gap) >= _LARGE,
            gross=mostly_new or (gap >= _GROSS_KS and self._far_beyond_any_run(pair, rhythm)),
        )

    def never_rests(self, rows: int) -> bool:
        """Whether so many rows in a row are far more than ever have one value."""
        return rows >= 2 * self._longest_run

    @cached
    def _longest_run(self) -> int:
        values = self.column.in_row_order()
        return int(np.diff(np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1], [True]]))).max())

    def _far_beyond_any_run(self, pair: Pair, rhythm: Rhythm | None) -> bool:
        length = max(1, min(rounded(pair.window.size), self.column.size // 4))
        wander = max(self._wander(length), rhythm.wander if rhythm else 0)
        return bool(abs(pair.window.ordered.mean() - pair.reference.moments.mean) > 2 * wander)


def _wander(column: Column, length: int) -> float:
    """The farthest that the mean of a run strays from the mean of all."""
    values = column.in_row_order()
    return float(np.abs(run_sums(values - values.mean(), length)).max()) / length


def _g_test(table: Contingency) -> float:
    """With rare levels pooled and Williams' correction, so that it holds in small windows."""
    sizes = table.sum(axis=1)
    total = sizes.sum()
    fewest = _FEWEST_EXPECTED * total / sizes.min()
    if (rare := table.sum(axis=0) < fewest).any():
        table = np.column_stack([table[:, ~rare], table[:, rare].sum(axis=1)])
    if (freedom := table.shape[1] - 1) == 0:
        return 1.0
    g = 2 * rel_entr(table, expected_counts(table)).sum()
    imbalance = ((total / sizes).sum() - 1) * ((total / table.sum(axis=0).clip(min=fewest)).sum() - 1)
    return float(chdtrc(freedom, max(g, 0) / (1 + imbalance / (6 * total * freedom))))
