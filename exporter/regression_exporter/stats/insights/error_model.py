"""A model of the absolute error, learnt from the reference's features and predictions."""

import math
from typing import Any

import numpy as np

from ...config import Settings
from ...data.arrays import spread_sample
from ...data.dataset import Dataset
from ...data.rows import MISSING, Floats, Integers, Rows
from ...data.sums import column_or_null, usable
from ...errors import EvaluationError
from ...moments import Moments
from ..dependence import dependence_factor, run_length
from ..quality.scored import Scored
from ..reference import PreparedReference
from ..results import Estimate
from .causes.slotted import bounded_sample

_FIT_ROWS, _TRIED_ROWS, _PREDICT_ROWS = 100_000, 10_000, 30_000
_LEVELS = 60  # the commonest of a column; the rest count as missing
_STRETCHES = 10
_ROUNDS = 50
_PARAMETERS = {
    "objective": "l2",  # the mean of the absolute error is what MAE is
    "learning_rate": 0.25,
    "num_leaves": 12,
    "max_bin": 63,
    "bin_construct_sample_cnt": 5_000,
    "min_data_in_leaf": 20,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}
_SHIFT_ERROR = 0.07  # the standard error of a predicted change in MAE, as a share of it; set by simulation


class ErrorModel:
    """Two boosters, each fitted on alternate stretches of the reference and tried on the other's.

    They do not stop early: overfitting averages out over a window, while shrinking to the mean does not.
    """

    def __init__(self, settings: Settings, reference: PreparedReference) -> None:
        scored = reference.scored
        self._settings = settings
        self._mae = reference.summary.errors.mae
        self._levels = {name: _commonest(scored.rows, name) for name in settings.features.categorical}
        self._in_time_order = scored.rows.time is not None
        self._reference_rows = reference.summary.errors.rows

        positions = np.arange(len(scored.rows))[scored.selection]
        kept = bounded_sample(np.arange(len(scored)), _FIT_ROWS, settings)
        inputs = self._inputs(scored.rows, positions[kept])
        errors = scored.absolute_error[kept] / (self._mae or 1)
        halves = np.arange(len(errors)) * _STRETCHES // len(errors) % 2 == 0
        weights = self._weights(scored.rows, positions[kept])
        self._boosters = [self._fit(inputs[half], errors[half], weights[half]) for half in (halves, ~halves)]
        self._centres = np.array(
            [Moments.mean_of(errors[half], weights[half]).mean for half in (halves, ~halves)]
        )

        tried = spread_sample(len(errors), _TRIED_ROWS)
        first, second = self._changes(inputs[tried])
        self._residuals = (errors[tried] - 1 - np.where(halves[tried], second, first)) * weights[tried]

    def estimate(self, fresh: Dataset, quality: Scored) -> Estimate:
        predicted = np.flatnonzero(usable(fresh.rows, self._settings, self._settings.prediction))
        scored = np.arange(len(quality.rows))[quality.selection]
        estimate = self._estimate(fresh.rows, predicted, round(len(predicted) / (fresh.sampled_ratio or 1)))
        same = fresh.rows is quality.rows and len(predicted) == len(scored)
        record = estimate if same else self._estimate(quality.rows, scored, len(scored))
        return estimate._replace(matured_mae=record.mae)

    def _estimate(self, rows: Rows, positions: Integers, size: int) -> Estimate:
        if not len(positions):
            return Estimate()
        positions = bounded_sample(positions, _PREDICT_ROWS, self._settings)
        changes = self._changes(inputs := self._inputs(rows, positions)) * self._weights(rows, positions)
        level = max(1 + float(changes.mean()), 0)
        if size < self._settings.min_rows:
            return Estimate(level * self._mae)
        first, second = changes.mean(axis=1)
        variance = (
            self._noise(size) * max(level, 1) ** 2
            + changes.mean(axis=0).var() * (1 / len(inputs) - 1 / size)
            + ((first - second) / 2) ** 2
            + (_SHIFT_ERROR * (level - 1)) ** 2
        )
        # On a log scale, since an MAE strays further up than down.
        factor = math.exp(1.96 * math.sqrt(variance) / max(level, math.sqrt(variance), 1e-9))
        return Estimate(level * self._mae, level * self._mae / factor, level * self._mae * factor)

    def _noise(self, size: int) -> float:
        """The variance that the errors' own scatter gives the window's MAE, and the reference's."""
        residuals, density = self._residuals, len(self._residuals) / self._reference_rows
        length = run_length(round(size * density), len(residuals)) if self._in_time_order else 1
        tau = 1 + (dependence_factor(residuals, length) - 1) / density
        return float(residuals.var()) * tau * (1 / size + 1 / self._reference_rows)

    def _inputs(self, rows: Rows, positions: Integers) -> Floats:
        """Categories first."""
        numbers = (self._settings.prediction, *self._settings.features.numeric)
        codes = (
            rows.categories[name].take(positions).recoded(kept).codes for name, kept in self._levels.items()
        )
        inputs = np.column_stack(
            [
                *(np.where(column == MISSING, np.nan, column) for column in codes),
                *(column_or_null(rows, name)[positions] for name in numbers),
            ]
        )
        inputs[np.isinf(inputs)] = np.nan
        return inputs

    def _weights(self, rows: Rows, positions: Integers) -> Floats:
        """They average 1."""
        name = self._settings.weight
        weights = rows.numbers[name][positions] if name else np.ones(len(positions))
        return weights / float(weights.mean())

    def _fit(self, inputs: Floats, errors: Floats, weights: Floats) -> Any:
        try:
            import lightgbm
        except OSError as error:
            raise EvaluationError(
                f"`estimate` could not load LightGBM ({error}); install OpenMP: libgomp1, or libomp on macOS"
            ) from None
        learnt = lightgbm.Dataset(
            inputs, errors, weight=weights, categorical_feature=list(range(len(self._levels)))
        )
        return lightgbm.train(_PARAMETERS, learnt, _ROUNDS)

    def _changes(self, inputs: Floats) -> Floats:
        """A row for each booster: the error over its half's mean, in units of the reference's MAE."""
        predicted = np.array([booster.predict(inputs, num_threads=1) for booster in self._boosters])
        changes: Floats = predicted - self._centres[:, None]
        return changes


def _commonest(rows: Rows, name: str) -> tuple[str, ...]:
    values = rows.categories[name]
    counts = values.counts()
    codes = np.sort(np.argsort(-counts, kind="stable")[:_LEVELS])
    return tuple(values.levels[code] for code in codes if counts[code])
