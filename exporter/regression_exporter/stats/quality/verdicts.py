"""Whether quality has degraded, and the doubts that keep a verdict from being clean."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from ...config import ALL
from ...config.criteria import Limit
from ...data.dataset import Dataset
from ...data.rows import Floats
from ...measures import Measure
from ...moments import NAN, ratio
from ..comparison import Comparison, Reason
from ..dependence import dependence_factor
from ..reference import PreparedReference
from .chance import by_chance, tail_is_real
from .forecasts import interval_hits
from .scored import Scored

SIGNIFICANCE = 0.01
_COVERAGE_SHARE, _PREDICTED_SHARE = 0.8, 0.5
_DROPPED_SHARE, _MOST_REPEATS = 0.2, 2 / 3
_TOO_SMALL, _MORE_EXACT = 0.1, 0.25  # of the reference's error; more of the rows than in the reference
_ROUNDING = 1e-5  # of the actuals' spread: an error this small is a copy's, stored in another type
_MISS_FACTOR = 1.5  # an interval may miss this many times as often as it promises
OF_A_CONSTANT = 1.5  # times its RMSE


class Judgement(NamedTuple):
    """One number's limit, and the verdict against it."""

    threshold: float = NAN
    degraded: bool | None = None
    """None where there is no verdict."""
    trigger: float = NAN
    """The limit, or the further value that chance alone would not reach."""
    base: float = NAN
    """For a relative limit, the badness that it is a multiple of."""
    chance: float = NAN
    """And how far above that chance alone may take these rows."""


def unless_doubted(degraded: bool | None, doubt: Reason | None) -> bool | None:
    """Rows that are in doubt can show a fault, but not its absence."""
    return None if doubt and not degraded else degraded


def doubt_of(sides: Comparison) -> Reason | None:
    """Why the window's errors may flatter the model."""
    if rows_dropped(sides):
        return "rows_dropped"
    if not labels_mature(sides):
        return "labels_immature"
    if _predictions_missing(sides):
        return "predictions_missing"
    return "errors_too_small" if _errors_too_small(sides) else None


def labels_mature(sides: Comparison) -> bool:
    """Whether enough labels are in. Early ones are a biased sample."""
    if sides.settings.label_clock:
        return True
    needed, coverage = sides.settings.min_label_coverage, sides.current.counts.label_coverage
    if needed is None:
        then = sides.other_time.summary.counts.label_coverage if sides.other_time else NAN
        needed = _COVERAGE_SHARE * (then if then > 0 else 1)
    return coverage >= needed or math.isclose(coverage, needed)


def rows_dropped(sides: Comparison) -> bool:
    """Whether many rows were left out for their time or their id. Rows that are logged twice are no loss."""
    then = _repeated_share(sides.other_time.data.quality) if sides.other_time else NAN

    def dropped(dataset: Dataset) -> bool:
        repeated, rows = _repeated_share(dataset), dataset.size + dataset.duplicates
        lost = max(dataset.repeats_of_one_id, (repeated - then) * rows) + dataset.unreadable_times
        return repeated > _MOST_REPEATS or ratio(lost, rows + dataset.unreadable_times) >= _DROPPED_SHARE

    return sides.version != ALL and any(map(dropped, sides.current.data))


def _repeated_share(dataset: Dataset) -> float:
    return ratio(dataset.duplicates, dataset.size + dataset.duplicates)


def _predictions_missing(sides: Comparison) -> bool:
    """A model that has stopped answering for most rows is not well, however good the rest are."""
    current, reference = sides.current, sides.other_time and sides.other_time.summary
    then = ratio(reference.errors.rows, reference.counts.labelled) if reference else NAN
    return ratio(current.errors.rows, current.counts.labelled) < _PREDICTED_SHARE * (then if then > 0 else 1)


def _errors_too_small(sides: Comparison) -> bool:
    """Whether the labels look like copies of the predictions."""
    errors, reference = sides.current.errors, sides.other_time
    if errors.mae < _ROUNDING * errors.term("actual").stddev:
        return True
    if reference is None or len(reference.scored) < sides.settings.min_rows:
        return False
    # Against the actuals' size too, since a quiet season shrinks every error.
    then = reference.tamed.errors
    shrunk = errors.mae < _TOO_SMALL * then.mae and errors.wape < _TOO_SMALL * then.wape
    return shrunk or _exact_share(sides.scored) > reference.remember(_exact_then) + _MORE_EXACT


def _exact_share(scored: Scored) -> float:
    """The share of rows with no error at all. Predicting a zero is no feat, so those do not count."""
    first, last = (scored.ordered_error.searchsorted(0, side) for side in ("left", "right"))
    if first == last:
        return 0.0
    return int(np.count_nonzero((scored.error == 0) & (scored.actual != 0))) / len(scored)


def _exact_then(reference: PreparedReference) -> float:
    return _exact_share(reference.scored)


