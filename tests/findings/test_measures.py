"""A row of the table of measures reaches every output."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regression_exporter import evaluate, to_prometheus
from regression_exporter.config import Settings
from regression_exporter.outputs.alerts import ALERTS
from report.orders import orders, strict_json, text_of
from support.command import Metrics

[QUALITY] = [alert for alert in ALERTS if alert.name == "RegressionQualityDegraded"]
KEYS = {"prediction": "p", "actual": "y", "segments": ["city"], "baseline": "km"}
KEYS["tolerances"] = {"on_time": {"within": 1}, 'it\'s <b>"near"': {"over": "1%"}}
MEASURES = Settings(**KEYS).measures


@pytest.mark.parametrize("key", MEASURES)
@settings(max_examples=3)
@given(seed=st.integers(0, 99), lyon=st.sampled_from([-9, 4, 12]))
def test_a_measure_reaches_its_gauge_limit_alert_report_row_and_json(key, seed, lyon):
    measure, rows = MEASURES[key], orders(100, seed, lyon)

    def limited_to(limit):
        return evaluate(rows, **KEYS, thresholds={key: limit})

    value = limited_to(None).result().current.errors[key]
    broken, kept = (
        (value + 0.001, value - 0.001) if measure.worse == "lower" else (0.99 * abs(value), 1.01 * abs(value))
    )
    assert limited_to(kept).result().quality[key].degraded is False

    evaluation = limited_to(broken)
    metrics = Metrics(to_prometheus(evaluation))
    labels = dict([measure.family[1:]]) if measure.family else {}
    assert metrics(measure.gauge, **labels) == metrics("finding_value") == value
    assert metrics("quality_threshold", metric=key) == metrics("finding_limit") == broken
    assert metrics("quality_degraded", metric=key) == metrics("finding_info", subject=key) == 1
    assert bool(metrics.matching(f"segment_{measure.gauge}")) == bool(measure.segment_help)

    [finding] = evaluation.verdict.findings
    assert f"{key} is {value:.4g}, and its limit is {broken:.4g}." in QUALITY.description(finding, "all")
    assert f"{measure.title} is {measure.text(value)}" in finding.text

    page = text_of(evaluation.to_html(sections="metrics"))
    row = page.partition(f"{measure.title} {measure.meaning} {measure.text(value)} ")[2]
    assert f"{measure.text(broken)} Degraded" in row[:60]

    profile = strict_json(evaluation.to_json())["regression_exporter"]
    current = profile["current"] | profile["current"]["skill"] | profile["current"]["tolerances"]
    assert (current[key], profile["quality"][key]) == (
        value,
        {"threshold": broken, "degraded": True},
    )
