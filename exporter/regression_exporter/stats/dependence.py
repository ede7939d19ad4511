"""How much neighbouring rows resemble each other, which shrinks the effective sample."""

import numpy as np

from ..data.arrays import dot
from ..data.rows import Floats, Integers, Mask

_MOST_RUNS = 1_000


def rounded(rows: int) -> int:
    """To within 1%, so that windows of nearly one size share what is cached for it."""
    step = 1 << max(rows.bit_length() - 7, 0)
    return (rows + step // 2) // step * step


def run_length(window_rows: int, reference_rows: int) -> int:
    return max(1, min(rounded(window_rows), reference_rows // 10))


def run_sums(centred: Floats, length: int) -> Floats:
    """The sum of every run of `length` consecutive values."""
    running: Floats = np.concatenate([[0], np.cumsum(centred)])
    return running[length:] - running[:-length]


def dependence_factor(series: Floats | Mask, length: int) -> float:
    """tau: the variance of a run's sum, over what it would be if rows were independent. At least 1."""
    size = len(series)
    if length <= 1 or length >= size or series.min() == series.max():
        return 1.0
    centred = series - series.mean()
    sums = run_sums(centred, length)
    independent = length * dot(centred, centred) / size * (1 - length / size)
    return max(1.0, dot(sums, sums) / len(sums) / independent) if independent else 1.0


def joint_dependence_factor(codes: Integers, length: int) -> float:
    """tau of the direction in which levels move together, such as all the cold kinds of weather.

    Each level alone is too rare to show it. The direction is found in half of the runs and measured in
    the other half, or chance would always supply one. `codes` run from 0, and each occurs.
    """
    if length <= 1:
        return 1.0
    runs, expected = min(len(codes) // length, _MOST_RUNS), length * np.bincount(codes) / len(codes)
    starts = np.linspace(0, len(codes) - length, runs).astype(np.intp)
    counts = np.array(
        [np.bincount(codes[start : start + length], minlength=len(expected)) for start in starts]
    )
    residuals = (counts - expected) / np.sqrt(expected)
    halves = residuals[::2], residuals[1::2]
    held_out = [
        other @ np.linalg.svd(own, full_matrices=False).Vh[0] for own, other in (halves, halves[::-1])
    ]
    return max(1.0, float(np.square(np.concatenate(held_out)).mean()) / (1 - length / len(codes)))
