"""Every model at a glance."""

from .. import links
from ..links import Options, Uid
from ..panels import Column, alert_list, chart, states, style, table
from ..panels.base import NEEDS_REFERENCE, NEEDS_RESULT, RATIO
from ..panels.readings import TIME
from ..panels.tabulating import computed, falling, rising
from ..queries import status
from ..queries.promql import ANY, series, timeline
from .board import Board, Layout, Line, cell, dashboard_url, linked
from .shared import findings

_NAME = "{{model}} {{model_version}}"


def _layout(options: Options) -> Layout:
    model = Column(
        "Model", label="model", link=("Performance", dashboard_url(Uid.PERFORMANCE, model=cell("Model")))
    )
    models = table(
        "Models",
        "Worst first, in the window that each model's alerts look at, over all its versions. No data at this "
        "time: nothing was recorded at the end of the time range, which may be in the future.",
        status.models(),
        [
            model,
            Column("State", states=style.STATE, absent="unknown"),
            *map(Column, ("MAE", "Reference MAE", "MAE limit")),
            Column(
                "Drifted columns",
                RATIO,
                link=("Feature drift", dashboard_url(Uid.FEATURE_DRIFT, model=cell("Model"))),
            ),
            Column("Label coverage", RATIO),
            Column("Rows"),
            Column("Newest row", TIME),
            Column("Exporter", states=style.EXPORTER),
        ],
        [
            computed("Newest row", "Newest", "*", "1000"),
            rising("model"),
            *falling("State"),
            *falling("Exporter"),
        ],
        empty="No model has reported in this time range: is Prometheus scraping the exporter?",
    )
    firing = table(
        "Firing alerts: Prometheus rules",
        "The shipped Prometheus rules that fire at the end of the time range.",
        [status.firing_alerts()],
        [Column("Alert", label="alertname"), Column("Severity", label="severity"), model],
        [rising("alertname"), rising("severity")],
        empty="None is firing, or the rules are not loaded",
    )
    grafanas = alert_list(
        "Firing alerts: Grafana rules", "The shipped Grafana rules that fire now, if you use those."
    )
    in_time = [
        states(
            "State in time",
            "The worst state in each step.",
            {"{{model}}": timeline(series("state_level", model=ANY), "model")},
            style.STATE,
            empty=NEEDS_RESULT,
        ),
        chart(
            "MAE as a share of its limit",
            "Above 100%, a model is past its limit. This puts models of any unit on one scale.",
            {_NAME: status.mae_over_limit()},
            unit=RATIO,
            empty="No labels yet, no limit on MAE, or no current result",
        ),
        chart(
            "Drifted columns",
            "The share of columns whose change from the reference is both large and real.",
            {_NAME: status.drift_share()},
            unit=RATIO,
            empty=NEEDS_REFERENCE,
        ),
    ]
    return [
        Line(10, [linked(links.ON_CALL_TABLE, models)]),
        Line(8, [findings(model, model=ANY)]),
        Line(7, [firing, grafanas]),
        "In time",
        Line(12, in_time),
    ]


BOARD = Board(Uid.ON_CALL, "On call", "Every model, worst first.", (), _layout, since="now-24h", refresh="1m")
