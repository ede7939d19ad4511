"""Which versions a period holds, and whether any id repeats. It reads no other column."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Self

import pyarrow as pa
import sqlalchemy as sa

from ... import limits
from ...data.arrow import plain
from ...data.convert import to_categories, to_numbers
from ...data.levels import OTHER
from ...data.periods import Period
from ...data.rows import DEFAULT_VERSION, Floats
from ..databases import Expression
from ..databases.driver import Select
from ..relation import Joined, ModelRelation


class Stratum(NamedTuple):
    """Rows that are summed and sampled together."""

    versions: tuple[str, ...]
    """As `version_key` spells them. None of them stands for all that no earlier stratum holds."""
    rows: int
    """With the repeats."""
    repeats: int
    """Those of the commonest id."""

    @classmethod
    def of_all(cls, parts: Sequence[Self]) -> Self:
        return cls(
            tuple(key for part in parts for key in part.versions),
            sum(part.rows for part in parts),
            max(part.repeats for part in parts),
        )


def version_key(relation: ModelRelation, joined: Joined) -> Expression | None:
    """Text that tells versions apart, whatever their type. None where there is no such column."""
    if (version := joined.columns.get(relation.model.version or "")) is None:
        return None
    driver = relation.driver
    return sa.func.coalesce(sa.func.nullif(driver.exactly(driver.as_text(version)), ""), DEFAULT_VERSION)


def any_id_repeats(relation: ModelRelation, period: Period) -> bool:
    """Within a version or across versions. Asking costs far less than ranking the rows in case one does."""
    if not relation.ids:
        return False
    found = relation.snapshot.fetch(_query(relation, period, None, quick=len(relation.ids) == 1))
    return bool((numbers(found["most"]) > 1).any())


def take_census(relation: ModelRelation, period: Period | None) -> dict[str, Stratum]:
    """By the version's name, in order."""
    version = relation.model.version or ""
    quick = len(relation.ids) == 1
    found = relation.snapshot.fetch(_query(relation, period, version, quick=quick))
    if quick and (numbers(found["most"]) > 1).any():
        found = relation.snapshot.fetch(_query(relation, period, version, quick=False))
    names: list[str | None] = [None] * found.num_rows
    keys = names
    if "spelling" in found.column_names:
        keys, names = found["spelling"].to_pylist(), levels(relation, version, found["stored"])
    parts = defaultdict(list)
    for key, name, rows, most in zip(keys, names, numbers(found["n"]), numbers(found["most"]), strict=True):
        if rows > 0:
            pooled = key is None and "spelling" in found.column_names
            stratum = Stratum((key or DEFAULT_VERSION,), int(rows), max(int(most) - 1, 0))
            parts[OTHER if pooled else name or DEFAULT_VERSION].append(stratum)
    census = {name: Stratum.of_all(parts[name]) for name in sorted(parts)}
    # An id may occur once with a NULL version and once with an empty one, which is the same version.
    return {
        name: stratum._replace(repeats=stratum.repeats or 1)
        if relation.ids and len(parts[name]) > 1
        else stratum
        for name, stratum in census.items()
    }


def _query(relation: ModelRelation, period: Period | None, version: str | None, *, quick: bool) -> Select:
    """A `quick` one tells only whether an id repeats: its `most` may be too large."""
    joined = relation.joined(period, [version, *relation.ids])
    versions = []
    if version and (key := version_key(relation, joined)) is not None:
        versions = [key.label("spelling"), joined.columns[version].label("stored")]
    ids = [
        relation.exactly(name, joined.columns[name]).label(f"id{at}") for at, name in enumerate(relation.ids)
    ]
    rows = sa.select(*versions, *ids, sa.literal(1).label("one")).select_from(joined.source).cte()
    groups = [rows.c[column.name] for column in (*versions, *ids)]
    named = sa.and_(sa.true(), *(rows.c[id.name].is_not(None) for id in ids))
    copies: Expression = sa.func.sum(sa.case((named, 1), else_=0)) if ids else sa.literal(1)
    if quick:
        id = groups.pop()
        copies = sa.func.count(id) - sa.func.count(id.distinct()) + 1
    counted = sa.select(*groups[: len(versions)], sa.func.count().label("n"), copies.label("copies"))
    each = counted.select_from(rows).group_by(*groups).cte()
    groups = [each.c[column.name] for column in versions]
    query = sa.select(*groups, sa.func.sum(each.c.n).label("n"), sa.func.max(each.c.copies).label("most"))
    if not groups:
        return query
    # The smallest of very many versions come as one row with no name.
    sized = query.group_by(*groups).cte()
    ranked = sa.select(
        sized, sa.func.row_number().over(order_by=[sized.c.n.desc(), sized.c.spelling]).label("place")
    ).cte()
    shown = [
        sa.case((ranked.c.place <= limits.CENSUS_VERSIONS, ranked.c[one.name])).label(one.name)
        for one in versions
    ]
    named_rows = sa.select(*shown, ranked.c.n, ranked.c.most).cte()
    groups = [named_rows.c[column.name] for column in versions]
    totals = sa.func.sum(named_rows.c.n).label("n"), sa.func.max(named_rows.c.most).label("most")
    return sa.select(*groups, *totals).group_by(*groups)


def numbers(column: pa.ChunkedArray) -> Floats:
    return to_numbers(plain(column), "a sum")


def levels(relation: ModelRelation, name: str, column: pa.ChunkedArray) -> list[str | None]:
    """Values of the column `name`, spelt as they would be had its rows been loaded."""
    found = relation.spelt(name, to_categories(plain(column), name))
    spellings = (*found.levels, None)
    return [spellings[code] for code in found.codes]
