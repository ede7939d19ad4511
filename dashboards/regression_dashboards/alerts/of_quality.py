"""The alerts on a model's errors. They look at measured errors only: no estimate can silence them."""

from functools import reduce

from .. import links
from .alert import Alert, Fact
from .selectors import number
from .terms import HOUR, MINUTE, VERSION, raised
from .vector import Vector

_GAUGES = {
    "mae": "mae",
    "rmse": "rmse",
    "mape": "mape_ratio",
    "wape": "wape_ratio",
    "r2": "r2",
    "mean_error": "mean_error",
}
_measured = reduce(
    Vector.otherwise, (number(gauge).labelled("metric", metric) for metric, gauge in _GAUGES.items())
)
_degraded = raised("quality_degraded")
_limit = number("quality_threshold")
# Of several metrics beyond their limits, the description gives one: MAE if it can.
_mae_limit = _limit.where(raised("quality_degraded", metric="mae"))
_broken_limit = _mae_limit.otherwise(
    _limit.where(_degraded).largest(VERSION).unless(_mae_limit.aggregate("max", VERSION))
)
_broken = _measured.where(_broken_limit)

QUALITY = Alert(
    "RegressionQualityDegraded",
    "Quality of {model} (version {model_version}) has degraded",
    _degraded.aggregate("max", VERSION),
    wait=15 * MINUTE,
    keep=30 * MINUTE,
    facts=(
        Fact("Over {window}, {metric} is {number}", _broken),
        Fact(", beyond its limit of {number}.", _broken_limit),
        Fact(" The reference's MAE is {number}.", number("reference_mae")),
        Fact(
            " Leading cause: {cause}, with {share} of the rise.",
            number("cause_share_ratio", rank="1").defined().largest(VERSION),
        ),
    ),
    panel=links.QUALITY,
    severity="critical",
    gravity=(_broken - _broken_limit).apply("abs"),
)

_segments = raised("segment_quality_degraded")
_worst_segment = number("segment_mae").where(_segments).largest(VERSION)

SEGMENT = Alert(
    "RegressionSegmentDegraded",
    "A segment of {model} (version {model_version}) has degraded, though the whole has not",
    _segments.unless(_degraded).aggregate("max", VERSION),
    # Longer than the quality alert's, so that a fault of the whole is told only as that.
    wait=HOUR,
    keep=HOUR,
    facts=(
        Fact("Over {window}, the MAE of {segment_column} = {segment} is {number}.", _worst_segment),
        Fact(" In the reference it is {number}.", number("reference_segment_mae").where(_worst_segment)),
        Fact(
            " Degraded segments: {count}.",
            number("segment_quality_degraded").equals(1).aggregate("count", VERSION),
        ),
    ),
    panel=links.SEGMENTS,
)

_coverage, _lowest_coverage = number("interval_coverage_ratio"), number("interval_coverage_threshold_ratio")

INTERVAL_COVERAGE = Alert(
    "RegressionIntervalCoverageLow",
    "The predicted intervals of {model} (version {model_version}) hold too few actuals",
    raised("interval_coverage_degraded").aggregate("max", VERSION),
    wait=30 * MINUTE,
    keep=HOUR,
    facts=(
        Fact("Over {window}, coverage is {share}", _coverage),
        Fact(", below its limit of {share}.", _lowest_coverage),
    ),
    panel=links.INTERVAL_COVERAGE,
    gravity=_lowest_coverage - _coverage,
)
