"""What every dashboard has: variables, links, and panels laid out in lines."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from grafana_foundation_sdk.builders import dashboard
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models import dashboard as models

from ..links import Options, PanelLink, Uid, Variable
from ..panels.base import DATASOURCE, Panel
from ..queries.variables import CHOICES

GRAFANA_VERSION = "12.4.10"
TAG = "regression-exporter"
SELECTION = (Variable.MODEL, Variable.WINDOW, Variable.VERSION)
_FIRST_FREE_ID = 100  # lower ones are for links.py
_WIDTH = 24


class Line(NamedTuple):
    height: int
    panels: list[Panel]
    widths: tuple[int, ...] = ()
    """Equal unless given."""


Layout = list[Line | str]
"""A string is the heading of the lines after it."""


def linked(link: PanelLink, panel: Panel) -> Panel:
    return panel.id(link.panel)


def cell(column: str) -> str:
    """In a table's link, the clicked row's value."""
    return f"${{__data.fields.{column}:percentencode}}"


def dashboard_url(uid: Uid, **values: str) -> str:
    """Keeps the data source and the time range."""
    variables = "".join(f"&var-{name}={value}" for name, value in values.items())
    return f"/d/{uid}?${{{Variable.DATASOURCE}:queryparam}}&${{__url_time_range}}{variables}"


SELECTED_VALUES = {str(name): f"${{{name}:percentencode}}" for name in SELECTION}


def report_url(options: Options) -> str:
    query = "&".join(f"{name}={value}" for name, value in SELECTED_VALUES.items())
    return f"{options.exporter_url.rstrip('/')}/report?{query}&at=${{__to}}"


@dataclass(frozen=True)
class Board:
    uid: Uid
    title: str
    description: str
    variables: tuple[Variable, ...]
    layout: Callable[[Options], Layout]
    since: str = "now-7d"

    def as_json(self, options: Options) -> dict[str, Any]:
        board = (
            dashboard.Dashboard(self.title)
            .uid(self.uid)
            .description(self.description)
            .tags([TAG])
            .time(self.since, "now")
            .refresh("1m")
            .tooltip(models.DashboardCursorSync.CROSSHAIR)
            .variables([*_settings(options), *map(_choice, self.variables)])
            .links(list(self._links(options)))
        )
        _lay_out(board, self.layout(options))
        found: dict[str, Any] = json.loads(json.dumps(board.build(), cls=JSONEncoder))
        for variable in found["templating"]["list"]:
            for key in ("auto", "auto_min", "auto_count"):  # the SDK gives every kind an interval's keys
                variable.pop(key, None)
        return found

    def _links(self, options: Options) -> list[dashboard.DashboardLink]:
        others = dashboard.DashboardLink("Dashboards").type(models.DashboardLinkType.DASHBOARDS).tags([TAG])
        exporter = (
            dashboard.DashboardLink("Full report").url(report_url(options))
            if self.variables
            else dashboard.DashboardLink("Exporter status").url(options.exporter_url)
        )
        return [
            others.include_vars(True).keep_time(True),
            exporter.type(models.DashboardLinkType.LINK).icon("doc").target_blank(True),
        ]


def _settings(options: Options) -> list[Any]:
    source = models.VariableOption(text=options.datasource_uid, value=options.datasource_uid)
    return [
        dashboard.DatasourceVariable(Variable.DATASOURCE)
        .label("Data source")
        .type("prometheus")
        .current(source),
        dashboard.ConstantVariable(Variable.LOOKBACK).value(options.lookback),
    ]


def _choice(name: Variable) -> dashboard.QueryVariable:
    title, expression, alphabetical = CHOICES[name]
    return (
        dashboard.QueryVariable(name)
        .label(title)
        .datasource(DATASOURCE)
        .query(f"query_result({expression})")
        .regex(r'/^\{\w+="(.*)"\} /')
        .refresh(models.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(models.VariableSort.ALPHABETICAL_ASC if alphabetical else models.VariableSort.DISABLED)
    )


def _lay_out(board: dashboard.Dashboard, layout: Layout) -> None:
    ids = count(_FIRST_FREE_ID)
    for line in layout:
        if isinstance(line, str):
            board.with_row(dashboard.Row(line).id(next(ids)))
            continue
        widths = line.widths or (_WIDTH // len(line.panels),) * len(line.panels)
        for panel, width in zip(line.panels, widths, strict=True):
            built = panel.span(width).height(line.height).build()
            built.id_val = built.id_val or next(ids)
            built.plugin_version = GRAFANA_VERSION  # without it, an XY chart is migrated as if it were old
            board.with_panel(panel)
