"""`promtool test rules` on the shipped rules. Series have one sample a minute."""

import json
from pathlib import Path

import yaml

from regression_exporter.outputs.prometheus.catalogue import CATALOGUE
from support.prometheus import promtool

DEPLOY = Path(__file__).parents[2] / "deploy"
RULES = DEPLOY / "prometheus/rules.yml"
_USUAL = {"model": "eta", "model_version": "v1", "window": "24h"}


def raw(name, values, **labels):
    pairs = ",".join(f"{label}={json.dumps(value)}" for label, value in labels.items())
    return {"series": f"{name}{{{pairs}}}", "values": values}


def series(name, values, **labels):
    """With exactly the labels that the exporter and a scrape give it."""
    metric = CATALOGUE[f"regression_{name}"]
    labels = (
        {"job": "any", "instance": "a"} | {k: v for k, v in _USUAL.items() if k in metric.labels} | labels
    )
    assert labels.keys() - {"job", "instance"} == set(metric.labels)
    return raw(metric.name, values, **labels)


def steady(name, value, minutes=180, **labels):
    return series(name, held((value, minutes + 1)), **labels)


def held(*stretches):
    """Pairs of (value, minutes). None is a failed scrape, which ends the series at once."""
    words = []
    for value, minutes in stretches:
        words += ["stale", *["_"] * (minutes - 1)] if value is None else [str(value)] * minutes
    return " ".join(words)


def firing(alert, expected):
    """`expected` gives, by minute, how many of the alert are firing."""
    query = f'count(ALERTS{{alertname="Regression{alert}", alertstate="firing"}}) or vector(0)'
    return [
        {"expr": query, "eval_time": f"{minute}m", "exp_samples": [{"labels": "{}", "value": count}]}
        for minute, count in expected.items()
    ]


def run(directory, inputs, checks=(), notifications=(), only=None):
    """`only` names the rules to load, which saves time on long series."""
    rules = yaml.safe_load(RULES.read_text())
    for group in rules["groups"]:
        group["rules"] = [
            r for r in group["rules"] if not only or r["alert"].removeprefix("Regression") in only
        ]
    (directory / "rules.yml").write_text(yaml.safe_dump(rules))
    case = {
        "interval": "1m",
        "input_series": inputs,
        "promql_expr_test": checks,
        "alert_rule_test": notifications,
    }
    (directory / "test.yml").write_text(json.dumps({"rule_files": ["rules.yml"], "tests": [case]}))
    promtool("test", "rules", directory / "test.yml")


def check(directory, alert, inputs, expected):
    run(directory, inputs, firing(alert, expected), only=[alert])


def notification(alert, minute, labels, summary, description, panel, query=None, severity="warning"):
    """All that a receiver gets. `query` holds the links' parameters."""
    annotations = {
        "summary": summary,
        "description": description,
        "dashboard_url": f"http://localhost:3000/d/{panel.dashboard}?"
        + "&".join(f"var-{one}" for one in query or [])
        + (f"&var-env={labels['env']}" if "env" in labels else ""),
        "runbook_url": f"http://localhost:19780/runbook#regression{alert.lower()}",
    }
    if alert != "ExporterDown":
        report = f"report?{'&'.join(query)}" if "window" in labels else ""
        annotations["report_url"] = f"http://localhost:19780/{report}"
    expected = {"exp_labels": {**labels, "severity": severity}, "exp_annotations": annotations}
    return [{"alertname": f"Regression{alert}", "eval_time": f"{minute}m", "exp_alerts": [expected]}]
