"""Every kind of reference: where its rows come from, and when they are read again."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from ..config import Model, Reference
from ..data.convert import no_rows, to_rows
from ..data.dataset import Dataset, WindowRows
from ..data.periods import Period, union, without
from ..data.rows import Rows
from ..data.spelling import spelt_like
from .cache import RowBudget, RowCaches
from .loader import InMemory, Loader
from .memory import most_bytes
from .pushdown import InDatabase
from .reference_file import read_reference_file
from .relation import ModelRelation
from .strays import strays_during
from .windows import Datasets, Loaded, Window

_ByVersion = dict[str, dict[str, WindowRows]]
"""By window, then by version."""
_RECHECK_AFTER = timedelta(hours=1)
_ALWAYS_CHECKED = 50_000  # rows; a smaller fixed reference is cheap to check at every refresh
_log = logging.getLogger(__name__)


class References:
    def __init__(self, model: Model, budget: RowBudget) -> None:
        self._model = model
        self._caches = RowCaches(budget)
        self._fixed: WindowRows | None = None
        self._checked: datetime | None = None
        self._in_memory: dict[str, Rows] = {}
        """By clock, for as long as the rows look different from one instant to the next."""
        self._final = False
        self._size: int | None = None
        self._file_stamp: object = None
        self._last: list[WindowRows] = []

    def recheck(self) -> None:
        self._checked = None

    def close(self) -> None:
        self._caches.clear()
        self._fixed, self._checked, self._in_memory, self._last = None, None, {}, []

    def gather(
        self,
        loader: Loader,
        own: Loaded,
        windows: Mapping[str, Window],
        rows: _ByVersion,
        champions: Mapping[str, str],
        end: datetime,
    ) -> _ByVersion:
        """The rows to compare each of `rows` with. Those that have not changed stay the same objects."""
        gathered = self._gather(loader, own, windows, rows, champions, end)
        kept = {
            new: next((old for old in self._last if all(map(Dataset.equals, old, new))), new)
            for new in {data for versions in gathered.values() for data in versions.values()}
        }
        self._last, self._fixed = list(kept.values()), self._fixed and kept.get(self._fixed, self._fixed)
        return {name: {v: kept[data] for v, data in versions.items()} for name, versions in gathered.items()}

    def _gather(
        self,
        loader: Loader,
        own: Loaded,
        windows: Mapping[str, Window],
        rows: _ByVersion,
        champions: Mapping[str, str],
        end: datetime,
    ) -> _ByVersion:
        model, reference = self._model, self._model.reference
        if reference is None:
            return {name: {} for name in windows}
        if reference.kind == "prediction":
            others = {
                name: window.by_version(own, model, reference.prediction) for name, window in windows.items()
            }
            for name, window in windows.items() if model.version else ():
                others[name] = window.with_all(others[name], own, champions[name], reference.prediction)
            return others
        if reference.kind == "version":
            return {
                name: dict.fromkeys(rows[name], window.whole(own, reference.version))
                for name, window in windows.items()
            }
        if reference.length:
            moving = Window.ending(end - (reference.offset or timedelta(0)), reference.length, model)
            shared = moving.whole(loader.load(self._caches, moving.spans), reference.version, _ignored(model))
        else:
            shared = self._fixed_rows(loader, reference)
        if reference.kind == "held_out":
            seen = [view for versions in rows.values() for data in versions.values() for view in set(data)]
            spelt = {dataset: spelt_like(dataset, seen) for dataset in set(shared)}
            shared = self._fixed = WindowRows(spelt[shared.fresh], spelt[shared.quality])
        self._report(shared.fresh.size, fixed=not reference.length)
        return {
            name: dict.fromkeys(rows[name], _apart(shared, window, loader))
            for name, window in windows.items()
        }

    def _fixed_rows(self, loader: Loader, reference: Reference) -> WindowRows:
        period = Period(reference.start, reference.end) if reference.start and reference.end else None
        due = self._checked is None or (
            loader.mode != "past" and self._may_have_changed(reference, abs(loader.at - self._checked))
        )
        if self._fixed is not None and not due and self._final:
            return self._fixed
        if due:
            self._in_memory = {}
        if reference.file and not self._in_memory:
            self._read_file(reference.file)
        found = [
            datasets.without(_ignored(self._model)).whole(period, reference.version)
            for clock in self._model.clocks
            if (datasets := self._by_clock(clock, loader, reference, period))
        ]
        self._final = _is_final(loader, period)
        if self._final:
            self._in_memory = {}
        self._fixed, self._checked = WindowRows(found[0], found[-1]), loader.at
        return self._fixed

    def _may_have_changed(self, reference: Reference, since_checked: timedelta) -> bool:
        if reference.file:
            return _stamp(reference.file) != self._file_stamp or since_checked >= _RECHECK_AFTER
        small = self._fixed and not self._fixed.fresh.totals and self._fixed.fresh.size < _ALWAYS_CHECKED
        return bool(small) or since_checked >= _RECHECK_AFTER

    def _read_file(self, path: Path) -> None:
        model, stamp = self._model, _stamp(path)
        table = read_reference_file(path, model, most_bytes(model))
        clocks = [model.timestamp, *(clock for clock in model.clocks[1:] if clock in table.column_names)]
        self._in_memory = {clock: to_rows(table, model, clock).in_order() for clock in clocks}
        self._file_stamp = stamp

    def _by_clock(
        self, clock: str, loader: Loader, reference: Reference, period: Period | None
    ) -> Datasets | None:
        """None for the second clock of a held-out reference that lacks it."""
        model, periods, at = self._model, period and [period], period and loader.at
        if clock in self._in_memory:
            return InMemory(self._in_memory[clock], model, loader.known_at, at=at)
        if reference.file:
            return None
        relation = (
            loader.relation(clock)
            if period
            else ModelRelation(loader.snapshot, model, reference, loader.known_at, clock=clock)
        )
        if relation.time_column is None and clock != model.timestamp:
            return None
        cache, kept = self._caches[clock], periods if loader.mode == "refresh" else None
        if not (cache.refresh(relation, kept) if kept else cache.make_room(relation, periods)):
            cache.clear()
            return InDatabase(relation)
        rows = self._in_memory[clock] = relation.read(periods) if cache.rows is None else cache.rows
        return InMemory(rows, model, loader.known_at, partial(strays_during, relation), at)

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


def _is_final(loader: Loader, period: Period | None) -> bool:
    """Whether a fixed reference's rows will look the same at the later instants of a run through the past."""
    model = loader.model
    if loader.known_at:
        return False
    if loader.mode != "past" or period is None or (len(model.clocks) == 1 and model.missing_label is None):
        return True
    due = period.end <= loader.at - model.label_delay
    return due and not loader.relation(model.quality_clock).has_unseen(period)


