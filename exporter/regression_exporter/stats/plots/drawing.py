"""Every plot of one side: a window, or its reference."""

from dataclasses import dataclass

import numpy as np

from ...rows import Floats, Rows
from ..arrays import Moments
from ..scored import GROUPS, Group
from .binned import Band, Binned, bands, shares_of
from .distribution import QQ, band_shares, inner_quantiles, qq
from .layout import Layout
from .sample import PlotSample
from .scatter import Scatter


@dataclass(frozen=True, eq=False)
class Plots:
    """Shares and bands have a value per bin of the layout."""

    quantiles: dict[str, Floats]
    """Of `error`, `ape`, `target` and `prediction`, at PROBABILITIES."""
    moments: dict[str, Moments]
    """Of `target` and `prediction`, scored or not."""
    shares: dict[str, Floats]
    """By column: the histogram."""
    bands: dict[str, dict[str, Band]]
    """By `target` or `prediction`, then by feature: its values in each of the feature's bins."""
    error_shares: Floats
    error_band_shares: Floats
    qq: QQ
    group_shares: dict[str, dict[Group, Floats]]
    """By feature: the share of all scored rows in each group and bin."""
    scatter: Scatter


def draw(sample: PlotSample, layout: Layout) -> Plots:
    settings, scored, fewest = sample.settings, sample.scored, sample.settings.min_cell_rows

    def features_of(rows: Rows) -> dict[str, Binned]:
        return {name: Binned.of(rows, name, layout.columns[name]) for name in settings.plotted_features}

    fresh = features_of(sample.fresh)
    matured = fresh if sample.matured is sample.fresh else features_of(sample.matured)
    outputs = {
        name: Binned.of(sample.rows_for(name), name, layout.columns[name]) for name in sample.outputs.values()
    }
    ordered = {role: sample.ordered[name] for role, name in sample.outputs.items()}
    errors = {"error": scored.ordered_error, "ape": sample.ordered_ape} if settings.scores else {}
    return Plots(
        quantiles={name: inner_quantiles(values, fewest) for name, values in (errors | ordered).items()},
        moments={
            role: Moments.of(values) if len(values) >= fewest else Moments()
            for role, values in ordered.items()
        },
        shares={name: binned.shares(fewest) for name, binned in (outputs | fresh).items()},
        bands={
            role: bands(sample.rows_for(name).numbers[name], matured if role == "target" else fresh, fewest)
            for role, name in sample.outputs.items()
        },
        error_shares=Binned(layout.error.index(sample.error), layout.error.count).shares(fewest),
        error_band_shares=band_shares(scored.ordered_error, fewest),
        qq=qq(scored.ordered_error, fewest),
        group_shares=_group_shares(sample, matured),
        scatter=sample.cells.scatter(layout.columns),
    )


def _group_shares(sample: PlotSample, features: dict[str, Binned]) -> dict[str, dict[Group, Floats]]:
    masks = sample.scored.groups_of(sample.error)
    groups = Binned(np.select(list(masks.values()), range(len(GROUPS)), len(GROUPS)), len(GROUPS))
    fewest = max(sample.settings.min_rows, sample.settings.min_cell_rows)
    shares = {}
    for name, binned in features.items():
        table = groups.grid(groups.crossed(binned).counts)
        shares[name] = dict(zip(GROUPS, shares_of(table, fewest), strict=True))
    return shares
