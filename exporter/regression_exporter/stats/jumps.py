"""Drift tests see only valid values, and miss a few wild ones. These verdicts cover both."""

import math

from .arrays import ratio
from .columns import Column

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
