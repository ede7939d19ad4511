"""A model's hourly sums: all that its history needs to know, at a fraction of the size of its rows."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple, Self

import numpy as np

from .. import limits
from ..config import Model, Settings
from ..measures import Term
from .convert import concat_rows, without_unused_levels
from .dataset import Freshness
from .periods import DAY, HOUR, HOUR_MICROS, Period, from_micros, to_micros
from .rows import Categories, Floats, Integers, Rows

_USUAL_LAG = timedelta(hours=4)  # of a table that a job loads, where the config does not say
ROWS, LEVEL = "rows", "level"
REQUESTS = "requests"
"""The rows, where an id that versions share counts once: a shadow is no traffic."""
POOLED = "\0pooled"
"""The level that stands for an hour's smaller ones."""
VERSIONS = "\0versions"
"""The key of the sums by version, which a model with no `version` column has too."""

Aggregate = Literal["n", "sum", "squares", "min", "max"]
OF_A_NUMBER: tuple[Aggregate, ...] = ("n", "sum", "squares", "min", "max")


class Sum(NamedTuple):
    of: str
    """A column or a term."""
    aggregate: Aggregate
    weighted: bool = False
    """Whether each row counts for its weight, so that `n` is the sum of those."""

    @property
    def name(self) -> str:
        return f"{self.of}.{'weighted.' * self.weighted}{self.aggregate}"


class ByLevel(NamedTuple):
    most: int
    """How many of an hour's largest levels are kept apart."""
    sums: tuple[Sum, ...] = ()


def floor_to(unit: timedelta, instant: datetime) -> datetime:
    """The start of the instant's hour or day, in UTC."""
    return instant - (instant - from_micros(0)) % unit


def hour_number(instant: datetime) -> int:
    return to_micros(instant) // HOUR_MICROS


def history_end(model: Model, freshness: Freshness) -> datetime:
    """Where the last whole hour before the instant ends. Rows that are not due yet are not missed."""
    at, newest, _ = freshness
    if newest and (model.window_end == "newest_row" or at - newest <= (model.expect_every or _USUAL_LAG)):
        return floor_to(HOUR, min(at, newest + HOUR))
    return floor_to(HOUR, at)


def summed_numbers(settings: Settings) -> list[str]:
    return [name for name in settings.roles if name not in settings.features.categorical]


def hourly_terms(settings: Settings) -> dict[str, Term]:
    """Segments are compared by the roots of their errors, so that no few rows decide."""
    return settings.terms | {"root": Term(lambda c: c.sqrt(c.abs(c.error)))}


def sums_of_term(term: str, settings: Settings) -> tuple[Sum, Sum, Sum, Sum]:
    """What `Moments.from_sums` takes."""
    weighted = settings.weight is not None
    return (
        Sum(term, "n"),
        Sum(term, "sum", weighted),
        Sum(term, "squares", weighted),
        Sum(term, "n", weighted),
    )


def summed_levels(settings: Settings) -> dict[str, ByLevel]:
    """The columns that are summed by level. Versions have the terms of each measure with a limit."""
    measures = (settings.measures[key] for key in settings.thresholds.limits())
    limited = (term for measure in measures if measure.is_made_of(settings.terms) for term in measure.terms)
    of_limits = (sum for term in ("error", "absolute", *limited) for sum in sums_of_term(term, settings))
    # What is new is judged without weights, since a few heavy rows would sway a short stretch.
    watched = Sum("error", "sum"), Sum("absolute", "sum"), Sum("error", "min"), Sum("error", "max")
    of_versions = tuple(dict.fromkeys((*of_limits, *watched)))
    of_segments = (Sum("error", "n"), *(Sum(term, "sum") for term in ("error", "absolute", "root")))
    return (
        {VERSIONS: ByLevel(limits.VERSIONS, of_versions if settings.scores else ())}
        | dict.fromkeys(settings.features.categorical, ByLevel(limits.HISTORY_LEVELS))
        | dict.fromkeys(settings.segments, ByLevel(limits.SEGMENTS, of_segments if settings.scores else ()))
    )


