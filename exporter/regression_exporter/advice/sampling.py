"""Small reads of a model's rows, each of which an index on the timestamp can answer."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from ..config import Model
from ..data.arrow import plain
from ..data.periods import ALL_TIME, NO_TIME, Period, from_micros
from ..data.timestamps import Micros, to_instants
from ..source.databases import Expression
from ..source.databases.driver import first_of
from ..source.relation import ModelRelation
from ..source.table import Table

LABEL = "\0label"  # no column can have this name
LABEL_TIME = "\0label time"  # `labels.timestamp`
SMALL_TABLE = 200_000  # rows that may be scanned, index or not
_CLOCK_SKEW = timedelta(minutes=5)


def by_due_time(relation: ModelRelation) -> ModelRelation:
    """The same rows, by the time from which their labels are awaited. The labels' own is no such time."""
    model = relation.model
    if model.label_clock or relation.clock == model.quality_clock:
        return relation
    return ModelRelation(relation.snapshot, model, clock=model.quality_clock)


def first_rows(table: Table, names: Sequence[str], most: int) -> pa.Table:
    """Whichever the database finds first, which may be others the next time."""
    query = sa.select(*_numbered([table.value(name) for name in names])).select_from(table.source)
    return table.snapshot.fetch(query.limit(most)).rename_columns(list(names))


def first_times(relation: ModelRelation, most: int) -> Micros:
    """Ascending."""
    return _times(first_rows(relation.table, [relation.model.timestamp], most), relation)


def newest_rows(relation: ModelRelation, period: Period, names: Sequence[str], most: int) -> pa.Table:
    """Newest first. The names may have LABEL, the true value wherever it is kept, and then LABEL_TIME."""
    table, labels = relation.table, relation.labels
    assert relation.time_column is not None
    source = table.source
    if labels and LABEL in names and len(labels.matches) == 1:
        source = source.outerjoin(labels.table.source, labels.matches[0])

    def value(name: str) -> Expression:
        if name not in (LABEL, LABEL_TIME):
            return table.value(name)
        if labels is None:
            return table.number(relation.model.actual or "")
        own = labels.table.value(labels.deciding[1]) if name == LABEL_TIME else labels.actual
        if len(labels.matches) == 1:
            return own
        # A join on either of several would take quadratic time without an index.
        found = sa.select(own).select_from(labels.table.source).correlate(table.source).limit(1)
        return first_of(found.where(way).scalar_subquery() for way in labels.matches)

    query = sa.select(*_numbered([value(name) for name in names])).select_from(source)
    query = query.where(relation.within([period])).order_by(relation.time_column.indexed.desc()).limit(most)
    return relation.snapshot.fetch(query).rename_columns(list(names))


def newest_times(relation: ModelRelation, period: Period, most: int) -> Micros:
    """Ascending."""
    return _ordered_times(relation, period, most, newest=True)


def oldest_time(relation: ModelRelation) -> datetime:
    """There must be a row."""
    return from_micros(_ordered_times(relation, ALL_TIME, 1, newest=False)[0])


def _ordered_times(relation: ModelRelation, period: Period, most: int, *, newest: bool) -> Micros:
    table, clock = relation.dated, relation.time_column
    assert clock is not None
    query = sa.select(table.value(clock.name)).select_from(table.source).where(relation.within([period]))
    order = clock.indexed.desc() if newest else clock.indexed
    return _times(relation.snapshot.fetch(query.order_by(order).limit(most)), relation)


def time_ahead(relation: ModelRelation, now: datetime) -> timedelta | None:
    """How far the newest row is in the future, if by more than clocks differ."""
    times = newest_times(relation, Period(now + _CLOCK_SKEW, ALL_TIME.end), 1)
    return from_micros(times[0]) - now if len(times) else None


def lacks_index(table: Table, columns: Sequence[str]) -> bool:
    """Whether it could have an index that starts with one of the columns, and has none."""
    indexes = table.indexes()
    return indexes is not None and not any(index[0] in columns for index in indexes)


def must_scan(relation: ModelRelation) -> bool:
    """Whether finding the rows of a period takes a scan of the whole table."""
    assert relation.time_column is not None
    return lacks_index(relation.dated, [relation.time_column.name]) or defeats_index(relation)


def defeats_index(relation: ModelRelation) -> bool:
    """Whether each timestamp has to be parsed before it can be compared."""
    return (
        relation.time_column is not None and relation.time_column.indexed is not relation.time_column.column
    )


def is_local(relation: ModelRelation) -> bool:
    """Whether the timestamps may carry no offset, so that `timezone` matters."""
    return relation.time_column is not None and relation.time_column.form in ("date", "timestamp", "text")


def is_large(table: Table, model: Model) -> bool:
    """Forecasts are worth some longer scans: their config cannot be written from the first rows."""
    most = SMALL_TABLE * (10 if model.quality_timestamp else 1)
    beyond = sa.select(sa.literal(1).label("one")).select_from(table.source).limit(1).offset(most)
    return bool(table.snapshot.fetch(beyond).num_rows)


def _times(found: pa.Table, relation: ModelRelation) -> Micros:
    times = to_instants(plain(found[0]), relation.clock, relation.model)
    return np.sort(times[times != NO_TIME])


def _numbered(values: Sequence[Expression]) -> list[Expression]:
    return [value.label(f"c{place}") for place, value in enumerate(values)]
