"""The sums that every measure is a function of. NumPy or the database may supply them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..cached import cached
from ..measures import MEASURES, SEGMENT_TERMS
from ..moments import NAN, Moments, ratio
from .rows import Floats


@dataclass(frozen=True)
class Errors:
    """The errors of some scored rows. Each measure is an attribute, such as `mae`."""

    terms: Mapping[str, Moments] = field(default_factory=dict)

    def __getattr__(self, key: str) -> float:
        if key not in MEASURES:
            raise AttributeError(f"there is no measure {key!r}")
        return self[key]

    def __getitem__(self, key: str) -> float:
        return MEASURES[key].formula(*map(self.term, MEASURES[key].terms))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *MEASURES]

    def term(self, name: str) -> Moments:
        return self.terms.get(name, Moments())

    def rows_behind(self, key: str) -> int:
        """The rows for which that measure is defined."""
        return min(self.term(name).size for name in MEASURES[key].terms)

    @property
    def rows(self) -> int:
        return self.term("error").size

    @property
    def zero_actual_rows(self) -> int:
        return self.rows - self.term("relative").size


class ArrayColumns:
    """The `Columns` that terms are written for, as arrays."""

    prediction: Floats
    actual: Floats
    error: Floats
    abs, square, sqrt = np.abs, np.square, np.sqrt

    def divide(self, numerator: Floats, denominator: Floats) -> Floats:
        return numerator / np.where(denominator == 0, np.nan, denominator)

    def log1p(self, value: Floats) -> Floats:
        logarithm: Floats = np.log1p(np.where(value > -1, value, np.nan))
        return logarithm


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
    sums: Floats
    """By level, then by each of SEGMENT_TERMS: its count, its sum and its sum of squares."""

    @cached
    def positions(self) -> dict[str | None, int]:
        return {level: position for position, level in enumerate(self.levels)}

    @property
    def scored_rows(self) -> Floats:
        return self.sums[:, SEGMENT_TERMS.index("error"), 0]

    def term(self, position: int, name: str) -> Moments:
        return Moments.from_sums(*self.sums[position, SEGMENT_TERMS.index(name)].tolist())

    def pooled(self, positions: Sequence[int]) -> tuple[int, Errors]:
        """The rows and the errors of the levels at these positions together."""
        sums = self.sums[positions].sum(axis=0).tolist()
        terms = {name: Moments.from_sums(*term) for name, term in zip(SEGMENT_TERMS, sums, strict=True)}
        return int(self.rows[positions].sum()), Errors(terms)


@dataclass(frozen=True, eq=False)
class Totals:
    """All that stays exact when only a sample of the rows is read."""

    counts: Counts
    errors: Errors
    segments: dict[str, SegmentTable]
