"""Every output tells the same state and the same findings, whatever is wrong."""

import json
import re
from datetime import timedelta

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from past.tables import COLUMNS, HOUR, START, config_of, orders, period, replayed
from regression_exporter import evaluate, to_prometheus
from regression_exporter.config import load_config
from regression_exporter.outputs.alerts import ALERTS
from regression_exporter.outputs.report.status_page import Filter, render_status
from regression_exporter.refresh import refresh_once
from report.orders import text_of
from support.command import Metrics, cli, once

AT = START + 48 * HOUR
KEYS = {
    "features": {"numeric": ["km"]},
    "segments": ["city"],
    "version": "version",
    "prediction_interval": {"lower": "low", "upper": "high", "coverage": 0.9},
    "thresholds": {"mae": 2},
    "detail": "summary",
}
MODEL = {"name": "eta", **COLUMNS, **KEYS, "windows": ["1h", "12h"], "expect_every": "2h"}
MODEL["reference"] = {"start": START, "end": START + 24 * HOUR}


def shifted(rows, where, amount, columns=("prediction", "low", "high")):
    rows.loc[where, list(columns)] += amount
    return rows


# Each is named after the finding that it gives alone.
FAULTS = {
    "quality_degraded": lambda rows, late: shifted(rows, late & (rows.version == "v2"), 6),
    "segment_degraded": lambda rows, late: shifted(rows, late & (rows.city == "Lyon"), 2.2),
    "interval_coverage_low": lambda rows, late: shifted(rows, late, 2, ["low"]),
    "target_drift": lambda rows, late: shifted(rows, late, 9, ["prediction", "low", "high", "actual"]),
    "feature_drift": lambda rows, late: shifted(rows, late, 30, ["km"]),
    "missing_or_unseen_values": lambda rows, late: rows.assign(km=rows.km.mask(late & (rows.id % 5 < 2))),
    "no_verdict": lambda rows, late: rows.assign(actual=rows.actual.mask(late & (rows.id % 5 < 2))),
    "labels_stopped": lambda rows, late: rows.assign(actual=rows.actual.mask(rows.hour > 36)),
    "predictions_stopped": lambda rows, late: rows[rows.hour < 43],
}


