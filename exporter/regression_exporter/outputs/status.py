"""What is known of one model after its refreshes so far. The gauges and the status page both render it."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from ..config import Model
from ..moments import NAN
from ..stats.evaluation import Evaluation
from ..stats.findings.kinds import Finding, Remark
from .prometheus.metric import Series


class Attempt(NamedTuple):
    """A past refresh, in brief."""

    ended: datetime
    seconds: float
    succeeded: bool
    mae: float = NAN
    """Of the window that alerts look at, and the version with most rows."""


@dataclass(frozen=True)
class ModelStatus:
    model: Model
    evaluation: Evaluation | None = None
    """Of the last success, as are the next three."""
    results: Series = field(default_factory=dict)
    last_success: datetime | None = None
    valid_until: datetime | None = None
    attempts: tuple[Attempt, ...] = ()
    """The recent ones, oldest first. Empty until the first one ends."""
    error: str | None = None
    """The last one, free of secrets. It is kept after a later success, and then shown as past."""
    error_at: datetime | None = None
    refreshes: int = 0
    failures: int = 0
    rows_read: int = 0
    expired: bool = False

    @property
    def failing(self) -> bool:
        return bool(self.attempts) and not self.attempts[-1].succeeded

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.evaluation.published.verdict.findings if self.evaluation and not self.expired else ()

    def without_rows(self) -> "ModelStatus":
        """The same, light enough to keep for every model."""
        return replace(self, evaluation=self.evaluation and self.evaluation.published)

    @property
    def headline(self) -> Remark:
        """The verdict. After a failed refresh, what was wrong stands, and nothing is well."""
        verdict = self.evaluation.published.verdict if self.evaluation and not self.expired else None
        if self.failing:
            if verdict and verdict.findings:
                return Remark(verdict.state, "Refresh is failing", f"Before that: {verdict.text}")
            return Remark("unknown", "Refresh is failing")
        waiting = "Results have expired" if self.evaluation else "Waiting for the first refresh"
        return verdict or Remark("unknown", waiting)
