"""A window's two periods: the fresh one, and the one whose labels have had time to arrive."""

from datetime import datetime, timedelta
from typing import NamedTuple, Self

from ..config import Model
from ..data.convert import no_rows
from ..data.dataset import Dataset, WindowRows, check_version_count
from ..data.periods import Period
from ..data.rows import DEFAULT_VERSION
from .datasets import Datasets


class Window(NamedTuple):
    name: str
    fresh: Period
    quality: Period

    @classmethod
    def ending(cls, name: str, end: datetime, length: timedelta, model: Model) -> Self:
        quality = end - model.label_delay
        return cls(name, Period(end - length, end), Period(quality - length, quality))

    @property
    def periods(self) -> list[Period]:
        """Just one when there is no label delay."""
        return list(dict.fromkeys((self.fresh, self.quality)))

    def by_version(
        self, datasets: Datasets, model: Model, prediction: str | None = None
    ) -> dict[str, WindowRows]:
        """Every version that has rows in either period, or else the default one."""
        found = {period: datasets.by_version(period, prediction) for period in self.periods}
        versions = sorted(set().union(*found.values())) or [DEFAULT_VERSION]
        check_version_count(len(versions), model)
        for period, of_period in found.items():
            of_period |= {name: Dataset(no_rows(model), period) for name in versions if name not in of_period}
        return {name: WindowRows(found[self.fresh][name], found[self.quality][name]) for name in versions}

    def whole(self, datasets: Datasets, version: str | None) -> WindowRows:
        found = {period: datasets.whole(period, version) for period in self.periods}
        return WindowRows(found[self.fresh], found[self.quality])
