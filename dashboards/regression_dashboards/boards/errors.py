"""The performance dashboard's errors: their shape, their groups, and what sets those apart."""

from collections.abc import Callable, Sequence
from typing import Any

from regression_exporter.stats.quality.scored import GROUPS

from ..links import Variable
from ..panels import Axis, Column, heatmap, scatter, style, table
from ..panels.base import NUMBER, RATIO, Panel
from ..panels.plots import IDEAL
from ..panels.tabulating import Step, computed, falling, having, rising, step
from ..queries.promql import (
    FIELD,
    SIDES,
    Fields,
    Snapshot,
    both,
    call,
    column,
    last,
    most,
    series,
    snapshot,
    timeline,
    valid,
    valid_until,
)
from .board import Layout, Line
from .shared import FEATURE, category_codes, histogram, side_by_side


def _predicted_vs_actual(
    title: str,
    description: str,
    more: Callable[[str], Fields] = lambda prefix: {},
    steps: Sequence[Step] = (),
    **look: Any,
) -> list[Panel]:
    def panel(side: str, prefix: str) -> Panel:
        cells = {
            "actual": series(f"{prefix}plot_cell", of="actual"),
            "predicted": series(f"{prefix}plot_cell", of="prediction"),
        }
        return scatter(
            f"{title}: {side}",
            f"{description} A point is the mean of neighbouring rows, and the points cover the cloud "
            "evenly, so they show its shape and not its density.",
            [snapshot({**cells, **more(prefix)}, "point")],
            Axis("actual", "actual"),
            Axis("predicted", "predicted"),
            [computed(IDEAL, "actual", "*", "1"), *steps],
            side=side,
            **look,
        )

    return side_by_side(panel)


def _qq(side: str, prefix: str) -> Panel:
    axes = {"normal score": "normal_score", "error": "error", IDEAL: "fitted"}
    return scatter(
        f"Q-Q plot: {side}",
        "Normal errors lie on the dashed line. Ends that bend away from it are heavy tails.",
        [snapshot({title: series(f"{prefix}plot_qq", axis=axis) for title, axis in axes.items()}, "point")],
        Axis("normal score", "normal score"),
        Axis("error", "error"),
        [],
        side=side,
    )


def _shape() -> Layout:
    plain = _predicted_vs_actual("Predicted vs actual", "Above the dashed line, the model overestimates.")
    by_error = _predicted_vs_actual(
        "Coloured and sized by error",
        "Purple is underestimated and orange overestimated. Size is the absolute error.",
        lambda prefix: {"absolute error": series(f"{prefix}plot_cell", of="absolute_error")},
        [
            computed("error", "predicted", "-", "actual"),
            computed("direction", "error", "/", "absolute error"),
        ],
        colour=("direction", style.SIGNED_ERROR),
        size="absolute error",
    )
    distribution = histogram(
        "Error distribution",
        "The share of rows by prediction minus actual.",
        series("plot_error_bin_position"),
        both("plot_error_bin_ratio"),
        "error",
    )
    bands = heatmap(
        "Error distribution in time",
        "Rows widen on a 1-2-5 scale, so an unbiased model shows two mirrored stripes. Bias makes one of "
        "them stronger, and growing errors move them apart.",
        {"{{range}}": f"{timeline(series('plot_error_band_ratio'), 'band', 'range', over='last')} > 0"},
    )
    return [
        "Predicted vs actual",
        Line(10, plain),
        Line(10, by_error),
        "Error distribution",
        Line(10, [distribution, bands]),
        Line(9, side_by_side(_qq)),
    ]


def _groups() -> Layout:
    names = {
        "rows": "rows",
        "ME": "mean_error",
        "error stddev": "error_stddev",
        "MAE": "mae",
        "MAPE": "mape_ratio",
    }
    fields = {
        f"{side} {title}": one for title, name in names.items() for side, one in both(f"group_{name}").items()
    }
    errors = table(
        "Errors by group",
        "Under is the lowest 5% of errors, over the highest 5%, and majority the rest.",
        [snapshot(fields, "group")],
        [
            Column("Group", label="group"),
            *(Column(name, RATIO if name.endswith("MAPE") else NUMBER) for name in fields),
        ],
        [rising("current ME")],
    )
    cells = _predicted_vs_actual(
        "Predicted vs actual by group",
        "Purple is under, orange over. It has no colours while a tail has too few rows for a point.",
        lambda prefix: {"group": series(f"{prefix}plot_cell", of="group")},
        [having("group")],
        colour=("group", style.mapped(style.GROUPS)),
    )
    return ["Error groups", Line(5, [errors]), Line(10, cells)]


def _by_group(name: str) -> Fields:
    return {
        f"{side} {group}": series(prefix + name, group=group)
        for side, prefix in SIDES.items()
        for group in GROUPS
    }


