import math
from datetime import UTC, datetime

import pytest

from past.tables import (
    COLUMNS,
    HOUR,
    START,
    backfilled,
    config_of,
    oracle_config,
    orders,
    period,
    succeeding,
)
from support.command import cli, once
from support.prometheus import Prometheus, promtool

LIVE_ONLY = ("up", "stale", "last_success", "valid_until", "refresh", "rows_read", "exporter_")
MODEL = {"name": "eta", **COLUMNS, "windows": ["1h"], "segments": ["city"], "detail": "summary"}


def identity(labels):
    """To Prometheus, an empty label is no label."""
    return frozenset(item for item in labels.items() if item[1])


def test_two_months_read_back_from_prometheus_as_once_gives_them(tmp_path):
    config = oracle_config(tmp_path, "seeded_small")
    months = ["--from", "2024-01-01", "--to", "2024-02-28", "--step", "2d"]
    history = backfilled(config, *months, "--label", "job=j")
    prometheus = Prometheus()
    blocks = ("tsdb", "create-blocks-from", "openmetrics", "--max-block-duration=744h")
    promtool(*blocks, tmp_path / "history.om", prometheus.data)
    with prometheus:
        for at in ("2024-01-09T00:00:00Z", "2024-02-08T00:00:00Z", "2024-02-28T00:00:00Z"):
            expected = {
                identity({**s.labels, "__name__": s.name, "job": "j"}): s.value
                for name, samples in once(config, at).samples.items()
                for s in samples
                if not name.startswith(LIVE_ONLY)
            }
            found = prometheus.query('{job="j", __name__!~".*valid_until.*"}', time=at)
            found = {identity(labels): value for labels, value in found}
            assert len(expected) > 1000
            assert {key: found.pop(key) for key in expected} == pytest.approx(expected, rel=1e-9, nan_ok=True)
            assert all(map(math.isnan, found.values()))
        [(_, stored)] = prometheus.query(
            "sum(count_over_time(regression_mae[90d]))", time="2024-03-01T00:00:00Z"
        )
    assert stored == 30 == len(next(v for name, v in history.items() if name.startswith("regression_mae{")))


@pytest.fixture
def config(tmp_path):
    rows = orders(5)
    return config_of(tmp_path, {"rows": rows[(rows.city != "Nice") | (rows.hour < 2)]}, MODEL)


def test_a_vanished_series_ends_in_nan_and_results_expire_after_a_step(config):
    history = backfilled(config, *period(START + HOUR, START + 5 * HOUR))
    [nice] = [
        v for name, v in history.items() if name.startswith("regression_segment_mae{") and "Nice" in name
    ]
    assert [math.isnan(value) for value in nice.values()] == [False, False, True]
    valid_until = history['regression_valid_until_timestamp_seconds{model="eta"}']
    assert [until - at for at, until in valid_until.items()] == [3780] * 5
    assert len(history['regression_alert_window_info{model="eta",window="1h"}']) == 5
    assert not [name for name in history if name.startswith("regression_up{") or "_total{" in name]


def test_a_recent_file_comes_with_a_warning(config, tmp_path):
    now = datetime.now(UTC)
    for last, warns in ((now, True), (now - 4 * HOUR, False)):
        outcome = succeeding("backfill", "-c", config, *period(last, last), "-o", tmp_path / "out")
        assert ("only into an empty data directory" in outcome.stderr) == warns
        assert "100%" in outcome.stderr and not outcome.stdout


def test_a_failure_leaves_the_old_file(tmp_path):
    config = config_of(tmp_path, {"rows": orders(2)}, MODEL, MODEL | {"name": "lost", "table": "nowhere"})
    (output := tmp_path / "out").write_text("old")
    outcome = cli("backfill", "-c", config, *period(START, START + HOUR), "-o", output)
    assert (outcome.status, output.read_text()) == (1, "old")
    assert "error: model lost:" in outcome.stderr
    succeeding("backfill", "-c", config, *period(START, START + HOUR), "-o", output, "--model", "eta")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--to", "2199-01-01"], "--to is in the future"),
        (["--to", "2020-01-01"], "--from is after --to"),
        (["--step", "0s"], "--step is too short"),
        (["--from", "2020-01-01", "--step", "1m"], "the most is 100,000"),
        (["--label", "job"], "is not a label"),
        (["--label", "__name__=x"], "is not a label"),
        (["--label", "model=x"], "have that label already"),
        (["--label", "a=1", "--label", "a=2"], "have that label already"),
        (["--remote-write", "http://127.0.0.1/"], "either -o FILE or --remote-write"),
        (["--model", "etta"], "has no model 'etta'"),
    ],
)
def test_bad_usage(config, tmp_path, arguments, message):
    outcome = cli("backfill", "-c", config, *period(START, START + HOUR), "-o", tmp_path / "out", *arguments)
    assert outcome.status == 2 and message in outcome.stderr
    assert not (tmp_path / "out").exists()
