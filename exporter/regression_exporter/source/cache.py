"""The rows that stay in memory, so that a refresh reads only what changed, and the budget for them."""

import math
from threading import Lock

from .. import limits
from ..data.convert import concat_rows, without_unused_levels
from ..data.periods import Period, union, without
from ..data.rows import Rows
from .memory import most_rows, row_bytes
from .relation import Fingerprints, ModelRelation
from .strays import Strays


class RowBudget:
    """The rows, and their bytes, that all models together may keep."""

    def __init__(self, rows: int) -> None:
        self.rows = rows
        self._bytes = max(limits.TOTAL_BYTES, rows * limits.ROW_BYTES)
        self._held: dict[object, tuple[int, int]] = {}
        self._lock = Lock()

    def hold(self, holder: object, rows: int, bytes_each: int = 0) -> bool:
        """In place of what the holder had. If they do not fit, it is left with none."""
        with self._lock:
            self._held.pop(holder, None)
            wanted = rows, rows * bytes_each
            all_rows, all_bytes = map(sum, zip(wanted, *self._held.values(), strict=True))
            fits = all_rows <= self.rows and all_bytes <= self._bytes
            if fits and rows:
                self._held[holder] = wanted
            return fits


_BUCKETS = 256  # at least, and under twice as many


class RowCache:
    def __init__(self, budget: RowBudget) -> None:
        self._budget = budget
        self.clear()

    def clear(self) -> None:
        self.rows: Rows | None = None
        self.strays = Strays()
        self._count = 0
        self._periods: list[Period] = []
        self._fingerprints: Fingerprints | None = None
        self._budget.hold(self, 0)

    def covers(self, periods: list[Period]) -> bool:
        return not without(periods, self._periods)

    def make_room(self, relation: ModelRelation, periods: list[Period] | None) -> bool:
        """Whether the periods' rows may be loaded."""
        most = min(most_rows(relation.model), self._budget.rows)
        return self._holds(relation, relation.count(periods, most + 1))

    def _holds(self, relation: ModelRelation, count: int) -> bool:
        self._count = count
        return count <= most_rows(relation.model) and self._budget.hold(
            self, count, row_bytes(relation.model)
        )

    def refresh(self, relation: ModelRelation, periods: list[Period]) -> bool:
        """Hold what the periods have now, if there is room."""
        if self._fingerprints is None and not self.make_room(relation, periods):
            return False
        length = sum((end - start).total_seconds() for start, end in periods)
        width = 2 ** max(math.floor(math.log2(length / _BUCKETS)), 0)  # so that dividing by it is exact
        fingerprints = relation.fingerprints(periods, width)
        # The fingerprints count too, if a row once for each of its labels. That mostly spares a scan.
        fits = self._fingerprints is None or (
            fingerprints and self._holds(relation, sum(count for _, count, _ in fingerprints.buckets))
        )
        if not (fits or self.make_room(relation, periods)):
            return False
        before, unchanged = self._fingerprints, []
        if fingerprints and before and relation.time_column and fingerprints.definition == before.definition:
            changed = {bucket for bucket, _, _ in fingerprints.buckets ^ before.buckets}
            stale = union(relation.time_column.bucket_period(bucket, width) for bucket in changed)
            unchanged = without(self._periods, stale)
        self._load(relation, periods, unchanged)
        self._fingerprints = fingerprints
        return True

    def reread(self, relation: ModelRelation, periods: list[Period]) -> bool:
        """The same, for when there may be no next refresh to gain from fingerprints."""
        if fits := self.make_room(relation, periods):
            self._load(relation, periods, [])
        return fits

    def slide(self, relation: ModelRelation, periods: list[Period]) -> None:
        """Move on to other periods, taking the rows that are already held on trust."""
        self._load(relation, periods, self._periods)

    def _load(self, relation: ModelRelation, periods: list[Period], trusted: list[Period]) -> None:
        missing = without(periods, trusted)
        kept = without(periods, missing)
        pieces = {period: self.rows.between(period) for period in kept if self.rows is not None}
        self.rows, self._periods, self._fingerprints = None, [], None
        if missing:
            read = relation.read(missing, max(self._count - sum(map(len, pieces.values())), 0))
            pieces |= {period: read.between(period) for period in missing}
        self.rows = without_unused_levels(concat_rows([pieces[period] for period in sorted(pieces)]))
        self._periods = periods


class RowCaches(dict[str, RowCache]):
    """A cache for each time column."""

    def __init__(self, budget: RowBudget) -> None:
        self._budget = budget

    def __missing__(self, column: str) -> RowCache:
        return self.setdefault(column, RowCache(self._budget))

    def clear(self) -> None:
        for cache in self.values():
            cache.clear()
