"""When the newest row, and the newest one with a label, were written."""

from datetime import datetime

import numpy as np
import sqlalchemy as sa

from ..data.arrow import plain
from ..data.periods import EARLIEST, NO_TIME, Period, from_micros
from ..data.rows import Rows
from ..data.timestamps import to_instants
from .databases import Expression
from .relation import ModelRelation

_MOST_ROWS_SEARCHED = 1_000_000


def newest_in(rows: Rows | None, labelled_by: str | None = None) -> datetime | None:
    """The time of the newest row, or of the newest with a valid label. The rows must be in order."""
    if rows is None or rows.time is None:
        return None
    times = rows.time[np.isfinite(rows.numbers[labelled_by])] if labelled_by else rows.time
    return from_micros(times[-1]) if len(times) else None


def newest_row(relation: ModelRelation, likely: Period) -> datetime | None:
    """The time of the newest row before `likely` ends. Looking there first spares a scan of all history."""
    return _newest(relation, likely) or _newest(relation, Period(EARLIEST, likely.start))


def newest_labelled_row(
    relation: ModelRelation, newest: Period, last_seen: datetime | None
) -> datetime | None:
    """The time, by the relation's clock, of the newest row with a valid label.

    It looks in the period where labels are expected, then among a bounded number of rows before it.
    `last_seen` is an earlier answer, which stands if it lies beyond that bound.
    """
    model, labels, time_column = relation.model, relation.labels, relation.time_column
    assert time_column is not None
    if labels:
        valid = relation.driver.finite_number(labels.actual, labels.kind).is_not(None)
        found = sa.exists().select_from(labels.table.source).correlate(relation.table.source)
        labelled = sa.or_(*(found.where(way, labels.known, valid) for way in labels.matches))
        labelled = labels.known & valid if model.label_clock else labelled
    else:
        table, name = relation.table, model.actual or ""
        valid = relation.driver.finite_number(table.number(name), table.number_kind(name)).is_not(None)
        labelled = table.column(name).is_not(None) & valid  # the first part is quicker, and may have an index
    labelled &= relation.seen
    if time := _newest(relation, newest, labelled):
        return time
    # Otherwise a model that never gets labels would have its whole table scanned at every refresh.
    floor = _first(relation, Period(EARLIEST, newest.start), time_column.indexed, skip=_MOST_ROWS_SEARCHED)
    beyond = last_seen if floor and last_seen and last_seen < floor else None
    return _newest(relation, Period(floor or EARLIEST, newest.start), labelled) or beyond


def _newest(relation: ModelRelation, period: Period, *conditions: Expression) -> datetime | None:
    time_column = relation.time_column
    assert time_column is not None
    time = _first(relation, period, time_column.indexed, *conditions)
    if time and time_column.disorder:
        # Whatever is newer than the last text in the index lies after it in time, so few rows are parsed.
        return _first(relation, Period(time, period.end), time_column.position, *conditions) or time
    return time


def _first(
    relation: ModelRelation,
    period: Period,
    order: Expression,
    *conditions: Expression,
    skip: int | None = None,
) -> datetime | None:
    assert relation.time_column is not None
    name = relation.time_column.name
    query = sa.select(relation.dated.value(name)).select_from(relation.source)
    query = query.where(relation.within([period]), *conditions)
    found = relation.snapshot.fetch(query.order_by(order.desc()).limit(1).offset(skip))
    times = to_instants(plain(found.column(0)), name, relation.model)
    return from_micros(times[0]) if len(times) and times[0] != NO_TIME else None
