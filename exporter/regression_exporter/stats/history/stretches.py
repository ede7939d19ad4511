"""Arrays with a value for each hour, and the stretches of time that lead up to every hour."""

import numpy as np

from ...data.rows import Floats
from ...moments import NAN, ratio

WEEK = 7 * 24
STRETCHES = (1, 6, 24)
"""In hours. An array of stretches has a row for each."""
HOURLY, SHORT, DAILY = range(len(STRETCHES))
"""Those rows. The first only dates a change."""


def trailing(values: Floats, length: int) -> Floats:
    """The sum of the hours up to each hour. NaN until there are enough hours."""
    sums = np.full(len(values), NAN)
    if len(values) >= length:
        # Not by a running sum, in which one huge value would drown all the later ones.
        sums[length - 1 :] = np.convolve(values, np.ones(length), "valid")
    return sums


def stretches(values: Floats) -> Floats:
    return np.array([trailing(values, length) for length in STRETCHES])


def extremes(end: np.ufunc, values: Floats) -> Floats:
    """The least or the greatest value in each stretch."""
    ends, reach = [], 1
    for length in STRETCHES:
        while reach < length:
            step = min(reach, length - reach)
            values, reach = np.append(values[:step], end(values[step:], values[:-step])), reach + step
        ends.append(values)
    return np.array(ends)


def trimmed(means: Floats, rows: Floats, *ends: Floats) -> Floats:
    """The means without their extreme rows, so that one wild row notifies nobody. Single hours keep them."""
    without: Floats = (means * rows - sum(ends)) / (rows - len(ends))
    without[HOURLY] = means[HOURLY]
    return without


def periodic(values: Floats, period: int, *quantiles: float) -> list[Floats]:
    """For each place, those quantiles of the places that lie whole periods from it."""
    size = values.shape[-1]
    periods = np.sort(values[:, size % period :].reshape(len(values), -1, period), axis=1)
    return [
        periods[:, int(periods.shape[1] * one)][:, (np.arange(size) - size) % period] for one in quantiles
    ]


def known(values: Floats) -> Floats:
    return values[np.isfinite(values)]


def median(values: Floats) -> float:
    return float(np.median(values)) if len(values := known(values)) else NAN


def weighted_mean(values: Floats, weights: Floats) -> float:
    return ratio(known(values * weights).sum(), weights[np.isfinite(values)].sum())


def step_start(excess: Floats, weights: Floats, step: float) -> int:
    """The likeliest place from which values that were near 0 have been near `step`."""
    evidence = np.nan_to_num(weights * (excess.clip(-step, 2 * step) - step / 2))
    since = np.cumsum(evidence[::-1])
    return len(since) - 1 - int(since.argmax())
