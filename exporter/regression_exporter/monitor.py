"""The one way from a model and an instant to an Evaluation: read the rows, then evaluate them."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from typing import Self

from .config import Model
from .data.dataset import Freshness
from .data.hourly import HourlySums, history_end
from .data.periods import HOUR
from .errors import EvaluationError
from .source.cache import RowBudget
from .source.history import Progress, SumsKeeper
from .source.loader import Mode
from .source.reader import Reader
from .stats.evaluate import Evaluator
from .stats.evaluation import Evaluation
from .stats.history.hours import Hours
from .stats.history.recall import History, Recall
from .stats.insights.estimator import Background

__all__ = ["Monitor", "RowBudget"]

_MOST_LAG = 2 * HOUR  # of hourly sums that are still used


class Monitor:
    """One model, evaluated again and again. Other threads may call `cancel`, and one `with_history`.

    A long-lived monitor is given a `background` to run slow work on. Its first evaluation also takes the
    fingerprints that make the next one cheap. It never waits for the hourly sums: `with_history` fills them.
    Any other monitor does wait, and tells `progress`. It starts from the `sums` that it is given.
    """

    def __init__(
        self,
        model: Model,
        budget: RowBudget | None = None,
        background: Background | None = None,
        *,
        sums: HourlySums | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.model = model
        self._reader = Reader(model, budget or RowBudget(sys.maxsize))
        self._evaluator = Evaluator(model, background)
        self._mode: Mode = "refresh" if background else "cold"
        self._waits, self._progress = background is None, progress
        self.keeper = SumsKeeper(model, sums)
        self.history_error: str | None = None
        self._recall = lru_cache(maxsize=2)(lambda sums, end: Recall(Hours(model, sums, end)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def evaluate(self, at: datetime) -> Evaluation:
        mode, self._mode = self._mode, "refresh"
        return self._evaluated(at, mode)

    def evaluate_each(self, instants: Sequence[datetime], *, as_known: bool = False) -> Iterator[Evaluation]:
        """Ascending instants, reading each row about once. `as_known` hides labels recorded after each."""
        self.close()
        with closing(self):
            for at in instants:
                yield self._evaluated(at, "past", instants[-1], as_known)

    def _evaluated(
        self, at: datetime, mode: Mode, until: datetime | None = None, as_known: bool = False
    ) -> Evaluation:
        try:
            if self.model.version:  # the champion depends on the history
                self._fill(Freshness(at), until)
            reading = self._reader.read(at, mode, until, as_known, self.keeper.sums)
            self._fill(reading.freshness, until)
            return self._recalled(self._evaluator.evaluate(reading, self._recall_at(reading.freshness)))
        except MemoryError:
            raise EvaluationError(
                "there is too little memory for the rows; lower `max_rows` or `max_total_rows`, "
                "so that the database does the aggregating"
            ) from None

    def _fill(self, freshness: Freshness, until: datetime | None) -> None:
        if self._waits and self.model.history and not self.history_error:
            with self._noting_failure():
                self.keeper.fill(history_end(self.model, freshness), until, self._progress)
            if until and self.history_error:  # a run through the past would be of little use
                raise EvaluationError(
                    f"summing the history failed: {self.history_error}; `history: 0s` does without it"
                )

    def with_history(self, evaluation: Evaluation) -> Evaluation:
        """The evaluation, judged again once the hourly sums are up to date."""
        with self._noting_failure():
            self.keeper.renew(evaluation.at, history_end(self.model, evaluation.freshness))
        return self._recalled(evaluation)

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        """The windows' results stand without a history."""
        try:
            yield
            self.history_error = None
        except EvaluationError as error:
            self.history_error = str(error)

    def _recall_at(self, freshness: Freshness) -> Recall | None:
        sums, end = self.keeper.sums, history_end(self.model, freshness)
        if sums is None or sums.period.end < end - _MOST_LAG:
            return None
        end = min(end, sums.period.end)
        return self._recall(sums, end) if sums.period.start <= sums.reach(end, self.model.history) else None

    def _recalled(self, evaluation: Evaluation) -> Evaluation:
        if not self.model.history:
            return evaluation
        recall = self._recall_at(evaluation.freshness)
        return replace(
            evaluation,
            history=recall.history(evaluation.results) if recall else History(error=self.history_error),
        )

    def recheck_reference(self) -> None:
        """Have the next evaluation read a fixed reference again."""
        self._reader.recheck_reference()

    def cancel(self) -> None:
        """Stop the running query on the server, which fails the evaluation in progress."""
        self.keeper.cancel()
        self._reader.cancel()

    def close(self) -> None:
        self._reader.close()
        self._evaluator.forget()
