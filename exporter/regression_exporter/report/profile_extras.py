"""The part of the profile that is ours: verdicts, segments and insights. Shares are ratios here."""

from typing import Any

from ..stats.results import WindowResult
from ..stats.summary import Summary
from ..stats.sums import Errors, SegmentSums
from .findings import findings
from .verdict import headline

_SEGMENT_METRICS = ("mean_error", "mae", "rmse", "mape")
_METRICS = (*_SEGMENT_METRICS, "mse", "r2", "wape", "nrmse", "max_error")


def extras(result: WindowResult) -> dict[str, Any]:
    sentences = [
        {"state": finding.state, "title": finding.title, "detail": finding.detail}
        for finding in (headline(result), *findings(result))
    ]
    return {
        "model": result.settings.name,
        "version": result.version,
        "window": result.window,
        "verdict": sentences[0],
        "findings": sentences[1:],
        "verdict_unavailable": result.unavailable,
        "quality": result.quality,
        "interval": result.interval,
        "current": _summary(result.current),
        "reference": result.reference and _summary(result.reference),
        "drift_share": result.drift_share,
        "drift": {
            name: _pick(
                column, "role", "test", "score", "threshold", "crossed", "p_value", "detected", "unseen_ratio"
            )
            | _pick(column.evidence, "distance", "effective_rows")
            for name, column in result.drift.items()
        },
        "segments": {
            column: {
                name: _pick(segment, "degraded", "mix_effect", "rate_effect")
                | {"current": _segment(segment.current), "reference": _segment(segment.reference)}
                for name, segment in segments.items()
            }
            for column, segments in result.segments.items()
        },
        "causes": [
            _pick(cause, "description", "share_of_rise", "rows", "mae", "reference_mae")
            for cause in result.causes
        ],
        "estimate": result.estimate,
        "challenge": result.challenge,
    }


def _pick(source: object, *names: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}


def _errors(errors: Errors) -> dict[str, Any]:
    return {"scored_rows": errors.rows} | _pick(errors, *_METRICS)


def _segment(sums: SegmentSums | None) -> dict[str, Any] | None:
    if sums is None:
        return None
    return {"rows": int(sums.rows), "scored_rows": int(sums.scored_rows)} | _pick(sums, *_SEGMENT_METRICS)


def _summary(summary: Summary) -> dict[str, Any]:
    fresh, matured = (
        dataset.period and [edge.isoformat() for edge in dataset.period] for dataset in summary.data
    )
    return {
        "period": fresh,
        "quality_period": matured,
        "rows": summary.rows,
        "label_coverage": summary.counts.label_coverage,
        "excluded_rows": _pick(summary.counts, "duplicate", "unlabelled", "missing_prediction", "invalid"),
        **_errors(summary.errors),
        **_pick(summary, "median_absolute_error", "standard_errors", "missing_ratios"),
        **_pick(summary, "skill", "interval", "quantiles", "custom"),
        "groups": {group: _errors(errors) for group, errors in summary.groups.items()},
    }
