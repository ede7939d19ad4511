"""Bins that fit both sides' values, and the share of the rows in each."""

import math
from typing import Any

import numpy as np

from ...data.rows import Floats
from ...moments import NAN
from ...stats.plots.binned import Binned
from ...stats.plots.bins import Bins, CategoryBins, NumberBins
from .side import Side

_FEWEST_BINS, _MOST_LEVELS = 8, 12


def number_bins(samples: list[Floats], most: int, fewest: int) -> NumberBins:
    """Fewer for few rows. The outermost `fewest` rows do not show in the edges."""
    ordered = [np.sort(values[np.isfinite(values)]) for values in samples]
    inner = [
        values.clip(*sorted(values[[fewest - 1, -fewest]])) for values in ordered if len(values) >= fewest
    ]
    if not inner:
        return NumberBins(0)
    return NumberBins.spanning(inner, min(max(math.isqrt(len(inner[0])), _FEWEST_BINS), most))


def column_bins(name: str, sides: list[Side], most: int) -> Bins:
    settings, samples = sides[0].settings, [side.sample_for(name) for side in sides]
    if name in settings.features.categorical:
        levels = [rows.categories[name] for rows in samples]
        return CategoryBins.spanning(levels, min(most, _MOST_LEVELS), settings.min_cell_rows)
    return number_bins([rows.numbers[name] for rows in samples], most, sides[0].fewest)


def shares(binned: Binned, fewest: int) -> Floats:
    """Undefined for a bin that holds some rows, but too few."""
    return np.where((binned.counts > 0) & (binned.counts < fewest), NAN, binned.shares(fewest))


def axis(bins: Bins) -> dict[str, Any]:
    if isinstance(bins, CategoryBins):
        return {"positions": bins.positions, "names": bins.names}
    return {"positions": bins.positions, "width": bins.width}
