"""Numbers and tables, as of the end of the time range."""

from typing import Any, NamedTuple

from grafana_foundation_sdk.builders import common, dashboard
from grafana_foundation_sdk.builders import stat as stats
from grafana_foundation_sdk.builders import table as tables
from grafana_foundation_sdk.models.common import (
    BigValueColorMode,
    BigValueGraphMode,
    BigValueTextMode,
    VizOrientation,
)
from grafana_foundation_sdk.models.dashboard import FieldColorModeId

from ..queries import status
from ..queries.promql import Fields
from .base import FIELD_NAME, NEEDS_LABELS, NEEDS_RESULT, NUMBER, Panel, as_table, properties, querying
from .style import GREY, SEVERITY, States, Style, coloured, mapped


def _stat(
    title: str, description: str, fields: Fields, *, unit: str, empty: str, legend: str | None = None
) -> stats.Panel:
    return (
        querying(stats.Panel(), title, description, fields, unit=unit, empty=empty, legend=legend)
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .graph_mode(BigValueGraphMode.NONE)
        # Left to Grafana's default thresholds, an empty panel would be green.
        .color_scheme(dashboard.FieldColor().mode(FieldColorModeId.FIXED).fixed_color(GREY))
    )


def stat(title: str, description: str, fields: Fields, *, unit: str = NUMBER) -> Panel:
    panel = _stat(title, description, fields, unit=unit, empty="No labels or no result")
    for name in fields:
        panel.override_by_name(name, properties(coloured(name)))
    return panel.text_mode(BigValueTextMode.VALUE_AND_NAME).orientation(VizOrientation.HORIZONTAL)


def notices() -> Panel:
    description = (
        "Whether the results below are current, whether they rest on a sample, and why a panel is empty."
    )
    return (
        _stat(
            "Status",
            description,
            status.notices(),
            unit="none",
            empty=NEEDS_RESULT,
            legend=FIELD_NAME + " {{detail}}",
        )
        .mappings(mapped(SEVERITY)["mappings"])
        .text_mode(BigValueTextMode.NAME)
        .text(common.VizTextDisplayOptions().value_size(15))
        .color_mode(BigValueColorMode.BACKGROUND_SOLID)
        .orientation(VizOrientation.VERTICAL)
    )


class Column(NamedTuple):
    """A field of the query, or with `label` one of its labels."""

    title: str
    unit: str = NUMBER
    label: str | None = None
    states: States | None = None
    """Shown as coloured words."""
    absent: str = "-"
    decimals: int | None = None
    link: tuple[str, str] | None = None
    """A title and a URL."""

    @property
    def style(self) -> Style:
        style: Style = {"unit": "string" if self.label else self.unit, "noValue": self.absent}
        if self.decimals is not None:
            style["decimals"] = self.decimals
        if self.states:
            style |= mapped(self.states) | {
                "custom.cellOptions": {"type": "color-background", "mode": "basic"}
            }
        if self.link:
            style["links"] = [dict(zip(("title", "url"), self.link, strict=True))]
        return style


def table(
    title: str,
    description: str,
    fields: Fields,
    columns: list[Column],
    *sorts: str,
    empty: str = NEEDS_LABELS,
) -> Panel:
    panel = querying(tables.Panel(), title, description, fields, unit=NUMBER, empty=empty)
    panel.transformations(
        as_table({column.label or column.title: column.title for column in columns}, *sorts)
    )
    panel.color_scheme(dashboard.FieldColor().mode(FieldColorModeId.FIXED).fixed_color(GREY)).min_width(90)
    for column in columns:
        panel.override_by_name(column.title, properties(column.style))
    options: Any = panel.build().options
    options.footer = None  # the SDK's default is unknown to Grafana 12
    return panel


def alert_list(title: str, description: str) -> Panel:
    states = {"firing": True, "pending": True, "error": True, "noData": False, "normal": False}
    options = {
        "viewMode": "list",
        "groupMode": "default",
        "maxItems": 20,
        "sortOrder": 3,
        "stateFilter": states,
    }
    options |= {"alertName": "Regression", "datasource": "-- Grafana --", "dashboardAlerts": False}
    return dashboard.Panel().type("alertlist").title(title).description(description).options(options)
