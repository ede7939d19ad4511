"""The shape of one sorted column."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from ...data.arrays import quantiles
from ...data.rows import Floats
from ...moments import NAN
from .binned import shares_of

PROBABILITIES = (0.05, 0.25, 0.5, 0.75, 0.95)
QQ_POINTS = 21
_SIZES = np.array([float(f"{step}e{power}") for power in range(-4, 8) for step in (1, 2, 5)])
ERROR_BAND_EDGES = np.concatenate([-_SIZES[::-1], _SIZES])
"""The same for every model and at every time, so that a heatmap's rows keep their meaning."""


class QQ(NamedTuple):
    """Padded with NaN to QQ_POINTS."""

    normal_score: Floats
    error: Floats


def inner_quantiles(ordered: Floats, fewest_rows: int) -> Floats:
    """At PROBABILITIES; NaN where one would just be the most extreme row."""
    probabilities = np.array(PROBABILITIES)
    beyond = np.minimum(probabilities, 1 - probabilities) * len(ordered)
    return np.where((beyond >= 1) & (len(ordered) >= fewest_rows), quantiles(ordered, probabilities), NAN)


def band_shares(ordered: Floats, fewest_rows: int) -> Floats:
    return shares_of(
        np.diff(ordered.searchsorted(ERROR_BAND_EDGES), prepend=0, append=len(ordered)), fewest_rows
    )


def qq(ordered: Floats, fewest_rows: int) -> QQ:
    """Each point is the mean of its own run of neighbouring rows, from the very lowest to the highest."""
    points = np.full((2, QQ_POINTS), NAN)
    if (runs := len(ordered) // fewest_rows) > 1:
        reach = ndtri(1 - 0.5 / runs)
        chosen = np.unique((ndtr(np.linspace(-reach, reach, QQ_POINTS)) * runs).astype(np.intp))
        ranks = (chosen * (len(ordered) - fewest_rows) // (runs - 1))[:, None] + np.arange(fewest_rows)
        points[:, : len(chosen)] = ndtri((ranks + 0.5) / len(ordered)).mean(1), ordered[ranks].mean(1)
    return QQ(*points)
