"""What to measure, wherever the rows come from: the keys that the config and the Python API share."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PositiveInt, ValidationInfo, field_validator, model_validator

from .. import limits
from ..measures import (
    BASELINE_TERMS,
    MEASURES,
    TERMS,
    WEIGHT_TERMS,
    Measure,
    Term,
    custom_measure,
    tolerance_measure,
)
from ..words import shape, suggestion
from .criteria import NUMERIC_ONLY_TESTS, Drift, DriftTest, Thresholds, Tolerance
from .values import Function, Name, Names, Section, Share, Zone, refuse_unknown_keys

ALL = "(all)"
"""The version that stands for all of them together."""
Role = Literal["target", "prediction", "feature"]
_Probability = Annotated[Share, Field(gt=0, lt=1)]


def _timestamp_format(value: str) -> str:
    named = ["auto", "epoch_s", "epoch_ms", "epoch_us"]
    if value not in named and "%" not in value:
        raise ValueError(
            f"{shape(value)} is no strptime pattern such as %d/%m/%Y; {suggestion(value, named)}"
        )
    directives = [found for found in re.findall("%.", value) if found != "%%"]
    if len(set(directives)) < len(directives):
        raise ValueError(f"{shape(value)} has one directive twice; the month is %m and the minute %M")
    return value


class Features(Section):
    numeric: Names = ()
    """Columns of numbers. `column.key` reads from a JSON column."""
    categorical: Names = ()
    """Columns of categories."""

    @property
    def all(self) -> tuple[str, ...]:
        return self.numeric + self.categorical


class PredictionInterval(Section):
    lower: Name
    upper: Name
    coverage: _Probability
    """The share of actuals that the interval promises to hold, such as 90%."""


class Settings(Section):
    name: Name = "model"
    """The value of the `model` label."""
    timestamp: Name | None = None
    """The column that says when the prediction was made."""
    timezone: Zone = Field(default="UTC", validate_default=True)
    """The zone of timestamps that carry no offset."""
    timestamp_format: Annotated[str, AfterValidator(_timestamp_format)] = "auto"
    """auto (native, ISO text or epoch numbers), epoch_s, epoch_ms, epoch_us, or a strptime pattern."""
    prediction: Name | None = None
    """The column of predictions."""
    actual: Name | None = None
    """The column of true values."""
    id: Names = ()
    """The columns that identify a prediction. A repeated id counts once per version: the latest wins."""
    version: Name | None = None
    """The column of model versions. Each is evaluated apart."""
    champion: Name | None = None
    """The version that the others are compared with. Default: the reference's, else the one before."""
    features: Features = Features()
    segments: Annotated[Names, Field(max_length=limits.SEGMENT_COLUMNS)] = ()
    """Columns whose values each get errors of their own."""
    weight: Name | None = None
    """A column that says how much each row counts in the measures, such as a price."""
    tolerances: dict[Name, Tolerance] = Field(default_factory=dict, max_length=limits.TOLERANCES)
    """Shares of the rows whose error is within a bound, such as {on_time: {within: 5}}."""
    baseline: Name | None = None
    """A column of simple predictions to measure skill against. Default: the reference's median."""
    prediction_interval: PredictionInterval | None = None
    """The columns of a predicted interval."""
    quantiles: dict[_Probability, Name] = Field(default_factory=dict, max_length=20)
    """Columns of predicted quantiles, such as {0.1: p10, 0.9: p90}."""
    estimate: bool = False
    """Estimate the MAE of rows that have no label yet."""
    custom_metrics: dict[Name, Function] = Field(default_factory=dict, max_length=50)
    """Functions of (actual, prediction) arrays that return a number."""
    min_rows: PositiveInt = 30
    """The fewest valid values behind a verdict."""
    min_cell_rows: PositiveInt = 5
    """The fewest rows behind a plotted point, a named category or a named segment."""
    min_label_coverage: Share | None = None
    """Default: 0.8 times the reference's coverage, or 0.8 with no reference."""
    drift: Drift = Drift()
    thresholds: Thresholds = Thresholds()
    detail: Literal["auto", "full", "summary"] = "auto"
    """Which series there are for plots and error bias: all, none, or with auto those of the alert window."""
    plot_features: Annotated[Names, Field(max_length=limits.PLOT_FEATURES)] = ()
    """The features that get plots in Grafana. Default: the first 20."""

    @property
    def is_plotted(self) -> bool:
        """Whether there are any series for plots."""
        return self.detail != "summary"

    def plots(self, window: str, version: str) -> bool:
        """Whether this result has series for plots."""
        overall = window == self.alerting_window and (version == ALL or not self.version)
        return self.detail == "full" or (self.is_plotted and overall)

    @property
    def tag_pairs(self) -> tuple[str, ...]:
        """The name and the value of each tag, in turn."""
        return ()

    @property
    def target(self) -> str | None:
        """The name under which the true values are held and published."""
        return self.actual

    @property
    def clocks(self) -> tuple[str, ...]:
        """The time columns: `timestamp`, and then any other that errors go by."""
        return _named(self.timestamp)

    @property
    def label_clock(self) -> str | None:
        """The column of the labels' table that errors go by. Rows with no label are then in no window."""
        return None

    @property
    def shares_actuals(self) -> bool:
        """Whether the rows of one time may have one actual between them, as a forecast's horizons do."""
        return False

    @property
    def alerting_window(self) -> str:
        """The window that findings are about. A data frame is one window."""
        return "all"

    @property
    def reference_version(self) -> str | None:
        """The version whose rows are the reference."""
        return None

    @property
    def reference_prediction(self) -> str | None:
        """The column of another model's predictions that is the reference."""
        return None

    @property
    def reference_is_simultaneous(self) -> bool:
        """Whether the reference is of the window itself: another version's rows, or other predictions."""
        return False

    @property
    def scores(self) -> bool:
        """Whether there are errors to measure."""
        return self.prediction is not None and self.target is not None

    @property
    def measures(self) -> dict[str, Measure]:
        """All that may have a limit, by key."""
        return _measures(self.tolerances, self.custom_metrics)

    @property
    def terms(self) -> dict[str, Term]:
        """All that is summed over the scored rows."""
        own = {tolerance_measure(name).terms[0]: one.term for name, one in self.tolerances.items()}
        return TERMS | (BASELINE_TERMS if self.baseline else {}) | (WEIGHT_TERMS if self.weight else {}) | own

    @property
    def segment_measures(self) -> dict[str, Measure]:
        terms = self.terms
        return {key: one for key, one in self.measures.items() if one.segment_help and one.is_made_of(terms)}

    @property
    def segment_terms(self) -> tuple[str, ...]:
        terms = (term for measure in self.segment_measures.values() for term in measure.terms)
        return _named(*terms, *(WEIGHT_TERMS if self.weight else ()))

    @property
    def roles(self) -> dict[str, Role]:
        """The monitored columns."""
        roles: dict[str | None, Role] = {self.target: "target", self.prediction: "prediction"}
        roles |= dict.fromkeys(self.features.all, "feature")
        return {name: role for name, role in roles.items() if name is not None}

    def drift_test(self, column: str) -> DriftTest:
        return self.drift.for_column(column, numeric=column not in self.features.categorical)

    @property
    def plotted_features(self) -> tuple[str, ...]:
        return self.plot_features or self.features.all[: limits.PLOT_FEATURES]

    @property
    def number_columns(self) -> tuple[str, ...]:
        """Every column that is read as numbers."""
        interval = self.prediction_interval
        bounds = (interval.lower, interval.upper) if interval else ()
        extras = (self.baseline, self.weight, *bounds, *self.quantiles.values())
        return _named(self.prediction, self.target, *self.features.numeric, *extras)

    @property
    def category_columns(self) -> tuple[str, ...]:
        """Every column that is read as categories."""
        return _named(*self.features.categorical, *self.segments, self.version)

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that is read."""
        return _named(*self.number_columns, *self.category_columns, *self.clocks, *self.id)

    @property
    def optional_in_reference(self) -> tuple[str, ...]:
        """The columns that a held-out reference can do without."""
        measured = (*self.number_columns, *self.features.categorical, *self.segments)
        return tuple(name for name in self.columns if name not in measured)

    @field_validator("thresholds", mode="wrap")
    @classmethod
    def _limits_suit_their_measures(cls, data: Any, parse: Any, info: ValidationInfo) -> Any:
        if not {"tolerances", "custom_metrics"} <= info.data.keys():  # which then have errors of their own
            return Thresholds()
        measures = _measures(info.data["tolerances"], info.data["custom_metrics"])
        refuse_unknown_keys(data, list(measures))
        (thresholds := parse(data)).check(measures)
        return thresholds

    @model_validator(mode="after")
    def _columns_make_sense(self) -> Self:
        if self.prediction is None and self.target is None:
            raise ValueError("nothing to monitor; name the `prediction` column, the `actual` column or both")
        if len(self.features.all) > limits.FEATURES:
            raise ValueError(f"more than {limits.FEATURES} features; list fewer, or split them over models")
        for name, uses in Counter((self.prediction, self.target, *self.features.all)).items():
            if name is not None and uses > 1:
                raise ValueError(f"column {name!r} is more than one of prediction, actual and features")
        _among("drift.columns", tuple(self.drift.columns), tuple(self.roles))
        _among("plot_features", self.plot_features, self.features.all)
        for name, choice in self.drift.columns.items():
            if name in self.features.categorical and choice.test in NUMERIC_ONLY_TESTS:
                raise ValueError(
                    f"drift.columns.{name}: {choice.test} needs numbers, but the column is categorical; "
                    "use chisquare, jensenshannon or psi"
                )
        return self

    @model_validator(mode="after")
    def _options_have_their_columns(self) -> Self:
        measuring = ("weight", "tolerances", "baseline", "prediction_interval", "quantiles")
        for key in (*measuring, "estimate", "custom_metrics"):
            if getattr(self, key) and not self.scores:
                raise ValueError(f"`{key}` needs both predictions and true values; name both, or remove it")
        if not self.scores and self.thresholds.given:
            raise ValueError("`thresholds` needs both predictions and true values; name both, or remove it")
        for name in self.tolerances:
            if name in MEASURES or name in self.custom_metrics:
                raise ValueError(f"tolerances.{name} has the name of a measure or custom metric; rename it")
        if self.champion == ALL:
            raise ValueError(
                "`champion` must be one version, and (all) is all of them; name one, or remove it"
            )
        if self.champion and not self.version:
            raise ValueError("`champion` needs `version`, the column that holds the versions")
        return self

    def check_without_reference(self) -> None:
        """Refuse the options that would silently do nothing."""
        for metric, limit in self.thresholds.given.items():
            if limit.relative is not None:
                raise ValueError(f"thresholds.{metric} is relative; add a `reference`, or write a number")
            if metric == "skill" and not self.baseline:
                raise ValueError(
                    "thresholds.skill needs something to beat; add a `baseline` or a `reference`"
                )
        if self.estimate:
            raise ValueError("`estimate` learns from the reference; add a `reference`")


def _measures(tolerances: Mapping[str, Tolerance], custom: Iterable[str]) -> dict[str, Measure]:
    """A custom metric may be named like a measure, but that key then means the measure."""
    own = {name: tolerance_measure(name, tolerance.meaning) for name, tolerance in tolerances.items()}
    return MEASURES | own | {name: custom_measure(name) for name in custom if name not in MEASURES}


def _named(*names: str | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for name in names if name is not None))


def _among(key: str, names: tuple[str, ...], choices: tuple[str, ...]) -> None:
    for name in names:
        if name not in choices:
            fix = suggestion(name, list(choices)) if choices else "list it under `features`"
            raise ValueError(f"{key} names {name!r}, which is not monitored; {fix}")
