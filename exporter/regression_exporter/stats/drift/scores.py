"""The seven drift tests, and the automatic choice among them."""

import math
import operator
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtr, rel_entr

from ...cached import cached
from ...data.rows import Floats
from . import distances
from .columns import Column, Contingency

_SMALL_REFERENCE = 1000
_ZERO_SHARE = 0.0001


class Pair:
    """A column in the reference and in the window, both with values. Each comparison is made once."""

    def __init__(self, reference: Any, window: Any) -> None:
        self.reference = reference
        self.window = window

    @cached
    def table(self) -> Contingency:
        table: Contingency = self.reference.table(self.window)
        return table

    @cached
    def ks_statistic(self) -> float:
        return distances.ks_statistic(self.reference.ordered, self.window.ordered)

    @cached
    def wasserstein(self) -> float:
        return distances.wasserstein(self.reference.ordered, self.window.ordered) / float(
            self.reference.scale
        )

    @property
    def shares(self) -> Floats:
        shares: Floats = self.table / self.table.sum(axis=1, keepdims=True)
        return shares


def expected_counts(table: Contingency) -> Contingency:
    return np.outer(table.sum(axis=1), table.sum(axis=0) / table.sum())


def _ks(pair: Pair) -> float:
    from scipy.stats import ks_2samp  # half a second to import, and large references never need it

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # on leaving the exact method
        return float(ks_2samp(pair.reference.ordered, pair.window.ordered).pvalue)


def _chisquare(pair: Pair) -> float:
    cells, expected = pair.table.shape[1], expected_counts(pair.table)
    return float(chdtrc(cells - 1, (np.square(pair.table - expected) / expected).sum())) if cells > 1 else 1.0


def _z(pair: Pair) -> float:
    table = pair.reference.value_table(pair.window)
    hits, sizes = table[:, table[0].argmax()], table.sum(axis=1)
    pooled = hits.sum() / sizes.sum()
    spread = math.sqrt(pooled * (1 - pooled) * (1 / sizes).sum())
    return float(2 * ndtr(-abs(hits[0] / sizes[0] - hits[1] / sizes[1]) / spread)) if spread else 1.0


def jensen_shannon(pair: Pair) -> float:
    shares = pair.shares
    return math.sqrt(max(rel_entr(shares, shares.mean(axis=0)).sum() / 2, 0))


def _without_zeros(pair: Pair) -> Floats:
    return np.where(pair.table == 0, _ZERO_SHARE, pair.shares)


def _psi(pair: Pair) -> float:
    p, q = _without_zeros(pair)
    return float(((p - q) * np.log(p / q)).sum())


def _kl_divergence(pair: Pair) -> float:
    p, q = _without_zeros(pair)
    return float(rel_entr(p / p.sum(), q / q.sum()).sum())


class Test(NamedTuple):
    score: Callable[[Pair], float]
    threshold: float
    crossed: Callable[[float, float], bool]

    @property
    def is_distance(self) -> bool:
        return self.crossed is operator.ge


TESTS = {
    "ks": Test(_ks, 0.05, operator.le),
    "chisquare": Test(_chisquare, 0.05, operator.lt),
    "z": Test(_z, 0.05, operator.lt),
    "wasserstein": Test(operator.attrgetter("wasserstein"), 0.1, operator.ge),
    "jensenshannon": Test(jensen_shannon, 0.1, operator.ge),
    "psi": Test(_psi, 0.1, operator.ge),
    "kl_div": Test(_kl_divergence, 0.1, operator.ge),
}


def automatic_test(reference: Column) -> str:
    """From the reference alone, so that a series keeps its meaning over time."""
    if reference.size > _SMALL_REFERENCE:
        return "wasserstein" if reference.continuous else "jensenshannon"
    if reference.continuous:
        return "ks"
    return "chisquare" if reference.distinct > 2 else "z"
