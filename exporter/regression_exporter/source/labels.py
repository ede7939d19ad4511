"""Labels in a table of their own: which one belongs to each prediction."""

from collections.abc import Sequence
from datetime import datetime
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from ..config import Model
from ..data.arrow import plain
from ..data.convert import to_numbers
from ..data.periods import EARLIEST, NO_TIME, Period, to_micros
from ..data.rows import Floats, Rows
from ..data.timestamps import to_instants
from ..errors import EvaluationError
from .databases import Expression
from .databases.driver import Select
from .keys import Pair, match_of
from .table import Table
from .time_column import time_column_of

# Columns that say when each label was the latest. No name in a config can clash with them.
SINCE, UNTIL, FIRST = TIMELINE = tuple(f"\0{name}" for name in ("since", "until", "first"))


class LabelTable:
    """A model's table of labels. With `known_at`, it has only those that were recorded before then."""

    def __init__(self, predictions: Table, model: Model, known_at: datetime | None) -> None:
        assert model.labels is not None
        if not predictions.driver.outer_joins_give_null:
            raise EvaluationError(
                "`labels`: this database's outer joins would give 0 for a missing label; join the labels in "
                "a `query` that gives NULL for it, and name that column as `actual`"
            )
        labels = model.labels
        times = model.model_copy(update={"timestamp": labels.timestamp})
        self.table = table = Table(predictions.snapshot, labels, "labels.", times)
        for key, names in (
            ("key", labels.key),
            ("actual", [labels.actual]),
            ("timestamp", [labels.timestamp]),
        ):
            for name in filter(None, names):
                table.require(name, f"labels.{key}")
        self.kind, self.actual = table.number_kind(labels.actual), table.number(labels.actual)
        self.time_column = time_column_of(table, labels.timestamp, model) if labels.timestamp else None
        parts = [match_of(predictions, id, table, key) for id, key in zip(model.id, labels.key, strict=True)]
        exact = [part.exact for part in parts if part.exact]
        lookups = list(product(*(part.lookups for part in parts)))
        # After a full join, a label that was found for no prediction would be a row of its own.
        self._ways = [(*way, *exact) for way in lookups] if table.driver.prefers_full_join else lookups
        self._ids, self._keys = zip(*(part.exact or part.lookups[0] for part in parts), strict=True)
        self.matches = [sa.and_(*(key == id for id, key in (*way, *exact))) for way in lookups]
        """The ways in which a label may be a prediction's. Only a key with no type has several."""
        self.known: Expression = sa.true()
        if self.time_column and known_at:
            self.known = self.time_column.within(Period(EARLIEST, known_at))

    @property
    def values(self) -> list[Expression]:
        """The columns that decide which label wins."""
        return [self.actual, self.table.value(self.time_column.name)] if self.time_column else [self.actual]

    def with_latest(self, predictions: Select) -> Select:
        """The query of predictions with one more column: the latest label of each."""
        place = sa.func.row_number().over(partition_by=self._keys, order_by=self._latest_first())
        ranked = self._of(predictions, self.known, place.label("place"))
        return self._joined(predictions, sa.select(ranked).where(ranked.c.place == 1).subquery(), "actual")

    def with_timeline(self, predictions: Select) -> Select:
        """The query of predictions with a label and the TIMELINE: a row for every label that each had."""
        assert self.time_column is not None
        recorded, order = self.table.value(self.time_column.name), self._latest_first()
        labels = self._of(
            predictions,
            self.time_column.readable(),
            recorded.label("since"),
            sa.func.lag(recorded).over(partition_by=self._keys, order_by=order).label("replaced"),
            sa.func.lead(sa.literal(1)).over(partition_by=self._keys, order_by=order).label("corrects"),
        )
        return self._joined(predictions, labels, "actual", "since", "replaced", "corrects")

    def timeline_numbers(self, batch: pa.Table) -> dict[str, Floats]:
        """A batch's TIMELINE columns as numbers. Times are in microseconds, with infinity for never."""
        assert self.time_column is not None
        numbers = {FIRST: np.isnan(to_numbers(plain(batch[FIRST]), FIRST)).astype(np.float64)}
        for name in (SINCE, UNTIL):
            instants = to_instants(plain(batch[name]), self.time_column.name, self.time_column.settings)
            numbers[name] = np.where(instants == NO_TIME, np.inf, instants)
        return numbers

    def _latest_first(self) -> list[Expression]:
        """The order of a key's labels. A tie goes to the largest, and NULL comes last on every database."""
        order = [self.actual]
        if self.time_column:
            order[:0] = dict.fromkeys([self.time_column.readable_position(), self.time_column.column])
        return [term for value in order for term in (sa.case((value.is_(None), 1), else_=0), value.desc())]

    def _of(self, predictions: Select, condition: Expression, *columns: Expression) -> sa.Subquery:
        """The labels of these predictions alone, so that a large table is not ranked whole."""

        def found(way: Sequence[Pair]) -> Expression:
            ids, keys = zip(*way, strict=True)
            key = sa.tuple_(*keys) if len(keys) > 1 else keys[0]
            return key.in_(predictions.with_only_columns(*_numbered(ids)).correlate(None))

        labels = sa.select(*_numbered(self._keys), self.actual.label("actual"), *columns)
        wanted = sa.or_(*map(found, self._ways))
        return labels.select_from(self.table.source).where(wanted, condition).subquery()

    def _joined(self, predictions: Select, labels: sa.Subquery, *columns: str) -> Select:
        ids = _numbered(self._ids)
        rows = predictions.add_columns(*ids).subquery()
        matches = sa.and_(*(labels.c[id.name] == rows.c[id.name] for id in ids))
        joined = rows.outerjoin(labels, matches, full=self.table.driver.prefers_full_join)
        return sa.select(*list(rows.c)[: -len(ids)], *(labels.c[name] for name in columns)).select_from(
            joined
        )


def _numbered(keys: Sequence[Expression]) -> list[sa.Label[Any]]:
    return [key.label(f"key{place}") for place, key in enumerate(keys)]


def as_known(rows: Rows, target: str | None, at: datetime) -> Rows:
    """Each prediction once, with the label that it had at `at`. The rows were read with their TIMELINE."""
    if target is None or SINCE not in rows.numbers:
        return rows
    numbers, now = dict(rows.numbers), to_micros(at)
    recorded, replaced, first = numbers.pop(SINCE) < now, numbers.pop(UNTIL) < now, numbers.pop(FIRST) == 1
    numbers[target] = np.where(recorded, numbers[target], np.nan)
    current = np.flatnonzero((recorded | first) & ~replaced)
    return Rows(numbers, rows.categories, rows.time, rows.ids, rows.untimed).take(current).in_order()
