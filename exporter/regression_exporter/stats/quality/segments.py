"""Errors per segment, beside the reference's, with a verdict and each one's part in the change of MAE."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import fdtrc, ndtr

from ... import limits
from ...config import Settings
from ...data.arrays import holm
from ...data.levels import OTHER, label
from ...data.rows import MISSING, Floats
from ...data.sums import Errors, SegmentTable
from ...moments import NAN, ratio
from ..reference import PreparedReference
from ..summary import Summary
from .verdicts import never_falsely_green

_USUAL_RISE = 1.25
# Stricter than for the whole: with many segments, one of them will have a dependence that the reference hid.
_SIGNIFICANCE = 0.001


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


def measure_segments(
    settings: Settings, current: Summary, reference: PreparedReference | None, *, judged: bool, mature: bool
) -> dict[str, dict[str, Segment]]:
    """By column, then by label, largest first. `judged` says whether the reference may give verdicts."""
    segments: dict[str, dict[str, Segment]] = {}
    p_values: dict[tuple[str, str], float] = {}
    for column, table in current.segment_tables.items():
        levels = _largest(table, settings.min_cell_rows)
        now = _pooled(table, levels)
        before = _pooled(reference.summary.segment_tables[column], levels) if reference else {}
        segments[column] = {
            name: _with_effects(Segment(*sums, *before.get(name, (0, None))), current, reference)
            for name, sums in now.items()
            if sums[0] or (name in before and before[name][0])
        }
        for level in levels:
            segment = segments[column][label(level)]
            p_values[column, label(level)] = _p_value(
                settings, segment, column, level, reference if judged else None
            )

    adjusted = holm(np.array(list(p_values.values())))
    for (column, name), p_value in zip(p_values, adjusted.tolist(), strict=True):
        if not math.isnan(p_value):
            segment = segments[column][name]
            ripe = mature and _labels_keep_up(segment, current)
            segments[column][name] = replace(
                segment, degraded=never_falsely_green(p_value <= _SIGNIFICANCE, mature=ripe)
            )
    return segments


def _labels_keep_up(segment: Segment, current: Summary) -> bool:
    """One segment's labels can stop while the whole looks covered."""
    scored, rows = (
        (segment.reference.rows, segment.reference_rows)
        if segment.reference
        else (current.errors.rows, current.counts.rows)
    )
    return not segment.current.rows / segment.rows < 0.5 * ratio(scored, rows)


def _largest(table: SegmentTable, min_cell_rows: int) -> list[str | None]:
    rows = table.rows[:-1]
    order = np.argsort(-rows, kind="stable")[: limits.SEGMENTS]
    return [table.levels[index] for index in order if rows[index] >= min_cell_rows]


def _pooled(table: SegmentTable, levels: list[str | None]) -> dict[str, tuple[int, Errors]]:
    """The rows and errors of the given levels, and of all the rest as one."""
    wanted = set(levels)
    positions = {level: [index] for index, level in enumerate(table.levels) if level in wanted}
    rest = np.delete(np.arange(len(table.rows)), [index for [index] in positions.values()])
    pooled = {label(level): table.pooled(positions.get(level, [])) for level in levels}
    return pooled | {OTHER: table.pooled(rest.tolist())}


def _with_effects(segment: Segment, current: Summary, reference: PreparedReference | None) -> Segment:
    """Over a column's segments, the two effects add up to the change in MAE."""
    if not (reference and segment.reference and current.errors.rows and reference.summary.errors.rows):
        return segment
    now, before, overall = segment.current, segment.reference, reference.summary.errors
    share = now.rows / current.errors.rows
    # A segment that the reference lacks has no rate to have changed: all of it is mix.
    usual = before.mae if before.rows else now.mae
    if math.isnan(usual):
        return replace(segment, mix_effect=0.0, rate_effect=0.0)
    return replace(
        segment,
        mix_effect=(share - before.rows / overall.rows) * (usual - overall.mae),
        rate_effect=share * (now.mae - usual) if now.rows else 0.0,
    )


def _p_value(
    settings: Settings, segment: Segment, column: str, level: str | None, reference: PreparedReference | None
) -> float:
    """Of so high an MAE by chance; 1 within the limit, and NaN where no verdict can be given."""
    limit, now, before = settings.thresholds.limits().get("mae"), segment.current, segment.reference
    if limit is None or (n := now.rows) < settings.min_rows:
        return NAN
    if not (reference and before and before.rows >= settings.min_rows):
        return NAN if limit.value is None else _p_value_over(limit.value, now)

    # A segment that was always above a fixed limit has not degraded until it rises further.
    threshold = before.mae * (limit.relative or _USUAL_RISE)
    if limit.value is not None and before.mae <= limit.value:
        threshold = limit.value
    if now.mae <= threshold:
        return 1.0
    if not (variance := before.term("absolute").stddev ** 2) > 0:
        return 0.0
    tau = reference.tau(n, _absolute_errors, column, level)
    # A mean of few absolute errors is skewed. Taken as gamma, the ratio of two such means follows F.
    freedom = 2 * before.mae * before.mae / variance / tau
    return float(fdtrc(freedom * n, freedom * before.rows, now.mae / before.mae))


def _p_value_over(limit: float, now: Errors) -> float:
    if now.mae <= limit:
        return 1.0
    error = now.term("absolute").stddev / math.sqrt(now.rows)
    return float(ndtr((limit - now.mae) / error)) if error > 0 else 0.0


def _absolute_errors(reference: PreparedReference, column: str, level: str | None) -> Floats:
    scored = reference.scored
    values = scored.rows.categories[column]
    code = MISSING if level is None else values.levels.index(level) if level in values.levels else MISSING - 1
    errors: Floats = scored.absolute_error[values.codes[scored.selection] == code]
    return errors
