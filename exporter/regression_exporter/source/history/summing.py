"""The hourly sums of one period. The database adds them up, unless it cannot tell a row's hour."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from ...data.arrow import from_numpy, plain
from ...data.convert import concat_rows, to_categories
from ...data.dataset import together, whole
from ...data.hourly import (
    LEVEL,
    OF_A_NUMBER,
    POOLED,
    REQUESTS,
    ROWS,
    VERSIONS,
    Aggregate,
    ByLevel,
    HourlySums,
    Sum,
    by_hour,
    by_hour_and_level,
    hourly_terms,
    summed_by,
)
from ...data.periods import HOUR_MICROS, Period, to_micros
from ...data.rows import MADE, MISSING, Categories, Floats, Rows
from ...data.sums import ArrayColumns, usable
from ..databases import Expression
from ..databases.driver import Select
from ..labels import with_missing
from ..pushdown.census import Stratum, any_id_repeats, numbers, take_census
from ..pushdown.population import Population, double
from ..pushdown.sums_query import OVERFLOW, SqlColumns, by_each_level, sum_of_powers
from ..relation import ModelRelation

_NUMBERS_AT_ONCE, _LEVELS_AT_ONCE = 100, 6  # columns in one query
_LARGEST = OVERFLOW**0.5  # any larger value counts as missing, so that no sum overflows
_POWERS = {"n": 0, "sum": 1, "squares": 2}


def sum_hours(relation: ModelRelation, period: Period) -> HourlySums:
    """By a second clock, a row counts only if it was made before its hour's labels were due.

    That hour is not judged any sooner, so no instant of the past gets to see a row from after it.
    """
    model, clocks = relation.model, filter(None, (relation.time_column, relation.made))
    seconds = [clock.parsed_seconds() for clock in clocks]
    known = [one for one in seconds if one is not None]
    cells = (
        _DatabaseCells(relation, period, *known)
        if relation.driver.tells_hours and len(known) == len(seconds)
        else _RowCells(relation, period)
    )
    summed, plans = summed_by(relation.clock, model)
    levels = {name: by_hour_and_level(table, plans[name].most) for name, table in cells.of_levels(plans)}
    parts = [by_hour(cells.of_numbers(names)) for names in _chunks(summed, _NUMBERS_AT_ONCE) or [[]]]
    columns = {name: values for part in parts for name, values in part.numbers.items()}
    shared = model.version and relation.ids and not relation.made and len(levels[VERSIONS]) > len(parts[0])
    columns[REQUESTS] = by_hour(cells.of_requests()).numbers[ROWS] if shared else columns[ROWS]
    return HourlySums(period, Rows(columns, time=parts[0].time), levels)


def _chunks(names: list[str], size: int) -> list[list[str]]:
    return [names[first : first + size] for first in range(0, len(names), size)]


def _sums_of(names: Sequence[str]) -> list[Sum]:
    return [Sum(name, aggregate) for name in names for aggregate in OF_A_NUMBER]


class _DatabaseCells:
    def __init__(
        self, relation: ModelRelation, period: Period, seconds: Expression, made: Expression | None = None
    ) -> None:
        self._relation, self._period, self._clock = relation, period, relation.time_column
        assert self._clock is not None
        # Where the stored clock is half an hour off UTC, its hours must start at half past.
        start = to_micros(period.start)
        self._shift = (start - to_micros(self._clock.instant(start))) % HOUR_MICROS
        # Whole, since not every database partitions by a float.
        hour = sa.cast(sa.func.floor((seconds - self._shift // 10**6) / double(3600)), sa.BigInteger)
        if relation.made and made is not None:
            ahead = relation.made.instant(start) - self._clock.instant(start) - relation.model.label_delay
            shift = round(ahead.total_seconds()) - self._shift // 10**6
            relation = relation.made_by(sa.func.floor((made + shift) / double(3600)))
        self._shares_ids = repeats = any_id_repeats(relation, period)
        if repeats and relation.model.version:  # a shadow shares ids, and need not repeat its own
            repeats = any(stratum.repeats for stratum in take_census(relation, period).values())
        self._population = Population(relation, period, [Stratum((), 0, repeats)], hour=hour)

    def of_numbers(self, names: Sequence[str]) -> Rows:
        relation = self._relation
        rows, columns = self._population.measured(names)
        parsed = (relation.driver.as_number(columns[name], relation.kinds[name]) for name in names)
        each = self._population.computed_once(
            sa.select(*(value.label(f"v{place}") for place, value in enumerate(parsed)), rows.c.hour)
        )
        bounded = (sa.case((sa.func.abs(value) < double(_LARGEST), value)) for value in list(each.c)[:-1])
        values = dict(zip(names, bounded, strict=True))
        sums = _sums_of(names)
        return self._converted(
            self._population.scan(self._added({"hour": each.c.hour}, values, sums)), sums, sums
        )

    def of_requests(self) -> Rows:
        rows, _ = replace(self._population, strata=[Stratum((), 0, self._shares_ids)], preferred=()).measured(
            ()
        )
        return self._converted(self._population.scan(self._added({"hour": rows.c.hour}, {}, ())), (), ())

    def of_levels(self, plans: Mapping[str, ByLevel]) -> Iterator[tuple[str, Rows]]:
        relation = self._relation
        # Levels that are only counted go apart, or they would multiply the cells that have all the sums.
        kinds = ([name for name in plans if bool(plans[name].sums) is summed] for summed in (True, False))
        for names in (chunk for kind in kinds for chunk in _chunks(kind, _LEVELS_AT_ONCE)):
            stored = [relation.model.version if name == VERSIONS else name for name in names]
            rows, columns = self._population.measured(list(dict.fromkeys(filter(None, stored))))
            keys = {"hour": rows.c.hour} | {
                f"level{way}": relation.exactly(name, columns[name]) if name else sa.literal(0)
                for way, name in enumerate(stored)
            }
            sums = list(dict.fromkeys(sum for name in names for sum in plans[name].sums))
            terms = {sum.of: hourly_terms(relation.model)[sum.of].per_row(SqlColumns(rows)) for sum in sums}
            cells = self._added(keys, terms, sums, rows.c.get("weight")).cte()
            added = {"n": "sum"} | {
                f"s{place}": aggregate if aggregate in ("min", "max") else "sum"
                for place, (_, aggregate, _) in enumerate(sums)
            }
            found = self._population.scan(
                by_each_level(cells, "hour", [plans[name].most for name in names], added)
            )
            for way, name in enumerate(names):
                own = found.take(from_numpy(np.flatnonzero(numbers(found["way"]) == way)))
                table = self._converted(own, sums, plans[name].sums)
                table.categories[LEVEL] = self._levels(own, way, stored[way])
                yield name, table

    def _added(
        self,
        keys: Mapping[str, Expression],
        values: Mapping[str, Expression],
        sums: Sequence[Sum],
        weight: Expression | None = None,
    ) -> Select:
        """By the keys: `n`, and the sums, numbered."""
        numbered = {name: value.label(f"v{place}") for place, (name, value) in enumerate(values.items())}
        each = self._relation.driver.computed_once(
            sa.select(
                *(key.label(name) for name, key in keys.items()),
                *numbered.values(),
                *([] if weight is None else [weight]),
            )
        )
        totals = (
            _in_sql(aggregate, each.c[numbered[of].name], each.c.weight if weighted else None).label(
                f"s{place}"
            )
            for place, (of, aggregate, weighted) in enumerate(sums)
        )
        groups = [each.c[name] for name in keys]
        return sa.select(*groups, sa.func.count().label("n"), *totals).group_by(*groups)

    def _converted(self, found: pa.Table, sums: Sequence[Sum], wanted: Sequence[Sum]) -> Rows:
        assert self._clock is not None
        hours, places = np.unique(numbers(found["hour"]), return_inverse=True)
        starts = [to_micros(self._clock.instant(int(hour) * HOUR_MICROS + self._shift)) for hour in hours]
        first, end = map(to_micros, self._period)
        time = (np.array(starts, np.int64) // HOUR_MICROS * HOUR_MICROS).clip(first, end - HOUR_MICROS)
        columns = {sum.name: numbers(found[f"s{sums.index(sum)}"]) for sum in wanted}
        return Rows({ROWS: numbers(found["n"]), **columns}, time=time[places])

    def _levels(self, found: pa.Table, way: int, name: str | None) -> Categories:
        if name is None:
            return Categories(np.full(found.num_rows, MISSING), ())
        column = self._relation.spelt(name, to_categories(plain(found[f"level{way}"]), name))
        codes = np.where(numbers(found["listed"]) == 1, column.codes.astype(np.intp), len(column.levels))
        return Categories.of(codes, (*column.levels, POOLED))


def _in_sql(aggregate: Aggregate, value: Expression, weight: Expression | None) -> Expression:
    if aggregate in _POWERS:
        return sum_of_powers(value, _POWERS[aggregate], weight)
    return sa.Function(aggregate, value)


class _RowCells:
    """Each row as a cell of its own."""

    def __init__(self, relation: ModelRelation, period: Period) -> None:
        self._model = model = relation.model
        rows = relation.read([period]).between(period)
        assert rows.time is not None
        if relation.made:
            due = (rows.time // HOUR_MICROS + 1) * HOUR_MICROS + model.label_delay.total_seconds() * 1e6
            rows = rows.take(np.flatnonzero(rows.numbers[MADE] < due))
        rows = with_missing(rows, model)
        assert rows.time is not None
        edges = [*np.unique(rows.time // HOUR_MICROS, return_index=True)[1], len(rows)]
        hours = [whole(rows.take(slice(*ends)), model).rows for ends in pairwise(edges)]
        self._hours = hours
        self._rows = rows = concat_rows(hours or [rows])
        self._scored = np.flatnonzero(usable(rows, model, model.target, model.prediction))
        self._columns = ArrayColumns(rows, model, self._scored)

    def of_numbers(self, names: Sequence[str]) -> Rows:
        columns = {name: self._rows.numbers[name] for name in names}
        return self._cells(
            {name: np.where(np.abs(one) < _LARGEST, one, np.nan) for name, one in columns.items()},
            _sums_of(names),
        )

    def of_requests(self) -> Rows:
        time = concat_rows([together(hour, self._model, "").rows for hour in self._hours]).time
        assert time is not None
        return Rows({ROWS: np.ones(len(time))}, time=time // HOUR_MICROS * HOUR_MICROS)

    def of_levels(self, plans: Mapping[str, ByLevel]) -> Iterator[tuple[str, Rows]]:
        nothing = Categories(np.full(len(self._rows), MISSING), ())
        for name, (_, sums) in plans.items():
            table = self._cells({of: self._term(of) for of in {sum.of for sum in sums}}, sums)
            stored = self._model.version if name == VERSIONS else name
            table.categories[LEVEL] = self._rows.categories[stored] if stored else nothing
            yield name, table

    def _term(self, name: str) -> Floats:
        values = np.full(len(self._rows), np.nan)
        values[self._scored] = hourly_terms(self._model)[name].per_row(self._columns)
        return values

    def _cells(self, values: Mapping[str, Floats], sums: Sequence[Sum]) -> Rows:
        assert self._rows.time is not None
        columns = {sum.name: _of_one_row(sum.aggregate, values[sum.of]) for sum in sums}
        if weighted := [sum.name for sum in sums if sum.weighted]:
            weight = self._term("weight")
            columns |= {name: columns[name] * weight for name in weighted}
        return Rows(
            {ROWS: np.ones(len(self._rows)), **columns}, time=self._rows.time // HOUR_MICROS * HOUR_MICROS
        )


def _of_one_row(aggregate: Aggregate, values: Floats) -> Floats:
    if aggregate == "n":
        return np.isfinite(values).astype(np.float64)
    return np.square(values.clip(-_LARGEST, _LARGEST)) if aggregate == "squares" else values
