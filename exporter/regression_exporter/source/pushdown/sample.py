"""One scan for each stratum's worst rows, and for a uniform sample: the rows with the least hashes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from ... import limits
from ...config import Model
from ...data.rows import Floats, Integers, Mask, Rows
from ..databases import Expression
from ..databases.driver import Select
from ..memory import row_bytes
from .census import numbers
from .population import Measured, Population, double, one_if
from .sums_query import OVERFLOW
from .totals import Sums

_SPARE_DEVIATIONS = 3  # so that one scan in a thousand finds too few candidates by chance
_MOST_DESIGN_EFFECT = 1.2
_MOST_SURPLUS = 1.1  # so many candidates cost less to send than the database would spend on sorting them
_MOST_HASHED_COLUMNS = 100  # functions take only so many arguments
_LEEWAY = 1e-9  # not every database reads a literal as the nearest float


class Sample(NamedTuple):
    rows: Rows
    worst: Rows


class _Bar(NamedTuple):
    """The least absolute error of the worst rows. Those that tie with it need a small enough draw too."""

    least: float
    tied_until: float
    draw: float


def draw_samples(population: Population, sums: Sequence[Sums]) -> list[Sample]:
    relation, model = population.relation, population.relation.model
    size, names = _size(model, len(sums)), relation.names
    candidates = size + _SPARE_DEVIATIONS * (math.sqrt(size) + 1)
    shares = [candidates / max(totals.counts.rows, 1) for totals, *_ in sums]
    # Identical rows have one hash, so they come all together or not at all. Numbering them takes a sort of
    # the whole period, so it is done only once a sample has shown the need.
    for numbered in (False, True):
        bars = _bars(population, sums, numbered=numbered)
        query, most = _query(population, sums, bars, shares, size, numbered=numbered)
        found = population.scan(query.limit(most))
        stratum, draws, absolute = (numbers(found[name]) for name in ("stratum", "draw", "absolute"))
        sampled = [
            _least(size, (stratum == place) & (draws <= share), draws) for place, share in enumerate(shares)
        ]
        if found.num_rows < most and all(
            totals.counts.rows <= size or _is_even(draws[chosen], size)
            for chosen, (totals, *_) in zip(sampled, sums, strict=True)
        ):
            break
    rows = relation.to_rows(found.select(range(len(names))).rename_columns(names))
    if population.prediction and model.prediction:
        rows = rows.with_numbers(model.prediction, rows.numbers[population.prediction])

    def picked(chosen: Integers) -> Rows:
        return rows.take(chosen).timed().in_order()

    worst = [
        _least(limits.WORST_ROWS, (stratum == at) & (absolute >= 0), -absolute, draws)
        for at in range(len(sums))
    ]
    return list(map(Sample, map(picked, sampled), map(picked, worst)))


def _least(count: int, among: Mask, *order: Floats) -> Integers:
    places = np.flatnonzero(among)
    return places[np.lexsort([key[places] for key in reversed(order)])[:count]]


def _size(model: Model, strata: int) -> int:
    """The rows in each stratum's sample. Wide rows share a number of bytes; ordinary ones always fit."""
    room = max(limits.SAMPLE_BYTES // strata, limits.SAMPLE_ROWS * limits.ROW_BYTES)
    return min(model.max_rows, limits.SAMPLE_ROWS, room // row_bytes(model))


def _is_even(draws: Floats, size: int) -> bool:
    """Rows that always come together show as repeated hashes, or by leaving the sample short."""
    _, together = np.unique(draws, return_counts=True)
    return len(draws) == size and bool(np.square(together).sum() <= _MOST_DESIGN_EFFECT * size)


def _drawn(population: Population, *, numbered: bool, with_columns: bool) -> sa.CTE:
    """Each row's stratum, absolute error and draw, after its own columns if they are wanted."""
    measured = population.measured(population.relation.names, used_once=True)
    source, stored = measured.source, list(measured.columns.values()) if with_columns else []
    draw = _draw(population, measured)
    if numbered:
        twin = sa.func.row_number().over(
            partition_by=[source.c.stratum, sa.cast(sa.func.floor(draw * double(2**52)), sa.BigInteger)]
        )
        draw = population.relation.driver.uniform_hash([draw, twin])
    absolute = sa.func.coalesce(sa.func.abs(source.c.error), -1).label("absolute")
    # Left open to the planner, so that it fetches the columns of just the rows that pass.
    return sa.select(*stored, source.c.stratum, absolute, draw.label("draw")).cte()


def _bars(population: Population, sums: Sequence[Sums], *, numbered: bool) -> list[_Bar]:
    """What each stratum's worst rows must reach.

    Where errors tie or crowd near the largest, the sums leave too many wide rows for the database to sort.
    One more scan then ranks them without their columns.
    """
    bars = [_Bar(one.worst_from, one.worst_from, 1.0) for one in sums]
    width = row_bytes(population.relation.model)
    if width <= limits.ROW_BYTES or sum(one.worst_among for one in sums) * width <= limits.SAMPLE_BYTES:
        return bars
    rows = _drawn(population, numbered=numbered, with_columns=False)
    rank = sa.func.row_number().over(
        partition_by=rows.c.stratum, order_by=[rows.c.absolute.desc(), rows.c.draw]
    )
    ranked = sa.select(rows, rank.label("place")).where(_reaches(population, rows, bars)).cte()
    found = population.scan(sa.select(ranked).where(ranked.c.place <= limits.WORST_ROWS))
    stratum, absolute, draws = (numbers(found[name]) for name in ("stratum", "absolute", "draw"))
    for place in np.unique(stratum).astype(int):
        own = stratum == place
        least = min(absolute[own].min(), OVERFLOW)
        luck = draws[own & (absolute <= least * (1 + 2 * _LEEWAY))].max(initial=0)
        bars[place] = _Bar(least * (1 - _LEEWAY), least * (1 + _LEEWAY), luck + _LEEWAY)
    return bars


def _reaches(population: Population, rows: sa.CTE, bars: Sequence[_Bar]) -> Expression:
    least, tied_until, draw = (population.per_stratum(rows, part) for part in zip(*bars, strict=True))
    return (rows.c.absolute >= least) & ((rows.c.absolute > tied_until) | (rows.c.draw <= draw))


def _query(
    population: Population,
    sums: Sequence[Sums],
    bars: Sequence[_Bar],
    shares: Sequence[float],
    size: int,
    *,
    numbered: bool,
) -> tuple[Select, int]:
    """The rows that may make it, and a number of them that only identical rows can reach."""
    rows = _drawn(population, numbered=numbered, with_columns=True)
    lucky, bad = rows.c.draw <= population.per_stratum(rows, shares), _reaches(population, rows, bars)
    needed = len(sums) * (size + limits.WORST_ROWS)
    candidates = sum(
        one.worst_among + min(share, 1) * one.totals.counts.rows
        for one, share in zip(sums, shares, strict=True)
    )
    most = 2 * needed
    if not numbered and candidates <= _MOST_SURPLUS * needed:
        return sa.select(rows).where(lucky | bad), most

    def place(*order: Expression) -> Expression:
        return sa.func.row_number().over(partition_by=rows.c.stratum, order_by=order)

    wanted = (place(rows.c.draw) <= size) | (place(rows.c.absolute.desc(), rows.c.draw) <= limits.WORST_ROWS)
    ranked = sa.select(rows, one_if(wanted).label("wanted")).where(lucky | bad).cte()
    return sa.select(ranked).where(ranked.c.wanted == 1), most


def _draw(population: Population, measured: Measured) -> Expression:
    """By the id alone where a stratum is one version, so that versions that score the same ids share them."""
    relation, columns = population.relation, measured.columns
    uniform_hash = relation.driver.uniform_hash
    # Not by the label, or a row would enter or leave the sample when its label arrives.
    content = [column for name, column in columns.items() if name != relation.model.target]
    by_content = uniform_hash(content[:_MOST_HASHED_COLUMNS] or list(columns.values()))
    if not (ids := [relation.exactly(name, columns[name]) for name in relation.ids]):
        return by_content
    mixed = any(len(set(stratum.versions)) != 1 for stratum in population.strata)
    mixed = mixed and relation.model.version in columns
    whole = [relation.kinds[name] for name in relation.ids] == ["integer"]
    ids = [sa.type_coerce(ids[0], sa.BigInteger)] if whole else ids  # which may have a quicker hash
    by_id = uniform_hash([*ids, measured.source.c.version] if mixed else ids)
    return sa.case((sa.or_(*(id.is_(None) for id in ids)), by_content), else_=by_id)
