"""The search for the one slice that stands out most, and by more than chance."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ....data.arrays import dot
from ....data.rows import Floats, Mask
from ...dependence import dependence_factor, run_length
from .contrast import Contrast, grew, worsened
from .slices import Axis
from .slotted import Part, Slotted

_ANCHORS = 3  # the best conditions, each of which is tried with a second
_PAIR_EVIDENCE = 0.85  # of the best single condition's
_ALONE = 0.35  # of a pair's rise; more, and the pair is part of a wider cause, or where two cross
_MARGIN = 2.0  # of evidence over cost; set by simulation


class Candidate(NamedTuple):
    parts: tuple[Part, ...]
    contrast: Contrast
    evidence: float
    """Were the rows independent and alike."""
    cost: float
    """The evidence that the best of so many slices of its form might have by chance."""

    @property
    def merit(self) -> float:
        return self.evidence - self.cost


@dataclass(frozen=True)
class Search:
    now: Slotted
    before: Slotted
    fewest_rows: int

    def best(self) -> tuple[Part, ...] | None:
        singles, grown = self._scan(worsened, grew)
        leaders = sorted(singles[:1] + grown[:1], key=lambda single: -single.merit)
        anchors = singles[:_ANCHORS]
        pairs = [
            pair
            for anchor in anchors
            if (pair := self._pair(anchor, [other.parts[0].axis for other in anchors]))
            and pair.evidence >= _PAIR_EVIDENCE * leaders[0].evidence
        ]
        candidates = sorted(pairs, key=lambda pair: -pair.merit) + leaders
        return next((one.parts for one in candidates if self._beyond_chance(one)), None)

    def _pair(self, anchor: Candidate, anchor_axes: Iterable[Axis]) -> Candidate | None:
        """Two conditions, each of which singles out worse rows among those of the other."""
        second = self._best_within(anchor.parts[0], self.now.slots)
        # The anchor was chosen alone, and may be better placed now that there is a second condition.
        if not (second and (first := self._best_within(second.parts[0], anchor_axes))):
            return None
        parts = first.parts + second.parts
        if not self._only_together(*parts):
            return None
        now, before = (side.split(side.holds(parts)) for side in (self.now, self.before))
        evidence = float(worsened(now, before)[0]) / dispersion(self.now.errors)
        return Candidate(parts, worsened, evidence, max(anchor.cost, first.cost) + second.cost)

    def _only_together(self, first: Part, second: Part) -> bool:
        """Whether rows with just one of the conditions fared much as those with neither."""

        def means(side: Slotted) -> Floats:
            cell = side.holds([first]) + 2 * side.holds([second])
            totals: Floats = np.bincount(cell, side.errors, 4) + side.errors.mean()
            return totals / (np.bincount(cell, minlength=4) + 1)

        rises = np.log(means(self.now) / means(self.before))
        *alone, together = rises[1:] - rises[0]
        return bool(max(alone) <= _ALONE * together)

    def _best_within(self, part: Part, axes: Iterable[Axis]) -> Candidate | None:
        others = [axis for axis in axes if axis.column != part.axis.column]
        now, before = (side.where(side.holds([part]), others) for side in (self.now, self.before))
        (found,) = Search(now, before, self.fewest_rows)._scan(worsened)
        return found[0] if found and found[0].merit > 0 else None

    def _beyond_chance(self, candidate: Candidate) -> bool:
        now, before, parts = self.now, self.before, candidate.parts
        evidence = careful_evidence(candidate.contrast, now, now.holds(parts), before, before.holds(parts))
        return evidence >= candidate.cost + _MARGIN

    def _scan(self, *contrasts: Contrast) -> list[list[Candidate]]:
        """For each contrast, the best condition of each axis, best first."""
        axes = list(self.now.slots)
        if not axes or min(len(self.now), len(self.before)) < 2 * self.fewest_rows:
            return [[] for _ in contrasts]
        runs = [axis.runs for axis in axes]
        lengths = [len(run.start) for run in runs]
        bounds = np.cumsum([0, *lengths])
        offsets = np.repeat(np.cumsum([0, *(axis.size for axis in axes[:-1])]), lengths)
        start, stop, choices = map(np.concatenate, zip(*runs, strict=True))
        now, before = (side.splits(start + offsets, stop + offsets, axes) for side in (self.now, self.before))
        costs = 2 * np.log(choices * len(axes))
        large = np.minimum(now.rows, now.other_rows) > self.fewest_rows  # a split counts one row more

        def ranked(contrast: Contrast) -> list[Candidate]:
            evidence = contrast(now, before) / dispersion(self.now.errors)
            merits = np.where(large & (evidence > 0), evidence - costs, -np.inf)
            found = []
            for axis, first, last in zip(axes, bounds, bounds[1:], strict=False):
                if np.isfinite(merits[best := first + merits[first:last].argmax()]):
                    part = Part(axis, int(start[best]), int(stop[best]))
                    found.append(Candidate((part,), contrast, evidence[best], costs[best]))
            return sorted(found, key=lambda single: -single.merit)

        return [ranked(contrast) for contrast in contrasts]


_LEAST_DISPERSION = 0.05  # errors that all happen to be alike are no proof that they must be


def dispersion(errors: Floats) -> float:
    return max(float(errors.var() / errors.mean() ** 2), _LEAST_DISPERSION)


def careful_evidence(
    contrast: Contrast, now: Slotted, inside: Mask, before: Slotted, was_inside: Mask
) -> float:
    if was_inside.all():
        return 0.0
    # One bias on every row hurts most where the model leant that way already, which is not the slice's doing.
    bias = np.median(now.signed_error[~inside]) - np.median(before.signed_error[~was_inside])
    evidence = min(
        float(contrast(now.split(inside), side.split(was_inside))[0])
        for side in (before, replace(before, signed_error=before.signed_error + bias))
    )
    residuals, usual = _relative(now.errors, inside), _relative(before.errors, was_inside)
    spread = max(map(dispersion, (residuals[inside], residuals[~inside], usual)))

    def usual_tau(series: Floats) -> float:
        """A thinner sample has fewer neighbours to resemble."""
        if not before.in_time_order:
            return 1.0
        length = run_length(round(len(now) * before.density / now.density), len(before))
        return 1 + (dependence_factor(series, length) - 1) * now.density / before.density

    # A slice may have good and bad spells of its own. The window cannot show that: a fault's onset is one.
    tau = usual_tau((usual - 1) * (was_inside - was_inside.mean()))
    if now.in_time_order:
        # Spells that all rows share count as far as the slice's rows come together in time.
        shared = max(usual_tau(usual), dependence_factor(residuals, len(now) // 10))
        centred = inside - inside.mean()
        tau = max(tau, 1 + (shared - 1) * dot(centred[1:], centred[:-1]) / dot(centred, centred))
    return evidence / spread / tau


def _relative(errors: Floats, inside: Mask) -> Floats:
    """To the mean of the row's own part."""
    part = inside.astype(np.intp)
    means = np.bincount(part, errors) / np.maximum(np.bincount(part), 1)
    relative: Floats = errors / means[part]
    return relative
