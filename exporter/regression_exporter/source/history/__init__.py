"""A model's hourly sums: filled a slice at a time, newest first, and kept up to date."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from ...config import Model
from ...data.hourly import ROWS, HourlySums, floor_to, hour_number
from ...data.periods import DAY, HOUR, Period, union
from ...errors import EvaluationError
from ..databases import Database, Snapshot
from ..relation import ModelRelation
from .summing import sum_hours

Progress = Callable[[float], None]
"""Is told the share of the work that is done."""

_SLICE_VALUES = 20_000_000  # rows times columns, which take a database some seconds
_FEWEST_SLICE_ROWS = 20_000
_TURN = timedelta(minutes=5)
_TURN_ROWS = 100_000  # of the older hours
_BUCKET_SECONDS = 900  # so that in any zone, an hour is made of whole buckets
_UNSETTLED = 2 * HOUR  # for so long, an hour's rows and labels may still be arriving


class SumsKeeper:
    """One thread at a time may fill or renew. Any thread may read `sums`, or cancel."""

    def __init__(self, model: Model, sums: HourlySums | None = None) -> None:
        self.sums = sums
        self._model = model
        self._database = Database.of(model)
        self._snapshot: Snapshot | None = None
        self._cancelled = False
        self._most_rows = _SLICE_VALUES // max(len(model.columns), 20)
        self._length = model.history + DAY
        self._renewed: datetime | None = None
        self._fingerprints: dict[int, int] | None = None
        """Of each hour that had rows when it was summed. They are taken only for sums that get renewed."""

    def fill(self, end: datetime, until: datetime | None = None, progress: Progress | None = None) -> None:
        """Sum what is missing of the history that ends there, and of all hours from there `until` then."""
        history, last = self._model.history, floor_to(HOUR, max(end, until or end))
        earliest = floor_to(HOUR, floor_to(DAY, end) - history)
        if self.sums and (self.sums.period.start > last or self.sums.period.end < earliest):
            self.sums = None
        if self.sums and self.sums.period.end < last:
            self._sum_again(Period(self.sums.period.end, last))
        start = self.sums.period.start if self.sums else last
        while start > (wanted := self.sums.reach(end, history) if self.sums else earliest):
            part, fingerprints = self._newest_slice(Period(wanted, start))
            self._keep(part, fingerprints)
            start = part.period.start
            if progress:
                progress((last - start) / (last - wanted))

    def renew(self, now: datetime, end: datetime) -> None:
        """Fill, and every few minutes sum some hours again, since rows and labels come late."""
        before, self._fingerprints = self.sums, self._fingerprints or {}
        self.fill(end)
        if before is None or self._renewed is None or self._renewed > now:
            self._renewed = now
        elif now - self._renewed >= _TURN:
            for period in union(self._due(before, Period(self._renewed, now))):
                for changed in self._changed(period):
                    self._sum_again(changed)
            self._renewed = now
        if self.sums and (start := self.sums.reach(end, self._model.history)) > self.sums.period.start:
            self.sums = self.sums.between(start, self.sums.period.end)
            self._fingerprints = {
                hour: one for hour, one in self._fingerprints.items() if hour >= hour_number(start)
            }

    def cancel(self) -> None:
        """Fail the running query, and all later ones."""
        self._cancelled = True
        if snapshot := self._snapshot:
            snapshot.cancel()

    def _due(self, sums: HourlySums, since_renewed: Period) -> Iterator[Period]:
        """The newest hours, those whose labels have just become due, and the next of the older ones."""
        start, end = sums.period
        elapsed = floor_to(HOUR, since_renewed.end) - floor_to(HOUR, since_renewed.start)
        labelled = floor_to(HOUR, end - self._model.label_delay)
        periods = [Period(edge - _UNSETTLED - elapsed, edge + elapsed) for edge in (end, labelled)]
        whole_round = min(max(_TURN * (sums.numbers.numbers[ROWS].sum() / _TURN_ROWS), HOUR), 7 * DAY)
        periods += _in_turn(Period(labelled - DAY, labelled), 2 * HOUR, since_renewed)
        periods += _in_turn(sums.period, whole_round, since_renewed)
        return (Period(max(first, start), min(last, end)) for first, last in periods)

    def _changed(self, period: Period) -> list[Period]:
        """The hours whose rows are not those that were summed. Without fingerprints, any may be."""
        if period.start >= period.end:
            return []
        with self._relations() as relations:
            now, before = _fingerprints_by_hour(relations, period), self._fingerprints
        if now is None or before is None:
            return [period]
        return union(hour for number, hour in _hours_of(period) if now.get(number) != before.get(number))

    def _sum_again(self, period: Period) -> None:
        """All of it or nothing, so that the sums never have a gap."""
        assert self.sums is not None
        parts, fingerprints = self._newest_slice(period)
        while parts.period.start > period.start:
            part, more = self._newest_slice(Period(period.start, parts.period.start))
            parts, fingerprints = parts.updated(part), fingerprints | more
        self._keep(parts, fingerprints)

    def _keep(self, part: HourlySums, fingerprints: dict[int, int]) -> None:
        self.sums = self.sums.updated(part) if self.sums else part
        if self._fingerprints is not None:
            for number, _ in _hours_of(part.period):
                self._fingerprints.pop(number, None)
            self._fingerprints |= fingerprints

    @contextmanager
    def _relations(self) -> Iterator[list[ModelRelation]]:
        """One for each clock, in one snapshot."""
        with self._database.snapshot() as self._snapshot:
            if self._cancelled:
                raise EvaluationError("the refresh was cancelled")
            yield [ModelRelation(self._snapshot, self._model, clock=one) for one in self._model.clocks]

    def _newest_slice(self, period: Period) -> tuple[HourlySums, dict[int, int]]:
        """The sums and fingerprints of as many of the period's last hours as one query should take."""
        most = self._most_rows
        self._most_rows = max(most // 4, _FEWEST_SLICE_ROWS)  # should it time out
        with self._relations() as relations:
            while True:
                part = Period(max(period.start, floor_to(HOUR, period.end - self._length)), period.end)
                length = part.end - part.start
                if length == HOUR or all(one.count([part], most) < most for one in relations):
                    break
                self._length = length / 4
            fingerprints = None if self._fingerprints is None else _fingerprints_by_hour(relations, part)
            sums, *second = parts = [sum_hours(relation, part) for relation in relations]
        rows, self._most_rows = max(one.numbers.numbers[ROWS].sum() for one in parts), most
        self._length = max(self._length, length * min(0.8 * most / max(rows, 1), 4))
        return replace(sums, second=second[0]) if second else sums, fingerprints or {}


def _hours_of(period: Period) -> Iterator[tuple[int, Period]]:
    for passed in range((period.end - period.start) // HOUR):
        start = period.start + passed * HOUR
        yield hour_number(start), Period(start, start + HOUR)


def _fingerprints_by_hour(relations: list[ModelRelation], period: Period) -> dict[int, int] | None:
    by_hour: Counter[int] = Counter()
    for relation in reversed(relations):  # the second clock may have none, which spares the first its scan
        if not (found := relation.fingerprints([period], _BUCKET_SECONDS)) or not relation.time_column:
            return None
        for bucket in found.buckets:
            start = relation.time_column.instant(bucket[0] * _BUCKET_SECONDS * 10**6)
            if period.start <= start < period.end:
                by_hour[hour_number(start)] += hash((relation.clock, found.definition, bucket))
    return dict(by_hour)


def _in_turn(hours: Period, whole_round: timedelta, elapsed: Period) -> list[Period]:
    """Those of the hours whose turn came in the elapsed time, if each has one in every round."""
    first, count = hour_number(hours.start), (hours.end - hours.start) // HOUR
    phases = np.arange(first, first + count) / max(count, 1)
    before, after = (np.floor(at.timestamp() / whole_round.total_seconds() - phases) for at in elapsed)
    return [
        Period(hours.start + at * HOUR, hours.start + (at + 1) * HOUR)
        for at in np.flatnonzero(after > before).tolist()
    ]
