"""The windows, the expected gap and the reference that suit the way in which rows arrive."""

import math
from dataclasses import replace
from datetime import datetime, timedelta

from ...config import Model
from ...data.periods import DAY, HOUR, Period
from ..arrivals import Arrivals

ENOUGH_ROWS = 100  # well over `min_rows`, so that a quiet day still gets a verdict
REFERENCE_WINDOWS = 14
_SHORT = (HOUR, 6 * HOUR)
_LONG = tuple(days * DAY for days in (1, 7, 14, 30, 90, 365))
_USUAL_REFERENCE = 28 * DAY
_STARTS = 16


def propose_windows(arrivals: Arrivals, usable_share: float) -> list[timedelta]:
    """The last is for alerts: a day at least, so that the daily rhythm is no drift."""

    def rows(length: timedelta) -> float:
        return arrivals.rows_in(length) * usable_share

    if cadence := arrivals.cadence:
        return [min(math.ceil(ENOUGH_ROWS / rows(cadence)) * cadence, max(cadence, _LONG[-1]))]
    long = [length for length in _LONG if rows(length) >= ENOUGH_ROWS and length > arrivals.longest_pause]
    short = [length for length in _SHORT if rows(length) >= ENOUGH_ROWS and length > arrivals.longest_pause]
    return short[:1] + (long[:1] or [_LONG[-1]])


def for_labels(windows: list[timedelta], labels: Arrivals) -> list[timedelta]:
    """The windows, if they hold enough labels too. They do not end with a batch of those."""
    needed = propose_windows(replace(labels, cadence=None), 1)
    return max(windows, needed, key=lambda lengths: (lengths[-1], lengths[0]))


def for_series(windows: list[timedelta], arrivals: Arrivals, series: int) -> list[timedelta]:
    """The windows, or a whole week if that is what gives each of so many series a verdict."""
    return windows if arrivals.rows_in(windows[-1]) >= ENOUGH_ROWS * series else [max(windows[-1], 7 * DAY)]


def propose_expected_gap(arrivals: Arrivals) -> timedelta:
    """Alerts fire after twice this. A stream's longest pause so far sets it, with an hour at least."""
    if arrivals.cadence and arrivals.longest_pause < 1.5 * arrivals.cadence:
        return arrivals.cadence
    unit = DAY if arrivals.longest_pause > DAY else HOUR
    return max(math.ceil(arrivals.longest_pause / unit), 1) * unit


def reference_periods(
    arrivals: Arrivals, window: timedelta, before: datetime, model: Model, lead: timedelta
) -> list[Period]:
    """Whole days that end by `before`, earliest first. Empty if the rows do not fill even one window.

    If it can, it skips the `lead` of a second clock, which has only the nearest forecasts or quickest labels.
    """
    length = REFERENCE_WINDOWS * window
    if arrivals.rows_in(_USUAL_REFERENCE) <= model.max_rows:
        length = max(length, _USUAL_REFERENCE)
    length, end = math.ceil(length / DAY) * DAY, _midnight(before)
    if end - arrivals.oldest < window:
        return []
    latest = max(end - length, arrivals.oldest)
    oldest = min(arrivals.oldest + lead, latest)
    # Each halves the way to the latest, so that a stray row from 1970 is soon left behind.
    starts = [_midnight(latest - (latest - oldest) / 2**step) for step in range(_STARTS)]
    return [Period(start, min(start + length, end)) for start in dict.fromkeys(starts)]


def _midnight(instant: datetime) -> datetime:
    return instant.replace(hour=0, minute=0, second=0, microsecond=0)
