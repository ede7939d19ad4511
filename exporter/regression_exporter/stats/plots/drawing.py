"""Every plot of one side: a window, or its reference."""

from dataclasses import dataclass

from ...data.rows import Floats
from ...moments import Moments
from .binned import Binned
from .distribution import QQ, band_shares, inner_quantiles, qq
from .features import FeaturePlots
from .layout import Layout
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
