"""One model under one config: its monitor, and what its refreshes so far say about the next."""

import logging
import re
import threading
from collections.abc import Iterable
from datetime import UTC, datetime

from ..config import Model
from ..monitor import Monitor, RowBudget
from . import pace
from .attempt import Attempt, attempt
from .lanes import Speed
from .publication import Publication

log = logging.getLogger(__name__)


class Job:
    """`refresh` runs on one thread at a time; the other methods are for any thread."""

    def __init__(self, model: Model, budget: RowBudget, publication: Publication) -> None:
        self.model = model
        self.database = model.database.get_secret_value()
        self.speed = Speed.QUICK
        self.usual_seconds = 0.0
        self.database_load = 0.0
        """Seconds per refresh, where the interval is ours to choose."""
        self.recheck_reference = False
        self._failures_in_a_row = 0
        self._monitor = Monitor(model, budget, background=True)
        self._publication = publication
        self._lock = threading.Lock()
        self._running = self._interrupted = self._retired = False
        self._logged_error: str | None = None

    def refresh(self, other_loads: Iterable[float]) -> float:
        """Returns the seconds until the next one is due."""
        with self._lock:
            if self._retired:
                return 0
            self._running, self._interrupted = True, False
        if self.recheck_reference:
            self.recheck_reference = False
            self._monitor.recheck_reference()
        outcome = attempt(self._monitor, datetime.now(UTC))
        with self._lock:
            self._running = False
            if self._retired:
                self._monitor.close()
                return 0
            return self._conclude(outcome, other_loads)

    def interrupt(self, speed: Speed) -> None:
        """Make way for other models. The refresh starts again, and has not failed."""
        self.speed, self._interrupted = speed, True
        self._monitor.cancel()

    def retire(self) -> None:
        """Once this returns, the job publishes nothing more."""
        with self._lock:
            self._retired = True
            if self._running:
                threading.Thread(target=self._monitor.cancel, name="cancel", daemon=True).start()
            else:
                self._monitor.close()

    def _conclude(self, outcome: Attempt, other_loads: Iterable[float]) -> float:
        failed, self.usual_seconds = outcome.error is not None, outcome.seconds
        if failed and self._interrupted:
            return 0
        busy = self._monitor.database_seconds
        self.speed = Speed.of(outcome.seconds, failed=failed)
        self.database_load = 0 if self.model.interval else busy
        interval = pace.interval(self.model, busy, self._monitor.pushed_down, other_loads)
        try:
            self._publication.record(self.model, outcome, interval)
        except Exception as error:  # results that cannot be shown are a failure like any other
            outcome, failed = outcome.failed(error), True
            self._publication.record(self.model, outcome, interval)
        self._log(outcome)
        self._failures_in_a_row = self._failures_in_a_row + 1 if failed else 0
        if failed:
            return pace.retry_delay(self._failures_in_a_row, interval)
        return max(0, interval - outcome.seconds)

    def _log(self, outcome: Attempt) -> None:
        fields = {"model": self.model.name, "seconds": round(outcome.seconds, 3)}
        # Numbers, such as a session's, may differ between two retries that fail for one reason.
        error = outcome.error and re.sub(r"\d+", "", outcome.error)
        if error is not None:
            level = logging.DEBUG if error == self._logged_error else logging.ERROR
            log.log(level, "refresh failed", extra={**fields, "error": outcome.error})
        elif self._failures_in_a_row:
            log.info("refresh recovered", extra={**fields, "failures": self._failures_in_a_row})
        else:
            log.debug("refreshed", extra={**fields, "rows_read": outcome.rows_read})
        self._logged_error = error
