"""The rows that one side's plots are drawn from, and the plots that Grafana and the report both have."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from ...cached import cached
from ...config import Settings
from ...data.arrays import finite, spread_sample, where
from ...data.dataset import WindowRows
from ...data.rows import Floats, Integers, Rows, Selection
from ...data.sums import column_or_null
from ...moments import NAN, Moments
from ..quality.scored import GROUPS, Group, Scored
from .bins import Band, Binned, Bins, CategoryBins, NumberBins, Summand, shares_of
from .cells import Cells
from .resolution import Resolution


class QQ(NamedTuple):
    normal_score: Floats
    error: Floats


class PlottedRows:
    """One side: a window, or its reference. `data` and `scored` hold all its rows.

    `fresh` and `quality` are samples, so that drawing costs the same for any size of window.
    """

    def __init__(self, settings: Settings, resolution: Resolution, data: WindowRows, scored: Scored) -> None:
        self.settings, self.resolution, self.data, self.scored = settings, resolution, data, scored
        self.outputs = {role: name for name, role in settings.roles.items() if role != "feature"}
        self.columns = (*self.outputs.values(), *resolution.features)
        labelled: Selection = slice(None)
        if resolution.labelled_sample and settings.target:
            labelled = where(np.isfinite(data.quality.rows.numbers[settings.target]))
        same = data.quality is data.fresh and isinstance(labelled, slice)
        self.fresh = self._sample(data.fresh.rows, slice(None))
        self.quality = self.fresh if same else self._sample(data.quality.rows, labelled)
        self.ordered = {
            name: np.sort(finite(self.sample_for(name).numbers[name]))
            for name in self.columns
            if name not in settings.features.categorical
        }
        actual = column_or_null(self.quality, settings.target)
        error = column_or_null(self.quality, settings.prediction) - actual
        self.error = np.where(np.isfinite(error), error, NAN)
        self.absolute_error = Summand(np.abs(self.error))
        self.summands = {role: Summand(self.sample_for(n).numbers[n]) for role, n in self.outputs.items()}
        masks = list(scored.groups_of(self.error).values())
        self.groups = Binned(np.select(masks, range(len(GROUPS)), len(GROUPS)), len(GROUPS))

    def _sample(self, rows: Rows, among: Selection) -> Rows:
        drawn = Rows(  # a wide model has many more columns than plots
            {name: rows.numbers[name] for name in self.columns if name in rows.numbers},
            {name: rows.categories[name] for name in self.columns if name in rows.categories},
        )
        if isinstance(among, slice):
            return drawn.take(spread_sample(len(rows), self.resolution.sample_rows))
        return drawn.take(among[spread_sample(len(among), self.resolution.sample_rows)])

    def sample_for(self, name: str) -> Rows:
        return self.quality if name == self.settings.target else self.fresh

    @cached
    def ordered_ape(self) -> Floats:
        return np.sort(finite(np.abs(self.error / column_or_null(self.quality, self.settings.target))))

    @cached
    def cells(self) -> Cells:
        return Cells(self.scored, self.resolution, self.settings.min_rows)

    def moments(self, values: Floats) -> Moments:
        values = finite(values)
        return Moments.of(values) if len(values) >= self.resolution.fewest_rows else Moments()

    def shares(self, rows: Rows, name: str, bins: Bins) -> Floats:
        return shares_of(Binned.of(rows, name, bins).counts, self.resolution)

    def error_shares(self, error: Floats, bins: NumberBins) -> Floats:
        return shares_of(Binned(bins.index(error), bins.count).counts, self.resolution)

    def qq(self) -> QQ:
        """The Q-Q plot. Each point is the mean of its own run of errors, from the lowest to the highest."""
        ordered, fewest = self.scored.ordered_error, self.resolution.fewest_rows
        if (runs := len(ordered) // fewest) < 2:
            return QQ(ordered[:0], ordered[:0])
        reach = ndtri(1 - 0.5 / runs)
        scores = np.linspace(-reach, reach, self.resolution.qq_points)
        chosen = np.unique((ndtr(scores) * runs).astype(np.intp))
        ranks = (chosen * (len(ordered) - fewest) // (runs - 1))[:, None] + np.arange(fewest)
        return QQ(ndtri((ranks + 0.5) / len(ordered)).mean(1), ordered[ranks].mean(1))

    def error_planes(self, features: Sequence[str]) -> tuple[dict[str, Bins], dict[tuple[str, str], Floats]]:
        """The bins of the first features, and for each pair of them the MAE in a grid of those bins."""
        resolution, error = self.resolution, self.absolute_error
        first = features[: resolution.plane_features]
        bins = {name: column_bins([self], name, resolution.plane_bins) for name in first}
        axes = {name: Binned.of(self.quality, name, bins[name]).only(error.valid) for name in first}
        return bins, {
            (x, y): axes[x].grid(*axes[x].crossed(axes[y]).means(resolution.fewest_rows, error.values))
            for x, y in combinations(first, 2)
        }


class BinnedFeature:
    """One side's samples in the bins of a feature. Each plot has a value per bin."""

    def __init__(self, side: PlottedRows, name: str, bins: Bins) -> None:
        self._side, self._resolution = side, side.resolution
        self._fewest = side.settings.min_cell_rows  # even with single rows: a mean of fewer is noise
        self._fresh = Binned.of(side.fresh, name, bins)
        self._quality = self._fresh if side.quality is side.fresh else Binned.of(side.quality, name, bins)

    def shares(self) -> Floats:
        return shares_of(self._fresh.counts, self._resolution)

    def bands(self) -> dict[str, Band]:
        """The mean and spread of `target` and `prediction`."""
        return {
            role: values.band(self._quality if role == "target" else self._fresh, self._fewest)
            for role, values in self._side.summands.items()
        }

    def mae(self) -> Floats:
        return self._side.absolute_error.mean(self._quality, self._fewest)

    def group_shares(self, *, of_each_group: bool) -> dict[Group, Floats]:
        """The rows in each error group and bin, as a share of that group or else of all scored rows."""
        groups, min_rows = self._side.groups, self._side.settings.min_rows
        counts: Integers = groups.grid(groups.crossed(self._quality).counts)
        if of_each_group:
            return {
                group: shares_of(own, self._resolution) for group, own in zip(GROUPS, counts, strict=True)
            }
        return dict(zip(GROUPS, shares_of(counts, self._resolution, min_rows), strict=True))


def column_bins(sides: Sequence[PlottedRows], name: str, most: int) -> Bins:
    """Bins that fit a column on all these sides. The window comes first."""
    settings, resolution = sides[0].settings, sides[0].resolution
    if name not in settings.features.categorical:
        return _number_bins([side.ordered[name] for side in sides], most, resolution)
    samples = [
        rows.categories[name]
        for side in sides
        for rows in ([side.fresh] if side.data.quality is side.data.fresh else [side.fresh, side.quality])
    ]
    most = min(most, resolution.category_bins)
    return CategoryBins.spanning(samples, most, settings.min_cell_rows, nulls=resolution.null_bin)


def error_bins(sides: Sequence[PlottedRows]) -> NumberBins:
    resolution = sides[0].resolution
    return _number_bins([side.scored.ordered_error for side in sides], resolution.error_bins, resolution)


def _number_bins(samples: list[Floats], most: int, resolution: Resolution) -> NumberBins:
    samples = [ordered for ordered in samples if len(ordered) >= resolution.fewest_rows]
    suited = max(math.isqrt(len(samples[0])) if samples else 0, resolution.fewest_bins)
    return NumberBins.spanning(samples, min(suited, most), resolution.fewest_in_bin)