def summed_by(clock: str, model: Model) -> tuple[list[str], dict[str, ByLevel]]:
    """The numbers and levels that go by that time column. A second clock has all that needs labels."""
    numbers, levels = summed_numbers(model), summed_levels(model)
    if len(model.clocks) == 1:
        return numbers, levels
    if clock == model.timestamp:
        counted = {name: ByLevel(plan.most) for name, plan in levels.items()}
        return [name for name in numbers if name != model.target], counted
    return [model.target or ""], {name: levels[name] for name in (VERSIONS, *model.segments)}


def by_hour(cells: Rows) -> Rows:
    """The cells of each hour combined. A cell is the sums of any rows of one hour, and has it as its time."""
    assert cells.time is not None
    return _combined(cells, cells.time)


def by_hour_and_level(cells: Rows, most: int) -> Rows:
    """The same for cells with a LEVEL. All but an hour's `most` largest are POOLED."""

    def combined(cells: Rows) -> Rows:
        assert cells.time is not None
        column = cells.categories[LEVEL]
        return _combined(cells, cells.time // HOUR_MICROS * (len(column.levels) + 1) + column.codes + 1)

    cells = combined(cells)
    assert cells.time is not None
    codes, levels = cells.categories[LEVEL].codes, (*cells.categories[LEVEL].levels, POOLED)
    pooled = codes == levels.index(POOLED)
    order = np.lexsort([-cells.numbers[ROWS], pooled, cells.time])
    pooled[order[np.arange(len(order)) - cells.time.searchsorted(cells.time) >= most]] = True
    column = Categories.of(np.where(pooled, len(levels) - 1, codes.astype(np.intp)), levels)
    return without_unused_levels(combined(Rows(cells.numbers, {LEVEL: column}, cells.time)))


def _combined(cells: Rows, keys: Integers) -> Rows:
    order = np.argsort(keys, kind="stable")
    starts = np.unique(keys[order], return_index=True)[1]

    def combined(name: str, values: Floats) -> Floats:
        if end := {"min": np.fmin, "max": np.fmax}.get(name.rpartition(".")[2]):
            return end.reduceat(values[order], starts)
        return np.add.reduceat(np.where(np.isnan(values), 0, values)[order], starts)

    firsts = cells.take(order[starts])
    return Rows(
        {name: combined(name, one) for name, one in cells.numbers.items()}, firsts.categories, firsts.time
    )


@dataclass(frozen=True, eq=False)
class HourlySums:
    """Each table has the hour as its time, and a row only where the model has some."""

    period: Period
    numbers: Rows
    """For each hour: ROWS, REQUESTS, and each numeric column's sums, named like `km.sum`."""
    levels: dict[str, Rows]
    """By column, for each hour and LEVEL: ROWS, and its sums."""
    second: Self | None = None
    """The sums by `quality_timestamp`, if the model has one."""

    @property
    def quality(self) -> Self:
        """The sums that have the errors and the target."""
        return self.second or self

    def between(self, start: datetime, end: datetime) -> Self:
        period = Period(start, max(start, end))
        levels = {name: table.between(period) for name, table in self.levels.items()}
        second = self.second and self.second.between(start, end)
        return type(self)(period, self.numbers.between(period), levels, second)

    def updated(self, newer: Self) -> Self:
        """These sums with some hours replaced or added. The two periods must touch."""
        start, end = min(self.period.start, newer.period.start), max(self.period.end, newer.period.end)
        parts = self.between(start, newer.period.start), newer, self.between(newer.period.end, end)
        levels = {name: concat_rows([part.levels[name] for part in parts]) for name in self.levels}
        return type(self)(
            Period(start, end),
            concat_rows([part.numbers for part in parts]),
            {name: without_unused_levels(table) for name, table in levels.items()},
            self.second and self.second.updated(newer.quality),
        )

    def reach(self, end: datetime, history: timedelta) -> datetime:
        """Where the history that ends there starts: later than `history` says, for very many rows."""
        today = floor_to(DAY, end)
        earlier = self.numbers.between(Period(today - history, today))
        assert earlier.time is not None
        too_many = earlier.time[np.cumsum(earlier.numbers[ROWS][::-1])[::-1] > limits.HISTORY_ROWS]
        start = floor_to(DAY, from_micros(too_many[-1])) + DAY if len(too_many) else today - history
        return floor_to(HOUR, max(today - history, min(start, today - limits.HISTORY_FEWEST_DAYS * DAY)))
