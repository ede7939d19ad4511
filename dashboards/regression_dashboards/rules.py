"""The alerts as Prometheus's rules and as Grafana's: one for each finding, and three on the exporter."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from string import ascii_uppercase
from typing import Any, NamedTuple

from regression_exporter.config.times import format_duration
from regression_exporter.data.periods import MINUTE
from regression_exporter.outputs.alerts import ALERTS, FIELD, FORMATS, STILL, Alert
from regression_exporter.stats.findings import kinds

from . import links
from .links import ENV_LABEL, Options, PanelLink, Variable
from .queries.promql import published

GROUP = "regression-exporter"
_INTERVAL = MINUTE
_URL_PARAMETERS = {"model": Variable.MODEL, "model_version": Variable.VERSION, "window": Variable.WINDOW}
_PANELS = {
    kinds.SEGMENT_DEGRADED: links.SEGMENTS,
    kinds.CHALLENGER_WORSE: links.SEGMENTS,
    kinds.TARGET_DRIFT: links.TARGET_DRIFT,
    kinds.FEATURE_DRIFT: links.FEATURE_DRIFT,
    kinds.MISSING_OR_UNSEEN_VALUES: links.MISSING_AND_UNSEEN,
}
_OF_FINDING = published("finding") + "_"


class Clause(NamedTuple):
    """A piece of a description, left out where its query has no answer."""

    text: str
    """It holds labels of the answer, as in {model}, and its value, as in {value:count}."""
    query: str = ""
    """For a finding's alert, just the end of the gauge's name. Plain text has none."""

    def template(self) -> str:
        """The text in Go's template language, with the answer as the dot."""
        text = FIELD.sub(
            lambda m: "{{%s}}" % (f"{FORMATS[m[2]].go} .Value" if m[2] else f".Labels.{m[1]}"), self.text
        )
        return f"{{{{if .Labels.cause}}}}{text}{{{{end}}}}" if "{cause}" in self.text else text


@dataclass(frozen=True)
class Rule:
    name: str
    summary: str
    value: str
    """A query that gives 1 while the thing is wrong, and where it can, 0 while it is not."""
    labels: tuple[str, ...]
    """The exporter's own, among those of the value."""
    wait: timedelta
    keep: timedelta
    clauses: tuple[Clause, ...]
    severity: str = "warning"
    panel: PanelLink = links.ON_CALL_TABLE
    finding: str | None = None


def _without(options: Options, *own: str) -> str:
    """Makes one series of all replicas', and keeps the tags and the scrape's other labels."""
    return f"without ({', '.join([*own, *options.replica_labels])})"


def _of_finding(alert: Alert, options: Options) -> Rule:
    def clause(text: str) -> Clause:
        number = next((field for field, form in FIELD.findall(text) if form), "info")
        return Clause(text, published(f"finding_{number}").removeprefix(_OF_FINDING))

    name = alert.kind.name
    value = f'max {_without(options, "finding", "severity")}\n  ({published("finding")}{{finding="{name}"}})'
    if alert.kind is kinds.NO_VERDICT:
        now, then = (
            f"max by ({ENV_LABEL}, model) ({published('overdue_seconds')}{ago})" for ago in ("", " offset 1d")
        )
        stopping = f"({now} > 0)\n  - {then} > {STILL.total_seconds():.0f}"
        # Without looking back, every restart would start the day's wait again.
        value = f"(last_over_time(({value} >= 0)[10m:1m])\nunless on ({ENV_LABEL}, model) {stopping})"
    clauses, panel = tuple(map(clause, alert.clauses)), _PANELS.get(alert.kind, links.QUALITY)
    return Rule(
        alert.name,
        alert.summary,
        value,
        alert.labels,
        alert.wait,
        alert.keep,
        clauses,
        alert.kind.severity,
        panel,
        name,
    )


def _refresh_failing(options: Options) -> Rule:
    return Rule(
        "RegressionRefreshFailing",
        "Refreshes of {model} are failing",
        # It looks back, since a refresh may kill the exporter each time that it starts.
        f"last_over_time((min {_without(options)}\n  ({published('stale')}))[5m:1m])",
        ("model",),
        15 * MINUTE,
        15 * MINUTE,
        (Clause("No replica has current results. The exporter's status page gives the cause."),),
    )


def _config_rejected(options: Options) -> Rule:
    return Rule(
        "RegressionConfigRejected",
        "regression-exporter has refused a change to its config",
        f"1 - min {_without(options)}\n  ({published('exporter_config_last_reload_successful')})",
        (),
        10 * MINUTE,
        MINUTE,
        (
            Clause("It refused {file}. ", f"topk(1, {published('exporter_config_rejected_info')})"),
            Clause("The last good config is still in use. The exporter's status page gives the mistake."),
        ),
    )


# An exporter's target is known by what it has exported, whatever its job is called.
_BUILD, _MODELS, _SHARDS = map(published, ("exporter_build_info", "alert_window_info", "exporter_shards"))
_FAILED_SCRAPES = f"up == 0 and on (job, instance) last_over_time({_BUILD}[30d])"
_REPLACED = f"last_over_time({_MODELS}[1d]) and on ({ENV_LABEL}, model) {_MODELS}"
_JOB = f"by ({ENV_LABEL}, job)"
_LOST_SHARDS = (
    f"max {_JOB} ({_SHARDS})\n    - count {_JOB} (count by ({ENV_LABEL}, job, shard) ({_SHARDS})) > 0"
)
_LOST_MODELS = (
    f"group by (model) (last_over_time({_MODELS}[1d]) == 1 unless on ({ENV_LABEL}, model) {_MODELS})"
)
_EXPORTER_DOWN = Rule(
    "RegressionExporterDown",
    "regression-exporter is down, so its models are not watched",
    # It names no target, so that it stays the same alert as targets come, go and are forgotten.
    f"(group by ({ENV_LABEL}) (\n  {_FAILED_SCRAPES}\n    unless on (job, instance) ({_REPLACED})\n"
    f"  or {_LOST_SHARDS}\n) or on () absent({_BUILD}))",
    (),
    10 * MINUTE,
    10 * MINUTE,
    (
        Clause("Nothing exports {model}. ", f"topk(1, {_LOST_MODELS})"),
        Clause("Scrapes of {instance} in job {job} fail. ", f"topk(1, {_FAILED_SCRAPES})"),
        Clause("Shards with no replica: {value:count}. ", f"sum({' '.join(_LOST_SHARDS.split())})"),
        Clause("No exporter is being scraped.", f"absent({_BUILD})"),
    ),
    "critical",
)


