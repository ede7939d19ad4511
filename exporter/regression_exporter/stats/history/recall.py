"""What the hourly sums say at one instant: what has changed, since when, and which pages still hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ...cached import cached
from ...data.hourly import HOUR, REQUESTS, ROWS
from ...data.levels import label
from ...data.periods import Period
from ...moments import NAN, Moments, ratio
from ..drift.evidence import Rhythm
from ..results import WindowResult
from .challengers import Worse, worse_than
from .hours import Hours
from .pages import Page, page_of
from .signals import CALENDAR, STRETCHES, WEEK, Aspect, Signal, Signals, known, trailing
from .usual import FEWEST_DAYS, Spell, spells, start_of, step_start, usual_before, weighted_mean

_CLEAR_STEP = 2  # least swings
_LONG = 5 * WEEK  # more than a month, for which a column may well keep a value
_UPPER_QUARTILE_OF_MOVES, _FARTHEST = 1.63, 2.5  # standard deviations of a normal window mean


class Subject(NamedTuple):
    """What a number is about: a column, one of its levels, or with neither the model as a whole."""

    aspect: Aspect
    column: str = ""
    level: str = ""

    @property
    def name(self) -> str:
        return f"{self.column} = {self.level}" if self.level else self.column


@dataclass(frozen=True)
class Change:
    """A number that is, or lately was, unusual against the model's own past."""

    subject: Subject
    since: datetime
    noticed: datetime
    ended: datetime | None
    score: float
    value: float
    usual: float
    hours: int
    """The length of the stretch that those two are of: the latest one that was far out."""
    fading: bool
    """Whether its latest hours are usual again."""
    broken: bool
    """Whether it stays a change for as long as it lasts."""
    bias: float = NAN
    """For a change in errors, the mean error since it began."""
    overall_mae: float = NAN
    """For a change in a segment's errors, the MAE of all rows since it began."""


@dataclass(frozen=True, eq=False)
class History:
    period: Period | None = None
    """None while the hourly sums are not there."""
    error: str | None = None
    """Why they are not, if summing failed."""
    changes: tuple[Change, ...] = ()
    """The most unusual first."""
    watched: frozenset[Subject] = frozenset()
    """What has a usual range. All else is judged against the reference."""
    constant: frozenset[str] = frozenset()
    """The columns that have had one value, or none, for so long that the change may be out of sight."""
    traffic: float = NAN
    """The last week's rows, over those of a usual week before the last two."""
    weekly_mae: dict[datetime, float] = field(default_factory=dict)
    """By the start of each week that has enough scored rows, and no ignored hour."""
    steps: dict[Subject, datetime] = field(default_factory=dict)
    """When each number that now differs clearly from its older values began to."""
    versions: dict[str, datetime] = field(default_factory=dict)
    """When each version that is newer than the history began."""
    pages: dict[str, Page] = field(default_factory=dict)
    """By version, also those that have lately ended."""
    worse: dict[str, Worse] = field(default_factory=dict)
    """The versions that are surely worse than the champion."""


def _subject(signal: Signal) -> Subject:
    return Subject(signal.aspect, signal.column, "" if signal.level == "" else label(signal.level))


