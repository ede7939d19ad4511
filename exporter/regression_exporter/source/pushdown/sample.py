"""One scan for each stratum's worst rows, and for a uniform sample: the rows with the least hashes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from ... import limits
from ...data.rows import Floats, Mask, Rows
from ..databases import Expression
from ..databases.driver import Select
from .census import numbers
from .population import Measured, Population, one_if
from .totals import Sums

_SPARE_DEVIATIONS = 3  # so that one scan in a thousand finds too few candidates by chance
_MOST_DESIGN_EFFECT = 1.2
_MOST_HASHED_COLUMNS = 100  # functions take only so many arguments


class Sample(NamedTuple):
    rows: Rows
    worst: Rows


def draw_samples(population: Population, sums: Sequence[Sums]) -> list[Sample]:
    relation, model = population.relation, population.relation.model
    size, names = min(model.max_rows, limits.SAMPLE_ROWS), relation.names
    # Identical rows have one hash, so they come all together or not at all. Numbering them takes a sort of
    # the whole period, so it is done only once a sample has shown the need.
    for numbered in (False, True):
        found = population.scan(_query(population, sums, size, numbered=numbered))
        stratum, draws = numbers(found["stratum"]), numbers(found["draw"])
        sampled, worst = (numbers(found[name]) == 1 for name in ("sampled", "worst"))
        if all(
            totals.counts.rows <= size or _is_even(draws[sampled & (stratum == place)], size)
            for place, (totals, _) in enumerate(sums)
        ):
            break
    rows = relation.to_rows(found.select(range(len(names))).rename_columns(names))
    if population.prediction and model.prediction:
        rows = rows.with_numbers(model.prediction, rows.numbers[population.prediction])

    def picked(wanted: Mask, place: int) -> Rows:
        return rows.take(np.flatnonzero(wanted & (stratum == place))).timed().in_order()

    return [Sample(picked(sampled, place), picked(worst, place)) for place in range(len(sums))]


def _is_even(draws: Floats, size: int) -> bool:
    """Rows that always come together show as repeated hashes, or by leaving the sample short."""
    _, together = np.unique(draws, return_counts=True)
    return len(draws) == size and bool(np.square(together).sum() <= _MOST_DESIGN_EFFECT * size)


def _query(population: Population, sums: Sequence[Sums], size: int, *, numbered: bool) -> Select:
    measured = population.measured(population.relation.names)
    source, stored = measured.source, list(measured.columns.values())
    draw = _draw(population, measured)
    if numbered:
        twin = sa.func.row_number().over(partition_by=[source.c.stratum, draw])
        draw = population.relation.driver.uniform_hash([draw, twin])
    absolute = sa.func.coalesce(sa.func.abs(source.c.error), -1).label("absolute")
    rows = population.computed_once(sa.select(*stored, source.c.stratum, absolute, draw.label("draw")))

    # Only the few rows that may make it are sorted.
    candidates = size + _SPARE_DEVIATIONS * (math.sqrt(size) + 1)
    shares = [candidates / max(totals.counts.rows, 1) for totals, _ in sums]
    floors = [worst_from for _, worst_from in sums]

    def chosen(eligible: Expression, most: int, *order: Expression) -> Expression:
        place = sa.func.row_number().over(partition_by=rows.c.stratum, order_by=order)
        return one_if(eligible & (place <= most))

    lucky = rows.c.draw <= population.per_stratum(rows, shares)
    bad = rows.c.absolute >= population.per_stratum(rows, floors)
    sampled = chosen(lucky, size, rows.c.draw).label("sampled")
    worst = chosen(bad, limits.WORST_ROWS, rows.c.absolute.desc(), rows.c.draw).label("worst")
    ranked = sa.select(rows, sampled, worst).where(lucky | bad).cte()
    return sa.select(ranked).where((ranked.c.sampled == 1) | (ranked.c.worst == 1))


def _draw(population: Population, measured: Measured) -> Expression:
    """By the id alone where a stratum is one version, so that versions that score the same ids share them."""
    relation, columns = population.relation, measured.columns
    uniform_hash = relation.driver.uniform_hash
    # Not by the label, or a row would enter or leave the sample when its label arrives.
    content = [column for name, column in columns.items() if name != relation.model.target]
    by_content = uniform_hash(content[:_MOST_HASHED_COLUMNS] or list(columns.values()))
    if not (ids := [columns[name] for name in relation.ids]):
        return by_content
    mixed = any(len(set(stratum.versions)) > 1 for stratum in population.strata)
    by_id = uniform_hash([*ids, measured.source.c.version] if mixed else ids)
    return sa.case((sa.or_(*(id.is_(None) for id in ids)), by_content), else_=by_id)
