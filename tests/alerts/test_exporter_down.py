import pytest

from alerts.rule_cases import check, held, notification, raw, run, series
from regression_dashboards import links

UP, FAILS, GONE = 1, 0, None


def target(*stretches, model="eta", shard="0", shards=1, **labels):
    def exported(name, value, **own):
        return series(name, held(*((value if up else None, n) for up, n in stretches)), **own, **labels)

    return [
        raw("up", held(*stretches), **{"job": "any", "instance": "a"} | labels),
        exported("exporter_build_info", 1, version="0.1.0"),
        exported("exporter_shards", shards, shard=shard),
        exported("alert_window_info", 1, model=model),
    ]


def test_it_pages_whatever_the_job_is_called(tmp_path):
    expected = notification(
        "ExporterDown",
        15,
        {},
        "regression-exporter is down, so its models are not watched",
        "Nothing exports eta. Scrapes of a in job any fail. No exporter is being scraped.",
        links.ON_CALL_TABLE,
        severity="critical",
    )
    run(tmp_path, target((UP, 5), (FAILS, 20)), notifications=expected)


OTHER = {"instance": "b", "model": "other"}
LONG = 1560  # minutes: past the day for which models are remembered


@pytest.mark.parametrize(
    "inputs",
    [
        pytest.param([], id="never scraped"),
        pytest.param(target((UP, 5), (FAILS, 100), (GONE, LONG)), id="the only one"),
        pytest.param(target((UP, 5), (FAILS, LONG)) + target((UP, LONG), **OTHER), id="one of two"),
        pytest.param(
            target((UP, 5), (GONE, LONG), shards=2) + target((UP, LONG), shard="1", shards=2, **OTHER),
            id="a shard's pod is gone",
        ),
    ],
)
def test_it_fires_for_as_long_as_an_exporter_is_down(tmp_path, inputs):
    check(tmp_path, "ExporterDown", inputs, dict.fromkeys(range(15, LONG, 20), 1))


def test_it_resolves_when_the_exporter_is_back(tmp_path):
    check(tmp_path, "ExporterDown", target((UP, 5), (FAILS, 20), (UP, 30)), {14: 0, 15: 1, 34: 1, 35: 0})


@pytest.mark.parametrize(
    "inputs",
    [
        pytest.param(target((UP, 5), (FAILS, 6), (UP, 50)), id="a short outage"),
        pytest.param(target((UP, 5), (GONE, 55)) + target((GONE, 8), (UP, 52), instance="b"), id="a new pod"),
        pytest.param(target((UP, 5), (FAILS, 55)) + target((UP, 60), instance="b"), id="one of two replicas"),
        pytest.param([*target((UP, 60)), raw("up", "0x60", job="any", instance="c")], id="another program"),
    ],
)
def test_it_is_quiet(tmp_path, inputs):
    check(tmp_path, "ExporterDown", inputs, dict.fromkeys(range(60), 0))
