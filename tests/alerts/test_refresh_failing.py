import pytest

from alerts.rule_cases import check, held, notification, run, series, steady
from regression_dashboards import links


def test_refresh_failing(tmp_path):
    summary, text = (
        "Refreshes of eta are failing",
        "No replica has current results. The exporter's status page gives the cause.",
    )
    expected = notification(
        "RefreshFailing", 15, {"model": "eta"}, summary, text, links.ON_CALL_TABLE, ["model=eta"]
    )
    run(tmp_path, [steady("stale", 1)], [], expected)


@pytest.mark.parametrize(
    ("inputs", "count"),
    [
        pytest.param([series("stale", held(*[(1, 1), (None, 3)] * 10))], 1, id="crashing"),
        pytest.param([steady("stale", 0)], 0, id="healthy"),
        pytest.param([series("stale", held((0, 15), (1, 10), (0, 20)))], 0, id="a short outage"),
        pytest.param([steady("stale", 1), steady("stale", 0, instance="b")], 0, id="one of two replicas"),
        pytest.param([steady("stale", "NaN")], 0, id="a removed model"),
    ],
)
def test_refreshes_that_give_no_results(tmp_path, inputs, count):
    check(tmp_path, "RefreshFailing", inputs, {25: count, 35: count})


def test_a_rejected_config_notifies_once_and_names_the_file(tmp_path):
    inputs = [
        series(name, held((values[0], 5), (values[1], 20), (values[0], 9)), instance=instance, **labels)
        for instance in "ab"
        for name, values, labels in (
            ("exporter_config_last_reload_successful", (1, 0), {}),
            ("exporter_config_rejected_info", (None, 1), {"file": "pricing.yml"}),
        )
    ]
    summary = "regression-exporter has refused a change to its config"
    text = (
        "It refused pricing.yml. The last good config is still in use. "
        "The exporter's status page gives the mistake."
    )
    run(tmp_path, inputs, [], notification("ConfigRejected", 15, {}, summary, text, links.ON_CALL_TABLE))
    check(tmp_path, "ConfigRejected", inputs, {14: 0, 24: 1, 28: 0})
