"""The seven drift tests with the distances behind them, and the automatic choice among them."""

import math
import operator
import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtr, rel_entr

from ...cached import cached
from ...data.arrays import dot
from ...data.rows import Floats, Integers
from .columns import Column, Contingency


def ks_statistic(a: Floats, b: Floats) -> float:
    """The widest gap between the two distribution functions. It lies at a point of the shorter sample."""
    short, long = sorted((a, b), key=len)
    m, n = len(short), len(long)

    def widest(points: Integers, below: Integers, up_to: Integers) -> int:
        return int(max(((points + 1) * n - up_to * m).max(), (below * m - points * n).max()))

    def ranks(points: Integers) -> tuple[Integers, Integers]:
        return long.searchsorted(short[points], "left"), long.searchsorted(short[points], "right")

    # Ranks at the ends of blocks bound the gap within them, so most blocks need no closer look.
    block = max(math.isqrt(m) // 8, 1)
    ends = np.minimum(np.arange(0, m + block, block), m - 1)
    below, up_to = ranks(ends)
    found = widest(ends, below, up_to)
    bounds = np.maximum(ends[1:] * n - up_to[:-1] * m, below[1:] * m - (ends[:-1] + 1) * n)
    inside = np.minimum(ends[:-1][bounds > found, None] + np.arange(1, block), m - 1).ravel()
    return (max(found, widest(inside, *ranks(inside))) if len(inside) else found) / (m * n)


def wasserstein(a: Floats, b: Floats) -> float:
    """The area between the two quantile functions."""
    short, long = sorted((a, b), key=len)
    repeats, straddlers, overhang = _overlap(len(short), len(long))
    gaps = np.repeat(short, repeats)
    gaps -= long
    # A long value whose share of [0, 1] straddles two short ones was matched with the first alone.
    values = long[straddlers]
    correction = dot(overhang, np.abs(values - short[1:]) - np.abs(values - short[:-1]))
    return max(float(np.abs(gaps, out=gaps).sum()) + correction, 0) / len(long)


@lru_cache(maxsize=2)
def _overlap(m: int, n: int) -> tuple[Integers, Integers, Floats]:
    whole, part = np.divmod(np.arange(m + 1) * n, m)
    return np.diff(whole + (part > 0)), whole[1:-1], ((m - part) % m / m)[1:-1]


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
        return ks_statistic(self.reference.ordered, self.window.ordered)

    @cached
    def wasserstein(self) -> float:
        return wasserstein(self.reference.ordered, self.window.ordered) / float(self.reference.scale)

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
