"""The rows that have both a prediction and a label, and their three error groups."""

import math
from collections.abc import Mapping
from typing import Literal

import numpy as np

from ...cached import cached
from ...config import Settings
from ...data.arrays import quantiles, where
from ...data.rows import Floats, Integers, Mask, Rows, Selection
from ...data.sums import ArrayColumns, usable
from ...moments import NAN

Group = Literal["under", "majority", "over"]
GROUPS: tuple[Group, ...] = ("under", "majority", "over")
_TAILS = (0.05, 0.95)


class Scored(ArrayColumns):
    """The scored rows. `selection` picks them out of `rows`; the arrays hold only them, in order."""

    def __init__(self, rows: Rows, settings: Settings) -> None:
        self.rows, self.terms = rows, settings.terms
        self.selection = where(usable(rows, settings, settings.target, settings.prediction))
        super().__init__(rows, settings, self.selection)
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

    def signs_of(self, error: Floats) -> Floats:
        """The same groups as numbers: -1 under, 0 majority, 1 over."""
        groups = self.groups_of(error)
        return groups["over"].astype(np.float64) - groups["under"]

    @cached
    def members(self) -> dict[Group, Integers]:
        """Each group's positions in `rows`."""
        positions = np.arange(len(self.rows))[self.selection]
        return {group: positions[mask] for group, mask in self.groups.items()}

    @cached
    def absolute_error(self) -> Floats:
        return np.abs(self.error)

    def weights(self, kept: Selection) -> Floats | None:
        return None if self.weight is None else self.weight[kept]

    def absolute_quantiles(self, probabilities: list[float]) -> list[float]:
        """Of the absolute error, as NumPy gives them: linear, or with weights, by the inverted CDF."""
        if not len(self) or (self.weight is not None and not self.weight.any()):
            return [NAN] * len(probabilities)
        if self.weight is not None:
            found = np.quantile(
                self.absolute_error, probabilities, weights=self.weight, method="inverted_cdf"
            )
            return list(map(float, found))
        ordered, last = self.ordered_error, len(self) - 1

        def at(rank: int) -> float:
            # The errors nearest to 0 are a run of the ordered ones, which spares a second sort.
            return abs(float(np.maximum(-ordered[: last + 1 - rank], ordered[rank:]).min()))

        def between(position: float) -> float:
            ends = np.array([at(math.floor(position)), at(math.ceil(position))])
            return float(quantiles(ends, (position % 1,))[0])

        return [between(probability * last) for probability in probabilities]

    def term(self, name: str, caps: Mapping[str, float] | None = None) -> Floats:
        """A term of the measures for each row, NaN where it is undefined, and no larger than its cap."""
        values: Floats = self.terms[name].per_row(self)
        return values.clip(-caps[name], caps[name]) if caps and name in caps else values
