"""The few sums that every quality metric is a function of. NumPy or the database may supply them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from .arrays import NAN, Moments, ratio, where
from .rows import Floats


def relative_errors(absolute_error: Floats, actual: Floats) -> Floats:
    """|e| / |y| of the rows whose actual is not zero."""
    nonzero = where(actual != 0)
    return absolute_error[nonzero] / np.abs(actual[nonzero])


@dataclass(frozen=True)
class Errors:
    """Over rows with a finite prediction and actual. The error is prediction - actual."""

    error: Moments = field(default_factory=Moments)
    absolute: Moments = field(default_factory=Moments)
    relative: Moments = field(default_factory=Moments)
    actual: Moments = field(default_factory=Moments)
    mean_prediction: float = NAN
    mean_absolute_actual: float = NAN
    max_error: float = NAN

    @classmethod
    def of(cls, actual: Floats, prediction: Floats) -> Self:
        if not len(actual):
            return cls()
        error = prediction - actual
        absolute = np.abs(error)
        return cls(
            Moments.of(error),
            Moments.of(absolute),
            Moments.of(relative_errors(absolute, actual)),
            Moments.of(actual),
            float(prediction.mean()),
            float(np.abs(actual).mean()),
            float(absolute.max()),
        )

    @property
    def rows(self) -> int:
        return self.error.size

    @property
    def zero_actual_rows(self) -> int:
        return self.rows - self.relative.size

    @property
    def mean_error(self) -> float:
        return self.error.mean

    @property
    def mae(self) -> float:
        return self.absolute.mean

    @property
    def mse(self) -> float:
        return ratio(self.error.squares, self.rows) + self.mean_error * self.mean_error

    @property
    def rmse(self) -> float:
        return math.sqrt(self.mse)

    @property
    def r2(self) -> float:
        return 1 - ratio(self.mse * self.rows, self.actual.squares)

    @property
    def mape(self) -> float:
        return self.relative.mean

    @property
    def wape(self) -> float:
        return ratio(self.mae, self.mean_absolute_actual)

    @property
    def nrmse(self) -> float:
        return ratio(self.rmse, self.mean_absolute_actual)

    @property
    def terms(self) -> dict[str, Moments]:
        """The per-row terms of the metrics that are plain means."""
        return {"mean_error": self.error, "mae": self.absolute, "mape": self.relative}


class Counts(NamedTuple):
    """Repeats aside, a row is scored, or else the first of unlabelled, missing prediction and invalid."""

    rows: int = 0
    """Repeats removed."""
    labelled: int = 0
    """With a finite actual."""
    duplicate: int = 0
    unlabelled: int = 0
    missing_prediction: int = 0
    invalid: int = 0

    @property
    def label_coverage(self) -> float:
        return ratio(self.labelled, self.rows)


class SegmentSums(NamedTuple):
    """Plain sums, so that segments can be pooled by adding."""

    rows: float = 0
    scored_rows: float = 0
    error: float = 0
    absolute_error: float = 0
    squared_error: float = 0
    nonzero_actual_rows: float = 0
    relative_error: float = 0

    @property
    def mean_error(self) -> float:
        return ratio(self.error, self.scored_rows)

    @property
    def mae(self) -> float:
        return ratio(self.absolute_error, self.scored_rows)

    @property
    def rmse(self) -> float:
        return math.sqrt(ratio(self.squared_error, self.scored_rows))

    @property
    def mape(self) -> float:
        return ratio(self.relative_error, self.nonzero_actual_rows)

    @property
    def absolute_error_variance(self) -> float:
        return max(ratio(self.squared_error - self.absolute_error * self.mae, self.scored_rows - 1), 0)


@dataclass(frozen=True, eq=False)
class SegmentTable:
    levels: Sequence[str | None]
    """Sorted; None, for NULL, comes first."""
    sums: Floats
    """A row of `SegmentSums` for each level, then one for all the levels that are not listed."""


@dataclass(frozen=True, eq=False)
class Totals:
    """All that stays exact when only a sample of the rows is read."""

    counts: Counts
    errors: Errors
    segments: dict[str, SegmentTable]
