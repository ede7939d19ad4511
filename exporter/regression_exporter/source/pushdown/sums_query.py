"""One scan that sums the rows of each stratum in several ways: by size of error, and by each segment."""

from collections.abc import Mapping, Sequence
from typing import Literal

import sqlalchemy as sa

from ... import limits
from ..databases import Expression
from ..databases.driver import Select
from .population import Population, double

OVERFLOW = 1e290
"""No square is greater."""
_BANDS_PER_E_FOLD = 6  # so that all floats fall into fewer than limits.SEGMENT_LEVELS bands

Centres = Mapping[str, Sequence[float]]
"""For each term, what is subtracted from it in each stratum."""
_Sums = dict[str, tuple[Literal["sum", "min", "max"], Expression]]
"""Each sum of a cell, after how those of several cells are combined."""


class SqlColumns:
    """The `Columns` that terms are written for, as SQL. A row that is not scored is NULL in each."""

    def __init__(self, rows: sa.CTE) -> None:
        self.error, self.prediction, self.actual = rows.c["error", "prediction", "actual"]
        self.baseline, self.weight = (rows.c.get(name, sa.null()) for name in ("baseline", "weight"))

    def number(self, value: float) -> Expression:
        return double(value)

    def abs(self, value: Expression) -> Expression:
        return sa.func.abs(value)

    def square(self, value: Expression) -> Expression:
        return squared(value)

    def power(self, value: Expression, exponent: int) -> Expression:
        return sa.func.power(value, exponent)

    def sqrt(self, value: Expression) -> Expression:
        return sa.func.sqrt(value)

    def divide(self, numerator: Expression, denominator: Expression) -> Expression:
        return numerator.op("/")(sa.func.nullif(denominator, 0))

    def log1p(self, value: Expression) -> Expression:
        # Near 0, adding 1 would lose the digits; two terms of the series keep them.
        logarithm, series = sa.func.ln(1 + value), value * (1 - value * double(0.5))
        return sa.case(
            (value >= double(1e-5), logarithm),
            (value <= double(-1e-5), sa.case((value > -1, logarithm))),
            (self.abs(value) > double(1e-140), series),
            (value.is_not(None), double(0)),  # so that no square underflows
        )

    def at_most(self, value: Expression, bound: Expression) -> Expression:
        return sa.case((value <= bound, double(1)), (value > bound, double(0)))


def sums_query(population: Population, segments: Sequence[str], centres: Centres) -> Select:
    """`way` is 0 for a band of errors, and from 1 on for a segment, whose level is in `level<way>`."""
    cells, sums = _cells(population, segments, centres)
    ways = [limits.SEGMENT_LEVELS] * (len(segments) + 1)
    combined = {name: how for name, (how, _) in sums.items()}
    return by_each_level(cells, "stratum", ways, combined, sizes=("n", "absolute_actual_sum"))


def by_each_level(
    cells: sa.CTE, group: str, most: Sequence[int], sums: Mapping[str, str], sizes: Sequence[str] = ("n",)
) -> Select:
    """Each group's cells, combined by `level0`, then by `level1` and so on: `way` says by which.

    The `most` levels with the greatest `sizes` are `listed`, and the rest are one row. `sums` names each
    column's aggregate function.
    """

    def added(source: sa.CTE, *keys: Expression) -> Select:
        totals = (getattr(sa.func, how)(source.c[name]).label(name) for name, how in sums.items())
        return sa.select(*keys, *totals).group_by(*keys)

    # Not every database has GROUPING SETS. Each cell is repeated instead, with all its levels but one hidden.
    names = [f"level{way}" for way in range(len(most))]
    ways = sa.union_all(*(sa.select(sa.literal(way).label("way")) for way in range(len(names)))).cte()
    shown = [sa.case((ways.c.way == way, cells.c[name])).label(name) for way, name in enumerate(names)]
    spread = sa.select(cells.c[group], ways.c.way, *shown, *cells.c[tuple(sums)])
    repeated = spread.select_from(cells.join(ways, sa.true())).cte()
    groups = added(repeated, *repeated.c[group, "way", *names]).cte()

    largest = (sa.func.coalesce(groups.c[name], 0).desc() for name in sizes)
    place = sa.func.row_number().over(
        partition_by=[groups.c[group], groups.c.way], order_by=[*largest, *groups.c[tuple(names)]]
    )
    ranked = sa.select(groups, place.label("place")).cte()
    listed = ranked.c.place <= sa.case(dict(enumerate(most)), value=ranked.c.way)
    pooled = sa.select(
        *ranked.c[group, "way", *sums],
        sa.case((listed, 1), else_=0).label("listed"),
        *(sa.case((listed, ranked.c[name])).label(name) for name in names),
    ).cte()
    return added(pooled, *pooled.c[group, "way", "listed", *names])


