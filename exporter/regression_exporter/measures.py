"""The measures of quality. A row of MEASURES becomes a gauge, a limit, a row of the report and a JSON key.

A measure is a formula over the moments of per-row terms. Terms are written once, for NumPy and for SQL.
Formulas use only means and spreads, so that weighing the rows would change `Moments` and nothing here.
"""

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Protocol

from . import words
from .moments import NAN, Moments, ratio


class Columns(Protocol):
    """The scored rows, as arrays or as SQL. An undefined value leaves its row out of that term."""

    prediction: Any
    actual: Any
    error: Any

    def abs(self, value: Any) -> Any: ...

    def square(self, value: Any) -> Any: ...

    def sqrt(self, value: Any) -> Any: ...

    def divide(self, numerator: Any, denominator: Any) -> Any:
        """The quotient, undefined where the denominator is 0."""

    def log1p(self, value: Any) -> Any:
        """ln(1 + value), undefined at -1 and below."""


class Term(NamedTuple):
    per_row: Callable[[Columns], Any]
    spread: bool = True
    """Whether more than its mean is needed. A spread costs three more aggregates."""


TERMS = {
    "error": Term(lambda c: c.error),
    "absolute": Term(lambda c: c.abs(c.error)),
    "relative": Term(lambda c: c.abs(c.divide(c.error, c.actual))),
    "actual": Term(lambda c: c.actual),
    "absolute_actual": Term(lambda c: c.abs(c.actual), spread=False),
    "prediction": Term(lambda c: c.prediction, spread=False),
    "squared_log": Term(lambda c: c.square(c.log1p(c.prediction) - c.log1p(c.actual)), spread=False),
}


def _mean(term: Moments) -> float:
    return term.mean


class Measure(NamedTuple):
    key: str
    title: str
    meaning: str
    """For a reader of the report."""
    help: str
    """For the gauge."""
    terms: tuple[str, ...]
    formula: Callable[..., float] = _mean
    """Takes the moments of `terms`, in order."""
    unit: Literal["target", "share", "none"] = "target"
    worse: Literal["higher", "lower", "further from 0"] = "higher"
    segment_help: str | None = None
    """Set for the measures that each segment gets too."""

    @property
    def gauge(self) -> str:
        return f"{self.key.removesuffix('_ratio')}_ratio" if self.unit == "share" else self.key

    @property
    def is_mean(self) -> bool:
        """Whether it is the plain mean of its term, and so has a standard error."""
        return self.formula is _mean

    def badness(self, value: float) -> float:
        """The value on a scale where higher is worse."""
        return {"higher": value, "lower": -value, "further from 0": abs(value)}[self.worse]

    def text(self, value: float) -> str:
        return words.percent(value) if self.unit == "share" else words.number(value)


_TABLE = (
    Measure(
        "mae",
        "MAE",
        "Mean absolute error",
        "Mean absolute error.",
        ("absolute",),
        segment_help="Mean absolute error of the segment.",
    ),
    Measure(
        "mean_error",
        "Mean error",
        "Above zero, the model overestimates",
        "Mean of prediction - actual; positive means overestimation.",
        ("error",),
        worse="further from 0",
        segment_help="Mean error of the segment.",
    ),
    Measure(
        "mape",
        "MAPE",
        "Mean absolute percentage error",
        "Mean of |error| / |actual| over nonzero actuals.",
        ("relative",),
        unit="share",
        segment_help="Mean of |error| / |actual| in the segment.",
    ),
    Measure(
        "rmse",
        "RMSE",
        "Root mean squared error",
        "Root mean squared error.",
        ("error",),
        lambda error: math.sqrt(error.mean_square),
        segment_help="Root mean squared error of the segment.",
    ),
    Measure("mse", "MSE", "Mean squared error", "Mean squared error.", ("error",), lambda e: e.mean_square),
    Measure(
        "r2",
        "R²",
        "Share of the variance explained",
        "Coefficient of determination; it has no lower bound.",
        ("error", "actual"),
        lambda error, actual: 1 - ratio(error.mean_square, actual.variance),
        unit="none",
        worse="lower",
    ),
    Measure(
        "wape",
        "WAPE",
        "Total error over total actuals",
        "Sum of |error| over sum of |actual|.",
        ("absolute", "absolute_actual"),
        lambda error, actual: ratio(error.mean, actual.mean),
        unit="share",
    ),
    Measure(
        "nrmse",
        "NRMSE",
        "RMSE over the mean actual",
        "Root mean squared error over the mean of |actual|.",
        ("error", "absolute_actual"),
        lambda error, actual: ratio(math.sqrt(error.mean_square), actual.mean),
        unit="share",
    ),
    Measure(
        "mean_error_ratio",
        "Mean error ratio",
        "Total signed error over total actuals",
        "Sum of errors over sum of |actual|; positive means overestimation.",
        ("error", "absolute_actual"),
        lambda error, actual: ratio(error.mean, actual.mean),
        unit="share",
        worse="further from 0",
    ),
    Measure(
        "rmsle",
        "RMSLE",
        "Root mean squared error of the logarithms",
        "Root mean squared error of ln(1 + value); NaN if a value is at or below -1.",
        ("squared_log", "error"),
        lambda squared, every: math.sqrt(squared.mean) if squared.size == every.size else NAN,
        unit="none",
    ),
    Measure(
        "max_error",
        "Largest error",
        "Of any one row",
        "Largest |error|.",
        ("absolute",),
        lambda error: error.largest,
    ),
)
MEASURES = {measure.key: measure for measure in _TABLE}
SEGMENT_MEASURES = {key: measure for key, measure in MEASURES.items() if measure.segment_help}
SEGMENT_TERMS = tuple(dict.fromkeys(term for measure in SEGMENT_MEASURES.values() for term in measure.terms))
