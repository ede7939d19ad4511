"""Each column's drift: the plain verdict of its test, a stricter one, and jumps in odd values."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...config.criteria import DriftTest
from ...config.settings import Role
from ...data.arrays import holm
from ...data.levels import names_a_calendar
from ...moments import NAN, ratio
from .. import user_functions
from ..comparison import Comparison, Reason
from ..parallel import each
from ..quality.verdicts import labels_mature, rows_dropped, unless_doubted
from .columns import Column, column_of
from .evidence import Evidence, ReferenceColumn, Rhythm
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
    stuck: bool = False
    """Whether all its values are one, for far longer than in the reference."""
    p_value: float = NAN
    """Adjusted for the number of columns."""
    detected: bool | None = None
    jumped: dict[str, bool | None] = field(default_factory=dict)
    """Of the `missing` and `unseen` shares. Empty for the target, whose NULLs are labels yet to come."""


def measure_drift(
    sides: Comparison, *, target_explained: bool
) -> tuple[dict[str, ColumnDrift], Reason | None]:
    """Each column's drift, and why any verdict that is due is missing.

    `target_explained` says that the verdict on quality already tells what the labels lack.
    """
    settings, reference, window = sides.settings, sides.reference, sides.current.data
    if reference is None or sides.obstacle == "own_reference":
        return {}, None if settings.scores else sides.obstacle
    roles, gain = settings.roles, reference.alignment_gain(window.fresh)
    choices = {name: settings.drift_test(name) for name in roles}

    def measure(name: str) -> ColumnDrift:
        then = reference.columns[name]
        column = column_of(window.rows_for(name, settings), name, settings, then.column)
        drift = _compare(
            then, column, roles[name], choices[name], settings.min_rows, gain, sides.rhythms.get(name)
        )
        if names_a_calendar(name):
            drift = replace(drift, stuck=False)
        if drift.role == "target":
            return drift
        return replace(drift, jumped=_jumps(then.column, column, drift.unseen_ratio, settings.min_rows))

    built_in = each(
        measure, [name for name in roles if not callable(choices[name].test)], len(window.fresh.rows)
    )
    columns = {name: built_in.get(name) or measure(name) for name in roles}
    # Early labels are a biased sample, so the target gets no verdict until they are mature.
    mature = labels_mature(sides)
    judged = [
        name for name, one in columns.items() if one.crossed is not None and (mature or one.role != "target")
    ]
    adjusted = holm(np.array([columns[name].evidence.p_value for name in judged]))
    for name, p_value in zip(judged, adjusted.tolist(), strict=True):
        detected = _detected(columns[name], choices[name], p_value, settings.drift.significance)
        columns[name] = replace(columns[name], p_value=p_value, detected=detected)

    doubt: Reason | None = "rows_dropped" if rows_dropped(sides) else None
    reasons = []
    for name, column in columns.items():
        # A reference of the same time has the same broken inputs, so it cannot vouch for them.
        due = column.role == "prediction" or not settings.reference_is_simultaneous
        column = columns[name] = _withheld(column, sides.obstacle, doubt if due else "reference_overlaps")
        explained = column.jumped.get("missing") or (column.role == "target" and target_explained)
        if due and column.test and column.detected is None and not explained:
            short = sides.short_reference(reference.columns[name].column.size)
            immature = (
                column.role == "target" and not mature and sides.current.counts.rows >= settings.min_rows
            )
            reasons.append(
                sides.obstacle or short or doubt or ("labels_immature" if immature else "too_few_rows")
            )
    return columns, reasons[0] if reasons else None


def _withheld(column: ColumnDrift, obstacle: Reason | None, doubt: Reason | None) -> ColumnDrift:
    def verdict(found: bool | None) -> bool | None:
        return None if obstacle else unless_doubted(found, doubt)

    jumped = {share: verdict(found) for share, found in column.jumped.items()}
    return replace(column, detected=verdict(column.detected), jumped=jumped) if obstacle or doubt else column


def _compare(
    reference: ReferenceColumn,
    window: Column,
    role: Role,
    choice: DriftTest,
    min_rows: int,
    gain: float,
    rhythm: Rhythm | None,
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
        reference.weigh(pair, unseen, gain, rhythm),
        window.distinct == 1 and reference.never_rests(window.size),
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
    crossed = bool(column.crossed)
    if choice.test == "wasserstein" and column.continuous:  # on a scale that no wild value has set
        crossed = column.evidence.distance >= column.threshold
    if significance is None:
        return crossed
    if choice.test == "auto":
        large = column.evidence.large
    elif callable(choice.test) or TESTS[choice.test].is_distance:
        large = crossed
    else:
        large = crossed and column.evidence.large
    return large and (p_value <= significance or column.evidence.gross)


_JUMP, _STANDARD_ERRORS = 0.02, 4
# About 2 in m new values fall outside the range of m old ones, and 10 in m for one reference in 2,000.
_UNSEEN_BY_CHANCE = 10


def _jumps(reference: Column, window: Column, unseen_ratio: float, min_rows: int) -> dict[str, bool | None]:
    """Drift tests see only valid values, and miss a few wild ones. These verdicts cover both."""
    expected = ratio(_UNSEEN_BY_CHANCE + reference.oddities, reference.size)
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
