"""A period's rows as a subquery: labelled, without repeats, and with their errors."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa
import sqlalchemy as sa

from ... import limits
from ...data.arrow import concat_tables
from ...data.periods import Period
from ..databases import Expression
from ..databases.driver import Select
from ..memory import bounded, most_bytes
from ..relation import ModelRelation
from .census import Stratum, version_key


def double(value: float) -> Expression:
    """Without an exponent, most databases would read a decimal."""
    return sa.literal_column(f"({value:.17e})", sa.Double)


def one_if(condition: Expression) -> Expression:
    return sa.case((condition, 1), else_=0)


class Measured(NamedTuple):
    source: sa.CTE
    """Has `stratum` (its number), `version` and `hour`; `y`, NULL unless finite; `unlabelled` and
    `unpredicted`, which are 0 or 1; and the `Columns` of terms, which are NULL unless the row is scored."""
    columns: dict[str, Expression]
    """Those that were asked for, as they are stored."""


@dataclass
class Population:
    relation: ModelRelation
    period: Period | None
    strata: Sequence[Stratum]
    prediction: str | None = None
    """A column to score in place of the model's own."""
    hour: Expression | None = None
    """Each row's hour, for sums in which an id counts once within each."""
    preferred: Sequence[str] | None = None
    """If given, an id counts once across versions, and a row of these spellings of one comes first."""
    scans: int = 0

    def scan(self, query: Select) -> pa.Table:
        self.scans += 1
        batches, most = self.relation.snapshot.batches(query), most_bytes(self.relation.model)
        return concat_tables(list(bounded(batches, lambda batch: batch.nbytes, most)))

    def per_stratum(self, rows: sa.CTE, values: Sequence[float]) -> Expression:
        if len(set(values)) == 1:
            return double(values[0])
        return sa.case(dict(enumerate(map(double, values))), value=rows.c.stratum)

    def measured(self, names: Sequence[str], *, used_once: bool = False) -> Measured:
        """Where each value is `used_once`, the database need not set it aside."""
        stage = sa.Select.cte if used_once else self.computed_once
        repeats = any(stratum.repeats for stratum in self.strata)
        rows = self._without_repeats(names) if repeats else stage(self._parsed(names))
        carried: list[Expression] = [rows.c[f"c{place}"] for place in range(len(names))]
        carried += rows.c["stratum", "version", "hour", "y", "unlabelled", "unpredicted"]
        error: Expression = rows.c.p - rows.c.y
        scored = rows.c.p.is_not(None) & rows.c.y.is_not(None)
        values: dict[str, Expression] = {"prediction": rows.c.p, "actual": rows.c.y}
        if "baseline" in rows.c:
            values["baseline"] = rows.c.baseline
        if "weight" in rows.c:
            valid = rows.c.weight.between(0, double(limits.WEIGHT))
            error, scored = sa.case((valid, error)), scored & valid
            # So that no product underflows, for which some databases fail the whole query.
            values["weight"] = sa.case(
                (rows.c.weight > double(1 / limits.WEIGHT), rows.c.weight), else_=double(0)
            )
        of_scored = (sa.case((scored, value)).label(name) for name, value in values.items())
        source = stage(sa.select(*carried, *of_scored, error.label("error")))
        return Measured(source, dict(zip(names, source.c, strict=False)))

    def _parsed(self, names: Sequence[str]) -> Select:
        relation, model = self.relation, self.relation.model
        prediction = self.prediction or model.prediction
        repeats = any(stratum.repeats for stratum in self.strata)
        deciding = [*relation.ids, *model.segments, model.prediction] if repeats else []
        optional = {"baseline": model.baseline, "weight": model.weight}
        joined = relation.joined(
            self.period,
            [*names, *deciding, model.version, prediction, model.target, *optional.values()],
            self.hour,
        )

        def stored(name: str | None) -> Expression:
            return joined.columns[name] if name else sa.cast(sa.null(), sa.Double)

        def finite(name: str | None) -> Expression:
            return relation.driver.finite_number(stored(name), relation.kinds.get(name or "", "float"))

        columns = {f"c{place}": stored(name) for place, name in enumerate(names)} | {
            "stratum": sa.literal(0),
            "version": sa.literal(0),
            "hour": joined.hour,
            "p": finite(prediction),
            "y": finite(model.target),
            "unlabelled": one_if(stored(model.target).is_(None)),
            "unpredicted": one_if(stored(prediction).is_(None) & stored(model.target).is_not(None)),
        }
        columns |= {role: finite(name) for role, name in optional.items() if name}
        wanted: Expression = sa.true()
        if (key := version_key(relation, joined)) is not None:
            matches = [key.in_(one.versions) if one.versions else key.is_not(None) for one in self.strata]
            columns |= {"stratum": sa.case(*zip(matches, range(len(matches)), strict=True)), "version": key}
            wanted = sa.or_(*matches)
        if repeats:
            order = [one_if(columns["version"].in_(self.preferred))] if self.preferred else []
            order += [joined.position]
            order += [
                sa.func.coalesce(finite(name), double(-sys.float_info.max))
                for name in (model.target, model.prediction)
            ]
            order += [relation.exactly(name, stored(name)) for name in model.segments]
            columns |= {f"order{place}": value for place, value in enumerate(order)}
            columns |= {
                f"id{at}": relation.exactly(name, stored(name)) for at, name in enumerate(relation.ids)
            }
        labelled = (value.label(name) for name, value in columns.items())
        return sa.select(*labelled).select_from(joined.source).where(wanted)

    def _without_repeats(self, names: Sequence[str]) -> sa.CTE:
        """Ranking sorts whole rows. So among many, the ids that repeat are found first, and ranked alone."""
        if sum(stratum.rows for stratum in self.strata) <= limits.RANKED_ROWS:
            return self._latest(self.computed_once(self._parsed(names))).cte()
        self.scans += 2
        ids, single, repeated = (self._parsed(wanted).subquery() for wanted in ((), names, names))

        def hashed(rows: sa.Subquery) -> Expression:
            return self.relation.driver.uniform_hash(self._key(rows))

        named = (id.is_not(None) for id in _starting(ids, "id"))
        hashes = sa.select(hashed(ids).label("hash")).where(*named).subquery()
        twins = sa.select(hashes.c.hash).group_by(hashes.c.hash).having(sa.func.count() > 1).cte()
        return sa.union_all(
            sa.select(single)
            .outerjoin_from(single, twins, twins.c.hash == hashed(single))
            .where(twins.c.hash.is_(None)),
            self._latest(
                sa.select(repeated).join_from(repeated, twins, twins.c.hash == hashed(repeated)).cte()
            ),
        ).cte()

    def _key(self, rows: sa.FromClause) -> list[Expression]:
        """What the rows of one prediction share."""
        return [*_starting(rows, "id"), rows.c.hour, *([rows.c.version] if self.preferred is None else [])]

    def _latest(self, rows: sa.CTE) -> Select:
        """Of an id's rows the latest stays; of those, the one with the greatest actual, then prediction."""
        order = [value.desc() for value in _starting(rows, "order")]
        place = sa.func.row_number().over(partition_by=self._key(rows), order_by=order)
        ranked = sa.select(rows, place.label("place")).cte()
        kept = sa.or_(ranked.c.place == 1, *(id.is_(None) for id in _starting(ranked, "id")))
        return sa.select(*list(ranked.c)[:-1]).where(kept)

    def computed_once(self, query: Select) -> sa.CTE:
        return self.relation.driver.computed_once(query)


def _starting(rows: sa.FromClause, prefix: str) -> list[Expression]:
    return [column for column in rows.c if column.name.startswith(prefix)]
