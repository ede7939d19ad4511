"""A model's rows in a snapshot: every query that reads, counts or fingerprints them."""

import re
from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple, Self

import pyarrow as pa
import sqlalchemy as sa

from ..config import Model
from ..config.model import Relation
from ..data.convert import batch_to_rows, gather_rows, only_invalid, worth_ordering
from ..data.periods import ALL_TIME, EARLIEST, Period
from ..data.rows import Categories, Rows
from .databases import Expression, Kind, Snapshot
from .databases.driver import TEXT_KINDS, Query, Select
from .labels import TIMELINE, LabelTable, or_missing
from .memory import bounded, most_bytes, text_bytes
from .table import Table
from .time_column import TimeColumn, time_column_of

Periods = Sequence[Period] | None
"""None is all time, for a held-out reference."""
_POSITION, _HOUR, _TIME, _DUE, _MADE = (f"\0{name}" for name in ("position", "hour", "time", "due", "made"))
_WHOLE_NUMBER = re.compile(r"^(-?\d+)\.0+$")
_BOOLEANS = {"0": "false", "1": "true"}


class Fingerprints(NamedTuple):
    definition: Hashable
    """Two can be compared only if this is the same."""
    buckets: set[tuple[int, int, str]]
    """The number, the count of rows and the digest of each."""


class Joined(NamedTuple):
    """A row for each prediction, with its label. Repeated ids are still there."""

    source: sa.Subquery
    columns: dict[str, Expression]
    """By their names in the config."""
    position: Expression
    """Orders the rows by their `timestamp`, if they have one."""
    hour: Expression


