"""Skill against a naive forecast, and the quality of predicted intervals and quantiles."""

from typing import NamedTuple

import numpy as np

from ...config import Settings
from ...data.rows import Floats, Rows
from ...moments import NAN, ratio
from .scored import Scored, column_or_null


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


def _mean(values: Floats) -> float:
    return ratio(values.sum(), len(values))


def _complete(*columns: Floats) -> list[Floats]:
    keep = np.logical_and.reduce([np.isfinite(column) for column in columns])
    return [column[keep] for column in columns]


def skill(scored: Scored, settings: Settings, reference_median: float) -> Skill:
    actual, error = scored.actual, scored.absolute_error
    baseline: Floats | float = reference_median
    if settings.baseline:
        actual, error, baseline = _complete(
            actual, error, scored.rows.numbers[settings.baseline][scored.selection]
        )
    baseline_mae = _mean(np.abs(actual - baseline))
    return Skill(baseline_mae, 1 - ratio(_mean(error), baseline_mae))


def interval_hits(rows: Rows, settings: Settings) -> tuple[Floats, Floats]:
    """For each labelled row with both bounds: 1 if the interval holds the actual, and its width."""
    assert settings.prediction_interval
    bounds = settings.prediction_interval
    actual, lower, upper = _complete(
        column_or_null(rows, settings.target), rows.numbers[bounds.lower], rows.numbers[bounds.upper]
    )
    return ((lower <= actual) & (actual <= upper)).astype(np.float64), upper - lower


def interval_quality(rows: Rows, settings: Settings) -> IntervalQuality | None:
    if settings.prediction_interval is None:
        return None
    hits, widths = interval_hits(rows, settings)
    return IntervalQuality(len(hits), _mean(hits), _mean(widths))


def quantile_quality(rows: Rows, settings: Settings) -> dict[float, QuantileQuality]:
    results = {}
    for level, name in settings.quantiles.items():
        actual, predicted = _complete(column_or_null(rows, settings.target), rows.numbers[name])
        shortfall = actual - predicted
        loss = np.maximum(level * shortfall, (level - 1) * shortfall)
        results[level] = QuantileQuality(
            _mean(loss), ratio(int(np.count_nonzero(shortfall <= 0)), len(actual))
        )
    return results