def _cells(population: Population, segments: Sequence[str], centres: Centres) -> tuple[sa.CTE, _Sums]:
    """A row for each combination of band and levels that occurs."""
    rows, columns = population.measured(segments)
    absolute = sa.func.abs(rows.c.error)
    band = sa.func.floor(sa.func.ln(sa.func.nullif(absolute, 0)) * _BANDS_PER_E_FOLD)
    levels = [band, *(population.relation.exactly(name, column) for name, column in columns.items())]
    terms = population.relation.model.terms
    each = population.computed_once(
        sa.select(
            rows.c.stratum,
            *(level.label(f"level{way}") for way, level in enumerate(levels)),
            *(term.per_row(SqlColumns(rows)).label(name) for name, term in terms.items()),
            *rows.c["y", "unlabelled", "unpredicted"],
        )
    )
    sums: _Sums = {
        "n": ("sum", sa.func.count()),
        "labelled": ("sum", sa.func.count(each.c.y)),
        "unlabelled": ("sum", sa.func.sum(each.c.unlabelled)),
        "unpredicted": ("sum", sa.func.sum(each.c.unpredicted)),
    }
    weight = each.c.get("weight")
    for name, (_, spread) in terms.items():
        term = each.c[name]
        centred = term - population.per_stratum(each, centres[name]) if any(centres[name]) else term
        sums[f"{name}_n"] = "sum", sa.func.count(term)
        sums[f"{name}_sum"] = "sum", sum_of_powers(centred, 1, weight)
        if weight is not None:
            sums[f"{name}_weight"] = "sum", sum_of_powers(term, 0, weight)
        if spread:
            sums[f"{name}_squares"] = "sum", sum_of_powers(centred, 2, weight)
            sums |= {f"{name}_min": ("min", sa.func.min(term)), f"{name}_max": ("max", sa.func.max(term))}
    keys = list(each.c)[: len(levels) + 1]
    totals = (total.label(name) for name, (_, total) in sums.items())
    return sa.select(*keys, *totals).group_by(*keys).cte(), sums


def sum_of_powers(value: Expression, power: int, weight: Expression | None) -> Expression:
    """Over the rows that have a value: the sum of that power of it, times the weight if there is one."""
    if power == 0:
        return sa.func.count(value) if weight is None else sa.func.sum(sa.case((value.is_not(None), weight)))
    if weight is None:
        return sa.func.sum(value if power == 1 else squared(value))
    return sa.func.sum(
        _bounded(weight * value if power == 1 else weight * value * value, value, OVERFLOW / limits.WEIGHT)
    )


def squared(value: Expression) -> Expression:
    return _bounded(value * value, value, OVERFLOW)


def _bounded(product: Expression, value: Expression, room: float) -> Expression:
    """The product, unless the value's square exceeds `room` or is next to nothing.

    Some databases fail the whole query on an overflow, or even an underflow.
    """
    size = sa.func.abs(value)
    return sa.case(
        (size > double(room**0.5), double(OVERFLOW)),
        (size > double(1e-5 / room**0.5), product),
        (size >= 0, double(0)),
    )