class ModelRelation:
    """`held_out` reads that reference in place of the model's own table. `known_at` hides later labels.

    `clock` is the time column that cuts the rows, by default `timestamp`. Where errors go by another than the
    one that is named, no label is looked up. `at` is the instant that the `joined` rows are of.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        model: Model,
        held_out: Relation | None = None,
        known_at: datetime | None = None,
        *,
        clock: str | None = None,
        at: datetime | None = None,
    ) -> None:
        self.snapshot, self.driver, self.model = snapshot, snapshot.driver, model
        self.clock, self._at = clock or model.timestamp, at
        self.table = table = Table(snapshot, held_out or model, "reference." if held_out else "", model)
        keys = column_keys(model, self.clock)
        stored = {name: name for name in keys}
        if held_out:
            stored = {name: name for name in keys if name in table or name not in model.optional_in_reference}
        self.labels: LabelTable | None = None
        if model.labels and model.target:
            stored[model.target], keys[model.target] = model.labels.actual, "labels.actual"
            has_own = model.target == model.labels.actual and model.target in table
            if not held_out or (not has_own and all(name in table for name in model.label_match)):
                del stored[model.target]
        for name, column in stored.items():
            table.require(column, keys[name])
        self.kinds: dict[str, Kind] = {name: table.kind(column) for name, column in stored.items()}
        """What each column is stored as. Decimals are read as floats, and the TEXT_KINDS as text."""
        self._stored = stored
        self._values = {
            name: table.key(column) if name in model.id else table.value(column)
            for name, column in stored.items()
        }
        for name in model.number_columns:
            if name in stored and name not in (*model.id, *model.clocks):
                self.kinds[name], self._values[name] = (
                    table.number_kind(stored[name]),
                    table.number(stored[name]),
                )
        if model.labels and model.target and model.target not in stored:
            if held_out or clock in (None, model.quality_clock):
                self.labels = LabelTable(table, model, known_at)
            else:
                self._values[model.target] = self.driver.as_double(sa.null())
            self.kinds[model.target] = self.labels.kind if self.labels else "float"
        self._left_out: Sequence[Period] = ()
        self._made_hour: Expression | None = None
        self._with_timeline = known_at is not None
        self.time_column: TimeColumn | None = None
        self.made: TimeColumn | None = None
        """The `timestamp`, if that is not the clock."""
        self.dated = table
        """The table that has the clock."""
        self.untimed = 0
        """The rows of a held-out reference that are left out, because their time cannot be read."""
        self.misread = 0
        """The rows of the latest `read` that the database took for timed, and that were not."""
        if self.clock != model.timestamp and model.timestamp in stored:
            self.made = time_column_of(table, model.timestamp, model)
        if self.clock in stored:
            self.time_column = time_column_of(table, self.clock, model)
            if held_out:
                self._count_untimed(self.time_column)
        elif self.clock != model.timestamp and model.label_clock and self.labels and not held_out:
            self.dated = self.labels.table
            self.dated.require(model.label_clock, "quality_timestamp")
            self._values[self.clock] = self.dated.value(model.label_clock)
            self.time_column = time_column_of(self.dated, model.label_clock, model)

    @property
    def source(self) -> sa.FromClause:
        """The rows that `within` may be asked of. By the labels' clock, each comes once per label."""
        return self.labels.with_predictions() if self.labels and self._by_labels else self.table.source

    @property
    def _by_labels(self) -> bool:
        return self.dated is not self.table

    @property
    def seen(self) -> Expression:
        """Whether a row was made before the instant. With one clock, the periods see to that."""
        made = self.made or self.time_column
        if made is None or self._at is None or len(self.model.clocks) == 1:
            return sa.true()
        return _without_index(made.within(Period(EARLIEST, self._at)))

    def has_unseen(self, period: Period) -> bool:
        """Whether a later instant would see more of the period's rows."""
        if self.made is None or self._at is None:
            return False
        later = self.within([period]) & self.made.within(Period(self._at, ALL_TIME.end))
        return self.table.has(later, self.source)

    def _count_untimed(self, time_column: TimeColumn) -> None:
        counts = sa.select(sa.func.count(), sa.func.count(sa.case((time_column.readable(), 1))))
        found = self.snapshot.fetch(counts.select_from(self.table.source))
        rows, timed = (int(column[0].as_py()) for column in found.columns)
        if worth_ordering(rows, rows - timed):
            self.untimed = rows - timed
        else:
            self.time_column = None
            del self._values[self.clock]

    def leaving_out(self, periods: Sequence[Period]) -> Self:
        """The same relation, whose `joined` rows lack these periods."""
        narrowed = copy(self)
        narrowed._left_out = periods
        return narrowed

    def made_by(self, hour: Expression) -> Self:
        """The same relation, whose rows `joined` with an hour lack those for which this one is later."""
        narrowed = copy(self)
        narrowed._made_hour = hour
        return narrowed

    def within(self, periods: Periods, *, generous: bool = False) -> Expression:
        if periods is None or self.time_column is None:
            return self.time_column.readable() if self.time_column and self.untimed else sa.true()
        slack = self.time_column.slack * generous
        return sa.or_(
            *(self.time_column.within(Period(start - slack, end + slack)) for start, end in periods)
        )

    @property
    def names(self) -> list[str]:
        """Of the columns that it has: the timestamp, which tells most rows apart, comes first."""
        names = [*self._values, *([self.model.target] if self.labels and self.model.target else [])]
        return sorted(names, key=lambda name: name != self.clock)

    @property
    def ids(self) -> tuple[str, ...]:
        """A held-out reference may lack them."""
        return self.model.id if set(self.model.id) <= set(self._values) else ()

    def joined(
        self, period: Period | None, names: Sequence[str | None], hour: Expression | None = None
    ) -> Joined:
        """For queries of one's own, with those of the named columns that it has. `to_rows` converts them."""
        model, clock, made = self.model, self.time_column, self.made or self.time_column
        for column in filter(None, (clock, self.made) if period else ()):
            column.require_exact()
        values = {name: value for name, value in self._values.items() if name in names}
        values[_POSITION] = made.position if made else sa.literal(0)
        values |= {} if hour is None else {_HOUR: hour}
        values |= {} if hour is None or self._made_hour is None else {_MADE: self._made_hour}
        if (
            clock
            and model.missing_label is not None
            and model.target in names
            and self.clock == model.quality_clock
        ):
            due = clock.within(Period(EARLIEST, self._at - model.label_delay)) if self._at else sa.true()
            values |= {_TIME: clock.position, _DUE: sa.case((due, 1))}
        timed = self.within([period] if period else None)
        timed = sa.and_(timed, ~self.within(self._left_out)) if self._left_out and clock else timed
        query, found = self._select(timed, values, self.seen, labelled=model.target in names)
        if _MADE in found or _TIME in found:
            query = self._completed(dict(zip(found, query.subquery().c, strict=True)))
        source = query.subquery()
        columns: dict[str, Expression] = dict(zip(found, source.c, strict=True))
        return Joined(source, columns, columns.pop(_POSITION), columns.pop(_HOUR, sa.literal(0)))

    def _completed(self, columns: dict[str, Expression]) -> Select:
        """What can be done only after the join: late rows are left out, and missing labels filled in."""
        target, missing = self.model.target, self.model.missing_label
        if _TIME in columns and target and missing is not None:
            columns[target] = or_missing(
                columns[target], self.kinds[target], columns[_TIME], columns[_DUE] == 1, missing
            )
        query = sa.select(*_labelled(columns).values())
        return query.where(_without_index(columns[_MADE] <= columns[_HOUR])) if _MADE in columns else query

    def exactly(self, name: str, value: Expression) -> Expression:
        """That column's value, to group by: `a` and `A` are two levels, as they are in memory."""
        if self.driver.loose_types and name in self.ids and self.table.key_kind(name) == "any":
            value = self.driver.key_text(value, "any")  # 7 and '7' are one id
        textual = self.driver.loose_types or self.kinds[name] in TEXT_KINDS
        return self.driver.exactly(value) if textual else value

    def _select(
        self,
        timed: Expression,
        values: dict[str, Expression],
        *conditions: Expression,
        labelled: bool = True,
        timeline: bool = False,
    ) -> tuple[Select, list[str]]:
        own, labels = _labelled(values), self.labels
        theirs = {name: own.pop(name) for name in (self.clock, _HOUR) if self._by_labels and name in own}
        query = sa.select(*own.values()).select_from(self.table.source).where(*conditions)
        if labels is None or self.model.target is None or not (labelled or self._by_labels):
            return query.where(timed), list(own)
        names = [*own, *theirs, self.model.target, *TIMELINE * timeline]
        if self._by_labels:
            return labels.lead(query, timed, list(theirs.values()), timeline=timeline), names
        return labels.add_to(query.where(timed), timeline=timeline), names

    def to_rows(self, batch: pa.Table) -> Rows:
        """The batch's columns bear their names in the config. A time may be NO_TIME."""
        rows = batch_to_rows(batch, self.model, self.clock)
        rows.categories.update({name: self.spelt(name, column) for name, column in rows.categories.items()})
        return rows

    def spelt(self, name: str, column: Categories) -> Categories:
        """SQLite and MySQL store booleans as integers, and JSON keeps 3.0 as it was written."""
        if self.kinds.get(name) == "boolean":
            return Categories.of(column.codes, [_BOOLEANS.get(level, level) for level in column.levels])
        if name not in self.table.kinds and name != self.model.version:
            return Categories.of(column.codes, [_WHOLE_NUMBER.sub(r"\1", level) for level in column.levels])
        return column

    def read(self, periods: Periods, expected: int = 0) -> Rows:
        """In order, and perhaps with a few rows from just outside the periods."""
        labels = self.labels if self._with_timeline and self.labels and self.labels.time_column else None
        query, names = self._select(
            self.within(periods, generous=True), self._values, timeline=labels is not None
        )

        def converted(batch: pa.Table) -> Rows:
            named = batch.rename_columns(names)
            rows = self.to_rows(named)
            rows.numbers.update(labels.timeline_numbers(named) if labels else {})
            return rows.timed()

        batches = map(converted, self.snapshot.batches(query))
        rows = gather_rows(bounded(batches, text_bytes, most_bytes(self.model)), expected)
        self.require_numbers(rows)
        self.misread = rows.untimed
        return replace(rows, untimed=rows.untimed + self.untimed)

    def require_numbers(self, rows: Rows) -> None:
        """Refuse a column that can never be a number. It looks only at those with none in these rows."""
        for name in filter(lambda name: only_invalid(rows.numbers[name]), self.model.number_columns):
            if name in self._stored:
                self.table.require_numbers(self._stored[name])
            elif self.labels and self.model.labels:
                self.labels.table.require_numbers(self.model.labels.actual)

    def count(self, periods: Periods, most: int) -> int:
        """Stops counting at `most`."""
        clock = None if self._by_labels else self.time_column
        if periods and clock and (count := clock.count(periods, most)) is not None:
            return count
        wanted = self.within(periods)
        rows = sa.select(sa.literal(1).label("one")).select_from(self.source).where(wanted).limit(most)
        query: Query = sa.select(sa.func.count()).select_from(rows.subquery())
        return int(self.snapshot.fetch(query).column(0)[0].as_py())

    def fingerprints(self, periods: Sequence[Period], width: int) -> Fingerprints | None:
        """Of the rows in each bucket of `width` seconds. None where the database has no trustworthy one."""
        time_column, labels, source = self.time_column, self.labels, self.table.source
        if (
            time_column is None
            or self._by_labels
            or (seconds := time_column.seconds()) is None
            or self.driver.digest([seconds]) is None
        ):
            return None
        signs, definition = self.table.signs_of_change(self._stored.values())
        if labels:
            # Every label of a row counts, not just the latest: it spares the database from ranking them.
            source = source.outerjoin(labels.table.source, sa.or_(*labels.matches))
            label_signs, label_definition = labels.table.signs_of_change(labels.deciding)
            signs, definition = signs + label_signs, (definition, label_definition)
        start = time_column.bucket_start(width)
        bucket = sa.func.floor((seconds if start is None else self.driver.seconds(start)).op("/")(width))
        digest = self.driver.digest(signs)
        assert digest is not None
        query = sa.select(bucket, sa.func.count(), digest).select_from(source)
        query = query.where(self.within(periods, generous=True))
        query = query.group_by(sa.literal_column("1") if start is None else start)
        found = zip(*(column.to_pylist() for column in self.snapshot.fetch(query).columns), strict=True)
        return Fingerprints(
            (definition, time_column.form, width),
            {(int(at), count, text) for at, count, text in found if at is not None},
        )


