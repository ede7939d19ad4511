"""The JSON profile, in the layout of Evidently 0.1.57's. What that lacks is under `regression_exporter`."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..config import Settings
from ..data.sums import EXCLUSIONS, Errors
from ..measures import MEASURES, TERMS
from ..moments import NAN, ratio
from ..stats.findings.kinds import Finding, Remark
from ..stats.plots.lines import Line, profile_qq
from ..stats.quality.scored import GROUPS
from ..stats.quality.segments import ByColumn
from ..stats.quality.verdicts import Judgement
from ..stats.results import WindowResult
from ..stats.summary import Summary
from .digest import finding_as_json
from .json_values import json_values
from .view import View

_DATASET_DRIFT_SHARE = 0.5
_GROUP_NAMES = {"majority": "majority", "under": "underestimation", "over": "overestimation"}
_OF_GROUPS = [key for key, measure in MEASURES.items() if measure.is_made_of(TERMS)]
_TEST_NAMES = {
    "ks": "K-S p_value",
    "chisquare": "chi-square p_value",
    "z": "Z-test p_value",
    "wasserstein": "Wasserstein distance (normed)",
    "jensenshannon": "Jensen-Shannon distance",
    "psi": "PSI",
    "kl_div": "Kullback-Leibler divergence",
}


def render_json(view: View) -> str:
    """Strict JSON: undefined is null."""
    shown, settings, at, segment = view.result, view.result.settings, view.at, view.segment
    columns = {
        "utility_columns": {
            "date": settings.timestamp,
            "id": ",".join(settings.id) or None,
            "target": settings.target,
            "prediction": settings.prediction,
        },
        "cat_feature_names": settings.features.categorical,
        "num_feature_names": settings.features.numeric,
    }
    with np.errstate(all="ignore"):
        sections = {
            "regression_performance": _performance(
                shown, profile_qq(view.with_rows, single_rows=view.single_rows)
            ),
            "num_target_drift": _target_drift(shown),
            "data_drift": _data_drift(shown),
        }
    profile: dict[str, Any] = {
        name: {"name": name, "datetime": at.isoformat(), "data": columns | {"metrics": metrics}}
        for name, metrics in sections.items()
    }
    own = {
        "segment": segment and {"column": segment[0], "value": segment[1]},
        "sampled_ratio": view.sampled_ratio,
    }
    profile |= {
        "timestamp": at.isoformat(),
        "regression_exporter": _verdict(view) | _own_results(shown) | own,
    }
    return json.dumps(json_values(profile), indent=2, allow_nan=False) + "\n"


def _performance(result: WindowResult, qq: dict[str, Line]) -> dict[str, Any]:
    if not result.settings.scores:
        return {}
    bias = {name: _bias(result, name) for name in result.settings.features.all}
    summaries = {"current": result.current, "reference": result.reference}
    return {key: _quality(side, qq[key]) for key, side in summaries.items() if side} | {"error_bias": bias}


def _quality(summary: Summary, qq: Line) -> dict[str, Any]:
    errors = summary.errors
    groups = {_GROUP_NAMES[group]: summary.groups.get(group, Errors()) for group in GROUPS}
    return {
        "mean_error": errors.mean_error,
        "mean_abs_error": errors.mae,
        "mean_abs_perc_error": 100 * errors.mape,
        "error_std": errors.term("error").stddev,
        "abs_error_std": errors.term("absolute").stddev,
        "abs_perc_error_std": 100 * errors.term("relative").stddev,
        "error_normality": {
            "order_statistic_medians": qq.x.tolist(),
            "order_statistic_medians_x": qq.x.tolist(),
            "order_statistic_medians_y": qq.mean.tolist(),
            **summary.normality._asdict(),
        },
        "underperformance": {
            name: {"mean_error": group.mean_error, "std_error": group.term("error").stddev}
            for name, group in groups.items()
        },
    }


def _feature_type(result: WindowResult, name: str) -> str:
    """Evidently takes a prediction with few distinct values for a category."""
    if name == result.settings.prediction and result.drift:
        return "num" if result.drift[name].continuous else "cat"
    return "cat" if name in result.settings.features.categorical else "num"


def _bias(result: WindowResult, name: str) -> dict[str, Any]:
    kind = _feature_type(result, name)
    entry: dict[str, Any] = {"feature_type": kind}
    # Evidently's code writes `current`, and its manual `prod`.
    for prefix, summary in {
        "ref": result.reference,
        "current": result.current,
        "prod": result.current,
    }.items():
        if summary:
            bias = summary.bias[name]
            entry |= {f"{prefix}_{group}": bias.modes.get(group, bias.means.get(group)) for group in GROUPS}
            entry[f"{prefix}_range"] = bias.range * (100 if kind == "num" else 1)
    return entry


def _target_drift(result: WindowResult) -> dict[str, Any]:
    summaries: dict[str, Summary | None] = {"current": result.current, "reference": result.reference}
    metrics: dict[str, Any] = {}
    for name, role in result.settings.roles.items():
        if role != "feature":
            metrics |= {
                f"{role}_name": name,
                f"{role}_type": "num",
                f"{role}_drift": result.drift[name].score if result.drift else NAN,
                f"{role}_correlations": {
                    key: summary.correlations[role] | {name: 1.0}
                    for key, summary in summaries.items()
                    if summary
                },
            }
    return metrics


def _data_drift(result: WindowResult) -> dict[str, Any]:
    """Evidently's verdict is the test's plain one, which we call `crossed`."""
    tested = {name: column for name, column in result.drift.items() if column.test}
    crossed = [column.crossed for column in tested.values() if column.crossed is not None]
    share = ratio(sum(crossed), len(crossed))
    return {
        name: {
            "feature_type": _feature_type(result, name),
            "stattest_name": _TEST_NAMES.get(column.test or "", column.test),
            "drift_score": column.score,
            "drift_detected": column.crossed,
        }
        for name, column in tested.items()
    } | {
        "n_features": len(tested),
        "n_drifted_features": sum(crossed) if crossed else None,
        "share_drifted_features": share,
        "dataset_drift": share >= _DATASET_DRIFT_SHARE if crossed else None,
    }


def _remark(remark: Remark) -> dict[str, Any]:
    said = {"state": remark.state, "title": remark.title, "detail": remark.detail}
    return said | finding_as_json(remark) if isinstance(remark, Finding) else said


def _judgement(judgement: Judgement) -> dict[str, Any]:
    return {"threshold": judgement.threshold, "degraded": judgement.degraded}


def _verdict(view: View) -> dict[str, Any]:
    verdict, since = view.verdict, view.verdict.since
    # The headline already tells of degraded quality, so it comes last among the remarks.
    remarks = sorted(verdict.remarks, key=lambda remark: remark.state == "bad")
    findings = list(map(finding_as_json, verdict.findings))
    return {
        "verdict": _remark(verdict) | {"since": since and since.isoformat(), "findings": findings},
        "findings": list(map(_remark, remarks)),
    }


def _own_results(result: WindowResult) -> dict[str, Any]:
    """What Evidently's layout has no place for. Shares are ratios here."""
    return {
        "model": result.settings.name,
        "version": result.version,
        "window": result.window,
        "verdict_unavailable": result.unavailable,
        "quality": {key: _judgement(one) for key, one in result.quality.items()},
        "interval": result.interval and _judgement(result.interval),
        "current": _summary(result.current, result.settings),
        "reference": result.reference and _summary(result.reference, result.settings),
        "drift_share": result.drift_share,
        "drift": {
            name: _pick(
                column, "role", "test", "score", "threshold", "crossed", "p_value", "detected", "unseen_ratio"
            )
            | _pick(column.evidence, "distance", "effective_rows")
            for name, column in result.drift.items()
        },
        "segments": _segments(result.segments, result.settings),
        "worst_segments": _segments(result.worst_segments, result.settings),
        "causes": [
            _pick(cause, "description", "share_of_rise", "rows", "mae", "reference_mae")
            for cause in result.causes
        ],
        "estimate": result.estimate,
        "challenge": result.challenge
        and _pick(result.challenge, "champion", "paired", "rows", "difference", "lower", "upper", "verdict"),
    }


