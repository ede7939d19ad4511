"""The faults that are planted in a series. Each gives the week after its onset as it would then be logged."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from .series import DAY, Series

WEEK = 7 * DAY
_CALENDAR = ["hour", "weekday", "month"]


class Onset:
    """An hour at which every fault is tried, with the feature and the segment that it would strike."""

    def __init__(self, series: Series, earliest: pd.Timestamp, random: np.random.Generator) -> None:
        times = series.rows.timestamp
        self.series, self.time = series, times[times >= earliest.floor("h")].min().floor("h")
        self.before = series.between(self.time - 4 * WEEK, self.time)
        self.after = series.between(self.time, self.time + WEEK + DAY)
        numbers = self.before[series.features].select_dtypes("number")
        self.feature = random.choice(numbers.columns.drop(_CALENDAR, errors="ignore")[:3])
        self.segments = self.after[series.segment]
        self.largest = self.before[series.segment].value_counts().index[:3]
        self.struck = self.segments == random.choice(self.largest)
        self.coin = random.random(len(self.after)) < 0.5

    def table(self, after: pd.DataFrame) -> pd.DataFrame:
        return pd.concat([self.series.rows[self.series.rows.timestamp < self.time], after])

    def feeding(self, column: str, values: object) -> pd.DataFrame:
        """With a broken input, to which the predictions respond."""
        broken = self.after.assign(**{column: values})
        change = self.series.imitate(broken) - self.series.imitate(self.after)
        return broken.assign(prediction=broken.prediction + change)

    def predicting(self, values: object) -> pd.DataFrame:
        return self.after.assign(prediction=values)

    def erring(self, factor: object) -> pd.DataFrame:
        return self.predicting(self.after.actual + factor * (self.after.prediction - self.after.actual))


def _cached_answers(at: Onset) -> pd.DataFrame:
    answers = at.before.groupby(at.series.segment).prediction.last()
    return at.predicting(at.segments.map(answers).fillna(answers.mean()))


def _biased(at: Onset) -> pd.DataFrame:
    mae = (at.before.prediction - at.before.actual).abs().mean()
    return at.predicting(at.after.prediction + mae / 2)


FAULTS: dict[str, Callable[[Onset], pd.DataFrame]] = {
    "A feature is NULL": lambda at: at.feeding(at.feature, np.nan),
    "A feature is 0": lambda at: at.feeding(at.feature, 0),
    "A feature is frozen": lambda at: at.feeding(at.feature, at.before[at.feature].ffill().iloc[-1]),
    "A feature is in another unit (x 2.2)": lambda at: at.feeding(at.feature, 2.2 * at.after[at.feature]),
    "A category is renamed": lambda at: at.feeding(at.series.segment, "new " + at.segments),
    "A category collapses to one value": lambda at: at.feeding(at.series.segment, at.largest[0]),
    "Predictions are constant": lambda at: at.predicting(at.before.prediction.mean()),
    "Predictions are stale in each segment": _cached_answers,
    "Half of the rows are lost": lambda at: at.after[at.coin],
    "Errors x 2": lambda at: at.erring(2),
    "Errors x 1.5": lambda at: at.erring(1.5),
    "One segment's errors x 3": lambda at: at.erring(1 + 2 * at.struck),
    "A bias of half the MAE": _biased,
}


def onsets(series: Series, count: int) -> list[Onset]:
    """One at random in each of so many equal parts of the scored time."""
    random = np.random.default_rng(list(series.name.encode()))
    room = series.end - series.start - WEEK - DAY
    return [
        Onset(series, series.start + room * (part + random.random()) / count, random) for part in range(count)
    ]
