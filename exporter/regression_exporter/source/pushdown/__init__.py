"""For more rows than may be loaded: three scans give a census, exact sums, and a bounded sample."""

from ...data.convert import no_rows
from ...data.dataset import Dataset, check_version_count
from ...data.periods import Period
from ..relation import ModelRelation
from ..strays import counted, of_version, strays_during, with_strays
from .census import Stratum, take_census
from .population import Population
from .sample import draw_samples
from .totals import add_up


class InDatabase:
    def __init__(self, relation: ModelRelation) -> None:
        self.rows_scanned = 0
        """Each pass over a row counts."""
        self._relation = relation
        self._censuses: dict[Period | None, dict[str, Stratum]] = {}

    def by_version(self, period: Period, prediction: str | None = None) -> dict[str, Dataset]:
        versions = self._census(period)
        check_version_count(len(versions), self._relation.model)
        population = Population(self._relation, period, list(versions.values()), prediction)
        datasets = dict(zip(versions, self._datasets(population), strict=True)) if versions else {}
        return with_strays(datasets, strays_during(self._relation, period), self._relation.model, period)

    def whole(self, period: Period | None, version: str | None = None) -> Dataset:
        chosen = [stratum for name, stratum in self._census(period).items() if version in (None, name)]
        relation = self._relation
        strays = of_version(strays_during(relation, period), version) if period else relation.untimed
        if not chosen:
            return counted(Dataset(no_rows(relation.model), period), strays)
        return counted(self._datasets(Population(relation, period, [Stratum.of_all(chosen)]))[0], strays)

    def _census(self, period: Period | None) -> dict[str, Stratum]:
        if period not in self._censuses:
            self._censuses[period] = take_census(self._relation, period)
            self.rows_scanned += _size(self._censuses[period])
        return self._censuses[period]

    def _datasets(self, population: Population) -> list[Dataset]:
        sums = add_up(population)
        samples = draw_samples(population, sums)
        for sample in samples:
            self._relation.require_numbers(sample.rows)
        self.rows_scanned += population.scans * _size(self._census(population.period))
        return [
            Dataset(
                rows,
                population.period,
                totals.counts.duplicate,
                totals,
                worst,
                len(rows) / totals.counts.rows,
            )
            if len(rows) < totals.counts.rows
            else Dataset(rows, population.period, totals.counts.duplicate)
            for (totals, _), (rows, worst) in zip(sums, samples, strict=True)
        ]


def _size(census: dict[str, Stratum]) -> int:
    return sum(stratum.rows for stratum in census.values())
