"""The search for the one slice that stands out most, on samples of the window and the reference."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ...rows import Floats, Integers, Mask, Rows, Selection
from .contrast import Split, grew, worsened
from .slices import Axis, Slice, members

_CAP = 0.98  # errors are capped at this quantile, so that no few rows make a slice stand out
_ANCHORS = 3  # the best conditions, each of which is tried with a second
_PAIRED_COLUMNS = 20

Contrast = Callable[[Split, Split], Floats]


@dataclass(frozen=True, eq=False)
class Sample:
    rows: Rows
    absolute_error: Floats
    slots: dict[Axis, Integers]

    def take(self, kept: Integers) -> Self:
        slots = {axis: values[kept] for axis, values in self.slots.items()}
        return type(self)(self.rows.take(kept), self.absolute_error[kept], slots)

    @cached_property
    def errors(self) -> Floats:
        """Capped, and above 0."""
        wrong = self.absolute_error[self.absolute_error > 0]
        cap = np.quantile(wrong, _CAP, method="lower") if len(wrong) else 0.0
        capped: Floats = np.minimum(self.absolute_error, cap) + max(cap * 1e-3, 1e-30)
        return capped

    def split(self, inside: Mask, among: Mask | slice = slice(None)) -> Split:
        errors = self.errors[among]
        held = errors[inside[among]]
        return Split.of(np.array([float(len(held))]), np.array([held.sum()]), errors)

    def splits(self, axes: Sequence[Axis], start: Integers, stop: Integers, within: Slice) -> Split:
        """For runs of slots, numbered through all the axes."""
        kept: Selection = np.flatnonzero(members(within, self.rows)) if within else slice(None)
        errors = self.errors[kept]
        rows, sums = [np.zeros(1)], [np.zeros(1)]
        for axis in axes:
            slots = self.slots[axis][kept].astype(np.intp)
            rows.append(np.bincount(slots, minlength=axis.size).astype(np.float64))
            sums.append(np.bincount(slots, errors, axis.size).astype(np.float64))
        counted, summed = np.concatenate(rows).cumsum(), np.concatenate(sums).cumsum()
        return Split.of(counted[stop] - counted[start], summed[stop] - summed[start], self.errors)


class Candidate(NamedTuple):
    merit: float
    """Evidence less cost."""
    cost: float
    """The evidence that the best of so many slices of its form would have by chance."""
    conditions: Slice
    axis: Axis
    """Of the last condition."""
    contrast: Contrast


def dispersion(errors: Floats) -> float:
    return max(float(errors.var() / errors.mean() ** 2), 0.1)


@dataclass(frozen=True)
class Search:
    now: Sample
    before: Sample
    fewest_rows: int

    def candidates(self) -> list[Candidate]:
        """The best single condition of each kind and the best pair, best first."""
        singles, grown = self._scan(list(self.now.slots), (), 0, (worsened, grew))
        axes = [single.axis for single in singles[:_PAIRED_COLUMNS]]
        pairs = [pair for anchor in singles[:_ANCHORS] for pair in self._extend(anchor, axes)]
        if pairs:
            # The first condition was chosen alone, and may be better placed now that there is a second.
            best = max(pairs, key=_merit)
            anchor = next(single for single in singles if single.conditions == best.conditions[:1])
            second = best._replace(cost=best.cost - anchor.cost, conditions=best.conditions[1:])
            pairs = [pair for pair in self._extend(second, axes) if self._needs_both(pair.conditions)]
        return sorted([*singles[:1], *grown[:1], *pairs], key=_merit, reverse=True)

    def _extend(self, first: Candidate, axes: list[Axis]) -> list[Candidate]:
        others = [axis for axis in axes if axis.column != first.axis.column]
        return self._scan(others, first.conditions, first.cost, (worsened,))[0][:1] if others else []

    def _scan(
        self, axes: list[Axis], within: Slice, cost: float, contrasts: tuple[Contrast, ...]
    ) -> list[list[Candidate]]:
        """For each contrast, the best condition of each axis to add to `within`, best first."""
        runs = [axis.runs for axis in axes]
        lengths = [len(run.start) for run in runs]
        firsts = np.cumsum([0, *lengths])
        offsets = np.repeat(np.cumsum([0, *(axis.size for axis in axes[:-1])]), lengths)
        start, stop, choices = map(np.concatenate, zip(*runs, strict=True))
        now, before = (
            side.splits(axes, start + offsets, stop + offsets, within) for side in (self.now, self.before)
        )
        costs = cost + 2 * np.log(choices * len(self.now.slots))
        large = np.minimum(now.rows, now.other_rows) > self.fewest_rows

        def ranked(contrast: Contrast) -> list[Candidate]:
            merits = np.where(large, contrast(now, before) / self._dispersion - costs, -np.inf)
            found = []
            for axis, first, last in zip(axes, firsts, firsts[1:], strict=False):
                if np.isfinite(merits[best := first + merits[first:last].argmax()]):
                    conditions = (*within, axis.condition(start[best], stop[best]))
                    found.append(Candidate(merits[best], costs[best], conditions, axis, contrast))
            return sorted(found, key=_merit, reverse=True)

        return [ranked(contrast) for contrast in contrasts]

    @cached_property
    def _dispersion(self) -> float:
        return dispersion(self.now.errors)

    def _needs_both(self, pair: Slice) -> bool:
        """Whether each condition singles out worse rows among those of the other."""
        now, before = ([one.holds(side.rows) for one in pair] for side in (self.now, self.before))
        return all(
            before[other].any()
            and worsened(self.now.split(now[one], now[other]), self.before.split(before[one], before[other]))
            > 0
            for one, other in ((0, 1), (1, 0))
        )


def _merit(candidate: Candidate) -> float:
    return candidate.merit
