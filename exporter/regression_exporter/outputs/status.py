"""What is known of one model after its refreshes so far. The gauges and the status page both render it."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from ..config import Model
from ..stats.evaluation import Evaluation
from ..stats.findings.kinds import Finding, Remark
from .prometheus.metric import Series


@dataclass(frozen=True)
class ModelStatus:
    model: Model
    evaluation: Evaluation | None = None
    """Of the last success, as are the next three."""
    results: Series = field(default_factory=dict)
    last_success: datetime | None = None
    valid_until: datetime | None = None
    seconds: float | None = None
    """How long the last refresh took. None until the first one ends."""
    failing: bool = False
    error: str | None = None
    """The last one, free of secrets. It is kept after a later success, and then shown as past."""
    error_at: datetime | None = None
    refreshes: int = 0
    failures: int = 0
    rows_read: int = 0
    expired: bool = False

    @property
    def has_report(self) -> bool:
        return self.evaluation is not None and not self.expired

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
