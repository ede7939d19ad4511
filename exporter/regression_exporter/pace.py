"""How long a model waits between refreshes, in seconds."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from statistics import median

from .config import Config, Model
from .monitor import Monitor, RowBudget
from .outputs.status import ModelStatus
from .refresh import Refresh, refresh

USUAL_INTERVAL = 60.0
LONGEST_IN_MEMORY = 300.0
PUSHED_DOWN_INTERVAL = 3600.0  # warehouses bill by the byte
DATABASE_SHARE = 0.1
FIRST_RETRY = 5.0
_FEWEST_REFRESHES, _MOST_REFRESHES = 3, 5


class Pace:
    """One model's recent refreshes. Their median sets the interval, so that no single slow one does."""

    def __init__(self, model: Model) -> None:
        self._chosen = model.interval
        self._busy: deque[float] = deque(maxlen=_MOST_REFRESHES)
        self._pushed_down = False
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
        if self._pushed_down:
            return max(fair, PUSHED_DOWN_INTERVAL)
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
        with Monitor(model, budget) as monitor:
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
