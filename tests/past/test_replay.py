import json
import random
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest
import yaml

from alerts.rule_cases import RULES, firing, held, run, series
from past.tables import (
    COLUMNS,
    HOUR,
    START,
    backfilled,
    config_of,
    oracle_config,
    orders,
    period,
    replayed,
    succeeding,
)
from regression_exporter.config import Model, validate
from regression_exporter.past.replay import replay
from regression_exporter.stats.findings.kinds import QUALITY_DEGRADED, Finding, Verdict
from support.oracle import oracle
from support.prometheus import promtool

MINUTE, TICK = timedelta(minutes=1), timedelta(minutes=15)


def assert_promtool_agrees(config, first, last, step, episodes):
    """Runs the shipped rules every 15 minutes on the backfilled series, each held until its next sample."""
    ticks, shipped = (last - first) // TICK + 1, RULES.read_text()
    taken = [(first + tick * TICK // step * step).timestamp() for tick in range(ticks)]
    history = backfilled(config, *period(first, last, f"{step.total_seconds():.0f}s"))
    model = next(name for name in history if "expect_every" in name).partition("{")[2]
    history["regression_last_success_timestamp_seconds{" + model] = {at: at for at in taken}
    history["regression_up{" + model] = dict.fromkeys(taken, 1)
    history["regression_exporter_build_info{}"] = dict.fromkeys(taken, 1)
    inputs = [
        {"series": name, "values": " ".join(str(values.get(at, "_")) for at in taken)}
        for name, values in history.items()
        if name.partition("{")[0] in shipped
    ]

    # The edges of each episode, and the number of ticks for which anything fires, leave no room to differ.
    checks, lengths = [], {}
    for episode in episodes:
        labels = {**episode["labels"], "alertname": episode["alert"]}
        labels = "{" + ",".join(f"{name}={json.dumps(value)}" for name, value in labels.items()) + "}"
        start = (datetime.fromisoformat(episode["start"]) - first) // TICK
        end = (datetime.fromisoformat(episode["end"]) - first) // TICK if episode["end"] else ticks
        lengths[labels] = lengths.get(labels, 0) + end - start
        for tick, count in {start - 1: 0, start: 1, end - 1: 1, end: 0}.items():
            query = f'count(ALERTS{labels[:-1]},alertstate="firing"}}) or vector(0)'
            if tick < ticks:
                checks.append(
                    {"expr": query, "eval_time": f"{15 * tick}m", "exp_samples": [{"value": count}]}
                )
    checks.append(
        {
            "expr": 'sum without (alertstate, severity) (count_over_time(ALERTS{alertstate="firing"}[1y]))',
            "eval_time": f"{15 * (ticks - 1)}m",
            "exp_samples": [{"labels": labels, "value": count} for labels, count in lengths.items()],
        }
    )
    case = {"interval": "15m", "input_series": inputs, "promql_expr_test": checks}
    path = config.with_name("test.yml")
    path.write_text(json.dumps({"rule_files": [str(RULES)], "evaluation_interval": "15m", "tests": [case]}))
    promtool("test", "rules", path)


def test_it_finds_the_bike_tutorials_decay_as_promtool_does(tmp_path):
    config = oracle_config(tmp_path, "bike_tutorial", detail="summary", thresholds={"mae": 20})
    first, last = datetime(2011, 2, 12, tzinfo=UTC), datetime(2011, 2, 22, tzinfo=UTC)
    episodes = replayed(config, *period(first, last, "1d"))
    [decay] = [episode for episode in episodes if episode["alert"] == "RegressionQualityDegraded"]
    assert "2011-02-15" < decay["start"] < "2011-02-22" and decay["peak"]["value"] > 20  # its third week
    assert_promtool_agrees(config, first, last, 24 * HOUR, episodes)


def test_it_finds_nothing_on_weekly_windows_of_shuffled_data(tmp_path):
    case = oracle("abalone_no_drift")
    config = oracle_config(tmp_path, "abalone_no_drift", windows=["7d"])
    whole = period(pd.Timestamp(case.reference["end"]), case.rows.ts.max(), "1d")
    assert succeeding("replay", "-c", config, *whole).stdout.startswith("No alert would have fired")


def test_every_kind_of_incident_as_promtool_finds_it(tmp_path):
    rows = orders(110)
    rows["low"], rows["high"] = rows.prediction - 1.7, rows.prediction + 1.7
    rows.loc[rows.hour.between(26, 32), ["prediction", "low", "high"]] += 6
    rows.loc[rows.hour.between(40, 48) & (rows.city == "Lyon"), "prediction"] += 2
    rows.loc[rows.hour.between(42, 46), "km"] += 20
    rows.loc[rows.hour.between(52, 82) & (rows.id % 2 == 0), "actual"] = None
    rows.loc[rows.hour.between(84, 96), "actual"] = None
    model = {"name": "eta", **COLUMNS, "windows": ["4h"], "segments": ["city"], "detail": "summary"} | {
        "features": {"numeric": ["km"]},
        "reference": {"start": START, "end": START + 24 * HOUR},
        "prediction_interval": {"lower": "low", "upper": "high", "coverage": 0.9},
        "thresholds": {"mae": 1.3},
    }
    config = config_of(tmp_path, {"rows": rows[rows.hour < 100]}, model)
    first, last = START + 24 * HOUR, START + 110 * HOUR
    episodes = replayed(config, *period(first, last))
    alerts = {rule["alert"] for rule in yaml.safe_load(RULES.read_text())["groups"][0]["rules"]}
    others = {"RefreshFailing", "ConfigRejected", "ExporterDown"}
    others |= {"ErrorsChanged", "TrafficDropped", "ChallengerWorse"}
    assert alerts - {e["alert"] for e in episodes} == {f"Regression{name}" for name in others}
    assert_promtool_agrees(config, first, last, HOUR, episodes)


def test_what_the_history_finds_as_promtool_finds_it(tmp_path):
    rows = orders(14 * 24)
    rows.loc[rows.hour.between(240, 260), "prediction"] += 1
    rows = rows[~rows.hour.between(290, 310) | (rows.id % 5 == 0)]
    model = {"name": "eta", **COLUMNS, "windows": ["24h"], "detail": "summary", "thresholds": {"mae": 5}}
    config, first, last = config_of(tmp_path, {"rows": rows}, model), START + 236 * HOUR, START + 335 * HOUR
    episodes = replayed(config, *period(first, last))
    assert [episode["alert"] for episode in episodes] == [
        "RegressionErrorsChanged",
        "RegressionTrafficDropped",
    ]
    assert_promtool_agrees(config, first, last, HOUR, episodes)


def test_waiting_and_keeping_match_promtool_to_the_minute(tmp_path):
    choose = random.Random(3).choice
    stretches = [(n % 2, choose([1, 14, 15, 16, 29, 30, 31, 32])) for n in range(60)]
    verdicts = [value for value, minutes in stretches for _ in range(minutes)]
    found = Finding("bad", "", kind=QUALITY_DEGRADED, model_version="v1")
    snapshots = [
        (START + n * MINUTE, Verdict("bad", "", findings=(found,) * x, remarks=(), overdue=None))
        for n, x in enumerate(verdicts)
    ]
    episodes = replay(validate(Model, {"name": "eta", "database": "", **COLUMNS}), snapshots)
    assert len(episodes) > 4
    expected = {
        minute: sum(e.start <= at and (e.end is None or at < e.end) for e in episodes)
        for minute, (at, _) in enumerate(snapshots)
    }
    inputs = [series("finding", held(*stretches), finding="quality_degraded", severity="critical")]
    run(tmp_path, inputs, firing("QualityDegraded", expected), only=["QualityDegraded"])


@pytest.mark.parametrize(("timestamp", "start"), [({}, "07:15"), ({"timestamp": "known_at"}, "10:15")])
def test_a_label_counts_from_when_it_was_known(tmp_path, timestamp, start):
    rows = orders(12)
    rows.loc[rows.hour >= 6, "prediction"] += 50
    labels = rows[["id", "actual"]].assign(known_at=rows.ts + 3 * HOUR)
    model = {
        "name": "eta",
        **COLUMNS,
        "actual": None,
        "id": "id",
        "windows": ["6h"],
        "thresholds": {"mae": 2},
    }
    model["labels"] = {"table": "labels", "key": "id", "actual": "actual", **timestamp}
    config = config_of(tmp_path, {"rows": rows.drop(columns="actual"), "labels": labels}, model)
    text = succeeding("replay", "-c", config, *period(START + 6 * HOUR, START + 12 * HOUR)).stdout
    assert text.startswith("RegressionQualityDegraded (critical) model='eta'")
    assert f"start   2025-03-01T{start}:00Z" in text and "and still firing" in text
    assert "peak    2025-03-01T12:00:00Z  Over 6h, mae is" in text
