"""How much neighbouring rows resemble each other, which shrinks the effective sample."""

import numpy as np

from ..data.arrays import dot
from ..data.rows import Floats, Mask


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
