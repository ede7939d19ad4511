"""What a finding is, and the kinds that there are."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal, NamedTuple, Self

from ...moments import NAN
from ...words import sentences

State = Literal["bad", "warning", "unknown", "good"]
WORST_FIRST: tuple[State, ...] = ("bad", "warning", "unknown", "good")


class Kind(NamedTuple):
    """A kind of finding. Its name is that of its alert, if it has one."""

    name: str
    state: State = "warning"
    about: Literal["model", "window", "version"] = "window"
    """What one finding of the kind covers. A version's is about a window too."""

    @property
    def severity(self) -> Literal["critical", "warning"]:
        return "critical" if self.state == "bad" else "warning"


# Within one state, the earlier kind leads.
KINDS = (
    QUALITY_DEGRADED := Kind("quality_degraded", "bad", "version"),
    PREDICTIONS_STOPPED := Kind("predictions_stopped", about="model"),
    LABELS_STOPPED := Kind("labels_stopped", about="model"),
    QUALITY_DEGRADING := Kind("quality_degrading"),
    TRAFFIC_DROPPED := Kind("traffic_dropped"),
    ERRORS_CHANGED := Kind("errors_changed"),
    SEGMENT_DEGRADED := Kind("segment_degraded", about="version"),
    INTERVAL_COVERAGE_LOW := Kind("interval_coverage_low", about="version"),
    ESTIMATE_BEYOND_LIMIT := Kind("estimate_beyond_limit", about="version"),
    CHALLENGER_WORSE := Kind("challenger_worse", about="version"),
    TARGET_DRIFT := Kind("target_drift"),
    FEATURE_DRIFT := Kind("feature_drift"),
    MISSING_OR_UNSEEN_VALUES := Kind("missing_or_unseen_values"),
    NO_VERDICT := Kind("no_verdict", "unknown"),
)
NEEDING_HISTORY = frozenset(
    (
        QUALITY_DEGRADED,
        QUALITY_DEGRADING,
        TRAFFIC_DROPPED,
        ERRORS_CHANGED,
        SEGMENT_DEGRADED,
        CHALLENGER_WORSE,
        TARGET_DRIFT,
        FEATURE_DRIFT,
        MISSING_OR_UNSEEN_VALUES,
    )
)


@dataclass(frozen=True)
class Remark:
    """Something said about a model: a title, and a sentence or two."""

    state: State
    title: str
    detail: str = ""
    section: str | None = None
    """The report's section that holds the evidence."""

    @property
    def text(self) -> str:
        return sentences(self.title, self.detail)

    def saying(self, *more: str) -> Self:
        return replace(self, detail=sentences(self.detail, *more))


@dataclass(frozen=True, kw_only=True)
class Finding(Remark):
    """A remark that something is wrong, with the names and numbers that its alert gives."""

    kind: Kind
    model_version: str | None = None
    since: datetime | None = None
    """When it began in the data, where that is known."""
    subject: str = ""
    """The measure, column or segment that it is about; the worst one, if there are several."""
    subjects: int = 1
    cause: str = ""
    value: float = NAN
    limit: float = NAN
    usual: float = NAN

    @classmethod
    def of(cls, kind: Kind, title: str, detail: str, section: str | None = None) -> Self:
        return cls(kind.state, title, detail, section, kind=kind)

    @property
    def text(self) -> str:
        """With the cause of a page, which a report tells apart from its `detail`."""
        untold = self.kind is QUALITY_DEGRADED and self.cause.lower() not in self.detail.lower()
        return sentences(self.title, self.detail, f"Leading cause: {self.cause}" * untold)

    @property
    def since_timestamp_seconds(self) -> float:
        return self.since.timestamp() if self.since else NAN

    @property
    def finding(self) -> str:
        return self.kind.name

    @property
    def severity(self) -> str:
        return self.kind.severity


@dataclass(frozen=True, kw_only=True)
class Verdict(Remark):
    """What it all comes to. It is good only if every verdict that is due was given, and nothing was found."""

    findings: tuple[Finding, ...]
    """Worst first."""
    remarks: tuple[Remark, ...]
    """The findings, and what else is worth saying, such as that nothing has drifted."""
    overdue: timedelta | None
    """How late the newest row or label is; negative while both are on time."""
    undecided: frozenset[Kind] = frozenset()
    """The kinds that cannot be ruled out, since the hourly sums are not there."""

    @property
    def since(self) -> datetime | None:
        return self.findings[0].since if self.findings else None
