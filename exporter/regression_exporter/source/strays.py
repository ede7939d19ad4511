"""Rows whose time cannot be read, and how many of them may belong to a period.

A stray that shows a time in another form or unit belongs where that time lies. One that shows none, such as
a blank or 0, belongs with the rows among which it is stored; where the order of storage is unknown, it may
belong anywhere.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import sqlalchemy as sa

from ..config import Model
from ..data.arrow import level_name, plain
from ..data.convert import no_rows, to_categories
from ..data.dataset import Dataset
from ..data.periods import EARLIEST, Period, to_micros
from ..data.rows import DEFAULT_VERSION
from ..data.timestamps import EPOCH_SECONDS, UNITS, guess_times
from .databases import Expression
from .databases.driver import Select
from .relation import ModelRelation

ByVersion = Counter[str]
_ANY_VERSION = ""
_MOST_GROUPS = 30_000  # more than the hours of three years


class _Dated(NamedTuple):
    """Strays of one hour or less, and their first and last time in microseconds."""

    version: str
    rows: int
    first: int
    last: int

    def rows_in(self, period: Period) -> int:
        start, end = map(to_micros, period)
        overlap = min(self.last + 1, end) - max(self.first, start)
        return math.ceil(self.rows * max(overlap, 0) / (self.last + 1 - self.first))


@dataclass(frozen=True)
class Strays:
    """The strays that may belong to some periods."""

    dated: list[_Dated] = field(default_factory=list)
    undated: ByVersion = field(default_factory=Counter)
    misread: int = 0
    """Rows that the database took for timed, and that were loaded only to be dropped."""

    def during(self, period: Period, relation: Callable[[], ModelRelation]) -> ByVersion:
        """Those of one of the periods. Only undated ones make it ask the database."""
        counts = Counter({_ANY_VERSION: self.misread})
        for group in self.dated:
            counts[group.version] += group.rows_in(period)
        if self.undated and (near := _stored_near(relation(), period)) is not None:
            return counts + _tally(relation(), [period], near).undated
        return counts + self.undated


def find_strays(relation: ModelRelation, periods: Sequence[Period]) -> Strays:
    """The strays of these periods, which have just been read or are left in the database."""
    suspect = relation.time_column.strays(periods) if relation.time_column else None
    found = _tally(relation, periods) if suspect is not None and relation.dated.has(suspect) else Strays()
    return replace(found, misread=relation.misread)


def strays_during(relation: ModelRelation, period: Period) -> ByVersion:
    return find_strays(relation, [period]).during(period, lambda: relation)


def with_strays(
    datasets: dict[str, Dataset], strays: ByVersion, model: Model, period: Period
) -> dict[str, Dataset]:
    """Each version's dataset with its strays. Those of a version that has no row count against all."""
    if not strays:
        return datasets
    datasets = datasets or {strays.most_common(1)[0][0] or DEFAULT_VERSION: Dataset(no_rows(model), period)}
    homeless = sum(rows for version, rows in strays.items() if version not in datasets)
    return {version: counted(data, strays[version] + homeless) for version, data in datasets.items()}


def of_version(strays: ByVersion, version: str | None) -> int:
    """How many may be that version's, or any version's."""
    return strays.total() if version is None else strays[version] + strays[_ANY_VERSION]


def counted(dataset: Dataset, strays: int) -> Dataset:
    """The dataset with that many unreadable times."""
    if not strays:
        return dataset
    totals = dataset.totals
    totals = totals and replace(totals, counts=totals.counts._replace(unreadable_time=strays))
    return replace(dataset, totals=totals, unreadable_times=strays)


def _tally(relation: ModelRelation, periods: Sequence[Period], *conditions: Expression) -> Strays:
    model, found = relation.model, relation.snapshot.fetch(_query(relation, periods, *conditions))
    versions = [DEFAULT_VERSION] * found.num_rows
    if model.version and "version" in found.column_names:
        column = relation.spelt(model.version, to_categories(plain(found["version"]), model.version))
        versions = [(*column.levels, "")[code] or DEFAULT_VERSION for code in column.codes]
    groups = found.to_pylist()
    ends = [(level_name(group["first_text"]), level_name(group["last_text"])) for group in groups]
    times = guess_times({text for pair in ends for text in pair}, model.timezone)
    dated: list[_Dated] = []
    undated = Counter({_ANY_VERSION: int(groups[0]["total"]) if groups else 0})
    for version, group, (first, last) in zip(versions, groups, ends, strict=True):
        rows, spans = int(group["n"]), list(zip(times[first], times[last], strict=False))
        if group["first_second"] is not None:
            spans = [(round(group["first_second"] * 1e6), round(group["last_second"] * 1e6))]
        dated += [_Dated(version, rows, *sorted(span)) for span in spans]
        undated.update({version: 0 if spans else rows})
        undated[_ANY_VERSION] -= rows  # what is left lies beyond the limit on groups
    return Strays([group for group in dated if any(map(group.rows_in, periods))], +undated)


