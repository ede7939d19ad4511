"""The rows of the window or of its reference, ready for drawing."""

import numpy as np

from ...cached import cached
from ...config import Settings
from ...data.arrays import spread_sample
from ...data.rows import Floats, Rows, Selection
from ...stats.quality.scored import Scored
from ...stats.results import WindowResult
from ...stats.summary import Summary

_SAMPLE_ROWS, _SAMPLE_VALUES = 50_000, 1_500_000


class Side:
    def __init__(self, settings: Settings, summary: Summary, *, rows: bool) -> None:
        self.settings = settings
        self.summary = summary
        self.single_rows = rows
        self.fewest = 1 if rows else settings.min_cell_rows
        """Rows behind anything that is drawn."""
        self.sample_size = min(_SAMPLE_ROWS, _SAMPLE_VALUES // max(len(settings.features.all), 1))

    @cached
    def scored(self) -> Scored:
        return Scored(self.summary.data.quality.rows, self.settings)

    @cached
    def timed(self) -> bool:
        """Not for a batch whose rows all have one timestamp: over time, it would be a single point."""
        times = (dataset.rows.time for dataset in self.summary.data)
        return all(time is not None and (len(time) < 2 or time[0] < time[-1]) for time in times)

    def positions(self, rows: Rows, selection: Selection = slice(None)) -> Floats:
        """Where rows lie on a time axis: in milliseconds since 1970, or else by number."""
        if rows.time is None or not self.timed:
            return np.arange(len(rows), dtype=np.float64)[selection]
        return rows.time[selection] / 1000

    def rows_for(self, column: str) -> Rows:
        return self.summary.data.rows_for(column, self.settings)

    def sample_for(self, column: str) -> Rows:
        return self.labelled if column == self.settings.target else self.fresh

    @cached
    def fresh(self) -> Rows:
        rows = self.summary.data.fresh.rows
        return rows.take(spread_sample(len(rows), self.sample_size))

    @cached
    def labelled(self) -> Rows:
        assert self.settings.target
        rows = self.summary.data.quality.rows
        known = np.flatnonzero(np.isfinite(rows.numbers[self.settings.target]))
        return rows.take(known[spread_sample(len(known), self.sample_size)])


def sides_of(result: WindowResult, *, rows: bool) -> dict[str, Side]:
    summaries = {"current": result.current, "reference": result.reference}
    return {name: Side(result.settings, summary, rows=rows) for name, summary in summaries.items() if summary}
