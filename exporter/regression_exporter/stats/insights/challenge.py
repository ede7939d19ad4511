"""Whether a version is better than the champion: the difference in MAE, with a 95% interval."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow.compute as pc
from scipy.special import stdtrit

from ...config import Settings
from ...data.arrays import dot, where
from ...data.periods import HOUR_MICROS
from ...data.rows import MISSING, Floats, Integers, Selection
from ...moments import Moments
from ..comparison import Comparison
from ..quality.scored import Scored
from ..quality.verdicts import labels_mature
from ..results import Challenge

_BATCHES, _FEWEST_BATCHES = 10, 3
_PAUSES = 30  # times the median step between rows, which chance alone hardly ever exceeds
_BY_CHANCE = 5e-5  # of one look, for about 2% of a month of them


class _Series(NamedTuple):
    values: Floats
    time: Integers | None
    weights: Floats | None

    @classmethod
    def of(cls, values: Floats, scored: Scored, kept: Selection = slice(None)) -> Self:
        time = scored.rows.time
        return cls(values, None if time is None else time[scored.selection][kept], scored.weights(kept))

    @property
    def mean(self) -> float:
        return Moments.of(self.values, self.weights).mean

    @property
    def pulls(self) -> Floats:
        """Each value's part in the error of the mean."""
        shares = 1 / len(self.values) if self.weights is None else self.weights / self.weights.sum()
        return (self.values - self.mean) * shares

    def while_serving(self, other: Self) -> Self:
        """The values of the time in which the other has some too, its usual pauses included."""
        if self.time is None or other.time is None or not (len(self.time) and len(other.time)):
            return self
        steps = np.diff(other.time)
        longest = _PAUSES * np.median(steps[steps > 0]) if steps.any() else np.inf
        marks = np.concatenate([self.time[:1], other.time, self.time[-1:]])
        after = other.time.searchsorted(self.time)
        paused = (marks[after + 1] - marks[after] > longest) & (
            other.time[after.clip(max=len(steps))] != self.time
        )
        # Batches have long pauses, and belong together only if they come at nearly one time.
        first, last = (other.time.searchsorted(self.time + reach) for reach in (1 - HOUR_MICROS, HOUR_MICROS))
        kept = where((last > first) & ~paused)
        return type(self)(
            self.values[kept], self.time[kept], None if self.weights is None else self.weights[kept]
        )


def challenges(
    settings: Settings, contenders: Mapping[str, Comparison], default: str
) -> dict[str, Challenge]:
    """By version. The champion has none, unless the reference is another column of predictions."""
    if not (settings.scores and contenders):
        return {}
    column = settings.reference_prediction
    champion = settings.champion or (None if column else default)

    results = {}
    for version, own in contenders.items():
        if champion and champion in contenders and version != champion:
            results[version] = _against_version(own, champion, contenders[champion], settings.min_rows)
        elif column:
            results[version] = _against_column(own, column, settings.min_rows)
        elif champion and version != champion:
            results[version] = Challenge(champion, paired=False, rows=0)
    return results


def _against_column(own: Comparison, column: str, min_rows: int) -> Challenge:
    scored = own.scored
    differences = scored.absolute_error - np.abs(
        scored.rows.numbers[column][scored.selection] - scored.actual
    )
    kept = where(np.isfinite(differences))
    return _paired(column, _Series.of(differences[kept], scored, kept), min_rows, mature=labels_mature(own))


def _against_version(own: Comparison, name: str, champion: Comparison, min_rows: int) -> Challenge:
    mature = labels_mature(own) and labels_mature(champion)
    ours, theirs = own.scored, champion.scored
    if shared := _shared_rows(ours, theirs):
        differences = ours.absolute_error[shared[0]] - theirs.absolute_error[shared[1]]
        return _paired(name, _Series.of(differences, ours, shared[0]), min_rows, mature=mature)
    sides = [_Series.of(ours.absolute_error, ours), _Series.of(-theirs.absolute_error, theirs)]
    rows, difference = own.current.errors.rows, own.current.errors.mae - champion.current.errors.mae
    cut = [side.while_serving(other) for side, other in (sides, sides[::-1])]
    if any(len(part.values) < len(side.values) for part, side in zip(cut, sides, strict=True)):
        rows = round(rows * len(cut[0].values) / max(len(ours), 1))
        sides, difference = cut, sum(part.mean for part in cut)
    challenge = Challenge(name, False, rows, difference)
    return _judged(challenge, sides, min_rows, mature=mature)


