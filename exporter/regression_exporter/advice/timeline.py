"""When a model's rows come: how many, since when, with what pauses, and whether in batches."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median_low

import numpy as np

from ..rows import Period, from_micros, to_micros
from ..source.periods import EARLIEST
from ..source.relation import ModelRelation
from ..source.timestamps import Micros
from .sampling import SMALL_TABLE, newest_times, oldest_time

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
JUST_AFTER = timedelta(milliseconds=1)
_HOP, _HOPS = 3 * HOUR, 60  # over a week, so that a quiet weekend is among them
_SHORTEST_CADENCE = 5 * HOUR  # more frequent batches serve as a stream
_SMALLEST_BATCH = 10
_RATE_PERIOD, _RATE_ROWS = 28 * DAY, 100


@dataclass(frozen=True)
class Timeline:
    oldest: datetime
    newest: datetime
    rows_per_day: float
    longest_pause: timedelta
    cadence: timedelta | None
    """The time between batches; None for a stream."""

    def rows_in(self, length: timedelta) -> float:
        return self.rows_per_day * (length / DAY)


def timeline_of(relation: ModelRelation, at: datetime) -> Timeline | None:
    """Of the rows before `at`, if there are any."""
    times = newest_times(relation, Period(EARLIEST, at), SMALL_TABLE)
    if not len(times):
        return None
    newest = from_micros(times[-1])
    steps = [later - earlier for later, earlier in pairwise(_hops(relation, times))]
    recent = times[
        min(times.searchsorted(to_micros(newest - _RATE_PERIOD)), max(len(times) - _RATE_ROWS, 0)) :
    ]
    span = newest - from_micros(recent[0])
    pause = timedelta(microseconds=int(np.diff(recent).max(initial=0)))
    pause = max([pause, *(step - _HOP for step in steps)])
    rate, cadence = len(recent) / (max(span, timedelta(minutes=1)) / DAY), None
    if steps and (usual := median_low(steps)) >= _SHORTEST_CADENCE:
        unit = DAY if usual > 20 * HOUR else HOUR
        usual = round(usual / unit) * unit
        # Up to three batches, since the last may still be being written.
        batches = min(len(steps), 3)
        rows = relation.count([Period(newest - (batches - 0.5) * usual, at)], SMALL_TABLE) / batches
        if rows >= _SMALLEST_BATCH:
            rate, cadence = rows / (usual / DAY), usual
    return Timeline(oldest_time(relation), newest, rate, pause, cadence)


def _hops(relation: ModelRelation, times: Micros) -> list[datetime]:
    """From the newest row back, each time the last row that is a hop older. A batch gives just one."""
    found = [from_micros(times[-1])]
    for _ in range(_HOPS):
        before = found[-1] - _HOP
        earlier = times[: times.searchsorted(to_micros(before))]
        if not len(earlier):
            earlier = newest_times(relation, Period(EARLIEST, before), 1)
        if not len(earlier):
            break
        found.append(from_micros(earlier[-1]))
    return found
