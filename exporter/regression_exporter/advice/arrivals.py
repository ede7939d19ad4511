"""When a model's rows and labels arrive: how many, with what pauses, in what batches, and how late."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..config.times import parse_duration
from ..data.arrow import plain
from ..data.convert import to_numbers
from ..data.periods import DAY, EARLIEST, HOUR, Period, from_micros, to_micros
from ..data.timestamps import Micros
from ..source.relation import ModelRelation
from .sampling import LABEL, SMALL_TABLE, must_scan, newest_rows, newest_times, oldest_time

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
    if len(times) < SMALL_TABLE:
        return arrivals_from(times)
    if not must_scan(relation):
        return arrivals_from(times, relation)
    found = arrivals_from(times)
    return found and replace(found, oldest=oldest_time(relation))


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


_AGES = "5m 15m 30m 1h 2h 3h 6h 12h 1d 2d 3d 4d 5d 7d 10d 14d 21d 30d 45d 60d 90d 180d 365d"
_BATCHES = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 22, 29, 36, 61, 91)
_ROWS_PER_AGE = 400
_SHARE_OF_PLATEAU = 0.95
_YOUNGEST_ROWS = 10

Bands = dict[timedelta, pa.Table]
"""By age, youngest first: the rows that are just over that old."""


class Maturity(NamedTuple):
    delay: timedelta
    """The age at which coverage reaches 95% of the plateau."""
    plateau: float
    """The share of rows that get a label in the end."""

    @property
    def least_coverage(self) -> str:
        """What to write as `min_label_coverage`."""
        return f"{0.8 * self.plateau:.2g}"


def rows_by_age(relation: ModelRelation, arrivals: Arrivals, end: datetime, names: Sequence[str]) -> Bands:
    ages = [parse_duration(age) for age in _AGES.split()]
    if arrivals.cadence:  # halfway between batches, so that a late one stays on its side
        ages = [(count - 0.5) * arrivals.cadence for count in _BATCHES]
    ages = [timedelta(0), *(age for age in ages if end - age > arrivals.oldest)]
    starts = [*(end - age for age in ages[1:]), EARLIEST]
    return {
        age: newest_rows(relation, Period(start, end - age), names, _ROWS_PER_AGE)
        for age, start in zip(ages, starts, strict=True)
    }


def maturity_of(bands: Bands, *, sparse: bool = False) -> Maturity:
    """Where labels are `sparse`, rows count as labelled once any of their age is."""
    rows = np.array([band.num_rows for band in bands.values()])
    labelled = np.array([np.isfinite(to_numbers(plain(band[LABEL]), LABEL)).sum() for band in bands.values()])
    labelled = rows * (labelled > 0) if sparse else labelled
    if not labelled.any():
        return Maturity(timedelta(0), 0.0)
    oldest = np.flatnonzero(labelled)[-1] + 1  # before that, labels were not collected
    rows, labelled = rows[:oldest], labelled[:oldest]

    # The plateau is the coverage beyond the age at which it is most surely high.
    beyond = np.cumsum(rows[::-1])
    shares = np.cumsum(labelled[::-1]) / beyond
    plateau = float(shares[np.argmax(shares - 1 / np.sqrt(beyond))])

    # The shortfall grows for as long as coverage is low, and one thin band cannot turn it.
    variance = rows * plateau * (1 - plateau)
    shortfall = np.cumsum(_SHARE_OF_PLATEAU * plateau * rows - labelled - np.sqrt(variance))
    last = int(np.argmax(shortfall))
    chance = np.sqrt(variance[: last + 1].sum())
    # If the youngest rows have their labels, a shortfall further back was an outage.
    youngest = min(int(np.cumsum(rows).searchsorted(_YOUNGEST_ROWS)), last)
    if shortfall[last] <= chance or shortfall[youngest] <= 0:
        return Maturity(timedelta(0), plateau)
    return Maturity(list(bands)[last + 1], plateau)
