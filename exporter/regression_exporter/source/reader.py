"""From a model and an instant to the rows of its windows and references, and what reading them cost."""

from datetime import UTC, datetime

from ..config import Model
from ..data.dataset import Cost, Freshness, Reading
from ..data.hourly import HourlySums
from ..data.periods import JUST_AFTER, Period
from ..data.versions import champion_of
from .cache import RowBudget, RowCaches
from .databases import Database, Snapshot
from .loader import InMemory, Loader, Mode
from .newest import newest_in, newest_labelled_row, newest_row
from .references import References
from .windows import Datasets, Window


class Reader:
    """Keeps rows, but no connection, between readings. Only `cancel` may be called from another thread."""

    def __init__(self, model: Model, budget: RowBudget) -> None:
        self._model = model
        self._database = Database.of(model)
        self._caches = RowCaches(budget)
        self._references = References(model, budget)
        self._snapshot: Snapshot | None = None
        self._labelled: datetime | None = None

    def read(
        self,
        at: datetime,
        mode: Mode,
        until: datetime | None = None,
        as_known: bool = False,
        sums: HourlySums | None = None,
    ) -> Reading:
        """All from one snapshot of the database. `sums` tell the champion; `Loader` explains the rest."""
        with self._database.snapshot() as self._snapshot:
            try:
                return self._read(
                    Loader(self._snapshot, self._model, at.astimezone(UTC), mode, until, as_known), sums
                )
            finally:
                self._snapshot = None

    def recheck_reference(self) -> None:
        self._references.recheck()

    def cancel(self) -> None:
        if snapshot := self._snapshot:
            snapshot.cancel()

    def close(self) -> None:
        self._caches.clear()
        self._references.close()

    def _read(self, loader: Loader, sums: HourlySums | None) -> Reading:
        model, at = self._model, loader.at
        recent = Period(at - model.expected_gap, at)
        last = newest_row(loader.relation(), recent) if model.window_end == "newest_row" else None
        end = min(last + JUST_AFTER, at) if last else at
        windows = {name: Window.ending(end, length, model) for name, length in model.window_lengths.items()}
        loaded = loader.load(self._caches, [span for window in windows.values() for span in window.spans])
        rows = {name: window.by_version(loaded, model) for name, window in windows.items()}
        champions = {name: champion_of(model, versions, sums) for name, versions in rows.items()}
        if model.version:
            rows = {
                name: window.with_all(rows[name], loaded, champions[name]) for name, window in windows.items()
            }
        references = self._references.gather(loader, loaded, windows, rows, champions, end)
        longest = windows[model.longest_window].fresh
        freshness = self._freshness(loader, loaded[longest.column], longest.period)
        scanned = sum(datasets.rows_scanned for datasets in loader.pushed_down)
        snapshot = loader.snapshot
        cost = Cost(snapshot.rows_read, snapshot.seconds, bool(loader.pushed_down), scanned)
        return Reading(freshness, rows, references, champions, cost)

    def _freshness(self, loader: Loader, datasets: Datasets, longest: Period) -> Freshness:
        """Usually the newest row and the newest labelled one are among the rows in memory."""
        model, at = self._model, loader.at
        rows = datasets.rows(longest) if isinstance(datasets, InMemory) else None
        row = newest_in(rows) or newest_row(loader.relation(), Period(longest.start, at))
        if row is None or model.target is None:
            return Freshness(at, row)
        expected = Period(row - model.label_delay - model.expected_gap, at)
        at_hand = newest_in(rows, model.target) if len(model.clocks) == 1 else None
        self._labelled = at_hand or newest_labelled_row(
            loader.relation(model.quality_clock), expected, self._labelled
        )
        return Freshness(at, row, self._labelled)
