"""Small reads of a model's rows, each of which an index on the timestamp can answer."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from ..data.arrow import plain
from ..data.periods import ALL_TIME, NO_TIME, Period, from_micros
from ..data.timestamps import Micros, to_instants
from ..source.databases import Expression
from ..source.databases.driver import first_of
from ..source.relation import ModelRelation
from ..source.table import Table

LABEL = "\0label"  # no column can have this name
SMALL_TABLE = 200_000  # rows that may be scanned, index or not
_CLOCK_SKEW = timedelta(minutes=5)


def first_rows(table: Table, names: Sequence[str], most: int) -> pa.Table:
    """Whichever the database finds first, which may be others the next time."""
    query = sa.select(*_numbered([table.value(name) for name in names])).select_from(table.source)
    return table.snapshot.fetch(query.limit(most)).rename_columns(list(names))


def first_times(relation: ModelRelation, most: int) -> Micros:
    """Ascending."""
    return _times(first_rows(relation.table, [relation.model.timestamp], most), relation)


def newest_rows(relation: ModelRelation, period: Period, names: Sequence[str], most: int) -> pa.Table:
    """Newest first. LABEL among the names reads the true value, wherever it is kept."""
    table, labels = relation.table, relation.labels
    assert relation.time_column is not None
    source = table.source
    label = labels.actual if labels else None
    if labels and LABEL in names and len(labels.matches) == 1:
        source = source.outerjoin(labels.table.source, labels.matches[0])
    elif labels:  # a join on either of several would take quadratic time without an index
        found = sa.select(labels.actual).select_from(labels.table.source).correlate(table.source).limit(1)
        label = first_of(found.where(way).scalar_subquery() for way in labels.matches)

    def value(name: str) -> Expression:
        if name != LABEL:
            return table.value(name)
        return table.number(relation.model.actual or "") if label is None else label

    query = sa.select(*_numbered([value(name) for name in names])).select_from(source)
    query = query.where(relation.within([period])).order_by(relation.time_column.indexed.desc()).limit(most)
    return relation.snapshot.fetch(query).rename_columns(list(names))


def newest_times(relation: ModelRelation, period: Period, most: int) -> Micros:
    """Ascending."""
    return _times(newest_rows(relation, period, [relation.model.timestamp], most), relation)


def oldest_time(relation: ModelRelation) -> datetime:
    """There must be a row."""
    table, name = relation.table, relation.model.timestamp
    assert relation.time_column is not None
    timed = relation.within([ALL_TIME])
    query = sa.select(table.value(name)).select_from(table.source).where(timed)
    found = relation.snapshot.fetch(query.order_by(relation.time_column.indexed).limit(1))
    return from_micros(_times(found, relation)[0])


def time_ahead(relation: ModelRelation, now: datetime) -> timedelta | None:
    """How far the newest row is in the future, if by more than clocks differ."""
    times = newest_times(relation, Period(now + _CLOCK_SKEW, ALL_TIME.end), 1)
    return from_micros(times[0]) - now if len(times) else None


def lacks_index(table: Table, columns: Sequence[str]) -> bool:
    """Whether it could have an index that starts with one of the columns, and has none."""
    indexes = table.indexes()
    return indexes is not None and not any(index[0] in columns for index in indexes)


def defeats_index(relation: ModelRelation) -> bool:
    """Whether each timestamp has to be parsed before it can be compared."""
    return (
        relation.time_column is not None and relation.time_column.indexed is not relation.time_column.column
    )


def is_local(relation: ModelRelation) -> bool:
    """Whether the timestamps may carry no offset, so that `timezone` matters."""
    return relation.time_column is not None and relation.time_column.form in ("date", "timestamp", "text")


def is_large(table: Table) -> bool:
    beyond = sa.select(sa.literal(1).label("one")).select_from(table.source).limit(1).offset(SMALL_TABLE)
    return bool(table.snapshot.fetch(beyond).num_rows)


def _times(found: pa.Table, relation: ModelRelation) -> Micros:
    times = to_instants(plain(found[0]), relation.model.timestamp, relation.model)
    return np.sort(times[times != NO_TIME])


def _numbered(values: Sequence[Expression]) -> list[Expression]:
    return [value.label(f"c{place}") for place, value in enumerate(values)]
