import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from daemon.harness import Daemon
from regression_exporter.demo.database import PostgresDemo, SqliteDemo
from regression_exporter.demo.simulation import Simulation
from support.command import cli, once
from support.processes import eventually

PRESENT = datetime(2026, 10, 14, 15, 20, tzinfo=UTC)


def firing(metrics, model):
    """The verdicts of the window that alerts look at."""

    def ones(name, label):
        values = metrics.by(name, label, model=model, window="24h")
        assert set(values.values()) <= {0, 1}
        return {key for key, value in values.items() if value}

    return (
        ones("quality_degraded", "metric")
        | ones("segment_quality_degraded", "segment")
        | ones("drift_detected", "column")
    )


def test_the_demo_tells_its_story_and_keeps_being_fed():
    with Daemon("demo") as demo:
        metrics = demo.when(lambda m: m.by("up", "model") == {"delivery_eta": 1, "prep_time": 1})
        assert firing(metrics, "delivery_eta") >= {"mae", "Lyon", "distance_km"}
        assert firing(metrics, "prep_time") == set()
        assert f"http://127.0.0.1:{demo.port}/report?model=delivery_eta" in demo.log.read_text()
        assert "order_id" in demo.get("/report?model=delivery_eta").text

        with closing(
            sqlite3.connect(demo.directory / "regression-exporter-demo/demo.db", timeout=60)
        ) as file:
            progress = "SELECT written_until FROM demo_simulation"
            before = file.execute(progress).fetchall()
            eventually(lambda: file.execute(progress).fetchall() > before)


def test_history_is_quiet_until_the_feature_drifts(tmp_path):
    simulation = SqliteDemo(tmp_path / "demo.db").catch_up(PRESENT)
    config = tmp_path / "config.yml"
    config.write_text(simulation.config("sqlite:///demo.db"))
    assert firing(once(config, simulation.drift_start), "delivery_eta") == set()
    drifted = firing(once(config, simulation.degradation_start), "delivery_eta")
    assert "distance_km" in drifted
    assert drifted <= {"distance_km", "eta_minutes", "delivery_minutes"}


@pytest.mark.parametrize("hour", [4, 15])
def test_each_of_its_two_events_notifies_once_with_its_true_time(tmp_path, hour):
    simulation = SqliteDemo(tmp_path / "demo.db").catch_up(present := PRESENT.replace(hour=hour))
    (config := tmp_path / "config.yml").write_text(simulation.config("sqlite:///demo.db"))
    period = "--from", present - timedelta(days=5), "--to", present, "--step", "1h"
    episodes = json.loads(cli("replay", "-c", config, *period, "--format", "json").stdout)["episodes"]
    assert [(one["alert"], one["labels"]["model"], one["end"]) for one in episodes] == [
        ("RegressionFeatureDrift", "delivery_eta", None),
        ("RegressionQualityDegraded", "delivery_eta", None),
    ]
    for episode, start in zip(episodes, (simulation.drift_start, simulation.degradation_start), strict=True):
        said = datetime.fromisoformat(episode["peak"]["description"].partition("It began at ")[2][:19] + "Z")
        assert abs(said - start) < timedelta(hours=1)


def test_feeding_in_steps_gives_the_rows_of_the_simulation(postgres, tmp_path):
    name, steps = postgres.new_database(), [PRESENT + timedelta(minutes=m) for m in (0, 1, 1, 30, 3000)]
    expected = Simulation(PRESENT).orders(steps[-1])
    for orders in (SqliteDemo(tmp_path / "demo.db"), PostgresDemo(postgres.url(name))):
        for now in steps:
            orders.catch_up(now)
    query = "SELECT order_id, eta_minutes, delivery_minutes FROM orders ORDER BY order_id"
    with closing(sqlite3.connect(tmp_path / "demo.db")) as file, postgres.connect(name) as server:
        for connection in (file, server):
            written = pd.read_sql(query, connection)
            pd.testing.assert_frame_equal(written, expected[written.columns])


def test_a_seeded_postgres_is_read_through_a_config_that_holds_no_password(postgres, tmp_path, monkeypatch):
    url = postgres.url(postgres.new_database()).replace("postgres@", "postgres:hunter%202@")
    monkeypatch.setenv("DEMO_DATABASE_URL", url)
    outcome = cli("demo", "--seed-only", "--directory", tmp_path)
    assert outcome.stdout == f"{tmp_path / 'config.yml'}\n"
    assert "hunter" not in (tmp_path / "config.yml").read_text()
    assert firing(once(tmp_path / "config.yml"), "delivery_eta") >= {"mae", "Lyon", "distance_km"}


def test_the_demo_leaves_real_orders_and_an_edited_config_alone(postgres, tmp_path, monkeypatch):
    name = postgres.new_database()
    postgres.execute("CREATE TABLE orders (order_id bigint)", database=name)
    outcome = cli("demo", "--seed-only", "--directory", tmp_path, "--database", postgres.url(name))
    assert outcome.status == 1 and "already exists" in outcome.stderr
    assert postgres.execute("SELECT count(*) FROM orders", database=name) == [(0,)]

    (tmp_path / "config.yml").write_text("mine")
    assert cli("demo", "--seed-only", "--directory", tmp_path).status == 0
    assert (tmp_path / "config.yml").read_text() == "mine"


@pytest.mark.parametrize("url", ["mysql://user:hunter2@127.0.0.1/db", "hunter2"])
def test_the_demo_fills_only_postgres(url, tmp_path):
    outcome = cli("demo", "--seed-only", "--directory", tmp_path, "--database", url)
    assert outcome.status == 2
    assert "postgresql://" in outcome.stderr and "hunter2" not in outcome.stderr
