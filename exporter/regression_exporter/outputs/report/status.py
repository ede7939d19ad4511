"""The daemon's front page: every model's state, its last error and its recent refreshes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple, Self

from ...moments import NAN
from ...stats.results import WindowResult
from .findings import Finding
from .templating import render_page
from .verdict import cause_sentence, headline


class Refresh(NamedTuple):
    """One attempt."""

    at: datetime
    seconds: float
    succeeded: bool
    mae: float = NAN
    """Of `Evaluation.result()`: the window that alerts look at, and the version with most rows."""


class WindowStatus(NamedTuple):
    """What the page needs of a result. It holds no rows, so it is cheap to keep."""

    version: str
    window: str
    verdict: Finding
    rows: int
    label_coverage: float
    mae: float
    reference_mae: float
    drift_share: float

    @classmethod
    def of(cls, result: WindowResult) -> Self:
        current, verdict = result.current, headline(result)
        sentences = [verdict.detail, *map(cause_sentence, result.causes[:1])]
        return cls(
            result.version,
            result.window,
            verdict._replace(detail=" ".join(sentences)),
            current.rows,
            current.counts.label_coverage if result.settings.target else NAN,
            current.errors.mae,
            result.reference.errors.mae if result.reference else NAN,
            result.drift_share,
        )


@dataclass(frozen=True)
class ModelStatus:
    name: str
    alert_window: str
    windows: Sequence[WindowStatus] = ()
    """Of the last success."""
    refreshes: Sequence[Refresh] = ()
    """The recent ones, oldest first. Empty until the first attempt ends."""
    last_success: datetime | None = None
    valid_until: datetime | None = None
    """After this, the page withholds the numbers in `windows`."""
    newest_row: datetime | None = None
    error: str | None = None
    """The last one, free of secrets. It may be kept after a later success, and is then shown as past."""
    error_at: datetime | None = None

    def expired(self, now: datetime) -> bool:
        return self.valid_until is None or now > self.valid_until

    def verdict(self, now: datetime) -> Finding:
        if not self.refreshes:
            return Finding("unknown", "Waiting for the first refresh")
        if not self.refreshes[-1].succeeded:
            return Finding("bad", "Refresh is failing")
        if self.expired(now):
            return Finding("unknown", "Results have expired")
        verdicts = (status.verdict for status in self.windows if status.window == self.alert_window)
        return min(verdicts, key=attrgetter("urgency"), default=Finding("unknown", "No verdict"))


def render_status(models: Sequence[ModelStatus], now: datetime, *, notice: str | None = None) -> str:
    """Worst first. `notice` is about the whole process, such as a config that failed to reload.

    Links are relative (`report?model=...`, `metrics`), so the page works under a proxy's prefix.
    """
    ordered = sorted(models, key=lambda model: (model.verdict(now).urgency, model.name))
    return render_page("status.html", models=ordered, now=now, notice=notice)
