"""Everything that the page draws, arranged for its scripts. Its size is bounded for any number of rows."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from ...moments import NAN
from ...stats.plots.bins import Bins, CategoryBins, variation
from ...stats.plots.lines import is_timed, scored_timelines, time_axis, timeline
from ...stats.plots.plotted_rows import BinnedFeature, PlottedRows, column_bins, error_bins
from ...stats.plots.points import column_points, scored_points, worst_points
from ...stats.plots.resolution import Resolution
from ...stats.quality.measuring import Normality
from ...stats.quality.scored import Scored
from ...stats.results import WindowResult

_Sides = dict[str, PlottedRows]
_POINT_FEATURES = 30
_SCATTER_POINTS = {"current": 2_500, "reference": 1_250}
_OUTPUT_POINTS = 600


@np.errstate(all="ignore")  # whatever overflows is not drawn
def chart_data(result: WindowResult, sections: Collection[str], *, single_rows: bool) -> dict[str, Any]:
    """What `sections` draw of an unredacted result.

    Without `single_rows`, every number in it rests on at least `min_cell_rows` rows, or is NaN.
    """
    settings = result.settings
    resolution = Resolution.of_report(settings, result.current.errors.rows, single_rows=single_rows)
    summaries = {key: s for key, s in {"current": result.current, "reference": result.reference}.items() if s}
    sides = {
        key: PlottedRows(settings, resolution, summary.data, Scored(summary.data.quality.rows, settings))
        for key, summary in summaries.items()
    }
    enough = {key: s for key, s in summaries.items() if s.errors.rows >= resolution.fewest_rows}
    features = {name: _feature(name, sides) for name in settings.features.all}
    order, by_drift = _orders(result, features, resolution)
    carried = [name for name in features if name in order[:_POINT_FEATURES]]
    data: dict[str, Any] = {
        "names": {"model": settings.name, "target": settings.target, "prediction": settings.prediction},
        "id": ", ".join(settings.id),
        "singleRows": single_rows,
        "sampleRows": resolution.sample_rows,
        "pointFeatures": _POINT_FEATURES,
        "timed": {key: is_timed(side.data) for key, side in sides.items()},
        "features": [features[name] for name in by_drift],
        "order": order,
    }
    if settings.scores and {"time", "scatter", "errors", "features"}.intersection(sections):
        data["points"] = {key: scored_points(s, carried, _SCATTER_POINTS[key]) for key, s in sides.items()}
    if "time" in sections:
        data["time"] = {key: scored_timelines(side) for key, side in sides.items()}
        # The chart ignores weights, so it cannot be set against lines that do not.
        data["referenceMae"] = (
            enough["reference"].errors.mae if "reference" in enough and not settings.weight else NAN
        )
        # A relative limit is a multiple of the reference's MAE, and would give it away.
        shown = (
            "mae" in settings.thresholds.limits(with_reference="reference" in enough) and not settings.weight
        )
        data["limit"] = result.quality["mae"].threshold if shown and "mae" in result.quality else NAN
    if "errors" in sections:
        data["errors"] = _errors(sides, {key: summary.normality for key, summary in enough.items()})
    if settings.scores and "features" in sections:
        data["planes"] = _planes(sides["current"], order)
    if "target-drift" in sections:
        data["outputs"] = {role: _output(n, sides, carried) for role, n in sides["current"].outputs.items()}
    if "rows" in sections:
        data["worst"] = worst_points(sides["current"])
    return data


def _axis(bins: Bins) -> dict[str, Any]:
    if isinstance(bins, CategoryBins):
        return {"positions": bins.positions, "names": bins.names}
    return {"positions": bins.positions, "width": bins.width}


def _feature(name: str, sides: _Sides) -> dict[str, Any]:
    bins = column_bins(list(sides.values()), name, sides["current"].resolution.feature_bins)

    def along(side: PlottedRows) -> dict[str, Any]:
        feature, grouped = BinnedFeature(side, name, bins), len(side.scored) >= side.settings.min_rows
        charts: dict[str, Any] = {"shares": feature.shares(), **feature.bands()}
        if side.settings.scores:
            charts["mae"] = feature.mae()
            charts["groups"] = feature.group_shares(of_each_group=True) if grouped else {}
        return charts

    return {"name": name, "axis": _axis(bins), "sides": {key: along(side) for key, side in sides.items()}}


def _orders(
    result: WindowResult, features: dict[str, Any], resolution: Resolution
) -> tuple[list[str], list[str]]:
    """The features by interest (the config's picks, how much the error varies, drift), and by drift."""

    def drift(name: str) -> tuple[bool, float]:
        if not result.drift or result.current.rows < resolution.fewest_rows:
            return False, 0.0
        distance = result.drift[name].evidence.distance
        return bool(result.drift[name].detected), 0.0 if math.isnan(distance) else distance

    def interest(name: str) -> tuple[bool, float, float]:
        own = features[name]["sides"]["current"]
        varies = variation(own["shares"], own["mae"], result.current.errors.mae) if "mae" in own else 0.0
        return name in result.settings.plot_features, varies, drift(name)[1]

    return sorted(features, key=interest, reverse=True), sorted(features, key=drift, reverse=True)


def _errors(sides: _Sides, normality: dict[str, Normality]) -> dict[str, Any]:
    bins = error_bins(list(sides.values()))
    return {
        "axis": _axis(bins),
        "sides": {
            key: {
                "shares": side.error_shares(side.scored.error, bins),
                "qq": side.qq(),
                "normality": normality.get(key, Normality()),
            }
            for key, side in sides.items()
        },
    }


def _planes(side: PlottedRows, order: list[str]) -> dict[str, Any]:
    bins, grids = side.error_planes(order)
    return {
        "features": list(bins),
        "axes": [_axis(own) for own in bins.values()],
        "grids": {f"{order.index(x)},{order.index(y)}": list(grid) for (x, y), grid in grids.items()},
    }


def _output(name: str, sides: _Sides, features: list[str]) -> dict[str, Any]:
    current, reference = sides["current"], sides.get("reference")
    bins = column_bins(list(sides.values()), name, current.resolution.output_bins)
    rows = {key: side.data.rows_for(name, side.settings) for key, side in sides.items()}
    moments = reference.moments(rows["reference"].numbers[name]) if reference else None
    return {
        "axis": _axis(bins),
        "time": timeline(current, time_axis(current, rows["current"]), rows["current"].numbers[name]),
        "referenceBand": (moments.mean, moments.stddev) if moments else (NAN, NAN),
        "sides": {
            key: {
                "shares": side.shares(rows[key], name, bins),
                "points": column_points(side, name, features, _OUTPUT_POINTS),
            }
            for key, side in sides.items()
        },
    }
