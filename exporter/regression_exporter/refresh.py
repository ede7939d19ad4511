"""One try at evaluating a model, the status that it leaves, and the seconds until the next."""

import logging
import math
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from statistics import median
from traceback import format_tb

from . import limits
from .config import Config, Model
from .errors import EvaluationError, ExporterError
from .monitor import Monitor, RowBudget
from .outputs.progress import summing
from .outputs.prometheus.findings import FINDINGS
from .outputs.prometheus.metric import Series
from .outputs.prometheus.series import collect, result_series
from .outputs.status import ModelStatus
from .source.databases.database import is_warehouse
from .stats.evaluation import Evaluation

log = logging.getLogger(__name__)

_OF_FINDINGS = {metric.name for metric in FINDINGS}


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
            status = replace(
                before,
                evaluation=evaluation,
                results=self.results,
                last_success=now,
                valid_until=now + timedelta(seconds=self.lifetime(interval)),
                rows_read=before.rows_read + evaluation.cost.rows_read,
            )
        else:
            status = replace(before, error=self.error, error_at=now, failures=before.failures + 1)
        return replace(status, seconds=self.seconds, failing=not evaluation, refreshes=before.refreshes + 1)


def refresh(monitor: Monitor, at: datetime) -> Refresh:
    """Never raises, so that one model's failure stays its own."""
    started = time.monotonic()
    try:
        evaluation = monitor.evaluate(at)
        results = _within_limit(result_series(evaluation))
    except (Exception, SystemExit) as error:  # a custom function may even call exit()
        return failure(error, time.monotonic() - started)
    return Refresh(time.monotonic() - started, evaluation, results)


def with_history(monitor: Monitor, outcome: Refresh) -> Refresh:
    """A successful refresh, with the findings that follow from hourly sums that are up to date."""
    assert outcome.evaluation is not None
    evaluation = monitor.with_history(outcome.evaluation)
    others = {name: values for name, values in outcome.results.items() if name not in _OF_FINDINGS}
    return replace(
        outcome,
        evaluation=evaluation,
        results=others | collect(FINDINGS, evaluation.published, monitor.model.name),
    )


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


USUAL_INTERVAL = 60.0
LONGEST_IN_MEMORY = 300.0
WAREHOUSE_INTERVAL = 3600.0  # warehouses bill by the byte
DATABASE_SHARE = 0.1
FIRST_RETRY = 5.0
_FEWEST_REFRESHES, _MOST_REFRESHES = 3, 5


class Pace:
    """One model's recent refreshes. Their median sets the interval, so that no single slow one does."""

    def __init__(self, model: Model) -> None:
        self._chosen = model.interval
        self._busy: deque[float] = deque(maxlen=_MOST_REFRESHES)
        self._pushed_down, self._billed = False, is_warehouse(model.database.get_secret_value())
        self.failures_in_a_row = 0
        self.load = 0.0
        """The seconds that a refresh keeps the database busy, where the interval is ours to choose."""

    def record(self, outcome: Refresh) -> None:
        self.failures_in_a_row = 0 if outcome.evaluation else self.failures_in_a_row + 1
        if outcome.evaluation:
            self._pushed_down = outcome.evaluation.cost.pushed_down
            self._busy.append(outcome.evaluation.cost.database_seconds)
        if len(self._busy) >= _FEWEST_REFRESHES and not self._chosen:
            self.load = median(self._busy)

    def interval(self, other_loads: Iterable[float] = ()) -> float:
        """`other_loads` are those of the other models on the same database."""
        if self._chosen:
            return self._chosen.total_seconds()
        fair = self.load / _largest_share([self.load, *other_loads])
        if self._pushed_down or self._billed:
            return max(fair, WAREHOUSE_INTERVAL)
        return min(max(fair, USUAL_INTERVAL), LONGEST_IN_MEMORY)

    def delay(self, outcome: Refresh, interval: float) -> float:
        """From the end of that refresh to the start of the next."""
        if outcome.evaluation:
            return max(0, interval - outcome.seconds)
        # A query that keeps timing out must not take much more of the database than one that works.
        spared = 0 if self._chosen else min(outcome.seconds / DATABASE_SHARE, LONGEST_IN_MEMORY)
        return min(max(interval, spared), FIRST_RETRY * 2.0 ** min(self.failures_in_a_row - 1, 30))


def refresh_once(config: Config, at: datetime) -> Iterator[tuple[ModelStatus, float]]:
    """Each model's status and interval, as a daemon would have them after its first refresh."""
    budget = RowBudget(config.max_total_rows)
    for model in config.models:
        pace = Pace(model)
        with summing(model) as progress, Monitor(model, budget, progress=progress) as monitor:
            pace.record(outcome := refresh(monitor, at))
        yield outcome.status(ModelStatus(model), datetime.now(UTC), pace.interval()), pace.interval()


def _largest_share(loads: list[float]) -> float:
    """The most of the database's time that one model gets: cheap ones first, and the rest split evenly."""
    left = DATABASE_SHARE
    for served, load in enumerate(sorted(loads)):
        even = left / (len(loads) - served)
        if load / USUAL_INTERVAL > even:
            return even
        left -= load / USUAL_INTERVAL
    return math.inf
