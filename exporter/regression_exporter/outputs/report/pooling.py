"""Lines through many rows: neighbours pooled, so that each point is the mean of enough of them."""

from typing import NamedTuple

import numpy as np

from ...data.arrays import where
from ...data.rows import Floats, Integers
from ...moments import NAN
from ...stats.plots.binned import Band, Binned
from ...stats.quality.measuring import normal_order_medians


class Line(NamedTuple):
    x: Floats
    mean: Floats
    stddev: Floats
    rows: Integers


def pooled(binned: Binned, values: Floats, fewest: int) -> Band:
    """The finite values in each bin. A bin of one row gives exactly its value, whatever the others hold."""
    valid = where(np.isfinite(values))
    binned, values = binned.only(valid), values[valid]
    [mean] = binned.means(fewest, values)
    [variance] = binned.means(max(fewest, 2), np.square(values - np.append(mean, NAN)[binned.indices]))
    return Band(mean, np.sqrt(variance))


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
    rows = np.diff([*starts, size])
    stretches = Binned(np.repeat(np.arange(len(starts)), rows), len(starts))
    return Line(np.add.reduceat(x, starts) / rows, *pooled(stretches, y, fewest), rows)


def qq_line(ordered_error: Floats, most: int, fewest: int) -> Line:
    """The errors against where they would fall if they were normal."""
    return line(normal_order_medians(len(ordered_error)), ordered_error, most, fewest)
