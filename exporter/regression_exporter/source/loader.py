"""Getting one evaluation's rows out of the database, in one snapshot, reading as little as possible."""

from collections import Counter
from collections.abc import Callable, Container
from copy import copy
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Literal

import numpy as np

from ..config import Model
from ..data.arrays import where
from ..data.dataset import Dataset, by_version, is_version, together, version_sizes, whole
from ..data.periods import ALL_TIME, Period, to_micros, union, without
from ..data.rows import MADE, Rows
from .cache import RowCache, RowCaches
from .databases import Snapshot
from .labels import as_known, with_missing
from .pushdown import InDatabase
from .relation import ModelRelation
from .strays import ByVersion, counted, find_strays, of_version, with_strays
from .windows import Datasets, Loaded, Span

Mode = Literal["cold", "refresh", "past"]


class Loader:
    """One reading's access to the database. It connects only if memory cannot answer.

    In `past` mode, `until` is the last instant of the run. `as_known` hides labels recorded after `at`.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        model: Model,
        at: datetime,
        mode: Mode,
        until: datetime | None = None,
        as_known: bool = False,
    ) -> None:
        self.snapshot, self.model, self.at, self.mode = snapshot, model, at, mode
        self.known_at = at if as_known and model.labels and model.labels.timestamp else None
        self.pushed_down: list[InDatabase] = []
        """What `load` left in the database."""
        self._ahead = (until or at) - at
        self._relations: dict[str, ModelRelation] = {}

    def relation(self, column: str | None = None) -> ModelRelation:
        """The model's rows, cut by that time column or else by its `timestamp`."""
        column = column or self.model.timestamp
        if column not in self._relations:
            self._relations[column] = ModelRelation(
                self.snapshot, self.model, known_at=self.known_at, clock=column, at=self.at
            )
        return self._relations[column]

    def load(self, caches: RowCaches, spans: list[Span]) -> Loaded:
        return {
            column: self._load(caches[column], column, union(s.period for s in spans if s.column == column))
            for column in dict.fromkeys(span.column for span in spans)
        }

    def _load(self, cache: RowCache, column: str, periods: list[Period]) -> Datasets:
        if self.mode == "past":
            fits = cache.covers(periods) or self._slide(cache, self.relation(column), periods)
        elif fits := (cache.reread if self.mode == "cold" else cache.refresh)(self.relation(column), periods):
            cache.strays = find_strays(self.relation(column), periods)
        if not fits or cache.rows is None:
            cache.clear()
            self.pushed_down.append(InDatabase(self.relation(column)))
            return self.pushed_down[-1]
        strays = partial(cache.strays.during, relation=partial(self.relation, column))
        return InMemory(cache.rows, self.model, self.known_at, strays, self.at)

    def _slide(self, cache: RowCache, relation: ModelRelation, periods: list[Period]) -> bool:
        """Reads ahead if there is room, so that most instants need no query."""
        ahead = min(self._ahead, max(end - start for start, end in periods))
        for wanted in (union(Period(start, end + ahead) for start, end in periods), periods):
            if cache.make_room(relation, wanted):
                cache.slide(relation, wanted)
                cache.strays = find_strays(relation, wanted)
                return True
        return False


class InMemory:
    """The `Datasets` of rows that were loaded, as of the instant `at`. A held-out reference has none."""

    def __init__(
        self,
        rows: Rows,
        model: Model,
        known_at: datetime | None = None,
        strays: Callable[[Period], ByVersion] = lambda period: Counter(),
        at: datetime | None = None,
    ) -> None:
        self._at = at
        self._rows, self._model, self._known_at, self._strays = rows, model, known_at, strays

    def rows(self, period: Period | None) -> Rows:
        rows = self._seen(period)
        rows = as_known(rows, self._model, self._known_at) if self._known_at else rows
        return with_missing(rows, self._model, self._at)

    def _seen(self, period: Period | None) -> Rows:
        rows = self._rows.between(period) if period else self._rows
        if self._at is None or rows.time is None or len(self._model.clocks) == 1:
            return rows
        return rows.take(where(rows.numbers.get(MADE, rows.time) < to_micros(self._at)))

    def without(self, periods: list[Period]) -> "InMemory":
        if not periods or self._rows.time is None:
            return self
        narrowed = copy(self)
        pieces = [self._rows.between(piece) for piece in without([ALL_TIME], periods)]
        narrowed._rows = replace(Rows.concat(pieces), untimed=self._rows.untimed)
        return narrowed

    def version_sizes(self, period: Period) -> Counter[str]:
        return version_sizes(self._seen(period), self._model)

    def by_version(
        self, period: Period, named: Container[str], prediction: str | None = None
    ) -> dict[str, Dataset]:
        datasets = by_version(self.rows(period), self._model, period, named)
        datasets = with_strays(datasets, self._strays(period), self._model, period)
        return {version: self._scoring(prediction, dataset) for version, dataset in datasets.items()}

    def together(self, period: Period, champion: str, prediction: str | None = None) -> Dataset:
        dataset = together(self.rows(period), self._model, champion, period)
        return self._scoring(prediction, counted(dataset, self._strays(period).total()))

    def _scoring(self, prediction: str | None, dataset: Dataset) -> Dataset:
        if prediction is None or (own := self._model.prediction) is None:
            return dataset
        return replace(dataset, rows=dataset.rows.with_numbers(own, dataset.rows.numbers[prediction]))

    def whole(self, period: Period | None, version: str | None = None) -> Dataset:
        rows = self.rows(period)
        if version is not None and self._model.version:
            rows = rows.take(np.flatnonzero(is_version(rows.categories[self._model.version], version)))
        dataset = whole(rows, self._model, period)
        return counted(dataset, of_version(self._strays(period), version)) if period else dataset
