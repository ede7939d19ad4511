"""Plots of one evaluation: the one at the end of the time range."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from grafana_foundation_sdk.builders import barchart, trend, xychart
from grafana_foundation_sdk.models.common import (
    StackingMode,
    TooltipDisplayMode,
    VisibilityMode,
    VizOrientation,
)
from grafana_foundation_sdk.models.xychart import SeriesMapping, XYShowMode

from ..queries.promql import FIELD, Snapshot, labelled
from .base import NEEDS_PLOTS, NUMBER, RATIO, Panel, legend_below, properties, tooltip
from .style import DASHED, Style, coloured, style_lines
from .tabulating import Step, rising, tabulated

IDEAL = "ideal"
_NOTHING = "nothing"


class Axis(NamedTuple):
    field: str
    title: str


def bars(
    title: str,
    description: str,
    snapshots: Sequence[Snapshot],
    x: Axis,
    drawn: Sequence[str],
    steps: Iterable[Step],
    *,
    unit: str = RATIO,
    empty: str = NEEDS_PLOTS,
    stacked: bool = False,
) -> Panel:
    panel = tabulated(
        barchart.Panel(), title, description, snapshots, [x.field, *drawn], steps, unit=unit, empty=empty
    )
    panel.stacking(StackingMode.NORMAL if stacked else StackingMode.NONE).show_value(VisibilityMode.NEVER)
    panel.orientation(VizOrientation.VERTICAL).x_tick_label_rotation(-45).x_tick_label_max_length(20)
    panel.x_field(x.field).legend(legend_below()).tooltip(tooltip())
    # The panel's unit would turn a bin called 1 into 100%.
    panel.override_by_name(x.field, properties({"unit": "string", "custom.axisLabel": x.title}))
    for name in drawn:
        panel.override_by_name(name, properties(coloured(name) | {"noValue": "-"}))
    return panel


def _or_nothing(snapshot: Snapshot, *fields: str) -> Snapshot:
    """With no data, XY and trend panels show an error. So they get a point whose axis has our words."""
    points = " or ".join(labelled("vector(0)", FIELD, field) for field in fields)
    return snapshot.then(f"or on () (\n  {points}\n)")


_SAYS_NOTHING = coloured(IDEAL) | {"displayName": NEEDS_PLOTS, "custom.axisLabel": NEEDS_PLOTS}


def curves(
    title: str, description: str, snapshot: Snapshot, x: Axis, drawn: Sequence[str], steps: Iterable[Step]
) -> Panel:
    [x_field] = (field for field, name in snapshot.titles.items() if name == x.field)
    panel = tabulated(
        trend.Panel(),
        title,
        description,
        [_or_nothing(snapshot, x_field, _NOTHING)],
        [x.field, *drawn, _NOTHING],
        [*steps, rising(x.field)],
        unit=NUMBER,
        empty=NEEDS_PLOTS,
    )
    panel.x_field(x.field).line_width(2).show_points(VisibilityMode.ALWAYS).legend(legend_below()).tooltip(
        tooltip()
    )
    panel.override_by_name(x.field, properties({"custom.axisLabel": x.title}))
    panel.override_by_name(_NOTHING, properties(_SAYS_NOTHING))
    style_lines(panel, drawn)
    return panel


def scatter(
    title: str,
    description: str,
    snapshots: Sequence[Snapshot],
    x: Axis,
    y: Axis,
    steps: Iterable[Step],
    *,
    side: str = "current",
    colour: tuple[str, Style] | None = None,
    size: str | None = None,
    ideal: bool = True,
) -> Panel:
    """One cloud: Grafana draws a missing coordinate at 0, so unequal clouds cannot share a table."""
    shown = filter(None, (x.field, y.field, colour and colour[0], size, IDEAL * ideal, _NOTHING))
    panel = tabulated(
        xychart.Panel(),
        title,
        description,
        [_or_nothing(snapshots[0], _NOTHING), *snapshots[1:]],
        shown,
        [*steps, rising(x.field)],
        unit=NUMBER,
        empty=NEEDS_PLOTS,
    )
    cloud = _series(x.field, y.field)
    if colour:
        cloud.color(xychart.XychartXYSeriesConfigColor().matcher(_by_name(colour[0])))
        panel.override_by_name(colour[0], properties(colour[1]))
    if size:
        cloud.size(xychart.XychartXYSeriesConfigSize().matcher(_by_name(size)))
    series = [cloud, _series(_NOTHING, _NOTHING)]
    if ideal:
        series.append(_series(x.field, IDEAL))
        line = {"custom.show": XYShowMode.LINES.value, "custom.lineWidth": 1, "custom.axisLabel": y.title}
        panel.override_by_name(IDEAL, properties(coloured(IDEAL) | DASHED | line))
    panel.override_by_name(x.field, properties({"custom.axisLabel": x.title}))
    panel.override_by_name(y.field, properties(coloured(side) | {"custom.axisLabel": y.title}))
    panel.override_by_name(_NOTHING, properties(_SAYS_NOTHING))
    return (
        panel.mapping(SeriesMapping.MANUAL)
        .series(list(series))
        .show(XYShowMode.POINTS)
        .point_size(xychart.XychartFieldConfigPointSize().fixed(8).min(5).max(24))
        .fill_opacity(70)
        .legend(legend_below(shown=False))
        .tooltip(tooltip(TooltipDisplayMode.SINGLE))
    )


def _by_name(field: str) -> xychart.MatcherConfig:
    return xychart.MatcherConfig().id("byName").options(field)


def _series(x: str, y: str) -> xychart.XYSeriesConfig:
    return (
        xychart.XYSeriesConfig()
        .frame(xychart.XychartXYSeriesConfigFrame().matcher(xychart.MatcherConfig().id("byIndex").options(0)))
        .x(xychart.XychartXYSeriesConfigX().matcher(_by_name(x)))
        .y(xychart.XychartXYSeriesConfigY().matcher(_by_name(y)))
    )
