"""A real exporter, scraped by a real Prometheus that also holds backfilled history."""

from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from daemon.harness import Daemon
from dashboards.deliveries import Deliveries
from dashboards.viewer import Grafana
from support.command import cli, write_config
from support.processes import eventually
from support.prometheus import Prometheus, promtool

SHIPPED = Path(__file__).parents[2] / "deploy" / "prometheus"
HOUR = timedelta(hours=1)
_ALWAYS = {"alert": "RegressionAlways", "expr": "vector(1)", "labels": {"severity": "warning", "model": "m"}}
# A window over max_rows, without the millions of rows.
_SAMPLED = {"rows": 1e7, "sampled_ratio": 0.025}


def _shipped_config(directory, exporter, replica):
    config = yaml.safe_load((SHIPPED / "prometheus.yml").read_text())
    (directory / "always.yml").write_text(yaml.safe_dump({"groups": [{"name": "test", "rules": [_ALWAYS]}]}))
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config["rule_files"] = [str(directory / "always.yml")]
    targets = config["scrape_configs"][0]["static_configs"]
    targets[0]["targets"] = [f"127.0.0.1:{exporter.port}"]
    targets.append({"targets": [f"127.0.0.1:{replica.port}"]})
    return config


def _backfill(config, scrape, instants, prometheus):
    file = config.with_name("history.txt")
    labels = {"job": scrape["job_name"], **scrape["static_configs"][0]["labels"]}
    options = [f"--label={name}={value}" for name, value in labels.items()]
    period = ["--from", instants[0].isoformat(), "--to", instants[-1].isoformat(), "--step", "1h"]
    outcome = cli("backfill", "-c", config, *period, *options, "-o", file)
    assert outcome.status == 0, outcome.stderr
    at = (instants[0] - 3 * HOUR).timestamp()
    sampled = [f'regression_valid_until_timestamp_seconds{{model="huge"}} {at + 600} {at}\n'] + [
        f'regression_{name}{{model="huge",model_version="default",window="24h"}} {value} {at}\n'
        for name, value in _SAMPLED.items()
    ]
    file.write_text("".join(sampled) + file.read_text(encoding="utf-8"), encoding="utf-8")
    promtool("tsdb", "create-blocks-from", "openmetrics", "--max-block-duration=162h", file, prometheus.data)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """`live` is an instant at which every model had been scraped. `history` are the backfilled ones."""
    now = datetime.now(UTC).replace(microsecond=0)
    directories = [tmp_path_factory.mktemp(name) for name in ("exporter", "replica")]
    data = Deliveries(directories[0], now)
    models = [
        data.full_model(),
        data.model("no labels yet", actual="pending"),
        data.model("no actual", actual=None),
        data.model("no reference", reference=None),
        data.model("healthy", prediction="close", detail="summary", thresholds={"mae": 5}),
        data.model("twin", segments=["version"], interval="20m", detail="summary"),
    ]
    config = write_config(directories[0], *models, database=data.url, interval="1h")
    exporter = Daemon("run", "-c", config)
    replica = Daemon("run", "-c", directories[1] / "config.yml")
    scraping = _shipped_config(directories[0], exporter, replica)
    prometheus = Prometheus(scraping)
    history = [now - hours * HOUR for hours in (5, 4, 3)]
    with ExitStack() as stack:
        grafana = stack.enter_context(closing(Grafana(prometheus)))
        stack.enter_context(exporter)
        stack.push(replica)
        _backfill(config, scraping["scrape_configs"][0], history, prometheus)
        stack.enter_context(prometheus)
        ready = (
            "vector(time()) and on () regression_estimated_mae > 0 and on () ALERTS and on () "
            f"count(regression_history_seconds > 0) == {len(models)} and on () "
            f"count(regression_valid_until_timestamp_seconds > time() + 1) == {len(models)}"
        )
        live = eventually(lambda: prometheus.query(ready), timeout=120)[0][1]
        yield SimpleNamespace(
            grafana=grafana,
            data=data,
            live=live,
            history=history,
            exporter=exporter,
            replica=replica,
            replica_directory=directories[1],
        )
