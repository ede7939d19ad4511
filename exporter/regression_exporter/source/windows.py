"""A window's two periods: the fresh one, and the quality one, whose labels have had time to arrive."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple, Protocol, Self

from ..config import ALL, Model
from ..data.convert import no_rows
from ..data.dataset import Dataset, WindowRows, named_versions
from ..data.periods import Period
from ..data.rows import DEFAULT_VERSION


class Span(NamedTuple):
    """The rows whose time, in that column, lies in the period."""

    column: str
    period: Period


class Datasets(Protocol):
    """Cuts rows by one time column. A period of None is all the rows of a held-out reference."""

    def version_sizes(self, period: Period) -> Counter[str]: ...

    def by_version(
        self, period: Period, named: Container[str], prediction: str | None = None
    ) -> dict[str, Dataset]:
        """Each version that has rows, or their pool. `prediction` is scored in place of the model's own."""

    def together(self, period: Period, champion: str, prediction: str | None = None) -> Dataset:
        """All versions, where an id that several have counts once: as the champion's."""

    def without(self, periods: list[Period]) -> "Datasets": ...

    def whole(self, period: Period | None, version: str | None = None) -> Dataset:
        """All versions together, or just one."""


Loaded = Mapping[str, Datasets]
"""By time column."""


class Window(NamedTuple):
    fresh: Span
    quality: Span

    @classmethod
    def ending(cls, end: datetime, length: timedelta, model: Model) -> Self:
        labelled_until = end - model.label_delay
        return cls(
            Span(model.timestamp, Period(end - length, end)),
            Span(model.quality_clock, Period(labelled_until - length, labelled_until)),
        )

    @property
    def spans(self) -> list[Span]:
        """The distinct spans: just one where there is one clock and no label delay."""
        return list(dict.fromkeys(self))

    def by_version(
        self, loaded: Loaded, model: Model, prediction: str | None = None
    ) -> dict[str, WindowRows]:
        """Every version that has rows in either span, or else the default one."""
        sizes = (loaded[span.column].version_sizes(span.period) for span in self.spans)
        named = named_versions(sum(sizes, Counter()), model)
        found = {span: loaded[span.column].by_version(span.period, named, prediction) for span in self.spans}
        versions = sorted(set().union(*found.values())) or [DEFAULT_VERSION]
        for span, datasets in found.items():
            datasets |= {name: Dataset(no_rows(model), span.period) for name in set(versions) - set(datasets)}
        return {name: WindowRows(found[self.fresh][name], found[self.quality][name]) for name in versions}

    def with_all(
        self, versions: dict[str, WindowRows], loaded: Loaded, champion: str, prediction: str | None = None
    ) -> dict[str, WindowRows]:
        """The versions, and ALL of them together."""
        if len(versions) == 1:
            return versions | dict.fromkeys([ALL], *versions.values())
        found = {span: loaded[span.column].together(span.period, champion, prediction) for span in self.spans}
        return versions | {ALL: WindowRows(found[self.fresh], found[self.quality])}

    def whole(self, loaded: Loaded, version: str | None, left_out: Sequence[Period] = ()) -> WindowRows:
        found = {
            span: loaded[span.column].without(list(left_out)).whole(span.period, version)
            for span in self.spans
        }
        return WindowRows(found[self.fresh], found[self.quality])
