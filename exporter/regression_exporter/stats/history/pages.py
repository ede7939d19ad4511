"""When a measure passed its limit, and whether the page on it still holds.

A page holds until the measure is well back within the limit, so that it does not flap. A measure that the
hourly sums cannot give, such as a quantile, has no hold and is dated by the MAE.
"""

import math
from datetime import datetime
from typing import NamedTuple

import numpy as np

from ...cached import cached
from ...data.rows import Floats, Mask
from ...data.sums import Errors
from ...measures import Measure
from ...moments import NAN, Moments
from ..results import WindowResult
from .hours import Hours
from .stretches import WEEK, known, median, step_start, trailing, weighted_mean

_RELEASE = 1 / 3  # of the way from a limit back to the reference, or to what is usual
_MOST_RELEASE = 0.1  # of the limit's own distance from perfect


class Page(NamedTuple):
    """One version's measure that is beyond its limit, or that was within the last week."""

    key: str
    since: datetime | None
    """None once it is over, or if it began before the history."""
    holds: bool


def page_of(result: WindowResult, hours: Hours) -> Page | None:
    pages = (_Course(result, result.measures[key], hours, result.version).page() for key in result.quality)
    return max(filter(None, pages), key=lambda page: page.holds, default=None)


class _Course:
    """One measure of one version or of all, through the hours."""

    def __init__(self, result: WindowResult, measure: Measure, hours: Hours, version: str | None) -> None:
        self._result, self._measure, self._hours, self._version = result, measure, hours, version
        self._judgement = result.quality[measure.key]

    @cached
    def _whole_history(self) -> Floats:
        return self._badness(self._hours.labelled_size)

    @cached
    def _release(self) -> float:
        measure, reference = self._measure, self._result.reference
        limit = measure.badness(self._judgement.threshold)
        base = measure.badness(reference.errors[measure.key] if reference else NAN)
        base = base if base < limit else median(self._whole_history)
        return limit - (min(_MOST_RELEASE * abs(limit), _RELEASE * (limit - base)) if base < limit else 0)

    def page(self) -> Page | None:
        key, degraded = self._measure.key, self._judgement.degraded
        if degraded:
            return Page(key, self._start(), holds=True)
        badness = self._badness(WEEK)
        if not self._beyond(badness).any():
            return None
        now = self._measure.badness(self._result.current.errors[key])
        holds = degraded is not None and now > self._release and self._first_beyond(badness) is not None
        return Page(key, self._start() if holds else None, holds)

    def _beyond(self, badness: Floats) -> Mask:
        """Which of the last windows paged. Chance takes one with fewer rows than this one further."""
        judgement, measure = self._judgement, self._measure
        if not len(badness):
            return np.empty(0, bool)
        rows = trailing(self._sums(measure.terms[0])[0], self._hours.window)[-len(badness) :]
        fewer = np.fmax(self._result.current.errors.rows_behind(measure) / rows, 1)
        unlucky = judgement.base + judgement.chance * np.sqrt(fewer)
        return badness > np.fmax(measure.badness(judgement.trigger), unlucky)

    def _first_beyond(self, badness: Floats) -> int | None:
        """The first window that paged since the last that was well within the limit, or had no verdict."""
        released = np.flatnonzero(~(badness > self._release)).max(initial=0)
        beyond = np.flatnonzero(self._beyond(badness)[released:])
        return int(released + beyond[0]) if len(beyond) else None

    def _sums(self, term: str) -> Floats:
        return self._hours.of_version(self._version, term)

    def _badness(self, hours: int) -> Floats:
        """Of the window that ends with each of the last hours. NaN for too few rows."""
        measure, window = self._measure, self._hours.window
        if not measure.is_made_of(self._hours.model.terms):
            return np.empty(0)
        windows = [
            np.array(
                [trailing(row[-hours - window :], window)[-hours:] for row in self._sums(term)]
            ).T.tolist()
            for term in measure.terms
        ]
        badness = []
        for sums in zip(*windows, strict=True):
            if sums[0][0] >= self._hours.model.min_rows:
                terms = {term: Moments.from_sums(*one) for term, one in zip(measure.terms, sums, strict=True)}
                badness.append(measure.badness(Errors(terms)[measure.key]))
            else:
                badness.append(NAN)
        return np.array(badness)

    def _start(self) -> datetime | None:
        measure, result = self._measure, self._result
        two_sided = measure.worse == "further from 0"
        term = measure.terms[0] if measure.is_mean or two_sided else "absolute"
        _, total, _, rows = self._sums(term)
        if not rows.any():
            return None
        sign = -1.0 if measure.is_tolerance else 1.0
        if two_sided:
            sign = math.copysign(1, result.current.errors.term(term).mean)
        hourly, window = sign * total / rows, self._hours.window
        first = self._first_beyond(self._whole_history)
        first = len(rows) - 1 if first is None else first
        parts = slice(max(first - window + 1, 0), first + 1), slice(first, first + window)
        then = np.fmax.reduce([weighted_mean(hourly[part], rows[part]) for part in parts])
        before = sign * result.reference.errors.term(term).mean if result.reference else NAN
        if not then > before:  # the good days stand in for a reference
            days = known(sign * trailing(total, 24) / trailing(rows, 24))
            before = float(np.quantile(days, 0.1)) if len(days) else NAN
        if not then > before:
            return None
        until, rows = first + window, rows * ~self._hours.ignored[: len(rows)]
        start = min(step_start(hourly[:until] - before, rows[:until], then - before), first)
        if self._version and not rows[:start].any() and self._hours.rows[:start].any():
            every = _Course(result, measure, self._hours, None)
            # The version may have taken the fault over. A measure that no sums give has no history.
            if every._beyond(every._whole_history)[start - 1 : start].any():
                return every._start()
        # At the very start of the history, it may have begun at any time before.
        return self._hours.time(start) if self._hours.rows[:start].any() else None
