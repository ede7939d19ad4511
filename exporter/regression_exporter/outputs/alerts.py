"""The alert that each kind of finding raises. Prometheus's rules, Grafana's and `replay` all read this."""

import math
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from ..config.times import format_duration
from ..data.periods import DAY, HOUR, MINUTE
from ..stats.findings import kinds
from ..stats.findings.kinds import Finding, Kind

FIELD = re.compile(r"\{(\w+)(?::(\w+))?\}")
"""A finding's field in a clause, as {subject}, or with a format, as {value:share}."""
STILL = 20 * HOUR
"""Data that is overdue, and by this much more than a day ago, has stopped and will get its own alert."""


class Format(NamedTuple):
    go: str
    python: Callable[[float], str]


FORMATS = {
    "number": Format('printf "%.4g"', lambda x: f"{x:.4g}"),
    "count": Format('printf "%.0f"', lambda x: f"{x:.0f}"),
    "share": Format("humanizePercentage", lambda x: f"{100 * x:.4g}%"),
    "duration": Format("humanizeDuration", lambda x: format_duration(timedelta(seconds=round(x)))),
    "time": Format("humanizeTimestamp", lambda x: f"{datetime.fromtimestamp(x, UTC):%F %T +0000 UTC}"),
}


class Alert(NamedTuple):
    kind: Kind
    summary: str
    """It may hold the alert's labels, as in {model}."""
    wait: timedelta
    """How long the finding must last. Prometheus keeps only a wait of 10m or more over its own restart."""
    keep: timedelta
    """How long the alert outlasts the finding: more than a restart or a short outage."""
    clauses: tuple[str, ...]
    """The description. Each holds one number or some names, and is left out if the finding has none."""

    @property
    def name(self) -> str:
        return "Regression" + self.kind.name.title().replace("_", "")

    @property
    def labels(self) -> tuple[str, ...]:
        """What tells one incident from another. No label names a replica, so none alerts twice."""
        version = ("model_version",) * (self.kind.about == "version")
        return ("model", *version, *("window",) * (self.kind.about != "model"))

    def description(self, finding: Finding, window: str) -> str:
        def filled(clause: str) -> str:
            fields: dict[str, Any] = {
                "window": window,
                "since_timestamp_seconds": finding.since_timestamp_seconds,
                **vars(finding),
            }
            if any(
                fields[name] == "" or (form and math.isnan(fields[name]))
                for name, form in FIELD.findall(clause)
            ):
                return ""
            return FIELD.sub(lambda m: FORMATS[m[2]].python(fields[m[1]]) if m[2] else fields[m[1]], clause)

        return "".join(map(filled, self.clauses))


_BEGAN = " It began at {since_timestamp_seconds:time}."
_CHANGE = "For {subject}, the {cause}", " is {value:number}.", " Usually it is {usual:number}.", _BEGAN
ALERTS = (
    Alert(
        kinds.QUALITY_DEGRADED,
        "Quality of {model} (version {model_version}) has degraded",
        15 * MINUTE,
        30 * MINUTE,
        (
            "Over {window}, {subject}",
            " is {value:number}",
            ", and its limit is {limit:number}.",
            " In the reference it is {usual:number}.",
            _BEGAN,
            " Leading cause: {cause}.",
        ),
    ),
    Alert(
        kinds.ERRORS_CHANGED,
        "The errors of {model} have changed",
        HOUR,
        HOUR,
        _CHANGE,
    ),
    Alert(
        kinds.TRAFFIC_DROPPED,
        "Rows or labels of {model} have dropped",
        30 * MINUTE,
        HOUR,
        _CHANGE,
    ),
    Alert(
        kinds.SEGMENT_DEGRADED,
        "A segment of {model} (version {model_version}) has degraded, though the whole has not",
        HOUR,  # longer than the quality alert's, so that a fault of the whole is told only as that
        HOUR,
        (
            "The MAE of {subject}",
            " is {value:number}.",
            " Usually it is {usual:number}.",
            _BEGAN,
            " Degraded segments: {subjects:count}.",
        ),
    ),
    Alert(
        kinds.INTERVAL_COVERAGE_LOW,
        "The predicted intervals of {model} (version {model_version}) hold too few actuals",
        30 * MINUTE,
        HOUR,
        ("Over {window}, coverage is {value:share}", ", below its limit of {limit:share}."),
    ),
    Alert(
        kinds.CHALLENGER_WORSE,
        "Version {model_version} of {model} is worse than the champion",
        30 * MINUTE,
        HOUR,
        ("Against {subject}", ", its MAE is higher by {value:number}.", _BEGAN),
    ),
    Alert(
        kinds.TARGET_DRIFT,
        "The target or the predictions of {model} have drifted",
        90 * MINUTE,  # so that a feature that is behind it can be found first
        HOUR,
        _CHANGE,
    ),
    Alert(
        kinds.FEATURE_DRIFT,
        "Features of {model} have drifted",
        30 * MINUTE,
        HOUR,
        (*_CHANGE, " Drifted features: {subjects:count}."),
    ),
    Alert(
        kinds.MISSING_OR_UNSEEN_VALUES,
        "Missing or unseen values have jumped in the columns of {model}",
        30 * MINUTE,
        HOUR,
        ("{subject} is {cause}", " in {value:share} of rows.", " Usually it is in {usual:share}.", _BEGAN),
    ),
    Alert(
        kinds.LABELS_STOPPED,
        "Labels of {model} have stopped",
        15 * MINUTE,
        30 * MINUTE,
        (
            "The newest labelled row is {value:duration} behind the newest row",
            ", and labels are expected every {usual:duration}.",
            _BEGAN,
        ),
    ),
    Alert(
        kinds.PREDICTIONS_STOPPED,
        "Predictions of {model} have stopped",
        15 * MINUTE,
        30 * MINUTE,
        ("The newest row is {value:duration} old", ", and rows are expected every {usual:duration}.", _BEGAN),
    ),
    Alert(
        kinds.NO_VERDICT,
        "{model} has had no verdict for a day",
        DAY,
        HOUR,
        ("The last {window} hold {value:count} rows.", " There is no {subject} verdict: {cause}."),
    ),
)
