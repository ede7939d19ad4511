"""The metrics of a model's findings and state. Alerts read these."""

from collections.abc import Callable, Iterator
from typing import Any

from ...config import Settings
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
            yield (
                kind.name,
                kind.severity,
                *_place(evaluation, kind, version),
                *evaluation.settings.tag_pairs,
                raised,
            )


def _reach(evaluation: Evaluation) -> Samples:
    if evaluation.history is None:
        return ()
    period = evaluation.history.period
    return (period.end - period.start).total_seconds() if period else None


def _of_findings(
    name: str, help: str, sample: Callable[[Finding], tuple[*tuple[str, ...], Value]], *labels: str
) -> Metric[Evaluation]:
    def samples(evaluation: Evaluation) -> Iterator[tuple[Any, ...]]:
        for finding in evaluation.verdict.findings:
            *own, value = sample(finding)
            place = _place(evaluation, finding.kind, finding.model_version)
            yield finding.finding, *place, *own, *evaluation.settings.tag_pairs, value

    every = ("model", "finding", *_PLACE, *labels)
    return Metric(f"{PREFIX}finding_{name}", help, every, samples, optional=_PLACE, tagged=True)


def _usual_mae(end: int) -> Callable[[Evaluation], Samples]:
    return lambda e: (
        ((window, ends[end]) for window, ends in e.history.usual_mae.items()) if e.history else ()
    )


def _version_starts(evaluation: Evaluation) -> Samples:
    starts = evaluation.history.versions if evaluation.history else {}
    versions = {result.version for result in evaluation.results} & starts.keys()
    return [(bounded(version), starts[version].timestamp()) for version in sorted(versions)]


def _priorities(evaluation: Evaluation) -> Iterator[tuple[str, float]]:
    result, findings = evaluation.result(), evaluation.verdict.findings
    for name in evaluation.settings.features.all if evaluation.settings.is_plotted else ():
        found = any(finding.subject.partition(" = ")[0] == name for finding in findings)
        in_cause = any(f" {name} " in f" {cause.description} " for cause in result.causes[:1])
        bearing = [abs(r[name]) for r in result.current.correlations.values() if abs(r.get(name, 0)) > 0]
        yield name, 2 * found + in_cause + max(bearing, default=0)


FINDINGS: list[Metric[Evaluation]] = [
    Metric(
        PREFIX + "finding",
        "Is 1 while that kind of thing is wrong, else 0; NaN until the history is there, if it needs that.",
        ("model", "finding", "severity", *_PLACE),
        _each_kind,
        optional=_PLACE,
        tagged=True,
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
        "usual_mae_lower", "MAE was below this on 5% of earlier days at this hour.", _usual_mae(0), "window"
    ),
    of_model(
        "usual_mae_upper", "MAE was above this on 5% of earlier days at this hour.", _usual_mae(1), "window"
    ),
    of_model(
        "version_since_timestamp_seconds",
        "When a version began, if that is within the history.",
        _version_starts,
        "model_version",
    ),
    of_model(
        "feature_priority",
        "Which feature to look at first: 2 if a finding is about it, plus 1 if the leading cause is, "
        "plus its correlation with the outputs.",
        _priorities,
        "column",
    ),
    of_model(
        "overdue_seconds",
        "How far the newest row or label is past expect_every; negative while both are on time.",
        lambda e: () if e.verdict.overdue is None else e.verdict.overdue.total_seconds(),
    ),
]

STATE_LEVELS = WORST_FIRST[::-1]
STATE: list[Metric[tuple[State, Settings]]] = [
    of_model(
        "state",
        "Is 1 for the model's state and 0 for the others: good, warning, bad, unknown. Expired is unknown.",
        lambda subject: ((name, *subject[1].tag_pairs, name == subject[0]) for name in WORST_FIRST),
        "state",
        tagged=True,
    ),
    of_model(
        "state_level",
        "The same as one number: 0 good, 1 unknown, 2 warning, 3 bad.",
        lambda subject: STATE_LEVELS.index(subject[0]),
    ),
]
