"""The alerts as Prometheus's rules and as Grafana's: one for each finding, and two on the exporter itself."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from string import ascii_uppercase
from typing import Any, NamedTuple

from regression_exporter.config.times import format_duration
from regression_exporter.outputs.alerts import ALERTS, FIELD, FORMATS, MINUTE, STILL, Alert
from regression_exporter.stats.findings import kinds

from . import links
from .links import PanelLink, Variable
from .queries.promql import selector

GROUP = "regression-exporter"
_INTERVAL = MINUTE
_URL_PARAMETERS = {"model": Variable.MODEL, "model_version": Variable.VERSION, "window": Variable.WINDOW}
_PANELS = {
    kinds.QUALITY_DEGRADED: links.QUALITY,
    kinds.ERRORS_CHANGED: links.QUALITY,
    kinds.SEGMENT_DEGRADED: links.SEGMENTS,
    kinds.INTERVAL_COVERAGE_LOW: links.INTERVAL_COVERAGE,
    kinds.TARGET_DRIFT: links.TARGET_DRIFT,
    kinds.FEATURE_DRIFT: links.FEATURE_DRIFT,
    kinds.MISSING_OR_UNSEEN_VALUES: links.MISSING_AND_UNSEEN,
}


@dataclass(frozen=True)
class Addresses:
    """Where an alert's links lead, as a browser reaches them."""

    grafana: str
    exporter: str
    runbook: str


class Clause(NamedTuple):
    """A piece of a description, left out where its query has no answer."""

    text: str
    """It holds labels of the answer, as in {model}, and its value, as in {value:count}."""
    query: Callable[..., str]
    """Takes the matchers that narrow it to one alert, for which it has at most one answer."""

    def template(self) -> str:
        """The text in Go's template language, with the answer as the dot."""
        return FIELD.sub(
            lambda m: "{{ %s }}" % (f".Value | {FORMATS[m[2]].go}" if m[2] else f".Labels.{m[1]}"), self.text
        )


@dataclass(frozen=True)
class Rule:
    name: str
    summary: str
    condition: str
    labels: tuple[str, ...]
    """Those of the condition."""
    wait: timedelta
    keep: timedelta
    clauses: tuple[Clause, ...]
    severity: str = "warning"
    panel: PanelLink = links.ON_CALL_TABLE


def _of_finding(alert: Alert) -> Rule:
    by, name = ", ".join(alert.labels), alert.kind.name

    def clause(text: str) -> Clause:
        fields = FIELD.findall(text)
        if number := next((field for field, form in fields if form), None):
            return Clause(
                text,
                lambda **one: f"max by ({by}) ({selector(f'finding_{number}', finding=name, **one)} > -Inf)",
            )
        named = ", ".join(field for field, _ in fields if field not in alert.labels)

        def names(**one: str) -> str:
            info = selector("finding_info", finding=name, **one)
            info = info.replace("{", '{cause!="", ', 1) if "cause" in named else info
            return f"topk by ({by}) (1, max by ({by}, {named}) ({info} == 1))"

        return Clause(text, names)

    raised = f"max by ({by}) ({selector('finding', finding=name)} == 1)"
    if alert.kind is kinds.NO_VERDICT:
        # Without looking back, every restart would start the day's wait again.
        known = f"max by ({by}) ({selector('finding', finding=name)} >= 0)"
        overdue = selector("overdue_seconds")
        now, then = (f"max by (model) ({overdue}{offset})" for offset in ("", " offset 1d"))
        stopping = f"{now} > 0 and {now} - {then} > {STILL.total_seconds():.0f}"
        raised = f"last_over_time(({known})[10m:1m]) == 1 unless on (model) ({stopping})"
    clauses, panel = tuple(map(clause, alert.clauses)), _PANELS.get(alert.kind, links.ON_CALL_TABLE)
    return Rule(
        alert.name,
        alert.summary,
        raised,
        alert.labels,
        alert.wait,
        alert.keep,
        clauses,
        alert.kind.severity,
        panel,
    )


def _of_model(name: str, **one: str) -> str:
    return f"max by (model) ({selector(name, **one)} > -Inf)"


# A refresh that hangs, or that kills the exporter each time it starts, never gets as far as to fail.
_REFRESHED = f"{_of_model('up')} == 1 unless time() > {_of_model('valid_until_timestamp_seconds')}"
_REFRESH_FAILING = Rule(
    "RegressionRefreshFailing",
    "Refreshes of {model} are failing",
    f"last_over_time((({_REFRESHED}) * 0 or {_of_model('alert_window_info')})[5m:1m]) == 1",
    ("model",),
    15 * MINUTE,
    15 * MINUTE,
    (
        Clause(
            "Failed refreshes since the exporter started: {value:count}.",
            lambda **one: _of_model("refresh_failures_total", **one),
        ),
        Clause(
            " The last one took {value:duration}.", lambda **one: _of_model("refresh_duration_seconds", **one)
        ),
    ),
)