def _labelled(values: dict[str, Expression]) -> dict[str, sa.Label[Any]]:
    """Numbered, since a database may shorten long names or ignore their case."""
    return {name: value.label(f"c{place}") for place, (name, value) in enumerate(values.items())}


def _without_index(condition: Expression) -> Expression:
    """A condition that nearly every row meets, in a form that no planner builds its plan on."""
    return sa.func.coalesce(condition, sa.false())


def column_keys(model: Model, clock: str) -> dict[str, str]:
    """Each column of the model's own table that is read, with the config key that names it."""
    interval = model.prediction_interval
    named: dict[str, Sequence[str | None]] = {
        "timestamp": [model.timestamp],
        "quality_timestamp": [] if model.label_clock else [clock],
        "prediction": [model.prediction],
        "actual": [model.actual],
        "id": model.id,
        "version": [model.version],
        "features.numeric": model.features.numeric,
        "features.categorical": model.features.categorical,
        "segments": model.segments,
        "baseline": [model.baseline],
        "weight": [model.weight],
        "prediction_interval": [interval.lower, interval.upper] if interval else [],
        "quantiles": list(model.quantiles.values()),
        "reference.prediction": [model.reference.prediction] if model.reference else [],
    }
    return {name: key for key, names in reversed(named.items()) for name in names if name}
