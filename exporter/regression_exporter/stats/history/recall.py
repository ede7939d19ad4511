"""What the hourly sums say at one instant: what has changed, since when, and which pages still hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ...cached import cached
from ...data.hourly import REQUESTS
from ...data.levels import label
from ...data.periods import Period
from ...moments import NAN, ratio
from ..results import WindowResult
from .challengers import Worse, worse_than
from .hours import Hours
from .pages import Page, page_of
from .signals import Aspect, Signal, Signals
from .stretches import DAILY, HOURLY, STRETCHES, WEEK, median, step_start, stretches, weighted_mean
from .timeline import trend
from .usual import FEWEST_DAYS, NEW_USUAL, Spell, spells, start_of, usual_before

_CLEAR_STEP = 2  # least swings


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
    absorbed: bool
    """Whether it has become the new usual."""
    bias: float = NAN
    """For a change in errors, the mean error since it began."""
    overall_mae: float = NAN
    """And the MAE of all rows."""

    @property
    def lasts(self) -> bool:
        return not (self.ended or self.absorbed)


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
    traffic: float = NAN
    """The last week's rows, over those of a usual week before the last two."""
    weekly_mae: dict[datetime, float] = field(default_factory=dict)
    """By the start of each week that has enough scored rows, and no ignored hour."""
    usual_mae: dict[str, tuple[float, float]] = field(default_factory=dict)
    """By window: the range that its MAE had at this hour of earlier days."""
    trend: tuple[float, ...] = ()
    hours: Hours | None = field(default=None, repr=False)
    """For the report's timeline."""
    steps: dict[Subject, datetime] = field(default_factory=dict)
    """When each number that now differs clearly from its older values began to."""
    versions: dict[str, datetime] = field(default_factory=dict)
    """When each version that is newer than the history began."""
    last_retirement: datetime | None = None
    """The last hour of the version that most lately stopped serving."""
    pages: dict[str, Page] = field(default_factory=dict)
    """By version, also those that have lately ended."""
    worse: dict[str, Worse] = field(default_factory=dict)
    """The versions that are surely worse than the champion."""


def _subject(signal: Signal) -> Subject:
    return Subject(signal.aspect, signal.column, "" if signal.level == "" else label(signal.level))


class Recall:
    """All that follows from the hours alone, which stay the same over several refreshes."""

    def __init__(self, hours: Hours) -> None:
        self.hours = hours

    @np.errstate(all="ignore")
    def history(self, results: Sequence[WindowResult]) -> History:
        alerting = [result for result in results if result.window == self.hours.model.alerting_window]
        pages = {result.version: page for result in alerting if (page := page_of(result, self.hours))}
        worse = {
            result.version: found
            for result in alerting
            if result.challenge
            and (
                found := worse_than(
                    result.challenge.champion, result.version, self.hours, result.current.errors.unevenness
                )
            )
        }
        return replace(self._history, pages=pages, worse=worse)

    @cached
    @np.errstate(all="ignore")
    def _history(self) -> History:
        hours, changes, watched = self.hours, list[Change](), set[Subject]()
        period = Period(hours.time(0), hours.end)
        if not hours.size:
            return History(period)
        ignored = stretches(np.where(hours.ignored, NAN, 0))
        signals = [replace(one, values=one.values + ignored[:, : len(one.weights)]) for one in Signals(hours)]
        signals.sort(key=lambda signal: len(signal.weights))
        if hours.size >= FEWEST_DAYS * 24:
            for _, alike in groupby(signals, key=lambda signal: len(signal.weights)):
                found, judged = spells(list(alike), -hours.first)
                changes += map(self._change, found)
                watched |= set(map(_subject, judged))
        weeks = hours.number(REQUESTS)[hours.size % WEEK :].reshape(-1, WEEK).sum(axis=1)
        ends = sorted(set(hours.versions.last_places.tolist()) - {-1})[:-1]
        firsts = zip(hours.versions.names, hours.versions.first_places.tolist(), strict=True)
        return History(
            period,
            changes=tuple(sorted(changes, key=lambda change: -change.score)),
            watched=frozenset(watched),
            traffic=ratio(weeks[-1], float(np.median(weeks[:-2]))) if len(weeks) > 2 else NAN,
            weekly_mae=self._weekly_mae() if hours.model.scores else {},
            usual_mae=self._usual_mae() if hours.model.scores and hours.labelled_size > 24 else {},
            trend=trend(hours),
            hours=hours,
            last_retirement=hours.time(ends[-1]) if ends else None,
            steps={_subject(signal): since for signal in signals if (since := self._step(signal))},
            versions={name: hours.time(at) for name, at in firsts if name and 0 < at < hours.size},
        )

    def _weekly_mae(self) -> dict[datetime, float]:
        hours, model = self.hours, self.hours.model
        rows, (errors, weights) = hours.quality.versions.total("absolute.n"), hours.mae_parts
        midnight = hours.labelled_size - (hours.first + hours.labelled_size) % 24
        weeks = (slice(start, start + WEEK) for start in range(midnight % WEEK, midnight - WEEK + 1, WEEK))
        return {
            hours.time(week.start): float(errors[week].sum() / weights[week].sum())
            for week in weeks
            if rows[week].sum() >= max(model.min_rows, model.min_cell_rows) and not hours.ignored[week].any()
        }

    def _usual_mae(self) -> dict[str, tuple[float, float]]:
        hours = self.hours
        ranges = {
            window: usual_before(hours.trailing_mae(hours.length_of(window)), hours.labelled_size - 1)
            for window in hours.model.windows
        }
        return {window: (float(usual.low[0]), float(usual.high[0])) for window, usual in ranges.items()}

    def _change(self, spell: Spell) -> Change:
        signal, time, (stretch, last) = spell.signal, self.hours.time, spell.latest
        start, end = start_of(spell), spell.end or len(signal.weights) - 1
        usual = usual_before(signal.plain[stretch], spell.noticed).median[(last - spell.noticed) % 24]
        rows, bias, overall_mae = signal.weights[start : end + 1].sum(), NAN, NAN
        if signal.errors is not None and rows >= self.hours.model.min_cell_rows:
            bias = signal.errors[start : end + 1].sum() / rows
            overall_mae = ratio(*(part[start : end + 1].sum() for part in self.hours.mae_parts))
        return Change(
            _subject(signal),
            since=time(start),
            noticed=time(spell.noticed + 1),
            ended=None if spell.end is None else time(spell.end + 1),
            score=spell.score,
            value=float(signal.plain[stretch, last]),
            usual=float(usual if signal.expected is None else signal.expected[stretch, last]),
            hours=STRETCHES[stretch],
            fading=spell.fading,
            broken=signal.broke is not None,
            absorbed=signal.broke is None and end - start > NEW_USUAL,
            bias=float(bias),
            overall_mae=float(overall_mae),
        )

    def _step(self, signal: Signal) -> datetime | None:
        hourly, weights = signal.values[HOURLY], signal.weights
        older = slice(max(min(len(weights) - self.hours.window, len(weights) // 4), 0))
        before, now = (
            weighted_mean(hourly[part], weights[part]) for part in (older, slice(-self.hours.window, None))
        )
        if not abs(now - before) > _CLEAR_STEP * median(signal.swings[DAILY]):
            return None
        return self.hours.time(
            step_start(np.sign(now - before) * (hourly - before), weights, abs(now - before))
        )
