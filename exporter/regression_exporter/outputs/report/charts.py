"""Everything that the page's scripts draw. Its size is bounded whatever the number of rows."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from ...data.arrays import spread_sample
from ...data.rows import Floats
from ...moments import NAN, Moments
from ...stats.plots.binned import Binned
from ...stats.results import WindowResult
from .features import error_planes, feature_charts, most_telling
from .histograms import axis, column_bins, number_bins, shares
from .points import column_points, scored_points, worst_points
from .pooling import Line, line, qq_line
from .side import Side

POINT_FEATURES = 30
_SCATTER_POINTS = {"current": 2_500, "reference": 1_250}
_OUTPUT_POINTS = 600
_UNPOOLED_ROWS, _ROWS_PER_POINT = 400, 30
_FEWEST_TIME_POINTS, _MOST_TIME_POINTS = 48, 144
_QQ_POINTS, _BINS = 200, 40


def chart_data(result: WindowResult, sides: dict[str, Side], sections: Collection[str]) -> dict[str, Any]:
    """Only what `sections` need."""
    settings, current = result.settings, sides["current"]

    def wanted(*names: str) -> bool:
        return any(name in sections for name in names)

    features = [feature_charts(name, sides) for name in settings.features.all]
    order = most_telling(result, features)
    carried = [name for name in settings.features.all if name in order[:POINT_FEATURES]]
    data: dict[str, Any] = {
        "names": {"model": settings.name, "target": settings.target, "prediction": settings.prediction},
        "id": ", ".join(settings.id),
        "singleRows": current.single_rows,
        "timed": {key: side.timed for key, side in sides.items()},
        "features": features,
        "order": order,
    }
    if settings.scores and wanted("time", "scatter", "errors", "features"):
        data["points"] = {
            key: scored_points(side, carried, _SCATTER_POINTS[key]) for key, side in sides.items()
        }
    if wanted("time"):
        data["time"] = {key: _over_time(side) for key, side in sides.items()}
        data["limit"] = result.quality["mae"].threshold if "mae" in result.quality else None
        data["referenceMae"] = result.reference.errors.mae if result.reference else None
    if wanted("errors"):
        data["errors"] = _error_shapes(sides)
    if settings.scores and wanted("features"):
        data["planes"] = error_planes(current, order)
    if wanted("target-drift"):
        outputs = {role: name for name, role in settings.roles.items() if role != "feature"}
        data["outputs"] = {role: _output(name, sides, carried) for role, name in outputs.items()}
    if wanted("rows"):
        data["worst"] = worst_points(current)
    return data


def _timeline(side: Side, position: Floats, values: Floats) -> Line:
    """A few rows are drawn as they are. More are pooled until a line through them is more than noise."""
    size = len(values)
    if side.single_rows and size <= _UNPOOLED_ROWS:
        return line(position, values, _UNPOOLED_ROWS, 1)
    points = min(max(math.isqrt(size), _FEWEST_TIME_POINTS), _MOST_TIME_POINTS)
    return line(position, values, points, max(side.fewest, min(size // (2 * points), _ROWS_PER_POINT)))


def _over_time(side: Side) -> dict[str, Line]:
    scored = side.scored
    position = side.positions(scored.rows, scored.selection)
    series = {
        "target": scored.actual,
        "prediction": scored.prediction,
        "error": scored.error,
        "absolute": scored.absolute_error,
        "relative": scored.absolute_error / np.abs(scored.actual),
    }
    return {name: _timeline(side, position, values) for name, values in series.items()}


def _error_shapes(sides: dict[str, Side]) -> dict[str, Any]:
    samples = [
        side.scored.error[spread_sample(len(side.scored), side.sample_size)] for side in sides.values()
    ]
    bins = number_bins(samples, _BINS, sides["current"].fewest)
    return {
        "axis": axis(bins),
        "sides": {
            key: {
                "shares": shares(Binned(bins.index(side.scored.error), bins.count), side.fewest),
                "qq": qq_line(side.scored.ordered_error, _QQ_POINTS, side.fewest),
                "normality": side.summary.normality,
            }
            for key, side in sides.items()
        },
    }


def _output(name: str, sides: dict[str, Side], features: list[str]) -> dict[str, Any]:
    bins = column_bins(name, list(sides.values()), _BINS)
    current, usual = sides["current"], Moments()
    if reference := sides.get("reference"):
        values = reference.rows_for(name).numbers[name]
        usual = Moments.of(values[np.isfinite(values)])
    rows = current.rows_for(name)
    return {
        "axis": axis(bins),
        "time": _timeline(current, current.positions(rows), rows.numbers[name]),
        "usual": (usual.mean, usual.stddev) if usual.size >= current.fewest else (NAN, NAN),
        "sides": {
            key: {
                "shares": shares(Binned.of(side.rows_for(name), name, bins), side.fewest),
                "points": column_points(side, name, features, _OUTPUT_POINTS),
            }
            for key, side in sides.items()
        },
    }
