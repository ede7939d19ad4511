"""Whether quality has degraded, and why a verdict that is due cannot be given."""

import math
from typing import Literal, NamedTuple

from scipy.special import betainc

from ...config import Settings
from ...config.criteria import Limit
from ...data.rows import Floats
from ...measures import MEASURES, Measure
from ...moments import NAN, ratio
from ..dependence import dependence_factor
from ..drift.verdicts import ColumnDrift
from ..reference import PreparedReference
from ..summary import Summary
from .forecasts import interval_hits

Reason = Literal[
    "too_few_rows",
    "labels_immature",
    "predictions_missing",
    "empty_reference",
    "small_reference",
    "undefined_metric",
]
SIGNIFICANCE = 0.01
_MARGIN = 2.33  # standard errors, for 1% by chance
_MARGIN_IF_DEPENDENT = 3.2  # the part of the variance that tau adds is estimated from few days, and is skewed
_COVERAGE_SHARE, _PREDICTED_SHARE = 0.8, 0.5
_MISS_FACTOR = 1.5  # an interval may miss this many times as often as it promises


class Judgement(NamedTuple):
    """One number's limit, and the verdict against it."""

    threshold: float = NAN
    degraded: bool | None = None
    """None where there is no verdict."""


def labels_mature(settings: Settings, current: Summary, reference: PreparedReference | None) -> bool:
    needed = settings.min_label_coverage
    if needed is None:
        usual = reference.summary.counts.label_coverage if reference else NAN
        needed = _COVERAGE_SHARE * (usual if usual > 0 else 1)
    return current.counts.label_coverage >= needed or math.isclose(current.counts.label_coverage, needed)


def _predictions_missing(current: Summary, reference: PreparedReference | None) -> bool:
    """A model that has stopped answering for most rows is not well, however good the rest are."""
    usual = ratio(reference.summary.errors.rows, reference.summary.counts.labelled) if reference else NAN
    return ratio(current.errors.rows, current.counts.labelled) < _PREDICTED_SHARE * (
        usual if usual > 0 else 1
    )


def never_falsely_green(degraded: bool, *, mature: bool) -> bool | None:
    """Early labels are a biased sample: they can show a fault, but not its absence."""
    return True if degraded else (False if mature else None)


def quality_verdicts(
    settings: Settings, current: Summary, reference: PreparedReference | None, *, mature: bool
) -> dict[str, Judgement]:
    """`reference` is None where there is none to judge by."""
    if not settings.scores:
        return {}
    verdicts, complete = {}, mature and not _predictions_missing(current, reference)
    for key, limit in settings.thresholds.limits(with_reference=reference is not None).items():
        threshold, degraded = _judge(MEASURES[key], limit, current, reference, settings.min_rows)
        verdicts[key] = Judgement(
            threshold, None if degraded is None else never_falsely_green(degraded, mature=complete)
        )
    return verdicts


def _judge(
    measure: Measure, limit: Limit, current: Summary, reference: PreparedReference | None, min_rows: int
) -> Judgement:
    value, n = current.errors[measure.key], current.errors.rows_behind(measure.key)
    known = n >= min_rows and not math.isnan(value)
    if limit.value is not None:
        return Judgement(
            limit.value, measure.badness(value) > measure.badness(limit.value) if known else None
        )
    assert reference and limit.relative
    errors = reference.summary.errors
    base, m = errors[measure.key], errors.rows_behind(measure.key)
    threshold = base * limit.relative
    if not known or m < min_rows or math.isnan(base):
        return Judgement(threshold)
    chance = 0.0
    if measure.is_mean:
        # The reference's spread: the window's own grows with the fault, and would hide it.
        tau = reference.term_tau(measure.terms[0], n)
        margin = _MARGIN_IF_DEPENDENT - (_MARGIN_IF_DEPENDENT - _MARGIN) / tau
        chance = margin * errors.term(measure.terms[0]).stddev * math.sqrt(tau * (1 / n + 1 / m))
    return Judgement(threshold, value > threshold and not value - base <= chance)


def interval_verdict(
    settings: Settings, current: Summary, reference: PreparedReference | None, *, mature: bool
) -> Judgement | None:
    """Whether the predicted interval holds clearly fewer actuals than it promises."""
    if settings.prediction_interval is None or current.interval is None:
        return None
    promised, (n, coverage, _) = settings.prediction_interval.coverage, current.interval
    threshold = max(1 - _MISS_FACTOR * (1 - promised), promised / _MISS_FACTOR)
    if n < settings.min_rows:
        return Judgement(threshold)
    if reference and reference.summary.interval and reference.data.quality.rows.time is not None:
        tau = reference.tau(n, _interval_hits)
    elif current.data.quality.rows.time is not None:
        # Intervals need no reference. The window's own order costs power only for a fault that began in it.
        tau = dependence_factor(interval_hits(current.data.quality.rows, settings)[0], n // 10)
    else:
        tau = 1.0
    # The binomial tail, on the effective number of rows.
    hits, misses = coverage * n / tau, (1 - coverage) * n / tau
    degraded = coverage < threshold and betainc(misses, hits + 1, 1 - promised) <= SIGNIFICANCE
    return Judgement(threshold, never_falsely_green(bool(degraded), mature=mature))


def _interval_hits(reference: PreparedReference) -> Floats:
    return interval_hits(reference.data.quality.rows, reference.settings)[0]


def quality_unavailable(
    settings: Settings,
    verdicts: dict[str, Judgement],
    current: Summary,
    reference: PreparedReference | None,
    *,
    mature: bool,
) -> Reason | None:
    missing = [key for key, verdict in verdicts.items() if verdict.degraded is None]
    if not missing:
        return None
    relative = any(getattr(settings.thresholds, key).relative for key in missing)
    if reference and relative and (reason := _short_reference(reference.summary.errors.rows, settings)):
        return reason
    if current.counts.rows >= settings.min_rows and not mature:
        return "labels_immature"
    if current.counts.labelled >= settings.min_rows and _predictions_missing(current, reference):
        return "predictions_missing"
    return "too_few_rows" if current.errors.rows < settings.min_rows else "undefined_metric"


def drift_unavailable(
    settings: Settings, drift: dict[str, ColumnDrift], reference: PreparedReference
) -> Reason | None:
    tested = {name: column for name, column in drift.items() if column.test}
    if any(column.detected is not None for column in tested.values()):
        return None
    if reason := _short_reference(max(reference.columns[name].column.size for name in tested), settings):
        return reason
    return (
        "labels_immature" if any(column.crossed is not None for column in tested.values()) else "too_few_rows"
    )


def _short_reference(rows: int, settings: Settings) -> Reason | None:
    if rows >= settings.min_rows:
        return None
    return "small_reference" if rows else "empty_reference"
