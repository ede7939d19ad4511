"""Predicted against actual, as cells of neighbouring rows."""

from typing import NamedTuple

import numpy as np

from ...config import Settings
from ...data.arrays import spread_sample, where
from ...data.rows import Floats, Integers
from ...moments import NAN
from ..quality.scored import Scored
from .binned import Binned, some_columns
from .bins import Bins, NumberBins
from .cells import split_into_cells

_SAMPLE_ROWS = 4_000
_MOST_CELLS = 100
_CELL_VALUES = 816  # a cell has four values and one for each feature, so wider models get fewer cells


class Scatter(NamedTuple):
    """Means by cell, padded with NaN to a length that the config decides."""

    actual: Floats
    prediction: Floats
    absolute_error: Floats
    group: Floats
    """-1 under, 0 majority, 1 over; NaN when a tail has too few rows for a cell of its own."""


class Cells:
    """The split of the scored rows, which no layout changes: a reference is split once."""

    def __init__(self, scored: Scored, settings: Settings) -> None:
        features, self._fewest = settings.plotted_features, settings.min_cell_rows
        most = min(_CELL_VALUES // (4 + len(features)), _MOST_CELLS)
        chosen = _sample_with_extremes(scored, self._fewest)
        actual, prediction = scored.actual[chosen], scored.prediction[chosen]
        group = scored.groups["over"][chosen].astype(np.float64) - scored.groups["under"][chosen]
        starts = _groups(prediction - actual, group, self._fewest) if len(scored) >= settings.min_rows else []
        if not starts:
            starts, group = [np.arange(len(chosen))], np.full(len(chosen), NAN)

        cell = np.full(len(chosen), most)
        for number, members in enumerate(split_into_cells(actual, prediction, starts, most, self._fewest)):
            cell[members] = number
        self._cells = Binned(cell, most)
        self.scatter = Scatter(
            *self._cells.means(self._fewest, actual, prediction, np.abs(prediction - actual), group)
        )
        positions = chosen if isinstance(scored.selection, slice) else scored.selection[chosen]
        self._rows = some_columns(scored.rows, features).take(positions)

    def feature(self, name: str, bins: Bins) -> Floats:
        cells = self._cells
        if isinstance(bins, NumberBins):
            values = self._rows.numbers[name]
            valid = where(np.isfinite(values))
            return cells.only(valid).means(self._fewest, values[valid])[0]
        if not bins.count:
            return np.full(cells.size, NAN)
        counts = cells.grid(cells.crossed(Binned.of(self._rows, name, bins)).counts)
        return np.where(counts.sum(axis=1) >= self._fewest, counts.argmax(axis=1), NAN)


def _groups(error: Floats, group: Floats, fewest: int) -> list[Integers]:
    """The error groups, with the worst rows of each tail apart; nothing if a group is too small."""
    parts = [np.flatnonzero(group == 0)]
    for sign in (-1, 1):
        tail = np.flatnonzero(group == sign)
        worst_first = tail[np.argsort(-sign * error[tail], kind="stable")]
        parts += np.split(worst_first, [fewest]) if len(tail) >= 2 * fewest else [tail]
    return [] if any(0 < len(part) < fewest for part in parts) else parts


def _sample_with_extremes(scored: Scored, fewest: int) -> Integers:
    """A plain sample would lose the worst rows and the ends of the cloud, which a reader looks for."""
    sample = spread_sample(len(scored), max(_SAMPLE_ROWS, 20 * fewest))
    if isinstance(sample, slice):
        return np.arange(len(scored))
    picked = [sample]
    for values in (scored.error, scored.actual):
        # Only what lies beyond the sample's own extremes needs ranking.
        ordered = np.sort(values[sample])
        beyond = np.flatnonzero((values < ordered[fewest]) | (values > ordered[-1 - fewest]))
        ranked = beyond[np.argsort(values[beyond], kind="stable")]
        picked += [ranked[:fewest], ranked[-fewest:]]
    return np.unique(np.concatenate(picked))
