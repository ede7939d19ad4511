"""What every dashboard has: variables, links, and panels laid out in lines."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from itertools import count
from typing import Any, NamedTuple

from grafana_foundation_sdk.builders import dashboard, timeseries
from grafana_foundation_sdk.models import dashboard as models

from regression_exporter.config.times import format_duration

from ..links import Options, PanelLink, Uid, Variable
from ..panels.base import DATASOURCE, Panel
from ..queries.status import starts
from ..queries.variables import CHOICES

GRAFANA_VERSION = "12.4.10"
TAG = "regression-exporter"
_SELECTED = (Variable.MODEL, Variable.WINDOW, Variable.VERSION)
SELECTION = (*_SELECTED, Variable.JUDGED)
_FIRST_FREE_ID = 100  # lower ones are for links.py
_WIDTH = 24


class Line(NamedTuple):
    height: int
    panels: list[Panel]
    widths: tuple[int, ...] = ()
    """Equal unless given."""


Layout = list[Line | str]
"""A string is the heading of the lines after it, which are collapsed under it."""


def linked(link: PanelLink, panel: Panel) -> Panel:
    return panel.id(link.panel)


def cell(column: str) -> str:
    """In a table's link, the clicked row's value."""
    return f"${{__data.fields.{column}:percentencode}}"


def dashboard_url(uid: Uid, **values: str) -> str:
    """Keeps the data source, the environment and the time range."""
    variables = "".join(f"&var-{name}={value}" for name, value in values.items())
    kept = "&".join(f"${{{name}:queryparam}}" for name in (Variable.DATASOURCE, Variable.ENV))
    return f"/d/{uid}?{kept}&${{__url_time_range}}{variables}"


SELECTED_VALUES = {str(name): f"${{{name}:percentencode}}" for name in _SELECTED}


def report_url(options: Options) -> str:
    query = "&".join(f"{name}={value}" for name, value in SELECTED_VALUES.items())
    return f"{options.exporter_url.rstrip('/')}/report?{query}&at=${{__to}}"


_MARKS = [
    {
        "name": name,
        "datasource": DATASOURCE,
        "enable": True,
        "hide": False,
        "iconColor": colour,
        "expr": starts(metric, label),
        "titleFormat": title,
        "useValueForTime": True,
    }
    for name, colour, metric, label, title in (
        ("Findings", "red", "finding_since_timestamp_seconds", "finding", "{{finding}} began"),
        (
            "Versions",
            "blue",
            "version_since_timestamp_seconds",
            "model_version",
            "Version {{model_version}} began",
        ),
    )
]


@dataclass(frozen=True)
class Board:
    uid: Uid
    title: str
    description: str
    variables: tuple[Variable, ...]
    layout: Callable[[Options], Layout]
    since: str = "now-7d"
    refresh: str = "5m"

    def as_json(self, options: Options) -> dict[str, Any]:
        board = (
            dashboard.Dashboard(self.title)
            .uid(self.uid)
            .description(self.description)
            .tags([TAG])
            .time(self.since, "now")
            .refresh(self.refresh)
            .tooltip(models.DashboardCursorSync.CROSSHAIR)
            .variables([*_settings(options), *map(_choice, (Variable.ENV, *self.variables))])
            .links(list(self._links(options)))
        )
        _lay_out(board, self.layout(options), options)
        found = options.filled(
            {**board.build().to_json(), "annotations": {"list": _MARKS if self.variables else []}}
        )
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
        dashboard.ConstantVariable(Variable.LOOKBACK).value(format_duration(options.lookback)),
    ]


def _choice(name: Variable) -> dashboard.QueryVariable:
    title, expression = CHOICES[name]
    ranked = expression.startswith("sort")
    return (
        dashboard.QueryVariable(name)
        .label(title or name)
        .hide(models.VariableHide.DONT_HIDE if title else models.VariableHide.HIDE_VARIABLE)
        .datasource(DATASOURCE)
        .query(f"query_result({' '.join(expression.split())})")  # Grafana reads only one line of it
        .regex(r'/^\{\w+="(.*)"\} /')
        .refresh(models.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(models.VariableSort.DISABLED if ranked else models.VariableSort.ALPHABETICAL_ASC)
    )


def _lay_out(board: dashboard.Dashboard, layout: Layout, options: Options) -> None:
    ids, top = count(_FIRST_FREE_ID), 0
    panels = board.build().panels = list[Any]()
    holder = panels
    for line in layout:
        if isinstance(line, str):
            place = models.GridPos(h=1, w=_WIDTH, x=0, y=top)
            panels.append(
                row := models.RowPanel(collapsed=True, title=line, grid_pos=place, id_val=next(ids))
            )
            holder, top = row.panels, top + 1
            continue
        widths, left = line.widths or (_WIDTH // len(line.panels),) * len(line.panels), 0
        for panel, width in zip(line.panels, widths, strict=True):
            if isinstance(panel, timeseries.Panel):  # joins backfilled points, and no longer gap
                panel.span_nulls(options.lookback // timedelta(milliseconds=1))
            holder.append(built := panel.build())
            built.id_val, built.grid_pos = (
                built.id_val or next(ids),
                models.GridPos(line.height, width, left, top),
            )
            built.plugin_version = GRAFANA_VERSION  # without it, an XY chart is migrated as if it were old
            left += width
        top += line.height
