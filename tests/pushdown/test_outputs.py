"""What a user sees of a window that the database summed: metrics, the report, and the daemon's pace."""

import re
from datetime import UTC, datetime

import pytest

from daemon.harness import Daemon
from pushdown.comparison import deliveries
from report.orders import data_of
from source.databases import TestDatabase
from source.models import NOW, ago
from support.command import cli, once, write_config


@pytest.fixture
def frame():
    rows = deliveries(4000, hours=2).assign(id=lambda rows: "order-" + rows.id.astype(str))
    rows.loc[3210, "p"] += 1e6
    return rows


def config(directory, frame, **keys):
    database = TestDatabase("sqlite", directory=directory)
    database.load("t", frame)
    columns = {"timestamp": "ts", "prediction": "p", "actual": "y", "id": "id", "segments": ["city"]}
    model = {"name": "m", "table": "t", **columns, "features": {"numeric": ["x"]}, "windows": ["1h"]}
    return write_config(directory, model | {"max_rows": 500} | keys, database=database.url)


def test_metrics_say_what_share_was_sampled(tmp_path, frame):
    reference = {"start": ago(hours=2), "end": ago(hours=1)}
    metrics, window = once(config(tmp_path, frame, reference=reference), NOW.isoformat()), frame[2000:]
    assert (metrics("sampled_ratio"), metrics("rows"), metrics("reference_rows")) == (0.25, 2000, 2000)
    assert metrics("mae") == pytest.approx((window.p - window.y).abs().mean(), rel=1e-9)
    assert metrics.by("segment_rows", "segment") == window.city.value_counts().to_dict()
    assert sum(metrics.by("group_rows", "group").values()) == pytest.approx(2000, abs=2)
    assert (metrics("quality_degraded", metric="mae"), metrics("drift_detected", column="x")) == (1, 0)


def test_the_report_has_its_notice_and_the_true_worst_rows(tmp_path, frame):
    report = ("report", "-c", config(tmp_path, frame), "--at", NOW.isoformat(), "-o", tmp_path / "out")
    assert cli(*report).status == 0
    page = (tmp_path / "out").read_text()
    assert re.search(r"the database sent a sample of 25(\.0)?% of its rows", page)
    worst = frame.id[(frame.p - frame.y)[2000:].abs().nlargest(100).index].tolist()
    assert worst[0] == "order-3210"
    assert data_of(page)["worst"]["id"] == worst


def test_the_daemon_refreshes_hourly(tmp_path, frame):
    frame["ts"] += datetime.now(UTC) - NOW
    with Daemon("run", "-c", config(tmp_path, frame)) as daemon:
        metrics = daemon.when(lambda metrics: metrics.matching("up"))
    assert (metrics("up"), metrics("sampled_ratio") < 0.3) == (1, True)
    validity = metrics("valid_until_timestamp_seconds") - metrics("last_success_timestamp_seconds")
    assert validity == pytest.approx(3 * 3600)
