"""How long a model waits between refreshes, in seconds."""

import math
from collections.abc import Iterable

from ..config import Model

USUAL_INTERVAL = 60.0
PUSHED_DOWN_INTERVAL = 3600.0  # warehouses bill by the byte
DATABASE_SHARE = 0.1
FIRST_RETRY = 5.0


def interval(model: Model, busy: float, pushed_down: bool, others: Iterable[float] = ()) -> float:
    """A refresh keeps the database `busy` for so long; those of its other models, for `others`."""
    if model.interval:
        return model.interval.total_seconds()
    shortest = PUSHED_DOWN_INTERVAL if pushed_down else USUAL_INTERVAL
    return max(shortest, busy / _largest_share([busy, *others]))


def _largest_share(costs: list[float]) -> float:
    """Of the database's time: cheap models take what they need, and costly ones split the rest evenly."""
    left = DATABASE_SHARE
    for served, cost in enumerate(sorted(costs)):
        even = left / (len(costs) - served)
        if cost / USUAL_INTERVAL > even:
            return even
        left -= cost / USUAL_INTERVAL
    return math.inf


def retry_delay(failures_in_a_row: int, interval: float) -> float:
    return min(interval, FIRST_RETRY * 2.0 ** min(failures_in_a_row - 1, 30))
