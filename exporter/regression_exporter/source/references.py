"""Every kind of reference: where its rows come from, and when it must be prepared again."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from ..config import Model, Reference
from ..data.convert import to_rows
from ..data.dataset import Dataset, WindowRows
from ..data.periods import Period
from ..data.rows import Rows
from ..data.spelling import spelt_like
from ..stats.reference import PreparedReference
from .cache import RowBudget, RowCache
from .datasets import Datasets, InMemory
from .loader import Loader
from .pushdown import InDatabase
from .reference_file import read_reference_file
from .relation import ModelRelation
from .windows import Window

_RECHECK_AFTER = timedelta(hours=1)
_log = logging.getLogger(__name__)


class References:
    def __init__(self, model: Model, budget: RowBudget) -> None:
        self._model, self._budget = model, budget
        self._cache = RowCache(budget)
        self._fixed: WindowRows | None = None
        self._checked: datetime | None = None
        self._in_memory: Rows | None = None
        self._size: int | None = None
        self._prepared: list[PreparedReference] = []

    def recheck(self) -> None:
        self._checked = None

    def close(self) -> None:
        self._cache.clear()
        self._fixed, self._checked, self._in_memory, self._prepared = None, None, None, []

    def gather(
        self,
        loader: Loader,
        own: Datasets,
        windows: Mapping[Window, Mapping[str, WindowRows]],
        end: datetime,
    ) -> dict[Window, dict[str, WindowRows]]:
        """For each window and version, the rows to compare with."""
        model, reference = self._model, self._model.reference
        if reference is None:
            return {window: {} for window in windows}
        if reference.kind == "prediction":
            return {window: window.by_version(own, model, reference.prediction) for window in windows}
        if reference.kind == "version":
            return {
                window: dict.fromkeys(versions, window.whole(own, reference.version))
                for window, versions in windows.items()
            }
        if reference.length:
            period = Window.ending("", end - (reference.offset or timedelta(0)), reference.length, model)
            shared = period.whole(loader.load(self._cache, period.periods), reference.version)
        else:
            shared = self._fixed_rows(loader, reference)
        if reference.file:
            seen = [data.fresh.rows for versions in windows.values() for data in versions.values()]
            if (rows := spelt_like(shared.fresh.rows, seen)) is not shared.fresh.rows:
                dataset = replace(shared.fresh, rows=rows)
                shared = self._fixed = WindowRows(dataset, dataset)
        self._report(shared.fresh.size, fixed=not reference.length)
        return {window: dict.fromkeys(versions, shared) for window, versions in windows.items()}

    def prepare(
        self, gathered: dict[Window, dict[str, WindowRows]]
    ) -> dict[Window, dict[str, PreparedReference]]:
        """Only what differs from the last time is prepared again."""
        distinct = list(dict.fromkeys(data for versions in gathered.values() for data in versions.values()))
        ready = {data: old for data in distinct for old in self._prepared if _same(old.data, data)}
        self._prepared = []
        ready |= {data: PreparedReference(self._model, data) for data in distinct if data not in ready}
        self._prepared = list(ready.values())
        if self._fixed in ready:
            self._fixed = ready[self._fixed].data  # so that an equal copy is not kept too
        return {
            window: {version: ready[data] for version, data in versions.items()}
            for window, versions in gathered.items()
        }

    def _fixed_rows(self, loader: Loader, reference: Reference) -> WindowRows:
        period = Period(reference.start, reference.end) if reference.start and reference.end else None
        due = self._checked is None or (
            loader.mode != "history" and (not self._size or abs(loader.at - self._checked) >= _RECHECK_AFTER)
        )
        if self._fixed is not None and not due and not loader.known_at:
            return self._fixed
        datasets: Datasets
        if self._in_memory is not None and not due:
            datasets = InMemory(self._in_memory, self._model, loader.known_at)
        else:
            datasets = self._read_fixed(loader, reference, period)
        dataset = datasets.whole(period, reference.version)
        self._fixed, self._checked = WindowRows(dataset, dataset), loader.at
        return self._fixed

    def _read_fixed(self, loader: Loader, reference: Reference, period: Period | None) -> Datasets:
        model, periods = self._model, period and [period]
        self._in_memory = None
        if reference.file:
            table = read_reference_file(reference.file, model)
            if model.timestamp in table.column_names and table[model.timestamp].null_count:
                table = table.drop_columns(model.timestamp)  # as for a table
            rows = to_rows(table, model).in_order()
        else:
            relation = (
                loader.relation
                if period
                else ModelRelation(loader.snapshot, model, reference, loader.known_at)
            )
            if not self._cache.make_room(relation, periods):
                return InDatabase(relation)
            rows = relation.read(periods)
        if loader.known_at:  # its labels change from one instant to the next
            self._in_memory = rows
        return InMemory(rows, model, loader.known_at)

    def _report(self, size: int, *, fixed: bool) -> None:
        name, before, self._size = self._model.name, self._size, size
        if size == 0 and before != 0:
            _log.warning("%s: the reference has no rows, so there are no verdicts; check `reference`", name)
        elif fixed and before and size < before:
            _log.warning(
                "%s: the reference shrank from %d to %d rows; if old rows are being deleted, "
                "copy it to a table or a file of its own",
                name,
                before,
                size,
            )


def _same(first: WindowRows, second: WindowRows) -> bool:
    return all(map(_same_dataset, first, second))


def _same_dataset(first: Dataset, second: Dataset) -> bool:
    if first is second:
        return True
    a, b = first.rows, second.rows
    return (
        (first.period, first.duplicates, first.totals, len(a))
        == (second.period, second.duplicates, second.totals, len(b))
        and np.array_equal(a.time, b.time)  # type: ignore[arg-type]
        and all(np.array_equal(values, b.numbers[name], equal_nan=True) for name, values in a.numbers.items())
        and all(
            column.levels == b.categories[name].levels
            and np.array_equal(column.codes, b.categories[name].codes)
            for name, column in a.categories.items()
        )
        and a.ids == b.ids
    )
