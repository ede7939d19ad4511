"""The points of scatter plots: a table of single rows, or the same table of cells of neighbouring rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ... import limits
from ...data.arrays import spread_sample
from ...data.levels import bounded, nameable
from ...data.rows import MISSING, Categories, Floats, Integers, Rows
from ...stats.plots.binned import Binned
from ...stats.plots.cells import split_into_cells
from ...stats.quality.scored import GROUPS, Scored, column_or_null
from .pooling import pooled
from .side import Side

Table = dict[str, Any]
_EXTREMES = 10  # at each end of each column that thinning protects
_CELLS, _ROWS_IN_CELLS = 400, 20_000


def scored_points(side: Side, features: Sequence[str], most: int) -> Table:
    scored = side.scored
    kept = _thinned(
        most if side.single_rows else _ROWS_IN_CELLS, scored.error, scored.actual, scored.prediction
    )
    chosen = np.arange(len(scored.rows))[scored.selection][kept]
    group = np.select([scored.groups[name][kept] for name in GROUPS], range(len(GROUPS)))
    if side.single_rows:
        return _table(side, scored.rows, chosen, features) | {"group": group}
    return _cells(side, chosen, group, features)


def column_points(side: Side, column: str, features: Sequence[str], most: int) -> Table | None:
    """Rows that have a value in `column`, labelled or not."""
    if not side.single_rows:
        return None
    rows = side.rows_for(column)
    valid = np.flatnonzero(np.isfinite(rows.numbers[column]))
    return _table(side, rows, valid[_thinned(most, rows.numbers[column][valid])], features, ids=False)


def worst_points(side: Side) -> Table:
    """Largest error first, with every feature."""
    worst = side.summary.data.quality.worst
    scored = side.scored if worst is None else Scored(worst, side.settings)
    largest = _lowest(-scored.absolute_error, limits.WORST_ROWS)
    largest = largest[np.lexsort((largest, -scored.absolute_error[largest]))]
    chosen = np.arange(len(scored.rows))[scored.selection][largest]
    return _table(side, scored.rows, chosen, side.settings.features.all)


def _lowest(values: Floats, count: int) -> Integers:
    return np.argpartition(values, count)[:count] if len(values) > count else np.arange(len(values))


def _thinned(most: int, *columns: Floats) -> Integers:
    """An even spread of the positions, and those at both ends of each column."""
    everything = np.arange(len(columns[0]))
    if len(everything) <= most:
        return everything
    extremes = [_lowest(values, _EXTREMES) for column in columns for values in (column, -column)]
    spread = everything[spread_sample(len(everything), most - _EXTREMES * len(extremes))]
    return np.unique(np.concatenate([spread, *extremes]))


def _table(side: Side, source: Rows, chosen: Integers, features: Sequence[str], *, ids: bool = True) -> Table:
    rows = source.take(chosen)
    known_ids = rows.ids.to_pylist() if ids and rows.ids is not None else None
    return {
        "size": len(chosen),
        "time": None if rows.time is None else rows.time / 1000,
        "position": side.positions(source, chosen),
        # As text, because JavaScript would round a long integer.
        "id": known_ids and ["" if one is None else bounded(str(one)) for one in known_ids],
        "target": column_or_null(rows, side.settings.target),
        "prediction": column_or_null(rows, side.settings.prediction),
        "features": [
            (
                name,
                _levels(rows.categories[name])
                if name in side.settings.features.categorical
                else rows.numbers[name],
            )
            for name in features
        ],
    }


def _levels(column: Categories) -> Table:
    """Only the levels that these rows hold."""
    held = column.recoded(tuple(column.levels[code] for code in np.flatnonzero(column.counts())))
    return {"codes": held.codes.tolist(), "levels": [bounded(level) for level in held.levels]}


def _cells(side: Side, chosen: Integers, group: Integers, features: Sequence[str]) -> Table:
    settings, fewest, rows = side.settings, side.fewest, side.scored.rows.take(chosen)
    actual, prediction = column_or_null(rows, settings.target), column_or_null(rows, settings.prediction)
    starts = [np.flatnonzero(group == number) for number in range(len(GROUPS))]
    cells = split_into_cells(actual, prediction, starts, _CELLS, fewest)
    index = np.full(len(rows), len(cells))
    for number, members in enumerate(cells):
        index[members] = number

    def means(values: Floats) -> Floats:
        return pooled(Binned(index, len(cells)), values, fewest).mean

    def modes(column: Categories) -> Table:
        named = np.append(nameable(column.counts(), fewest), False)
        codes = np.where(named[column.codes], column.codes, MISSING).astype(np.intp)
        commonest = [np.bincount(codes[members] + 1).argmax() - 1 for members in cells]
        return _levels(Categories(np.array(commonest, np.intp), column.levels))

    return {
        "size": len(cells),
        "target": means(actual),
        "prediction": means(prediction),
        "group": np.array([group[members[0]] for members in cells]),
        "features": [
            (
                name,
                modes(rows.categories[name])
                if name in settings.features.categorical
                else means(rows.numbers[name]),
            )
            for name in features
        ],
    }
