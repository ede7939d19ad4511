"""How far a slice stands out from the other rows, for many slices at once.

An error here is the root of the absolute error, so that rows that were always hard do not outvote the rest.
It is taken as gamma, which allows for the skew of a mean of few. Evidence is a deviance: twice the log of a
likelihood ratio, in units of the errors' dispersion (their variance over their squared mean).
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from ....data.rows import Floats

_STANDS_OUT = 1.25**0.5  # times the error that the slice would have, had it fared as the other rows did
_GROWTH = 1.5  # times its share of the reference's rows
_PART_OF_RISE = 1 / 3


class Split(NamedTuple):
    """The rows and mean error of the window or the reference, inside each slice and outside it."""

    rows: Floats
    mean: Floats
    other_rows: Floats
    other_mean: Floats

    @classmethod
    def of(cls, rows: Floats, sums: Floats, errors: Floats) -> Self:
        """Each part gets one more row, of the overall mean, so that an empty one is defined."""
        total = errors.sum()
        usual, inside, outside = total / len(errors), rows + 1, len(errors) - rows + 1
        return cls(inside, (sums + usual) / inside, outside, (total - sums + usual) / outside)

    @property
    def share(self) -> Floats:
        return self.rows / (self.rows + self.other_rows)

    @property
    def overall(self) -> Floats:
        return self.other_mean + self.share * (self.mean - self.other_mean)


Contrast = Callable[[Split, Split], Floats]
"""Of the window's split and the reference's."""


def worsened(now: Split, before: Split) -> Floats:
    """The evidence that error rose more in the slice than elsewhere; 0 unless it rose much more."""
    elsewhere = now.other_mean / before.other_mean
    # An even rise may multiply every error, or add the same noise or bias to each. Take the kinder reading.
    added = np.maximum(now.other_mean**4 - before.other_mean**4, 0)  # squared errors add
    expected = np.maximum(before.mean * elsewhere, np.sqrt(np.sqrt(before.mean**4 + added)))
    excess = now.mean / expected

    # The likeliest common factor, were there no difference, is the root of a quadratic.
    n, m, other_n, other_m = now.rows, before.rows, now.other_rows, before.other_rows
    a = n * other_n * excess * (m + other_m)
    b = n * other_m * excess * (m - other_n) + other_n * m * (other_m - n)
    factor = (np.sqrt(b * b + 4 * a * m * other_m * (n + other_n)) - b) / (2 * a)
    evidence = _deviance(excess * factor, n, m) + _deviance(factor, other_n, other_m)
    return np.where(excess >= _STANDS_OUT, evidence, 0)


def grew(now: Split, before: Split) -> Floats:
    """The evidence that the slice is worse than the other rows; 0 unless its growth explains much."""
    share, usual_share = now.share, before.share
    explained = (share - usual_share) * (now.mean - now.other_mean)
    matters = (
        (share >= _GROWTH * usual_share)
        & (now.mean >= _STANDS_OUT * now.other_mean)
        & (explained >= _PART_OF_RISE * (now.overall - before.overall))
    )
    # Rows in a slice are near enough a Poisson count, whose root has a variance of 1/4.
    sizes = 1 / (now.rows + now.other_rows) + 1 / (before.rows + before.other_rows)
    growth = 4 * (np.sqrt(share) - np.sqrt(usual_share)) ** 2 / sizes
    worse = _deviance(now.mean / now.other_mean, now.rows, now.other_rows)
    return np.where(matters, np.minimum(worse, growth), 0)


def _deviance(ratio: Floats, n: Floats, m: Floats) -> Floats:
    """Of the mean of n rows being `ratio` times that of m others."""
    deviance: Floats = 2 * ((n + m) * np.log((n * ratio + m) / (n + m)) - n * np.log(ratio))
    return deviance
