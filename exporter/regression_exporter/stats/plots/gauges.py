"""The plots that Grafana draws from gauges. Their number depends on the config, not on the data."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...config import Settings
from ...data.arrays import quantiles
from ...data.dataset import WindowRows
from ...data.rows import Floats
from ...moments import NAN, Moments
from ..quality.scored import Group, Scored
from ..reference import PreparedReference
from .bins import Band, Bins, CategoryBins, NumberBins, shares_of
from .cells import Scatter
from .plotted_rows import QQ, BinnedFeature, PlottedRows, column_bins, error_bins
from .resolution import Resolution

PROBABILITIES = (0.05, 0.25, 0.5, 0.75, 0.95)
_SIZES = np.array([float(f"{step}e{power}") for power in range(-4, 8) for step in (1, 2, 5)])
ERROR_BAND_EDGES = np.concatenate([-_SIZES[::-1], _SIZES])
"""The edges of a heatmap's rows: the same for every model and at every time, so they keep their meaning."""


class Layout(NamedTuple):
    """The bins that a window and its reference share."""

    resolution: Resolution
    error: NumberBins
    columns: dict[str, Bins]
    most_bins: dict[str, int]
    """The bins that each column has series for. The data may need fewer."""
    planes: dict[str, Bins]


class FeaturePlots(NamedTuple):
    shares: Floats
    bands: dict[str, Band]
    group_shares: dict[Group, Floats]
    in_cells: Floats


@dataclass(frozen=True, eq=False)
class Plots:
    """Every plot of one side: a window, or its reference."""

    quantiles: dict[str, Floats]
    """The quantiles of `error`, `ape`, `target` and `prediction`, at PROBABILITIES."""
    moments: dict[str, Moments]
    """The moments of `target` and `prediction`, scored or not."""
    shares: dict[str, Floats]
    """Each column's histogram."""
    features: dict[str, FeaturePlots]
    error_shares: Floats
    error_band_shares: Floats
    qq: QQ
    scatter: Scatter


class Drawing(NamedTuple):
    layout: Layout
    current: Plots
    reference: Plots | None
    error_planes: dict[tuple[str, str], Floats]


def draw_for_gauges(
    settings: Settings, data: WindowRows, scored: Scored, reference: PreparedReference | None
) -> Drawing:
    resolution = Resolution.of_gauges(settings)
    current, features = PlottedRows(settings, resolution, data, scored), resolution.features
    sides = [current, reference.remember(_reference_rows)] if reference else [current]
    most = {n: resolution.feature_bins if n in features else resolution.output_bins for n in current.columns}
    bins = {name: column_bins(sides, name, count) for name, count in most.items()}
    plane_bins, planes = current.error_planes(features)
    layout = Layout(resolution, error_bins(sides), bins, most, plane_bins)
    plots = _plots(current, layout, {name: _feature(current, name, bins[name]) for name in features})
    if reference is None:
        return Drawing(layout, plots, None, planes)
    # A reference is drawn at every refresh, and most bins stay where they are.
    remembered = {name: reference.remember(_reference_feature, name, bins[name]) for name in features}
    return Drawing(layout, plots, _plots(sides[1], layout, remembered), planes)


def _reference_rows(reference: PreparedReference) -> PlottedRows:
    settings = reference.settings
    return PlottedRows(settings, Resolution.of_gauges(settings), reference.data, reference.scored)


def _reference_feature(reference: PreparedReference, name: str, bins: Bins) -> FeaturePlots:
    return _feature(reference.remember(_reference_rows), name, bins)


def _feature(side: PlottedRows, name: str, bins: Bins) -> FeaturePlots:
    feature = BinnedFeature(side, name, bins)
    in_cells = side.cells.modes(name, bins) if isinstance(bins, CategoryBins) else side.cells.means(name)
    return FeaturePlots(
        feature.shares(), feature.bands(), feature.group_shares(of_each_group=False), in_cells
    )


def _plots(side: PlottedRows, layout: Layout, features: dict[str, FeaturePlots]) -> Plots:
    error, fewest = side.scored.ordered_error, side.resolution.fewest_rows
    outputs = {role: side.ordered[name] for role, name in side.outputs.items()}
    errors = {"error": error, "ape": side.ordered_ape} if side.settings.scores else {}
    in_bands = np.diff(error.searchsorted(ERROR_BAND_EDGES), prepend=0, append=len(error))
    return Plots(
        quantiles={name: _inner_quantiles(values, fewest) for name, values in (errors | outputs).items()},
        moments={role: side.moments(values) for role, values in outputs.items()},
        shares={n: side.shares(side.sample_for(n), n, layout.columns[n]) for n in side.outputs.values()}
        | {name: plots.shares for name, plots in features.items()},
        features=features,
        error_shares=side.error_shares(side.error, layout.error),
        error_band_shares=shares_of(in_bands, side.resolution),
        qq=side.qq(),
        scatter=side.cells.scatter,
    )


def _inner_quantiles(ordered: Floats, fewest_rows: int) -> Floats:
    """The quantiles at PROBABILITIES, or NaN where one would just be the most extreme row."""
    probabilities = np.array(PROBABILITIES)
    beyond = np.minimum(probabilities, 1 - probabilities) * len(ordered)
    return np.where((beyond >= 1) & (len(ordered) >= fewest_rows), quantiles(ordered, probabilities), NAN)
