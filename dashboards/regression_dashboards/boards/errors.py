"""The performance dashboard's errors: their shape, their groups, and what sets those apart."""

from collections.abc import Callable
from typing import Any

from regression_exporter.stats.quality.scored import GROUPS

from ..links import Variable
from ..panels import Axis, Column, bars, heatmap, scatter, style, table
from ..panels.base import NEEDS_BOTH, NEEDS_LABELS, NUMBER, RATIO, Panel
from ..queries import plots, quality
from ..queries.promql import SIDES, Fields
from .board import Layout, Line
from .shared import BINS, FEATURE, category_codes, side_by_side


def predicted_vs_actual(
    title: str, description: str, cells: Callable[[str], Fields], **look: Any
) -> list[Panel]:
    return side_by_side(
        lambda side, prefix: scatter(
            f"{title}: {side}",
            f"{description} A point is the mean of neighbouring rows, and the points cover the cloud "
            "evenly, so they show its shape and not its density.",
            cells(prefix),
            Axis("actual", "actual"),
            Axis("predicted", "predicted"),
            side=side,
            **look,
        )
    )


def _shape() -> Layout:
    plain = predicted_vs_actual(
        "Predicted vs actual", "Above the dashed line, the model overestimates.", plots.cells
    )
    by_error = predicted_vs_actual(
        "Coloured and sized by error",
        "Purple is underestimated and orange overestimated: light from half an MAE, dark from two. Size is "
        "the absolute error.",
        plots.cells_by_error,
        colour=("error in MAEs", style.SIGNED_ERROR),
        size="absolute error",
    )
    histogram = bars(
        "Error distribution",
        f"The share of rows by prediction minus actual. {BINS}",
        plots.error_histogram(),
        Axis(plots.BIN_NAME, "error"),
    )
    bands = heatmap(
        "Error distribution in time",
        "Rows widen on a 1-2-5 scale, so an unbiased model shows two mirrored stripes. Bias makes one of "
        "them stronger, and growing errors move them apart.",
        plots.error_bands(),
        legend="{{range}}",
    )
    qq = side_by_side(
        lambda side, prefix: scatter(
            f"Q-Q plot: {side}",
            "Normal errors lie on the dashed line. Ends that bend away from it are heavy tails.",
            plots.qq(prefix),
            Axis("normal score", "normal score"),
            Axis("error", "error"),
            side=side,
        )
    )
    return [
        "Predicted vs actual",
        Line(10, plain),
        Line(10, by_error),
        "Error distribution",
        Line(10, [histogram, bands]),
        Line(9, qq),
    ]


_X, _Y = (f"${{{name}}}" for name in (Variable.X_FEATURE, Variable.Y_FEATURE))


def _groups() -> Layout:
    fields = quality.error_groups()
    errors = table(
        "Errors by group",
        "Under is the lowest 5% of errors, over the highest 5%, and majority the rest.",
        fields,
        [
            Column("Group", label="group"),
            *(Column(name, RATIO if name.endswith("MAPE") else NUMBER) for name in fields),
        ],
        "current ME",
    )
    cells = predicted_vs_actual(
        "Predicted vs actual by group",
        "Purple is under, orange over. Empty while a tail has too few rows for a point.",
        plots.cells_by_group,
        colour=("group", style.mapped(style.GROUPS)),
    )
    return ["Error groups", Line(5, [errors]), Line(10, cells)]


def _bias_table(kind: str, description: str) -> Panel:
    numeric = kind == "numeric"
    columns = [Column("Feature", label="column")]
    for side in SIDES:
        columns += [
            Column(f"{side} {group}", label=None if numeric else f"{side}_{group}") for group in GROUPS
        ]
        columns.append(Column(f"{side} range", RATIO if numeric else NUMBER))
    return table(
        f"Error bias: {kind} features",
        f"{description} Click a heading to sort.",
        quality.numeric_bias() if numeric else quality.categorical_bias(),
        columns,
        "-order",
        empty=f"No {kind} features, no labels yet, or no current result",
    )


def _bias() -> Layout:
    numeric = _bias_table(
        "numeric",
        "Each feature's mean in each error group. Range is the gap between under and over as a share of the "
        "feature's range: large where the feature tells them apart.",
    )
    categorical = _bias_table(
        "categorical", "Each feature's most common value in each error group. Range is 1 where they differ."
    )
    histograms = side_by_side(
        lambda side, prefix: bars(
            f"{FEATURE} by error group: {side}",
            f"Where the tails pile up, the model is weak. {BINS}",
            plots.feature_by_group(prefix),
            Axis(plots.BIN_NAME, FEATURE),
            empty=NEEDS_BOTH if prefix else NEEDS_LABELS,
            stacked=True,
        )
    )
    cells = predicted_vs_actual(
        f"Coloured by {FEATURE}",
        "From blue for the plot's lowest value, or code, to red for its highest. Hover for the value.",
        plots.cells_by_feature,
        colour=("feature", style.BLUE_TO_RED),
    )
    plane = scatter(
        f"MAE over {_X} and {_Y}",
        "A point is a square of a grid, larger and redder with more error. Squares with too few rows are "
        "left out. It covers the first five plotted features.",
        plots.error_plane(),
        Axis("x", _X),
        Axis("y", _Y),
        colour=("MAE", style.BLUE_TO_RED),
        size="MAE",
    )
    plane_codes = category_codes(
        "Codes in the plane", "plot_plane_position", Variable.X_FEATURE, Variable.Y_FEATURE
    )
    return [
        "Error bias",
        Line(8, [numeric]),
        Line(6, [categorical]),
        Line(9, histograms),
        Line(
            10,
            [*cells, category_codes(f"Codes of {FEATURE}", "plot_bin_position", Variable.FEATURE)],
            (9, 9, 6),
        ),
        Line(10, [plane, plane_codes], (18, 6)),
    ]


def layout() -> Layout:
    return [*_shape(), *_groups(), *_bias()]