def _shared_rows(ours: Scored, theirs: Scored) -> tuple[Integers, Integers] | None:
    """The positions in each of the ids that both scored, if those are most of the smaller one's."""
    if len(ours) < len(theirs):  # hashing the smaller is quicker
        shared = _shared_rows(theirs, ours)
        return shared and (shared[1], shared[0])
    if ours.rows.ids is None or theirs.rows.ids is None:
        return None
    own_ids, their_ids = (
        ids if isinstance(kept, slice) else ids.take(kept)
        for ids, kept in ((ours.rows.ids, ours.selection), (theirs.rows.ids, theirs.selection))
    )
    matches = pc.index_in(own_ids, their_ids, skip_nulls=True).fill_null(MISSING).to_numpy()
    matched = np.flatnonzero(matches != MISSING)
    return (matched, matches[matched]) if 2 * len(matched) > len(theirs) else None


def _paired(name: str, differences: _Series, min_rows: int, *, mature: bool) -> Challenge:
    challenge = Challenge(name, True, len(differences.values), differences.mean)
    return _judged(challenge, [differences], min_rows, mature=mature)


def _judged(challenge: Challenge, sides: Sequence[_Series], min_rows: int, *, mature: bool) -> Challenge:
    if min(len(side.values) for side in sides) < max(min_rows, 2):
        return challenge
    error, freedom = _standard_error(sides)
    if not math.isfinite(margin := float(stdtrit(freedom, 0.975)) * error):
        return challenge
    lower, upper = challenge.difference - margin, challenge.difference + margin
    challenge = challenge._replace(lower=lower, upper=upper)
    if not mature:
        return challenge
    return challenge._replace(
        verdict="better" if upper < 0 else "worse" if lower > 0 else "undecided",
        beyond_doubt=bool(challenge.difference > stdtrit(freedom, 1 - _BY_CHANCE) * error),
    )


def _standard_error(sides: Sequence[_Series]) -> tuple[float, float]:
    """That of the sum of the sides' means, and its degrees of freedom."""
    terms = [side.pulls for side in sides]
    variances = [dot(term, term) * len(term) / (len(term) - 1) for term in terms]
    if not (independent := sum(variances)) > 0:
        return independent, math.inf
    welch = 1 / sum(
        (part / independent) ** 2 / (len(t) - 1) for part, t in zip(variances, terms, strict=True)
    )
    variance, freedom = _batched(sides, terms, variances) or (independent, welch)
    return math.sqrt(variance), freedom


def _batched(
    sides: Sequence[_Series], terms: list[Floats], variances: list[float]
) -> tuple[float, float] | None:
    """Variance and degrees of freedom from stretches of time, within which rows may depend on each other.

    The sides share the stretches, so that a spell that is bad for both cancels. None with too few instants.
    """
    times = [side.time for side in sides if side.time is not None]
    if not times:
        return None
    # Each side has an equal say in the edges, so that a short-lived version is not all in one stretch.
    marks = np.sort(np.concatenate([t[np.arange(10 * _BATCHES) * len(t) // (10 * _BATCHES)] for t in times]))
    edges = marks[:: len(marks) // _BATCHES][1:]
    sums, weights = np.zeros((2, _BATCHES))
    for time, term, variance in zip(times, terms, variances, strict=True):
        batch = np.searchsorted(edges, time, side="right")
        shares = np.bincount(batch, minlength=_BATCHES) / len(time)
        if 1 / dot(shares, shares) < _FEWEST_BATCHES:
            return None
        sums += np.bincount(batch, term, _BATCHES) / np.sqrt(1 - shares)
        weights += shares * variance / sum(variances)
    return dot(sums, sums), 1 / dot(weights, weights) - 1
