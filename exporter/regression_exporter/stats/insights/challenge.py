"""Whether a version is better than the champion: the difference in MAE, with a 95% interval."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow.compute as pc
from scipy.special import stdtrit

from ...config import Settings
from ...data.arrays import dot, where
from ...data.rows import MISSING, Floats, Integers, Selection
from ...moments import Moments
from ..comparison import Comparison
from ..quality.scored import Scored
from ..quality.verdicts import labels_mature
from ..results import Challenge

_BATCHES, _FEWEST_BATCHES = 10, 3


class _Series(NamedTuple):
    values: Floats
    time: Integers | None

    @classmethod
    def of(cls, values: Floats, scored: Scored, kept: Selection = slice(None)) -> Self:
        time = scored.rows.time
        return cls(values, None if time is None else time[scored.selection][kept])


def challenges(settings: Settings, contenders: Mapping[str, Comparison]) -> dict[str, Challenge]:
    """By version. The champion has none, unless the reference is another column of predictions."""
    if not (settings.scores and contenders):
        return {}
    column, named = settings.reference_prediction, settings.reference_version
    busiest = max(contenders, key=lambda version: contenders[version].current.errors.rows)
    champion = settings.champion or (None if column else named if named in contenders else busiest)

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
    errors = own.current.errors
    challenge = Challenge(name, False, errors.rows, errors.mae - champion.current.errors.mae)
    sides = [_Series.of(ours.absolute_error, ours), _Series.of(-theirs.absolute_error, theirs)]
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
    moments = Moments.of(differences.values)
    return _judged(Challenge(name, True, moments.size, moments.mean), [differences], min_rows, mature=mature)


def _judged(challenge: Challenge, sides: Sequence[_Series], min_rows: int, *, mature: bool) -> Challenge:
    if min(len(side.values) for side in sides) < max(min_rows, 2):
        return challenge
    if not math.isfinite(margin := _margin(sides)):
        return challenge
    lower, upper = challenge.difference - margin, challenge.difference + margin
    challenge = challenge._replace(lower=lower, upper=upper)
    if not mature:
        return challenge
    return challenge._replace(verdict="better" if upper < 0 else "worse" if lower > 0 else "undecided")


def _margin(sides: Sequence[_Series]) -> float:
    """Half the width of the interval for the sum of the sides' means."""
    terms = [(side.values - side.values.mean()) / len(side.values) for side in sides]
    variances = [dot(term, term) * len(term) / (len(term) - 1) for term in terms]
    if not (independent := sum(variances)) > 0:
        return independent
    welch = 1 / sum(
        (part / independent) ** 2 / (len(t) - 1) for part, t in zip(variances, terms, strict=True)
    )
    variance, freedom = _batched(sides, terms, variances) or (independent, welch)
    return float(stdtrit(freedom, 0.975)) * math.sqrt(variance)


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
