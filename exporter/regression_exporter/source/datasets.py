"""From a period to its datasets, whether the rows are in memory or stay in the database."""

from dataclasses import replace
from datetime import datetime
from typing import Protocol

import numpy as np

from ..config import Model
from ..data.dataset import Dataset, by_version, whole
from ..data.periods import Period
from ..data.rows import DEFAULT_VERSION, Rows
from .labels import as_known


class Datasets(Protocol):
    """A period of None is all the rows of a held-out reference."""

    def by_version(self, period: Period, prediction: str | None = None) -> dict[str, Dataset]:
        """Each version that has rows. `prediction` names a column to score in place of the model's own."""

    def whole(self, period: Period | None, version: str | None = None) -> Dataset:
        """All versions together, or just one."""


class InMemory:
    def __init__(self, rows: Rows, model: Model, known_at: datetime | None = None) -> None:
        self._rows, self._model, self._known_at = rows, model, known_at

    def rows(self, period: Period | None) -> Rows:
        rows = self._rows.between(period) if period else self._rows
        return as_known(rows, self._model.target, self._known_at) if self._known_at else rows

    def by_version(self, period: Period, prediction: str | None = None) -> dict[str, Dataset]:
        datasets = by_version(self.rows(period), self._model, period)
        if prediction is None or (own := self._model.prediction) is None:
            return datasets
        return {
            version: replace(dataset, rows=dataset.rows.with_numbers(own, dataset.rows.numbers[prediction]))
            for version, dataset in datasets.items()
        }

    def whole(self, period: Period | None, version: str | None = None) -> Dataset:
        rows = self.rows(period)
        if version is not None and self._model.version:
            column = rows.categories[self._model.version]
            named = np.array([(level or DEFAULT_VERSION) == version for level in (*column.levels, "")])
            rows = rows.take(np.flatnonzero(named[column.codes]))
        return whole(rows, self._model, period)
