"""The numbers that history watches, each over the stretches of time that lead up to every hour."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ... import limits
from ...data.hourly import REQUESTS, ROWS, summed_numbers
from ...data.rows import Floats, Mask
from ...moments import NAN
from .hours import Hours, Levels

STRETCHES = (1, 6, 24)
"""In hours. The shortest only dates a change."""
WEEK = 7 * 24
_FEWEST_ROWS, _HANDFUL = 6, 40
_USUAL_ROWS = 0.75  # a stretch with fewer of its usual rows is judged on its traffic alone
_USUAL_SEGMENT_ROWS = 0.25
# The least swings, so that a steady stream does not notify of what is too small to matter.
_OF_SIZE, _OF_ROWS, _OF_LOG = 0.05, 0.02, 0.1
_COMMON = 0.1  # of the rows, for a category whose share is watched
_MUCH_MISSING = 0.2
_SETTLING = 48  # the first hours of a history, in which every level is new
CALENDAR = re.compile(
    r"(\b|_)(hour|day|weekday|dayofweek|dow|week|weekend|workingday|month|quarter|season|year|holiday)(\b|_)",
    re.I,
)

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
    """For each of STRETCHES and each hour, on the scale that it is judged on. NaN for too few rows."""
    plain: Floats
    """The same in the unit that people know."""
    weights: Floats
    """How much each hour counts."""
    least_swing: float | Floats
    """One for all stretches, or one for each."""
    signs: tuple[int, ...] = (1, -1)
    """The directions in which a change matters."""
    broken: Mask | None = None
    """The hours in which it has a value that never becomes usual, such as no spread at all."""
    level: str | None = ""
    """The segment or category that it is about, if any. None is NULL."""
    errors: Floats | None = None
    """For a number about errors, each hour's sum of them."""


def trailing(values: Floats, length: int) -> Floats:
    """The sum of the hours up to each hour. NaN until there are enough hours."""
    sums = np.full(len(values), NAN)
    if len(values) >= length:
        # Not by a running sum, in which one huge value would drown all the later ones.
        sums[length - 1 :] = np.convolve(values, np.ones(length), "valid")
    return sums


def _stretches(values: Floats) -> Floats:
    return np.array([trailing(values, length) for length in STRETCHES])


def _ends(end: np.ufunc, values: Floats) -> Floats:
    """The least or the greatest value in each stretch."""
    ends, reach = [], 1
    for length in STRETCHES:
        while reach < length:
            step = min(reach, length - reach)
            values, reach = np.append(values[:step], end(values[step:], values[:-step])), reach + step
        ends.append(values)
    return np.array(ends)


def _trimmed(means: Floats, rows: Floats, *extremes: Floats) -> Floats:
    """The means without their extreme rows, so that one wild row notifies nobody. Single hours keep them."""
    trimmed: Floats = (means * rows - sum(extremes)) / (rows - len(extremes))
    trimmed[0] = means[0]
    return trimmed


def known(values: Floats) -> Floats:
    return values[np.isfinite(values)]


def _median(values: Floats) -> float:
    return float(np.median(values)) if len(values := known(values)) else NAN


