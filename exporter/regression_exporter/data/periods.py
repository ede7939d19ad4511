"""Periods of time, and sets of them as lists that are in order and do not touch."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

MICROSECOND, MINUTE = timedelta(microseconds=1), timedelta(minutes=1)
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
HOUR_MICROS = HOUR // MICROSECOND
EARLIEST = datetime(1700, 1, 1, tzinfo=UTC)
NO_TIME = -(2**63)  # in microseconds: a time that is missing, or cannot be read
JUST_AFTER = timedelta(milliseconds=1)  # past the newest row, where a window of batches ends
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def to_micros(instant: datetime) -> int:
    return (instant - _EPOCH) // MICROSECOND


def from_micros(micros: int) -> datetime:
    return _EPOCH + int(micros) * MICROSECOND


class Period(NamedTuple):
    """From `start`, up to but not including `end`."""

    start: datetime
    end: datetime


ALL_TIME = Period(EARLIEST, datetime(2200, 1, 1, tzinfo=UTC))
"""A stored time outside it is a placeholder or a mistake."""


def union(periods: Iterable[Period]) -> list[Period]:
    merged: list[Period] = []
    for start, end in sorted(periods):
        if merged and start <= merged[-1].end:
            merged[-1] = Period(merged[-1].start, max(end, merged[-1].end))
        elif start < end:
            merged.append(Period(start, end))
    return merged


def without(periods: list[Period], removed: list[Period]) -> list[Period]:
    left = []
    for start, end in periods:
        for gap in removed:
            left.append(Period(start, min(gap.start, end)))
            start = max(start, gap.end)
        left.append(Period(start, end))
    return union(left)
