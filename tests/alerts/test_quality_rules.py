from urllib.parse import quote_plus

import pytest

from alerts.rule_cases import check, held, notification, run, series, steady
from regression_dashboards import links

WINDOW = steady("alert_window_info", 1)
VERSION = {"model": "eta", "model_version": "v1", "window": "24h"}
QUERY = ["model=eta", "version=v1", "window=24h"]


def verdict(*stretches, metric="mae", **labels):
    return series("quality_degraded", held(*stretches), metric=metric, **labels)


def exporter(*stretches, **labels):
    """The verdict, and the window's series, which vanishes with it."""
    alive = [(None if value is None else 1, minutes) for value, minutes in stretches]
    return [verdict(*stretches, **labels), series("alert_window_info", held(*alive), **labels)]


@pytest.mark.parametrize("model", ["eta", 'a "b" \\ %s `c` {{ d }} & é'])
def test_quality_pages_with_its_numbers_cause_and_links(tmp_path, model):
    inputs = [
        steady(name, value, **labels, model=model)
        for name, value, labels in [
            ("alert_window_info", 1, {}),
            ("quality_degraded", 1, {"metric": "mae"}),
            ("quality_degraded", 1, {"metric": "rmse"}),
            ("quality_threshold", 12, {"metric": "mae"}),
            ("quality_threshold", 15, {"metric": "rmse"}),
            ("mae", 14.25, {}),
            ("mae", 99, {"window": "1h"}),
            ("rmse", 20, {}),
            ("reference_mae", 9.5, {}),
            ("estimated_mae", 1, {}),
            ("cause_share_ratio", 0.78, {"rank": "1", "cause": "city = Lyon"}),
            ("cause_share_ratio", "NaN", {"rank": "1", "cause": "an earlier one"}),
            ("cause_share_ratio", 0.1, {"rank": "2", "cause": "rain"}),
        ]
    ]
    expected = notification(
        "QualityDegraded",
        15,
        VERSION | {"model": model},
        f"Quality of {model} (version v1) has degraded",
        "Over 24h, mae is 14.25, beyond its limit of 12. The reference's MAE is 9.5."
        " Leading cause: city = Lyon, with 78% of the rise.",
        links.QUALITY,
        [f"model={quote_plus(model)}", *QUERY[1:]],
        "critical",
    )
    run(tmp_path, [*inputs, steady("mae", 77, model="other")], notifications=expected)


def test_quality_names_the_metric_that_is_beyond_its_limit(tmp_path):
    inputs = [
        *(WINDOW, verdict((0, 20)), verdict((1, 20), metric="r2"), steady("r2", -0.5), steady("mae", 3)),
        *(steady("quality_threshold", 12, metric="mae"), steady("quality_threshold", 0, metric="r2")),
    ]
    summary, text = "Quality of eta (version v1) has degraded", "Over 24h, r2 is -0.5, beyond its limit of 0."
    expected = notification("QualityDegraded", 15, VERSION, summary, text, links.QUALITY, QUERY, "critical")
    run(tmp_path, inputs, notifications=expected)


def test_quality_waits_fires_and_resolves(tmp_path):
    check(tmp_path, "QualityDegraded", exporter((0, 10), (1, 30), (0, 60)), {24: 0, 25: 1, 69: 1, 70: 0})


@pytest.mark.parametrize(
    "inputs",
    [
        pytest.param(exporter((0, 60)), id="healthy"),
        pytest.param(exporter(("NaN", 60)), id="no verdict"),
        pytest.param(exporter((1, 14), (0, 1), (1, 14), (0, 31)), id="blips"),
        pytest.param([*exporter((0, 60)), verdict((1, 60), window="1h")], id="another window"),
    ],
)
def test_quality_is_quiet(tmp_path, inputs):
    check(tmp_path, "QualityDegraded", inputs, dict.fromkeys(range(60), 0))


@pytest.mark.parametrize(
    "inputs",
    [
        pytest.param(exporter((1, 20), (None, 2), (1, 58)), id="restart"),
        pytest.param(exporter((1, 20), (None, 5), ("NaN", 2), (1, 53)), id="exporter outage"),
        pytest.param(exporter((1, 20), ("NaN", 10), (1, 50)), id="database outage"),
        pytest.param(exporter((1, 80)) + exporter((1, 30), (0, 5), (1, 45), instance="b"), id="two replicas"),
        pytest.param(
            exporter((1, 20), (None, 60)) + exporter((None, 24), (1, 56), instance="b"), id="new pod"
        ),
    ],
)
def test_one_incident_is_one_unbroken_alert(tmp_path, inputs):
    check(tmp_path, "QualityDegraded", inputs, dict.fromkeys(range(15, 80), 1))


def segment(name, value, city):
    return steady(name, value, segment_column="city", segment=city)


SEGMENTS = [
    segment(name, value, city)
    for city, values in {"Lyon": (1, 9, 4), "Nice": (1, 7, 3), "Paris": (0, 20, 20)}.items()
    for name, value in zip(
        ("segment_quality_degraded", "segment_mae", "reference_segment_mae"), values, strict=True
    )
]


def test_segments_that_degrade_alone_are_one_alert(tmp_path):
    expected = notification(
        "SegmentDegraded",
        60,
        VERSION,
        "A segment of eta (version v1) has degraded, though the whole has not",
        "Over 24h, the MAE of city = Lyon is 9. In the reference it is 4. Degraded segments: 2.",
        links.SEGMENTS,
        QUERY,
    )
    run(tmp_path, [*exporter((0, 61)), *SEGMENTS], notifications=expected)


def test_segments_are_quiet_when_healthy_or_when_the_whole_follows(tmp_path):
    check(tmp_path, "SegmentDegraded", [*exporter((0, 120)), *SEGMENTS[6:]], {119: 0})
    check(tmp_path, "SegmentDegraded", [*exporter((0, 50), (1, 70)), *SEGMENTS], {60: 0, 119: 0})


def test_interval_coverage(tmp_path):
    inputs = [
        WINDOW,
        steady("interval_coverage_ratio", 0.7),
        steady("interval_coverage_threshold_ratio", 0.85),
    ]
    expected = notification(
        "IntervalCoverageLow",
        30,
        VERSION,
        "The predicted intervals of eta (version v1) hold too few actuals",
        "Over 24h, coverage is 70%, below its limit of 85%.",
        links.INTERVAL_COVERAGE,
        QUERY,
    )
    run(tmp_path, [*inputs, steady("interval_coverage_degraded", 1)], notifications=expected)
    check(tmp_path, "IntervalCoverageLow", [*inputs, steady("interval_coverage_degraded", 0)], {120: 0})
