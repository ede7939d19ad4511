import pytest

from alerts.rule_cases import check, held, notification, run, series, steady
from regression_dashboards import links


def about_the_model(alert, minute, summary, text):
    return notification(alert, minute, {"model": "eta"}, summary, text, links.ON_CALL_TABLE, ["model=eta"])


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
