"""A model's rows in a snapshot: every query that reads, counts or fingerprints them."""

from collections.abc import Hashable, Sequence
from datetime import datetime
from typing import NamedTuple

import pyarrow as pa
import sqlalchemy as sa

from ..config import Model
from ..config.schema import Relation
from ..rows import Categories, Period, Rows
from .clock import Clock, clock_of
from .convert import concat_rows, to_rows
from .databases import Expression, Kind, Snapshot
from .databases.driver import Query
from .labels import LabelTable
from .needs import column_keys, completed, required_in_reference
from .table import Table

Periods = Sequence[Period] | None
"""None is all time, for a held-out reference."""
Fingerprints = dict[int, tuple[int, str]]
_BOOLEANS = {"0": "false", "1": "true"}


class Joined(NamedTuple):
    """A row for each prediction, with its label. Repeated ids are still there."""

    source: sa.Subquery
    columns: dict[str, Expression]
    """By their names in the config."""
    position: Expression | None
    """Orders the rows by time."""


class ModelRelation:
    """`held_out` reads that reference in place of the model's own table. `known_at` hides later labels."""

    def __init__(
        self,
        snapshot: Snapshot,
        model: Model,
        held_out: Relation | None = None,
        known_at: datetime | None = None,
    ) -> None:
        self.snapshot, self.driver, self.model = snapshot, snapshot.driver, model
        self.table = table = Table(snapshot, held_out or model, "reference." if held_out else "")
        keys = column_keys(model)
        stored = {name: name for name in keys}
        if held_out:
            stored = {name: name for name in keys if name in table or name in required_in_reference(model)}
        self.labels: LabelTable | None = None
        if model.labels and model.target:
            stored[model.target], keys[model.target] = model.labels.actual, "labels.actual"
            has_own = model.target == model.labels.actual and model.target in table
            if not held_out or (not has_own and all(name in table for name in model.id)):
                del stored[model.target]
        for name, column in stored.items():
            table.require(column, keys[name])
        self.kinds: dict[str, Kind] = {name: table.kind(column) for name, column in stored.items()}
        """What each column is stored as. Decimals are read as floats, and `json` and `other` as text."""
        self._values = {
            name: table.key(column) if name in model.id else table.value(column)
            for name, column in stored.items()
        }
        if model.labels and model.target and model.target not in stored:
            self.labels = LabelTable(table, model, known_at)
            self.kinds[model.target] = self.labels.kind
        self._held_out, self._with_timeline = held_out is not None, known_at is not None
        self.clock: Clock | None = None
        if model.timestamp in stored:
            self.clock = clock_of(table, model.timestamp, model)
            if held_out and self._count(self.clock.position.is_(None), 1):
                self.clock = None  # rows cannot be put in order by a time that some lack
                del self._values[model.timestamp]

    def within(self, periods: Periods, *, generous: bool = False) -> Expression:
        if periods is None or self.clock is None:
            return sa.true()
        slack = self.clock.slack * generous
        return sa.or_(*(self.clock.within(Period(start - slack, end + slack)) for start, end in periods))

    def joined(self, period: Period | None) -> Joined:
        """For queries of one's own. `to_rows` converts what they return."""
        query, names = self._select(self.within(period and [period]))
        if self.clock:
            query = query.add_columns(self.clock.position.label("place_in_time"))
        source = query.subquery()
        return Joined(source, dict(zip(names, source.c, strict=False)), source.c.get("place_in_time"))

    def _select(self, wanted: Expression, *, timeline: bool = False) -> tuple[sa.Select, list[str]]:  # type: ignore[type-arg]
        source, values = self.table.source, dict(self._values)
        if self.labels and self.model.target:
            if timeline:
                source, values[self.model.target], extra = self.labels.timeline(wanted)
                values |= extra
            else:
                source, values[self.model.target] = self.labels.latest(wanted)
        # Numbered, since a database may shorten long names or ignore their case.
        columns = [value.label(f"c{place}") for place, value in enumerate(values.values())]
        return sa.select(*columns).select_from(source).where(wanted), list(values)

    def to_rows(self, batch: pa.Table) -> Rows:
        """The batch's columns bear their names in the config."""
        rows = to_rows(completed(batch, self.model) if self._held_out else batch, self.model)
        for name, column in rows.categories.items():
            if self.kinds.get(name) == "boolean":  # SQLite and MySQL store them as integers
                levels = [_BOOLEANS.get(level, level) for level in column.levels]
                rows.categories[name] = Categories.of(column.codes, levels)
        return rows

    def read(self, periods: Periods) -> Rows:
        """In order, and perhaps with a few rows from just outside the periods."""
        labels = self.labels if self._with_timeline and self.labels and self.labels.clock else None
        query, names = self._select(self.within(periods, generous=True), timeline=labels is not None)
        parts = []
        for batch in self.snapshot.batches(query):
            named = batch.rename_columns(names)
            parts.append(self.to_rows(named))
            parts[-1].numbers.update(labels.timeline_numbers(named) if labels else {})
        return concat_rows(parts).in_order()

    def count(self, periods: Periods, most: int) -> int:
        """Stops counting at `most`."""
        return self._count(self.within(periods), most)

    def _count(self, wanted: Expression, most: int) -> int:
        rows = sa.select(sa.literal(1).label("one")).select_from(self.table.source).where(wanted).limit(most)
        query: Query = sa.select(sa.func.count()).select_from(rows.subquery())
        return int(self.snapshot.fetch(query).column(0)[0].as_py())

    def fingerprints(self, periods: Sequence[Period], width: int) -> Fingerprints | None:
        """Of the rows in each bucket of `width` seconds. None where the database has no trustworthy one."""
        seconds = self.clock.seconds() if self.clock else None
        if seconds is None or self.driver.digest([seconds]) is None:
            return None
        source, signs = self.table.source, self.table.signs_of_change(self._values.values())
        if self.labels:
            # Every label of a row counts, not just the latest: it spares the database from ranking them.
            source = source.outerjoin(self.labels.table.source, self.labels.matches)
            signs += self.labels.table.signs_of_change(self.labels.values)
        bucket = sa.func.floor(seconds.op("/")(width)).label("bucket_of_time")
        query = sa.select(bucket, sa.func.count(), self.driver.digest(signs)).select_from(source)
        query = query.where(self.within(periods, generous=True)).group_by(sa.literal_column("1"))
        found = zip(*(column.to_pylist() for column in self.snapshot.fetch(query).columns), strict=True)
        return {int(bucket): (count, digest) for bucket, count, digest in found}

    def definition(self) -> Hashable:
        """Fingerprints can be compared only while this stays the same."""
        tables = [
            (self.table, self.clock),
            *([(self.labels.table, self.labels.clock)] if self.labels else []),
        ]
        return tuple(
            (tuple(table.kinds.items()), table.stamp, clock and clock.form) for table, clock in tables
        )
