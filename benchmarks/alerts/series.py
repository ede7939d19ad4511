"""One model's logged rows, and what the benchmark knows about them without asking the exporter."""

from functools import cached_property
from pathlib import Path

import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor

HOUR, DAY = pd.Timedelta(hours=1), pd.Timedelta(days=1)
MONTH = 365.25 / 12 * DAY
_BUSY = 100  # rows a day
_WORSE = 1.25


class Series:
    """A CSV file with `timestamp`, `prediction`, `actual` and features, of which the first is the segment."""

    def __init__(self, path: Path) -> None:
        self.name = path.name.partition(".")[0]
        self.rows = pd.read_csv(path, parse_dates=["timestamp"]).sort_values("timestamp", kind="stable")
        self.features = self.rows.columns.drop(["timestamp", "prediction", "actual"]).tolist()
        self.segment = self.features[0]
        self.rows[self.segment] = self.rows[self.segment].astype("str")
        days = self.rows.timestamp.dt.normalize()
        self.is_batch = days.equals(self.rows.timestamp)
        self.is_busy = len(days) >= _BUSY * (days.max() - days.min()).days
        # The weeks before `start` are left to the reference, which `init` makes longer where rows are few.
        self.start, self.end = days.min() + (28 if self.is_busy else 98) * DAY, days.max()

    def between(self, start: pd.Timestamp, end: pd.Timestamp) -> pd.DataFrame:
        return self.rows[(self.rows.timestamp >= start) & (self.rows.timestamp < end)]

    @cached_property
    def worse_days(self) -> pd.Series:
        """By day, whether the model really was worse in the four weeks around it than in its first ones."""
        sizes = (self.rows.prediction - self.rows.actual).abs().set_axis(self.rows.timestamp)
        near = sizes.resample("D").agg(["sum", "count"]).rolling(28, min_periods=14, center=True).sum()
        return near["sum"] / near["count"] > _WORSE * sizes[sizes.index < self.start].mean()

    def imitate(self, rows: pd.DataFrame) -> pd.Series:
        """What the model would predict from these features. A file holds no model, so this one mimics it."""
        return pd.Series(self._mimic.predict(self._inputs(rows)), rows.index)

    @cached_property
    def _mimic(self) -> HistGradientBoostingRegressor:
        known = self.rows.dropna(subset="prediction")
        known = known.iloc[:: len(known) // 20_000 + 1]
        mimic = HistGradientBoostingRegressor(max_iter=50, random_state=0)
        return mimic.fit(self._inputs(known), known.prediction)

    def _inputs(self, rows: pd.DataFrame) -> pd.DataFrame:
        """As a service would fill them: a missing number is the median, a new category the commonest."""
        columns = {}
        for name, usual in self.rows[self.features].items():
            if pd.api.types.is_numeric_dtype(usual):
                columns[name] = rows[name].fillna(usual.median())
            else:
                ranks = {level: rank for rank, level in enumerate(usual.value_counts().index)}
                columns[name] = rows[name].map(ranks).fillna(0)
        return pd.DataFrame(columns).astype(float)
