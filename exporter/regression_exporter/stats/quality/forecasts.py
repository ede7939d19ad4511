"""Skill against a naive forecast, and the quality of predicted intervals and quantiles."""

from typing import NamedTuple

import numpy as np

from ...config import Settings
from ...data.rows import Floats, Rows
from ...data.sums import column_or_null, usable
from ...moments import NAN, Moments
from .scored import Scored


class Skill(NamedTuple):
    baseline_mae: float = NAN
    skill: float = NAN
    """1 - MAE / the baseline's MAE on the same rows: 0 is no better than the baseline, 1 is perfect."""


class IntervalQuality(NamedTuple):
    rows: int
    coverage: float
    width: float


class QuantileQuality(NamedTuple):
    pinball_loss: float
    coverage: float
    """The share of actuals at or below the predicted quantile."""


def _mean(values: Floats, weights: Floats | None) -> float:
    return Moments.mean_of(values, weights).mean


def _beside_actual(rows: Rows, settings: Settings, *names: str) -> tuple[list[Floats], Floats | None]:
    """The actual and these columns where all have a value, and those rows' weights."""
    kept = usable(rows, settings, settings.target, *names)
    columns = [column_or_null(rows, name)[kept] for name in (settings.target, *names)]
    return columns, rows.numbers[settings.weight][kept] if settings.weight else None


def constant_baseline(scored: Scored, constant: float) -> dict[str, Moments]:
    """The baseline's terms for a model that has no such column."""
    errors = {"baseline": np.abs(scored.actual - constant), "beside_baseline": scored.absolute_error}
    return {term: Moments.mean_of(values, scored.weight) for term, values in errors.items()}


def interval_hits(rows: Rows, settings: Settings) -> tuple[Floats, Floats, Floats | None]:
    """For each labelled row with both bounds: 1 if they hold the actual, their width, and its weight."""
    assert settings.prediction_interval
    bounds = settings.prediction_interval
    (actual, lower, upper), weights = _beside_actual(rows, settings, bounds.lower, bounds.upper)
    return ((lower <= actual) & (actual <= upper)).astype(np.float64), upper - lower, weights


def interval_quality(rows: Rows, settings: Settings) -> IntervalQuality | None:
    if settings.prediction_interval is None:
        return None
    hits, widths, weights = interval_hits(rows, settings)
    return IntervalQuality(len(hits), _mean(hits, weights), _mean(widths, weights))


def quantile_quality(rows: Rows, settings: Settings) -> dict[float, QuantileQuality]:
    results = {}
    for level, name in settings.quantiles.items():
        (actual, predicted), weights = _beside_actual(rows, settings, name)
        shortfall = actual - predicted
        loss, below = np.maximum(level * shortfall, (level - 1) * shortfall), shortfall <= 0
        results[level] = QuantileQuality(_mean(loss, weights), _mean(below.astype(np.float64), weights))
    return results
