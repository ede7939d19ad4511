import re
from importlib.resources import files

import pytest
import yaml

from alerts.rule_cases import DEPLOY, RULES
from regression_dashboards import Options
from regression_dashboards.rules import rules
from regression_exporter.outputs.prometheus.catalogue import CATALOGUE
from support.prometheus import promtool

ALERTS = list(rules(Options()))
GRAFANA = DEPLOY / "grafana/provisioning/alerting/regression-exporter.yml"


def test_only_quality_and_a_dead_exporter_page():
    paging = [alert.name for alert in ALERTS if alert.severity == "critical"]
    assert paging == ["RegressionQualityDegraded", "RegressionExporterDown"]


def test_rules_use_the_catalogue_and_never_the_estimate():
    used = set(re.findall(r"regression_\w+[^\W_]\b", RULES.read_text() + GRAFANA.read_text()))
    assert "regression_finding" in used and used <= CATALOGUE.keys()
    assert not [name for name in used if "estimate" in name]


def test_no_expression_or_annotation_is_long():
    prometheus, grafana = (
        yaml.safe_load(file.read_text())["groups"][0]["rules"] for file in (RULES, GRAFANA)
    )
    texts = [
        text
        for rule in prometheus + grafana
        for text in (rule.get("expr", ""), *rule["annotations"].values())
    ]
    texts += [query["model"].get("expr", "") for rule in grafana for query in rule["data"]]
    assert max(map(len, texts)) <= 800


def test_the_manual_has_the_runbook_that_is_served():
    served = (files("regression_exporter.outputs.report") / "assets/runbook.md").read_text()
    assert (DEPLOY.parent / "docs/alerts.md").read_text().endswith(f"## Runbook\n\n{served}")


@pytest.mark.parametrize("alert", ALERTS, ids=lambda alert: alert.name)
def test_the_runbook_has_it(alert):
    runbook = (DEPLOY.parent / "docs/alerts.md").read_text()
    [rule] = [r for r in yaml.safe_load(RULES.read_text())["groups"][0]["rules"] if r["alert"] == alert.name]
    assert f"\n### {alert.name}\n" in runbook
    [row] = [line for line in runbook.splitlines() if line.startswith(f"| [{alert.name}]")]
    assert row.endswith(f"| {rule['for']} | {rule['keep_firing_for']} |")


def test_grafanas_rules_keep_to_what_its_loader_demands(tmp_path):
    [group] = yaml.safe_load(GRAFANA.read_text())["groups"]
    assert len({rule["uid"] for rule in group["rules"]}) == len(ALERTS)
    for rule in group["rules"]:
        assert re.fullmatch(r"[a-z-]{1,40}", rule["uid"]) and "$" not in rule["title"] + str(rule["labels"])
        refs = {query["refId"] for query in rule["data"]}
        assert {
            rule["condition"],
            *re.findall(r"\$values\.(\w+)", rule["annotations"]["description"]),
        } <= refs
        dashboard = (DEPLOY / f"grafana/dashboards/{rule['dashboardUid']}.json").read_text()
        assert re.search(rf'"id": {rule["panelId"]}\b', dashboard)

    # Grafana expands annotations with Prometheus's template engine, and one more variable.
    templates = [
        {"alert": rule["title"], "expr": "up"}
        | {"annotations": {k: "{{ $values := . }}" + text for k, text in rule["annotations"].items()}}
        for rule in group["rules"]
    ]
    (tmp_path / "rules.yml").write_text(yaml.safe_dump({"groups": [{"name": "g", "rules": templates}]}))
    promtool("check", "rules", tmp_path / "rules.yml")
