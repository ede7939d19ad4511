"""Plots of one evaluation: the one at the end of the time range."""

from typing import NamedTuple

from grafana_foundation_sdk.builders import barchart, trend, xychart
from grafana_foundation_sdk.models.common import (
    StackingMode,
    TooltipDisplayMode,
    VisibilityMode,
    VizOrientation,
)
from grafana_foundation_sdk.models.xychart import SeriesMapping, XYShowMode

from ..queries.promql import ORDER, Fields
from .base import (
    NEEDS_BOTH,
    NEEDS_LABELS,
    NUMBER,
    RATIO,
    Panel,
    as_table,
    legend_below,
    properties,
    querying,
    tooltip,
)
from .style import DASHED, Style, coloured, style_lines

_IDEAL = "ideal"


class Axis(NamedTuple):
    field: str
    title: str


def _named(*names: str) -> dict[str, str]:
    return {name: name for name in names}


def bars(
    title: str,
    description: str,
    fields: Fields,
    x: Axis,
    *,
    sort: str = "bin",
    unit: str = RATIO,
    empty: str = NEEDS_LABELS,
    stacked: bool = False,
) -> Panel:
    panel = querying(barchart.Panel(), title, description, fields, unit=unit, empty=empty)
    drawn = [name for name in fields if name != ORDER]
    panel.transformations(as_table(_named(x.field, *drawn), sort)).x_field(x.field)
    panel.stacking(StackingMode.NORMAL if stacked else StackingMode.NONE).show_value(VisibilityMode.NEVER)
    panel.orientation(VizOrientation.VERTICAL).x_tick_label_rotation(-45).x_tick_label_max_length(20)
    panel.legend(legend_below()).tooltip(tooltip())
    # The panel's unit would turn a bin called 1 into 100%.
    panel.override_by_name(x.field, properties({"unit": "string", "custom.axisLabel": x.title}))
    for name in drawn:
        panel.override_by_name(name, properties(coloured(name) | {"noValue": "-"}))
    return panel


def curves(title: str, description: str, fields: Fields, x: Axis, *, empty: str) -> Panel:
    panel = querying(
        trend.Panel(), title, f"{description} {_when_empty(empty)}", fields, unit=NUMBER, empty=empty
    )
    panel.transformations(as_table(_named(*fields), x.field)).x_field(x.field)
    panel.line_width(2).show_points(VisibilityMode.ALWAYS).legend(legend_below()).tooltip(tooltip())
    panel.override_by_name(x.field, properties({"displayName": x.title, "custom.axisLabel": x.title}))
    style_lines(panel, {name: values for name, values in fields.items() if name != x.field})
    return panel


def scatter(
    title: str,
    description: str,
    fields: Fields,
    x: Axis,
    y: Axis,
    *,
    side: str = "current",
    colour: tuple[str, Style] | None = None,
    size: str | None = None,
) -> Panel:
    """One cloud: Grafana draws a missing coordinate at 0, so unequal clouds cannot share a table."""
    empty = NEEDS_BOTH if side == "reference" else NEEDS_LABELS
    panel = querying(
        xychart.Panel(), title, f"{description} {_when_empty(empty)}", fields, unit=NUMBER, empty=empty
    )
    cloud = _series(x.field, y.field)
    if colour:
        cloud.color(xychart.XychartXYSeriesConfigColor().matcher(_by_name(colour[0])))
        panel.override_by_name(colour[0], properties(colour[1]))
    if size:
        cloud.size(xychart.XychartXYSeriesConfigSize().matcher(_by_name(size)))
    series = [cloud]
    if _IDEAL in fields:
        series.append(_series(x.field, _IDEAL))
        line = {"custom.show": XYShowMode.LINES.value, "custom.lineWidth": 1, "custom.axisLabel": y.title}
        panel.override_by_name(_IDEAL, properties(coloured(_IDEAL) | DASHED | line))
    panel.override_by_name(x.field, properties({"custom.axisLabel": x.title}))
    panel.override_by_name(y.field, properties(coloured(side) | {"custom.axisLabel": y.title}))
    return (
        panel.transformations(as_table(_named(*fields), x.field))
        .mapping(SeriesMapping.MANUAL)
        .series(list(series))
        .show(XYShowMode.POINTS)
        .point_size(xychart.XychartFieldConfigPointSize().fixed(8).min(5).max(24))
        .fill_opacity(70)
        .legend(legend_below(shown=False))
        .tooltip(tooltip(TooltipDisplayMode.SINGLE))
    )


def _when_empty(empty: str) -> str:
    """These panels have an error of their own for no data, and ignore ours."""
    return f"An error in place of the plot means that there is nothing to draw: {empty.lower()}."


def _by_name(field: str) -> xychart.MatcherConfig:
    return xychart.MatcherConfig().id("byName").options(field)


def _series(x: str, y: str) -> xychart.XYSeriesConfig:
    return (
        xychart.XYSeriesConfig()
        .frame(xychart.XychartXYSeriesConfigFrame().matcher(xychart.MatcherConfig().id("byIndex").options(0)))
        .x(xychart.XychartXYSeriesConfigX().matcher(_by_name(x)))
        .y(xychart.XychartXYSeriesConfigY().matcher(_by_name(y)))
    )
