"""The one way from a model and an instant to an Evaluation: read the rows, then evaluate them."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import datetime
from typing import Self

from .config import Model
from .errors import EvaluationError
from .source.cache import RowBudget
from .source.loader import Mode
from .source.reader import Reader
from .stats.evaluate import Evaluator
from .stats.evaluation import Evaluation
from .stats.insights.estimator import Background

__all__ = ["Monitor", "RowBudget"]


class Monitor:
    """One model, evaluated again and again. Only `cancel` may be called from another thread.

    A long-lived monitor is given a `background` to run slow work on. Its first evaluation also takes the
    fingerprints that make the next one cheap.
    """

    def __init__(
        self, model: Model, budget: RowBudget | None = None, background: Background | None = None
    ) -> None:
        self.model = model
        self._reader = Reader(model, budget or RowBudget(sys.maxsize))
        self._evaluator = Evaluator(model, background)
        self._mode: Mode = "refresh" if background else "cold"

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
            return self._evaluator.evaluate(self._reader.read(at, mode, until, as_known))
        except MemoryError:
            raise EvaluationError(
                "there is too little memory for the rows; lower `max_rows` or `max_total_rows`, "
                "so that the database does the aggregating"
            ) from None

    def recheck_reference(self) -> None:
        """Have the next evaluation read a fixed reference again."""
        self._reader.recheck_reference()

    def cancel(self) -> None:
        """Stop the running query on the server, which fails the evaluation in progress."""
        self._reader.cancel()

    def close(self) -> None:
        self._reader.close()
        self._evaluator.forget()
