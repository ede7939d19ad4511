"""The metrics of a model's findings and state. Alerts read these."""

from collections.abc import Callable, Iterator
from typing import Any

from ...data.levels import bounded
from ...stats.evaluation import Evaluation
from ...stats.findings.kinds import KINDS, WORST_FIRST, Finding, Kind, State
from .metric import PREFIX, Metric, Samples, Value, of_model

_PLACE = ("model_version", "window")
"""Left out where a finding is not about one."""


def _place(evaluation: Evaluation, kind: Kind, version: str | None) -> tuple[str, str]:
    return bounded(version or ""), "" if kind.about == "model" else evaluation.settings.alerting_window


def _each_kind(evaluation: Evaluation) -> Iterator[tuple[Any, ...]]:
    found = {(finding.kind, finding.model_version) for finding in evaluation.verdict.findings}
    window = evaluation.settings.alerting_window
    versions = [result.version for result in evaluation.results if result.window == window]
    for kind in KINDS:
        for version in versions if kind.about == "version" else [None]:
            raised = (kind, version) in found or (None if kind in evaluation.verdict.undecided else False)
            yield kind.name, kind.severity, *_place(evaluation, kind, version), raised


def _reach(evaluation: Evaluation) -> Samples:
    if evaluation.history is None:
        return ()
    period = evaluation.history.period
    return (period.end - period.start).total_seconds() if period else None


def _of_findings(
    name: str, help: str, sample: Callable[[Finding], tuple[*tuple[str, ...], Value]], *labels: str
) -> Metric[Evaluation]:
    return Metric(
        f"{PREFIX}finding_{name}",
        help,
        ("model", "finding", *_PLACE, *labels),
        lambda e: ((f.finding, *_place(e, f.kind, f.model_version), *sample(f)) for f in e.verdict.findings),
        optional=_PLACE,
    )


FINDINGS: list[Metric[Evaluation]] = [
    Metric(
        PREFIX + "finding",
        "Is 1 while that kind of thing is wrong, else 0; NaN until the history is there, if it needs that.",
        ("model", "finding", "severity", *_PLACE),
        _each_kind,
        optional=_PLACE,
    ),
    _of_findings(
        "info",
        "Is 1, with what a finding is about and why. This and the next exist only while there is one.",
        lambda f: (bounded(f.subject), bounded(f.cause), 1),
        "subject",
        "cause",
    ),
    _of_findings("value", "The number that is wrong.", lambda f: (f.value,)),
    _of_findings("limit", "The limit that it has passed.", lambda f: (f.limit,)),
    _of_findings("usual", "What that number should be, or was.", lambda f: (f.usual,)),
    _of_findings("subjects", "How many measures, columns or segments are involved.", lambda f: (f.subjects,)),
    _of_findings(
        "since_timestamp_seconds",
        "When it began in the data, which may be long before it was noticed.",
        lambda f: (f.since_timestamp_seconds,),
    ),
    of_model(
        "history_seconds",
        "How far back the hourly sums reach; NaN while they are being filled, or if summing fails.",
        _reach,
    ),
    of_model(
        "overdue_seconds",
        "How far the newest row or label is past expect_every; negative while both are on time.",
        lambda e: () if e.verdict.overdue is None else e.verdict.overdue.total_seconds(),
    ),
]

STATE: Metric[State] = of_model(
    "state",
    "Is 1 for the model's state and 0 for the others: good, warning, bad, unknown. Expired is unknown.",
    lambda state: ((name, name == state) for name in WORST_FIRST),
    "state",
)
