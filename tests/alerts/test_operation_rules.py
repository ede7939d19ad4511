import pytest

from alerts.rule_cases import check, firing, held, notification, run, series, steady
from regression_dashboards import links

DAY = 1440


def model(minutes, rows, labels=None, *, every=DAY, delay=0):
    """`rows` and `labels` give, for a minute, the minute of the newest row and of the newest labelled one."""

    def clock(name, newest):
        return series(f"{name}_timestamp_seconds", " ".join(str(60 * newest(m)) for m in range(minutes + 1)))

    inputs = [
        *(steady("alert_window_info", 1, minutes), steady("expect_every_seconds", 60 * every, minutes)),
        *(clock("last_success", now), clock("newest_row", rows)),
    ]
    if labels:
        inputs += [clock("newest_labelled_row", labels), steady("label_delay_seconds", 60 * delay, minutes)]
    return inputs


def now(minute):
    return minute


def never(minute):
    return 0


def daily(minute):
    return minute // DAY * DAY


def unavailable(*stretches, **labels):
    return series(
        "verdict_unavailable", held(*stretches), check="quality", reason="labels_immature", **labels
    )


def about_the_model(alert, minute, summary, text):
    return notification(alert, minute, {"model": "eta"}, summary, text, links.ON_CALL_TABLE, ["model=eta"])


def test_predictions_stop_and_labels_are_not_blamed(tmp_path):
    text = "The newest row is 2h 16m 0s old, and rows are expected every 1h 0m 0s."
    expected = about_the_model("PredictionsStopped", 136, "Predictions of eta have stopped", text)
    checks = firing("PredictionsStopped", {135: 0}) + firing("LabelsStopped", {200: 0})
    run(tmp_path, model(200, never, never, every=60), checks, expected)


def test_labels_stop(tmp_path):
    text = (
        "The newest labelled row is 2h 46m 0s behind the newest row, and labels are expected every 1h 0m 0s."
        " The label delay is 30m 0s."
    )
    expected = about_the_model("LabelsStopped", 166, "Labels of eta have stopped", text)
    checks = firing("LabelsStopped", {165: 0}) + firing("PredictionsStopped", {200: 0})
    run(tmp_path, model(200, now, never, every=60, delay=30), checks, expected)


@pytest.mark.parametrize(
    "inputs",
    [
        pytest.param(model(3 * DAY, daily, lambda minute: daily(minute) - DAY), id="a daily batch"),
        pytest.param(model(3 * DAY, now), id="no labels by design"),
        pytest.param(
            model(3 * DAY, now, lambda minute: minute - 7 * DAY, delay=7 * DAY), id="a week's delay"
        ),
    ],
)
def test_slow_models_are_quiet(tmp_path, inputs):
    ever = {"expr": 'count_over_time(ALERTS{alertname=~".*Stopped|.*NoVerdict"}[3d])', "eval_time": "3d"}
    run(tmp_path, inputs, [ever], only=("LabelsStopped", "PredictionsStopped", "NoVerdict"))


def test_no_verdict_for_a_day_with_a_restart_in_it(tmp_path):
    inputs = [
        *model(DAY, now, now),
        *(steady("rows", 500, DAY), steady("label_coverage_ratio", 0.2, DAY)),
        unavailable((1, 600), (None, 7), (1, DAY)),
    ]
    expected = notification(
        "NoVerdict",
        DAY,
        {"model": "eta", "window": "24h"},
        "eta has had no verdict for a day",
        "The last 24h hold 500 rows. Label coverage is 20%. There is no quality verdict: labels_immature.",
        links.ON_CALL_TABLE,
        ["model=eta", "window=24h"],
    )
    run(tmp_path, inputs, firing("NoVerdict", {DAY - 1: 0}), expected, only=["NoVerdict"])


def test_no_verdict_is_quiet_while_one_version_has_one(tmp_path):
    inputs = [*model(DAY, now, now), unavailable((0, DAY + 1)), unavailable((1, DAY + 1), model_version="v2")]
    check(tmp_path, "NoVerdict", inputs, {DAY: 0})


@pytest.mark.parametrize(
    ("rows", "labels", "count"),
    [
        pytest.param(now, never, 0, id="labels stopped"),
        pytest.param(never, never, 0, id="predictions stopped"),
        pytest.param(now, lambda minute: minute - DAY - 60, 1, id="labels always late"),
    ],
)
def test_no_verdict_leaves_stopped_data_to_its_own_alert(tmp_path, rows, labels, count):
    inputs = [*model(2 * DAY, rows, labels), unavailable((0, 300), (1, 2 * DAY))]
    check(tmp_path, "NoVerdict", inputs, {DAY + 301: count, 2 * DAY: count})


WINDOW = steady("alert_window_info", 1)


def test_refresh_failing(tmp_path):
    inputs = [
        WINDOW,
        steady("up", 0),
        steady("refresh_failures_total", 7),
        steady("refresh_duration_seconds", 60),
    ]
    text = "Failed refreshes since the exporter started: 7. The last one took 1m 0s."
    run(tmp_path, inputs, [], about_the_model("RefreshFailing", 15, "Refreshes of eta are failing", text))


@pytest.mark.parametrize(
    ("inputs", "count"),
    [
        pytest.param([WINDOW, steady("up", 1), steady("valid_until_timestamp_seconds", 60)], 1, id="hung"),
        pytest.param([series("alert_window_info", held(*[(1, 1), (None, 3)] * 10))], 1, id="crashing"),
        pytest.param(
            [WINDOW, steady("up", 1), steady("valid_until_timestamp_seconds", 9e9)], 0, id="healthy"
        ),
        pytest.param([WINDOW, series("up", held((1, 15), (0, 10), (1, 20)))], 0, id="a short outage"),
        pytest.param([WINDOW, steady("up", 0), steady("up", 1, instance="b")], 0, id="one of two replicas"),
        pytest.param([steady("alert_window_info", "NaN"), steady("up", "NaN")], 0, id="a removed model"),
    ],
)
def test_refreshes_that_give_no_results(tmp_path, inputs, count):
    check(tmp_path, "RefreshFailing", inputs, {25: count, 35: count})
