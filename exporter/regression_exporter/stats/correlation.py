"""Pearson correlations on pairwise complete rows."""

import math

import numpy as np

from ..rows import Floats
from .arrays import NAN, dot, ratio, where


class Correlator:
    """One column, centred once, to correlate many others with."""

    def __init__(self, values: Floats, min_rows: int) -> None:
        self._valid = where(np.isfinite(values))
        self._values = values[self._valid]
        self._centred = _centred(self._values)
        self._min_rows = max(min_rows, 2)

    def __call__(self, other: Floats) -> float:
        other = other[self._valid]
        own, own_norm = self._centred
        if not (complete := np.isfinite(other)).all():
            other = other[complete]
            own, own_norm = _centred(self._values[complete])
        if len(other) < self._min_rows:
            return NAN
        centred, norm = _centred(other)
        return float(np.clip(ratio(dot(centred, own), norm * own_norm), -1, 1))


def _centred(values: Floats) -> tuple[Floats, float]:
    if not len(values):
        return values, 0
    centred = values - values[0]
    centred -= centred.mean()
    return centred, math.sqrt(dot(centred, centred))
