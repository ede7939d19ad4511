"""Lines through many rows: neighbours pooled, so that each point is the mean of enough of them."""

from typing import NamedTuple

import numpy as np

from ..rows import Floats, Integers
from ..stats.arrays import NAN, where
from ..stats.quality import normal_order_medians


class Line(NamedTuple):
    x: Floats
    mean: Floats
    stddev: Floats
    rows: Integers


def pooled(index: Integers, count: int, values: Floats, fewest: int) -> tuple[Floats, Floats, Integers]:
    """The mean, spread and number of the finite values at each index below `count`."""
    valid = where(np.isfinite(values))
    index, values = index[valid], values[valid]
    rows = np.bincount(index, minlength=count + 1)
    divisor = np.where(rows >= fewest, rows, NAN)
    mean = np.bincount(index, values, count + 1) / divisor
    squares = np.bincount(index, np.square(values - mean[index]), count + 1)
    return mean[:count], np.sqrt(squares / np.where(rows > 1, divisor - 1, NAN))[:count], rows[:count]


def line(x: Floats, y: Floats, most: int, fewest: int) -> Line:
    """At most `most` points, on equal stretches of the ascending `x`. Thin stretches join the next one."""
    valid = where(np.isfinite(y))
    x, y = x[valid], y[valid]
    size = len(y)
    cuts = np.arange(size) if size <= most else x.searchsorted(np.linspace(x[0], x[-1], most, endpoint=False))
    starts = [0] if size >= fewest else []
    for cut in cuts.tolist():
        if starts and min(cut - starts[-1], size - cut) >= fewest:
            starts.append(cut)
    if not starts:
        return Line(x[:0], y[:0], y[:0], np.zeros(0, np.intp))
    index = np.repeat(np.arange(len(starts)), np.diff([*starts, size]))
    mean, stddev, rows = pooled(index, len(starts), y, fewest)
    return Line(np.add.reduceat(x, starts) / rows, mean, stddev, rows)


def qq_line(ordered_error: Floats, most: int, fewest: int) -> Line:
    """The errors against where they would fall if they were normal."""
    return line(normal_order_medians(len(ordered_error)), ordered_error, most, fewest)
