"""What is shown of one model: a snapshot that is built whole, then swapped in."""

import math
import time
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from ..config import Model
from ..evaluation import Evaluation
from ..outputs.prometheus.health import HEALTH, SETTINGS, Health
from ..outputs.prometheus.series import TOMBSTONE_SECONDS, Series, Tombstones, collect
from ..outputs.report.status import ModelStatus, Refresh, WindowStatus
from .attempt import Attempt
from .metrics_page import Block

RECENT_REFRESHES = 60


@dataclass(frozen=True)
class Deadline:
    """On both clocks: the wall clock may be set back, and the steady one stops while a machine sleeps."""

    wall: float = -math.inf
    steady: float = -math.inf

    @classmethod
    def after(cls, seconds: float) -> "Deadline":
        return cls(time.time() + seconds, time.monotonic() + seconds)

    @property
    def passed(self) -> bool:
        return time.time() > self.wall or time.monotonic() > self.steady


@dataclass(frozen=True)
class Results:
    """Of one successful refresh."""

    evaluation: Evaluation | None = None
    series: Series = field(default_factory=dict)
    block: Block = field(default_factory=lambda: Block({}))
    expiry: Deadline = field(default_factory=Deadline)


@dataclass(frozen=True)
class Snapshot:
    state: Block
    """Health and settings, which never expire."""
    results: Results
    tombstones: Block
    tombstones_until: float
    status: ModelStatus

    def blocks(self) -> list[Block]:
        """As of now."""
        results = self.results.block
        blocks = [self.state, results.blanked if self.results.expiry.passed else results]
        return [*blocks, self.tombstones] if time.monotonic() < self.tombstones_until else blocks

    def current_status(self) -> ModelStatus:
        if self.results.expiry.passed and not self.status.expired(datetime.now(UTC)):
            return replace(self.status, valid_until=None)  # the clock was set back
        return self.status

    def fresh_evaluation(self) -> Evaluation | None:
        return None if self.results.expiry.passed else self.results.evaluation


class Publication:
    """Outlives changes to the model's config. Any thread may read `snapshot`; one at a time may write."""

    snapshot: Snapshot

    def __init__(self, model: Model) -> None:
        self._health = Health()
        self._tombstones = Tombstones()
        self._swap(self._state(model), Results(), ModelStatus(model.name, model.alerting_window))

    @property
    def showing(self) -> bool:
        return any(block.pieces for block in self.snapshot.blocks())

    def record(self, model: Model, attempt: Attempt, interval: float) -> None:
        health = attempt.health(self._health, interval)
        now, results, status = datetime.now(UTC), self.snapshot.results, self.snapshot.status
        if evaluation := attempt.evaluation:
            assert health.valid_until
            expiry = replace(Deadline.after(attempt.lifetime(interval)), wall=health.valid_until)
            results = Results(evaluation, attempt.series, Block.of(attempt.series), expiry)
            refresh = Refresh(now, attempt.seconds, True, evaluation.result().current.errors.mae)
            status = replace(
                status,
                alert_window=model.alerting_window,
                windows=[WindowStatus.of(result) for result in evaluation.results],
                last_success=now,
                valid_until=datetime.fromtimestamp(expiry.wall, UTC),
                newest_row=evaluation.newest_row,
            )
        else:
            refresh = Refresh(now, attempt.seconds, False)
            status = replace(status, error=attempt.error, error_at=now)
        status = replace(status, refreshes=[*status.refreshes, refresh][-RECENT_REFRESHES:])
        self._health = health
        self._swap(self._state(model), results, status)

    def withdraw(self) -> None:
        """The model has left the config: only tombstones remain."""
        status = self.snapshot.status
        self._swap({}, Results(), ModelStatus(status.name, status.alert_window))

    def _state(self, model: Model) -> Series:
        return collect(HEALTH, self._health, model.name) | collect(SETTINGS, model, model.name)

    def _swap(self, state: Series, results: Results, status: ModelStatus) -> None:
        now = time.monotonic()
        gone = Block.of(self._tombstones.after(state | results.series, now))
        self.snapshot = Snapshot(Block.of(state), results, gone, now + TOMBSTONE_SECONDS, status)
