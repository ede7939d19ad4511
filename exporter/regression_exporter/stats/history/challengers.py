"""Whether a version is worse than the champion, over all the hours that both have served."""

from datetime import datetime
from typing import NamedTuple

import numpy as np

from ...data.hourly import OF_A_TERM, Sum
from .hours import Hours

# In standard errors. The evidence is looked at every hour for months, so it must first be far stronger
# than one look would need. Once it has been, it takes less to stay.
_SURE, _STILL = 3.3, 2.0
_FEWEST_HOURS = 3


class Worse(NamedTuple):
    since: datetime
    difference: float
    """In MAE."""


def worse_than(champion: str, version: str, hours: Hours) -> Worse | None:
    sums = np.array(
        [
            [hours.of_version(name, Sum("absolute", of).name) for of in OF_A_TERM]
            for name in (version, champion)
        ]
    )
    if len(both := np.flatnonzero(sums[:, 0].all(axis=0))) < _FEWEST_HOURS:
        return None
    rows, total, squares = sums[:, :, both].swapaxes(0, 1)
    # Each hour is compared with itself, so that a rollout in the rush hour is no worse for that.
    weights, differences = 1 / (1 / rows).sum(axis=0), total[0] / rows[0] - total[1] / rows[1]
    weight, count = np.cumsum(weights), np.arange(1, len(both) + 1)
    mean = np.cumsum(weights * differences) / weight
    every_row, every_total, every_square = (np.cumsum(one.sum(axis=0)) for one in (rows, total, squares))
    between_rows = every_square / every_row - (every_total / every_row) ** 2
    between_hours = (np.cumsum(weights * differences**2) - weight * mean**2) / (count - 1)
    scores = mean / np.sqrt(np.fmax(between_rows, between_hours) / weight)
    scores[(count < _FEWEST_HOURS) | (np.cumsum(rows, axis=1).min(axis=0) < hours.model.min_rows)] = 0
    if not (scores[np.flatnonzero(~(scores > _STILL))[-1] :] > _SURE).any():
        return None
    return Worse(hours.time(both[0]), float(mean[-1]))