def _older(counts: Floats) -> Mask:
    """The older half of the hours that have rows. A column's kind is told by these, so a fault keeps it."""
    filled: Mask = counts > 0
    filled[np.cumsum(filled) > filled.sum() // 2 + 1] = False
    return filled


def _half_error(rows: Floats) -> Floats:
    """For each of STRETCHES, half the standard error of a mean of its usual rows, in standard deviations."""
    errors: Floats = 0.5 / np.sqrt([_median(row[row > 0]) for row in _stretches(rows)])
    return errors


def _least_swing(rows: Floats, size: float = _OF_SIZE) -> Floats:
    """In standard deviations. A few days may happen to show less than one standard error."""
    return np.fmax(2 * _half_error(rows), size)


def _renamed(rows: Floats, new_rows: Floats) -> bool:
    """Whether new levels took over a level's rows when it had its last."""
    if (after := int(np.flatnonzero(rows)[-1]) + 1) < 24:
        return False
    heirs = new_rows[after : after + 24]
    return bool(heirs.sum() > rows[after - 24 :][: len(heirs)].sum() / 2)


def _traffic(aspect: Aspect, rows: Floats) -> Signal:
    count, swing = _stretches(rows), np.fmax(_half_error(rows), _OF_LOG)
    return Signal(aspect, "", np.log1p(count), count, np.ones(len(rows)), swing, (-1,), count[-1] == 0)


class Signals:
    def __init__(self, hours: Hours) -> None:
        self._hours, self._model = hours, hours.model
        self._rows = self._enough(hours.rows)

    def __iter__(self) -> Iterator[Signal]:
        hours, model = self._hours, self._model
        yield _traffic("rows", hours.number(REQUESTS))
        if model.scores and hours.labelled_size:
            yield from self._of_errors()
        if model.label_clock and hours.labelled_size:  # no share of the rows tells that labels have thinned
            labels = hours.quality.number(f"{model.target}.n")[: hours.labelled_size]
            yield _traffic("label_count", labels)
        for name in summed_numbers(model):
            if name != model.target or hours.labelled_size:
                yield from self._of_number(name)
        for name in model.features.categorical:
            yield from self._of_category(name, hours.levels(name))
        for name in model.segments:
            if name not in model.features.categorical:
                yield self._unseen(name, hours.levels(name), self._share_swing(by_the_hour=False))
            yield from self._of_segments(name, hours.levels(name))

    def _enough(self, rows: Floats, share: float = _USUAL_ROWS) -> Floats:
        """Each stretch's rows, or NaN where they are too few for its mean to be compared with other days'."""
        sums = _stretches(rows)
        fewest = np.full(sums.shape, max(_FEWEST_ROWS, self._model.min_cell_rows), np.float64)
        if len(rows) >= 48:
            days = sums[:, len(rows) % 24 + 24 :].reshape(len(sums), -1, 24)
            quiet, usual = np.sort(days, axis=1)[:, [days.shape[1] // 4, days.shape[1] // 2]].swapaxes(0, 1)
            # Weekends are judged too, unless they hold only a handful of rows.
            needed = share * np.maximum(quiet, usual.clip(max=_HANDFUL))
            fewest = np.maximum(fewest, needed[:, (np.arange(len(rows)) - len(rows)) % 24])
        fewest[0] = 1
        return np.where(sums >= fewest, sums, NAN)

    def _share_swing(self, *, by_the_hour: bool) -> Floats:
        """A column with one value an hour has that few observations."""
        observed = self._hours.rows.clip(max=1 if by_the_hour else np.inf)
        return np.fmax(_half_error(observed) / 2, _OF_ROWS)

    def _of_errors(self) -> Iterator[Signal]:
        versions = self._hours.quality.versions
        sums = map(versions.total, ("error.n", "error.sum", "absolute.sum"))
        scored, errors, absolute = (values[: self._hours.labelled_size] for values in sums)
        rows = self._enough(scored)
        mae, bias = _stretches(absolute) / rows, _stretches(errors) / rows
        swing = _least_swing(scored) * _median(mae[-1])
        least, greatest = (
            _ends(end, versions.extreme(end, f"error.{name}")[: len(scored)])
            for end, name in ((np.fmin, "min"), (np.fmax, "max"))
        )
        yield Signal(
            "mae", "", _trimmed(mae, rows, np.fmax(-least, greatest)), mae, scored, swing, (1,), errors=errors
        )
        yield Signal("bias", "", _trimmed(bias, rows, least, greatest), bias, scored, swing, errors=errors)

    def _missing(self, name: str, valid: Floats, swing: Floats) -> Signal:
        share = _stretches(self._hours.rows - valid) / self._rows
        broken = ~(share[-1] < max(_MUCH_MISSING, known(share[-1])[-1:].sum() / 2))
        return Signal("missing", name, share, share, self._hours.rows, swing, (1,), broken)

    def _unseen(self, name: str, levels: Levels, swing: Floats) -> Signal:
        valid = self._hours.rows - levels.of(0, ROWS)
        share = _stretches(levels.new_rows(WEEK, after=_SETTLING)) / self._enough(valid)
        return Signal("unseen", name, share, share, valid, swing, (1,))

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
        if by_the_hour and (CALENDAR.search(name) or np.unique_counts(flat)[1].max() > older.sum() / 2):
            return
        count = self._enough(valid)
        ends = _ends(np.fmin, least), _ends(np.fmax, greatest)
        mean, extent = _stretches(total) / count, ends[1] - ends[0]
        variance = _stretches(squares) / count - mean * mean
        # Far from zero the sums cancel, and the extent has to stand in for the spread.
        spread = np.where(variance > 1e-10 * mean * mean, np.fmin(np.sqrt(variance), extent / 2), extent / 4)
        spread[~(count > 1)] = NAN
        scale = _median(spread[-1][older]) or _median(np.abs(mean[-1])) or 1.0
        yield Signal("mean", name, _trimmed(mean, count, *ends), mean, valid, _least_swing(valid) * scale)
        narrowness = np.log(spread / scale + 0.001)
        if len(flat) > _COMMON * older.sum():
            narrowness[1] = NAN  # a few hours of one value are no news
        yield Signal("spread", name, narrowness, spread, valid, 2 * _OF_LOG, (-1,), ~(spread[-1] > 0))

    def _of_category(self, name: str, levels: Levels) -> Iterator[Signal]:
        valid = self._hours.rows - levels.of(0, ROWS)
        counts = {
            slot: levels.of(slot, ROWS)
            for slot in levels.largest(limits.HISTORY_LEVELS, self._model.min_cell_rows)
            if slot
        }
        older, largest = _older(valid), np.max([0 * valid, *counts.values()], axis=0)
        by_the_hour = bool(np.count_nonzero(older & (largest == valid)) > older.sum() / 2)
        swing = self._share_swing(by_the_hour=by_the_hour)
        yield self._missing(name, valid, swing)
        if not counts or (by_the_hour and CALENDAR.search(name)):
            return
        count = self._enough(valid)
        yield self._unseen(name, levels, swing)
        shares = {slot: _stretches(own) / count for slot, own in counts.items()}
        for slot, share in shares.items():
            if counts[slot][older].sum() >= _COMMON * valid[older].sum():
                yield Signal("share", name, share, share, valid, swing, level=levels.names[slot])
        top = np.max(list(shares.values()), axis=0)
        variety = np.log(1.01 - top + 3 / count)  # a share of 3 in n may well be missing from n rows
        if by_the_hour:
            variety[1] = NAN
        yield Signal("variety", name, variety, top, valid, 2 * _OF_LOG, (-1,), ~(top[-1] < 1))

    def _of_segments(self, name: str, levels: Levels) -> Iterator[Signal]:
        """A segment is judged against the other rows, so that what befalls all is told only as that."""
        hours, stop = self._hours, 4 * _OF_LOG  # only a fall to a small part of the usual is a stop
        size = hours.labelled_size if self._model.scores else 0
        scores, new = hours.quality.levels(name), levels.new_rows(24, after=_SETTLING)
        # By the labels' clock every row has its label, so labels are set against the rows that are made.
        sums = (
            (levels if self._model.label_clock else scores, ROWS),
            (scores, "error.n"),
            (scores, "root.sum"),
        )
        whole = [one.total(sum)[:size] for one, sum in sums] if size else []
        judged = self._enough(whole[1]) if size else NAN
        for slot in levels.largest(limits.SEGMENTS, self._model.min_cell_rows):
            level, rows = levels.names[slot], levels.of(slot, ROWS)
            # Where small levels were pooled, having no rows of its own says nothing.
            count = _stretches(np.where(levels.pooled & (rows == 0), NAN, rows)) + 0 * self._rows
            if not _renamed(rows, new):
                yield Signal(
                    "rows", name, np.log1p(count), count, hours.rows, stop, (-1,), ~(count[-1] > 0), level
                )
            if not size:
                continue
            rows, scored, root = own = [one.named(level, sum)[:size] for one, sum in sums]
            others = [_stretches(every - part) for every, part in zip(whole, own, strict=True)]
            others[1][1:][others[1][1:] < _FEWEST_ROWS] = NAN
            labelled = _stretches(scored) / self._enough(rows, _USUAL_SEGMENT_ROWS)
            lag = np.log((labelled + 0.01) / (others[1] / others[0] + 0.01))
            yield Signal("labels", name, lag, labelled, rows, stop, (-1,), ~(labelled[-1] > 0), level)
            count = self._enough(scored, _USUAL_SEGMENT_ROWS) + 0 * judged
            excess = 2 * np.log((_stretches(root) / count) / (others[2] / others[1]))
            absolute, errors = (scores.named(level, sum)[:size] for sum in ("absolute.sum", "error.sum"))
            mae = _stretches(absolute) / count
            yield Signal(
                "segment_mae",
                name,
                excess,
                mae,
                scored,
                _least_swing(scored, _OF_LOG),
                (1,),
                None,
                level,
                errors,
            )
