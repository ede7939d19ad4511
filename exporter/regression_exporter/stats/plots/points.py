"""The points of the report's scatter plots and lists: single rows, or else cells of neighbouring rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ... import limits
from ...data.levels import MOST_LEVELS, bounded
from ...data.rows import MISSING, Categories, Floats, Integers, Rows
from ...data.sums import column_or_null
from ..quality.scored import Scored
from .bins import CategoryBins
from .cells import row_positions, sample_with_extremes
from .lines import time_axis
from .plotted_rows import PlottedRows

_EXTREMES = 10  # at each end of each column that thinning protects


class Levels(NamedTuple):
    """A categorical column with only the levels that its points hold."""

    codes: list[int]
    levels: list[str]


class Points(NamedTuple):
    """A table with a line for each point. Cells have no time, position or id."""

    size: int
    target: Floats
    prediction: Floats
    features: list[tuple[str, Floats | Levels]]
    group: Floats | None = None
    time: Floats | None = None
    position: Floats | None = None
    id: list[str] | None = None
    """The ids as text, because JavaScript would round a long integer."""


def scored_points(side: PlottedRows, features: Sequence[str], size: int) -> Points:
    """A sample of `size` scored rows with the extremes and the worst, or cells if rows may not be drawn."""
    if not side.resolution.single_rows:
        return _cells(side, features)
    scored = side.scored
    chosen = sample_with_extremes([scored.error, scored.actual, scored.prediction], size, _EXTREMES)
    if side.data.quality.worst is None:
        chosen = np.union1d(chosen, _largest(scored))
    else:  # the database has found the worst rows, which its sample may lack
        worst = Scored(side.data.quality.worst, side.settings)
        milder = chosen[scored.absolute_error[chosen] < worst.absolute_error.min(initial=np.inf)]
        rows = Rows.concat(
            [scored.rows.take(row_positions(scored, milder)), worst.rows.take(worst.selection)]
        )
        scored = Scored(rows, side.settings)
        chosen = np.arange(len(scored))
    points = _rows(side, scored.rows, row_positions(scored, chosen), features)
    return points._replace(group=side.scored.signs_of(scored.error[chosen]))


def _largest(scored: Scored) -> Integers:
    """The rows with the largest errors, largest first."""
    chosen = sample_with_extremes([scored.absolute_error], 100 * limits.WORST_ROWS, limits.WORST_ROWS)
    return chosen[np.argsort(-scored.absolute_error[chosen], kind="stable")[: limits.WORST_ROWS]]


def column_points(side: PlottedRows, name: str, features: Sequence[str], size: int) -> Points | None:
    """A sample of the rows that have a value in a column, labelled or not."""
    if not side.resolution.single_rows:
        return None
    rows = side.data.rows_for(name, side.settings)
    valid = np.flatnonzero(np.isfinite(rows.numbers[name]))
    chosen = valid[sample_with_extremes([rows.numbers[name][valid]], size, _EXTREMES)]
    return _rows(side, rows, chosen, features)._replace(id=None)


def worst_points(side: PlottedRows) -> Points | None:
    """The rows with the largest errors, largest first, with every feature."""
    if not side.resolution.single_rows:
        return None
    worst = side.data.quality.worst
    scored = side.scored if worst is None else Scored(worst, side.settings)
    return _rows(side, scored.rows, row_positions(scored, _largest(scored)), side.settings.features.all)


def _rows(side: PlottedRows, source: Rows, chosen: Integers, features: Sequence[str]) -> Points:
    settings, rows = side.settings, source.take(chosen)
    categorical, ids = settings.features.categorical, [] if rows.ids is None else rows.ids.to_pylist()
    return Points(
        len(chosen),
        column_or_null(rows, settings.target),
        column_or_null(rows, settings.prediction),
        [(n, _levels(rows.categories[n]) if n in categorical else rows.numbers[n]) for n in features],
        time=None if rows.time is None else rows.time / 1000,
        position=time_axis(side, source, chosen),
        id=["" if one is None else bounded(str(one)) for one in ids] or None,
    )


def _cells(side: PlottedRows, features: Sequence[str]) -> Points:
    cells, scatter = side.cells, side.cells.scatter

    def feature(name: str) -> Floats | Levels:
        if name not in side.settings.features.categorical:
            return cells.means(name)
        # Not the histogram's bins: a level too small for those may be the one that fills a tail.
        sample = side.scored.rows.categories[name].take(cells.positions)
        bins = CategoryBins.spanning([sample], MOST_LEVELS, side.resolution.fewest_rows)
        modes = cells.modes(name, bins)
        return _levels(
            Categories(np.where(modes < len(bins.levels), modes, MISSING).astype(int), bins.levels)
        )

    columns = [(name, feature(name)) for name in features]
    return Points(len(scatter.actual), scatter.actual, scatter.prediction, columns, scatter.group)


def _levels(column: Categories) -> Levels:
    held = column.recoded(tuple(column.levels[code] for code in np.flatnonzero(column.counts())))
    return Levels(held.codes.tolist(), [bounded(level) for level in held.levels])
