"""Seeded streams of rows in DuckDB, and the alerts that they raise."""

from datetime import timedelta

import duckdb
import numpy as np
import pandas as pd

from regression_exporter.monitor import Monitor
from regression_exporter.past.replay import replay
from source.models import NOW, model

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
CITIES = ["Lyon", "Nice", "Paris", "Lille"]


class Stream:
    """Healthy rows with an MAE of 0.8, for `before` days up to NOW and `after` days from then.

    `days` is each row's time in days from NOW. With `weather`, each day has its own level of `x`.
    """

    def __init__(self, folder, before=35, after=3, per_day=1_000, seed=0, weather=0.0):
        self.random = random = np.random.default_rng(seed)
        self.path, self.start, size = (
            folder / f"{seed}.duckdb",
            NOW - before * DAY,
            per_day * (before + after),
        )
        self.days = np.sort(random.uniform(-before, after, size))
        self.later = self.days >= 0
        level = random.normal(0, weather, before + after)[(self.days + before).astype(int)]
        y = random.normal(30, 5, size)
        self.rows = pd.DataFrame(
            {
                "ts": (NOW.replace(tzinfo=None) + pd.to_timedelta(self.days, "D")).floor("us"),
                "p": y + random.normal(0, 1, size),
                "y": y,
                "x": random.normal(10, 1, size) + level,
                "city": random.choice(CITIES, size),
                "v": "v1",
            }
        )

    def scale_errors(self, where, factor):
        self.rows["p"] = self.rows.y + np.where(where, factor, 1) * (self.rows.p - self.rows.y)

    def model(self, **keys):
        with duckdb.connect(self.path) as connection:
            connection.register("frame", self.rows)
            connection.execute("CREATE OR REPLACE TABLE t AS FROM frame")
        usual = {
            "windows": ["24h"],
            "min_rows": 30,
            "min_cell_rows": 5,
            "features": {"numeric": ["x"], "categorical": ["city"]},
            "segments": ["city"],
            "reference": {"start": self.start, "end": self.start + min(14 * DAY, (NOW - self.start) * 0.7)},
        }
        return model(f"duckdb:///{self.path}", **usual | keys)

    def at(self, since_now, **keys):
        with Monitor(self.model(**keys)) as monitor:
            return monitor.evaluate(NOW + since_now)

    def episodes(self, last, first=-DAY, step=2 * HOUR, **keys):
        """The alerts between two times from NOW, in order."""
        chosen, times = (
            self.model(**keys),
            [NOW + first + at * step for at in range((last - first) // step + 1)],
        )
        with Monitor(chosen) as monitor:
            verdicts = ((one.at, one.published.verdict) for one in monitor.evaluate_each(times))
            return sorted(replay(chosen, verdicts), key=lambda episode: episode.start)


def names(episodes):
    return [episode.alert.kind.name for episode in episodes]


def found(evaluation):
    return [finding.finding for finding in evaluation.verdict.findings]
