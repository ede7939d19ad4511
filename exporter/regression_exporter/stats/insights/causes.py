"""Why MAE rose: the slices of the rows that carry the excess error."""

import math
from dataclasses import replace

import numpy as np

from ...config import Settings
from ...rows import Categories, Floats, Mask, Rows
from ..arrays import NAN, Moments, dot, ratio, spread_sample
from ..dependence import dependence_factor, run_length
from ..levels import MOST_LEVELS
from ..reference import PreparedReference
from ..results import Cause
from ..scored import Scored
from ..summary import Summary
from .search import Candidate, Sample, Search, dispersion
from .slices import Axis, LevelAxis, NumberAxis, Slice, describe, members

_MOST_CAUSES = 3
_SAMPLE_ROWS, _WIDE_SAMPLE_ROWS, _SAMPLE_CELLS = 20_000, 5_000, 2_000_000
_FEWEST_ROWS = 10
_LEAST_RISE = 1.05
_FIVE_PERCENT = 1.645  # standard errors, one-sided
_LEAST_SHARE = 0.1
_MARGIN = 3.0  # of evidence over cost; set by simulation


def find_causes(
    settings: Settings, current: Summary, scored: Scored, reference: PreparedReference
) -> tuple[Cause, ...]:
    if min(len(scored), len(reference.scored)) < max(settings.min_rows, 2 * _FEWEST_ROWS):
        return ()
    tau = reference.metric_tau("mae", current.errors.rows)
    if not _has_risen(current.errors.absolute, reference.summary.errors.absolute, tau):
        return ()

    now, before = _samples(settings, scored, reference)
    causes: list[Cause] = []
    while now.slots and len(causes) < _MOST_CAUSES:
        search = Search(now, before, max(settings.min_cell_rows, _FEWEST_ROWS))
        densities = len(now.rows) / current.errors.rows, len(before.rows) / reference.summary.errors.rows
        found = next((one for one in search.candidates() if _beyond_chance(one, search, *densities)), None)
        if found is None:
            break
        cause = _measure(found.conditions, current, scored, reference)
        # What is left is searched afresh, so that the next cause is not this one in other words.
        now, before = (
            side.take(np.flatnonzero(~members(found.conditions, side.rows))) for side in (now, before)
        )
        if cause.share_of_rise >= _LEAST_SHARE:
            causes.append(cause)
        else:
            break
        if not _has_risen(Moments.of(now.absolute_error), Moments.of(before.absolute_error), tau):
            break
    return tuple(sorted(causes, key=lambda cause: -cause.share_of_rise))


def _has_risen(now: Moments, before: Moments, tau: float) -> bool:
    if not (now.size and before.size):
        return False
    chance = _FIVE_PERCENT * before.stddev * math.sqrt(tau * (1 / now.size + 1 / before.size))
    return math.inf > now.mean > max(before.mean * _LEAST_RISE, before.mean + chance)


def _samples(settings: Settings, scored: Scored, reference: PreparedReference) -> tuple[Sample, Sample]:
    """The reference alone places the cut points, so that they stay put while the window moves."""
    columns = dict.fromkeys((*settings.features.categorical, *settings.segments))
    width = len(columns) + len(settings.features.numeric)
    size = min(_SAMPLE_ROWS, max(_WIDE_SAMPLE_ROWS, _SAMPLE_CELLS // max(width, 1)))

    def sample(side: Scored) -> Sample:
        kept = spread_sample(len(side), size)
        positions = kept if isinstance(side.selection, slice) else side.selection[kept]
        return Sample(replace(side.rows, ids=None).take(positions), side.absolute_error[kept], {})

    def prepared() -> tuple[Sample, list[str]]:
        usual = sample(reference.scored)
        axes = [NumberAxis.of(name, usual.rows.numbers[name]) for name in settings.features.numeric]
        named = [name for name in columns if not _like_an_id(reference.scored.rows.categories[name])]
        return replace(usual, slots={axis: axis.slots(usual.rows) for axis in axes}), named

    before, named = reference.remember("cause sample", prepared)
    now = sample(scored)
    levels: list[Axis] = [
        _level_axis(name, now.rows) for name in named if not _like_an_id(scored.rows.categories[name])
    ]
    return (
        replace(now, slots={axis: axis.slots(now.rows) for axis in (*levels, *before.slots)}),
        replace(before, slots=before.slots | {axis: axis.slots(before.rows) for axis in levels}),
    )


def _like_an_id(values: Categories) -> bool:
    return len(values.levels) > MOST_LEVELS and int(np.count_nonzero(values.counts())) > MOST_LEVELS


def _level_axis(name: str, rows: Rows) -> LevelAxis:
    values = rows.categories[name]
    return LevelAxis(name, tuple(values.levels[code] for code in np.flatnonzero(values.counts())))


def _beyond_chance(candidate: Candidate, search: Search, density: float, usual_density: float) -> bool:
    """The search took rows as independent and alike. This allows for the slice's own spread and timing."""
    now, before = search.now, search.before
    inside, was_inside = (members(candidate.conditions, side.rows) for side in (now, before))
    evidence = float(candidate.contrast(now.split(inside), before.split(was_inside))[0])
    residuals, usual = _residuals(now.errors, inside), _residuals(before.errors, was_inside)
    spread = max(dispersion(part + 1) for part in (residuals[inside], residuals[~inside], usual))

    def usual_tau(series: Floats) -> float:
        """A thinner sample has fewer neighbours to resemble."""
        if before.rows.time is None:
            return 1.0
        length = run_length(round(len(inside) * usual_density / density), len(series))
        return 1 + (dependence_factor(series, length) - 1) * density / usual_density

    # A slice may have good and bad spells of its own. The window cannot show that: a fault's onset is one.
    tau = usual_tau(usual * (was_inside - was_inside.mean()))
    if now.rows.time is not None:
        # Spells that all rows share count as far as the slice's rows come together in time.
        shared = max(usual_tau(usual), dependence_factor(residuals, len(residuals) // 10))
        centred = inside - inside.mean()
        tau = max(tau, 1 + (shared - 1) * dot(centred[1:], centred[:-1]) / dot(centred, centred))
    return evidence / spread / tau >= candidate.cost + _MARGIN


def _residuals(errors: Floats, inside: Mask) -> Floats:
    """Relative to the mean of the row's own part."""
    part = inside.astype(np.intp)
    means = np.bincount(part, errors) / np.maximum(np.bincount(part), 1)
    residuals: Floats = errors / means[part] - 1
    return residuals


def _measure(conditions: Slice, current: Summary, scored: Scored, reference: PreparedReference) -> Cause:
    """On all the rows at hand. The share is the slice's mix and rate effects together, as for a segment."""

    def totals(side: Scored) -> tuple[int, float, float]:
        inside = members(conditions, side.rows)[side.selection]
        return int(np.count_nonzero(inside)), dot(side.absolute_error, inside), side.absolute_error.mean()

    rows, error, mae = totals(scored)
    usual_rows, usual_error, usual_mae = reference.remember(conditions, lambda: totals(reference.scored))
    excess = (error - rows * usual_mae) / len(scored)
    usual_excess = (usual_error - usual_rows * usual_mae) / len(reference.scored)
    return Cause(
        describe(conditions),
        share_of_rise=min(ratio(excess - usual_excess, max(mae - usual_mae, 0)), 1.0),
        rows=round(rows * current.errors.rows / len(scored)),
        mae=error / rows,
        reference_mae=usual_error / usual_rows if usual_rows >= reference.settings.min_cell_rows else NAN,
    )
