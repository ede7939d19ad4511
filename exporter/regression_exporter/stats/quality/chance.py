"""How far chance alone may take a window's measure from the reference's."""

import math

import numpy as np

from ...data.arrays import where
from ...data.rows import Floats
from ...measures import Measure
from ...moments import Moments
from ..reference import PreparedReference
from .scored import Scored

_MARGIN = 2.33  # standard errors, for 1% by chance
_MARGIN_IF_DEPENDENT = 3.2  # the part of the variance that tau adds is estimated from few days, and is skewed
_NUDGE = 1e-6


def by_chance(measure: Measure, reference: PreparedReference, rows: int) -> float:
    """The badness that a window of so many rows passes once in 100 times, if nothing has changed.

    It goes by the reference's spread: the window's own grows with a fault, and would hide it.
    """
    then = reference.tamed.errors
    base, scatter = measure.badness(then[measure.key]), 1 / rows + 1 / then.rows_behind(measure)
    if measure.is_tolerance:
        tau = reference.term_tau(measure.terms[0], rows)
        return _share_by_chance(base, tau, tau * scatter * reference.summary.errors.unevenness)
    if measure.is_mean and not reference.settings.weight:
        tau = reference.term_tau(measure.terms[0], rows)
        return base + _margin(tau) * then.term(measure.terms[0]).stddev * math.sqrt(tau * scatter)
    tau = reference.tau(rows, _influence, measure)
    rise = _margin(tau) * reference.remember(_spread, measure) * math.sqrt(tau * scatter)
    # On a log scale, since squares and weights make a measure stray further up than down.
    return base * float(np.exp(rise / base)) if base else 0.0


def tail_is_real(window: Scored, reference: PreparedReference, size: float, rows: int) -> bool:
    """Whether more of the window's errors exceed that size than the reference and chance explain."""
    sides, then = (window, reference.scored), reference.summary.errors
    now, before = (Moments.mean_of(_beyond(side, size), side.weight).mean for side in sides)
    tau = reference.tau(rows, _beyond_in_reference, size)
    # The shares are of the rows at hand, which may be a sample. Their dependence is that of all rows.
    scatter = sum(1 / len(side) for side in sides) + (tau - 1) * (1 / rows + 1 / then.rows)
    return now > _share_by_chance(before, tau, scatter * then.unevenness)


def _margin(tau: float) -> float:
    return _MARGIN_IF_DEPENDENT - (_MARGIN_IF_DEPENDENT - _MARGIN) / tau


def _share_by_chance(share: float, tau: float, scatter: float) -> float:
    """On the arcsine scale, where even a share of none has a spread."""
    angle = math.asin(math.sqrt(min(max(share, 0), 1))) + _margin(tau) * math.sqrt(scatter) / 2
    return math.sin(min(angle, math.pi / 2)) ** 2


def _beyond(scored: Scored, size: float) -> Floats:
    return 1 - scored.at_most(scored.absolute_error, size)


def _beyond_in_reference(reference: PreparedReference, size: float) -> Floats:
    return _beyond(reference.scored, size)


def _influence(reference: PreparedReference, measure: Measure) -> Floats:
    """Each row's pull on the measure, which varies as the mean of these does. This is the delta method."""
    scored = reference.scored
    columns = [scored.term(name, reference.caps) for name in measure.terms]
    kept = where(~np.isnan(sum(columns)))
    weights = scored.weights(kept)
    moments = [Moments.of(column[kept], weights) for column in columns]

    def slope(place: int, nudged: Moments) -> float:
        return (
            measure.formula(*moments[:place], nudged, *moments[place + 1 :]) - measure.formula(*moments)
        ) / _NUDGE

    pull = np.zeros(moments[0].size)
    for place, (column, own) in enumerate(zip(columns, moments, strict=True)):
        if (spread := math.sqrt(own.variance)) > 0:
            distance = (column[kept] - own.mean) / spread
            pull += slope(place, own._replace(mean=own.mean + _NUDGE * spread)) * distance
            pull += slope(place, own._replace(squares=own.squares * (1 + _NUDGE))) * (distance * distance - 1)
    return pull if weights is None else pull * weights / weights.mean()


def _spread(reference: PreparedReference, measure: Measure) -> float:
    return Moments.of(_influence(reference, measure)).stddev