def rows_with(faults):
    rows = orders(48)
    rows = rows.assign(low=rows.prediction - 2, high=rows.prediction + 2, version="v1")
    rows.loc[rows.id // 2 % 3 == 0, "version"] = "v2"
    for name in (name for name in FAULTS if name in faults):
        rows = FAULTS[name](rows, rows.hour >= 30)
    return rows


def of_gauges(metrics):
    [state] = [name for name, value in metrics.by("state", "state").items() if value == 1]
    raised = [sample.labels for sample in metrics.matching("finding") if sample.value == 1]
    return state, {(labels["finding"], labels.get("model_version")) for labels in raised}


def of_json(verdict):
    return verdict["state"], {(one["finding"], one["model_version"]) for one in verdict["findings"]}


def with_each_fault_alone(test):
    for name in FAULTS:
        test = example({name})(test)
    return test


@with_each_fault_alone
@settings(max_examples=12)
@given(faults=st.sets(st.sampled_from(list(FAULTS)), max_size=4))
def test_all_outputs_agree(tmp_path_factory, faults):
    config = config_of(tmp_path_factory.mktemp("agree"), {"rows": rows_with(faults)}, MODEL)

    def output(*command):
        return cli(*command, "-c", config, "--at", AT.isoformat())

    state, found = of_gauges(once(config, AT.isoformat()))
    if len(faults) <= 1:
        assert faults <= {name for name, _ in found} and (state == "good") == (not faults)

    [checked] = json.loads(output("check", "--format", "json").stdout)["models"]
    profile = json.loads(output("report", "--format", "json").stdout)["regression_exporter"]
    assert of_json(checked) == of_json(profile["verdict"]) == (state, found)

    [(status, _)] = refresh_once(load_config(config), AT)
    card, page = render_status([status], AT, Filter()), output("report", "--sections", "short").stdout
    assert (
        re.search(r'<article class="(\w+)"', card)[1] == re.search(r'"card verdict (\w+)"', page)[1] == state
    )
    terminal, markdown = output("check").stdout, output("check", "--format", "markdown").stdout
    assert f"state: {state}." in terminal and f"**eta**: {state}" in markdown
    assert set(re.findall(r"^- `(\w+)`", markdown, re.MULTILINE)) == {name for name, _ in found}
    for finding in checked["findings"]:
        assert f"{finding['finding']}: {finding['text']}" in terminal
        title = finding["text"].partition(". ")[0].lower()
        assert title in text_of(card).lower() and title in text_of(page).lower()

    # A batch model's table stands still, and so its findings last for as long as any alert waits.
    alerts = {alert.kind.name: alert for alert in ALERTS if alert.wait <= 2 * HOUR}
    firing = {
        (episode["alert"], episode["labels"].get("model_version"))
        for episode in replayed(config, *period(AT - 2 * HOUR, AT, "2h"))
        if episode["end"] is None
    }
    earlier = of_gauges(once(config, (AT - 2 * HOUR).isoformat()))[1]
    assert firing >= {(alerts[name].name, version) for name, version in found & earlier if name in alerts}
    assert firing <= {(alerts[name].name, version) for name, version in earlier if name in alerts}

    levels = ["bad", "warning", "unknown"]
    for level in levels:
        refused = state in levels[: levels.index(level) + 1]
        assert output("check", "--format", "json", "--fail-on", level).status == 3 * refused


@pytest.mark.parametrize("fault", [None, *list(FAULTS)[:7]])
def test_the_python_api_agrees_with_the_daemon(tmp_path, fault):
    rows = rows_with({fault})
    daemon = of_gauges(once(config_of(tmp_path, {"rows": rows}, MODEL), AT.isoformat()))
    keys = {key: COLUMNS[key] for key in ("timestamp", "prediction", "actual")} | KEYS
    evaluation = evaluate(rows[rows.hour >= 36], rows[rows.hour < 24], **keys)
    verdict = evaluation.verdict
    assert (verdict.state, {(one.finding, one.model_version) for one in verdict.findings}) == daemon
    assert of_gauges(Metrics(to_prometheus(evaluation))) == daemon


@pytest.mark.parametrize(
    ("rows_age", "labels_age", "keys", "expected"),
    [
        (3.9, 3.9, {}, set()),
        (4.1, 4.1, {}, {"predictions_stopped"}),
        (0, 4.1, {}, {"labels_stopped"}),
        (0, 4.1, {"label_delay": "30m"}, set()),
        (0, 4.1, {"actual": None}, set()),
        (20, 20, {"window_end": "newest_row", "expect_every": "1d"}, set()),
    ],
)
def test_rows_and_labels_have_stopped_after_twice_expect_every(
    tmp_path, rows_age, labels_age, keys, expected
):
    rows = orders(48)
    age = (AT.replace(tzinfo=None) - rows.ts.dt.tz_localize(None)) / timedelta(hours=1)
    rows = rows.assign(actual=rows.actual.where(age >= labels_age))[age >= rows_age]
    model = {"name": "eta", **COLUMNS, "windows": ["24h"], "expect_every": "2h", "detail": "summary"} | keys
    _, found = of_gauges(once(config_of(tmp_path, {"rows": rows}, model), AT.isoformat()))
    assert {name for name, _ in found} == expected


def test_a_model_is_watched_while_one_version_has_a_verdict(tmp_path):
    rows = rows_with(())
    rows.loc[rows.index[-3:], "version"] = "canary"
    assert of_gauges(once(config_of(tmp_path, {"rows": rows}, MODEL), AT.isoformat())) == ("good", set())


def test_a_model_that_cannot_be_evaluated_is_unknown_and_its_name_stays_text(tmp_path):
    config = config_of(tmp_path, {"rows": orders(1)}, MODEL | {"name": "[a](b) @all *", "table": "gone"})
    [model] = json.loads((outcome := cli("check", "-c", config, "--format", "json")).stdout)["models"]
    assert (outcome.status, model["state"], model["findings"]) == (1, "unknown", [])
    assert "no such table" in model["error"]
    assert [cli("check", "-c", config, "--fail-on", on).status for on in ("bad", "unknown")] == [1, 3]
    assert cli("check", "-c", config, "--format", "markdown").stdout.startswith(
        r"**\[a\](b) \@all \***: unknown"
    )