def _ignored(model: Model) -> list[Period]:
    return union(Period(*period) for period in model.ignored)


def _stamp(path: Path) -> object:
    with suppress(OSError):  # reading it will say what is wrong
        found = path.stat()
        return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
    return None


def _apart(reference: WindowRows, window: Window, loader: Loader) -> WindowRows:
    """A reference period without its overlap with the window, so that no row is compared with itself."""

    def cut(dataset: Dataset, clock: str, taken: list[Period]) -> Dataset:
        if dataset.period is None or (pieces := without([dataset.period], taken)) == [dataset.period]:
            return dataset
        if not pieces:
            return Dataset(no_rows(loader.model), dataset.period)
        if dataset.totals:
            others = InDatabase(loader.relation(clock)).without([*taken, *_ignored(loader.model)])
            return others.whole(Period(pieces[0].start, pieces[-1].end), loader.model.reference_version)
        rows = Rows.concat([dataset.rows.between(piece) for piece in pieces])
        duplicates = round(dataset.duplicates * len(rows) / max(dataset.size, 1))
        return Dataset(rows, Period(pieces[0].start, pieces[-1].end), duplicates)

    fresh = cut(reference.fresh, window.fresh.column, [window.fresh.period])
    if reference.quality is reference.fresh and window.quality == window.fresh:
        return WindowRows(fresh, fresh)
    return WindowRows(fresh, cut(reference.quality, window.quality.column, union(s.period for s in window)))
