"""The rows of some periods, kept in memory so that a refresh reads only what changed."""

import math
from collections.abc import Hashable

from ..rows import Period, Rows
from .budget import RowBudget
from .convert import concat_rows, without_unused_levels
from .periods import union, without
from .relation import Fingerprints, ModelRelation

_BUCKETS = 256  # at least, and under twice as many


class RowCache:
    def __init__(self, budget: RowBudget) -> None:
        self._budget = budget
        self.clear()

    def clear(self) -> None:
        self.rows: Rows | None = None
        self._periods: list[Period] = []
        self._fingerprints: Fingerprints = {}
        self._definition: Hashable = None
        self._budget.hold(self, 0)

    def covers(self, periods: list[Period]) -> bool:
        return not without(periods, self._periods)

    def make_room(self, relation: ModelRelation, periods: list[Period] | None) -> bool:
        """Whether the periods' rows may be loaded."""
        count = relation.count(periods, min(relation.model.max_rows, self._budget.rows) + 1)
        return count <= relation.model.max_rows and self._budget.hold(self, count)

    def refresh(self, relation: ModelRelation, periods: list[Period]) -> None:
        """Hold what the periods have now."""
        length = sum((end - start).total_seconds() for start, end in periods)
        width = 2 ** max(math.floor(math.log2(length / _BUCKETS)), 0)  # so that dividing by it is exact
        fingerprints = relation.fingerprints(periods, width)
        definition = None if fingerprints is None else (width, relation.definition())
        unchanged = []
        if fingerprints is not None and relation.clock and definition == self._definition:
            changed = {bucket for bucket, _ in fingerprints.items() ^ self._fingerprints.items()}
            stale = union(relation.clock.bucket_period(bucket, width) for bucket in changed)
            unchanged = without(self._periods, stale)
        self._load(relation, periods, unchanged)
        self._fingerprints, self._definition = fingerprints or {}, definition

    def reread(self, relation: ModelRelation, periods: list[Period]) -> None:
        """The same, for when there may be no next refresh to gain from fingerprints."""
        self._load(relation, periods, [])

    def slide(self, relation: ModelRelation, periods: list[Period]) -> None:
        """Move on to other periods, taking the rows that are already held on trust."""
        self._load(relation, periods, self._periods)

    def _load(self, relation: ModelRelation, periods: list[Period], trusted: list[Period]) -> None:
        missing = without(periods, trusted)
        kept = without(periods, missing)
        pieces = {period: self.rows.between(period) for period in kept if self.rows is not None}
        self.rows, self._periods, self._definition = None, [], None
        if missing:
            read = relation.read(missing)
            pieces |= {period: read.between(period) for period in missing}
        self.rows = without_unused_levels(concat_rows([pieces[period] for period in sorted(pieces)]))
        self._periods = periods
