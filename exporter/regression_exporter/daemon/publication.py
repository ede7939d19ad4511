"""What is served of one model, and until when. Each edition is built whole, then swapped in."""

import time
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from ..cached import cached
from ..config import Model
from ..outputs.prometheus.series import TOMBSTONE_SECONDS, Tombstones, status_series
from ..outputs.status import ModelStatus
from ..refresh import Refresh
from .metrics_page import Block


class Clock:
    """The daemon's sense of time, which tests replace."""

    def now(self) -> datetime:
        """The wall clock, which may be set back."""
        return datetime.now(UTC)

    def steady(self) -> float:
        """Seconds that only go forward, but that stop while a machine sleeps."""
        return time.monotonic()


@dataclass(frozen=True)
class _Edition:
    status: ModelStatus
    standing: Block
    """The state, health and settings, which never turn NaN."""
    results: Block
    expiry: float
    """On the steady clock, as is the next."""
    tombstones_until: float
    tombstones: Block

    @cached
    def standing_once_expired(self) -> Block:
        return Block.of(status_series(replace(self.status, expired=True)).standing)


class Publication:
    """Outlives changes to the model's config. Any thread may read it; one at a time may write."""

    _edition: _Edition

    def __init__(self, model: Model, clock: Clock) -> None:
        self.clock = clock
        self._tombstones = Tombstones()
        self._swap(ModelStatus(model), Block({}), 0)

    def status(self) -> ModelStatus:
        edition = self._edition
        return replace(edition.status, expired=self._expired(edition))

    def blocks(self) -> list[Block]:
        edition = self._edition
        blocks = [edition.standing, edition.results]
        if self._expired(edition):
            blocks = [edition.standing_once_expired, edition.results.blanked]
        return [*blocks, edition.tombstones] if self.clock.steady() < edition.tombstones_until else blocks

    def record(self, model: Model, refresh: Refresh, interval: float) -> None:
        last = self._edition
        status = refresh.status(replace(last.status, model=model), self.clock.now(), interval)
        if refresh.evaluation:
            self._swap(
                status,
                last.results.followed_by(status.results),
                self.clock.steady() + refresh.lifetime(interval),
            )
        else:
            self._swap(status, last.results, last.expiry)

    def amend(self, refresh: Refresh) -> None:
        """The last successful refresh, with newer findings. It expires when it would have."""
        last = self._edition
        status = replace(last.status, evaluation=refresh.evaluation, results=refresh.results)
        self._swap(status, last.results.followed_by(status.results), last.expiry)

    def withdraw(self) -> None:
        """The model has left the config: only tombstones remain."""
        now, nothing = self.clock.steady(), Block({})
        status, gone = ModelStatus(self._edition.status.model), Block.of(self._tombstones.after({}, now))
        self._edition = _Edition(status, nothing, nothing, 0, now + TOMBSTONE_SECONDS, gone)

    def _expired(self, edition: _Edition) -> bool:
        """On either clock, so that setting one back prolongs no result."""
        until = edition.status.valid_until
        return until is not None and (self.clock.now() > until or self.clock.steady() > edition.expiry)

    def _swap(self, status: ModelStatus, results: Block, expiry: float) -> None:
        series, now = status_series(status), self.clock.steady()
        gone = Block.of(self._tombstones.after(series.whole, now))
        self._edition = _Edition(
            status, Block.of(series.standing), results, expiry, now + TOMBSTONE_SECONDS, gone
        )
