"""Getting one evaluation's rows out of the database, in one snapshot, reading as little as possible."""

from datetime import datetime
from typing import Literal

from ..cached import cached
from ..config import Model
from ..data.periods import Period, union
from .cache import RowCache
from .databases import Snapshot
from .datasets import Datasets, InMemory
from .pushdown import InDatabase
from .relation import ModelRelation

Mode = Literal["cold", "refresh", "history"]


class Loader:
    """In `history` mode, `until` is the last instant. It connects only if memory cannot answer."""

    def __init__(
        self,
        snapshot: Snapshot,
        model: Model,
        at: datetime,
        mode: Mode,
        *,
        until: datetime | None = None,
        as_known: bool = False,
    ) -> None:
        self.snapshot, self.model, self.at, self.mode = snapshot, model, at, mode
        self.known_at = at if as_known and model.labels and model.labels.timestamp else None
        self.pushed_down: list[InDatabase] = []
        """What `load` left in the database."""
        self._ahead = (until or at) - at

    @cached
    def relation(self) -> ModelRelation:
        return ModelRelation(self.snapshot, self.model, known_at=self.known_at)

    def load(self, cache: RowCache, periods: list[Period]) -> Datasets:
        periods = union(periods)
        if self.mode == "history":
            fits = cache.covers(periods) or self._slide(cache, periods)
        elif fits := cache.make_room(self.relation, periods):
            (cache.reread if self.mode == "cold" else cache.refresh)(self.relation, periods)
        if not fits or cache.rows is None:
            cache.clear()
            self.pushed_down.append(InDatabase(self.relation))
            return self.pushed_down[-1]
        return InMemory(cache.rows, self.model, self.known_at)

    def _slide(self, cache: RowCache, periods: list[Period]) -> bool:
        """Reads ahead if there is room, so that most instants need no query."""
        ahead = min(self._ahead, max(end - start for start, end in periods))
        for wanted in (union(Period(start, end + ahead) for start, end in periods), periods):
            if cache.make_room(self.relation, wanted):
                cache.slide(self.relation, wanted)
                return True
        return False
