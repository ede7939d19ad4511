"""How many bins each plot gets, and where they lie."""

from typing import NamedTuple

from ...config import Settings
from ...data.rows import Floats
from .bins import Bins, CategoryBins, NumberBins
from .sample import PlotSample

PLANE_FEATURES = 5
ERROR_BINS, _OUTPUT_BINS, _MOST_FEATURE_BINS = 20, 16, 24
# Shared out among the plotted features, which keeps 20 of them and two windows within 10,000 series.
_FEATURE_BINS = 120
_PLANE_BINS, _FEW_FEATURES_PLANE_BINS, _FEW_FEATURES = 4, 6, 12


class Layout(NamedTuple):
    """The bins that a window and its reference share."""

    error: NumberBins
    columns: dict[str, Bins]
    """The target, the prediction and the plotted features."""
    planes: dict[str, Bins]
    """Of the window alone."""
    most_bins: dict[str, int]
    """By column. The data may need fewer."""
    most_plane_bins: int


def lay_out(settings: Settings, samples: list[PlotSample]) -> Layout:
    """The window's sample comes first."""
    features, fewest = settings.plotted_features, settings.min_cell_rows
    per_feature = min(_FEATURE_BINS // max(len(features), 1), _MOST_FEATURE_BINS)
    per_axis = _FEW_FEATURES_PLANE_BINS if len(features) <= _FEW_FEATURES else _PLANE_BINS

    def number_bins(columns: list[Floats], count: int) -> NumberBins:
        return NumberBins.spanning([ordered for ordered in columns if len(ordered) >= fewest], count)

    def bins(name: str, count: int, sides: list[PlotSample]) -> Bins:
        if name in settings.features.categorical:
            return CategoryBins.spanning(
                [rows.categories[name] for sample in sides for rows in sample.views], count, fewest
            )
        return number_bins([sample.ordered[name] for sample in sides], count)

    most = {name: per_feature if name in features else _OUTPUT_BINS for name in samples[0].columns}
    return Layout(
        number_bins([sample.scored.ordered_error for sample in samples], ERROR_BINS),
        {name: bins(name, count, samples) for name, count in most.items()},
        {name: bins(name, per_axis, samples[:1]) for name in features[:PLANE_FEATURES]},
        most,
        per_axis,
    )
