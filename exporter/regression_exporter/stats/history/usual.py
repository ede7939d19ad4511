"""The rule that tells a change from the usual ups and downs, how long it stays one, and when it began.

Each number is compared, over the last 6 and 24 hours, with the same hours of the earlier days. It has changed
when it lies 5 times as far from their median as they normally do, or, for errors and missing values, when it
stays well outside their range for 48 hours.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...data.rows import Floats, Integers, Mask
from ...moments import NAN
from .signals import Signal
from .stretches import DAILY, HOURLY, SHORT, WEEK, known, median, step_start, weighted_mean

FEWEST_DAYS = 7
NEW_USUAL = WEEK + 24
"""The hours after which a change is the new usual, unless something is broken."""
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
    low, middle, high = np.moveaxis(quantiles, -1, 0)
    return Usual(low, middle, high, count[..., 0].astype(np.float64))


def _scores(values: Floats, usual: Usual, least_swings: Floats) -> Floats:
    """How many swings each value lies from the median. Both start at the same hour of the day."""
    low, middle, high, days = (part[..., np.arange(values.shape[-1]) % 24] for part in usual)
    swings = np.maximum(np.where(values > middle, high - middle, middle - low), least_swings)
    caution = np.sqrt(np.maximum(_ENOUGH_DAYS / days, 1))  # few days show less than the whole range
    scores: Floats = (values - middle) / (swings * caution)
    return scores


def spells(signals: Sequence[Signal], midnight: int) -> tuple[list[Spell], list[Signal]]:
    """Each signal's current spell or else its last, and the signals that have a usual range.

    The signals are of one length. `midnight` is the place of one.
    """
    values = np.array([signal.values[SHORT:] for signal in signals])
    swings = np.array([signal.swings[SHORT:] for signal in signals])
    broke, size = np.array([signal.broke or NAN for signal in signals]), values.shape[-1]
    found: dict[Signal, Spell] = {}
    watched: list[Signal] = []
    # What begins on a day is judged by the days before that one, so that it cannot become its own peer.
    for day in range(midnight % 24 + (FEWEST_DAYS - 1) * 24, size, 24):
        chosen: Integers = np.flatnonzero((day > size - NEW_USUAL - 24) | (abs(broke - day) <= 48))
        if not len(chosen):
            continue
        usual = usual_before(values[chosen], day)
        scores = _scores(values[chosen, :, day:], usual, swings[chosen, :, day:])
        watched = [signals[at] for at in chosen[np.isfinite(usual.median).any(axis=(1, 2))]]
        for row in np.flatnonzero((np.abs(scores[:, :, :24]) > _OUTSIDE).any(axis=(1, 2))):
            signal = signals[chosen[row]]
            for sign in signal.signs:
                lasting = signal in found and found[signal].end is None
                if not lasting and (spell := _spell(signal, sign, day, *sign * scores[row])):
                    found[signal] = spell
    return list(found.values()), watched


def _spell(signal: Signal, sign: int, day: int, short: Floats, daily: Floats) -> Spell | None:
    """The spell that begins on that day, if one does. The scores of the two stretches start with the day."""
    scores, level = np.fmax(short, daily), _FAR
    far = np.flatnonzero(scores[:24] > _FAR)
    if not len(far) and signal.aspect in _PERSISTENT:
        scores, level = daily, _OUTSIDE
        far = _ends_of_runs(scores[: 24 + _OUTSIDE_HOURS - 1] > _OUTSIDE, _OUTSIDE_HOURS)
    if not len(far):
        return None
    # A night or a weekend without rows says nothing of whether it is over.
    telling = ~np.isnan(short if len(known(short)) else daily) & ~np.isnan(scores)
    told, near = far[-1] + np.flatnonzero(telling[far[-1] :]), max(level / 2, 1)
    calm = _ends_of_runs(scores[told] <= near, _CALM_HOURS)
    end = int(told[calm[0]]) if len(calm) else None
    last = int(np.flatnonzero(scores[:end] > level)[-1])
    # A day's figure says more, once the whole day is part of the change.
    whole_day = daily[last] > level and (last - far[0] >= 24 - 6 or not short[last] > level)
    return Spell(
        signal,
        sign,
        noticed=day + int(far[0]),
        end=end and day + end,
        latest=(DAILY if whole_day else SHORT, day + last),
        score=float(np.nanmax(scores[far[0] :])),
        fading=bool(known(short)[-1:].sum() <= near),
    )


def _ends_of_runs(holds: Mask, length: int) -> Integers:
    return (
        np.flatnonzero(np.convolve(holds, np.ones(length)) == length) if len(holds) else np.empty(0, np.intp)
    )


def start_of(spell: Spell) -> int:
    """The place of the hour in which a spell's change began."""
    signal, noticed = spell.signal, spell.noticed
    hourly, until = signal.values[HOURLY], min(noticed + 24, spell.end or len(signal.weights))
    usual = usual_before(hourly, noticed).median
    excess = spell.sign * (hourly - usual[(np.arange(len(hourly)) - noticed) % 24])[:until]
    step = weighted_mean(excess[noticed:], signal.weights[noticed:until])
    if not step > median(signal.swings[DAILY]):  # single hours do not show it, so only a whole stretch did
        return max(noticed - 23, 0)
    return min(step_start(excess, signal.weights[:until], step), noticed)
