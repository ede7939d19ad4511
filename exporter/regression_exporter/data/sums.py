"""The sums that every measure is a function of. NumPy or the database may supply them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import and_
from typing import NamedTuple

import numpy as np

from .. import limits
from ..cached import cached
from ..config import Settings
from ..measures import MEASURES, Measure, tolerance_measure
from ..moments import NAN, Moments, ratio
from .rows import Floats, Mask, Rows, Selection

MANY_ZEROS = 0.1  # of the actuals


@dataclass(frozen=True)
class Errors:
    """The errors of some scored rows. Each measure is an item, and a built-in one also an attribute."""

    terms: Mapping[str, Moments] = field(default_factory=dict)
    unsummed: Mapping[str, float] = field(default_factory=dict)
    """The measures that have no terms, from the rows at hand."""

    def __getattr__(self, key: str) -> float:
        if key not in MEASURES:
            raise AttributeError(f"there is no measure {key!r}")
        return self[key]

    def __getitem__(self, key: str) -> float:
        if (measure := MEASURES.get(key)) and measure.terms:
            return measure.formula(*map(self.term, measure.terms))
        if measure or key in self.unsummed:
            return self.unsummed.get(key, NAN)
        return self.terms[tolerance_measure(key).terms[0]].mean

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *MEASURES]

    def term(self, name: str) -> Moments:
        return self.terms.get(name, Moments())

    def rows_behind(self, measure: Measure) -> int:
        """The rows for which that measure is defined."""
        return min((self.term(name).size for name in measure.terms), default=self.rows)

    @property
    def rows(self) -> int:
        return self.term("error").size

    @property
    def weight(self) -> float:
        return self.term("error").weight

    @property
    def unevenness(self) -> float:
        """How many times weights widen a mean's variance: Kish's factor, or more if heavy rows err more."""
        if not self.term("weight").weight:
            return 1.0
        where_wrong = ratio(self.term("weighted_square").mean, self.mse)
        return ratio(np.fmax(self.term("weight").mean, where_wrong) * self.rows, self.weight)

    @property
    def zero_actual_rows(self) -> int:
        return self.rows - self.term("relative").size

    @property
    def has_many_zeros(self) -> bool:
        """Whether MAPE leaves out so many rows that it misleads."""
        return self.zero_actual_rows > MANY_ZEROS * self.rows


def column_or_null(rows: Rows, name: str | None) -> Floats:
    return np.full(len(rows), np.nan) if name is None else rows.numbers[name]


def usable(rows: Rows, settings: Settings, *columns: str | None) -> Mask:
    """The rows that have a finite value in each column, and a valid weight."""
    mask: Mask = reduce(and_, (np.isfinite(column_or_null(rows, name)) for name in columns))
    if settings.weight:
        mask &= (rows.numbers[settings.weight] >= 0) & (rows.numbers[settings.weight] <= limits.WEIGHT)
    return mask


class ArrayColumns:
    """The `Columns` that terms are written for, as arrays of the selected rows, which must be scored."""

    abs, square, power, sqrt, number = np.abs, np.square, np.power, np.sqrt, float

    def __init__(self, rows: Rows, settings: Settings, selection: Selection) -> None:
        self.actual = column_or_null(rows, settings.target)[selection]
        self.prediction = column_or_null(rows, settings.prediction)[selection]
        self.error = self.prediction - self.actual
        self.weight = rows.numbers[settings.weight][selection] if settings.weight else None
        baseline = rows.numbers[settings.baseline][selection] if settings.baseline else NAN
        self.baseline = np.where(np.isfinite(baseline), baseline, NAN)

    def at_most(self, value: Floats, bound: Floats | float) -> Floats:
        return (value <= bound).astype(np.float64)

    def divide(self, numerator: Floats, denominator: Floats) -> Floats:
        return numerator / np.where(denominator == 0, np.nan, denominator)

    def log1p(self, value: Floats) -> Floats:
        logarithm: Floats = np.log1p(np.where(value > -1, value, np.nan))
        return logarithm


EXCLUSIONS = ("duplicate", "unlabelled", "missing_prediction", "invalid", "unreadable_time")
"""The fields of `Counts` that say why rows are not scored."""


class Counts(NamedTuple):
    """A period's rows. Each is scored, or else the first of unlabelled, missing prediction and invalid."""

    rows: int = 0
    """Repeats removed."""
    labelled: int = 0
    """With a finite actual."""
    duplicate: int = 0
    unlabelled: int = 0
    missing_prediction: int = 0
    invalid: int = 0
    unreadable_time: int = 0
    """Not among `rows`: those that may belong to the period, but whose time cannot be read."""

    @property
    def label_coverage(self) -> float:
        return ratio(self.labelled, self.rows)


class CountsByLabel(Counts):
    """Those of a period that is cut by the labels' own time, and so holds no row that awaits its label."""

    @property
    def label_coverage(self) -> float:
        return NAN


@dataclass(frozen=True, eq=False)
class SegmentTable:
    """Plain sums for each level of a column, and lastly for all the levels that are not listed."""

    levels: Sequence[str | None]
    """Sorted; None, for NULL, comes first."""
    rows: Floats
    terms: tuple[str, ...]
    sums: Floats
    """By level, then by term: what `Moments.from_sums` takes."""

    @cached
    def positions(self) -> dict[str | None, int]:
        return {level: position for position, level in enumerate(self.levels)}

    @property
    def scored_rows(self) -> Floats:
        return self.sums[:, self.terms.index("error"), 0]

    def totals(self, term: str) -> Floats:
        """The term's weighted sum in each level."""
        return self.sums[:, self.terms.index(term), 1]

    def term(self, position: int, name: str) -> Moments:
        return Moments.from_sums(*self.sums[position, self.terms.index(name)].tolist())

    def pooled(self, positions: Sequence[int]) -> tuple[int, Errors]:
        """The rows and the errors of the levels at these positions together."""
        sums = self.sums[positions].sum(axis=0).tolist()
        terms = {name: Moments.from_sums(*term) for name, term in zip(self.terms, sums, strict=True)}
        return int(self.rows[positions].sum()), Errors(terms)


@dataclass(frozen=True, eq=False)
class Totals:
    """All that stays exact when only a sample of the rows is read."""

    counts: Counts
    errors: Errors
    segments: dict[str, SegmentTable]
