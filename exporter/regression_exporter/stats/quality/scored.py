"""The rows that have both a prediction and a label, and their three error groups."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from ...cached import cached
from ...config import Settings
from ...data.arrays import quantiles, where
from ...data.rows import Floats, Integers, Mask, Rows
from ...data.sums import ArrayColumns
from ...measures import TERMS

Group = Literal["under", "majority", "over"]
GROUPS: tuple[Group, ...] = ("under", "majority", "over")
_TAILS = (0.05, 0.95)


def column_or_null(rows: Rows, name: str | None) -> Floats:
    return np.full(len(rows), np.nan) if name is None else rows.numbers[name]


class Scored(ArrayColumns):
    """The scored rows. `selection` picks them out of `rows`; the arrays hold only them, in order."""

    def __init__(self, rows: Rows, settings: Settings) -> None:
        actual = column_or_null(rows, settings.target)
        prediction = column_or_null(rows, settings.prediction)
        self.rows = rows
        self.selection = where(np.isfinite(actual) & np.isfinite(prediction))
        self.actual = actual[self.selection]
        self.prediction = prediction[self.selection]
        self.error = self.prediction - self.actual
        self.ordered_error = np.sort(self.error)
        self.cuts = quantiles(self.ordered_error, _TAILS)
        self.groups = self.groups_of(self.error)

    def __len__(self) -> int:
        return len(self.error)

    def groups_of(self, error: Floats) -> dict[Group, Mask]:
        """Masks by this dataset's own cuts. NaN is in no group."""
        low, high = self.cuts
        # Where the cuts meet, inclusive comparisons would put a row in both tails.
        under, over = (error < low, error > high) if low == high else (error <= low, error >= high)
        return {"under": under, "majority": ~(under | over | np.isnan(error)), "over": over}

    @cached
    def members(self) -> dict[Group, Integers]:
        """Each group's positions in `rows`."""
        positions = np.arange(len(self.rows))[self.selection]
        return {group: positions[mask] for group, mask in self.groups.items()}

    @cached
    def absolute_error(self) -> Floats:
        return np.abs(self.error)

    def term(self, name: str, caps: Mapping[str, float] | None = None) -> Floats:
        """A term of the measures for each row, NaN where it is undefined, and no larger than its cap."""
        values: Floats = TERMS[name].per_row(self)
        return values.clip(-caps[name], caps[name]) if caps and name in caps else values
