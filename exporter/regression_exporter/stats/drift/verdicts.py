"""Each column's drift: the plain verdict of its test, a stricter one, and jumps in odd values."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...config import Settings
from ...config.criteria import DriftTest
from ...config.settings import Role
from ...data.arrays import holm
from ...data.dataset import WindowRows
from ...moments import NAN, ratio
from .. import user_functions
from ..parallel import each
from ..reference import PreparedReference
from .columns import Column, column_of
from .evidence import Evidence, ReferenceColumn
from .scores import TESTS, Pair, automatic_test

_CUSTOM_THRESHOLD = 0.05


@dataclass(frozen=True)
class ColumnDrift:
    """A verdict is None where it cannot be given."""

    role: Role
    test: str | None
    """None for `test: none`, which leaves only `unseen_ratio`."""
    rows: int
    """The window's valid values."""
    continuous: bool
    """Whether the reference holds over 5 distinct numbers."""
    unseen_ratio: float = NAN
    score: float = NAN
    threshold: float = NAN
    crossed: bool | None = None
    evidence: Evidence = field(default_factory=Evidence)
    p_value: float = NAN
    """Adjusted for the number of columns."""
    detected: bool | None = None
    jumped: dict[str, bool | None] = field(default_factory=dict)
    """Of the `missing` and `unseen` shares. Empty for the target, whose NULLs are labels yet to come."""


def measure_drift(
    settings: Settings, window: WindowRows, reference: PreparedReference, *, labels_mature: bool
) -> dict[str, ColumnDrift]:
    """Early labels are a biased sample, so the target gets no verdict until they are mature."""
    roles, gain = settings.roles, reference.alignment_gain(window.fresh)
    choices = {
        name: settings.drift.for_column(name, numeric=name not in settings.features.categorical)
        for name in roles
    }

    def measure(name: str) -> ColumnDrift:
        column = column_of(window.rows_for(name, settings), name, settings)
        drift = _compare(reference.columns[name], column, roles[name], choices[name], settings.min_rows, gain)
        if drift.role == "target":
            return drift
        return replace(
            drift, jumped=jumps(reference.columns[name].column, column, drift.unseen_ratio, settings.min_rows)
        )

    built_in = each(
        measure, [name for name in roles if not callable(choices[name].test)], len(window.fresh.rows)
    )
    columns = {name: built_in.get(name) or measure(name) for name in roles}
    judged = [
        name
        for name, column in columns.items()
        if column.crossed is not None and (labels_mature or column.role != "target")
    ]
    adjusted = holm(np.array([columns[name].evidence.p_value for name in judged]))
    for name, p_value in zip(judged, adjusted.tolist(), strict=True):
        detected = _detected(columns[name], choices[name], p_value, settings.drift.significance)
        columns[name] = replace(columns[name], p_value=p_value, detected=detected)
    return columns


def _compare(
    reference: ReferenceColumn, window: Column, role: Role, choice: DriftTest, min_rows: int, gain: float
) -> ColumnDrift:
    fewest = min(reference.column.size, window.size)
    pair = Pair(reference.column, window)
    unseen = pair.reference.unseen_ratio(window) if fewest else NAN
    if choice.test == "none":
        return ColumnDrift(role, None, window.size, reference.column.continuous, unseen)
    name, threshold, run = _resolve(choice, reference.column)
    if not fewest:
        return ColumnDrift(role, name, window.size, reference.column.continuous, threshold=threshold)
    score, crossed = run(pair)
    verdict = crossed if fewest >= min_rows and not math.isnan(score) else None
    return ColumnDrift(
        role,
        name,
        window.size,
        reference.column.continuous,
        unseen,
        score,
        threshold,
        verdict,
        reference.weigh(pair, unseen, gain),
    )


def _resolve(choice: DriftTest, reference: Column) -> tuple[str, float, Callable[[Pair], tuple[float, bool]]]:
    """The test's name, its threshold, and a function that gives (score, crossed)."""
    if callable(function := choice.test):
        threshold = _CUSTOM_THRESHOLD if choice.threshold is None else choice.threshold

        def run(pair: Pair) -> tuple[float, bool]:
            arguments = (pair.reference.in_row_order(), pair.window.in_row_order(), threshold)
            return user_functions.call(function, arguments, _score_and_verdict, "(score, crossed)")

        return user_functions.function_name(function), threshold, run

    name = automatic_test(reference) if function == "auto" else function
    test = TESTS[name]
    threshold = test.threshold if choice.threshold is None else choice.threshold
    return name, threshold, lambda pair: (score := test.score(pair), test.crossed(score, threshold))


def _score_and_verdict(returned: Any) -> tuple[float, bool]:
    score, crossed = returned
    return float(score), bool(crossed)


def _detected(column: ColumnDrift, choice: DriftTest, p_value: float, significance: float | None) -> bool:
    if significance is None:
        return bool(column.crossed)
    if choice.test == "auto":
        large = column.evidence.large
    elif callable(choice.test) or TESTS[choice.test].is_distance:
        large = bool(column.crossed)
    else:
        large = bool(column.crossed) and column.evidence.large
    return large and (p_value <= significance or column.evidence.gross)


_JUMP, _STANDARD_ERRORS = 0.02, 4
# About 2 in m new values fall outside the range of m old ones, and 10 in m for one reference in 2,000.
_UNSEEN_BY_CHANCE = 10


def jumps(reference: Column, window: Column, unseen_ratio: float, min_rows: int) -> dict[str, bool | None]:
    expected = ratio(_UNSEEN_BY_CHANCE + reference.singletons, reference.size)
    return {
        "missing": _jumped(
            window.missing_ratio, window.rows, reference.missing_ratio, reference.rows, min_rows
        ),
        "unseen": _jumped(unseen_ratio, window.size, expected, reference.size, min_rows),
    }


def _jumped(share: float, rows: int, usual: float, usual_rows: int, min_rows: int) -> bool | None:
    if min(rows, usual_rows) < min_rows:
        return None
    variance = (usual + 1 / rows) / rows + usual / usual_rows
    return share > usual + _JUMP + _STANDARD_ERRORS * math.sqrt(variance)
