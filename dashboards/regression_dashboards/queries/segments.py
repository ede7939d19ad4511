"""Segments, and versions beside each other."""

from ..links import Variable
from .promql import ORDER, WINDOW, Fields, latest, ordered, result

_SEGMENT = ("segment_column", "segment")
_COLUMN = {"segment_column": Variable.SEGMENT_COLUMN}
_OTHER = {"model_version": Variable.OTHER_VERSION}
VERSION_FIELDS = {"this version": Variable.VERSION, "other version": Variable.OTHER_VERSION}


def segments() -> Fields:
    """The degraded come first, and then the larger MAE."""
    rows, mae, degraded = (
        result(f"segment_{name}", *_SEGMENT) for name in ("rows", "mae", "quality_degraded")
    )
    on = ", ".join(_SEGMENT)
    worst = f"on () group_left () max({mae})"
    fields = {
        "Verdict": degraded,
        "MAE": mae,
        "Reference MAE": result("reference_segment_mae", *_SEGMENT),
        "Part of the change": f"sum by ({on}) ({result('segment_mae_contribution', *_SEGMENT, 'effect')})",
        "ME": result("segment_mean_error", *_SEGMENT),
        "RMSE": result("segment_rmse", *_SEGMENT),
        "MAPE": result("segment_mape_ratio", *_SEGMENT),
        "Reference MAPE": result("reference_segment_mape_ratio", *_SEGMENT),
        "Rows": rows,
        "Scored": result("segment_scored_rows", *_SEGMENT),
        "Reference rows": result("reference_segment_rows", *_SEGMENT),
    }
    return ordered(fields, f"({mae} and {degraded} == 1) + {worst} or {mae}", rows, on=on)


def contributions() -> Fields:
    mix, rate = (result("segment_mae_contribution", "segment", **_COLUMN, effect=e) for e in ("mix", "rate"))
    return {"mix": mix, "rate": rate, ORDER: f"abs({mix} + {rate})"}


def segment_mae() -> Fields:
    return {"MAE": result("segment_mae", "segment", **_COLUMN)}


def versions() -> Fields:
    measures = {
        "Rows": "rows",
        "Label coverage": "label_coverage_ratio",
        "Quality": "quality_degraded",
        "MAE": "mae",
        "ME": "mean_error",
        "RMSE": "rmse",
        "MAPE": "mape_ratio",
        "R2": "r2",
        "Drifted columns": "drift_share_ratio",
    }
    fields = {title: latest(name, "model_version", **WINDOW) for title, name in measures.items()}
    # One metric within its limit does not make up for another that has no verdict.
    unjudged = latest("verdict_unavailable", "model_version", **WINDOW, check="quality")
    fields["Quality"] = f"({fields['Quality']} == 1 or {fields['Quality']} unless {unjudged} == 1)"
    return fields


def challengers() -> Fields:
    measures = {"Verdict": "verdict", "MAE difference": "mae_difference"}
    measures |= {"From": "mae_difference_lower", "To": "mae_difference_upper"}
    return {
        title: latest(f"challenger_{name}", "model_version", "champion", "design", **WINDOW)
        for title, name in measures.items()
    }


def challenge() -> Fields:
    return {
        "difference": result("challenger_mae_difference", **_OTHER),
        "lower": result("challenger_mae_difference_lower", **_OTHER),
        "upper": result("challenger_mae_difference_upper", **_OTHER),
    }


def two_versions(name: str, *by: str, **matchers: str) -> Fields:
    return {
        field: result(name, *by, **matchers, model_version=version)
        for field, version in VERSION_FIELDS.items()
    }


def two_versions_by_segment() -> Fields:
    return two_versions("segment_mae", "segment", **_COLUMN)
