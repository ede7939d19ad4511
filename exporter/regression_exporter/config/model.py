"""The config file: which models to monitor, and where their rows are."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    PositiveInt,
    PrivateAttr,
    SecretStr,
    ValidationInfo,
    model_validator,
)

from .. import limits
from ..words import shape, suggestion, typed
from .settings import Settings
from .times import parse_duration
from .values import Duration, File, Instant, Name, Names, Number, PositiveDuration, Section, Windows

_Sql = Annotated[str, Field(min_length=1)]
_OWN_LABELS = re.compile(
    "model|model_version|window|finding|severity|state|subject|cause|job|instance|alertname|alertstate|__.*"
)


def _tag_name(name: str) -> str:
    if not re.fullmatch("[a-zA-Z_][a-zA-Z0-9_]*", name):
        raise ValueError(
            "a tag is a label, so write its name in letters, digits and underscores, such as on_call"
        )
    if _OWN_LABELS.fullmatch(name):
        raise ValueError("Prometheus or the exporter has a label of this name; choose another")
    return name


_TagName = Annotated[str, AfterValidator(_tag_name)]


class Relation(Section):
    table: Name | None = None
    """A table or view, optionally with its schema."""
    query: _Sql | None = None
    """A SELECT, in place of `table`."""

    def _check_one_source(self) -> None:
        if (self.table is None) == (self.query is None):
            raise ValueError("give either `table` or `query`")


class Labels(Relation):
    key: Names = ()
    """The columns that match the model's `id`, in the same order."""
    match: dict[Name, Name] = Field(default_factory=dict)
    """In place of `key`: {model column: labels column}. Many rows may share a label."""
    actual: Name
    """The column of true values."""
    timestamp: Name | None = None
    """When the label was recorded. Of several labels for one key, the latest wins."""
    missing: Number | None = None
    """The label of a row that has none, once it is due and some row of the same time has one."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        self._check_one_source()
        if bool(self.key) == bool(self.match):
            raise ValueError(
                "give either `key`, the columns that match `id`, or `match`, as {model column: labels column}"
            )
        return self


class Reference(Relation):
    start: Instant | None = None
    """With `end`: a fixed period of the model's own rows."""
    end: Instant | None = None
    file: File | None = None
    """A CSV or Parquet file with the same column names."""
    offset: Duration | None = None
    """With `length`: a moving period that ends this long before the window ends."""
    length: PositiveDuration | None = None
    prediction: Name | None = None
    """Another model's predictions for the same rows."""
    version: Name | None = None
    """This version's rows: in the same window, or in the period if one is given."""

    @property
    def kind(self) -> Literal["period", "moving", "held_out", "prediction", "version"]:
        if self.start is not None:
            return "period"
        if self.length is not None:
            return "moving"
        if self.table or self.query or self.file:
            return "held_out"
        return "prediction" if self.prediction else "version"

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        given = {key for key, value in self if value is not None}
        periods = [{"start", "end"}, {"offset", "length"}]
        alone = [{"table"}, {"query"}, {"file"}, {"prediction"}, {"version"}]
        if given not in alone and given - {"version"} not in periods:
            raise ValueError(
                "give one of {start, end}, {offset, length}, {table}, {query}, {file}, {prediction} or "
                "{version}; a period may name a version too"
            )
        if self.start and self.end and self.start >= self.end:
            raise ValueError("`start` must be before `end`, which is not itself included")
        return self


