"""Errors per segment, beside the reference's, with a verdict and each one's part in the change of MAE."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc, ndtr

from ... import limits
from ...data.arrays import holm
from ...data.levels import OTHER, label
from ...data.periods import HOUR_MICROS
from ...data.rows import MADE, Floats, Selection
from ...data.sums import Errors, SegmentTable
from ...moments import NAN, Moments, ratio
from ...words import natural_order
from ..comparison import Comparison, Reason
from ..reference import PreparedReference
from .verdicts import unless_doubted

_USUAL_RISE, _NEARLY_TIED = 1.25, 0.8
# Stricter than for the whole: with many segments, one of them will have a dependence that the reference hid.
_SIGNIFICANCE = 0.001
_NORMAL_SPREAD = math.pi / 2 - 1  # the variance of the size of a normal error, over its squared mean
_HOURS = 2**27  # more than there are up to the year 9999, so that two hours fit in one number
_Level = str | None


@dataclass(frozen=True)
class Segment:
    rows: int
    """In the quality window, scored or not."""
    current: Errors
    reference_rows: int = 0
    reference: Errors | None = None
    degraded: bool | None = None
    mix_effect: float = NAN
    """The change in overall MAE that comes from this segment's share of the traffic."""
    rate_effect: float = NAN
    """The change in overall MAE that comes from this segment's own errors."""
    error_share: float = NAN
    """Its part of the window's total absolute error."""


ByColumn = dict[str, dict[str, Segment]]
"""By column, then by label."""


class Segments(NamedTuple):
    named: ByColumn
    """In natural order, and then the rest."""
    worst: ByColumn
    """Largest part of the error first."""
    degraded: dict[str, int | None]
    """By column, how many have degraded, named or not. None where there is no verdict."""


def measure_segments(sides: Comparison, doubt: Reason | None) -> Segments:
    """Every segment is judged. The worst degraded ones and the largest are named, and the rest pooled."""
    p_values = {
        (column, level): p
        for column in sides.settings.segments
        for level, p in _p_values(sides, column).items()
    }
    adjusted = holm(np.array(list(p_values.values())))
    verdicts: dict[str, dict[_Level, bool]] = {column: {} for column in sides.settings.segments}
    for (column, level), p_value in zip(p_values, adjusted.tolist(), strict=True):
        verdicts[column][level] = p_value <= _SIGNIFICANCE
    counts = {column: sum(judged.values()) for column, judged in verdicts.items()}
    named, worst, fewest = {}, {}, sides.settings.min_cell_rows
    for column, judged in verdicts.items():
        table = sides.current.totals.segments[column]
        named[column] = _segments(sides, column, _worth_naming(table, judged, fewest), judged, doubt)
        if levels := _worst(table, fewest):
            worst[column] = _segments(sides, column, levels, judged, doubt)
            worst[column].pop(OTHER, None)
    degraded = {column: n if n or (verdicts[column] and not doubt) else None for column, n in counts.items()}
    return Segments(named, worst, degraded)


def _segments(
    sides: Comparison, column: str, levels: list[_Level], verdicts: dict[_Level, bool], doubt: Reason | None
) -> dict[str, Segment]:
    whole, now = sides.current.errors, _pooled(sides.current.totals.segments[column], levels)
    then = _pooled(sides.reference.summary.totals.segments[column], levels) if sides.reference else {}
    by_label = {label(level): verdicts.get(level) for level in levels}
    segments = {}
    for name, (rows, errors) in now.items():
        reference_rows, reference = then.get(name, (0, None))
        if rows or reference_rows:
            lagging = _labels_lag(
                sides, ratio(errors.rows, rows), ratio(reference.rows, reference_rows) if reference else NAN
            )
            degraded = unless_doubted(by_label.get(name), "labels_immature" if lagging else doubt)
            effects = _effects(sides, errors, reference)
            share = ratio(errors.mae * errors.weight, whole.mae * whole.weight)
            segments[name] = Segment(rows, errors, reference_rows, reference, degraded, *effects, share)
    return segments


