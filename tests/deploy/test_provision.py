import json

import pytest
import yaml

from alerts.rule_cases import DEPLOY
from support.command import cli
from support.prometheus import promtool

SHIPPED = ("--prometheus-url", "http://prometheus:9090")


def provision(directory, *options):
    outcome = cli("provision", "-o", directory, *options)
    assert outcome.status == 0, outcome.stderr
    files = [path for path in directory.rglob("*") if path.is_file()]
    assert sorted(map(str, files)) == sorted(outcome.stdout.splitlines())
    return {str(path.relative_to(directory)): path.read_text(encoding="utf-8") for path in files}


def test_the_committed_files_are_what_the_code_generates(tmp_path):
    generated = provision(tmp_path, *SHIPPED)
    stale = [
        name
        for name, text in generated.items()
        if not (DEPLOY / name).exists() or (DEPLOY / name).read_text(encoding="utf-8") != text
    ]
    assert not stale, f"run: .venv/bin/regression-exporter provision -o deploy {' '.join(SHIPPED)}"
    committed = {str(path.relative_to(DEPLOY)) for path in DEPLOY.glob("grafana/**/*.*")}
    assert committed <= generated.keys(), "delete the files that are no longer generated"


def test_prometheus_accepts_its_config_and_rules():
    assert "rules found" in promtool("check", "config", "--lint-fatal", DEPLOY / "prometheus/prometheus.yml")


def test_options_reach_every_file(tmp_path):
    files = provision(
        tmp_path,
        *("--datasource-uid", "mimir", "--lookback", "25h", "--dashboards-path", "/srv/boards"),
        *("--grafana-url", "https://g.example/sub/", "--exporter-url", "https://e.example"),
        *("--runbook-url", "https://wiki.example/alerts", "--env-label", "stage", "--replica-label", "zone"),
    )
    assert not [name for name, text in files.items() if "localhost" in text or "datasources" in name]
    links = yaml.safe_load(files["prometheus/rules.yml"])["groups"][0]["rules"][0]["annotations"]
    assert links["dashboard_url"].startswith("https://g.example/sub/d/regression-performance?")
    assert links["report_url"].startswith("https://e.example/report?")
    assert links["runbook_url"] == "https://wiki.example/alerts#regressionqualitydegraded"
    assert "$labels.stage" in links["dashboard_url"] and "instance, pod" in files["prometheus/rules.yml"]
    assert ", zone)" in files["prometheus/rules.yml"] and "ENV_LABEL" not in "".join(files.values())
    assert "datasourceUid: mimir" in files["grafana/provisioning/alerting/regression-exporter.yml"]
    assert "path: /srv/boards" in files["grafana/provisioning/dashboards/regression-exporter.yml"]
    variables = str(json.loads(files["grafana/dashboards/regression-on-call.json"])["templating"])
    assert "mimir" in variables and "1d1h" in variables


@pytest.mark.parametrize(
    "options",
    [
        ("--grafana-url", "grafana:3000"),
        ("--exporter-url", "http://me:hunter2@e.example"),
        ("--runbook-url", "http://w.example/{{ .Value }}"),
        ("--datasource-uid", "a b"),
        ("--lookback", "0s"),
        ("--env-label", "a-b"),
        ("--replica-label", "model"),
    ],
)
def test_bad_options_write_nothing(tmp_path, options):
    outcome = cli("provision", "-o", tmp_path, *options)
    assert outcome.status == 2 and options[0] in outcome.stderr and "hunter2" not in outcome.stderr
    assert not list(tmp_path.iterdir())


def test_a_file_in_the_way(tmp_path):
    (tmp_path / "file").touch()
    outcome = cli("provision", "-o", tmp_path / "file")
    assert outcome.status == 2 and "choose another path" in outcome.stderr
