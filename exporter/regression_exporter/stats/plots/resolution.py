"""How finely plots are drawn: coarsely for Grafana, where each number is a series, finely for the report."""

import math
from typing import NamedTuple, Self

from ...config import Settings

ERROR_BINS, QQ_POINTS = 20, 21  # of the gauges


class Resolution(NamedTuple):
    """The sizes of samples, and the most bins and points that a plot may have."""

    features: tuple[str, ...]
    single_rows: bool
    """Whether a row may be drawn on its own."""
    fewest_rows: int
    """The fewest rows behind a point or a mean, or behind a histogram as a whole."""
    fewest_in_bin: int
    """The fewest rows that have a share of their own, or that can move a histogram's edge."""
    sample_rows: int
    labelled_sample: bool
    """Whether quality rows without a label are left out before sampling."""
    fewest_bins: int
    """The bins for a handful of rows. More rows get their square root, up to the plot's own number."""
    error_bins: int
    output_bins: int
    feature_bins: int
    category_bins: int
    null_bin: bool
    """Whether NULL is drawn as a category."""
    plane_bins: int
    plane_features: int
    qq_points: int
    cells: int
    cell_sample_rows: int

    @classmethod
    def of_gauges(cls, settings: Settings) -> Self:
        """Grafana's resolution. Features share a budget, so 20 of them in two windows fit 10,000 series."""
        features, fewest = settings.plotted_features, settings.min_cell_rows
        return cls(
            features,
            single_rows=False,
            fewest_rows=fewest,
            fewest_in_bin=1,
            sample_rows=20_000,
            labelled_sample=False,
            fewest_bins=24,
            error_bins=ERROR_BINS,
            output_bins=16,
            feature_bins=min(120 // max(len(features), 1), 24),
            category_bins=24,
            null_bin=False,
            plane_bins=6 if len(features) <= 12 else 4,
            plane_features=5,
            qq_points=QQ_POINTS,
            cells=min(816 // (4 + len(features)), 100),  # a cell has four series, and one for each feature
            cell_sample_rows=max(4_000, 20 * fewest),
        )

    @classmethod
    def of_report(cls, settings: Settings, scored_rows: int, *, single_rows: bool) -> Self:
        """The report's resolution, for a window of so many scored rows."""
        features, fewest = settings.features.all, 1 if single_rows else settings.min_cell_rows
        return cls(
            features,
            single_rows=single_rows,
            fewest_rows=fewest,
            fewest_in_bin=fewest,
            sample_rows=min(1_500_000 // max(len(features), 1), 50_000),
            labelled_sample=True,
            fewest_bins=8,
            error_bins=40,
            output_bins=40,
            feature_bins=24,
            category_bins=12,
            null_bin=True,
            plane_bins=min(max(math.isqrt(scored_rows // (2 * max(fewest, 2))), 2), 8),  # few blank squares
            plane_features=12,
            qq_points=500,
            cells=400,
            cell_sample_rows=max(20_000, 20 * fewest),
        )