# An exporter's target is known by what it has exported, whatever its job is called.
_BUILD, _MODELS, _SHARDS = map(selector, ("exporter_build_info", "alert_window_info", "exporter_shards"))
_DEAD_TARGETS = (
    f"up == 0 and on (job, instance) last_over_time({_BUILD}[30d]) "
    f"unless on (job, instance) (last_over_time({_MODELS}[1d]) and on (model) {_MODELS})"
)
_LOST_SHARDS = f"max by (job) ({_SHARDS}) - count by (job) (count by (job, shard) ({_SHARDS})) > 0"
_LOST_MODELS = f"max by (model) (last_over_time({_MODELS}[1d]) == 1) unless on (model) {_MODELS}"
_EXPORTER_DOWN = Rule(
    "RegressionExporterDown",
    "regression-exporter is down, so its models are not watched",
    f"count(({_DEAD_TARGETS}) or {_LOST_SHARDS} or absent({_BUILD}))",
    (),  # so that it stays the same alert as targets come, go and are forgotten
    10 * MINUTE,
    10 * MINUTE,
    (
        Clause("Nothing exports {model}. ", lambda: f"topk(1, {_LOST_MODELS})"),
        Clause("Models lost in the last day: {value:count}. ", lambda: f"count({_LOST_MODELS})"),
        Clause("Scrapes of {instance} in job {job} fail. ", lambda: f"topk(1, {_DEAD_TARGETS})"),
        Clause("Shards with no replica: {value:count}. ", lambda: f"sum({_LOST_SHARDS})"),
        Clause("No exporter is being scraped.", lambda: f"absent({_BUILD})"),
    ),
    "critical",
)
RULES = (*map(_of_finding, ALERTS), _REFRESH_FAILING, _EXPORTER_DOWN)


def prometheus_group(addresses: Addresses) -> dict[str, Any]:
    rules = [
        {
            "alert": rule.name,
            "expr": rule.condition,
            "for": format_duration(rule.wait),
            "keep_firing_for": format_duration(rule.keep),
            "labels": {"severity": rule.severity},
            "annotations": _annotations(rule, _queried_description(rule), addresses),
        }
        for rule in RULES
    ]
    return {"name": GROUP, "interval": format_duration(_INTERVAL), "rules": rules}


def grafana_group(addresses: Addresses, datasource_uid: str, folder: str) -> dict[str, Any]:
    rules = [_grafana_rule(rule, addresses, datasource_uid) for rule in RULES]
    return {
        "orgId": 1,
        "name": GROUP,
        "folder": folder,
        "interval": format_duration(_INTERVAL),
        "rules": rules,
    }


def _annotations(rule: Rule, description: str, addresses: Addresses) -> dict[str, str]:
    subject = [f"{_URL_PARAMETERS[label]}={{{{ $labels.{label} | urlquery }}}}" for label in rule.labels]
    # A report needs a working model. The status page shows why one is not.
    report = "/report?" + "&".join(subject) if "window" in rule.labels else "/"
    return {
        "summary": FIELD.sub(r"{{ $labels.\1 }}", rule.summary),
        "description": description,
        "dashboard_url": "&var-".join([addresses.grafana + rule.panel.path, *subject]),
        **({"report_url": addresses.exporter + report} if subject else {}),
        "runbook_url": f"{addresses.runbook}#{rule.name.lower()}",
    }


def _queried_description(rule: Rule) -> str:
    """Numbers are looked up by the template: as labels, each change would make a new alert."""
    labels = rule.labels
    one = {label: f"%[{position}]q" for position, label in enumerate(labels, 1)}
    arguments = "".join(f" $labels.{label}" for label in labels)
    return "".join(
        f"{{{{ range query (printf `{_unquoted(clause.query(**one))}`{arguments}) }}}}"
        f"{clause.template()}{{{{ end }}}}"
        for clause in rule.clauses
    )


def _unquoted(query: str) -> str:
    """Go's %q brings its own quotes."""
    return re.sub(r'"(%\[\d\]q)"', r"\1", query)


def _grafana_rule(rule: Rule, addresses: Addresses, datasource_uid: str) -> dict[str, Any]:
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
    # Grafana's templates cannot query, so each clause is a query of the rule. One empty answer would put the
    # whole rule in No Data: a NaN stands in, which the template tells by its being unequal to itself.
    clauses = dict(zip(ascii_uppercase[2:], rule.clauses, strict=False))
    lookups = [query(ref, f"{clause.query()} or on () vector(NaN)") for ref, clause in clauses.items()]
    description = "".join(
        f"{{{{ with $values.{ref} }}}}{{{{ if eq .Value .Value }}}}{clause.template()}" + "{{ end }}" * 2
        for ref, clause in clauses.items()
    )
    dashboard, panel = rule.panel.dashboard.value, rule.panel.panel
    return {
        "uid": re.sub(r"(?<=.)(?=[A-Z])", "-", rule.name).lower(),
        "title": rule.name,
        "condition": "B",
        "data": [query("A", rule.condition), threshold, *lookups],
        "for": format_duration(rule.wait),
        "keepFiringFor": format_duration(rule.keep),
        "missing_series_evals_to_resolve": rule.keep // _INTERVAL,
        "noDataState": "OK",
        # One unreachable Prometheus would otherwise be a notification from every rule.
        "execErrState": "KeepLast" if rule.labels else "Alerting",
        "dashboardUid": dashboard,
        "panelId": panel,
        "labels": {"severity": rule.severity},
        "annotations": _annotations(rule, description, addresses)
        | {"__dashboardUid__": dashboard, "__panelId__": str(panel)},
    }
