"""The rule that tells a change from the usual ups and downs, how long it stays one, and when it began.

Each number is compared, over the last 6 and 24 hours, with the same hours of the earlier days. It has changed
when it lies 5 times as far from their median as they normally do, or, for errors and missing values, when it
stays well outside their range for 48 hours.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...data.rows import Floats, Integers, Mask
from ...moments import NAN, ratio
from .signals import STRETCHES, WEEK, Signal, known

FEWEST_DAYS = 7
_ENOUGH_DAYS = 20
_RANGE = np.array([0.05, 0.5, 0.95])
# A swing is the way from the median to that end of the range.
_FAR, _OUTSIDE, _OUTSIDE_HOURS = 5.0, 1.5, 48
_PERSISTENT = ("mae", "bias", "segment_mae", "missing")
_CALM_HOURS = 12  # within half of the swings that made it a change


class Usual(NamedTuple):
    """The range of some numbers at each hour of the day. NaN where too few days have a value."""

    low: Floats
    median: Floats
    high: Floats
    days: Floats


class Spell(NamedTuple):
    """The hours in which a signal was unusual, by their places."""

    signal: Signal
    sign: int
    noticed: int
    end: int | None
    """None while it lasts."""
    latest: tuple[int, int]
    """The stretch and the hour in which it last was far out."""
    score: float
    """Its greatest distance from the median, in swings."""
    fading: bool
    """Whether its latest hours are usual again."""


def usual_before(values: Floats, place: int) -> Usual:
    """The range over the whole days before a place, whose hour of the day comes first."""
    days = values[..., place % 24 : place].reshape(*values.shape[:-1], -1, 24)
    ordered = np.sort(np.moveaxis(days, -2, -1), axis=-1)  # NaN sorts last
    count = np.count_nonzero(~np.isnan(ordered), axis=-1, keepdims=True)
    position = _RANGE * np.maximum(count - 1, 0)
    below, above = (
        np.take_along_axis(ordered, end(position).astype(np.intp), -1) for end in (np.floor, np.ceil)
    )
    quantiles = np.where(count >= FEWEST_DAYS - 2, below + (above - below) * (position % 1), NAN)
    low, median, high = np.moveaxis(quantiles, -1, 0)
    return Usual(low, median, high, count[..., 0].astype(np.float64))


def _scores(values: Floats, usual: Usual, least_swings: Floats) -> Floats:
    """How many swings each value lies from the median. Both start at the same hour of the day."""
    hour = np.arange(values.shape[-1]) % 24
    caution = np.sqrt(np.maximum(_ENOUGH_DAYS / usual.days, 1))  # few days show less than the whole range
    up, down = (
        np.maximum(abs(end - usual.median), least_swings) * caution for end in (usual.high, usual.low)
    )
    distance = values - usual.median[..., hour]
    scores: Floats = distance / np.where(distance > 0, up[..., hour], down[..., hour])
    return scores


def spells(
    signals: Sequence[Signal], midnight: int, ignored: Mask, busy: Mask
) -> tuple[list[Spell], list[Signal]]:
    """Each signal's current spell or else its last, and the signals that have a usual range.

    The signals are of one length. `midnight` is the place of one, and `busy` the hours that had rows.
    """
    values = np.array([signal.values[1:] for signal in signals])
    size = values.shape[-1]
    peers = np.where(ignored[:size], NAN, values)
    swings = np.array([np.broadcast_to(signal.least_swing, len(STRETCHES))[1:, None] for signal in signals])
    broke = np.array([_broken_since(signal) for signal in signals])
    found: dict[Signal, Spell] = {}
    watched: list[Signal] = []
    # What begins on a day is judged by the days before that one, so that it cannot become its own peer. After
    # a week a change is the new usual, unless something broke.
    for day in range(midnight % 24 + (FEWEST_DAYS - 1) * 24, size, 24):
        chosen: Integers = np.flatnonzero((day > size - WEEK - 48) | (abs(broke - day) <= 48))
        if not len(chosen):
            continue
        usual = usual_before(peers[chosen], day)
        scores = _scores(values[chosen, :, day:], usual, swings[chosen])
        watched = [signals[at] for at in chosen[np.isfinite(usual.median).any(axis=(1, 2))]]
        for row in np.flatnonzero((np.abs(scores[:, :, :24]) > _OUTSIDE).any(axis=(1, 2))):
            signal = signals[chosen[row]]
            for sign in signal.signs:
                lasting = signal in found and found[signal].end is None
                if not lasting and (spell := _spell(signal, sign, sign * scores[row], day, busy[day:size])):
                    found[signal] = spell
    return list(found.values()), watched


def _broken_since(signal: Signal) -> float:
    whole = np.flatnonzero(~signal.broken) if signal.broken is not None and signal.broken[-1] else np.empty(0)
    return float(whole[-1]) if len(whole) else NAN


def _spell(signal: Signal, sign: int, scores: Floats, day: int, busy: Mask) -> Spell | None:
    """The spell that begins on that day, if one does."""
    worst, level = np.fmax(*scores), _FAR
    far = np.flatnonzero(worst[:24] > _FAR)
    if not len(far) and signal.aspect in _PERSISTENT:
        worst, level = scores[-1], _OUTSIDE
        far = _ends_of_runs(worst[: 24 + _OUTSIDE_HOURS - 1] > _OUTSIDE, _OUTSIDE_HOURS)
    if not len(far):
        return None
    # A night or a weekend without rows says nothing of whether it is over.
    told = far[-1] + np.flatnonzero((busy | (signal.aspect == "rows"))[far[-1] :])
    calm = _ends_of_runs(~(worst[told] > (near := max(level / 2, 1))), _CALM_HOURS)
    end = day + int(told[calm[0]]) if len(calm) else None
    last = int(np.flatnonzero(worst[: end and end - day] > level)[-1])
    # A day's figure says more, once the whole day is part of the change.
    stretch = 2 if scores[1, last] > level and (last - far[0] >= 18 or not scores[0, last] > level) else 1
    fading = bool(known(scores[0])[-1:].sum() <= near)
    return Spell(
        signal, sign, day + int(far[0]), end, (stretch, day + last), float(np.nanmax(worst[far[0] :])), fading
    )


def _ends_of_runs(holds: Mask, length: int) -> Integers:
    return (
        np.flatnonzero(np.convolve(holds, np.ones(length)) == length) if len(holds) else np.empty(0, np.intp)
    )


def start_of(spell: Spell, ignored: Mask) -> int:
    """The place of the hour in which a spell's change began."""
    signal, noticed = spell.signal, spell.noticed
    hourly, until = signal.values[0], min(noticed + 24, spell.end or len(signal.weights))
    usual = usual_before(np.where(ignored[: len(hourly)], NAN, hourly), noticed).median
    excess = spell.sign * (hourly - usual[(np.arange(len(hourly)) - noticed) % 24])[:until]
    step = weighted_mean(excess[noticed:], signal.weights[noticed:until])
    if not step > np.min(signal.least_swing):  # single hours do not show it, so only a whole stretch did
        return max(noticed - STRETCHES[-1] + 1, 0)
    return min(step_start(excess, signal.weights[:until], step), noticed)


def step_start(excess: Floats, weights: Floats, step: float) -> int:
    """The likeliest place from which values that were near 0 have been near `step`."""
    evidence = np.nan_to_num(weights * (excess.clip(-3 * step, 3 * step) - step / 2))
    since = np.cumsum(evidence[::-1])
    return len(since) - 1 - int(since.argmax())


def weighted_mean(values: Floats, weights: Floats) -> float:
    return ratio(known(values * weights).sum(), weights[np.isfinite(values)].sum())
