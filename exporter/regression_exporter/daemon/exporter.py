"""The models of a config that are this replica's, kept fresh and published."""

import logging
import re
from collections.abc import Mapping
from dataclasses import replace
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple, Self

from ..config import Config
from ..errors import ConfigError
from ..monitor import Monitor, RowBudget
from ..outputs.prometheus.health import PROCESS, Process
from ..outputs.prometheus.series import collect
from ..outputs.status import ModelStatus
from .job import Job
from .metrics_page import Block, MetricsPage
from .publication import Clock, Publication
from .scheduler import Scheduler


class Shard(NamedTuple):
    number: int = 0
    of: int = 1

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
        if match is None or int(match[1]) >= int(match[2]):
            raise ConfigError(f"--shard {text} is not I/N with I from 0 to N-1; two shards are 0/2 and 1/2")
        return cls(int(match[1]), int(match[2]))

    def holds(self, model_name: str) -> bool:
        """Depends on the name alone, so that replicas agree while a new config rolls out."""
        return int.from_bytes(sha256(model_name.encode()).digest()[:8]) % self.of == self.number


READY_WITHIN = 60.0  # one hanging database must not keep the other models out of service
STOP_SECONDS = 2.0
_CLOCK_JUMP_SECONDS = 1.0

log = logging.getLogger(__name__)


class Exporter:
    """One thread at a time configures it. Any thread reads it, without ever waiting for a refresh."""

    def __init__(self, config: Config, shard: Shard, clock: Clock) -> None:
        self.clock = clock
        self._clock_offset = clock.now().timestamp() - clock.steady()
        self.publications: dict[str, Publication] = {}
        self.reload_error: str | None = None
        self._shard = shard
        self.budget = RowBudget(config.max_total_rows)
        self._scheduler = Scheduler()
        self._page = MetricsPage(())
        self._ready_at = self.clock.steady() + READY_WITHIN
        self.configure(config)

    @property
    def jobs(self) -> dict[str, Job]:
        return self._scheduler.jobs

    def configure(self, config: Config, refused: Mapping[Path, str] | None = None) -> None:
        """A model whose config is unchanged keeps its rows. `refused` has each bad file's problem."""
        models = {model.name: model for model in config.models if self._shard.holds(model.name)}
        kept = {name: job for name, job in self.jobs.items() if job.model == models.get(name)}
        budget = self.budget
        if config.max_total_rows != budget.rows:
            budget, kept = RowBudget(config.max_total_rows), {}
        publications = {
            name: self.publications.get(name) or Publication(m, self.clock) for name, m in models.items()
        }
        jobs = {
            name: kept.get(name) or Job(Monitor(m, budget, self._scheduler.in_background), publications[name])
            for name, m in models.items()
        }

        for name, job in self.jobs.items():
            if name in kept:
                job.recheck_reference = True
            else:
                job.retire()
            if name not in models:
                self.publications[name].withdraw()
        self.budget = budget
        self.publications = {
            name: p for name, p in self.publications.items() if any(block.pieces for block in p.blocks())
        } | publications
        self._scheduler.replace(jobs)
        if refused:
            self.reject("\n".join(refused.values()), tuple(file.name for file in refused))
        else:
            self._show(
                Process(version("regression-exporter"), True, self.clock.now().timestamp(), self._shard), None
            )

    def watch_clock(self) -> None:
        """Call this now and then. Timers follow the wall clock, so setting it back would stop them all."""
        previous, self._clock_offset = self._clock_offset, self.clock.now().timestamp() - self.clock.steady()
        if abs(jump := self._clock_offset - previous) > _CLOCK_JUMP_SECONDS:
            log.warning("the clock jumped; refreshing now", extra={"seconds": round(jump)})
            self._scheduler.replace(self.jobs)

    def reject(self, problem: str, files: tuple[str, ...] = ()) -> None:
        """A reload failed, and the config in use stays."""
        self._show(replace(self._process, reload_succeeded=False, rejected_files=files), problem)

    def _show(self, process: Process, problem: str | None) -> None:
        self._process, self.reload_error = process, problem
        self._process_block = Block.of(collect(PROCESS, process))

    def page(self) -> MetricsPage:
        blocks = (block for publication in self.publications.values() for block in publication.blocks())
        page = MetricsPage((self._process_block, *blocks))
        if page != self._page:
            self._page = page
        return self._page

    def statuses(self) -> list[ModelStatus]:
        return [p.status() for name, p in self.publications.items() if name in self.jobs]

    def ready(self) -> bool:
        """Once every model has been tried, and from then on."""
        if all(status.refreshes for status in self.statuses()):
            self._ready_at = 0
        return self.clock.steady() >= self._ready_at

    def stop(self) -> None:
        for job in self.jobs.values():
            job.retire()
        self._scheduler.stop(STOP_SECONDS)
