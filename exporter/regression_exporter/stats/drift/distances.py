"""Exact distances between two sorted samples, without merging them."""

import math
from functools import lru_cache

import numpy as np

from ...data.arrays import dot
from ...data.rows import Floats, Integers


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
