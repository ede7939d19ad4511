"""The metrics of rows, errors, error groups and segments."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, get_args

from ...data.sums import EXCLUSIONS, Errors
from ...measures import MEASURES, Measure, tolerance_measure
from ...stats.comparison import Reason
from ...stats.quality.scored import GROUPS
from ...stats.quality.segments import Segment
from ...stats.results import WindowResult
from .metric import Metric, always, of_summary, of_window, scores, side, twinned

_REASONS = ", ".join(get_args(Reason))
_GAUGES = {one.gauge: one for one in (*MEASURES.values(), tolerance_measure(""))}.values()
"""One measure of each gauge."""


def _labelled(result: WindowResult) -> bool:
    return result.settings.target is not None


def _detailed(result: WindowResult) -> bool:
    settings = result.settings
    alerting = settings.detail == "auto" and result.window == settings.alerting_window
    return settings.scores and (settings.detail == "full" or alerting)


def _labels(kind: Measure) -> tuple[str, ...]:
    return kind.family[1:2] if kind.family else ()


def _like(kind: Measure, measures: Mapping[str, Measure]) -> list[tuple[str, tuple[str, ...]]]:
    """The key of each measure that has this one's gauge, and its values of that gauge's labels."""
    if kind.family is None:
        return [(kind.key, ())] if kind.key in measures else []
    return [(key, one.family[2:]) for key, one in measures.items() if one.family and one.gauge == kind.gauge]


def _of_measure(kind: Measure) -> list[Metric[WindowResult]]:
    def samples(result: WindowResult, twin: bool) -> Iterator[tuple[Any, ...]]:
        for key, labels in _like(kind, result.measures):
            yield *labels, side(result, twin).errors[key]

    return twinned(kind.gauge, kind.help, samples, *_labels(kind), when=scores)


def _of_groups(name: str, help: str, value: Callable[[Errors], float]) -> list[Metric[WindowResult]]:
    return of_summary(
        f"group_{name}",
        help,
        lambda s: ((g, value(s.groups[g]) if s.groups else None) for g in GROUPS),
        "group",
    )


ROWS = [
    *of_summary("rows", "Rows in the fresh window, repeats removed.", lambda s: s.rows, when=always),
    *of_summary(
        "scored_rows",
        "Rows in the quality window with a finite prediction and actual.",
        lambda s: s.errors.rows,
    ),
    *of_summary(
        "label_coverage_ratio",
        "Share of the quality window's rows with a finite actual.",
        lambda s: s.counts.label_coverage,
        when=_labelled,
    ),
    *of_summary(
        "zero_actual_rows",
        "Scored rows whose actual is 0, which MAPE leaves out.",
        lambda s: s.errors.zero_actual_rows,
    ),
    *of_summary(
        "excluded_rows",
        "Rows of the quality window that are not scored, under the first reason that applies: "
        "unreadable_time, duplicate, unlabelled, missing_prediction, invalid.",
        lambda s: ((reason, getattr(s.counts, reason)) for reason in EXCLUSIONS),
        "reason",
    ),
    *of_window(
        "sampled_ratio",
        "Share of the rows behind the distribution statistics; 1 up to max_rows.",
        lambda r: r.sampled_ratio,
    ),
]

QUALITY = [
    *(metric for kind in _GAUGES for metric in _of_measure(kind)),
    *of_summary(
        "mean_prediction", "Mean prediction of the scored rows.", lambda s: s.errors.term("prediction").mean
    ),
    *of_summary("mean_actual", "Mean actual of the scored rows.", lambda s: s.errors.term("actual").mean),
    *of_summary("error_stddev", "Standard deviation of the error.", lambda s: s.errors.term("error").stddev),
    *of_summary(
        "absolute_error_stddev", "Standard deviation of |error|.", lambda s: s.errors.term("absolute").stddev
    ),
    *of_summary(
        "ape_stddev_ratio",
        "Standard deviation of |error| / |actual|.",
        lambda s: s.errors.term("relative").stddev,
    ),
    *of_summary(
        "standard_error",
        "Uncertainty of mean_error, mae or mape, allowing for dependence between rows.",
        lambda s: s.standard_errors.items(),
        "metric",
    ),
    *of_summary("normality_slope", "Slope of the errors' Q-Q line.", lambda s: s.normality.slope),
    *of_summary("normality_intercept", "Intercept of the errors' Q-Q line.", lambda s: s.normality.intercept),
    *of_summary("normality_r", "Fit of the errors' Q-Q line; 1 for normal errors.", lambda s: s.normality.r),
    *of_summary(
        "custom_metric",
        "Value of a function named under custom_metrics.",
        lambda s: s.custom.items(),
        "metric",
    ),
]

GROUPS_AND_BIAS = [
    *of_summary(
        "group_rows",
        "Rows in the error group: under (lowest 5% of errors), majority or over (highest 5%).",
        lambda s: ((g, s.group_rows(g) if s.groups else None) for g in GROUPS),
        "group",
    ),
    *_of_groups("mean_error", "Mean error of the error group.", lambda e: e.mean_error),
    *_of_groups("mae", "Mean absolute error of the error group.", lambda e: e.mae),
    *_of_groups("mape_ratio", "Mean of |error| / |actual| in the error group.", lambda e: e.mape),
    *_of_groups(
        "error_stddev",
        "Standard deviation of the error in the error group.",
        lambda e: e.term("error").stddev,
    ),
    *of_summary(
        "bias_mean",
        "Mean of a numeric feature in the error group.",
        lambda s: ((name, *item) for name, bias in s.bias.items() for item in bias.means.items()),
        "column",
        "group",
        when=_detailed,
    ),
    *of_summary(
        "bias_mode",
        "Is 1 for a categorical feature's most common value in the error group.",
        lambda s: ((name, *item, 1) for name, bias in s.bias.items() for item in bias.modes.items()),
        "column",
        "group",
        "category",
        when=_detailed,
    ),
    *of_summary(
        "bias_range_ratio",
        "Gap between a feature's means in the two tails as a share of its range; for a categorical "
        "feature, 1 if the most common values differ.",
        lambda s: ((name, bias.range) for name, bias in s.bias.items()),
        "column",
        when=_detailed,
    ),
]

VERDICTS = [
    *of_window(
        "quality_threshold",
        "The limit on a quality metric, in its unit; for r2, skill and tolerances a floor.",
        lambda r: ((metric, verdict.threshold) for metric, verdict in r.quality.items()),
        "metric",
    ),
    *of_window(
        "quality_degraded",
        "Is 1 when the metric is beyond its limit, 0 when within, and NaN with no verdict.",
        lambda r: ((metric, verdict.degraded) for metric, verdict in r.quality.items()),
        "metric",
    ),
    *of_window(
        "verdict_unavailable",
        f"Is 1 where a quality, drift or interval verdict is due but cannot be given. Reasons: {_REASONS}.",
        lambda r: (
            (check, reason, reason == cause)
            for check, cause in r.unavailable.items()
            for reason in get_args(Reason)
        ),
        "check",
        "reason",
    ),
]


_LABELS = ("segment_column", "segment")


def _each(result: WindowResult) -> Iterator[tuple[str, str, Segment]]:
    for column, segments in result.segments.items():
        for name, segment in segments.items():
            yield column, name, segment


def _sides(result: WindowResult, twin: bool) -> Iterator[tuple[str, str, Errors]]:
    for column, name, segment in _each(result):
        yield column, name, segment.reference if twin and segment.reference else segment.current


def _of_segments(kind: Measure, help: str) -> list[Metric[WindowResult]]:
    def samples(result: WindowResult, twin: bool) -> Iterator[tuple[Any, ...]]:
        for key, labels in _like(kind, result.settings.segment_measures):
            for column, name, errors in _sides(result, twin):
                yield column, name, *labels, errors[key]

    return twinned(
        f"segment_{kind.gauge}",
        help,
        samples,
        *_LABELS,
        *_labels(kind),
        when=lambda r: r.segments and scores(r),
    )


SEGMENTS = [
    *twinned(
        "segment_rows",
        "Rows of the segment in the quality window. 50 are named: up to 10 of the worst degraded ones, and "
        "the largest, by rows or where those tie by actuals. The rest are (other).",
        lambda r, twin: (
            (column, name, s.reference_rows if twin else s.rows) for column, name, s in _each(r)
        ),
        *_LABELS,
    ),
    *twinned(
        "segment_scored_rows",
        "Scored rows of the segment.",
        lambda r, twin: ((column, name, errors.rows) for column, name, errors in _sides(r, twin)),
        *_LABELS,
        when=scores,
    ),
    *(metric for kind in _GAUGES if kind.segment_help for metric in _of_segments(kind, kind.segment_help)),
    *of_window(
        "segment_quality_degraded",
        "Is 1 when the segment's MAE is beyond its limit by more than chance, allowing for the number of "
        "segments.",
        lambda r: ((column, name, segment.degraded) for column, name, segment in _each(r)),
        *_LABELS,
        when=lambda r: "mae" in r.quality,
    ),
    *of_window(
        "degraded_segments",
        "How many segments of the column have degraded, named or not.",
        lambda r: r.degraded_segments.items(),
        "segment_column",
        when=lambda r: "mae" in r.quality,
    ),
    *of_window(
        "segment_mae_contribution",
        "The segment's part in the change of MAE from the reference: through its share of traffic (mix) or "
        "its own errors (rate). They add up to the change.",
        lambda r: (
            (column, name, effect, value)
            for column, name, s in _each(r)
            for effect, value in (("mix", s.mix_effect), ("rate", s.rate_effect))
        ),
        *_LABELS,
        "effect",
        when=lambda r: r.reference and scores(r),
    ),
]
