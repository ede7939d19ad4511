"""A period's rows as a subquery: labelled, without repeats, and with their errors."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa
import sqlalchemy as sa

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
    """Has `stratum` (its number), `version` and `hour`; `p` and `y`, NULL unless finite; `error`, NULL unless
    both are; and `unlabelled` and `unpredicted`, which are 0 or 1."""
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

    def measured(self, names: Sequence[str]) -> Measured:
        rows = self._parsed(names)
        kept: Expression = sa.true()
        if any(stratum.repeats for stratum in self.strata):
            rows, kept = self._ranked(rows)
        carried = [rows.c[f"c{place}"] for place in range(len(names))]
        measures = [
            rows.c[name] for name in ("stratum", "version", "hour", "p", "y", "unlabelled", "unpredicted")
        ]
        error = (rows.c.p - rows.c.y).label("error")
        source = self.computed_once(sa.select(*carried, *measures, error).where(kept))
        return Measured(source, dict(zip(names, source.c, strict=False)))

    def _parsed(self, names: Sequence[str]) -> sa.CTE:
        relation, model = self.relation, self.relation.model
        prediction = self.prediction or model.prediction
        repeats = any(stratum.repeats for stratum in self.strata)
        deciding = [*relation.ids, *model.segments, model.prediction] if repeats else []
        joined = relation.joined(
            self.period, [*names, *deciding, model.version, prediction, model.target], self.hour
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
        return self.computed_once(sa.select(*labelled).select_from(joined.source).where(wanted))

    def _ranked(self, rows: sa.CTE) -> tuple[sa.CTE, Expression]:
        """Of an id's rows the latest stays; of those, the one with the greatest actual, then prediction."""
        ids, order = ([column for column in rows.c if column.name.startswith(of)] for of in ("id", "order"))
        apart = [rows.c.hour, rows.c.version] if self.preferred is None else [rows.c.hour]
        place = sa.func.row_number().over(
            partition_by=[*ids, *apart], order_by=[value.desc() for value in order]
        )
        ranked = sa.select(rows, place.label("place")).cte()
        return ranked, sa.or_(ranked.c.place == 1, *(ranked.c[id.name].is_(None) for id in ids))

    def computed_once(self, query: Select) -> sa.CTE:
        return self.relation.driver.computed_once(query)
