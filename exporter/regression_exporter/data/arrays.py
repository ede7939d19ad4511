"""Small array helpers that several statistics share."""

import math

import numpy as np

from ..moments import NAN
from .rows import Floats, Integers, Mask, Selection

_FEW_ROWS, _WILD = 5, 10


def dot(a: Floats, b: Floats | Mask) -> float:
    """Not BLAS, whose own threads would fight ours."""
    return float(np.einsum("i,i", a, b))


def where(mask: Mask) -> Selection:
    """The true positions; a slice when that is all of them, so that taking them copies nothing."""
    return slice(None) if mask.all() else np.flatnonzero(mask)


def finite(values: Floats) -> Floats:
    valid = np.isfinite(values)
    return values if valid.all() else values[valid]


def defined(values: Floats) -> Floats:
    """The values that are not NaN."""
    return values[where(~np.isnan(values))]


def quantiles(ordered: Floats, probabilities: Floats | tuple[float, ...]) -> Floats:
    """Linearly interpolated quantiles of sorted values, rounded as NumPy's are, so that ties fall alike."""
    position = np.asarray(probabilities) * (len(ordered) - 1)
    if not len(ordered):
        return np.full(len(position), NAN)
    below = position.astype(np.intp)
    low, high, part = ordered[below], ordered[np.minimum(below + 1, len(ordered) - 1)], position - below
    values: Floats = np.where(part < 0.5, low + (high - low) * part, high - (high - low) * (1 - part))
    return values


def wild_beyond(sizes: Floats) -> float:
    """The size past which a value is wild: ten times what all but the few largest stay within."""
    sizes = sizes[sizes > 0]
    few = max(_FEW_ROWS, len(sizes) // 100)
    return _WILD * float(np.partition(sizes, -few - 1)[-few - 1]) if len(sizes) > 2 * few else math.inf


def spread_sample(size: int, most: int) -> Selection:
    """At most `most` positions, one at random from each equal stretch, so that no rhythm is aliased."""
    if size <= most:
        return slice(None)
    starts: Integers = np.arange(most + 1) * size // most
    return starts[:-1] + (np.random.default_rng(0).random(most) * np.diff(starts)).astype(np.intp)


def holm(p_values: Floats) -> Floats:
    """Holm's adjustment for testing several things at once. NaN takes no part."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), NAN)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted
