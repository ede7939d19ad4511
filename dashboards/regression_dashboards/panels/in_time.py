"""Panels with time along the x axis. Each point is a whole window, not a row."""

from grafana_foundation_sdk.builders import heatmap as heatmaps
from grafana_foundation_sdk.builders import statetimeline, timeseries
from grafana_foundation_sdk.builders.dashboard import FieldColor
from grafana_foundation_sdk.models.common import HeatmapCellLayout, TooltipDisplayMode, VisibilityMode
from grafana_foundation_sdk.models.dashboard import FieldColorModeId
from grafana_foundation_sdk.models.heatmap import HeatmapColorMode

from ..queries.promql import Fields
from .base import NEEDS_LABELS, NUMBER, RATIO, Panel, legend_below, properties, querying, tooltip
from .style import DASHED, GREY, States, mapped, style_lines


def lines(
    title: str,
    description: str,
    fields: Fields,
    *,
    unit: str = NUMBER,
    empty: str = NEEDS_LABELS,
    legend: str | None = None,
) -> Panel:
    """With `legend`, a field is many lines, each in a colour of its own."""
    panel = querying(
        timeseries.Panel(), title, description, fields, unit=unit, empty=empty, legend=legend, over_time=True
    )
    panel.line_width(2).fill_opacity(0).legend(legend_below()).tooltip(tooltip())
    if legend is None:
        style_lines(panel, fields)
    else:
        panel.color_scheme(FieldColor().mode(FieldColorModeId.PALETTE_CLASSIC))
        if "reference" in fields:
            panel.override_by_regexp("/^reference /", properties(DASHED))
    return panel


def timeline(
    title: str, description: str, fields: Fields, states: States, *, legend: str, empty: str
) -> Panel:
    panel = querying(
        statetimeline.Panel(),
        title,
        description,
        fields,
        unit="none",
        empty=empty,
        legend=legend,
        over_time=True,
    )
    return (
        panel.merge_values(True)
        .show_value(VisibilityMode.AUTO)
        .per_page(25)
        .fill_opacity(80)
        # With thresholds, Grafana would swap the values for ranges before it maps them.
        .color_scheme(FieldColor().mode(FieldColorModeId.FIXED).fixed_color(GREY))
        .mappings(mapped(states)["mappings"])
        .legend(legend_below())
        .tooltip(tooltip(TooltipDisplayMode.SINGLE))
    )


def heatmap(title: str, description: str, fields: Fields, *, legend: str) -> Panel:
    panel = querying(
        heatmaps.Panel(),
        title,
        description,
        fields,
        unit=RATIO,
        empty=NEEDS_LABELS,
        legend=legend,
        over_time=True,
    )
    return (
        panel.max_data_points(200)
        .calculate(False)
        .rows_frame(heatmaps.RowsHeatmapOptions().layout(HeatmapCellLayout.UNKNOWN).value("share of rows"))
        .color(
            heatmaps.HeatmapColorOptions()
            .mode(HeatmapColorMode.SCHEME)
            .scheme("Blues")
            .steps(64)
            .exponent(0.5)
            .fill("blue")
        )
        .cell_values(heatmaps.CellValues().unit(RATIO))
        .tooltip(heatmaps.HeatmapTooltip().mode(TooltipDisplayMode.SINGLE))
        .show_legend()
    )
