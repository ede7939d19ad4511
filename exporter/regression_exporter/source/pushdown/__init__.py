"""For more rows than may be loaded: three scans give a census, exact sums, and a bounded sample."""

from collections import Counter
from collections.abc import Container
from dataclasses import replace

from ...data.convert import no_rows
from ...data.dataset import Dataset
from ...data.levels import OTHER
from ...data.periods import Period
from ..relation import ModelRelation
from ..strays import counted, of_version, strays_during, with_strays
from .census import Stratum, any_id_repeats, take_census
from .population import Population
from .sample import draw_samples
from .totals import add_up


class InDatabase:
    def __init__(self, relation: ModelRelation) -> None:
        self._scanned = 0
        self._narrowed: list[InDatabase] = []
        self._relation = relation
        self._censuses: dict[Period | None, dict[str, Stratum]] = {}

    def version_sizes(self, period: Period) -> Counter[str]:
        return Counter({name: stratum.rows for name, stratum in self._census(period).items()})

    def by_version(
        self, period: Period, named: Container[str], prediction: str | None = None
    ) -> dict[str, Dataset]:
        census = self._census(period)
        versions = {name: stratum for name, stratum in census.items() if name in named}
        if rest := [stratum for name, stratum in census.items() if name not in named]:
            versions[OTHER] = Stratum.of_all(rest)._replace(versions=())
        population = Population(self._relation, period, list(versions.values()), prediction)
        datasets = dict(zip(versions, self._datasets(population), strict=True)) if versions else {}
        return with_strays(datasets, strays_during(self._relation, period), self._relation.model, period)

    def together(self, period: Period, champion: str, prediction: str | None = None) -> Dataset:
        if not (census := self._census(period)):
            return self.whole(period)
        stratum = Stratum.of_all(list(census.values()))._replace(versions=())
        if self._relation.ids and len(census) > 1 and not stratum.repeats:
            stratum = stratum._replace(repeats=any_id_repeats(self._relation, period))
            self._scanned += stratum.rows
        preferred = census[champion].versions if champion in census else ()
        [dataset] = self._datasets(
            Population(self._relation, period, [stratum], prediction, preferred=preferred)
        )
        return counted(dataset, strays_during(self._relation, period).total())

    def without(self, periods: list[Period]) -> "InDatabase":
        if not periods:
            return self
        self._narrowed.append(InDatabase(self._relation.leaving_out(periods)))
        return self._narrowed[-1]

    @property
    def rows_scanned(self) -> int:
        """Each pass over a row counts."""
        return self._scanned + sum(other.rows_scanned for other in self._narrowed)

    def whole(self, period: Period | None, version: str | None = None) -> Dataset:
        chosen = [stratum for name, stratum in self._census(period).items() if version in (None, name)]
        relation = self._relation
        strays = of_version(strays_during(relation, period), version) if period else relation.untimed
        if not chosen:
            return counted(Dataset(no_rows(relation.model), period), strays)
        stratum = Stratum.of_all(chosen)
        stratum = stratum._replace(versions=()) if version is None else stratum
        return counted(self._datasets(Population(relation, period, [stratum]))[0], strays)

    def _census(self, period: Period | None) -> dict[str, Stratum]:
        if period not in self._censuses:
            self._censuses[period] = take_census(self._relation, period)
            self._scanned += _size(self._censuses[period])
        return self._censuses[period]

    def _datasets(self, population: Population) -> list[Dataset]:
        sums = add_up(population)
        samples = draw_samples(population, sums)
        for sample in samples:
            self._relation.require_numbers(sample.rows)
        self._scanned += population.scans * _size(self._census(population.period))
        datasets = []
        for stratum, (totals, *_), (rows, worst) in zip(population.strata, sums, samples, strict=True):
            whole = Dataset(
                rows, population.period, totals.counts.duplicate, repeats_of_one_id=stratum.repeats
            )
            share = len(rows) / max(totals.counts.rows, 1)
            sampled = len(rows) < totals.counts.rows
            datasets.append(
                replace(whole, totals=totals, worst=worst, sampled_ratio=share) if sampled else whole
            )
        return datasets


def _size(census: dict[str, Stratum]) -> int:
    return sum(stratum.rows for stratum in census.values())
