"""Why MAE rose: the slices of the rows that carry the excess error."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from ....data.rows import Mask
from ....moments import NAN, Moments, ratio
from ...comparison import Comparison
from ...quality.scored import Scored
from ...reference import PreparedReference
from ...results import Cause
from ...summary import Summary
from .search import Search
from .slices import Slice, describe, members
from .slotted import Part, Slotted, samples

_MOST_CAUSES = 3
_FEWEST_ROWS = 10
_LEAST_RISE = 1.05
_FIVE_PERCENT = 1.645  # standard errors, one-sided
_LEAST_SHARE = 0.1
_SAME_ROWS = 0.75  # a slice that holds more of an earlier cause is that cause in wider words


def find_causes(sides: Comparison) -> tuple[Cause, ...]:
    settings, current, scored, reference = sides.settings, sides.current, sides.scored, sides.yardstick
    if reference is None or min(len(scored), len(reference.scored)) < settings.min_rows:
        return ()
    if not _has_risen(current.errors.term("absolute"), reference.summary.errors.term("absolute")):
        return ()
    now, before = samples(scored, current.errors.rows, reference)
    causes: list[Cause] = []
    named: list[Mask] = []
    for parts in islice(_standing_out(now, before, max(settings.min_cell_rows, _FEWEST_ROWS)), _MOST_CAUSES):
        inside = now.holds(parts)
        if any(inside[earlier].mean() > _SAME_ROWS for earlier in named):
            continue
        conditions = tuple(axis.condition(start, stop) for axis, start, stop in parts)
        if (cause := _measure(conditions, current, scored, reference)).share_of_rise >= _LEAST_SHARE:
            causes.append(cause)
            named.append(inside)
    return tuple(sorted(causes, key=lambda cause: -cause.share_of_rise))


def _standing_out(now: Slotted, before: Slotted, fewest_rows: int) -> Iterator[tuple[Part, ...]]:
    """Each among the rows that the earlier ones leave, for as long as those have a rise to explain."""
    while parts := Search(now, before, fewest_rows).best():
        yield parts
        now, before = (side.where(~side.holds(parts), side.slots) for side in (now, before))
        if not _has_risen(*(Moments.of(np.abs(side.signed_error)) for side in (now, before))):
            return


def _has_risen(now: Moments, before: Moments) -> bool:
    """Only spares a search that would find nothing worth naming: the search has its own guards."""
    if not (now.size and before.size):
        return False
    chance = _FIVE_PERCENT * before.stddev * math.sqrt(1 / now.size + 1 / before.size)
    return math.inf > now.mean > max(before.mean * _LEAST_RISE, before.mean + chance)


def _measure(conditions: Slice, current: Summary, scored: Scored, reference: PreparedReference) -> Cause:
    """On all the rows at hand. The share is the slice's mix and rate effects together, as for a segment."""
    (now, whole), (then, before) = (
        _totals(scored, conditions),
        reference.remember(_reference_totals, conditions),
    )
    excess, reference_excess = (
        (part.mean - before.mean) * part.weight / side.weight if part.weight else 0.0
        for part, side in ((now, whole), (then, before))
    )
    return Cause(
        describe(conditions),
        share_of_rise=min(ratio(excess - reference_excess, max(whole.mean - before.mean, 0)), 1.0),
        rows=round(now.size * current.errors.rows / len(scored)),
        mae=now.mean,
        reference_mae=then.mean if then.size >= reference.settings.min_cell_rows else NAN,
    )


def _totals(side: Scored, conditions: Slice) -> tuple[Moments, Moments]:
    """The absolute errors of the slice, and of the whole side."""
    inside, errors = np.flatnonzero(members(conditions, side.rows)[side.selection]), side.absolute_error
    return Moments.mean_of(errors[inside], side.weights(inside)), Moments.mean_of(errors, side.weight)


def _reference_totals(reference: PreparedReference, conditions: Slice) -> tuple[Moments, Moments]:
    return _totals(reference.scored, conditions)
