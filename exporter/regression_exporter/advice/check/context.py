"""What the rules have to go on."""

from dataclasses import dataclass
from datetime import timedelta

from ...config import Model
from ...data.periods import Period
from ...source.relation import ModelRelation
from ...stats.evaluation import Evaluation
from ...stats.history.recall import History
from ...stats.results import WindowResult


@dataclass(frozen=True)
class Context:
    model: Model
    evaluation: Evaluation
    relation: ModelRelation
    series: int
    interval: timedelta

    @property
    def main(self) -> WindowResult:
        """Of the window that alerts look at, and the version with most rows in it."""
        return self.evaluation.result()

    @property
    def longest(self) -> WindowResult:
        return self.evaluation.result(self.model.longest_window)

    @property
    def history(self) -> History:
        return self.evaluation.history or History()

    @property
    def alert_length(self) -> timedelta:
        return self.model.window_lengths[self.model.alerting_window]

    def results(self, window: str) -> list[WindowResult]:
        return [result for result in self.evaluation.results if result.window == window]

    def periods(self) -> tuple[Period, Period]:
        """The longest fresh window, and the longest quality window."""
        fresh, quality = (dataset.period for dataset in self.longest.current.data)
        assert fresh and quality
        return fresh, quality