_RANGES = {f"{side} range": one for side, one in both("bias_range_ratio").items()}
_BIAS_COLUMNS = [f"{side} {name}" for side in SIDES for name in (*GROUPS, "range")]
_NEEDS_BIAS = "No {} features, no labels yet, or no current result. Other windows need detail: full"


def _of_kind(kind: str) -> str:
    return f"on (column) {last(series('column_info', kind=kind))}"


def _numeric_bias() -> Panel:
    return table(
        "Error bias: numeric features",
        "Each feature's mean in each error group. Range is the gap between under and over as a share of the "
        "feature's range: large where the feature tells them apart.",
        [snapshot({**_by_group("bias_mean"), **_RANGES}, "column", only=_of_kind("numeric"))],
        [
            Column("Feature", label="column"),
            *(Column(name, RATIO if name in _RANGES else NUMBER) for name in _BIAS_COLUMNS),
        ],
        falling("current range"),
        empty=_NEEDS_BIAS.format("numeric"),
    )


def _categorical_bias() -> Panel:
    """Its cells are text, so each comes as the label `category`, and a pivot puts it in its place."""
    modes = snapshot(_by_group("bias_mode"), "column", "category")
    ranges = snapshot(_RANGES, "column", only=_of_kind("categorical"))
    as_text = call(f"count_values by ({FIELD}, column) ", f'"category", {ranges.expression}')
    panel = table(
        "Error bias: categorical features",
        "Each feature's most common value in each error group. Range is 1 where they differ.",
        [modes, Snapshot(as_text, {})],
        [Column("Feature", label=f"column\\{FIELD}"), *(Column(name, "string") for name in _BIAS_COLUMNS)],
        [],
        empty=_NEEDS_BIAS.format("categorical"),
    )
    panel.build().transformations[:-1] = [
        step("labelsToFields", mode="columns"),
        step("merge"),
        step("groupingToMatrix", rowField="column", columnField=FIELD, valueField="category"),
        step("organize", renameByName={**modes.titles, **ranges.titles}),
    ]
    return panel


_X, _Y = (f"${{{name}}}" for name in (Variable.X_FEATURE, Variable.Y_FEATURE))


def _plane() -> Panel:
    mae = series("plot_plane_mae", x_column=Variable.X_FEATURE, y_column=Variable.Y_FEATURE)

    def coordinate(axis: str, feature: Variable) -> Snapshot:
        centres = last(series("plot_plane_position", column=feature))
        by_bin = most(call("label_join", centres, f'"{axis}_bin", "", "bin"'), f"{axis}_bin")
        squares = most(f"{last(mae)} > -Inf\nand on () {call('', valid(valid_until()))}", "x_bin", "y_bin")
        return column(axis, f"0 * {squares} + on ({axis}_bin) group_left () {by_bin}")

    return scatter(
        f"MAE over {_X} and {_Y}",
        "A point is a square of a grid, larger and redder with more error. Squares with too few rows are "
        "left out. It covers the first five plotted features.",
        [
            snapshot({"MAE": mae}, "x_bin", "y_bin"),
            coordinate("x", Variable.X_FEATURE),
            coordinate("y", Variable.Y_FEATURE),
        ],
        Axis("x", _X),
        Axis("y", _Y),
        [having("MAE")],
        colour=("MAE", style.BLUE_TO_RED),
        size="MAE",
        ideal=False,
    )


def _bias() -> Layout:
    histograms = side_by_side(
        lambda side, prefix: histogram(
            f"{FEATURE} by error group: {side}",
            "Where the tails pile up, the model is weak.",
            series("plot_bin_position", column=Variable.FEATURE),
            {
                group: series(f"{prefix}plot_bin_group_ratio", column=Variable.FEATURE, group=group)
                for group in GROUPS
            },
            FEATURE,
            stacked=True,
        )
    )
    cells = _predicted_vs_actual(
        f"Coloured by {FEATURE}",
        "From blue for the plot's lowest value, or code, to red for its highest. Hover for the value.",
        lambda prefix: {"feature": series(f"{prefix}plot_cell_feature", column=Variable.FEATURE)},
        [having("feature")],
        colour=("feature", style.BLUE_TO_RED),
    )
    codes = category_codes(f"Codes of {FEATURE}", "plot_bin_position", Variable.FEATURE)
    plane_codes = category_codes(
        "Codes in the plane", "plot_plane_position", Variable.X_FEATURE, Variable.Y_FEATURE
    )
    return [
        "Error bias",
        Line(8, [_numeric_bias()]),
        Line(6, [_categorical_bias()]),
        Line(9, histograms),
        Line(10, [*cells, codes], (9, 9, 6)),
        Line(10, [_plane(), plane_codes], (18, 6)),
    ]


def layout() -> Layout:
    return [*_shape(), *_groups(), *_bias()]
