"""How far each column wanders from one window to another, for a reference that has no timestamps."""

import numpy as np

from ...data.hourly import ROWS
from ...moments import Moments
from ..drift.evidence import Rhythm
from .hours import Hours
from .stretches import known, trailing

_UPPER_QUARTILE_OF_MOVES, _FARTHEST = 1.63, 2.5  # standard deviations of a normal window mean


def rhythms(hours: Hours, window: str) -> dict[str, Rhythm]:
    length = hours.length_of(window)
    if not (apart := min(hours.size // length // 4, 3) * length):
        return {}
    found: dict[str, Rhythm] = {}
    for name in hours.model.roles:
        if name in hours.model.features.categorical:
            levels = hours.levels(name)
            valid = hours.rows - levels.of(0, ROWS)
            parts = [(levels.of(slot, ROWS),) * 2 for slot in levels.largest(5) if slot]
        else:
            valid, *sums = (hours.of_column(name).number(f"{name}.{sum}") for sum in ("n", "sum", "squares"))
            parts = [(sums[0], sums[1])]
        for total, squares in parts:
            means = trailing(total, length) / trailing(valid, length)
            # Differences, which a lasting shift enters only once.
            moves = known(np.abs(means[apart:] - means[:-apart]))
            if (
                len(moves)
                and (variance := Moments.from_sums(valid.sum(), total.sum(), squares.sum()).variance) > 0
            ):
                stddev = float(np.quantile(moves, 0.75)) / _UPPER_QUARTILE_OF_MOVES
                rhythm = Rhythm(stddev**2 / variance, _FARTHEST * stddev)
                found[name] = max(rhythm, found.get(name, rhythm))
    return found
