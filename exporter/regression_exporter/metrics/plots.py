"""The series that dashboards draw plots from.

Labels hold positions and gauges hold the coordinates, so a new reference changes no series' identity.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from ..rows import Floats
from ..stats.bins import Bins
from ..stats.plots import ERROR_BAND_EDGES, NORMAL_SCORES, PROBABILITIES, Layout, Plots
from ..stats.results import WindowResult
from .metric import always, of_plots, of_window, scores, twinned

_Samples = Iterator[tuple[Any, ...]]
_CELL_FIELDS = ("actual", "prediction", "absolute_error", "group")


def _short(number: float) -> str:
    size, suffix = next(
        step for step in ((1e6, "M"), (1e3, "k"), (1, "")) if abs(number) >= step[0] or not step[1]
    )
    return f"{number / size:g}{suffix}"


_EDGES = [_short(edge) for edge in ERROR_BAND_EDGES]
_BAND_NAMES = [
    f"below {_EDGES[0]}",
    *(f"{low} to {high}" for low, high in pairwise(_EDGES)),
    f"{_EDGES[-1]} or more",
]


def _numbered(values: Floats) -> _Samples:
    return ((f"{index:02}", value) for index, value in enumerate(values.tolist()))


def _binned(layout: Layout, column: str, values: Floats, *labels: str) -> _Samples:
    names = dict(layout.columns)[column].names
    return ((column, name, *labels, value) for name, value in zip(names, values.tolist(), strict=True))


def _positions(columns: Iterable[tuple[str, Bins]]) -> _Samples:
    for column, bins in columns:
        yield from ((column, *item) for item in zip(bins.names, bins.positions.tolist(), strict=True))


def _bands(plots: Plots, layout: Layout, field: str) -> _Samples:
    for against, bands in plots.bands.items():
        for column, band in bands.items():
            yield from _binned(layout, column, getattr(band, field), against)


def _cell_features(result: WindowResult, twin: bool) -> _Samples:
    if result.drawing and (plots := result.drawing.reference if twin else result.drawing.current):
        for index, cell in enumerate(plots.cells):
            yield from (
                (f"{index:02}", *item)
                for item in zip(result.settings.plotted_features, cell.features, strict=True)
            )


def _planes(result: WindowResult) -> _Samples:
    if result.drawing:
        bins = dict(result.drawing.layout.planes)
        for (x, y), grid in result.drawing.error_planes.items():
            for x_bin, row in zip(bins[x].names, grid.tolist(), strict=True):
                yield from ((x, y, x_bin, *item) for item in zip(bins[y].names, row, strict=True))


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
    *of_window(
        "plot_bin_position",
        "Centre of a column's bin, or a category's code. The outer bins are open-ended.",
        lambda r: _positions(r.drawing.layout.columns) if r.drawing else (),
        "column",
        "bin",
    ),
    *of_plots(
        "plot_bin_ratio",
        "Share of the column's valid values in the bin.",
        lambda p, layout: (
            sample for column, shares in p.shares.items() for sample in _binned(layout, column, shares)
        ),
        "column",
        "bin",
        when=always,
    ),
    *of_plots(
        "plot_bin_group_ratio",
        "Share of scored rows that are in the feature's bin and in the error group.",
        lambda p, layout: (
            sample
            for column, groups in p.group_shares.items()
            for group, shares in groups.items()
            for sample in _binned(layout, column, shares, group)
        ),
        "column",
        "bin",
        "group",
    ),
    *of_plots(
        "plot_bin_mean",
        "Mean target or prediction in the feature's bin.",
        lambda p, layout: _bands(p, layout, "mean"),
        "column",
        "bin",
        "against",
        when=always,
    ),
    *of_plots(
        "plot_bin_stddev",
        "Standard deviation of the target or prediction in the feature's bin.",
        lambda p, layout: _bands(p, layout, "stddev"),
        "column",
        "bin",
        "against",
        when=always,
    ),
    *of_window(
        "plot_error_bin_position",
        "Centre of a bin of the error histogram.",
        lambda r: _numbered(r.drawing.layout.error.positions) if r.drawing else (),
        "bin",
        when=scores,
    ),
    *of_plots(
        "plot_error_bin_ratio", "Share of errors in the bin.", lambda p, _: _numbered(p.error_shares), "bin"
    ),
    *of_window(
        "plot_error_band_ratio",
        "Share of errors in a band. Bands follow a fixed 1-2-5 scale, for heatmaps over time.",
        lambda r: (
            (
                (band, name, share)
                for (band, share), name in zip(
                    _numbered(r.drawing.current.error_band_shares), _BAND_NAMES, strict=True
                )
            )
            if r.drawing
            else ()
        ),
        "band",
        "range",
        when=scores,
    ),
    *of_window(
        "plot_qq_normal_score",
        "Normal score of a point of the Q-Q plot.",
        lambda r: _numbered(NORMAL_SCORES) if r.drawing else (),
        "point",
        when=scores,
    ),
    *of_plots(
        "plot_qq_error", "Quantile of the errors at that point.", lambda p, _: _numbered(p.qq), "point"
    ),
    *of_plots(
        "plot_cell",
        "Mean actual, prediction or absolute_error of a cell of neighbouring rows, or its group: -1 under, "
        "0 majority, 1 over.",
        lambda p, _: (
            (f"{index:02}", field, getattr(cell, field))
            for index, cell in enumerate(p.cells)
            for field in _CELL_FIELDS
        ),
        "cell",
        "field",
    ),
    *twinned(
        "plot_cell_feature",
        "Mean of a feature in the cell, or the code of its most common category.",
        _cell_features,
        "cell",
        "column",
        when=scores,
    ),
    *of_window(
        "plot_plane_position",
        "Centre of a feature's bin in the error planes.",
        lambda r: _positions(r.drawing.layout.planes) if r.drawing else (),
        "column",
        "bin",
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