def _query(relation: ModelRelation, periods: Sequence[Period], *conditions: Expression) -> Select:
    """The strays in groups: epochs by their minute, and text by what precedes its minutes."""
    driver, table, model, time_column = relation.driver, relation.dated, relation.model, relation.time_column
    assert time_column is not None
    version = model.version if table is relation.table else None
    suspect = time_column.strays(periods)
    suspect = sa.false() if suspect is None else suspect
    written = driver.as_text(time_column.column)
    # Most of an old import is dropped here, before it is parsed or grouped.
    years = range(periods[0].start.year, periods[-1].end.year + 1)
    decades = range(years[-1] // 10, 198, -1)
    of_another_year = sa.and_(
        sa.or_(*(written.like(f"%{decade}%") for decade in decades), sa.false()),
        *(written.not_like(f"%{year}%") for year in years),
        time_column.number.is_(None),
    )
    columns = [written.label("written"), time_column.number.label("number")]
    columns += [table.value(version).label("version")] if version else []
    query = sa.select(*columns).select_from(table.source).where(*conditions, ~of_another_year, suspect)
    strays = driver.computed_once(query)
    text, number = strays.c.written, strays.c.number

    least, most = EPOCH_SECONDS
    seconds = sa.case(*((number.between(least * unit, most * unit), number / float(unit)) for unit in UNITS))
    during = (seconds.between(start.timestamp(), end.timestamp()) for start, end in periods)
    wanted = sa.or_(seconds.is_(None), *during)
    keys: list[Expression] = [
        sa.func.floor(seconds / 60.0).label("minute"),
        sa.case((seconds.is_(None), driver.before_colon(text))).label("stem"),
        sa.case((sa.func.upper(text).like("%PM%"), 1), else_=0).label("afternoon"),
    ]
    if version:
        keys += [strays.c.version, relation.exactly(version, strays.c.version).label("spelling")]
    rows = sa.select(*keys, text, seconds.label("seconds")).where(wanted).subquery()
    return (
        sa.select(
            *([rows.c.version] if version else []),
            sa.func.count().label("n"),
            sa.func.sum(sa.func.count()).over().label("total"),
            sa.func.min(rows.c.written).label("first_text"),
            sa.func.max(rows.c.written).label("last_text"),
            sa.func.min(rows.c.seconds).label("first_second"),
            sa.func.max(rows.c.seconds).label("last_second"),
        )
        .group_by(*list(rows.c)[: len(keys)])
        .limit(_MOST_GROUPS)
    )


def _stored_near(relation: ModelRelation, period: Period) -> Expression | None:
    """Whether a row is stored among the period's rows, or between them and the rows next in time."""
    table, time_column = relation.dated, relation.time_column
    assert time_column is not None
    place = table.storage_order()
    if (
        place is None
        and table is relation.table
        and [relation.kinds[name] for name in relation.ids] == ["integer"]
    ):
        place = table.column(relation.ids[0])
    if place is None:
        return None

    def one(value: Expression, period: Period, *order: Expression) -> Expression:
        query = sa.select(value).select_from(table.source).where(relation.within([period]))
        return query.order_by(*order).limit(1).correlate(None).scalar_subquery()

    start, end = period
    before = one(place, Period(EARLIEST, start), time_column.indexed.desc())
    after = one(place, Period(end, end + (end - start)), time_column.indexed)
    return sa.and_(
        sa.or_(sa.func.coalesce(place > before, sa.true()), place > one(sa.func.min(place), period)),
        sa.or_(sa.func.coalesce(place < after, sa.true()), place < one(sa.func.max(place), period)),
    )
