"""The alert table as Prometheus's rules and as Grafana's."""

import re
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

from regression_exporter.config.times import format_duration

from ..links import Variable
from .alert import Alert
from .table import ALERTS
from .terms import MINUTE

GROUP = "regression-exporter"
_INTERVAL = MINUTE
_URL_PARAMETERS = {"model": Variable.MODEL, "model_version": Variable.VERSION, "window": Variable.WINDOW}


@dataclass(frozen=True)
class Addresses:
    """Where an alert's links lead, as a browser reaches them."""

    grafana: str
    exporter: str
    runbook: str


def prometheus_group(addresses: Addresses) -> dict[str, Any]:
    rules = [
        {
            "alert": alert.name,
            "expr": str(alert.condition),
            "for": format_duration(alert.wait),
            "keep_firing_for": format_duration(alert.keep),
            "labels": {"severity": alert.severity},
            "annotations": _annotations(alert, _queried_description(alert), addresses),
        }
        for alert in ALERTS
    ]
    return {"name": GROUP, "interval": format_duration(_INTERVAL), "rules": rules}


def grafana_group(addresses: Addresses, datasource_uid: str, folder: str) -> dict[str, Any]:
    rules = [_grafana_rule(alert, addresses, datasource_uid) for alert in ALERTS]
    return {
        "orgId": 1,
        "name": GROUP,
        "folder": folder,
        "interval": format_duration(_INTERVAL),
        "rules": rules,
    }


def _annotations(alert: Alert, description: str, addresses: Addresses) -> dict[str, str]:
    subject = [
        f"{_URL_PARAMETERS[label]}={{{{ $labels.{label} | urlquery }}}}" for label in alert.condition.labels
    ]
    # A report needs a working model. The status page shows why one is not.
    report = "/report?" + "&".join(subject) if "window" in alert.condition.labels else "/"
    return {
        "summary": alert.summary_template(),
        "description": description,
        "dashboard_url": "&var-".join([addresses.grafana + alert.panel.path, *subject]),
        **({"report_url": addresses.exporter + report} if subject else {}),
        "runbook_url": f"{addresses.runbook}#{alert.name.lower()}",
    }


def _queried_description(alert: Alert) -> str:
    """Numbers are looked up by the template: as labels, each change would make a new alert."""
    labels = alert.condition.labels
    scope = {label: f"%[{position}]q" for position, label in enumerate(labels, 1)}
    arguments = "".join(f" $labels.{label}" for label in labels)
    return "".join(
        f"{{{{ range query (printf `{fact.vector.defined().promql(scope)}`{arguments}) }}}}"
        f"{fact.template()}{{{{ end }}}}"
        for fact in alert.facts
    )


def _grafana_rule(alert: Alert, addresses: Addresses, datasource_uid: str) -> dict[str, Any]:
    def query(ref: str, promql: str) -> dict[str, Any]:
        return {
            "refId": ref,
            "datasourceUid": datasource_uid,
            "relativeTimeRange": {"from": 600, "to": 0},
            "model": {"refId": ref, "expr": promql, "instant": True, "range": False},
        }

    threshold = {
        "refId": "B",
        "datasourceUid": "__expr__",
        "relativeTimeRange": {"from": 0, "to": 0},
        "model": {
            "refId": "B",
            "type": "threshold",
            "expression": "A",
            "conditions": [{"evaluator": {"type": "gt", "params": [0]}}],
        },
    }
    # Grafana's templates cannot query, so each fact is a query of the rule. One empty answer would put the
    # whole rule in No Data: a NaN stands in, which the template tells by its being unequal to itself.
    facts = dict(zip(ascii_uppercase[2:], alert.facts, strict=False))
    lookups = [query(ref, f"{fact.vector.defined()} or on () vector(NaN)") for ref, fact in facts.items()]
    description = "".join(
        f"{{{{ with $values.{ref} }}}}{{{{ if eq .Value .Value }}}}{fact.template()}" + "{{ end }}" * 2
        for ref, fact in facts.items()
    )
    dashboard, panel = alert.panel.dashboard.value, alert.panel.panel
    return {
        "uid": re.sub(r"(?<=.)(?=[A-Z])", "-", alert.name).lower(),
        "title": alert.name,
        "condition": "B",
        "data": [query("A", str(alert.condition)), threshold, *lookups],
        "for": format_duration(alert.wait),
        "keepFiringFor": format_duration(alert.keep),
        "missing_series_evals_to_resolve": alert.keep // _INTERVAL,
        "noDataState": "OK",
        # One unreachable Prometheus would otherwise be a notification from every rule.
        "execErrState": "KeepLast" if alert.condition.labels else "Alerting",
        "dashboardUid": dashboard,
        "panelId": panel,
        "labels": {"severity": alert.severity},
        "annotations": _annotations(alert, description, addresses)
        | {"__dashboardUid__": dashboard, "__panelId__": str(panel)},
    }
