"""Every model at a glance."""

from .. import links
from ..links import Options, Uid
from ..panels import Column, alert_list, lines, style, table
from ..panels.base import NEEDS_REFERENCE, RATIO
from ..queries import status
from .board import Board, Layout, Line, cell, dashboard_url, linked

_NAME = "{{model}} {{model_version}}"


def _layout(options: Options) -> Layout:
    row = {"model": cell("Model"), "version": cell("Version")}
    models = table(
        "Models",
        "Worst first, in the window that each model's alerts look at. No verdict: one is due, but cannot be "
        "given. No result: the exporter is down or its results have expired. Not judged: the model has no "
        "labels or no limit. A sample under 100% means that drift rests on part of the rows.",
        status.on_call(),
        [
            Column("Model", label="model", link=("Performance", dashboard_url(Uid.PERFORMANCE, **row))),
            Column("Version", label="model_version"),
            Column("Quality", states=style.QUALITY),
            Column("Why no verdict", label="reason"),
            Column("MAE"),
            Column("Reference MAE"),
            Column("MAE limit"),
            Column("Drifted columns", RATIO, link=("Feature drift", dashboard_url(Uid.FEATURE_DRIFT, **row))),
            Column("Label coverage", RATIO),
            Column("Rows"),
            Column("Sample", RATIO),
            Column("Data age", "s"),
            Column("Exporter", states=style.EXPORTER),
        ],
        "-order",
        "-Quality",
        empty="No model has reported in this time range: is Prometheus scraping the exporter?",
    )
    firing = table(
        "Firing alerts: Prometheus rules",
        "The shipped Prometheus rules that fire at the end of the time range.",
        status.firing_alerts(),
        [
            Column("Alert", label="alertname"),
            Column("Severity", label="severity"),
            Column(
                "Model",
                label="model",
                link=("Performance", dashboard_url(Uid.PERFORMANCE, model=cell("Model"))),
            ),
        ],
        "alertname",
        "severity",
        empty="None is firing, or the rules are not loaded",
    )
    return [
        Line(11, [linked(links.ON_CALL_TABLE, models)]),
        Line(
            7,
            [
                firing,
                alert_list(
                    "Firing alerts: Grafana rules",
                    "The shipped Grafana rules that fire now, if you use those.",
                ),
            ],
        ),
        Line(
            9,
            [
                lines(
                    "MAE as a share of its limit",
                    "Above 100%, a model is past its limit. This puts models of any unit on one scale.",
                    status.mae_over_limit(),
                    unit=RATIO,
                    empty="No labels yet, no limit on MAE, or no current result",
                    legend=_NAME,
                ),
                lines(
                    "Drifted columns",
                    "The share of columns whose change from the reference is both large and real.",
                    status.drift_share(),
                    unit=RATIO,
                    empty=NEEDS_REFERENCE,
                    legend=_NAME,
                ),
            ],
        ),
    ]


BOARD = Board(Uid.ON_CALL, "On call", "Every model, worst first.", (), _layout, since="now-24h")
