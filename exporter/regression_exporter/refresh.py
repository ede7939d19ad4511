"""One try at evaluating a model, and the status that it leaves the model in."""

import logging
import time
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from traceback import format_tb

from . import limits
from .errors import EvaluationError, ExporterError
from .monitor import Monitor
from .outputs.prometheus.metric import Series
from .outputs.prometheus.series import result_series
from .outputs.status import Attempt, ModelStatus
from .stats.evaluation import Evaluation

log = logging.getLogger(__name__)

_RECENT_ATTEMPTS = 60


@dataclass(frozen=True)
class Refresh:
    """It has an evaluation and its series, or else an error."""

    seconds: float
    evaluation: Evaluation | None = None
    results: Series = field(default_factory=dict)
    error: str | None = None

    def lifetime(self, interval: float) -> float:
        """For how many seconds the results may be shown."""
        return max(3 * interval, interval + 2 * self.seconds)

    def status(self, before: ModelStatus, now: datetime, interval: float) -> ModelStatus:
        """The model's status once this refresh has ended."""
        if evaluation := self.evaluation:
            attempt = Attempt(now, self.seconds, True, evaluation.published.result().current.errors.mae)
            status = replace(
                before,
                evaluation=evaluation,
                results=self.results,
                last_success=now,
                valid_until=now + timedelta(seconds=self.lifetime(interval)),
                rows_read=before.rows_read + evaluation.cost.rows_read,
            )
        else:
            attempt = Attempt(now, self.seconds, False)
            status = replace(before, error=self.error, error_at=now, failures=before.failures + 1)
        attempts = (*before.attempts, attempt)[-_RECENT_ATTEMPTS:]
        return replace(status, attempts=attempts, refreshes=before.refreshes + 1)


def refresh(monitor: Monitor, at: datetime) -> Refresh:
    """Never raises, so that one model's failure stays its own."""
    started = time.monotonic()
    try:
        evaluation = monitor.evaluate(at)
        results = _within_limit(result_series(evaluation))
    except (Exception, SystemExit) as error:  # a custom function may even call exit()
        return failure(error, time.monotonic() - started)
    return Refresh(time.monotonic() - started, evaluation, results)


def failure(error: BaseException, seconds: float) -> Refresh:
    if isinstance(error, ExporterError):
        return Refresh(seconds, error=str(error))
    # Nothing has taken the secrets out of this error's own text.
    log.debug("unexpected failure", extra={"traceback": "".join(format_tb(error.__traceback__))})
    problem = f"unexpected {type(error).__name__}; `run --log.level debug` shows where it came from"
    return Refresh(seconds, error=problem)


def _within_limit(series: Series) -> Series:
    if (count := sum(map(len, series.values()))) > limits.SERIES_PER_MODEL:
        raise EvaluationError(
            f"{count:,} series are over the limit of {limits.SERIES_PER_MODEL:,} for one model; "
            "set `detail: summary`, or list fewer windows, features or segments"
        )
    return series
