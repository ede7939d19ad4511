"""Windows that line up with the data's own days.

tau averages over runs that start anywhere, and most of those straddle two days, whose effects partly
cancel. A window that holds exactly one day, as a daily batch does, varies up to half as much again.
"""

import numpy as np
from numpy.typing import NDArray

from ..data.arrays import dot
from ..data.dataset import Dataset
from ..data.periods import to_micros
from ..data.rows import Floats, Rows
from ..moments import ratio
from .dependence import run_sums

_PHASES = 24
_FEWEST_WINDOWS, _MOST_WINDOWS = 7, 2_000
_MOST_COLUMNS = 12
_MOST_GAIN = 1.5


def span_of(window: Dataset) -> tuple[int, int] | None:
    """Its length in microseconds, and in which of that length's phases it starts."""
    time = window.rows.time
    if window.period:
        start, end = map(to_micros, window.period)
    elif time is not None and len(time) > 1 and time[-1] - time[0] > 3_600 * 10**6:
        start = int(time[0])
        end = start + round((time[-1] - start) * len(time) / (len(time) - 1) / 3.6e9) * 3_600 * 10**6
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
