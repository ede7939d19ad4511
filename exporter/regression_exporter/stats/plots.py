"""The aggregates that dashboards draw. Their number and names depend on the config, not on the data."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr

from ..config import Settings
from ..rows import Categories, Floats, Integers, Rows
from .arrays import NAN, quantiles, ratio, spread_sample, where
from .bins import Bins, CategoryBins, NumberBins
from .cells import split_into_cells
from .dataset import Observations
from .scored import GROUPS, Group, Scored, column_or_null
from .sums import relative_errors

SAMPLE_ROWS = 20_000
PROBABILITIES = (0.05, 0.25, 0.5, 0.75, 0.95)
NORMAL_SCORES = np.linspace(-3.5, 3.5, 15)
PLANE_FEATURES = 5
_SIZES = np.array([float(f"{step}e{power}") for power in range(-4, 8) for step in (1, 2, 5)])
ERROR_BAND_EDGES = np.concatenate([-_SIZES[::-1], _SIZES])
"""The same for every model and at every time, so that a heatmap's rows keep their meaning."""
_ERROR_BINS, _OUTPUT_BINS, _PLANE_BINS = 20, 16, 4
_CELL_SAMPLE_ROWS = 4_000
# Shared out among the plotted features, these keep 20 features and two windows within 10,000 series.
_FEATURE_BINS, _CELL_VALUES = 120, 840


class Layout(NamedTuple):
    """The bins that a window and its reference share."""

    error: NumberBins
    columns: tuple[tuple[str, Bins], ...]
    """The target, the prediction and the plotted features."""
    planes: tuple[tuple[str, Bins], ...]


class Cell(NamedTuple):
    """Means over neighbouring rows of one error group. A categorical feature gives its commonest bin."""

    actual: float = NAN
    prediction: float = NAN
    absolute_error: float = NAN
    group: float = NAN
    """-1 under, 0 majority, 1 over."""
    features: tuple[float, ...] = ()


class Band(NamedTuple):
    mean: Floats
    stddev: Floats


@dataclass(frozen=True, eq=False)
class Plots:
    """Each array has a value per bin of the layout."""

    quantiles: dict[str, Floats]
    """Of `error`, `ape`, `target` and `prediction`, at PROBABILITIES."""
    shares: dict[str, Floats]
    """By column: the histogram."""
    bands: dict[str, dict[str, Band]]
    """By `target` or `prediction`, then by feature: its values in each of the feature's bins."""
    error_shares: Floats
    error_band_shares: Floats
    qq: Floats
    """The errors' quantiles at NORMAL_SCORES."""
    group_shares: dict[str, dict[Group, Floats]]
    """By feature: the share of all scored rows in each group and bin."""
    cells: list[Cell]
    """Padded with empty ones to a fixed length."""


class PlotSample:
    """A bounded sample of one side's rows."""

    def __init__(self, settings: Settings, data: Observations, scored: Scored) -> None:
        self.settings = settings
        self.scored = scored
        self.fresh = _sample(data.fresh.rows)
        self.matured = self.fresh if data.matured is data.fresh else _sample(data.matured.rows)
        actual = column_or_null(self.matured, settings.target)
        error = column_or_null(self.matured, settings.prediction) - actual
        self.error = np.where(np.isfinite(error), error, NAN)
        self.ordered = {
            name: _finite_in_order(self.rows_for(name).numbers[name])
            for name in _plotted(settings)
            if name not in settings.features.categorical
        }
        self.ordered_ape = _finite_in_order(relative_errors(np.abs(self.error), actual))

    def rows_for(self, name: str) -> Rows:
        return self.matured if name == self.settings.target else self.fresh


def _sample(rows: Rows) -> Rows:
    return rows.take(spread_sample(len(rows), SAMPLE_ROWS))


def _finite_in_order(values: Floats) -> Floats:
    return np.sort(values[np.isfinite(values)])


def _plotted(settings: Settings) -> list[str]:
    return [name for name, role in settings.roles.items() if role != "feature"] + list(
        settings.plotted_features
    )


def _values(rows: Rows, name: str, bins: Bins) -> Any:
    return rows.categories[name] if isinstance(bins, CategoryBins) else rows.numbers[name]