def quality_verdicts(sides: Comparison, doubt: Reason | None) -> tuple[dict[str, Judgement], Reason | None]:
    """A verdict for each limit that applies, and why any of them cannot be given."""
    settings = sides.settings
    limits = settings.thresholds.limits(with_reference=sides.reference is not None) if settings.scores else {}
    if sides.obstacle == "own_reference":
        limits = settings.thresholds.limits(with_reference=False) or limits
    verdicts, measures = {}, settings.measures
    for key, limit in limits.items():
        judgement = _judge(measures[key], limit, sides)
        verdicts[key] = judgement._replace(degraded=unless_doubted(judgement.degraded, doubt))
    if not (missing := [key for key, verdict in verdicts.items() if verdict.degraded is None]):
        return verdicts, None
    if sides.reference and any(limits[key].relative for key in missing):
        reason = sides.obstacle or sides.short_reference(sides.reference.summary.errors.rows)
        if reason:
            return verdicts, reason
    return verdicts, _why_not(sides, doubt, sides.current.errors.rows) or "undefined_metric"


def _why_not(sides: Comparison, doubt: Reason | None, valid_rows: int) -> Reason | None:
    min_rows = sides.settings.min_rows
    if doubt and (doubt == "rows_dropped" or sides.current.counts.rows >= min_rows):
        return doubt
    return "too_few_rows" if valid_rows < min_rows else None


def _judge(measure: Measure, limit: Limit, sides: Comparison) -> Judgement:
    key, min_rows, reference = measure.key, sides.settings.min_rows, sides.yardstick
    errors = sides.tamed.errors if limit.relative and measure.terms else sides.current.errors
    value, n = errors[key], errors.rows_behind(measure)
    known = n >= min_rows and not math.isnan(value)
    if limit.value is not None:
        degraded = measure.badness(value) > measure.badness(limit.value) if known else None
        return Judgement(limit.value, degraded, limit.value)
    if reference is None or limit.relative is None:
        return Judgement()
    then = reference.tamed.errors if measure.terms else reference.summary.errors
    base, m = measure.badness(then[key]), then.rows_behind(measure)
    allowed = base * limit.relative
    threshold = measure.badness(allowed)  # which is its own inverse
    if not known or m < min_rows or math.isnan(base):
        return Judgement(threshold)
    if measure.quantile:
        return Judgement(
            threshold, value > threshold and tail_is_real(sides.scored, reference, base, n), threshold
        )
    trigger = max(allowed, unlucky := by_chance(measure, reference, n))
    degraded = measure.badness(value) > trigger
    return Judgement(threshold, degraded, measure.badness(trigger), base, unlucky - base)


def limit_of_a_constant(sides: Comparison) -> float | None:
    """The RMSE that the window has passed, if it is far worse than always predicting the mean.

    A relative limit cannot see that where the model was as wrong in its reference, as in another unit.
    """
    settings, errors = sides.settings, sides.current.errors
    fewest = max(settings.min_rows, settings.min_cell_rows)  # the limit gives away both sides' means
    if errors.rows < fewest or "r2" in settings.thresholds.model_fields_set:
        return None
    variance = (actual := errors.term("actual")).variance
    if sides.reference and (then := sides.reference.summary.errors.term("actual")).size >= fewest:
        # A calm window's own mean is hindsight, and beats any model.
        shift = actual.mean - then.mean
        variance = max(variance + shift * shift, then.variance)
    limit = OF_A_CONSTANT * math.sqrt(variance)
    return limit if min(errors.rmse, errors.p90) > limit > 0 else None  # a few wild rows are not its way


def interval_verdict(sides: Comparison, doubt: Reason | None) -> tuple[Judgement | None, Reason | None]:
    """Whether the predicted interval holds clearly fewer actuals than it promises, or why that is unknown."""
    settings, current, reference = sides.settings, sides.current, sides.reference
    if settings.prediction_interval is None or current.interval is None:
        return None, None
    promised, (n, coverage, _) = settings.prediction_interval.coverage, current.interval
    threshold = max(1 - _MISS_FACTOR * (1 - promised), promised / _MISS_FACTOR)
    if n < settings.min_rows or math.isnan(coverage):
        return Judgement(threshold), _why_not(sides, doubt, n) or "undefined_metric"
    if reference and reference.data.quality.rows.time is not None:
        tau = reference.tau(n, _interval_hits)
    elif current.data.quality.rows.time is not None:
        # Intervals need no reference. The window's own order costs power only for a fault that began in it.
        tau = dependence_factor(interval_hits(current.data.quality.rows, settings)[0], n // 10)
    else:
        tau = 1.0
    # The binomial tail, on the effective number of rows.
    effective = n / tau / current.errors.unevenness
    hits, misses = coverage * effective, (1 - coverage) * effective
    degraded = bool(coverage < threshold and betainc(misses, hits + 1, 1 - promised) <= SIGNIFICANCE)
    return Judgement(threshold, unless_doubted(degraded, doubt)), None if degraded else doubt


def _interval_hits(reference: PreparedReference) -> Floats:
    return interval_hits(reference.data.quality.rows, reference.settings)[0]
