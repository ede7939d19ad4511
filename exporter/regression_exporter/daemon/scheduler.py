"""When each model is refreshed, and on which threads. A refresh's outcome decides the wait for the next."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.background import BackgroundScheduler

from ..refresh import USUAL_INTERVAL, failure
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
        self._executors: dict[tuple[str, str], str] = {}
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

    def _executor(self, job: Job, purpose: Literal["refresh", "retry", "history"]) -> str:
        """Each database has its own threads, so that one that hangs holds up no other."""
        if (key := (job.database, purpose)) not in self._executors:
            self._executors[key] = str(len(self._executors))  # a URL may hold a password
            self._scheduler.add_executor(
                ThreadPoolExecutor(1 if purpose == "history" else AT_ONCE), self._executors[key]
            )
        return self._executors[key]

    def _plan(self, job: Job, delay: float) -> None:
        executor = self._executor(job, "retry" if job.pace.failures_in_a_row else "refresh")
        due = datetime.now(UTC) + timedelta(seconds=delay)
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
                if job.model.history and not job.summing:
                    job.summing = True
                    self._scheduler.add_job(
                        self._renew_history, args=[job], executor=self._executor(job, "history")
                    )
            self._hurried.discard(job)

    def _renew_history(self, job: Job) -> None:
        try:
            job.renew_history()
        except Exception as error:
            log.error(
                "summing the history failed",
                extra={"model": job.model.name, "error": failure(error, 0).error},
            )
