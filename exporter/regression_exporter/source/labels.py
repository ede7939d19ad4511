"""Labels in a table of their own: which one belongs to each prediction."""

from collections.abc import Sequence
from datetime import datetime
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from ..cached import cached
from ..config import Model
from ..data.arrow import plain
from ..data.convert import to_numbers
from ..data.periods import EARLIEST, NO_TIME, Period, to_micros
from ..data.rows import Floats, Rows
from ..data.timestamps import to_instants
from .databases import Expression, Kind
from .databases.driver import TEXT_KINDS, Select
from .keys import Pair, match_of
from .table import Table
from .time_column import time_column_of

# Columns that say when each label was the latest. No name in a config can clash with them.
SINCE, UNTIL, FIRST = TIMELINE = tuple(f"\0{name}" for name in ("since", "until", "first"))


class LabelTable:
    """A model's table of labels. With `known_at`, it has only those that were recorded before then."""

    def __init__(self, predictions: Table, model: Model, known_at: datetime | None) -> None:
        assert model.labels is not None
        labels = model.labels
        times = model.model_copy(
            update={"timestamp": labels.timestamp, "quality_timestamp": model.label_clock}
        )
        self.table = table = Table(predictions.snapshot, labels, "labels.", times)
        self._predictions, self._match = predictions, model.label_match
        for name in self._match:
            predictions.require(name, "labels.match")
        for key, names in (
            ("match" if labels.match else "key", self._match.values()),
            ("actual", [labels.actual]),
            ("timestamp", [labels.timestamp]),
        ):
            for name in filter(None, names):
                table.require(name, f"labels.{key}")
        self.kind, self.actual = table.number_kind(labels.actual), table.number(labels.actual)
        self.time_column = time_column_of(table, labels.timestamp, model) if labels.timestamp else None
        self.deciding = [labels.actual, *filter(None, [labels.timestamp])]
        """The columns that decide which label wins."""
        parts = [match_of(predictions, id, table, key) for id, key in self._match.items()]
        exact = [part.exact for part in parts if part.exact]
        lookups = list(product(*(part.lookups for part in parts)))
        # After a full join, a label that was found for no prediction would be a row of its own.
        self._ways = [(*way, *exact) for way in lookups] if table.driver.prefers_full_join else lookups
        self._ids, self._keys = zip(*(part.exact or part.lookups[0] for part in parts), strict=True)
        self._indexed = [part.lookups[0].key for part in parts]
        self.matches = [sa.and_(*(key == id for id, key in (*way, *exact))) for way in lookups]
        """The ways in which a label may be a prediction's. Only a key with no type has several."""
        self.known: Expression = sa.true()
        if self.time_column and known_at:
            self.known = self.time_column.within(Period(EARLIEST, known_at))

    def add_to(self, predictions: Select, *, timeline: bool) -> Select:
        """The query of predictions with one more column: the latest label of each.

        With `timeline`, it has a row for every label that each had, and the TIMELINE too.
        """

        def found(way: Sequence[Pair]) -> Expression:
            ids, keys = zip(*way, strict=True)
            return _one(keys).in_(predictions.with_only_columns(*_numbered(ids)).correlate(None))

        ids = _numbered(self._ids)
        labels, own = self._ranked(sa.or_(*map(found, self._ways)), _numbered(self._keys), timeline=timeline)
        rows = predictions.add_columns(*ids).subquery()
        matches = sa.and_(*(labels.c[id.name] == rows.c[id.name] for id in ids))
        joined = rows.outerjoin(labels, matches, full=self.table.driver.prefers_full_join)
        return sa.select(*list(rows.c)[: -len(ids)], *own).select_from(joined)

    def lead(
        self, predictions: Select, timed: Expression, values: Sequence[sa.Label[Any]], *, timeline: bool
    ) -> Select:
        """The same for just the predictions whose label is `timed`, with the label's `values` before it."""
        ways = self._ways_back
        sought = [
            pair.id.label(f"key{at}_{part}") for at, way in enumerate(ways) for part, pair in enumerate(way)
        ]
        # A label that is not timed may have replaced one that is.
        keys = sa.select(*_numbered(self._indexed)).select_from(self.table.source).where(timed)
        columns = [*sought, *values, sa.case((timed, 1), else_=0).label("timed")]
        labels, own = self._ranked(_one(self._indexed).in_(keys.correlate(None)), columns, timeline=timeline)
        found = (
            sa.and_(*(pair.key == labels.c[f"key{at}_{part}"] for part, pair in enumerate(way)))
            for at, way in enumerate(ways)
        )
        joined = predictions.join_from(self._predictions.source, labels, sa.or_(*found))
        return joined.add_columns(*(labels.c[value.name] for value in values), *own).where(labels.c.timed > 0)

    def with_predictions(self) -> sa.Join:
        """Every label beside each prediction that it is for, whether it is the latest or not."""
        found = (sa.and_(*(key == id for id, key in way)) for way in self._ways_back)
        return self.table.source.join(self._predictions.source, sa.or_(*found))

    @cached
    def _ways_back(self) -> list[list[Pair]]:
        """The ways to find a label's predictions, which an index on those can serve."""
        parts = [match_of(self.table, key, self._predictions, id) for id, key in self._match.items()]
        exact = [part.exact for part in parts if part.exact]
        return [[*way, *exact] for way in product(*(part.lookups for part in parts))]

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

    def _ranked(
        self, wanted: Expression, columns: Sequence[Expression], *, timeline: bool
    ) -> tuple[sa.Subquery, list[Expression]]:
        """The labels of the `wanted` keys alone, so that a large table is not ranked whole.

        They have those columns, and then their own: the actual, and any TIMELINE.
        """

        def by_key(function: sa.FunctionElement[Any], name: str) -> Expression:
            return function.over(partition_by=self._keys, order_by=self._latest_first()).label(name)

        query = sa.select(*columns, self.actual.label("actual")).select_from(self.table.source).where(wanted)
        if not timeline:
            ranked = query.add_columns(by_key(sa.func.row_number(), "place")).where(self.known).subquery()
            latest = sa.select(ranked).where(ranked.c.place <= 1).subquery()
            return latest, [latest.c.actual]
        assert self.time_column is not None
        recorded = self.table.value(self.time_column.name)
        nullable = self.table.driver.nullable
        steps = (
            by_key(sa.func.lag(nullable(recorded)), "replaced"),
            by_key(sa.func.lead(nullable(sa.literal(1))), "corrects"),
        )
        every = (
            query.add_columns(recorded.label("since"), *steps).where(self.time_column.readable()).subquery()
        )
        return every, [every.c[name] for name in ("actual", "since", "replaced", "corrects")]


