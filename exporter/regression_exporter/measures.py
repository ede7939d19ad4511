"""The measures of quality. A row of MEASURES becomes a gauge, a limit, a row of the report and a JSON key.

A measure is a formula over the moments of per-row terms. Terms are written once, for NumPy and for SQL.
Formulas use only means and spreads, so weighing the rows changes `Moments` and nothing here.
The few measures that no sums give, quantiles and users' own, have no terms.
"""

import math
import zlib
from collections.abc import Callable, Container
from typing import Any, Literal, NamedTuple, Protocol

from . import words
from .moments import NAN, Moments, ratio


class Columns(Protocol):
    """The scored rows, as arrays or as SQL. An undefined value leaves its row out of that term."""

    prediction: Any
    actual: Any
    error: Any
    baseline: Any
    weight: Any

    def number(self, value: float) -> Any: ...

    def abs(self, value: Any) -> Any: ...

    def square(self, value: Any) -> Any: ...

    def power(self, value: Any, exponent: int) -> Any:
        """Quicker in SQL than `square`, but only for a value that cannot overflow."""

    def sqrt(self, value: Any) -> Any: ...

    def divide(self, numerator: Any, denominator: Any) -> Any:
        """The quotient, undefined where the denominator is 0."""

    def log1p(self, value: Any) -> Any:
        """ln(1 + value), undefined at -1 and below."""

    def at_most(self, value: Any, bound: Any) -> Any:
        """1 where the value is at most the bound, else 0."""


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
    "squared_log": Term(lambda c: c.power(c.log1p(c.prediction) - c.log1p(c.actual), 2), spread=False),
}
BASELINE_TERMS = {
    "baseline": Term(lambda c: c.abs(c.baseline - c.actual), spread=False),
    # The model's own error, on the rows that the baseline predicts too.
    "beside_baseline": Term(lambda c: c.abs(c.error) + 0 * c.baseline, spread=False),
}
WEIGHT_TERMS = {  # which tell how uneven the weights are
    "weight": Term(lambda c: c.weight, spread=False),
    "weighted_square": Term(lambda c: c.square(c.sqrt(c.weight) * c.error), spread=False),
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
    terms: tuple[str, ...] = ()
    formula: Callable[..., float] = _mean
    """Takes the moments of `terms`, in order."""
    unit: Literal["target", "share", "none"] = "target"
    worse: Literal["higher", "lower", "further from 0"] = "higher"
    segment_help: str | None = None
    """Set for the measures that each segment gets too."""
    quantile: float | None = None
    """Set for a quantile of the absolute error."""
    family: tuple[str, str, str] | None = None
    """Where several measures share a gauge: its name, its label, and this one's value of that label."""

    @property
    def gauge(self) -> str:
        name = self.family[0] if self.family else self.key
        return f"{name.removesuffix('_ratio')}_ratio" if self.unit == "share" else name

    @property
    def is_mean(self) -> bool:
        """Whether it is the plain mean of its term."""
        return self.formula is _mean and bool(self.terms)

    @property
    def is_tolerance(self) -> bool:
        return self.is_mean and self.worse == "lower"

    @property
    def is_custom(self) -> bool:
        return not self.terms and self.quantile is None

    def is_made_of(self, terms: Container[str]) -> bool:
        return bool(self.terms) and all(term in terms for term in self.terms)

    def badness(self, value: float) -> float:
        """How far the value is from perfect."""
        return {"higher": value, "lower": 1 - value, "further from 0": abs(value)}[self.worse]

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
        segment_help="Sum of |error| over sum of |actual| in the segment.",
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
        "Bias",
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
        "skill",
        "Skill",
        "Share of the baseline's error that the model removes",
        "One minus the MAE over the baseline's: 0 is no better than the baseline, 1 is perfect.",
        ("beside_baseline", "baseline"),
        lambda own, baseline: 1 - ratio(own.mean, baseline.mean),
        unit="share",
        worse="lower",
        segment_help="One minus the segment's MAE over that of the baseline column.",
    ),
    Measure(
        "median_absolute_error",
        "Median absolute error",
        "Half of the errors are no larger",
        "Median of |error|.",
        quantile=0.5,
    ),
    *(
        Measure(
            f"p{percent}",
            f"P{percent}",
            f"{percent}% of the errors are no larger",
            "Quantile of |error|.",
            quantile=percent / 100,
            family=("absolute_error_quantile", "probability", str(percent / 100)),
        )
        for percent in (90, 95, 99)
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
"""Those that need no definition in the config. `Settings.measures` has all of a model's."""


def tolerance_measure(name: str, meaning: str = "") -> Measure:
    return Measure(
        name,
        name,
        meaning,
        "Share of the scored rows whose error is within the tolerance.",
        (f"tolerance_{zlib.crc32(name.encode()):x}",),  # a term's name goes into SQL
        unit="share",
        worse="lower",
        segment_help="Share of the segment's scored rows whose error is within the tolerance.",
        family=("tolerance", "tolerance", name),
    )


def custom_measure(name: str) -> Measure:
    return Measure(name, name, "Custom metric", "", unit="none")
