"""The numbers that history watches, each over the stretches of time that lead up to every hour."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Literal

import numpy as np

from ... import limits
from ...cached import cached
from ...data.hourly import REQUESTS, ROWS, summed_numbers
from ...data.levels import names_a_calendar
from ...data.periods import HOUR
from ...data.rows import Floats, Mask
from ...moments import NAN
from .hours import Hours, Levels
from .stretches import DAILY, HOURLY, SHORT, WEEK, extremes, known, median, periodic, stretches, trimmed

_FEWEST_ROWS, _HANDFUL = 6, 40
_FEWEST_FORECASTS = 200  # one series' rows of a day have just one actual, whatever the number of horizons
_USUAL_ROWS, _USUAL_SEGMENT_ROWS = 0.75, 0.25  # with fewer of them, a stretch has another mix of rows
# The least swings, so that a steady stream does not notify of what is too small to matter.
_OF_SIZE, _OF_ROWS, _OF_LOG = 0.05, 0.02, 0.1
_OF_STOP = 4 * _OF_LOG  # only a fall to a small part of the usual is a stop
_COMMON = 0.1  # of the rows, for a category whose share is watched
_MUCH_MISSING = 0.2
_BATCH_HOURS = 1 / 8  # of all hours, which is the most that batches fill
_SETTLING = 48  # the first hours of a history, in which every level is new
UP, DOWN = (1,), (-1,)

Aspect = Literal[
    "mae", "bias", "segment_mae", "missing", "unseen", "mean", "spread", "share", "variety", "rows", "labels",
    "label_count",
]  # fmt: skip


@dataclass(frozen=True, eq=False)
class Signal:
    aspect: Aspect
    column: str
    """Empty for the model as a whole."""
    values: Floats
    """By stretch and hour, on the scale that it is judged on. NaN for too few rows."""
    _: KW_ONLY
    plain: Floats
    """The same in the unit that people know."""
    weights: Floats
    """How much each hour counts."""
    swing: Floats | float
    """The least swing of each value. It is no less than chance gives, which a few days may not show."""
    signs: tuple[int, ...] = UP + DOWN
    """The directions in which a change matters."""
    broken: Mask | None = None
    """The hours that end a day with a value that never becomes usual, such as no spread at all."""
    level: str | None = ""
    """The segment or category that it is about, if any. None is NULL."""
    errors: Floats | None = None
    """For a number about errors, each hour's sum of them."""
    expected: Floats | None = None
    """The usual `plain`, where it depends on the day of the week too."""

    @property
    def swings(self) -> Floats:
        return np.broadcast_to(self.swing, self.values.shape)

    @cached
    def broke(self) -> int | None:
        """The hour since which it has been broken."""
        if self.broken is None:
            return None
        told = np.isfinite(self.values[DAILY])
        last_whole = np.flatnonzero(told & ~self.broken).max(initial=0)
        since = np.flatnonzero((told & self.broken)[last_whole:])
        return int(last_whole + since[0]) if len(since) else None


def _least(size: float, rows: Floats, errors: float = 1) -> Floats:
    """That size, or so many standard errors of a mean of these rows."""
    return np.fmax(errors / np.sqrt(rows), size)


