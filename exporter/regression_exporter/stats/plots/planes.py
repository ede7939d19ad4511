"""The absolute error over the plane of two features."""

from itertools import combinations

import numpy as np

from ...data.arrays import where
from ...data.rows import Floats
from .binned import Binned
from .layout import Layout
from .sample import PlotSample


def error_planes(sample: PlotSample, layout: Layout) -> dict[tuple[str, str], Floats]:
    """For each pair of features, the MAE in a grid of their bins."""
    known = where(~np.isnan(sample.error))
    error = np.abs(sample.error[known])
    axes = {name: Binned.of(sample.quality, name, bins).only(known) for name, bins in layout.planes.items()}
    return {
        (x, y): axes[x].grid(*axes[x].crossed(axes[y]).means(sample.settings.min_cell_rows, error))
        for x, y in combinations(axes, 2)
    }
