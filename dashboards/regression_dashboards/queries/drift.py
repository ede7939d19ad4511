"""Drift and data quality."""

from collections.abc import Callable
from enum import IntEnum
from functools import partial

from .promql import Fields, both, first_of, ordered, result


class Drift(IntEnum):
    NO_VERDICT = -1
    OK = 0
    CROSSED = 1
    DETECTED = 2


def _state(**columns: str) -> str:
    detected, crossed = (result(f"drift_{name}", "column", **columns) for name in ("detected", "crossed"))
    return first_of(
        f"{Drift.DETECTED} * ({detected} == 1)",
        f"{crossed} == {Drift.CROSSED}",
        f"{detected} == {Drift.OK}",
        f"{Drift.NO_VERDICT} * group by (column) ({result('drift_threshold', 'column', **columns)})",
        on="column",
    )


def _each_role(roles: tuple[str, ...], expression: Callable[..., str]) -> str:
    return " or ".join(expression(column_role=role) for role in roles)


def states(*roles: str) -> Fields:
    return {"Verdict": _each_role(roles, _state)}


def tests(*roles: str) -> Fields:
    measures = {
        "Score": ("drift_score", "column", "test"),
        "Threshold": ("drift_threshold", "column", "test"),
        "Distance": ("drift_distance", "column"),
        "Adjusted p-value": ("drift_p_value", "column"),
        "Effective rows": ("drift_effective_rows", "column"),
    }
    fields = states(*roles)
    fields |= {title: _each_role(roles, partial(result, *series)) for title, series in measures.items()}
    return ordered(fields, fields["Distance"], fields["Verdict"], on="column")


def distances(*roles: str) -> Fields:
    return {"distance": _each_role(roles, partial(result, "drift_distance", "column"))}


def correlations(role: str) -> Fields:
    return both("correlation", "column", against=role)


def data_quality() -> Fields:
    missing, unseen = result("missing_ratio", "column"), result("unseen_ratio", "column")
    usual = result("reference_missing_ratio", "column")
    fields = {"Missing": missing, "Missing in the reference": usual, "Unseen": unseen}
    return ordered(fields, f"{missing} + {unseen} or {missing}", usual, on="column")
