"""What the search for causes looks at: a bounded sample of each side's errors, sorted into slots."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ....cached import cached
from ....config import Settings
from ....data.arrays import spread_sample
from ....data.levels import MOST_LEVELS
from ....data.rows import Categories, Floats, Integers, Mask, Rows
from ...quality.scored import Scored
from ...reference import PreparedReference
from .contrast import Split
from .slices import Axis, LevelAxis, NumberAxis

_WIDE_ROWS, _CELLS = 5_000, 2_500_000
_SEARCH_ROWS = 20_000
_CAP = 0.99  # errors are capped at this quantile, so that no few rows make a slice stand out


def bounded_sample(positions: Integers, most: int, settings: Settings) -> Integers:
    """At most `most` of them, and fewer for a wide model."""
    width = len(settings.roles) + len(settings.segments)
    return positions[spread_sample(len(positions), min(most, max(_WIDE_ROWS, _CELLS // width)))]


class Part(NamedTuple):
    """A condition, as a run of its axis's slots."""

    axis: Axis
    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class Slotted:
    signed_error: Floats
    slots: dict[Axis, Integers]
    density: float
    """The share of its side's scored rows that were drawn."""
    in_time_order: bool

    def __len__(self) -> int:
        return len(self.signed_error)

    def holds(self, parts: Sequence[Part]) -> Mask:
        held: Mask = np.logical_and.reduce(
            [(self.slots[axis] >= start) & (self.slots[axis] < stop) for axis, start, stop in parts]
        )
        return held

    def where(self, mask: Mask, axes: Iterable[Axis]) -> Self:
        kept = np.flatnonzero(mask)
        slots = {axis: self.slots[axis][kept] for axis in axes}
        return replace(self, signed_error=self.signed_error[kept], slots=slots)

    @cached
    def errors(self) -> Floats:
        """The roots of the absolute errors, capped. An exact 0 is taken as rounded down from a small one."""
        roots = np.sqrt(np.abs(self.signed_error))
        wrong = np.sort(roots[roots > 0])
        least, cap = (wrong[0] / 2, wrong[int(_CAP * (len(wrong) - 1))]) if len(wrong) else (1e-30, 1e-30)
        capped: Floats = roots.clip(least, cap)
        return capped

    def split(self, inside: Mask) -> Split:
        held = self.errors[inside]
        return Split.of(np.array([float(len(held))]), np.array([held.sum()]), self.errors)

    def splits(self, start: Integers, stop: Integers, axes: Sequence[Axis]) -> Split:
        """For runs of slots, numbered on from one axis to the next."""
        totals = [np.zeros((2, 1))]
        for axis in axes:
            slots = self.slots[axis].astype(np.intp)
            totals.append(np.array([np.bincount(slots, of, axis.size) for of in (None, self.errors)]))
        rows, sums = np.concatenate(totals, axis=1).cumsum(axis=1)
        return Split.of(rows[stop] - rows[start], sums[stop] - sums[start], self.errors)


def samples(scored: Scored, scored_rows: int, reference: PreparedReference) -> tuple[Slotted, Slotted]:
    """The reference alone places the cut points, so that they stay put while the window moves."""
    reference_rows, before = reference.remember(_of_reference)
    rows, now = _drawn(scored, scored_rows, reference.settings)
    levels = [
        LevelAxis.of(name, rows.categories[name])
        for name in reference_rows.categories
        if not _like_an_id(scored.rows.categories[name])
    ]
    return _slotted(now, rows, [*levels, *before.slots]), _slotted(before, reference_rows, levels)


def _drawn(side: Scored, size: int, settings: Settings) -> tuple[Rows, Slotted]:
    kept = bounded_sample(np.arange(len(side)), _SEARCH_ROWS, settings)
    positions = kept if isinstance(side.selection, slice) else side.selection[kept]
    rows = Rows(side.rows.numbers, side.rows.categories).take(positions)
    return rows, Slotted(side.error[kept], {}, len(kept) / size, side.rows.time is not None)


def _of_reference(reference: PreparedReference) -> tuple[Rows, Slotted]:
    settings = reference.settings
    rows, sample = _drawn(reference.scored, reference.summary.errors.rows, settings)
    axes = [NumberAxis.of(name, rows.numbers[name]) for name in settings.features.numeric]
    named = {
        name: rows.categories[name]
        for name in (*settings.features.categorical, *settings.segments)
        if not _like_an_id(reference.scored.rows.categories[name])
    }
    return Rows({}, named), _slotted(sample, rows, axes)


def _slotted(sample: Slotted, rows: Rows, axes: Sequence[Axis]) -> Slotted:
    return replace(sample, slots=sample.slots | {axis: axis.slots(rows) for axis in axes})


def _like_an_id(values: Categories) -> bool:
    return len(values.levels) > MOST_LEVELS and int(np.count_nonzero(values.counts())) > MOST_LEVELS
