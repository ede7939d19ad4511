"""When each model is refreshed. A refresh sets the timer for the next, since its outcome decides the wait."""

import logging
import threading
import time
from datetime import UTC, datetime, timedelta

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from . import pace
from .job import Job
from .lanes import Lanes, Task

log = logging.getLogger(__name__)

_WATCH_SECONDS = 0.1
_CLOCK_JUMP_SECONDS = 1.0


class Schedule:
    def __init__(self) -> None:
        self.jobs: dict[str, Job] = {}
        """Replaced, never changed, so that any thread may read it."""
        self._lock = threading.Lock()
        self._busy: set[Job] = set()
        self._again: set[Job] = set()
        self._lanes = Lanes()
        self._stopped = threading.Event()
        self._timers = BackgroundScheduler(
            timezone=UTC,
            executors={"default": ThreadPoolExecutor(1)},
            # A timer only queues a refresh, and none may be dropped: nothing else would set the next.
            job_defaults={"misfire_grace_time": None, "coalesce": True, "max_instances": 1000},
        )
        self._timers.start()
        threading.Thread(target=self._watch, name="watch", daemon=True).start()

    def replace(self, jobs: dict[str, Job]) -> None:
        """These are the jobs from now on, and each refreshes at once."""
        with self._lock:
            self.jobs = jobs
        self._hurry()

    def stop(self, timeout: float) -> None:
        """Waits so long for refreshes, which the caller has cancelled, to leave their databases."""
        self.replace({})
        self._stopped.set()
        self._timers.pause()
        deadline = time.monotonic() + timeout
        while self._busy and time.monotonic() < deadline:
            time.sleep(0.02)
        self._timers.shutdown(wait=False)

    def _hurry(self) -> None:
        for name in self.jobs:
            self._queue(name, again=True)

    def _queue(self, name: str, *, again: bool = False) -> None:
        """`again`: a refresh that is already under way will not do."""
        with self._lock:
            if (job := self.jobs.get(name)) is None:
                return
            if job in self._busy:
                if again:
                    self._again.add(job)
                return
            self._busy.add(job)
        task = Task(lambda: self._refresh(job), job.interrupt, job.database, job.speed, job.usual_seconds)
        self._lanes.submit(task)

    def _refresh(self, job: Job) -> None:
        self._again.discard(job)
        neighbours = (other for other in self.jobs.values() if other.database == job.database)
        try:
            delay = job.refresh(other.database_load for other in neighbours if other is not job)
        except Exception:
            log.exception("could not publish a refresh", extra={"model": job.model.name})
            delay = pace.USUAL_INTERVAL
        name = job.model.name
        with self._lock:
            due = datetime.now(UTC) + timedelta(seconds=0 if job in self._again else delay)
            self._again.discard(job)
            self._busy.discard(job)
            if self.jobs.get(name) is job:
                self._timers.add_job(
                    self._queue, "date", [name], id=name, run_date=due, replace_existing=True
                )

    def _watch(self) -> None:
        offset = time.time() - time.monotonic()
        while not self._stopped.wait(_WATCH_SECONDS):
            self._lanes.make_way()
            # Timers follow the wall clock: set back by an hour, it would stop every refresh for an hour.
            previous, offset = offset, time.time() - time.monotonic()
            if abs(offset - previous) > _CLOCK_JUMP_SECONDS:
                log.warning("the clock jumped; refreshing now", extra={"seconds": round(offset - previous)})
                self._hurry()
