"""The course of a model through its history: its errors, segments and columns beside their usual range."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...data.hourly import REQUESTS, ROWS, summed_numbers
from ...data.levels import MOST_LEVELS, label
from ...data.periods import HOUR
from ...data.rows import Floats
from ...moments import NAN
from .hours import Hours
from .stretches import trailing
from .usual import FEWEST_DAYS, usual_before

_MOST_POINTS = 400
_TREND_HOURS, _TREND_STEP = 14 * 24, 6


class Course(NamedTuple):
    """One number at each of the timeline's times. NaN for too few rows."""

    name: str
    """Empty for the errors of the whole model."""
    of: str
    """What the number is, such as MAE."""
    values: Floats
    low: Floats
    high: Floats
    is_share: bool = False
    needs_labels: bool = False


class Timeline(NamedTuple):
    ends: Floats
    """When each stretch ends, in milliseconds since 1970."""
    hours: int
    """The length of a stretch."""
    rows: Floats
    """Per hour, since the time before."""
    courses: list[Course]


class _Ratio(NamedTuple):
    name: str
    of: str
    total: Floats
    weight: Floats
    rows: Floats
    is_share: bool = False
    needs_labels: bool = False


@np.errstate(all="ignore")
def timeline(
    hours: Hours, window: str, segments: Mapping[str, Sequence[str]], columns: Sequence[str]
) -> Timeline:
    """A stretch is as long as the window, or as it takes to cover every hour. `segments` are by column."""
    step = math.ceil(hours.size / _MOST_POINTS)
    length, places = max(hours.length_of(window), step), np.arange(hours.size - 1, -1, -step)[::-1]
    ratios = [*_of_errors(hours, segments), *(one for name in columns for one in _of_column(hours, name))]
    values = np.array([_trailing(hours, ratio, length) for ratio in ratios])
    usual = np.where(hours.touch_ignored(length), NAN, values)
    low, high = np.full((2, *values.shape), NAN)
    for day in range(-hours.first % 24 + (FEWEST_DAYS - 1) * 24, hours.size, 24):
        before, rest = usual_before(usual, day), hours.size - day
        low[:, day : day + 24], high[:, day : day + 24] = before.low[:, :rest], before.high[:, :rest]
    return Timeline(
        (hours.first + places + 1).astype(np.float64) * HOUR.total_seconds() * 1000,
        length,
        trailing(hours.number(REQUESTS), step)[places] / step,
        [
            Course(
                ratio.name,
                ratio.of,
                values[at, places],
                low[at, places],
                high[at, places],
                ratio.is_share,
                ratio.needs_labels,
            )
            for at, ratio in enumerate(ratios)
        ],
    )


def trend(hours: Hours) -> tuple[float, ...]:
    """The last two weeks of the alert window's MAE, or with no errors to measure, of its rows."""
    values = hours.trailing_mae(hours.window) if hours.model.scores else trailing(hours.rows, hours.window)
    return tuple(values[::-1][:_TREND_HOURS:_TREND_STEP][::-1].tolist())


def _trailing(hours: Hours, ratio: _Ratio, length: int) -> Floats:
    size = hours.labelled_size if ratio.needs_labels else hours.size
    total, weight, rows = (trailing(one[:size], length) for one in (ratio.total, ratio.weight, ratio.rows))
    values = np.where(rows >= hours.model.min_cell_rows, total / weight, NAN)
    return np.pad(values, (0, hours.size - size), constant_values=NAN)


def _of_errors(hours: Hours, segments: Mapping[str, Sequence[str]]) -> Iterator[_Ratio]:
    if not hours.model.scores:
        return
    yield _Ratio("", "MAE", *hours.mae_parts, hours.quality.versions.total("absolute.n"), needs_labels=True)
    for column, wanted in segments.items():
        levels = hours.quality.levels(column)
        slots = {label(level): slot for slot, level in enumerate(levels.names)}
        for name in filter(slots.__contains__, wanted):
            total, rows = (levels.of(slots[name], sum) for sum in ("absolute.sum", "error.n"))
            yield _Ratio(f"{column} = {name}", "MAE", total, rows, rows, needs_labels=True)


def _of_column(hours: Hours, name: str) -> Iterator[_Ratio]:
    model, own = hours.model, hours.of_column(name)
    if name in summed_numbers(model):
        valid = own.number(f"{name}.n")
        yield _Ratio(name, "mean", own.number(f"{name}.sum"), valid, valid, needs_labels=name == model.target)
    else:
        levels = hours.levels(name)
        valid = hours.rows - levels.of(0, ROWS)
        nameable = levels.largest(2, model.min_cell_rows) if len(levels.names) <= MOST_LEVELS else []
        for slot in [slot for slot in nameable if slot][:1]:
            yield _Ratio(
                name, f"share of {label(levels.names[slot])}", levels.of(slot, ROWS), valid, valid, True
            )
    if name != model.target and (valid < hours.rows).any():
        yield _Ratio(name, "missing share", hours.rows - valid, hours.rows, hours.rows, True)