class Ignored(Section):
    start: Instant
    end: Instant
    """Not itself included."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.start >= self.end:
            raise ValueError("`start` must be before `end`, which is not itself included")
        return self


class _Defaults(Section):
    """The keys that a model takes from the top of the file unless it has its own."""

    database: SecretStr | None = None
    """A SQLAlchemy URL."""
    interval: PositiveDuration | None = None
    """Time between refreshes. Default: 1m, or longer so that the database is busy a tenth of the time."""
    query_timeout: PositiveDuration = timedelta(minutes=1)
    """A query that runs longer is cancelled."""


class Model(_Defaults, Relation, Settings):
    name: Name
    """The value of the `model` label."""
    database: SecretStr
    """A SQLAlchemy URL."""
    timestamp: Name
    """The column that says when the prediction was made."""
    quality_timestamp: Name | None = None
    """Cuts the quality window and the reference: the time that a forecast is for, or `labels.COLUMN`."""
    where: _Sql | None = None
    """A condition in SQL that the model's rows must meet."""
    tags: dict[_TagName, Name] = Field(default_factory=dict, max_length=limits.TAGS)
    """Labels for its findings, its state and its alerts, such as {team: pricing}."""
    labels: Labels | None = None
    """Labels in another table, in place of `actual`."""
    label_delay: Duration = timedelta(0)
    """Quality is measured on the window that ended this long ago."""
    windows: Windows = ("1h", "24h")
    alert_window: Name | None = None
    """The one window that alerts look at. Default: the longest."""
    window_end: Literal["now", "newest_row"] = "now"
    """newest_row, for batch models: windows end just after the newest row."""
    expect_every: PositiveDuration | None = None
    """New rows and labels come at least this often. Default: the longest window."""
    reference: Reference | None = None
    """What each window is compared with."""
    history: Duration = timedelta(days=91)
    """How far back the hourly sums reach, which tell what is usual. 0s turns them off."""
    ignore: Annotated[tuple[Ignored, ...], Field(max_length=limits.IGNORED_PERIODS)] = ()
    """Known incidents and holidays, which are left out of the reference and the usual range."""
    max_rows: PositiveInt = 5_000_000
    """Above this many rows, the database does the aggregating."""

    _directory: Path = PrivateAttr(default=Path())
    _among_the_first: bool = PrivateAttr(default=True)

    @property
    def is_plotted(self) -> bool:
        return self.detail == "full" or (self.detail == "auto" and self._among_the_first)

    @property
    def tag_pairs(self) -> tuple[str, ...]:
        return tuple(part for tag in sorted(self.tags.items()) for part in tag)

    @property
    def directory(self) -> Path:
        """Where a relative path in the database URL starts."""
        return self._directory

    @property
    def target(self) -> str | None:
        if self.labels is None:
            return self.actual
        own = (self.prediction, self.baseline, self.weight, *self.features.all, *self.segments)
        clashes = self.labels.actual in own
        return f"labels.{self.labels.actual}" if clashes else self.labels.actual

    @property
    def quality_clock(self) -> str:
        """The time column that errors go by."""
        return self.quality_timestamp or self.timestamp

    @property
    def clocks(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (self.timestamp, self.quality_timestamp))))

    @property
    def label_clock(self) -> str | None:
        table, _, column = self.quality_clock.partition(".")
        return column if self.labels and self.quality_timestamp and table == "labels" and column else None

    @property
    def shares_actuals(self) -> bool:
        return bool(self.labels and self.labels.match) or (len(self.clocks) > 1 and not self.label_clock)

    @property
    def label_match(self) -> dict[str, str]:
        """The columns that find a row's label, each with the labels' column that it must equal."""
        return self.labels.match or dict(zip(self.id, self.labels.key, strict=True)) if self.labels else {}

    @property
    def missing_label(self) -> float | None:
        return self.labels.missing if self.labels else None

    @property
    def number_columns(self) -> tuple[str, ...]:
        own = super().number_columns
        other = self.reference_prediction
        return own if other is None or other in own else (*own, other)

    @property
    def reference_version(self) -> str | None:
        return self.reference.version if self.reference else None

    @property
    def reference_prediction(self) -> str | None:
        return self.reference.prediction if self.reference else None

    @property
    def reference_is_simultaneous(self) -> bool:
        return self.reference is not None and self.reference.kind in ("version", "prediction")

    @property
    def window_lengths(self) -> dict[str, timedelta]:
        return {name: parse_duration(name) for name in self.windows}

    @property
    def longest_window(self) -> str:
        return max(self.windows, key=parse_duration)

    @property
    def alerting_window(self) -> str:
        return self.alert_window or self.longest_window

    @property
    def ignored(self) -> list[tuple[datetime, datetime]]:
        return [(period.start, period.end) for period in self.ignore]

    @property
    def expected_gap(self) -> timedelta:
        return self.expect_every or parse_duration(self.longest_window)

    def _lies_inside_the_window(self, reference: Reference) -> bool:
        if reference.length is None or reference.offset or reference.version:
            return False
        return reference.length <= parse_duration(self.longest_window)

    @model_validator(mode="after")
    def _consistent(self, info: ValidationInfo) -> Self:
        self._directory = (info.context or {}).get("directory", self._directory)
        self._check_one_source()
        if self.labels and self.actual:
            raise ValueError("`labels` stands in place of `actual`; remove one of them")
        if self.labels and self.labels.key and len(self.labels.key) != len(self.id):
            raise ValueError(
                f"`id` must list {len(self.labels.key)} column(s), to match `labels.key` in order; "
                "where many rows share a label, write `labels.match` in place of `labels.key`"
            )
        if self.quality_timestamp and self.target is None:
            raise ValueError("`quality_timestamp` needs true values; name `actual` or `labels`, or remove it")
        if self.label_clock and self.missing_label is not None:
            raise ValueError(
                "`labels.missing` is for rows with no label, which have no time in the labels; "
                "name a column of the model's own table as `quality_timestamp`"
            )
        if self.alerting_window not in self.windows:
            raise ValueError(f"`alert_window` must be one of `windows`: {', '.join(self.windows)}")
        if self.history.days > limits.HISTORY_DAYS:
            raise ValueError(f"`history` is too long; give {limits.HISTORY_DAYS}d or less")
        if self.reference is None:
            self.check_without_reference()
        elif self.reference.version and not self.version:
            raise ValueError("`reference.version` needs `version`, the column that holds the versions")
        elif self.reference.prediction and self.prediction in (None, self.reference.prediction):
            raise ValueError("`reference.prediction` needs a `prediction` column other than itself")
        elif self._lies_inside_the_window(self.reference):
            raise ValueError(
                f"the reference lies inside the window; set its `offset` to {self.longest_window}"
            )
        elif self.reference.prediction and self.estimate:
            raise ValueError("`estimate` would learn the other model's errors; use a period as the reference")
        return self