def rules(options: Options) -> Iterator[Rule]:
    yield from (_of_finding(alert, options) for alert in ALERTS)
    yield from (_refresh_failing(options), _config_rejected(options), _EXPORTER_DOWN)


def prometheus_group(options: Options) -> dict[str, Any]:
    written = [
        {
            "alert": rule.name,
            "expr": f"{rule.value} == 1",
            "for": format_duration(rule.wait),
            "keep_firing_for": format_duration(rule.keep),
            "labels": {"severity": rule.severity},
            "annotations": _annotations(rule, _queried_description(rule), options),
        }
        for rule in rules(options)
    ]
    return options.filled({"name": GROUP, "interval": format_duration(_INTERVAL), "rules": written})


def grafana_group(options: Options, folder: str) -> dict[str, Any]:
    written = [_grafana_rule(rule, options) for rule in rules(options)]
    group = {"orgId": 1, "name": GROUP, "folder": folder, "interval": format_duration(_INTERVAL)}
    return options.filled(group | {"rules": written})


def _annotations(rule: Rule, description: str, options: Options) -> dict[str, str]:
    subject = [f"{_URL_PARAMETERS[label]}={{{{ $labels.{label} | urlquery }}}}" for label in rule.labels]
    board = f"{options.grafana_url}/d/{rule.panel.dashboard}?" + "&".join(f"var-{one}" for one in subject)
    env = f"{{{{ with $labels.{ENV_LABEL} }}}}&var-{Variable.ENV}={{{{ . | urlquery }}}}{{{{ end }}}}"
    # A report needs a working model. The status page shows why one is not.
    report = "/report?" + "&".join(subject) if "window" in rule.labels else "/"
    return {
        "summary": FIELD.sub(r"{{ $labels.\1 }}", rule.summary),
        "description": description,
        "dashboard_url": board + env,
        **({} if rule is _EXPORTER_DOWN else {"report_url": options.exporter_url + report}),
        "runbook_url": f"{options.runbook_url or options.exporter_url + '/runbook'}#{rule.name.lower()}",
    }


def _queried_description(rule: Rule) -> str:
    """Numbers are looked up by the template: as labels, each change would make a new alert."""
    # For a finding, $a and $z stand around each gauge's name, and narrow it to this alert's labels.
    start = rule.finding and (
        f'{{{{$a := "topk(1,{_OF_FINDING}"}}}}{{{{$z := `finding="{rule.finding}"}}>-Inf)`}}}}'
        '{{range $k, $v := $labels}}{{$z = printf "%s=%q,%s" $k $v $z}}{{end}}'
    )

    def looked_up(clause: Clause) -> str:
        query = f'print $a "{clause.query}{{" $z' if rule.finding else f"`{clause.query}`"
        return f"{{{{range {query} | query}}}}{clause.template()}{{{{end}}}}" if clause.query else clause.text

    return (start or "") + "".join(map(looked_up, rule.clauses))


def _grafana_rule(rule: Rule, options: Options) -> dict[str, Any]:
    def query(ref: str, promql: str) -> dict[str, Any]:
        return {
            "refId": ref,
            "datasourceUid": options.datasource_uid,
            "relativeTimeRange": {"from": 600, "to": 0},
            "model": {"refId": ref, "expr": promql, "instant": True, "range": False},
        }

    def lookup(clause: Clause) -> str:
        gauge = f'{_OF_FINDING}{clause.query}{{finding="{rule.finding}"}}'
        return f"max {_without(options, 'finding')}\n  ({gauge} > -Inf)" if rule.finding else clause.query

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
    lookups = [query(ref, f"{lookup(one)} or on () vector(NaN)") for ref, one in clauses.items() if one.query]
    description = "".join(
        f"{{{{with $values.{ref}}}}}{{{{if eq .Value .Value}}}}{one.template()}" + "{{end}}" * 2
        if one.query
        else one.text
        for ref, one in clauses.items()
    )
    dashboard, panel = rule.panel.dashboard.value, rule.panel.panel
    return {
        "uid": re.sub(r"(?<=.)(?=[A-Z])", "-", rule.name).lower(),
        "title": rule.name,
        "condition": "B",
        # With its zeros, or a series that vanished would stay pending, and two blips would fire.
        "data": [query("A", f"{rule.value} >= 0"), threshold, *lookups],
        "for": format_duration(rule.wait),
        "keepFiringFor": format_duration(rule.keep),
        "missing_series_evals_to_resolve": rule.keep // _INTERVAL,
        "noDataState": "OK",
        # One unreachable Prometheus would otherwise be a notification from every rule.
        "execErrState": "Alerting" if rule is _EXPORTER_DOWN else "KeepLast",
        "dashboardUid": dashboard,
        "panelId": panel,
        "labels": {"severity": rule.severity},
        "annotations": _annotations(rule, description, options)
        | {"__dashboardUid__": dashboard, "__panelId__": str(panel)},
    }
