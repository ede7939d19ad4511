"""When a model's rows come: how many, since when, with what pauses, and whether in batches."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median_low

import numpy as np

from ..data.periods import EARLIEST, Period, from_micros, to_micros
from ..data.timestamps import Micros
from ..source.relation import ModelRelation
from .sampling import SMALL_TABLE, newest_times, oldest_time

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
_HOP, _HOPS = 3 * HOUR, 60  # over a week, so that a quiet weekend is among them
_SHORTEST_CADENCE = 5 * HOUR  # more frequent batches serve as a stream
_SMALLEST_BATCH = 10
_RATE_PERIOD, _RATE_ROWS = 28 * DAY, 100


@dataclass(frozen=True)
class Arrivals:
    oldest: datetime
    newest: datetime
    rows_per_day: float
    longest_pause: timedelta
    cadence: timedelta | None
    """The time between batches; None for a stream."""

    def rows_in(self, length: timedelta) -> float:
        return self.rows_per_day * (length / DAY)


def arrivals_of(relation: ModelRelation, at: datetime) -> Arrivals | None:
    """Of the rows before `at`, if there are any."""
    times = newest_times(relation, Period(EARLIEST, at), SMALL_TABLE)
    return arrivals_from(times, relation if len(times) == SMALL_TABLE else None)


def arrivals_from(times: Micros, older: ModelRelation | None = None) -> Arrivals | None:
    """From ascending times. `older` is asked about what came before them."""
    if not len(times):
        return None
    newest = from_micros(times[-1])

    def rows_within(age: timedelta) -> int:
        return len(times) - int(times.searchsorted(to_micros(newest - age)))

    recent = times[-max(rows_within(_RATE_PERIOD), _RATE_ROWS) :]
    span = max(newest - from_micros(recent[0]), timedelta(minutes=1))
    steps = [later - earlier for later, earlier in pairwise(_hops(times, older))]
    pause = timedelta(microseconds=int(np.diff(recent).max(initial=0)))
    pause = max([pause, *(step - _HOP for step in steps)])
    rate, cadence = len(recent) / (span / DAY), None
    if steps and (usual := median_low(steps)) >= _SHORTEST_CADENCE:
        unit = DAY if usual > 20 * HOUR else HOUR
        usual = round(usual / unit) * unit
        batches = min(len(steps), 3)  # not just the last, which may be half written
        rows = rows_within((batches - 0.5) * usual) / batches
        if rows >= _SMALLEST_BATCH:
            rate, cadence = rows / (usual / DAY), usual
    return Arrivals(oldest_time(older) if older else from_micros(times[0]), newest, rate, pause, cadence)


def _hops(times: Micros, older: ModelRelation | None) -> list[datetime]:
    """From the newest row back, each time the last row that is a hop older. A batch gives just one."""
    found = [from_micros(times[-1])]
    for _ in range(_HOPS):
        before = found[-1] - _HOP
        earlier = times[: times.searchsorted(to_micros(before))]
        if older and not len(earlier):
            earlier = newest_times(older, Period(EARLIEST, before), 1)
        if not len(earlier):
            break
        found.append(from_micros(earlier[-1]))
    return found
