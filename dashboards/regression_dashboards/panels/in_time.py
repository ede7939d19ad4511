"""Panels with time along the x axis. Each point is a whole window, not a row."""

from grafana_foundation_sdk.builders import heatmap as heatmaps
from grafana_foundation_sdk.builders import statetimeline, timeseries
from grafana_foundation_sdk.builders.dashboard import FieldColor
from grafana_foundation_sdk.models.common import HeatmapCellLayout, TooltipDisplayMode, VisibilityMode
from grafana_foundation_sdk.models.dashboard import FieldColorModeId
from grafana_foundation_sdk.models.heatmap import HeatmapColorMode

from ..queries.promql import Lines
from .base import NEEDS_LABELS, NEEDS_PLOTS, NUMBER, RATIO, Panel, legend_below, querying, tooltip
from .style import GREY, States, mapped, style_lines
from .tabulating import step


def chart(
    title: str, description: str, lines: Lines, *, unit: str = NUMBER, empty: str = NEEDS_LABELS
) -> Panel:
    """A legend that names a label is many lines, each in a colour of its own."""
    panel = querying(
        timeseries.Panel(), title, description, lines.items(), unit=unit, empty=empty, over_time=True
    )
    panel.line_width(2).fill_opacity(0).legend(legend_below()).tooltip(tooltip())
    panel.color_scheme(FieldColor().mode(FieldColorModeId.PALETTE_CLASSIC))
    style_lines(panel, lines)
    return panel


def states(title: str, description: str, lines: Lines, meanings: States, *, empty: str) -> Panel:
    panel = querying(
        statetimeline.Panel(), title, description, lines.items(), unit="none", empty=empty, over_time=True
    )
    return (
        panel.interval("1m")  # so that each step spans a scrape, even a slow one
        .merge_values(True)
        .show_value(VisibilityMode.AUTO)
        .per_page(25)
        .fill_opacity(80)
        # With thresholds, Grafana would swap the values for ranges before it maps them.
        .color_scheme(FieldColor().mode(FieldColorModeId.FIXED).fixed_color(GREY))
        .mappings(mapped(meanings)["mappings"])
        .legend(legend_below(shown=False))
        .tooltip(tooltip(TooltipDisplayMode.SINGLE))
    )


def heatmap(title: str, description: str, lines: Lines) -> Panel:
    panel = querying(
        heatmaps.Panel(), title, description, lines.items(), unit=RATIO, empty=NEEDS_PLOTS, over_time=True
    )
    # An empty answer is a frame with no fields, on which the panel's script fails. This drops it.
    panel.transformations([step("filterFieldsByName", include={"pattern": ".*"})])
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
