"""Lines through many rows: neighbours pooled, so that each point is the mean of enough of them."""

import math
from typing import NamedTuple

import numpy as np

from ...data.arrays import where
from ...data.dataset import WindowRows
from ...data.rows import Floats, Integers, Rows, Selection
from ..quality.measuring import normal_order_medians
from ..quality.scored import Scored
from ..results import WindowResult
from .bins import Binned, Summand
from .plotted_rows import PlottedRows

_UNPOOLED_ROWS, _ROWS_PER_POINT = 400, 30
_FEWEST_TIME_POINTS, _MOST_TIME_POINTS = 48, 144
_PROFILE_POINTS = 10_000


class Line(NamedTuple):
    x: Floats
    mean: Floats
    stddev: Floats
    rows: Integers


def line(x: Floats, y: Floats, most: int, fewest: int) -> Line:
    """A line of up to `most` points, on equal stretches of the ascending `x`. Thin ones join the next."""
    valid = where(np.isfinite(y))
    x, y = x[valid], y[valid]
    size = len(y)
    if size < fewest:
        return Line(x[:0], y[:0], y[:0], np.zeros(0, np.intp))
    cuts = np.arange(size) if size <= most else x.searchsorted(np.linspace(x[0], x[-1], most, endpoint=False))
    starts = [0]
    for cut in cuts.tolist():
        if min(cut - starts[-1], size - cut) >= fewest:
            starts.append(cut)
    rows = np.diff([*starts, size])
    stretches, values = Binned(np.repeat(np.arange(len(starts)), rows), len(starts)), Summand(y)
    # The band's own mean is rounded by its centring, and a single row must keep its very value.
    mean, stddev = values.mean(stretches, fewest), values.band(stretches, max(fewest, 2)).stddev
    return Line(np.add.reduceat(x, starts) / rows, mean, stddev, rows)


def is_timed(data: WindowRows) -> bool:
    """Whether rows can be drawn over time. A batch with one timestamp would be a single point."""
    times = (dataset.rows.time for dataset in data)
    return all(time is not None and (len(time) < 2 or time[0] < time[-1]) for time in times)


def time_axis(side: PlottedRows, rows: Rows, selection: Selection = slice(None)) -> Floats:
    """Where rows lie on a time axis: in milliseconds since 1970, or else by number."""
    if rows.time is None or not is_timed(side.data):
        return np.arange(len(rows), dtype=np.float64)[selection]
    return rows.time[selection] / 1000


def timeline(side: PlottedRows, position: Floats, values: Floats) -> Line:
    """A line over time. A few rows are drawn as they are; more are pooled until it is more than noise."""
    size, resolution = len(values), side.resolution
    if resolution.single_rows and size <= _UNPOOLED_ROWS:
        return line(position, values, _UNPOOLED_ROWS, 1)
    points = min(max(math.isqrt(size), _FEWEST_TIME_POINTS), _MOST_TIME_POINTS)
    steady = min(size // (2 * points), _ROWS_PER_POINT)
    return line(position, values, points, max(resolution.fewest_rows, steady))


def scored_timelines(side: PlottedRows) -> dict[str, Line]:
    scored = side.scored
    position = time_axis(side, scored.rows, scored.selection)
    series = {"target": scored.actual, "prediction": scored.prediction}
    series |= {term: scored.term(term) for term in ("error", "absolute", "relative")}
    return {name: timeline(side, position, values) for name, values in series.items()}


@np.errstate(all="ignore")
def profile_qq(result: WindowResult, *, single_rows: bool) -> dict[str, Line]:
    """The JSON profile's Q-Q arrays, for `current` and `reference`. As Evidently's, they are Filliben's."""
    settings, lines = result.settings, {}
    fewest = 1 if single_rows else settings.min_cell_rows
    for key, summary in {"current": result.current, "reference": result.reference}.items():
        if summary:
            ordered = Scored(summary.data.quality.rows, settings).ordered_error
            lines[key] = line(normal_order_medians(len(ordered)), ordered, _PROFILE_POINTS, fewest)
    return lines
