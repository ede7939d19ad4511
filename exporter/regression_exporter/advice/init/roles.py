"""Which column is the timestamp, the prediction and so on. Where names leave it open, the user is asked."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ... import limits
from ...errors import ConfigError
from ...words import listed, shape, suggestion
from .columns import Column, holds_times, named, unique_share
from .forecasts import HORIZON, find_match, find_target_time

# Patterns of whole names, the most telling first.
_TIMESTAMP = (
    r"(predict|pred|scor|inference|issu|made|run)\w*_(at|on|time|timestamp|ts|date)",
    r"(event_|request_|log_)?(timestamp|ts|time|datetime)(_utc|_ms)?|(created|logged|requested|inserted)(_\w+)?",
)
PREDICTION = (
    r"prediction|predicted|pred|y_pred|y_?hat|forecast",
    r"(\w+_)?(prediction|predicted|pred)(_\w+)?",
)
ACTUAL = (
    r"actuals?|y_true|ground_truth|truth|observed",
    r"(\w+_)?(actual|true|observed)(_\w+)?",
    r"target|label|y",
)
_PREDICTION_HINT = r"(\w+_)?(eta|estimated?|forecast|expected|score|output)(_\w+)?"  # only ever suggested
_VERSION = (r"(\w+_)?model_(version|ver|revision)(_id)?", r"version")
_ROW_ID = r"((prediction|request|inference|event|row|record)_)?(id|uuid)"
_NO_VALUE = {"id", "at", "ts", "date", "lower", "upper", "low", "high", "std", "error", "latency", "version"}
_LATER_WORDS = {"label", "labelled", "labeled", "actual", "updated", "modified", "target", "birth"}
_MOSTLY = 0.9
SURELY_REPEATED = 0.4  # a label and its correction make each row of the sample two


@dataclass(frozen=True)
class Choices:
    """What the user said by flag."""

    name: str | None = None
    timestamp: str | None = None
    quality_timestamp: str | None = None
    timestamp_format: str | None = None
    timezone: str | None = None
    prediction: str | None = None
    actual: str | None = None
    no_labels: bool = False
    id: Sequence[str] = ()
    version: str | None = None
    labels: str | None = None
    labels_key: Sequence[str] = ()
    labels_timestamp: str | None = None


def find_roles(
    columns: Mapping[str, Column], labels: Mapping[str, Column] | None, choices: Choices
) -> dict[str, Any]:
    """As keys of a model. Every open question is asked at once."""
    questions: list[str] = []

    def one(
        flag: str, given: str | None, found: list[Column], among: Iterable[Column], more: str = ""
    ) -> str:
        if given or len(found) == 1:
            return given or found[0].name
        names = [repr(column.name) for column in found or among]
        hint = f", such as {listed(names, 12)}" if names else ""
        questions.append(f"name the {flag} with --{flag} COLUMN{hint}{more}")
        return ""

    _require(columns, timestamp=[choices.timestamp], prediction=[choices.prediction], id=choices.id)
    _require(columns, version=[choices.version])
    _require(labels or columns, actual=[choices.actual], labels_key=choices.labels_key)
    _require(labels or columns, labels_timestamp=[choices.labels_timestamp])
    times = _times(columns)
    early = [column for column in times if not _LATER_WORDS & {*column.words}]
    targets = {made.name: find_target_time(times, made, columns, labels) for made in times}
    early = [column for column in early if column.name not in (*targets.values(), choices.quality_timestamp)]
    timestamp = one("timestamp", choices.timestamp, named(early, _TIMESTAMP) or early, times)
    target = choices.quality_timestamp or (None if choices.no_labels else targets.get(timestamp))
    keys: dict[str, Any] = {"timestamp": timestamp, "quality_timestamp": target, "timezone": choices.timezone}
    keys["timestamp_format"] = choices.timestamp_format
    if timestamp and not choices.timestamp_format and (patterns := columns[timestamp].patterns):
        keys["timestamp_format"] = patterns[0]
        if len(patterns) > 1:
            flags = " or ".join(f"--timestamp-format '{pattern}'" for pattern in patterns)
            questions.append(f"say how to read times like {shape(columns[timestamp].values[0])} with {flags}")

    values = _values(columns, timestamp, choices.actual if labels is None else None)
    likely = named(values, [_PREDICTION_HINT])
    prediction = one("prediction", choices.prediction, named(values, PREDICTION), likely or values)
    keys["prediction"] = prediction
    if labels is not None:
        if match := _match(target, columns, labels, choices) if target and target in columns else {}:
            ids, key = [] if {*choices.id} <= {*match} else list(choices.id), list(match.values())
        else:
            ids = list(choices.id or choices.labels_key) or [
                one("id", None, _shared_ids(columns, labels), [])
            ]
            key = list(choices.labels_key) or [name for name in ids if name in labels]
            if all(ids) and (len(key) != len(ids) or not {*ids} <= {*columns}):
                questions.append(
                    "match the two tables with --id COLUMN and --labels-key COLUMN, once for each column"
                )
        values = _values(labels, *key)
        actual = one("actual", choices.actual, _actuals(values, prediction) or values, values)
        stamps = [column for column in _times(labels) if column.name not in key]
        stamp = choices.labels_timestamp or (stamps[0].name if len(stamps) == 1 else None)
        join = {"match": match} if match else {"key": key}
        keys |= {"id": ids, "labels": join | {"actual": actual, "timestamp": stamp}}
        if match and unique_share(*(labels[name] for name in key)) < (SURELY_REPEATED if stamp else _MOSTLY):
            questions.append(
                f"the labels have several rows for one {listed(key)}; give --labels a SELECT that sums them, "
                "or match the two tables with --id COLUMN and --labels-key COLUMN, once for each column"
            )
    elif not choices.no_labels:
        values = _values(columns, timestamp, prediction)
        units = {word for column in likely for word in column.words[1:][-1:]}  # the minutes of eta_minutes
        alike = [column for column in values if column not in likely and units & {*column.words[-1:]}]
        more = "\n  (or their own table with --labels TABLE, or say --no-labels to watch drift alone)"
        keys["actual"] = one("actual", choices.actual, _actuals(values, prediction), alike or values, more)
    if questions:
        raise ConfigError("\n- ".join(["the table does not tell all that a config needs:", *questions]))
    return keys


def find_version(columns: Iterable[Column]) -> str | None:
    found = named([column for column in columns if column.distinct <= limits.VERSIONS], _VERSION)
    return found[0].name if len(found) == 1 else None


def find_id(columns: Iterable[Column], version: Column | None) -> list[str]:
    """A wrong id would drop rows as repeats, so only a name like `request_id` excuses any."""
    ids = [column for column in columns if column.named_as_id and not column.nested]
    found = [column for column in named(ids, [_ROW_ID]) if unique_share(column, version) >= _MOSTLY]
    found = found or [column for column in ids if unique_share(column, version) == 1]
    return [found[0].name] if found else []


def _match(
    target: str, columns: Mapping[str, Column], labels: Mapping[str, Column], choices: Choices
) -> dict[str, str]:
    """For `labels.match`. Flags that name the time that is forecast, but no horizon, mean that too."""
    if not choices.labels_key:
        taken = {choices.prediction, choices.actual, *(one.name for one in named([*labels.values()], ACTUAL))}
        return find_match(target, columns, {name: one for name, one in labels.items() if name not in taken})
    ids = choices.id or choices.labels_key
    horizons = named([columns[name] for name in ids if name in columns], [HORIZON])
    fits = target in ids and len(ids) == len(choices.labels_key) and {*ids} <= {*columns}
    return dict(zip(ids, choices.labels_key, strict=True)) if fits and not horizons else {}


def _times(columns: Mapping[str, Column]) -> list[Column]:
    return [column for column in columns.values() if not column.nested and holds_times(column)]


def _values(columns: Mapping[str, Column], *taken: str | None) -> list[Column]:
    """Those that could be predictions or true values."""
    return [
        column
        for column in columns.values()
        if column.name not in taken
        and not _NO_VALUE & {*column.words}
        and column.may_be_numbers()
        and not holds_times(column)
    ]


def _actuals(values: list[Column], prediction: str) -> list[Column]:
    """`price` is the actual of `predicted_price`."""
    subject = re.sub(r"_?(predict(ion|ed)|pred)_?", "", prediction.lower())
    return named(values, [*ACTUAL[:2], re.escape(subject), *ACTUAL[2:]] if subject else ACTUAL)


def _shared_ids(columns: Mapping[str, Column], labels: Mapping[str, Column]) -> list[Column]:
    """Each table's own `id` usually numbers its own rows, so that one is never taken unasked."""
    shared = [column for name, column in columns.items() if name in labels and column.named_as_id]
    return [column for column in shared if column.plain_name != "id"]


def _require(columns: Mapping[str, Column], **flags: Sequence[str | None]) -> None:
    for flag, names in flags.items():
        for name in names:
            if name is not None and name not in columns:
                fix = suggestion(name, list(columns))
                raise ConfigError(f"--{flag.replace('_', '-')}: there is no column {name!r}; {fix}")
            scored = columns[name] if name and flag in ("prediction", "actual") else None
            if scored and not (
                scored.may_be_numbers() or scored.holds_booleans() or scored.kind == "boolean"
            ):
                raise ConfigError(f"--{flag}: column {name!r} does not hold numbers; name another")