_IN_PLACE_OF = {"table": "query", "query": "table", "actual": "labels", "labels": "actual"}


def _with_defaults(own: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    merged = {key: value for key, value in defaults.items() if _IN_PLACE_OF.get(key) not in own} | own
    if isinstance(own.get("tags"), dict) and isinstance(defaults.get("tags"), dict):
        merged["tags"] = defaults["tags"] | own["tags"]
    return merged


def ranked(models: Sequence[Model]) -> tuple[Model, ...]:
    """The models, of which the first few with `detail: auto` get plots."""
    first = [model.name for model in models if model.detail == "auto"][: limits.PLOTTED_MODELS]
    copies = tuple(model.model_copy() for model in models)
    for model in copies:
        model._among_the_first = model.detail != "auto" or model.name in first
    return copies


class Config(_Defaults):
    defaults: dict[str, Any] = Field(default_factory=dict, repr=False, exclude=True)
    """Keys for each model of this file that does not have its own. Their `tags` are merged."""
    models: Annotated[
        tuple[Model, ...], Field(min_length=1, max_length=limits.MODELS), AfterValidator(ranked)
    ]
    max_total_rows: PositiveInt = 50_000_000
    """The most rows that all models together may keep in memory."""

    @model_validator(mode="before")
    @classmethod
    def _share_defaults(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not isinstance(data.get("models"), list):
            return data
        shared = {key: data[key] for key in _Defaults.model_fields if key in data}
        if not isinstance(defaults := data.get("defaults") or {}, dict):
            return data
        for key in defaults.keys() - (known := Model.model_fields.keys() - {"name"}):
            fix = "each model has its own" if key == "name" else suggestion(str(key), sorted(known))
            raise ValueError(
                f"defaults: unknown key {shape(key) if defaults[key] is None else typed(key)}; {fix}"
            )
        models = [
            _with_defaults(own, shared | defaults) if isinstance(own, dict) else own for own in data["models"]
        ]
        return {**data, "defaults": {}, "models": models}

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        name, uses = Counter(model.name for model in self.models).most_common(1)[0]
        if uses > 1:
            raise ValueError(f"two models are named {name!r}; rename one")
        return self
