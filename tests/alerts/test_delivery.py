"""From rows in PostgreSQL to a webhook, through the real exporter, Prometheus and Alertmanager."""

import json
import re
from urllib.request import urlopen

import yaml

from alerts.receiver import Receiver
from alerts.rule_cases import DEPLOY, RULES
from support.command import COMMAND, write_config
from support.processes import Server, eventually, program
from support.prometheus import Prometheus, scraping


class _Web(Server):
    def get(self, path):
        with urlopen(f"http://127.0.0.1:{self.port}{path}", timeout=30) as response:
            return response.read().decode()

    def ready(self):
        return self.get("/-/ready") is not None


class Exporter(_Web):
    def __init__(self, database, *models):
        super().__init__()
        write_config(self.directory, *models, database=database, interval="1s")

    def command(self):
        return [*COMMAND, "run", "-c", "config.yml", f"--web.listen-address=127.0.0.1:{self.port}"]


class Alertmanager(_Web):
    """With the shipped config, its receivers on `port`, and no waiting."""

    def __init__(self, port):
        super().__init__()
        shipped = (DEPLOY / "alertmanager/alertmanager.yml").read_text()
        config = yaml.safe_load(re.sub(r"(\w+)\.example", rf"127.0.0.1:{port}/\1", shipped))
        config["route"] |= {"group_wait": "0s", "group_interval": "1s"}
        (self.directory / "config.yml").write_text(yaml.safe_dump(config))

    def command(self):
        options = ["--config.file=config.yml", "--storage.path=data", "--cluster.listen-address="]
        return [program("prometheus-alertmanager"), *options, f"--web.listen-address=127.0.0.1:{self.port}"]


def hurried_rules(directory):
    """The shipped rules, of which the quality alert alone does not wait."""
    rules = yaml.safe_load(RULES.read_text())
    rules["groups"][0]["interval"] = "1s"
    rules["groups"][0]["rules"][0]["for"] = "1s"
    (directory / "rules.yml").write_text(yaml.safe_dump(rules))
    return [str(directory / "rules.yml")]


def grafana_gets_its_numbers(prometheus):
    """The same ones, and never an empty answer to a lookup, which would silence the rule."""
    rules = yaml.safe_load((DEPLOY / "grafana/provisioning/alerting/regression-exporter.yml").read_text())
    answers = [
        [prometheus.query(query["model"]["expr"]) for query in rule["data"] if "expr" in query["model"]]
        for rule in rules["groups"][0]["rules"]
    ]
    own = [[one for one in answer if one[0].get("model") == "eta"] for answer in answers[0][:4]]
    [[raised], [(names, _)], [(_, value)], [(_, limit)]] = own
    assert raised[0].items() <= names.items()  # by which Grafana pairs them
    assert (raised[1], names["subject"], value, limit) == (1, "mae", 12.5, 5)
    return all(all(lookups) for _, *lookups in answers)


def test_degraded_rows_page_each_team_once_and_trigger_retraining(postgres, tmp_path):
    database = postgres.new_database()
    postgres.execute(
        "CREATE TABLE orders AS SELECT now() - n * interval '10 s' AS ts, "
        "30.0 + n % 7 AS took, 31.0 + n % 7 AS eta FROM generate_series(1, 200) n",
        database=database,
    )
    model = {"name": "eta", "table": "orders", "timestamp": "ts", "prediction": "eta", "actual": "took"}
    model |= {"thresholds": {"mae": 5}, "detail": "summary"}
    with (
        Receiver() as hooks,
        Alertmanager(hooks.port) as alertmanager,
        Exporter(
            postgres.url(database), model, model | {"name": "price", "tags": {"team": "pricing"}}
        ) as exporter,
        Prometheus(
            scraping(exporter.port)
            | {"rule_files": hurried_rules(tmp_path)}
            | {
                "alerting": {
                    "alertmanagers": [{"static_configs": [{"targets": [f"127.0.0.1:{alertmanager.port}"]}]}]
                }
            }
        ) as prometheus,
    ):
        eventually(lambda: prometheus.query("regression_quality_degraded == 0"))
        assert not hooks.requests
        postgres.execute("UPDATE orders SET eta = took + 12.5", database=database)
        eventually(lambda: len(hooks.requests) >= 4)

        got = [(request.path, *json.loads(request.body)["alerts"]) for request in hooks.requests]
        assert sorted((path, alert["labels"]["model"]) for path, alert in got) == [
            ("/pager/alerts", "eta"),
            ("/pricing/alerts", "price"),
            ("/training/retrain", "eta"),
            ("/training/retrain", "price"),
        ]
        alert = dict(got)["/pager/alerts"]
        assert alert["labels"] == {
            "alertname": "RegressionQualityDegraded",
            "severity": "critical",
            "model": "eta",
            "model_version": "default",
            "window": "24h",
        }
        assert alert["annotations"]["description"] == "Over 24h, mae is 12.5, and its limit is 5."
        assert "12.5" in exporter.get(
            alert["annotations"]["report_url"].removeprefix("http://localhost:19780")
        )
        path, _, anchor = (
            alert["annotations"]["runbook_url"].removeprefix("http://localhost:19780").partition("#")
        )
        assert f'id="{anchor}"' in exporter.get(path)
        assert {rule["health"] for rule in prometheus.api("rules")["groups"][0]["rules"]} == {"ok"}

        eventually(lambda: grafana_gets_its_numbers(prometheus))