class Recall:
    """All that follows from the hours alone, which stay the same over several refreshes."""

    def __init__(self, hours: Hours) -> None:
        self.hours, self._ignored = hours, hours.within(hours.model.ignored)

    @np.errstate(all="ignore")
    def history(self, results: Sequence[WindowResult]) -> History:
        alerting = [result for result in results if result.window == self.hours.model.alerting_window]
        pages = {result.version: page for result in alerting if (page := page_of(result, self.hours))}
        worse = {
            result.version: found
            for result in alerting
            if result.challenge
            and (found := worse_than(result.challenge.champion, result.version, self.hours.quality))
        }
        return replace(self._history, pages=pages, worse=worse)

    @cached
    @np.errstate(all="ignore")
    def _history(self) -> History:
        hours, changes, watched = self.hours, [], set[Subject]()
        period = Period(hours.time(0), hours.end)
        if not hours.size:
            return History(period)
        signals = sorted(Signals(hours), key=lambda signal: len(signal.weights))
        if hours.size >= FEWEST_DAYS * 24:
            busy = trailing(hours.rows, 6) > 0
            for _, alike in groupby(signals, key=lambda signal: len(signal.weights)):
                found, judged = spells(list(alike), -hours.first, self._ignored, busy)
                changes += [self._change(spell) for spell in found if not self._after_a_stop(spell)]
                watched |= set(map(_subject, judged))
        weeks = hours.number(REQUESTS)[hours.size % WEEK :].reshape(-1, WEEK).sum(axis=1)
        firsts = zip(hours.versions.names, hours.versions.first_places.tolist(), strict=True)
        return History(
            period,
            changes=tuple(sorted(changes, key=lambda change: -change.score)),
            watched=frozenset(watched),
            constant=frozenset(filter(self._is_constant, hours.model.roles)),
            traffic=ratio(weeks[-1], float(np.median(weeks[:-2]))) if len(weeks) > 2 else NAN,
            weekly_mae=self._weekly_mae() if hours.model.scores else {},
            steps={_subject(signal): since for signal in signals if (since := self._step(signal))},
            versions={name: hours.time(at) for name, at in firsts if name and 0 < at < hours.size},
        )

    def _weekly_mae(self) -> dict[datetime, float]:
        hours, model = self.hours, self.hours.model
        rows, errors = map(hours.quality.versions.total, ("absolute.n", "absolute.sum"))
        midnight = hours.labelled_size - (hours.first + hours.labelled_size) % 24
        weeks = (slice(start, start + WEEK) for start in range(midnight % WEEK, midnight - WEEK + 1, WEEK))
        return {
            hours.time(week.start): float(errors[week].sum() / rows[week].sum())
            for week in weeks
            if rows[week].sum() >= max(model.min_rows, model.min_cell_rows) and not self._ignored[week].any()
        }

    def _after_a_stop(self, spell: Spell) -> bool:
        """Whether few rows are only the trace of a stop, which had a finding of its own and is over."""
        if _subject(spell.signal) not in (Subject("rows"), Subject("label_count")):
            return False
        filled = np.flatnonzero(spell.signal.plain[0])
        ends = filled[1:][np.diff(filled) * HOUR > 2 * self.hours.model.expected_gap]
        return bool(((ends > spell.noticed) & (ends > (spell.end or self.hours.size) - 2 * 24)).any())

    def _is_constant(self, name: str) -> bool:
        hours = self.hours.of_column(name)
        if hours.size < _LONG or CALENDAR.search(name):
            return False
        if name in hours.model.features.categorical:
            return hours.levels(name).count_since(hours.size - _LONG) <= 1
        least, greatest = (known(hours.number(f"{name}.{end}", NAN)[-_LONG:]) for end in ("min", "max"))
        return not len(least) or bool(least.min() == greatest.max())

    def _change(self, spell: Spell) -> Change:
        signal, time = spell.signal, self.hours.time
        start, end = start_of(spell, self._ignored), spell.end or len(signal.weights) - 1
        row, last = spell.latest
        usual = usual_before(signal.plain[row], spell.noticed).median[(last - spell.noticed) % 24]
        rows = signal.weights[start : end + 1].sum()
        overall = (
            [
                self.hours.quality.versions.total(f"absolute.{sum}")[start : end + 1].sum()
                for sum in ("sum", "n")
            ]
            if signal.aspect == "segment_mae"
            else [NAN, NAN]
        )
        enough = rows >= self.hours.model.min_cell_rows
        errors = NAN if signal.errors is None else signal.errors[start : end + 1].sum()
        return Change(
            _subject(signal),
            since=time(start),
            noticed=time(spell.noticed + 1),
            ended=None if spell.end is None else time(spell.end + 1),
            score=spell.score,
            value=float(signal.plain[row, last]),
            usual=float(usual),
            hours=STRETCHES[row],
            fading=spell.fading,
            broken=signal.broken is not None and bool(signal.broken[-1]),
            bias=ratio(errors, rows) if enough else NAN,
            overall_mae=ratio(*overall) if enough else NAN,
        )

    def _step(self, signal: Signal) -> datetime | None:
        hourly, weights = signal.values[0], signal.weights
        older = slice(max(min(len(weights) - self.hours.window, len(weights) // 4), 0))
        before, now = (
            weighted_mean(hourly[part], weights[part]) for part in (older, slice(-self.hours.window, None))
        )
        if not abs(now - before) > _CLEAR_STEP * np.min(signal.least_swing):
            return None
        return self.hours.time(
            step_start(np.sign(now - before) * (hourly - before), weights, abs(now - before))
        )

    def rhythms(self, window: str) -> dict[str, Rhythm]:
        """How far each column wanders from one window to another, for a reference that has no timestamps."""
        length = self.hours.length_of(window)
        if not (apart := min(self.hours.size // length // 4, 3) * length):
            return {}
        rhythms: dict[str, Rhythm] = {}
        for name in self.hours.model.roles:
            hours = self.hours.of_column(name)
            if name in hours.model.features.categorical:
                levels = hours.levels(name)
                valid = hours.rows - levels.of(0, ROWS)
                parts = [(levels.of(slot, ROWS),) * 2 for slot in levels.largest(5) if slot]
            else:
                valid = hours.number(f"{name}.n")
                parts = [(hours.number(f"{name}.sum"), hours.number(f"{name}.squares"))]
            for total, squares in parts:
                means = trailing(total, length) / trailing(valid, length)
                # Differences, which a lasting shift enters only once.
                moves = known(np.abs(means[apart:] - means[:-apart]))
                if (
                    len(moves)
                    and (variance := Moments.from_sums(valid.sum(), total.sum(), squares.sum()).variance) > 0
                ):
                    stddev = float(np.quantile(moves, 0.75)) / _UPPER_QUARTILE_OF_MOVES
                    rhythm = Rhythm(stddev**2 / variance, _FARTHEST * stddev)
                    rhythms[name] = max(rhythm, rhythms.get(name, rhythm))
        return rhythms
