"""How much neighbouring rows resemble each other, which shrinks the effective sample."""

import numpy as np
from numpy.typing import NDArray

from ..data.arrays import dot
from ..data.dataset import Dataset
from ..data.periods import HOUR_MICROS, to_micros
from ..data.rows import Floats, Integers, Mask, Rows
from ..moments import ratio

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


_PHASES = 24
_FEWEST_WINDOWS, _MOST_WINDOWS = 7, 2_000
_MOST_COLUMNS = 12
_MOST_GAIN = 1.5


# tau averages over runs that start anywhere, and most of those straddle two days, whose effects partly
# cancel. A window that holds exactly one day, as a daily batch does, varies up to half as much again.


def span_of(window: Dataset) -> tuple[int, int] | None:
    """Its length in microseconds, and in which of that length's phases it starts."""
    time = window.rows.time
    if window.period:
        start, end = map(to_micros, window.period)
    elif time is not None and len(time) > 1 and time[-1] - time[0] > HOUR_MICROS:
        start = int(time[0])
        end = start + round((time[-1] - start) * len(time) / (len(time) - 1) / HOUR_MICROS) * HOUR_MICROS
    else:
        return None
    return end - start, round(start % (end - start) / (end - start) * _PHASES) % _PHASES


def gains(reference: Rows, length: int) -> Floats:
    """By phase: how much more stretches of time that start there vary than runs of as many rows do.

    Pooled over columns, since each alone has too few days to tell.
    """
    time = reference.time
    if time is None or not len(time) or not _FEWEST_WINDOWS <= (time[-1] - time[0]) / length <= _MOST_WINDOWS:
        return np.ones(_PHASES)
    slices: NDArray[np.int64] = (time - time[0] // length * length) * _PHASES // length
    rows_each = max(round(len(time) * length / (time[-1] - time[0])), 1)
    by_phase, anywhere = np.zeros(_PHASES), 0.0
    for values in list(reference.numbers.values())[:_MOST_COLUMNS]:
        if not (valid := np.isfinite(values)).any():
            continue
        low = values <= np.median(values[valid])
        centred = np.where(valid, low - low[valid].mean(), 0)
        stretches = np.square(run_sums(np.pad(np.bincount(slices, centred), _PHASES), _PHASES))
        by_phase += np.bincount(np.arange(len(stretches)) % _PHASES, stretches) / len(time)
        runs = run_sums(centred, rows_each)
        anywhere += dot(runs, runs) / len(runs) / rows_each
    return np.fmax(by_phase * ratio(1, anywhere), 1)


def aligned(tau: float, gain: float) -> float:
    return min(tau * gain, 1 + (tau - 1) * _MOST_GAIN)
