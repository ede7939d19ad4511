"""How long labels take, from the share of labelled rows at each age."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..config.times import parse_duration
from ..data.arrow import plain
from ..data.convert import to_numbers
from ..data.periods import EARLIEST, Period
from ..source.relation import ModelRelation
from .arrivals import Arrivals
from .sampling import LABEL, newest_rows

_AGES = "5m 15m 30m 1h 2h 3h 6h 12h 1d 2d 3d 4d 5d 7d 10d 14d 21d 30d 45d 60d 90d 180d 365d"
_BATCHES = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 22, 29, 36, 61, 91)
_ROWS_PER_AGE = 400
_SHARE_OF_PLATEAU = 0.95
_YOUNGEST_ROWS = 10

Bands = dict[timedelta, pa.Table]
"""By age, youngest first: the rows that are just over that old."""


class Maturity(NamedTuple):
    delay: timedelta
    """The age at which coverage reaches 95% of the plateau."""
    plateau: float
    """The share of rows that get a label in the end."""

    @property
    def least_coverage(self) -> str:
        """What to write as `min_label_coverage`."""
        return f"{0.8 * self.plateau:.2g}"


def rows_by_age(relation: ModelRelation, arrivals: Arrivals, end: datetime, names: Sequence[str]) -> Bands:
    ages = [parse_duration(age) for age in _AGES.split()]
    if arrivals.cadence:  # halfway between batches, so that a late one stays on its side
        ages = [(count - 0.5) * arrivals.cadence for count in _BATCHES]
    ages = [timedelta(0), *(age for age in ages if end - age > arrivals.oldest)]
    starts = [*(end - age for age in ages[1:]), EARLIEST]
    return {
        age: newest_rows(relation, Period(start, end - age), names, _ROWS_PER_AGE)
        for age, start in zip(ages, starts, strict=True)
    }


def maturity_of(bands: Bands) -> Maturity:
    rows = np.array([band.num_rows for band in bands.values()])
    labelled = np.array([np.isfinite(to_numbers(plain(band[LABEL]), LABEL)).sum() for band in bands.values()])
    if not labelled.any():
        return Maturity(timedelta(0), 0.0)
    oldest = np.flatnonzero(labelled)[-1] + 1  # before that, labels were not collected
    rows, labelled = rows[:oldest], labelled[:oldest]

    # The plateau is the coverage beyond the age at which it is most surely high.
    beyond = np.cumsum(rows[::-1])
    shares = np.cumsum(labelled[::-1]) / beyond
    plateau = float(shares[np.argmax(shares - 1 / np.sqrt(beyond))])

    # The shortfall grows for as long as coverage is low, and one thin band cannot turn it.
    variance = rows * plateau * (1 - plateau)
    shortfall = np.cumsum(_SHARE_OF_PLATEAU * plateau * rows - labelled - np.sqrt(variance))
    last = int(np.argmax(shortfall))
    chance = np.sqrt(variance[: last + 1].sum())
    # If the youngest rows have their labels, a shortfall further back was an outage.
    youngest = min(int(np.cumsum(rows).searchsorted(_YOUNGEST_ROWS)), last)
    if shortfall[last] <= chance or shortfall[youngest] <= 0:
        return Maturity(timedelta(0), plateau)
    return Maturity(list(bands)[last + 1], plateau)