def lay_out(settings: Settings, samples: list[PlotSample]) -> Layout:
    features = settings.plotted_features
    per_feature = min(_FEATURE_BINS // max(len(features), 1), 12)

    def bins(name: str, count: int, tail: float = 0.005) -> tuple[str, Bins]:
        if name in settings.features.categorical:
            levels: list[Categories] = [sample.fresh.categories[name] for sample in samples]
            return name, CategoryBins.spanning(levels, count, settings.min_cell_rows)
        return name, NumberBins.spanning(enough([sample.ordered[name] for sample in samples]), count, tail)

    def enough(columns: list[Floats]) -> list[Floats]:
        return [ordered for ordered in columns if len(ordered) >= settings.min_cell_rows]

    return Layout(
        NumberBins.spanning(enough([sample.scored.ordered_error for sample in samples]), _ERROR_BINS),
        tuple(bins(name, per_feature if name in features else _OUTPUT_BINS) for name in _plotted(settings)),
        tuple(bins(name, _PLANE_BINS, 0.02) for name in features[:PLANE_FEATURES]),
    )


def draw(sample: PlotSample, layout: Layout) -> Plots:
    settings, scored, fewest = sample.settings, sample.scored, sample.settings.min_cell_rows
    bins = dict(layout.columns)
    outputs = {role: name for name, role in settings.roles.items() if role != "feature"}
    features = settings.plotted_features

    def indices(rows: Rows) -> dict[str, Integers]:
        return {name: bins[name].index(_values(rows, name, bins[name])) for name in bins}

    fresh = indices(sample.fresh)
    matured = fresh if sample.matured is sample.fresh else indices(sample.matured)
    index_for = {name: matured if name == settings.target else fresh for name in bins}
    group = np.select(list(scored.groups_of(sample.error).values()), range(len(GROUPS)), len(GROUPS))
    ordered = {"error": scored.ordered_error, "ape": sample.ordered_ape} if settings.scores else {}
    ordered |= {role: sample.ordered[name] for role, name in outputs.items()}
    return Plots(
        quantiles={
            name: _inner_quantiles(values, np.array(PROBABILITIES), fewest)
            for name, values in ordered.items()
        },
        shares={name: _shares(index_for[name][name], bins[name].count) for name in bins},
        bands={
            role: _bands(
                sample.rows_for(name).numbers[name],
                {f: (index_for[name][f], bins[f].count) for f in features},
                fewest,
            )
            for role, name in outputs.items()
        },
        error_shares=_shares(layout.error.index(sample.error), layout.error.count),
        error_band_shares=np.diff(
            scored.ordered_error.searchsorted(ERROR_BAND_EDGES), prepend=0, append=len(scored)
        )
        * ratio(1, len(scored)),
        qq=_inner_quantiles(scored.ordered_error, ndtr(NORMAL_SCORES), fewest),
        group_shares={
            name: _group_shares(matured[name], bins[name].count, group, scored, settings) for name in features
        },
        cells=_cells(scored, settings, bins),
    )


def error_planes(sample: PlotSample, layout: Layout) -> dict[tuple[str, str], Floats]:
    """For each pair of features, the MAE in a grid of their bins."""
    known = np.flatnonzero(~np.isnan(sample.error))
    error = np.abs(sample.error[known])
    bins = dict(layout.planes)
    index = {name: bins[name].index(_values(sample.matured, name, bins[name]))[known] for name in bins}
    planes = {}
    for x, y in combinations(bins, 2):
        shape = (bins[x].count + 1, bins[y].count + 1)
        means = _means(
            index[x] * shape[1] + index[y], shape[0] * shape[1], sample.settings.min_cell_rows, error
        )
        planes[x, y] = means[0].reshape(shape)[:-1, :-1]
    return planes


def _inner_quantiles(ordered: Floats, probabilities: Floats, fewest: int) -> Floats:
    """NaN where a quantile would just be the most extreme row."""
    beyond = np.minimum(probabilities, 1 - probabilities) * len(ordered)
    return np.where((beyond >= 1) & (len(ordered) >= fewest), quantiles(ordered, probabilities), NAN)


def _shares(index: Integers, count: int) -> Floats:
    counts = np.bincount(index, minlength=count + 1)[:count]
    return counts.astype(np.float64) * ratio(1, counts.sum())


def _means(index: Integers, count: int, fewest: int, *columns: Floats) -> list[Floats]:
    rows = np.bincount(index, minlength=count)[:count]
    divisor = np.where(rows >= fewest, rows, NAN)
    return [np.bincount(index, values, count)[:count] / divisor for values in columns]


def _bands(values: Floats, features: dict[str, tuple[Integers, int]], fewest: int) -> dict[str, Band]:
    valid = where(np.isfinite(values))
    values = values[valid]
    centre = ratio(values.sum(), len(values))
    centred = values - centre
    squared = np.square(centred)
    bands = {}
    for name, (index, count) in features.items():
        mean, square = _means(index[valid], count, fewest, centred, squared)
        bands[name] = Band(mean + centre, np.sqrt((square - mean * mean).clip(min=0)))
    return bands


def _group_shares(
    index: Integers, count: int, group: Integers, scored: Scored, settings: Settings
) -> dict[Group, Floats]:
    counts = np.bincount(group * (count + 1) + index, minlength=(len(GROUPS) + 1) * (count + 1))
    table = counts.reshape(-1, count + 1)[:-1, :-1]
    shares = table * (ratio(1, table.sum()) if len(scored) >= settings.min_rows else NAN)
    return dict(zip(GROUPS, shares, strict=True))


def _cells(scored: Scored, settings: Settings, bins: dict[str, Bins]) -> list[Cell]:
    features, fewest = settings.plotted_features, settings.min_cell_rows
    most = min(_CELL_VALUES // (4 + len(features)), 100)
    empty = Cell(features=(NAN,) * len(features))
    if len(scored) < fewest:
        return [empty] * most

    # A sample would lose the worst rows, which are what a reader looks for.
    low, high = scored.ordered_error[[fewest - 1, -fewest]]
    extremes = [
        np.flatnonzero(beyond)[:_CELL_SAMPLE_ROWS] for beyond in (scored.error <= low, scored.error >= high)
    ]
    picked = np.zeros(len(scored), bool)
    for selection in (spread_sample(len(scored), _CELL_SAMPLE_ROWS), *extremes):
        picked[selection] = True
    chosen = np.flatnonzero(picked)
    actual, prediction = scored.actual[chosen], scored.prediction[chosen]
    sign = scored.groups["over"][chosen].astype(np.float64) - scored.groups["under"][chosen]
    starts = [np.flatnonzero(sign == value) for value in (-1, 0, 1)]
    grouped = all(len(members) >= fewest or not len(members) for members in starts)
    members = split_into_cells(
        actual, prediction, starts if grouped else [np.arange(len(chosen))], most, fewest
    )

    count = len(members)
    index = np.empty(len(chosen), np.intp)
    for number, cell in enumerate(members):
        index[cell] = number
    columns = _means(index, count, fewest, actual, prediction, np.abs(prediction - actual), sign)
    columns[-1] = columns[-1].round() + 0.0 if len(scored) >= settings.min_rows else np.full(count, NAN)
    rows = scored.rows.take(chosen if isinstance(scored.selection, slice) else scored.selection[chosen])
    columns += [_cell_feature(rows, name, bins[name], index, count, fewest) for name in features]
    table = np.column_stack(columns)
    cells = [
        Cell(row[0], row[1], row[2], row[3], tuple(row[4:]))
        for row in table[np.argsort(table[:, 0], kind="stable")].tolist()
    ]
    return cells + [empty] * (most - count)


def _cell_feature(rows: Rows, name: str, bins: Bins, index: Integers, count: int, fewest: int) -> Floats:
    if isinstance(bins, NumberBins):
        valid = where(np.isfinite(rows.numbers[name]))
        return _means(index[valid], count, fewest, rows.numbers[name][valid])[0]
    width = bins.count + 1
    table = np.bincount(index * width + bins.index(rows.categories[name]), minlength=count * width)
    counts = table.reshape(count, width)[:, :-1]
    return np.where(counts.sum(axis=1) >= fewest, counts.argmax(axis=1), NAN)
