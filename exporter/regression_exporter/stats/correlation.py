"""Pearson correlations on pairwise complete rows."""

import math
from typing import NamedTuple, Self

import numpy as np

from ..data.arrays import dot
from ..data.rows import Floats, Integers
from ..moments import NAN, ratio


class Correlator:
    """One column, centred once, to correlate many others with."""

    def __init__(self, values: Floats, min_rows: int) -> None:
        self._values, self._valid = values, np.isfinite(values)
        self._gaps = np.flatnonzero(~self._valid)
        self._min_rows = max(min_rows, 2)
        self._own = _Shifted.of(values, int(self._valid.argmax()), self._gaps) if self._valid.any() else None

    def __call__(self, other: Floats) -> float:
        complete = np.isfinite(other)
        complete &= self._valid
        size = int(np.count_nonzero(complete))
        if self._own is None or size < self._min_rows:
            return NAN
        first, gaps, own = int(complete.argmax()), self._gaps, self._own
        if size + len(gaps) < len(other):
            gaps = np.flatnonzero(~complete)
            own = _Shifted.of(self._values, first, gaps)
        theirs = _Shifted.of(other, first, gaps)
        product = dot(own.values, theirs.values) - own.total * (theirs.total / size)
        return float(np.clip(ratio(product, own.norm * theirs.norm), -1, 1))


class _Shifted(NamedTuple):
    """Measured from one of its own values, and 0 in the gaps, which is quicker than leaving them out."""

    values: Floats
    total: float
    norm: float
    """About the mean."""

    @classmethod
    def of(cls, values: Floats, origin: int, gaps: Integers) -> Self:
        shifted = values - values[origin]
        shifted[gaps] = 0
        total = float(shifted.sum())
        squares = dot(shifted, shifted) - total * (total / (len(values) - len(gaps)))
        return cls(shifted, total, math.sqrt(max(squares, 0)))
