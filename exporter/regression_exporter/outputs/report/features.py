"""Each feature in bins: its distribution, and the errors, target and prediction along it."""

import math
from itertools import combinations
from typing import Any

import numpy as np

from ...data.rows import Floats
from ...stats.plots.binned import Binned
from ...stats.quality.scored import column_or_null
from ...stats.results import WindowResult
from .histograms import axis, column_bins, shares
from .pooling import pooled
from .side import Side

_BINS, _PLANE_BINS, _PLANE_FEATURES = 24, 8, 12


def feature_charts(name: str, sides: dict[str, Side]) -> dict[str, Any]:
    bins = column_bins(name, list(sides.values()), _BINS)

    def along(side: Side) -> dict[str, Any]:
        settings = side.settings
        fresh = Binned.of(side.fresh, name, bins)
        charts: dict[str, Any] = {"shares": shares(fresh, side.fewest)}
        if settings.prediction:
            values = side.fresh.numbers[settings.prediction]
            charts["prediction"] = pooled(fresh, values, settings.min_cell_rows)
        if settings.target:
            labelled = Binned.of(side.labelled, name, bins)
            values = side.labelled.numbers[settings.target]
            charts["target"] = pooled(labelled, values, settings.min_cell_rows)
        if settings.scores:
            error = _errors(side)
            charts["mae"] = pooled(labelled, np.abs(error), settings.min_cell_rows).mean
            charts["groups"] = {
                group: shares(labelled.only(np.flatnonzero(members)), side.fewest)
                for group, members in side.scored.groups_of(error).items()
                if side.summary.groups
            }
        return charts

    return {"name": name, "axis": axis(bins), "sides": {key: along(side) for key, side in sides.items()}}


def most_telling(result: WindowResult, charts: list[dict[str, Any]]) -> list[str]:
    """Those that the config picks, then by how much the error varies along them, then by drift."""

    def interest(feature: dict[str, Any]) -> tuple[bool, float, float]:
        name, current = feature["name"], feature["sides"]["current"]
        weights, variation = np.nan_to_num(current["shares"]), 0.0
        if "mae" in current:
            variation = np.nansum(weights * np.abs(current["mae"] - result.current.errors.mae))
        distance = result.drift[name].evidence.distance if result.drift else 0.0
        return name in result.settings.plot_features, np.nan_to_num(variation), np.nan_to_num(distance)

    return [feature["name"] for feature in sorted(charts, key=interest, reverse=True)]


def by_drift(result: WindowResult, charts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The drifted ones first, then by distance."""

    def drift(feature: dict[str, Any]) -> tuple[bool, float]:
        column = result.drift[feature["name"]]
        return bool(column.detected), np.nan_to_num(column.evidence.distance)

    return sorted(charts, key=drift, reverse=True) if result.drift else charts


def error_planes(side: Side, features: list[str]) -> dict[str, Any]:
    """For each pair of the first features, the MAE in a grid of their bins."""
    features = features[:_PLANE_FEATURES]
    most = min(max(math.isqrt(len(side.labelled) // (2 * max(side.fewest, 2))), 2), _PLANE_BINS)
    bins = [column_bins(name, [side], most) for name in features]
    binned = [Binned.of(side.labelled, name, own) for name, own in zip(features, bins, strict=True)]
    error = np.abs(_errors(side))
    scored, grids = np.flatnonzero(~np.isnan(error)), {}
    for x, y in combinations(range(len(features)), 2):
        [means] = binned[y].crossed(binned[x]).only(scored).means(side.fewest, error[scored])
        grids[f"{x},{y}"] = list(binned[y].grid(means))
    return {"features": features, "axes": [axis(own) for own in bins], "grids": grids}


def _errors(side: Side) -> Floats:
    rows, settings = side.labelled, side.settings
    error = column_or_null(rows, settings.prediction) - column_or_null(rows, settings.target)
    return np.where(np.isfinite(error), error, np.nan)
