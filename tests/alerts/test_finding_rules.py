"""The rules on findings, fed with the series that the exporter publishes for a finding."""

from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import quote_plus

import pytest

from alerts.rule_cases import check, firing, held, notification, raw, run, series, steady
from regression_dashboards import links
from regression_exporter.outputs.alerts import ALERTS
from regression_exporter.stats.findings.kinds import Finding

DAY = 1440
BY_NAME = {alert.name.removeprefix("Regression"): alert for alert in ALERTS}
PLACE = {"model": "eta", "model_version": "v1", "window": "24h"}


def labels_of(name, **changed):
    return {label: (PLACE | changed)[label] for label in BY_NAME[name].labels}


def finding(name, *stretches, instance="a", **changed):
    kind = BY_NAME[name].kind
    labels = {"finding": kind.name, "severity": kind.severity, "instance": instance}
    return raw("regression_finding", held(*stretches), **labels, **labels_of(name, **changed))


def published(name, minutes, subject="", cause="", instance="a", model="eta", **numbers):
    labels = {"finding": BY_NAME[name].kind.name, "instance": instance, **labels_of(name, model=model)}
    return [
        finding(name, (1, minutes + 1), instance=instance, model=model),
        raw("regression_finding_info", held((1, minutes + 1)), **labels, subject=subject, cause=cause),
        raw("regression_finding_info", held(("NaN", minutes + 1)), **labels, subject="gone", cause="gone"),
        *(
            raw(f"regression_finding_{key}", held((numbers.get(key, "NaN"), minutes + 1)), **labels)
            for key in ("value", "limit", "usual", "subjects", "since_timestamp_seconds")
        ),
    ]


SINCE, BEGAN = {"since_timestamp_seconds": 1790002800}, " It began at 2026-09-21 15:00:00 +0000 UTC."
CASES = [
    (
        "ErrorsChanged",
        {"subject": "all rows", "cause": "mean error", "value": -3, "usual": 0.5, **SINCE},
        "The errors of eta have changed",
        f"For all rows, the mean error is -3. Usually it is 0.5.{BEGAN}",
        links.QUALITY,
    ),
    (
        "ChallengerWorse",
        {"subject": "v0", "value": 1.5, **SINCE},
        "Version v1 of eta is worse than the champion",
        f"Against v0, its MAE is higher by 1.5.{BEGAN}",
        links.SEGMENTS,
    ),
    (
        "TrafficDropped",
        {"subject": "city = Lyon", "cause": "number of recent rows", "value": 0, "usual": 250, **SINCE},
        "Rows or labels of eta have dropped",
        f"For city = Lyon, the number of recent rows is 0. Usually it is 250.{BEGAN}",
        links.QUALITY,
    ),
    (
        "QualityDegraded",
        {"subject": "mae", "value": 14.25, "limit": 12, "usual": 9.5, **SINCE, "cause": "city = Lyon"},
        "Quality of eta (version v1) has degraded",
        "Over 24h, mae is 14.25, and its limit is 12. In the reference it is 9.5."
        f"{BEGAN} Leading cause: city = Lyon.",
        links.QUALITY,
    ),
    (
        "QualityDegraded",
        {"subject": "r2", "value": -0.5, "limit": 0},
        "Quality of eta (version v1) has degraded",
        "Over 24h, r2 is -0.5, and its limit is 0.",
        links.QUALITY,
    ),
    (
        "SegmentDegraded",
        {"subject": "city = Lyon", "value": 9, "usual": 4, "subjects": 2},
        "A segment of eta (version v1) has degraded, though the whole has not",
        "The MAE of city = Lyon is 9. Usually it is 4. Degraded segments: 2.",
        links.SEGMENTS,
    ),
    (
        "IntervalCoverageLow",
        {"value": 0.7, "limit": 0.85},
        "The predicted intervals of eta (version v1) hold too few actuals",
        "Over 24h, coverage is 70%, below its limit of 85%.",
        links.QUALITY,
    ),
    (
        "TargetDrift",
        {"subject": "y", "cause": "distance from the reference", "value": 0.4},
        "The target or the predictions of eta have drifted",
        "For y, the distance from the reference is 0.4.",
        links.TARGET_DRIFT,
    ),
    (
        "FeatureDrift",
        {"subject": "km", "cause": "mean", "value": 9, "usual": 4, "subjects": 2},
        "Features of eta have drifted",
        "For km, the mean is 9. Usually it is 4. Drifted features: 2.",
        links.FEATURE_DRIFT,
    ),
    (
        "MissingOrUnseenValues",
        {"subject": "km", "cause": "missing", "value": 0.3, "usual": 0.01},
        "Missing or unseen values have jumped in the columns of eta",
        "km is missing in 30% of rows. Usually it is in 1%.",
        links.MISSING_AND_UNSEEN,
    ),
    (
        "PredictionsStopped",
        {"value": 45, "usual": 20},
        "Predictions of eta have stopped",
        "The newest row is 45s old, and rows are expected every 20s.",
        links.QUALITY,
    ),
    (
        "LabelsStopped",
        {"value": 45, "usual": 20},
        "Labels of eta have stopped",
        "The newest labelled row is 45s behind the newest row, and labels are expected every 20s.",
        links.QUALITY,
    ),
    (
        "NoVerdict",
        {"subject": "quality", "cause": "labels_immature", "value": 500},
        "eta has had no verdict for a day",
        "The last 24h hold 500 rows. There is no quality verdict: labels_immature.",
        links.QUALITY,
    ),
]


