"""Predicted against actual without single rows: neighbouring rows pooled into cells."""

import heapq
from itertools import count
from typing import NamedTuple

import numpy as np

from ...data.arrays import spread_sample
from ...data.rows import Floats, Integers
from ...moments import NAN
from ..quality.scored import Scored
from .bins import Binned, CategoryBins, Summand
from .resolution import Resolution


class Scatter(NamedTuple):
    """The means of each cell."""

    actual: Floats
    prediction: Floats
    absolute_error: Floats
    group: Floats
    """-1 under, 0 majority, 1 over; NaN when a tail has too few rows for a cell of its own."""


class Cells:
    """The split of a sample of the scored rows. No bins change it, so a reference is split once."""

    def __init__(self, scored: Scored, resolution: Resolution, min_rows: int) -> None:
        fewest = self._fewest = resolution.fewest_rows
        chosen = sample_with_extremes([scored.error, scored.actual], resolution.cell_sample_rows, fewest)
        actual, prediction = scored.actual[chosen], scored.prediction[chosen]
        group = scored.signs_of(scored.error[chosen])
        starts = _groups(prediction - actual, group, fewest) if len(scored) >= min_rows else []
        if not starts:
            starts, group = [np.arange(len(chosen))], np.full(len(chosen), NAN)

        cells = split_into_cells(actual, prediction, starts, resolution.cells, fewest)
        cell = np.full(len(chosen), len(cells))
        for number, members in enumerate(cells):
            cell[members] = number
        self._cells = Binned(cell, len(cells))
        self._rows, self.positions = scored.rows, row_positions(scored, chosen)
        self.scatter = Scatter(
            *self._cells.means(fewest, actual, prediction, np.abs(prediction - actual), group)
        )

    def means(self, name: str) -> Floats:
        """A numeric feature's mean in each cell."""
        return Summand(self._rows.numbers[name][self.positions]).mean(self._cells, self._fewest)

    def modes(self, name: str, bins: CategoryBins) -> Floats:
        """The position of a categorical feature's commonest bin in each cell."""
        if not bins.count:
            return np.full(self._cells.size, NAN)
        binned = Binned(bins.index(self._rows.categories[name].take(self.positions)), bins.count)
        counts = self._cells.grid(self._cells.crossed(binned).counts)
        return np.where(counts.sum(axis=1) >= self._fewest, counts.argmax(axis=1), NAN)


def sample_with_extremes(columns: list[Floats], size: int, extremes: int) -> Integers:
    """An even sample of positions, and so many from both ends of each column, which a reader looks for."""
    sample = spread_sample(len(columns[0]), size)
    if isinstance(sample, slice):
        return np.arange(len(columns[0]))
    picked = [sample]
    for values in columns:
        # Only what lies beyond the sample's own extremes needs ranking.
        ordered = np.sort(values[sample])
        beyond = np.flatnonzero((values < ordered[extremes]) | (values > ordered[-1 - extremes]))
        ranked = beyond[np.argsort(values[beyond], kind="stable")]
        picked += [ranked[:extremes], ranked[-extremes:]]
    return np.unique(np.concatenate(picked))


def row_positions(scored: Scored, chosen: Integers) -> Integers:
    """Where some of the scored rows lie among all rows."""
    return chosen if isinstance(scored.selection, slice) else scored.selection[chosen]


def _groups(error: Floats, group: Floats, fewest: int) -> list[Integers]:
    """The error groups, with the worst rows of each tail apart; nothing if a group is too small."""
    parts = [np.flatnonzero(group == 0)]
    for sign in (-1, 1):
        tail = np.flatnonzero(group == sign)
        worst_first = tail[np.argsort(-sign * error[tail], kind="stable")]
        parts += np.split(worst_first, [fewest]) if len(tail) >= 2 * fewest else [tail]
    return [] if any(0 < len(part) < fewest for part in parts) else parts


def split_into_cells(
    x: Floats, y: Floats, starts: list[Integers], most: int, fewest_rows: int
) -> list[Integers]:
    """Halve the widest cell again and again, so that cells cover the cloud evenly and its tails survive.

    No cell spans two of `starts`. One that begins with under `fewest_rows` is left out.
    """
    done: list[Integers] = []
    queue: list[tuple[float, int, Integers, Floats, float]] = []
    serial = count()
    plane = np.stack([x, y])

    def add(members: Integers) -> None:
        points = plane.take(members, axis=1)
        low = points.min(axis=1)
        spans = points.max(axis=1) - low
        axis = spans.argmax()
        span = float(spans[axis])
        if len(members) < 2 * fewest_rows or not span:
            done.append(members)
        else:
            # Weighted a little by rows, or a few wild values would take every cell.
            priority = span * len(members) ** 0.25
            heapq.heappush(queue, (-priority, next(serial), members, points[axis], low[axis] + span / 2))

    for members in starts:
        if len(members) >= fewest_rows:
            add(members)
    while queue and len(queue) + len(done) < most:
        _, _, members, values, middle = heapq.heappop(queue)
        cut = min(max(int(np.count_nonzero(values <= middle)), fewest_rows), len(members) - fewest_rows)
        order = np.argpartition(values, cut)
        add(members[order[:cut]])
        add(members[order[cut:]])
    return done + [members for _, _, members, _, _ in queue]
