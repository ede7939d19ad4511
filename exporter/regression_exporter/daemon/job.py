"""One model under one config: its refreshes, and what they say about the next one."""

import logging
import re
import threading
from collections.abc import Iterable

from ..monitor import Monitor
from ..refresh import DATABASE_SHARE, Pace, Refresh, failure, refresh, with_history
from .publication import Publication

log = logging.getLogger(__name__)


class Job:
    """`refresh` and `renew_history` each run on one thread at a time. The rest is for any thread."""

    def __init__(self, monitor: Monitor, publication: Publication) -> None:
        self.model = monitor.model
        self.database = self.model.database.get_secret_value()
        self.pace = Pace(self.model)
        self.recheck_reference = False
        self.running_since: float | None = None
        """On the steady clock."""
        self.monitor, self._publication = monitor, publication
        self._lock = threading.Lock()
        self._retired = False
        self._logged_error: str | None = None
        self._published: Refresh | None = None
        self._spared_until = 0.0
        self.summing = False
        """Whether `renew_history` is planned or under way."""

    @property
    def running(self) -> bool:
        return self.running_since is not None

    def refresh(self, other_loads: Iterable[float]) -> float:
        """Returns the seconds until the next one is due."""
        with self._lock:
            if self._retired:
                return 0
            self.running_since = self._publication.clock.steady()
        if self.recheck_reference:
            self.recheck_reference = False
            self.monitor.recheck_reference()
        outcome = refresh(self.monitor, self._publication.clock.now())
        with self._lock:
            self.running_since = None
            if self._retired:
                self.monitor.close()
                return 0
            return self._conclude(outcome, other_loads)

    def renew_history(self) -> None:
        """Bring the hourly sums up to date, and publish what that changes of the last refresh's findings."""
        clock = self._publication.clock
        started = clock.steady()
        try:
            while (before := self._published) and not self._retired and started >= self._spared_until:
                failed_before = self.monitor.history_error
                after = with_history(self.monitor, before)
                if (error := self.monitor.history_error) and not (failed_before or self._retired):
                    log.error("summing the history failed", extra={"model": self.model.name, "error": error})
                with self._lock:
                    if self._published is before:  # or else a refresh has ended meanwhile
                        return None if self._retired else self._amend(before, after)
        finally:
            self.summing = False
            if self.monitor.history_error and started >= self._spared_until:  # it may time out each time
                self._spared_until = started + (clock.steady() - started) / DATABASE_SHARE

    def _amend(self, before: Refresh, after: Refresh) -> None:
        def news(outcome: Refresh) -> str:
            assert outcome.evaluation
            history = outcome.evaluation.history
            return repr((outcome.evaluation.published.verdict, history and history.period))

        if news(after) != news(before):
            self._publication.amend(after)
            self._published = after

    def retire(self) -> None:
        """Once this returns, the job publishes nothing more."""
        with self._lock:
            self._retired = True
            if self.running or self.summing:
                threading.Thread(target=self.monitor.cancel, name="cancel", daemon=True).start()
            if not self.running:
                self.monitor.close()

    def _conclude(self, outcome: Refresh, other_loads: Iterable[float]) -> float:
        failures = self.pace.failures_in_a_row
        self.pace.record(outcome)
        interval = self.pace.interval(other_loads)
        try:
            self._publication.record(self.model, outcome, interval)
        except Exception as error:  # results that cannot be shown are a failure like any other
            self.pace.record(outcome := failure(error, outcome.seconds))
            self._publication.record(self.model, outcome, interval)
        self._published = outcome if outcome.evaluation else None
        self._log(outcome, failures)
        return self.pace.delay(outcome, interval)

    def _log(self, outcome: Refresh, failures_before: int) -> None:
        fields = {"model": self.model.name, "seconds": round(outcome.seconds, 3)}
        # Numbers, such as a session's, may differ between two retries that fail for one reason.
        error = outcome.error and re.sub(r"\d+", "", outcome.error)
        if outcome.evaluation is None:
            level = logging.DEBUG if error == self._logged_error else logging.ERROR
            log.log(level, "refresh failed", extra={**fields, "error": outcome.error})
        elif failures_before:
            log.info("refresh recovered", extra={**fields, "failures": failures_before})
        else:
            log.debug("refreshed", extra={**fields, "rows_read": outcome.evaluation.cost.rows_read})
        self._logged_error = error
