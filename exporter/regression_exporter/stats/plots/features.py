"""The plots of one feature."""

from typing import NamedTuple

import numpy as np

from ...config import Settings
from ...data.rows import Floats, Rows
from ..quality.scored import GROUPS, Group, Scored
from .binned import Band, Binned, Spread, shares_of
from .bins import Bins
from .scatter import Cells

_MOST_REMEMBERED = 500


class FeaturePlots(NamedTuple):
    """All but `in_cells` have a value per bin."""

    shares: Floats
    bands: dict[str, Band]
    """Of `target` and `prediction`."""
    group_shares: dict[Group, Floats]
    """Of all scored rows, those in each group and bin."""
    in_cells: Floats
    """For each cell of the scatter, the mean, or the position of the commonest category."""


class Features:
    """Remembers what it drew: a reference is drawn at every refresh, and most bins stay where they are."""

    def __init__(
        self, settings: Settings, fresh: Rows, quality: Rows, error: Floats, scored: Scored, cells: Cells
    ) -> None:
        self._settings, self._fresh, self._quality, self._cells = settings, fresh, quality, cells
        self._outputs = {
            role: Spread((quality if role == "target" else fresh).numbers[name])
            for name, role in settings.roles.items()
            if role != "feature"
        }
        masks = list(scored.groups_of(error).values())
        self._groups = Binned(np.select(masks, range(len(GROUPS)), len(GROUPS)), len(GROUPS))
        self._drawn: dict[tuple[str, Bins], FeaturePlots] = {}

    def plots(self, name: str, bins: Bins) -> FeaturePlots:
        if (found := self._drawn.get((name, bins))) is None:
            if len(self._drawn) >= _MOST_REMEMBERED:
                self._drawn = {}
            found = self._drawn[name, bins] = self._draw(name, bins)
        return found

    def _draw(self, name: str, bins: Bins) -> FeaturePlots:
        fewest = self._settings.min_cell_rows
        fresh = Binned.of(self._fresh, name, bins)
        quality = fresh if self._quality is self._fresh else Binned.of(self._quality, name, bins)
        by_group = self._groups.grid(self._groups.crossed(quality).counts)
        return FeaturePlots(
            fresh.shares(fewest),
            {
                role: values.band(quality if role == "target" else fresh, fewest)
                for role, values in self._outputs.items()
            },
            dict(zip(GROUPS, shares_of(by_group, max(self._settings.min_rows, fewest)), strict=True)),
            self._cells.feature(name, bins),
        )