def _labels_lag(sides: Comparison, scored_share: float, in_reference: float) -> bool:
    """One segment's labels can stop while the whole looks covered."""
    expected = ratio(sides.current.errors.rows, sides.current.counts.rows)
    if sides.other_time and in_reference > 0:
        expected = in_reference
    return scored_share < 0.5 * expected


def _worth_naming(table: SegmentTable, verdicts: dict[_Level, bool], min_cell_rows: int) -> list[_Level]:
    large = np.flatnonzero(table.rows[:-1] >= min_cell_rows)
    rows, volume = table.rows[large], table.totals("absolute_actual")[large]
    order = np.lexsort([-volume, -rows])
    if len(rows) > limits.SEGMENTS and rows[order[limits.SEGMENTS]] >= _NEARLY_TIED * rows.max():
        # Where so many tie, as series of forecasts do, a row more or less says nothing of size.
        order = np.lexsort([-rows, -volume])
    by_size = large[order].tolist()
    degraded = [at for at in by_size if verdicts.get(table.levels[at])] if any(verdicts.values()) else []
    worst = sorted(degraded, key=lambda at: -table.term(at, "absolute").mean)[: limits.DEGRADED_SEGMENTS]
    named = list(dict.fromkeys([*worst, *by_size[: limits.SEGMENTS]]))[: limits.SEGMENTS]
    return sorted(
        (table.levels[at] for at in sorted(named)), key=lambda one: (one is None, natural_order(one or ""))
    )


def _worst(table: SegmentTable, min_cell_rows: int) -> list[_Level]:
    """The levels with most error in all, if there are too many to see that at a glance."""
    large = np.flatnonzero(table.scored_rows[:-1] >= min_cell_rows)
    order = np.argsort(-table.totals("absolute")[large], kind="stable")[: limits.WORST_SEGMENTS]
    return [table.levels[at] for at in large[order]] if len(large) > len(order) else []


def _pooled(table: SegmentTable, levels: list[_Level]) -> dict[str, tuple[int, Errors]]:
    """The rows and errors of the given levels, and of all the rest as one."""
    positions = {level: [table.positions[level]] for level in levels if level in table.positions}
    rest = np.delete(np.arange(len(table.rows)), [index for [index] in positions.values()])
    pooled = {label(level): table.pooled(positions.get(level, [])) for level in levels}
    return pooled | {OTHER: table.pooled(rest.tolist())}


def _effects(sides: Comparison, now: Errors, then: Errors | None) -> tuple[float, float]:
    """The mix and the rate effect. Over a column's segments, they add up to the change in MAE."""
    whole = sides.current.errors
    if not (sides.reference and then and whole.weight and sides.reference.summary.errors.weight):
        return NAN, NAN
    overall, share = sides.reference.summary.errors, now.weight / whole.weight
    # A segment that the reference lacks has no rate to have changed: all of it is mix.
    rate = then.mae if then.weight else now.mae
    if math.isnan(rate):
        return 0.0, 0.0
    mix = (share - then.weight / overall.weight) * (rate - overall.mae)
    return mix, share * (now.mae - rate) if now.weight else 0.0