def _older(counts: Floats) -> Mask:
    """The older half of the hours that have rows. A column's kind is told by these, so a fault keeps it."""
    filled: Mask = counts > 0
    filled[np.cumsum(filled) > filled.sum() // 2 + 1] = False
    return filled


def _renamed(rows: Floats, new_rows: Floats) -> bool:
    """Whether new levels took over a level's rows when it had its last."""
    if (after := int(np.flatnonzero(rows)[-1]) + 1) < 24:
        return False
    heirs = new_rows[after : after + 24]
    return bool(heirs.sum() > rows[after - 24 :][: len(heirs)].sum() / 2)


class Signals:
    def __init__(self, hours: Hours) -> None:
        self._hours, self._model = hours, hours.model
        self._rows = self._enough(hours.rows, 0)

    def __iter__(self) -> Iterator[Signal]:
        hours, model = self._hours, self._model
        if hours.size >= 48:
            yield self._traffic("rows", hours.number(REQUESTS))
        if model.label_clock:  # where no coverage tells that labels have thinned
            labels = hours.quality.number(f"{model.target}.n")[: hours.labelled_size]
            if len(labels) >= 48 and labels.any():
                yield self._traffic("label_count", labels)
        if model.scores and hours.labelled_size:
            yield from self._of_errors()
        for name in summed_numbers(model):
            if name != model.target or hours.labelled_size:
                yield from self._of_number(name)
        for name in model.features.categorical:
            yield from self._of_category(name, hours.levels(name))
        for name in model.segments:
            if name not in model.features.categorical and not names_a_calendar(name):
                yield self._unseen(name, hours.levels(name), self._share_swing(by_the_hour=False))
            yield from self._of_segments(name, hours.levels(name))

    def _enough(self, rows: Floats, share: float = _USUAL_ROWS, least: int = _FEWEST_ROWS) -> Floats:
        """Each stretch's rows, or NaN where they are too few for its mean to be compared with other days'."""
        sums = stretches(rows)
        fewest = np.full(sums.shape, max(least, self._model.min_cell_rows), np.float64)
        if len(rows) >= 48:
            quiet, usual = periodic(sums, 24, 0.25, 0.5)
            # Weekends are judged too, unless they hold only a handful of rows.
            fewest = np.fmax(fewest, share * np.maximum(quiet, usual.clip(max=_HANDFUL)))
        fewest[HOURLY] = 1
        return np.where(sums >= fewest, sums, NAN)

    def _share_swing(self, *, by_the_hour: bool) -> Floats:
        """A column with one value an hour has that few observations."""
        return _least(_OF_ROWS, stretches(self._hours.rows.clip(max=1 if by_the_hour else np.inf)), 0.25)

    def _traffic(self, aspect: Aspect, rows: Floats) -> Signal:
        """The rows against those of the same hours in other weeks, since weekends may be far quieter."""
        size, places = len(rows), np.arange(len(rows))
        filled, count = np.flatnonzero(rows), stretches(rows)
        if len(filled) <= _BATCH_HOURS * size:  # a batch may run late, so the last one stands
            ends = filled[np.diff(filled, append=np.inf) > 1]
            count = np.tile(
                count[SHORT, ends[(ends.searchsorted(places, "right") - 1).clip(0)]], (len(count), 1)
            )
            stopped = np.zeros(size)
        else:  # a long pause has a finding of its own
            pauses = np.diff(filled, append=size)[filled.searchsorted(places, "right") - 1] - 1
            stopped = np.where((pauses > 2 * self._model.expected_gap / HOUR) & (rows == 0), NAN, 0)
        [expected] = periodic(count, WEEK if size >= 3 * WEEK else 24, 0.5)
        usual = np.log1p(expected)
        # At the edge of a busy time, a change of the clocks moves many of a stretch's rows.
        moved = np.fmax(*(abs(np.roll(usual, shift, axis=1) - usual) for shift in (1, -1)))
        values = np.log1p(count) - usual + stretches(stopped)
        values[SHORT:][~(expected[SHORT:] >= _FEWEST_ROWS)] = NAN
        swing = np.fmax(_least(_OF_LOG, expected, 0.5), moved / 3)
        return Signal(
            aspect,
            "",
            values,
            plain=count,
            weights=np.ones(size),
            swing=swing,
            signs=DOWN,
            expected=expected,
        )

    def _of_errors(self) -> Iterator[Signal]:
        versions, size = self._hours.quality.versions, self._hours.labelled_size
        scored, errors, absolute = (
            versions.total(name)[:size] for name in ("error.n", "error.sum", "absolute.sum")
        )
        least = extremes(np.fmin, versions.extreme(np.fmin, "error.min")[:size])
        greatest = extremes(np.fmax, versions.extreme(np.fmax, "error.max")[:size])
        rows = self._enough(scored)
        mae, bias = stretches(absolute) / rows, stretches(errors) / rows
        signal = partial(
            Signal, weights=scored, swing=_least(_OF_SIZE, rows) * median(mae[DAILY]), errors=errors
        )
        yield signal("mae", "", trimmed(mae, rows, np.fmax(-least, greatest)), plain=mae, signs=UP)
        yield signal("bias", "", trimmed(bias, rows, least, greatest), plain=bias)

    def _missing(self, name: str, valid: Floats, swing: Floats) -> Signal:
        share = stretches(self._hours.rows - valid) / self._rows
        broken = share[DAILY] >= max(_MUCH_MISSING, known(share[DAILY])[-1:].sum() / 2)
        return Signal(
            "missing",
            name,
            share,
            plain=share,
            weights=self._hours.rows,
            swing=swing,
            signs=UP,
            broken=broken,
        )

    def _unseen(self, name: str, levels: Levels, swing: Floats) -> Signal:
        valid = self._hours.rows - levels.of(0, ROWS)
        share = stretches(levels.new_rows(WEEK, after=_SETTLING)) / self._enough(valid)
        return Signal("unseen", name, share, plain=share, weights=valid, swing=swing, signs=UP)

    def _of_number(self, name: str) -> Iterator[Signal]:
        hours, is_target = self._hours.of_column(name), name == self._model.target
        size = hours.labelled_size if is_target else hours.size
        valid, total, squares = (hours.number(f"{name}.{sum}")[:size] for sum in ("n", "sum", "squares"))
        least, greatest = (hours.number(f"{name}.{end}", NAN)[:size] for end in ("min", "max"))
        older = _older(valid)
        flat = least[older & (least == greatest)]
        by_the_hour = len(flat) > older.sum() / 2
        if not is_target:  # whose NULLs are labels yet to come
            yield self._missing(name, valid, self._share_swing(by_the_hour=by_the_hour))
        # A calendar is meant to move, and a column that mostly rests at one value moves only in bursts.
        if by_the_hour and (names_a_calendar(name) or np.unique_counts(flat)[1].max() > older.sum() / 2):
            return
        count, (low, high) = self._enough(valid), (extremes(np.fmin, least), extremes(np.fmax, greatest))
        mean, mean_square = stretches(total) / count, stretches(squares) / count

        def spread_of(mean: Floats, mean_square: Floats) -> Floats:
            # Far from zero the sums cancel, and the extent has to stand in for the spread.
            exact = (variance := mean_square - mean * mean) > 1e-10 * mean * mean
            spread = np.where(exact, np.fmin(np.sqrt(variance), (high - low) / 2), (high - low) / 4)
            return np.where(count > 1, spread, NAN)

        spread, inner_mean = spread_of(mean, mean_square), trimmed(mean, count, low, high)
        scale = median(spread[DAILY][older]) or median(np.abs(mean[DAILY])) or 1.0
        yield Signal(
            "mean", name, inner_mean, plain=mean, weights=valid, swing=_least(_OF_SIZE, count) * scale
        )
        signal = partial(Signal, "spread", name, plain=spread, weights=valid)
        narrow = np.log(spread / scale + 0.001)
        if len(flat) > _COMMON * older.sum():
            narrow[SHORT] = NAN  # a few hours of one value are no news
        yield signal(narrow, swing=2 * _OF_LOG, signs=DOWN, broken=spread[DAILY] == 0)
        if not by_the_hour:  # another unit shows only here, if the column is centred
            inner = spread_of(inner_mean, trimmed(mean_square, count, low * low, high * high))
            yield signal(np.log(np.fmin(inner, spread) / scale), swing=_least(_OF_LOG, count, 1.5), signs=UP)

    def _of_category(self, name: str, levels: Levels) -> Iterator[Signal]:
        valid = self._hours.rows - levels.of(0, ROWS)
        largest = levels.largest(limits.HISTORY_LEVELS, self._model.min_cell_rows)
        counts = {slot: levels.of(slot, ROWS) for slot in largest if slot}
        older, commonest = _older(valid), np.max([0 * valid, *counts.values()], axis=0)
        by_the_hour = bool(np.count_nonzero(older & (commonest == valid)) > older.sum() / 2)
        swing = self._share_swing(by_the_hour=by_the_hour)
        yield self._missing(name, valid, swing)
        if not counts or (by_the_hour and names_a_calendar(name)):
            return
        count, new = self._enough(valid), levels.new_rows(24, after=_SETTLING)
        yield self._unseen(name, levels, swing)
        shares = {slot: stretches(own) / count for slot, own in counts.items()}
        for slot, share in shares.items():
            if counts[slot][older].sum() >= _COMMON * valid[older].sum() and not _renamed(counts[slot], new):
                yield Signal(
                    "share", name, share, plain=share, weights=valid, swing=swing, level=levels.names[slot]
                )
        top = np.max(list(shares.values()), axis=0)
        variety = np.log(1.01 - top + 3 / count)  # a share of 3 in n may well be missing from n rows
        if by_the_hour:
            variety[SHORT] = NAN
        yield Signal(
            "variety",
            name,
            variety,
            plain=top,
            weights=valid,
            swing=2 * _OF_LOG,
            signs=DOWN,
            broken=top[DAILY] == 1,
        )

    def _of_segments(self, name: str, levels: Levels) -> Iterator[Signal]:
        """A segment is judged against the other rows, so that what befalls all is told only as that."""
        hours, new = self._hours, levels.new_rows(24, after=_SETTLING)
        size = hours.labelled_size if self._model.scores else 0
        scores = hours.quality.levels(name)
        # By the labels' clock every row has its label, so labels are set against the rows that are made.
        due = levels if self._model.label_clock else scores
        sums = (due, ROWS), (scores, "error.n"), (scores, "root.sum")
        whole = [one.total(sum)[:size] for one, sum in sums] if size else []
        fewest = _FEWEST_FORECASTS if self._model.shares_actuals else _FEWEST_ROWS
        judged = self._enough(whole[1]) if size else NAN
        for slot in levels.largest(limits.SEGMENTS, self._model.min_cell_rows):
            rows, level = levels.of(slot, ROWS), levels.names[slot]
            signal = partial(Signal, column=name, level=level)
            if not (_renamed(rows, new) or names_a_calendar(name)):
                # Where small levels were pooled, having no rows of its own says nothing.
                count = stretches(np.where(levels.pooled & (rows == 0), NAN, rows))
                share = np.log((count + 1) / (self._rows + 1))
                yield signal(
                    "rows",
                    values=share,
                    plain=count,
                    weights=hours.rows,
                    swing=_OF_STOP,
                    signs=DOWN,
                    broken=count[DAILY] == 0,
                )
            if not size:
                continue
            rows, scored, root = own = [one.named(level, sum)[:size] for one, sum in sums]
            other_rows, other_scored, other_root = (
                stretches(all - part) for all, part in zip(whole, own, strict=True)
            )
            other_scored[SHORT:][other_scored[SHORT:] < _FEWEST_ROWS] = NAN
            labelled = stretches(scored) / self._enough(rows, _USUAL_SEGMENT_ROWS)
            lag = np.log((labelled + 0.01) / (other_scored / other_rows + 0.01))
            yield signal(
                "labels",
                values=lag,
                plain=labelled,
                weights=rows,
                swing=_OF_STOP,
                signs=DOWN,
                broken=labelled[DAILY] == 0,
            )
            count = self._enough(scored, _USUAL_SEGMENT_ROWS, fewest) + 0 * judged
            excess = 2 * np.log((stretches(root) / count) / (other_root / other_scored))
            absolute, errors = (scores.named(level, sum)[:size] for sum in ("absolute.sum", "error.sum"))
            mae, swing = stretches(absolute) / count, _least(_OF_LOG, count)
            yield signal(
                "segment_mae", values=excess, plain=mae, weights=scored, swing=swing, signs=UP, errors=errors
            )
