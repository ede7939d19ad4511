"""Every plot of one side: a window, or its reference."""

from dataclasses import dataclass
from typing import NamedTuple

from ...config import Settings
from ...data.dataset import WindowRows
from ...data.rows import Floats
from ...moments import Moments
from ..quality.scored import Scored
from ..reference import PreparedReference
from .binned import Binned
from .distribution import QQ, band_shares, inner_quantiles, qq
from .features import FeaturePlots
from .layout import Layout, lay_out
from .planes import error_planes
from .sample import PlotSample
from .scatter import Scatter


@dataclass(frozen=True, eq=False)
class Plots:
    """Shares have a value per bin of the layout."""

    quantiles: dict[str, Floats]
    """Of `error`, `ape`, `target` and `prediction`, at PROBABILITIES."""
    moments: dict[str, Moments]
    """Of `target` and `prediction`, scored or not."""
    shares: dict[str, Floats]
    """By column: the histogram."""
    features: dict[str, FeaturePlots]
    error_shares: Floats
    error_band_shares: Floats
    qq: QQ
    scatter: Scatter


class Drawing(NamedTuple):
    layout: Layout
    current: Plots
    reference: Plots | None
    error_planes: dict[tuple[str, str], Floats]


def draw_for_gauges(
    settings: Settings, data: WindowRows, scored: Scored, reference: PreparedReference | None
) -> Drawing:
    sample = PlotSample(settings, data, scored)
    before = reference.remember(_reference_sample) if reference else None
    layout = lay_out(settings, [sample, before] if before else [sample])
    return Drawing(
        layout, draw(sample, layout), draw(before, layout) if before else None, error_planes(sample, layout)
    )


def _reference_sample(reference: PreparedReference) -> PlotSample:
    return PlotSample(reference.settings, reference.data, reference.scored)


def draw(sample: PlotSample, layout: Layout) -> Plots:
    settings, scored, fewest = sample.settings, sample.scored, sample.settings.min_cell_rows
    features = {name: sample.features.plots(name, layout.columns[name]) for name in settings.plotted_features}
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
        shares={name: binned.shares(fewest) for name, binned in outputs.items()}
        | {name: plots.shares for name, plots in features.items()},
        features=features,
        error_shares=Binned(layout.error.index(sample.error), layout.error.count).shares(fewest),
        error_band_shares=band_shares(scored.ordered_error, fewest),
        qq=qq(scored.ordered_error, fewest),
        scatter=sample.cells.scatter,
    )
