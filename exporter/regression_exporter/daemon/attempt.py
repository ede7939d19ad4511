"""One try at evaluating a model, and what it means for the model's health."""

import logging
import time
from dataclasses import dataclass, field, replace
from datetime import datetime
from traceback import format_tb

from .. import limits
from ..errors import EvaluationError, ExporterError
from ..evaluation import Evaluation
from ..monitor import Monitor
from ..outputs.prometheus.health import Health
from ..outputs.prometheus.series import Series, result_series

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Attempt:
    seconds: float
    rows_read: int
    evaluation: Evaluation | None = None
    series: Series = field(default_factory=dict)
    error: str | None = None

    def failed(self, error: BaseException) -> "Attempt":
        if isinstance(error, ExporterError):
            return Attempt(self.seconds, self.rows_read, error=str(error))
        # Nothing has taken the secrets out of this error's own text.
        log.debug("unexpected failure", extra={"traceback": "".join(format_tb(error.__traceback__))})
        problem = f"unexpected {type(error).__name__}; `run --log.level debug` shows where it came from"
        return Attempt(self.seconds, self.rows_read, error=problem)

    def lifetime(self, interval: float) -> float:
        """For how many seconds the results may be shown."""
        return max(3 * interval, interval + 2 * self.seconds)

    def health(self, before: Health, interval: float) -> Health:
        health = replace(
            before,
            up=self.error is None,
            refresh_duration=self.seconds,
            refreshes=before.refreshes + 1,
            failures=before.failures + (self.error is not None),
            rows_read=before.rows_read + self.rows_read,
        )
        if self.error is not None:
            return health
        now = time.time()
        return replace(health, last_success=now, valid_until=now + self.lifetime(interval))


def attempt(monitor: Monitor, at: datetime) -> Attempt:
    """Never raises, so that one model's failure stays its own."""
    started, rows_before = time.monotonic(), monitor.rows_read

    def ended() -> Attempt:
        return Attempt(time.monotonic() - started, monitor.rows_read - rows_before)

    try:
        evaluation = monitor.evaluate(at)
        series = _within_limit(result_series(evaluation))
    except (Exception, SystemExit) as error:  # a custom function may even call exit()
        return ended().failed(error)
    return replace(ended(), evaluation=evaluation, series=series)


def _within_limit(series: Series) -> Series:
    if (count := sum(map(len, series.values()))) > limits.SERIES_PER_MODEL:
        raise EvaluationError(
            f"{count:,} series are over the limit of {limits.SERIES_PER_MODEL:,} for one model; "
            "set `detail: summary`, or list fewer windows, features or segments"
        )
    return series
