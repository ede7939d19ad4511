"""Errors, their groups and causes, estimates and intervals."""

from regression_exporter.stats.quality.scored import GROUPS

from .promql import MODEL, SIDES, Fields, both, copied, latest, ordered, result


def with_spread(mean: str, stddev: str) -> Fields:
    return {
        "current": result(mean),
        "current ±": result(stddev),
        "reference": result(f"reference_{mean}"),
        "reference ±": result(f"reference_{stddev}"),
    }


def against_limit(name: str, metric: str) -> Fields:
    return both(name) | {"limit": result("quality_threshold", metric=metric)}


def verdicts() -> Fields:
    return {"verdict": result("quality_degraded", "metric")}


def row_counts() -> Fields:
    return {
        "rows": result("rows"),
        "scored": result("scored_rows"),
        "not scored:": f"{result('excluded_rows', 'reason')} > 0",
    }


GROUP_MEASURES = {
    "rows": "group_rows",
    "ME": "group_mean_error",
    "error stddev": "group_error_stddev",
    "MAE": "group_mae",
    "MAPE": "group_mape_ratio",
}


def error_groups() -> Fields:
    return {
        f"{side} {title}": result(prefix + name, "group")
        for title, name in GROUP_MEASURES.items()
        for side, prefix in SIDES.items()
    }


def numeric_bias() -> Fields:
    fields: Fields = {}
    for side, prefix in SIDES.items():
        fields |= {f"{side} {group}": result(f"{prefix}bias_mean", "column", group=group) for group in GROUPS}
        fields[f"{side} range"] = _bias_range(prefix, "numeric")
    return _by_range(fields, "majority")


def categorical_bias() -> Fields:
    """The most common values come as labels, named side_group."""
    fields: Fields = {}
    for side, prefix in SIDES.items():
        modes = " or ".join(
            f"group by (column, {side}_{group}) ("
            + copied(
                result(f"{prefix}bias_mode", "column", "category", group=group), f"{side}_{group}", "category"
            )
            + ")"
            for group in GROUPS
        )
        fields |= {f"{side} modes": modes, f"{side} range": _bias_range(prefix, "categorical")}
    return _by_range(fields, "range")


def _by_range(fields: Fields, always: str) -> Fields:
    rows = (fields[f"{side} {always}"] for side in SIDES)
    return ordered(fields, fields["current range"], *rows, on="column")


def _bias_range(prefix: str, kind: str) -> str:
    columns = latest("column_info", "column", **MODEL, kind=kind)
    return f"{result(f'{prefix}bias_range_ratio', 'column')} and on (column) {columns}"


def causes() -> Fields:
    return {
        "Share of the rise": result("cause_share_ratio", "rank", "cause"),
        "MAE": result("cause_mae", "rank", "cause"),
        "Reference MAE": result("cause_reference_mae", "rank", "cause"),
    }


def estimate() -> Fields:
    return {
        "estimate": result("estimated_mae"),
        "lower": result("estimated_mae_lower"),
        "upper": result("estimated_mae_upper"),
        "limit": f"{result('quality_threshold', metric='mae')} and {result('estimated_mae')}",
    }


def track_record() -> Fields:
    quality = result("estimated_matured_mae")
    return {"estimate": quality, "measured": f"{result('mae')} and {quality}"}


def interval_coverage() -> Fields:
    return both("interval_coverage_ratio") | {"limit": result("interval_coverage_threshold_ratio")}


def predicted_and_actual() -> Fields:
    return {
        "predicted": result("mean_prediction"),
        "actual": result("mean_actual"),
        "reference actual": result("reference_mean_actual"),
    }
