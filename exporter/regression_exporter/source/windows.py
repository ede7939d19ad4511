"""A window's two periods: the fresh one, and the one whose labels have had time to arrive."""

from datetime import datetime, timedelta
from typing import NamedTuple, Self

from ..config import Model
from ..rows import DEFAULT_VERSION, Period
from ..stats.dataset import Dataset, Observations, check_version_count
from .convert import no_rows
from .datasets import Datasets


class Window(NamedTuple):
    name: str
    fresh: Period
    matured: Period

    @classmethod
    def ending(cls, name: str, end: datetime, length: timedelta, model: Model) -> Self:
        matured = end - model.label_delay
        return cls(name, Period(end - length, end), Period(matured - length, matured))

    @property
    def periods(self) -> list[Period]:
        """Just one when there is no label delay."""
        return list(dict.fromkeys((self.fresh, self.matured)))

    def by_version(
        self, datasets: Datasets, model: Model, prediction: str | None = None
    ) -> dict[str, Observations]:
        """Every version that has rows in either period, or else the default one."""
        found = {period: datasets.by_version(period, prediction) for period in self.periods}
        versions = sorted(set().union(*found.values())) or [DEFAULT_VERSION]
        check_version_count(len(versions), model)
        for period, of_period in found.items():
            of_period |= {name: Dataset(no_rows(model), period) for name in versions if name not in of_period}
        return {name: Observations(found[self.fresh][name], found[self.matured][name]) for name in versions}

    def whole(self, datasets: Datasets, version: str | None) -> Observations:
        found = {period: datasets.whole(period, version) for period in self.periods}
        return Observations(found[self.fresh], found[self.matured])