def expected(name, summary, text, panel, model="eta", **kept):
    alert, labels = BY_NAME[name], labels_of(name, model=model)
    query = [f"{label.removeprefix('model_')}={quote_plus(value)}" for label, value in labels.items()]
    minute = int(alert.wait.total_seconds()) // 60
    return minute, notification(name, minute, labels | kept, summary, text, panel, query, alert.kind.severity)


def test_every_alert_has_a_case():
    assert {case[0] for case in CASES} == BY_NAME.keys()


@pytest.mark.parametrize(
    ("name", "facts", "summary", "text", "panel"), CASES, ids=[case[0] for case in CASES]
)
def test_two_replicas_notify_once_in_the_words_that_replay_uses(tmp_path, name, facts, summary, text, panel):
    minute, notifications = expected(name, summary, text, panel)
    inputs = [*published(name, minute, **facts), *published(name, minute, **facts, instance="b")]
    quiet = finding(name, (0, minute + 1), model="other")
    run(tmp_path, [*inputs, quiet], firing(name, {minute - 1: 0}), notifications, only=[name])
    alert = BY_NAME[name]
    facts = dict(facts)
    since = facts.pop("since_timestamp_seconds", None)
    facts["since"] = since and datetime.fromtimestamp(since, UTC)
    assert alert.description(replace(Finding("warning", "", kind=alert.kind), **facts), "24h") == text


def test_a_models_name_stays_text(tmp_path):
    model, (name, facts, summary, text, panel) = 'a "b" \\ %s `c` {{ d }} & é', CASES[0]
    minute, notifications = expected(name, summary.replace("eta", model), text, panel, model)
    inputs = [*published(name, minute, **facts, model=model), *published(name, minute, value=77)[2:]]
    run(tmp_path, inputs, notifications=notifications)


def test_an_alert_keeps_its_tags_and_the_scrapes_labels_and_has_its_own_numbers(tmp_path):
    name, facts, summary, text, panel = CASES[0]
    inputs, alerts = [], []
    for env, value in (("production", -3), ("staging", -7)):
        kept = {"env": env, "team": 'a "b" 100%', "cluster": "eu"}
        minute, [case] = expected(name, summary, text.replace("-3", str(value)), panel, **kept)
        alerts += case["exp_alerts"]
        for replica in "ab":
            labels = raw("", "", job=replica, pod=replica, **kept)["series"][:-1] + ","
            own = published(name, minute, **facts | {"value": value}, instance=replica)
            inputs += [one | {"series": one["series"].replace("{", labels, 1)} for one in own]
    run(tmp_path, inputs, notifications=[case | {"exp_alerts": alerts}])


def quality(*stretches, **labels):
    return [finding("QualityDegraded", *stretches, **labels)]


def test_quality_waits_fires_and_resolves(tmp_path):
    check(tmp_path, "QualityDegraded", quality((0, 10), (1, 30), (0, 60)), {24: 0, 25: 1, 69: 1, 70: 0})


@pytest.mark.parametrize(
    "inputs",
    [
        pytest.param(quality((0, 60)), id="healthy"),
        pytest.param(quality(("NaN", 60)), id="expired"),
        pytest.param(quality((1, 14), (0, 1), (1, 14), (0, 31)), id="blips"),
        pytest.param([finding("FeatureDrift", (1, 60))], id="another finding"),
    ],
)
def test_quality_is_quiet(tmp_path, inputs):
    check(tmp_path, "QualityDegraded", inputs, dict.fromkeys(range(60), 0))


@pytest.mark.parametrize(
    "inputs",
    [
        pytest.param(quality((1, 20), (None, 2), (1, 58)), id="restart"),
        pytest.param(quality((1, 20), (None, 5), ("NaN", 2), (1, 53)), id="exporter outage"),
        pytest.param(quality((1, 20), ("NaN", 10), (1, 50)), id="database outage"),
        pytest.param(quality((1, 80)) + quality((1, 30), (0, 5), (1, 45), instance="b"), id="two replicas"),
        pytest.param(quality((1, 20), (None, 60)) + quality((None, 24), (1, 56), instance="b"), id="new pod"),
    ],
)
def test_one_incident_is_one_unbroken_alert(tmp_path, inputs):
    check(tmp_path, "QualityDegraded", inputs, dict.fromkeys(range(15, 80), 1))


def test_a_restart_does_not_begin_the_day_without_a_verdict_again(tmp_path):
    check(tmp_path, "NoVerdict", [finding("NoVerdict", (1, 600), (None, 7), (1, DAY))], {DAY - 1: 0, DAY: 1})


@pytest.mark.parametrize(
    ("overdue", "count"),
    [
        pytest.param(series("overdue_seconds", f"-86400+60x{2 * DAY}"), 0, id="stopped"),
        pytest.param(steady("overdue_seconds", 3600, 2 * DAY), 1, id="always late"),
    ],
)
def test_no_verdict_leaves_stopped_data_to_its_own_alert(tmp_path, overdue, count):
    inputs = [overdue, finding("NoVerdict", (0, 300), (1, 2 * DAY))]
    check(tmp_path, "NoVerdict", inputs, {DAY + 301: count, 2 * DAY: count})
