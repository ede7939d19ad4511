"""Numbers and tables, as of the end of the time range."""

from collections.abc import Iterable, Sequence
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
from ..queries.promql import Fields, Snapshot, snapshot
from .base import NEEDS_LABELS, NEEDS_RESULT, NUMBER, Panel, properties, querying
from .style import GREY, SEVERITY, States, Style, coloured, mapped
from .tabulating import Step, tabulated


def _stat() -> stats.Panel:
    return (
        stats.Panel()
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .graph_mode(BigValueGraphMode.NONE)
        # Left to Grafana's default thresholds, an empty panel would be green.
        .color_scheme(dashboard.FieldColor().mode(FieldColorModeId.FIXED).fixed_color(GREY))
    )


def stat(
    title: str, description: str, fields: Fields, *, unit: str = NUMBER, states: States | None = None
) -> Panel:
    empty = NEEDS_RESULT if states else "No labels or no result"
    panel = tabulated(_stat(), title, description, [snapshot(fields)], list(fields), unit=unit, empty=empty)
    if states:
        return panel.mappings(mapped(states)["mappings"]).color_mode(BigValueColorMode.BACKGROUND_SOLID)
    for name in fields:
        panel.override_by_name(name, properties(coloured(name)))
    return panel.text_mode(BigValueTextMode.VALUE_AND_NAME).orientation(VizOrientation.HORIZONTAL)


def notices() -> Panel:
    description = (
        "Whether the results are current, whether they rest on a sample, and why a verdict is missing."
    )
    return (
        querying(_stat(), "Status", description, status.notices().items(), unit="none", empty=NEEDS_RESULT)
        .mappings(mapped(SEVERITY)["mappings"])
        .text_mode(BigValueTextMode.NAME)
        .text(common.VizTextDisplayOptions().value_size(15))
        .color_mode(BigValueColorMode.BACKGROUND_SOLID)
        .orientation(VizOrientation.VERTICAL)
    )


TIME = "dateTimeAsIso"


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
        if self.unit == TIME:  # computed from seconds, which makes NaN of a hole
            style["mappings"] = [
                {"type": "special", "options": {"match": "nan", "result": {"text": self.absent}}}
            ]
        if self.link:
            style["links"] = [dict(zip(("title", "url"), self.link, strict=True))]
        return style


def table(
    title: str,
    description: str,
    snapshots: Sequence[Snapshot],
    columns: list[Column],
    steps: Iterable[Step],
    *,
    empty: str = NEEDS_LABELS,
) -> Panel:
    shown = {column.label or column.title: column.title for column in columns}
    panel = tabulated(tables.Panel(), title, description, snapshots, shown, steps, unit=NUMBER, empty=empty)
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
