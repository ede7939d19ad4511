"""When each model is refreshed, and on which threads. A refresh's outcome decides the wait for the next."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.background import BackgroundScheduler

from ..refresh import USUAL_INTERVAL
from .job import Job

log = logging.getLogger(__name__)

AT_ONCE = 4
"""Refreshes for each database, and as many again of models that are failing, which may hang."""


class Scheduler:
    def __init__(self) -> None:
        self.jobs: dict[str, Job] = {}
        """Replaced, never changed, so that any thread may read it."""
        self._lock = threading.Lock()
        self._timers: dict[Job, Any] = {}
        self._hurried: set[Job] = set()
        self._executors: dict[tuple[str, bool], str] = {}
        # No run may be dropped for being late: nothing else would plan the next.
        self._scheduler = BackgroundScheduler(
            timezone=UTC,
            executors={"default": ThreadPoolExecutor(1)},
            job_defaults={"misfire_grace_time": None},
        )
        self._scheduler.start()

    def replace(self, jobs: dict[str, Job]) -> None:
        """These are the jobs from now on, and each refreshes at once."""
        with self._lock:
            for job in self._timers:
                try:
                    self._timers[job].modify(next_run_time=datetime.now(UTC))
                except JobLookupError:  # it is under way, and may have read the old state
                    self._hurried.add(job)
            self.jobs = jobs
            for job in jobs.values():
                if job not in self._timers:
                    self._plan(job, 0)

    def in_background(self, work: Callable[[], None]) -> None:
        """Run slow work that no refresh waits for, one piece at a time."""
        self._scheduler.add_job(work)

    def stop(self, timeout: float) -> None:
        """Waits so long for refreshes, which the caller has cancelled, to leave their databases."""
        with self._lock:
            jobs, self.jobs = self.jobs.values(), {}
        self._scheduler.shutdown(wait=False)
        deadline = time.monotonic() + timeout
        while any(job.running for job in jobs) and time.monotonic() < deadline:
            time.sleep(0.02)

    def _plan(self, job: Job, delay: float) -> None:
        threads = job.database, job.pace.failures_in_a_row > 0
        if threads not in self._executors:
            self._executors[threads] = str(len(self._executors))  # a URL may hold a password
            self._scheduler.add_executor(ThreadPoolExecutor(AT_ONCE), self._executors[threads])
        due, executor = datetime.now(UTC) + timedelta(seconds=delay), self._executors[threads]
        self._timers[job] = self._scheduler.add_job(
            self._refresh, "date", [job], run_date=due, executor=executor
        )

    def _refresh(self, job: Job) -> None:
        self._hurried.discard(job)
        neighbours = (other for other in self.jobs.values() if other.database == job.database)
        try:
            delay = job.refresh(other.pace.load for other in neighbours if other is not job)
        except Exception:
            log.exception("could not publish a refresh", extra={"model": job.model.name})
            delay = USUAL_INTERVAL
        with self._lock:
            del self._timers[job]
            if self.jobs.get(job.model.name) is job:
                self._plan(job, 0 if job in self._hurried else delay)
            self._hurried.discard(job)
