"""Everything that the page draws, arranged for its scripts. Its size is bounded for any number of rows."""

import math
from collections.abc import Collection
from datetime import timedelta
from typing import Any

import numpy as np

from ...config import Model
from ...data.levels import bounded
from ...moments import NAN
from ...stats.history.timeline import timeline as history_timeline
from ...stats.plots.bins import Bins, CategoryBins, variation
from ...stats.plots.lines import is_timed, scored_timelines, time_axis, timeline
from ...stats.plots.plotted_rows import BinnedFeature, PlottedRows, column_bins, error_bins
from ...stats.plots.points import column_points, scored_points, worst_points
from ...stats.plots.resolution import Resolution
from ...stats.quality.measuring import Normality
from ...stats.quality.scored import Scored
from ...stats.results import WindowResult
from ..view import View

_Sides = dict[str, PlottedRows]
_POINT_FEATURES = 30
_SCATTER_POINTS = {"current": 2_500, "reference": 1_250}
_OUTPUT_POINTS = 600
_TIMELINE_COURSES = 30  # of segments, and of features


@np.errstate(all="ignore")  # whatever overflows is not drawn
def chart_data(view: View, sections: Collection[str]) -> dict[str, Any]:
    """What `sections` draw.

    Without single rows, every number in it rests on at least `min_cell_rows` rows, or is NaN.
    """
    result, single_rows, settings = view.with_rows, view.single_rows, view.with_rows.settings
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
        "scoredRows": {key: summary.errors.rows for key, summary in summaries.items()},
        "features": [features[name] for name in by_drift],
        "order": order,
    }
    if settings.scores and {"time", "scatter", "errors", "features"}.intersection(sections):
        data["points"] = {key: scored_points(s, carried, _SCATTER_POINTS[key]) for key, s in sides.items()}
    if "time" in sections:
        data["time"] = {key: scored_timelines(side) for key, side in sides.items()}
    # A relative limit is a multiple of the reference's MAE, and would give it away.
    limited = "mae" in result.quality and "mae" in settings.thresholds.limits(
        with_reference="reference" in enough
    )
    data["levels"] = {
        "reference": enough["reference"].errors.mae if "reference" in enough else NAN,
        "limit": result.quality["mae"].threshold if limited else NAN,
        "weighted": bool(settings.weight),
        "of": " = ".join(view.segment or ()),
    }
    if "timeline" in sections:
        data |= _timeline(view, order)
    if "errors" in sections:
        data["errors"] = _errors(sides, {key: summary.normality for key, summary in enough.items()})
    if settings.scores and "features" in sections:
        data["planes"] = _planes(sides["current"], order)
    if "target-drift" in sections:
        data["outputs"] = {role: _output(n, sides, carried) for role, n in sides["current"].outputs.items()}
    if "rows" in sections:
        data["worst"] = worst_points(sides["current"])
    return data


def _timeline(view: View, features: list[str]) -> dict[str, Any]:
    model, history = view.result.settings, view.history
    assert isinstance(model, Model) and history and history.hours
    found = {finding.subject for finding in view.verdict.findings}

    def first(segment: tuple[str, str]) -> bool:
        return segment == view.segment or " = ".join(segment) in found

    segments: dict[str, list[str]] = {}
    for column, name in sorted(view.segments, key=first, reverse=True)[:_TIMELINE_COURSES]:
        segments.setdefault(column, []).append(name)
    outputs = [name for name, role in model.roles.items() if role != "feature"]
    columns = outputs + sorted(features, key=found.__contains__, reverse=True)[:_TIMELINE_COURSES]
    starts = [(one.since, one.title, one.state) for one in view.verdict.findings if one.since]
    span = view.at - min((since for since, *_ in starts), default=view.at)
    versions = sorted(history.versions.items(), key=lambda item: item[1], reverse=True)[:_TIMELINE_COURSES]
    marks = [*starts, *((at, f"Version {bounded(name)}", None) for name, at in versions)]
    return {
        "timeline": history_timeline(history.hours, view.result.window, segments, columns),
        "timelineDays": 30 if span < timedelta(days=25) else 0,
        "marks": [{"at": at.timestamp() * 1000, "text": text, "state": state} for at, text, state in marks],
        "labelDelay": model.label_delay.total_seconds() * 1000,
    }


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
