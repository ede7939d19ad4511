"""The one way from a model and an instant to an Evaluation."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from typing import Self

from .config import Model
from .data.periods import JUST_AFTER, Period
from .evaluation import Evaluation
from .source.cache import RowBudget, RowCache
from .source.databases import Database, Snapshot
from .source.datasets import Datasets, InMemory
from .source.loader import Loader, Mode
from .source.newest import newest_in, newest_labelled_row, newest_row
from .source.references import References
from .source.windows import Window
from .stats.evaluate import evaluate_window
from .stats.insights.estimator import Estimator

__all__ = ["Monitor", "RowBudget"]


class Monitor:
    """Keeps rows, but no connection, between evaluations. Only `cancel` may be called from another thread.

    `background` is for a long-lived monitor: slow model fitting runs off the refresh, and even the first
    evaluation takes the fingerprints that make the next one cheap.
    """

    def __init__(self, model: Model, budget: RowBudget | None = None, *, background: bool = False) -> None:
        self.model = model
        self.rows_read = 0
        """The running total that the database sent."""
        self.database_seconds = 0.0
        """Spent in the database by the last evaluation."""
        self.pushed_down = False
        """Whether the last evaluation had more rows than it could load, a fixed reference aside."""
        self.rows_scanned = 0
        """By the database, to sum and sample those. Each pass over a row counts."""
        budget = budget or RowBudget(sys.maxsize)
        self._database = Database(model.database.get_secret_value(), model.directory, model.query_timeout)
        self._cache = RowCache(budget)
        self._references = References(model, budget)
        self._estimator = Estimator(model, background=background)
        self._mode: Mode = "refresh" if background else "cold"
        self._snapshot: Snapshot | None = None
        self._labelled: datetime | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def evaluate(self, at: datetime) -> Evaluation:
        mode, self._mode = self._mode, "refresh"
        return self._evaluate(at, mode)

    def history(self, instants: Sequence[datetime], *, as_known: bool = False) -> Iterator[Evaluation]:
        """Of ascending instants, reading each row about once. `as_known` hides labels recorded after each."""
        self.close()
        with closing(self):
            for at in instants:
                yield self._evaluate(at, "history", instants[-1], as_known)

    def recheck_reference(self) -> None:
        """Have the next evaluation read a fixed reference again."""
        self._references.recheck()

    def cancel(self) -> None:
        """Stop the running query on the server, which fails the evaluation in progress."""
        if snapshot := self._snapshot:
            snapshot.cancel()

    def close(self) -> None:
        self._cache.clear()
        self._references.close()

    def _evaluate(
        self, at: datetime, mode: Mode, until: datetime | None = None, as_known: bool = False
    ) -> Evaluation:
        model, at = self.model, at.astimezone(UTC)
        with self._database.snapshot() as snapshot:
            self._snapshot = snapshot
            try:
                loader = Loader(snapshot, model, at, mode, until=until, as_known=as_known)
                recent = Period(at - model.expected_gap, at)
                last = newest_row(loader.relation, recent) if model.window_end == "newest_row" else None
                end = min(last + JUST_AFTER, at) if last else at
                windows = [
                    Window.ending(name, end, length, model) for name, length in model.window_lengths.items()
                ]
                datasets = loader.load(
                    self._cache, [period for window in windows for period in window.periods]
                )
                data = {window: window.by_version(datasets, model) for window in windows}
                gathered = self._references.gather(loader, datasets, data, end)
                newest = self._newest(loader, datasets, min(window.fresh for window in windows))
            finally:
                self._snapshot = None
                self.rows_read += snapshot.rows_read
                self.database_seconds = snapshot.seconds
        self.pushed_down = bool(loader.pushed_down)
        self.rows_scanned = sum(datasets.rows_scanned for datasets in loader.pushed_down)
        references, reference = self._references.prepare(gathered), model.reference
        # Against its own past, a version is judged like any other.
        itself = reference.version if reference and reference.kind == "version" else None
        results = [
            result
            for window in windows
            for result in evaluate_window(
                model, window.name, data[window], references[window], itself, self._estimator
            )
        ]
        return Evaluation(model, at, tuple(results), *newest)

    def _newest(
        self, loader: Loader, datasets: Datasets, longest: Period
    ) -> tuple[datetime | None, datetime | None]:
        """The newest row and the newest labelled one. Usually both are among the rows in memory."""
        model = self.model
        rows = datasets.rows(longest) if isinstance(datasets, InMemory) else None
        row = newest_in(rows) or newest_row(loader.relation, Period(longest.start, loader.at))
        if row is None or model.target is None:
            return row, None
        expected = Period(row - model.label_delay - model.expected_gap, loader.at)
        labelled = newest_in(rows, model.target) or newest_labelled_row(
            loader.relation, expected, self._labelled
        )
        self._labelled = labelled
        return row, labelled