def _one(keys: Sequence[Expression]) -> Expression:
    return sa.tuple_(*keys) if len(keys) > 1 else keys[0]


def _numbered(keys: Sequence[Expression]) -> list[sa.Label[Any]]:
    return [key.label(f"key{place}") for place, key in enumerate(keys)]


def as_known(rows: Rows, model: Model, at: datetime) -> Rows:
    """Each prediction once, with the label that it had at `at`. The rows were read with their TIMELINE."""
    if (target := model.target) is None or SINCE not in rows.numbers:
        return rows
    numbers, now = dict(rows.numbers), to_micros(at)
    recorded, replaced, first = numbers.pop(SINCE) < now, numbers.pop(UNTIL) < now, numbers.pop(FIRST) == 1
    numbers[target] = np.where(recorded, numbers[target], np.nan)
    current = np.flatnonzero((recorded if model.label_clock else recorded | first) & ~replaced)
    return Rows(numbers, rows.categories, rows.time, rows.ids, rows.untimed).take(current).in_order()


def with_missing(rows: Rows, model: Model, at: datetime | None = None) -> Rows:
    """The rows with `labels.missing` filled in where it is due at `at`. They must be in order."""
    if model.missing_label is None or model.target is None or rows.time is None or not len(rows):
        return rows
    actual = rows.numbers[model.target]
    absent, starts = np.isnan(actual), np.flatnonzero(np.append(True, np.diff(rows.time)))
    loaded = np.repeat(~np.logical_and.reduceat(absent, starts), np.diff(starts, append=len(rows)))
    due = rows.time < to_micros(at - model.label_delay) if at else True
    return rows.with_numbers(model.target, np.where(absent & loaded & due, model.missing_label, actual))


def or_missing(
    actual: Expression, kind: Kind, time: Expression, due: Expression, missing: float
) -> Expression:
    """The same in SQL, for a query of whole times."""
    value = sa.literal(
        str(missing) if kind in TEXT_KINDS else bool(missing) if kind == "boolean" else missing
    )
    loaded = sa.func.count(actual).over(partition_by=time) > 0
    return sa.case((actual.is_(None) & loaded & due, value), else_=actual)
