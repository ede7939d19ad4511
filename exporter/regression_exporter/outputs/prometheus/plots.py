"""The series that dashboards draw plots from.

Labels hold positions and gauges hold the coordinates, so a new reference changes no series' identity.
Only the series that give the positions name categories.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, repeat, zip_longest
from typing import Any

import numpy as np

from ...data.rows import Floats
from ...stats.plots import Layout, Plots
from ...stats.plots.gauges import ERROR_BAND_EDGES, PROBABILITIES
from ...stats.plots.resolution import ERROR_BINS, QQ_POINTS
from ...stats.results import WindowResult
from .metric import always, of_plots, of_window, plots_of, scores, side, twinned

_Samples = Iterator[tuple[Any, ...]]
_EDGES = [np.format_float_positional(edge, trim="-") for edge in ERROR_BAND_EDGES]
# Grafana's heatmap keeps the rows in order as long as no name begins with a number.
_BAND_NAMES = [f"< {_EDGES[0]}", *(f"[{low}, {high})" for low, high in pairwise(_EDGES)), f">= {_EDGES[-1]}"]


def _numbered(values: Floats, size: int, *labels: str) -> _Samples:
    """A sample for each position, which is the last label. Spare positions are NaN."""
    padded = values.tolist() + [None] * (size - len(values))
    return ((*labels, f"{index:02}", value) for index, value in enumerate(padded))


def _points(arrays: dict[str, Floats], size: int) -> _Samples:
    for name, values in arrays.items():
        yield from _numbered(values, size, name)


def _shares(plots: Plots, layout: Layout) -> _Samples:
    for column, shares in plots.shares.items():
        yield from _numbered(shares, layout.most_bins[column], column)


def _named(samples: _Samples, names: Sequence[str]) -> _Samples:
    for sample, name in zip(samples, chain(names, repeat("")), strict=False):
        yield (*sample[:-1], name, sample[-1])


def _positions(result: WindowResult, *, planes: bool) -> _Samples:
    if result.drawing:
        layout, roles = result.drawing.layout, result.settings.roles
        for column, bins in (layout.planes if planes else layout.columns).items():
            size = layout.resolution.plane_bins if planes else layout.most_bins[column]
            yield from _named(_numbered(bins.positions, size, column, roles[column]), bins.names)


def _bands(plots: Plots, layout: Layout, field: str) -> _Samples:
    for column, feature in plots.features.items():
        for against, band in feature.bands.items():
            yield from _numbered(getattr(band, field), layout.most_bins[column], column, against)


def _groups(plots: Plots, layout: Layout) -> _Samples:
    for column, feature in plots.features.items():
        for group, shares in feature.group_shares.items():
            yield from _numbered(shares, layout.most_bins[column], column, group)


def _error_bands(result: WindowResult) -> _Samples:
    if result.drawing:
        shares = result.drawing.current.error_band_shares
        yield from _named(_numbered(shares, len(shares)), _BAND_NAMES)


def _qq(result: WindowResult, twin: bool) -> _Samples:
    if drawing := result.drawing:
        qq, line = plots_of(drawing, twin).qq, side(result, twin).normality
        yield from _points(
            qq._asdict() | {"fitted": line.intercept + line.slope * qq.normal_score}, QQ_POINTS
        )


def _planes(result: WindowResult) -> _Samples:
    if result.drawing:
        size = result.drawing.layout.resolution.plane_bins
        for columns, grid in result.drawing.error_planes.items():
            for x_bin, row in zip_longest(range(size), grid, fillvalue=np.empty(0)):
                yield from _numbered(row, size, *columns, f"{x_bin:02}")


PLOTS = [
    *of_plots(
        "plot_quantile",
        "Quantile of the error, the absolute percentage error (ape, as a ratio), the target or the "
        "prediction.",
        lambda p, _: (
            (name, str(probability), value)
            for name, values in p.quantiles.items()
            for probability, value in zip(PROBABILITIES, values.tolist(), strict=True)
        ),
        "of",
        "probability",
        when=always,
    ),
    *of_plots(
        "plot_mean",
        "Mean of the target or the prediction, whether or not the rows are scored.",
        lambda p, _: ((role, moments.mean) for role, moments in p.moments.items()),
        "of",
        when=always,
    ),
    *of_plots(
        "plot_stddev",
        "Standard deviation of the target or the prediction.",
        lambda p, _: ((role, moments.stddev) for role, moments in p.moments.items()),
        "of",
        when=always,
    ),
    *of_window(
        "plot_bin_position",
        "Centre of a column's bin, or a category's code; NaN for a spare bin. The outer bins are open-ended.",
        lambda r: _positions(r, planes=False),
        "column",
        "column_role",
        "bin",
        "category",
    ),
    *of_plots(
        "plot_bin_ratio",
        "Share of the column's valid values in the bin.",
        _shares,
        "column",
        "bin",
        when=always,
    ),
    *of_plots(
        "plot_bin_group_ratio",
        "Share of scored rows that are in the feature's bin and in the error group.",
        _groups,
        "column",
        "group",
        "bin",
    ),
    *of_plots(
        "plot_bin_mean",
        "Mean target or prediction in the feature's bin.",
        lambda p, layout: _bands(p, layout, "mean"),
        "column",
        "against",
        "bin",
        when=always,
    ),
    *of_plots(
        "plot_bin_stddev",
        "Standard deviation of the target or prediction in the feature's bin.",
        lambda p, layout: _bands(p, layout, "stddev"),
        "column",
        "against",
        "bin",
        when=always,
    ),
    *of_window(
        "plot_error_bin_position",
        "Centre of a bin of the error histogram.",
        lambda r: _numbered(r.drawing.layout.error.positions, ERROR_BINS) if r.drawing else (),
        "bin",
        when=scores,
    ),
    *of_plots(
        "plot_error_bin_ratio",
        "Share of errors in the bin.",
        lambda p, _: _numbered(p.error_shares, ERROR_BINS),
        "bin",
    ),
    *of_window(
        "plot_error_band_ratio",
        "Share of errors in a band. Bands follow a fixed 1-2-5 scale, for heatmaps over time.",
        _error_bands,
        "band",
        "range",
        when=scores,
    ),
    *twinned(
        "plot_qq",
        "Mean normal_score or error of the neighbouring rows behind a point of the Q-Q plot, or the "
        "error that is fitted to that score.",
        _qq,
        "axis",
        "point",
        when=scores,
    ),
    *of_plots(
        "plot_cell",
        "Mean actual, prediction or absolute_error of a cell of neighbouring rows, or its group: -1 under, "
        "0 majority, 1 over.",
        lambda p, layout: _points(p.scatter._asdict(), layout.resolution.cells),
        "of",
        "point",
    ),
    *of_plots(
        "plot_cell_feature",
        "Mean of a feature in the cell, or the code of its most common category.",
        lambda p, layout: _points(
            {name: f.in_cells for name, f in p.features.items()}, layout.resolution.cells
        ),
        "column",
        "point",
    ),
    *of_window(
        "plot_plane_position",
        "Centre of a feature's bin in the error planes, or a category's code.",
        lambda r: _positions(r, planes=True),
        "column",
        "column_role",
        "bin",
        "category",
        when=scores,
    ),
    *of_window(
        "plot_plane_mae",
        "Mean absolute error in a grid over two of the first five plotted features.",
        _planes,
        "x_column",
        "y_column",
        "x_bin",
        "y_bin",
        when=scores,
    ),
]
