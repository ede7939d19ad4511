"""Simulated deliveries, one an hour, as CSV text that is the same on every Python.

So it uses only `Random.random` and arithmetic: Python's other random methods, `sum` of floats, `math` and
NumPy's generators may all change between versions. After a change here, run record.py.
"""

import hashlib
from datetime import datetime, timedelta
from random import Random
from typing import NamedTuple

START = datetime.fromisoformat("2024-01-01")
FEATURES = {"numeric": ["km", "temp", "hour", "items", "floors"], "categorical": ["city", "express"]}


class Period(NamedTuple):
    hours: int
    drift: float = 0
    """Moves most features and the model's error."""
    novel: bool = False
    """Has a city and a number of items that the reference lacks."""
    zeros: bool = False
    """Some actuals are 0."""
    unlabelled: float = 0
    """The share of rows with no actual."""


class Design(NamedTuple):
    seed: int
    digits: int
    """Of predictions and actuals. With none, errors tie at the 5% and 95% quantiles."""
    reference: Period
    windows: list
    """A quiet one, a drifted one, and a short and awkward one."""


DESIGNS = {
    # 1,000 rows is the largest reference that gets ks, chisquare and z.
    "seeded_small": Design(
        seed=1,
        digits=0,
        reference=Period(1000),
        windows=[Period(240), Period(168, drift=1), Period(48, drift=0.3, novel=True)],
    ),
    "seeded_large": Design(
        seed=2,
        digits=3,
        reference=Period(1440, unlabelled=0.03),
        windows=[
            Period(720, unlabelled=0.03),
            Period(168, drift=1, unlabelled=0.03),
            Period(48, drift=0.3, novel=True, zeros=True),
        ],
    ),
}


def _delivery(uniform, at, design, period):
    def bell():
        return 2 * (uniform() + uniform() + uniform() - 1.5)

    def pick(weights):
        bag = [value for value, weight in weights.items() for _ in range(round(weight))]
        return bag[int(uniform() * len(bag))]

    drift = period.drift
    km = round(0.5 + (12 + 8 * drift) * uniform() * uniform(), 2)
    temp = round(4 + 6 * bell() - 5 * drift, 1)
    items = pick({1: 8, 2: 5, 3: 3, 4: 2 + 6 * drift, 5: 2, 6: 3 * period.novel})
    floors = int(12 * uniform() * uniform())
    city = pick({"Paris": 10, "Lyon": 6 + 12 * drift, "Nice": 4, "Lille": 4 * period.novel})
    express = pick({0: 7, 1: 3 + 5 * drift})
    prediction = 22 + 2.5 * km + items - 3 * express + bell()
    surprise = (1.5 + 0.3 * km) * (1 + drift) * bell() + 9 * uniform() * uniform() * uniform() - 1
    actual = round(prediction + surprise + (city == "Lyon") * (1 + 6 * drift), design.digits)
    if period.zeros and uniform() < 0.1:
        actual = 0.0
    if uniform() < period.unlabelled:
        actual = ""
    return at, round(prediction, design.digits), actual, km, temp, at.hour, items, floors, city, express


def simulate(name):
    """The rows as CSV text, and the edges of the reference and of each window."""
    design = DESIGNS[name]
    uniform, start, edges = Random(design.seed).random, START, []
    rows = [("ts", "prediction", "actual", *FEATURES["numeric"], *FEATURES["categorical"])]
    for period in (design.reference, *design.windows):
        *times, end = (start + timedelta(hours=hour) for hour in range(period.hours + 1))
        rows += [_delivery(uniform, at, design, period) for at in times]
        edges.append({"start": str(start), "end": str(end)})
        start = end
    return "".join(",".join(map(str, row)) + "\n" for row in rows), edges


def checksum(text):
    return hashlib.sha256(text.encode()).hexdigest()