def _p_values(sides: Comparison, column: str) -> dict[_Level, float]:
    """For each segment that can be judged, the chance of so high an MAE; 1 within the limit."""
    limit, min_rows = sides.settings.thresholds.limits().get("mae"), sides.settings.min_rows
    if limit is None:
        return {}
    reference, fixed, rise = sides.yardstick, limit.value, limit.relative or _USUAL_RISE
    table, raw = sides.tamed.segments[column], sides.current.totals.segments[column]
    known = reference.tamed.segments[column] if reference else None
    whole = reference.tamed.errors.term("absolute") if reference else Moments()
    p_values = {}
    for at in np.flatnonzero(table.scored_rows[:-1] >= min_rows).tolist():
        level, now = table.levels[at], table.term(at, "absolute")
        if not now.weight:
            continue
        uneven = raw.pooled([raw.positions[level]])[1].unevenness if sides.settings.weight else 1.0
        then = (
            known.term(known.positions[level], "absolute")
            if known and level in known.positions
            else Moments()
        )
        if reference and then.size >= min_rows and then.weight:
            # A segment that was always above a fixed limit has not degraded until it rises further.
            threshold = fixed if fixed is not None and then.mean <= fixed else then.mean * rise
            p_values[level] = 1.0
            if now.mean > threshold:
                runs = reference.remember(_runs, column, level)
                # One sale multiplies the MAE of a series that hardly sells, so it must pass the whole's too.
                if runs == 1 or now.mean > whole.mean:
                    tau = reference.tau(now.size, _of_level, column, level)
                    p_values[level] = _p_value(now, then, uneven * tau, runs)
        elif fixed is not None:
            p_values[level] = _p_value_over(fixed, raw.term(raw.positions[level], "absolute"), uneven)
        elif reference and whole.size >= min_rows:
            # A new segment is judged against the whole, unless its few earlier rows were as hard.
            within = now.mean <= rise * max(
                whole.mean, then.mean if then.size >= sides.settings.min_cell_rows else 0
            )
            p_values[level] = 1.0
            if not within:
                tau = reference.term_tau("absolute", now.size)
                p_values[level] = _p_value(now, whole, uneven * tau, reference.remember(_runs, None, None))
    return p_values


def _p_value(now: Moments, then: Moments, tau: float, runs: float) -> float:
    """A mean of few absolute errors is skewed. Taken as gamma, the ratio of two such means follows F."""
    if not (variance := then.stddev * then.stddev) > 0:
        return 0.0
    spread = variance / (then.mean * then.mean)
    if runs > 1:  # among hundreds of series with a few dozen actuals each, some will have looked too calm
        spread, tau = max(spread, _NORMAL_SPREAD), max(tau, runs)
    freedom = 2 / spread / tau
    return float(np.nan_to_num(fdtrc(freedom * now.size, freedom * then.size, now.mean / then.mean)))


def _runs(reference: PreparedReference, column: str | None, level: _Level) -> float:
    """How many runs of forecasts share each actual: in one segment, or with no column, in all rows."""
    rows = reference.data.quality.rows
    if not reference.settings.shares_actuals or rows.time is None or MADE not in rows.numbers:
        return 1.0
    own: Selection = slice(None)
    if column and not reference.data.quality.totals:  # a sample holds too few of one series' runs
        values = rows.categories[column]
        own = np.flatnonzero(values.codes == (None, *values.levels).index(level) - 1)
    times, hours = rows.time[own] // HOUR_MICROS, rows.numbers[MADE][own] // HOUR_MICROS
    return len(np.unique(times * _HOURS + hours)) / len(np.unique(times))


def _p_value_over(limit: float, now: Moments, unevenness: float) -> float:
    if now.mean <= limit:
        return 1.0
    error = now.stddev * math.sqrt(unevenness / now.size)
    return float(ndtr((limit - now.mean) / error)) if 0 < error < math.inf else 0.0


def _of_level(reference: PreparedReference, column: str, level: _Level) -> Floats:
    return reference.remember(_by_level, column).get(level, np.empty(0))


def _by_level(reference: PreparedReference, column: str) -> dict[_Level, Floats]:
    """The reference's absolute errors, each level's in their order in time."""
    scored = reference.scored
    values = scored.rows.categories[column].take(scored.selection)
    errors = scored.term("absolute", reference.caps)[np.argsort(values.codes, kind="stable")]
    ends = np.cumsum(np.bincount(np.add(values.codes, 1, dtype=np.intp)))
    return dict(zip((None, *values.levels), np.split(errors, ends[:-1]), strict=False))
