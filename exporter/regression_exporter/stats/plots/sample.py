"""The rows behind the plots: few enough that drawing costs the same for any size of window."""

import numpy as np

from ...config import Settings
from ...data.arrays import finite, spread_sample
from ...data.dataset import WindowRows
from ...data.rows import Floats, Rows
from ...moments import NAN
from ..quality.scored import Scored, column_or_null
from .binned import some_columns
from .features import Features
from .scatter import Cells

SAMPLE_ROWS = 20_000


class PlotSample:
    """Of one side: a window, or its reference. `scored` still holds every scored row."""

    def __init__(self, settings: Settings, data: WindowRows, scored: Scored) -> None:
        self.settings = settings
        self.scored = scored
        self.outputs = {role: name for name, role in settings.roles.items() if role != "feature"}
        self.columns = (*self.outputs.values(), *settings.plotted_features)
        self.fresh = self._sample(data.fresh.rows)
        self.quality = self.fresh if data.quality is data.fresh else self._sample(data.quality.rows)
        self.views = [self.fresh] if self.quality is self.fresh else [self.fresh, self.quality]
        actual = column_or_null(self.quality, settings.target)
        error = column_or_null(self.quality, settings.prediction) - actual
        self.error = np.where(np.isfinite(error), error, NAN)
        self.ordered = {
            name: _finite_in_order(self.rows_for(name).numbers[name])
            for name in self.columns
            if name not in settings.features.categorical
        }
        self.ordered_ape = _finite_in_order(np.abs(self.error / actual))
        self.cells = Cells(scored, settings)
        self.features = Features(settings, self.fresh, self.quality, self.error, scored, self.cells)

    def rows_for(self, name: str) -> Rows:
        return self.quality if name == self.settings.target else self.fresh

    def _sample(self, rows: Rows) -> Rows:
        return some_columns(rows, self.columns).take(spread_sample(len(rows), SAMPLE_ROWS))


def _finite_in_order(values: Floats) -> Floats:
    return np.sort(finite(values))