def _pick(source: object, *names: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}


def _errors(errors: Errors, keys: Iterable[str], tolerances: Iterable[str] = ()) -> dict[str, Any]:
    """Tolerances stand apart, since their names are the user's."""
    own = {name: errors[name] for name in tolerances}
    built_in = {key: errors[key] for key in keys if key in MEASURES}
    return {"scored_rows": errors.rows} | built_in | ({"tolerances": own} if own else {})


def _segments(columns: ByColumn, settings: Settings) -> dict[str, Any]:
    keys = settings.segment_measures

    def side(rows: int, errors: Errors | None) -> dict[str, Any] | None:
        return None if errors is None else {"rows": rows} | _errors(errors, keys, settings.tolerances)

    return {
        column: {
            name: _pick(one, "degraded", "mix_effect", "rate_effect", "error_share")
            | {"current": side(one.rows, one.current), "reference": side(one.reference_rows, one.reference)}
            for name, one in segments.items()
        }
        for column, segments in columns.items()
    }


def _summary(summary: Summary, settings: Settings) -> dict[str, Any]:
    fresh, quality = (
        dataset.period and [edge.isoformat() for edge in dataset.period] for dataset in summary.data
    )
    return {
        "period": fresh,
        "quality_period": quality,
        "rows": summary.rows,
        "label_coverage": summary.counts.label_coverage,
        "excluded_rows": _pick(summary.counts, *EXCLUSIONS),
        **_errors(summary.errors, MEASURES, settings.tolerances),
        **_pick(summary, "standard_errors", "missing_ratios"),
        **_pick(summary, "skill", "interval", "quantiles", "custom"),
        "groups": {group: _errors(errors, _OF_GROUPS) for group, errors in summary.groups.items()},
    }
