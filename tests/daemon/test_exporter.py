"""The exporter inside this process, where its clocks can be moved."""

import asyncio
import math
import threading
import time
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from daemon import functions
from daemon.harness import Sqlite, model
from history.streams import Stream
from regression_exporter import limits
from regression_exporter.config import Config, load_config
from regression_exporter.daemon import publication
from regression_exporter.daemon.exporter import Exporter, Shard
from regression_exporter.daemon.publication import Clock
from regression_exporter.daemon.scheduler import AT_ONCE
from regression_exporter.daemon.web import reports
from regression_exporter.daemon.web.access import Refusal
from regression_exporter.errors import EvaluationError
from regression_exporter.refresh import refresh_once
from regression_exporter.source import history
from source.models import NOW
from support.command import Metrics, write_config
from support.processes import eventually

FUSSY = {"fussy": "daemon.functions:fussy"}


@pytest.fixture
def database(tmp_path):
    return Sqlite(tmp_path, "a", "b")


@pytest.fixture
def configured(tmp_path, database):
    return lambda *models, **keys: load_config(write_config(tmp_path, *models, database=database.url, **keys))


class MovedClock(Clock):
    set_by = passed = 0

    def now(self):
        return super().now() + timedelta(seconds=self.set_by + self.passed)

    def steady(self):
        return super().steady() + self.passed


@pytest.fixture
def start():
    started = []
    functions.hanging.clear()
    functions.released.clear()
    yield (
        lambda config, shard=(0, 1): (
            started.append(Exporter(config, Shard(*shard), MovedClock())) or started[-1]
        )
    )
    functions.released.set()
    for exporter in started:
        exporter.stop()


def scrape(exporter):
    return Metrics(exporter.page().text.decode())


def when(exporter, condition):
    return eventually(lambda: condition(metrics := scrape(exporter)) and metrics, every=0.02)


def test_up_is_absent_and_the_exporter_unready_until_the_first_attempt_ends(start, configured, database):
    database.execute("UPDATE a SET p = y + 9")
    exporter = start(configured(model("a", custom_metrics=FUSSY), model("b")))
    assert when(exporter, lambda m: m("up", model="b") == 1).by("refreshes_total", "model") == {
        "a": 0,
        "b": 1,
    }
    assert not scrape(exporter).matching("up", model="a")
    assert not exporter.ready()
    functions.released.set()
    eventually(exporter.ready)


@pytest.mark.parametrize("clock_step", [0, -3600])
def test_results_expire_while_a_refresh_hangs(start, configured, database, clock_step):
    exporter = start(configured(model("a", custom_metrics=FUSSY), interval="100ms"))
    when(exporter, lambda m: m("mae") == 1)
    database.execute("UPDATE a SET p = y + 9")
    assert functions.hanging.wait(60)
    exporter.clock.set_by = clock_step
    expired = when(exporter, lambda m: math.isnan(m("mae")))
    assert math.isnan(expired("rows")) and math.isnan(expired("newest_row_timestamp_seconds"))
    assert expired("last_success_timestamp_seconds") > 0
    assert exporter.statuses()[0].expired
    assert expired.by("state", "state") == {"bad": 0, "warning": 0, "unknown": 1, "good": 0}
    assert all(math.isnan(sample.value) for sample in expired.samples["finding"])
    functions.released.set()
    when(exporter, lambda m: m("mae") == 9)


@pytest.mark.parametrize("step", [-7200, 7200])
def test_a_clock_jump_brings_a_refresh_and_the_schedule_goes_on(start, configured, database, step):
    exporter = start(configured(model("a", interval="1d"), model("b", interval="100ms")))
    when(exporter, lambda m: m.by("mae", "model") == {"a": 1, "b": 1})
    database.execute("UPDATE a SET p = y + 3")
    exporter.clock.set_by = step
    exporter.watch_clock()
    refreshes = when(exporter, lambda m: m("mae", model="a") == 3)("refreshes_total", model="b")
    when(exporter, lambda m: m("refreshes_total", model="b") > refreshes + 2)


def test_a_failure_shows_at_once_while_the_results_last_until_they_expire(start, configured, database):
    config = configured(model("a", thresholds={"mae": 2}), interval="1h")
    exporter = start(config)
    fresh = when(exporter, lambda m: m("mae") == 1 and m("state", state="unknown") == 0)
    assert fresh("valid_until_timestamp_seconds") == pytest.approx(time.time() + 3 * 3600, abs=100)
    database.execute("DROP TABLE a")
    exporter.configure(config)
    failed = when(exporter, lambda m: m("up") == 0)
    assert failed("mae") == 1
    assert (fresh("state", state="good"), failed("state", state="unknown")) == (1, 1)
    assert failed("valid_until_timestamp_seconds") == fresh("valid_until_timestamp_seconds")


def test_gone_segments_and_models_are_nan_and_then_dropped(start, configured, database):
    exporter = start(configured(model("a", segments=["city"]), model("b"), interval="1h"))
    when(exporter, lambda m: m.by("segment_mae", "segment") == {"a": 1, "b": 1} and m("mae", model="b") == 1)
    database.execute("DELETE FROM a WHERE city = 'b'")
    exporter.configure(configured(model("a", segments=["city"]), interval="1h"))
    metrics = when(exporter, lambda m: math.isnan(m("segment_mae", segment="b")))
    assert all(
        math.isnan(metrics(name, model="b")) for name in ("mae", "up", "valid_until_timestamp_seconds")
    )
    assert [status.model.name for status in exporter.statuses()] == ["a"]

    exporter.clock.passed = 301
    assert scrape(exporter).by("segment_mae", "segment") == {"a": 1}
    assert 'model="b"' not in scrape(exporter).text


def test_a_reload_keeps_an_unchanged_models_monitor_and_rechecks_its_reference(start, configured, database):
    database.execute("CREATE TABLE held_out AS SELECT * FROM a")
    unchanged = model("a", reference={"table": "held_out"})
    exporter = start(configured(unchanged, model("b"), interval="1h"))
    when(exporter, lambda m: m("reference_mae") == 1 and m("mae", model="b") == 1)
    jobs = exporter.jobs
    database.execute("UPDATE held_out SET p = y + 2")
    exporter.configure(configured(unchanged, model("b", prediction="id"), interval="1h"))
    metrics = when(exporter, lambda m: m("reference_mae") == 2 and m("mae", model="b") == 10)
    assert exporter.jobs["a"] is jobs["a"]
    assert metrics("refreshes_total", model="b") == 2


def test_a_refresh_under_the_old_config_is_discarded(start, configured, database):
    database.execute("UPDATE a SET p = y + 9")
    exporter = start(configured(model("a", custom_metrics=FUSSY), interval="1h"))
    assert functions.hanging.wait(60)
    old = exporter.jobs["a"]
    exporter.configure(configured(model("a", table="b"), interval="1h"))
    when(exporter, lambda m: m("mae") == 1)
    functions.released.set()
    eventually(lambda: not old.running)
    assert (scrape(exporter)("mae"), scrape(exporter)("refreshes_total")) == (1, 1)


def test_a_refresh_renders_only_its_own_model_and_a_scrape_nothing(start, configured):
    exporter = start(configured(model("a", interval="1h", history="0s"), model("b", interval="50ms")))
    refreshes = when(exporter, lambda m: len(m.matching("mae")) == 2)("refreshes_total", model="b")
    blocks = exporter.publications["a"].blocks()
    when(exporter, lambda m: m("refreshes_total", model="b") > refreshes)
    assert set(blocks) <= set(exporter.page().blocks)
    eventually(lambda: exporter.page().gzipped is exporter.page().gzipped)


def test_models_that_hang_are_bounded_and_leave_other_databases_alone(start, configured, database, tmp_path):
    database.execute("UPDATE a SET p = y + 9")
    (other := tmp_path / "other").mkdir()
    hanging = [model(f"hanging{n}", table="a", custom_metrics=FUSSY) for n in range(20)]
    exporter = start(configured(*hanging, model("b", database=Sqlite(other, "b").url), interval="50ms"))
    when(exporter, lambda m: m("refreshes_total", model="b") >= 5)
    assert sum(job.running for name, job in exporter.jobs.items() if name != "b") == AT_ONCE
    functions.released.set()
    eventually(exporter.ready)


def test_too_many_series_fail_the_refresh(start, configured, monkeypatch):
    monkeypatch.setattr(limits, "SERIES_PER_MODEL", 10)
    exporter = start(configured(model("a")))
    assert not when(exporter, lambda m: m("up") == 0).matching("mae")
    assert "over the limit of 10" in exporter.statuses()[0].error


def test_results_that_cannot_be_rendered_are_a_failure_that_repeats_no_secret(start, configured, monkeypatch):
    def unless_results(block, series, render=publication.Block.followed_by):
        if "regression_mae" in series:
            raise ValueError("hunter2")
        return render(block, series)

    monkeypatch.setattr(publication.Block, "followed_by", unless_results)
    exporter = start(configured(model("a")))
    metrics = when(exporter, lambda m: m("up") == 0)
    assert metrics("refreshes_total") == metrics("refresh_failures_total")
    assert "ValueError" in exporter.statuses()[0].error and "hunter2" not in exporter.statuses()[0].error


def test_reports_of_the_past_get_only_a_share_of_the_databases_time(start, configured, monkeypatch):
    monkeypatch.setattr(reports, "BURST_SECONDS", 0)
    monkeypatch.setattr(reports, "DATABASE_SHARE", 1e-6)
    served = reports.Reports(start(configured(model("a"), interval="1h")), rows=False)

    def ask(day):
        return asyncio.run(served.gzipped(reports.Question.parse({"at": day, "format": "json"})))

    assert ask("2026-01-01")
    with pytest.raises(Refusal, match="their share of the database"):
        ask("2026-01-02")


def test_the_shards_together_publish_each_model_once(start, configured):
    names = [f"model{n}" for n in range(12)]
    config = configured(*(model(name, table="a") for name in names))
    shards = [start(config, (number, 3)) for number in range(3)]
    eventually(lambda: all(shard.ready() for shard in shards))
    published = [list(scrape(shard).by("mae", "model")) for shard in shards]
    assert sorted(name for part in published for name in part) == sorted(names)
    assert all(published)
    assert scrape(shards[2]).by("exporter_shards", "shard") == {"2": 3}


def test_a_models_shard_is_the_same_in_every_process_and_release():
    # The first 8 bytes of `printf delivery_eta | sha256sum`.
    assert Shard(0xBBD4891E0B813135 % 1000, 1000).holds("delivery_eta")


@pytest.fixture
def held_history(monkeypatch):
    """Summing waits until this is set, and fails while it has a `problem`."""
    released, sum_hours = threading.Event(), history.sum_hours
    released.problem = None

    def held(*arguments):
        released.wait(60)
        if released.problem:
            raise EvaluationError(released.problem)
        return sum_hours(*arguments)

    monkeypatch.setattr(history, "sum_hours", held)
    yield released
    released.set()


def test_refreshes_do_not_wait_for_the_history_and_nothing_is_well_without_it(
    start, configured, held_history
):
    exporter = start(configured(model("a", thresholds={"mae": 2}), interval="100ms"))
    waiting = when(exporter, lambda m: m("refreshes_total") >= 3)
    assert waiting("state", state="unknown") == 1 and math.isnan(waiting("finding", finding="errors_changed"))
    assert waiting("finding", finding="predictions_stopped") == 0
    held_history.problem = "no room to sort"
    held_history.set()
    when(exporter, lambda m: m("finding", finding="no_verdict") == 1 and m("up") == 1)
    assert "no room to sort" in exporter.statuses()[0].headline.text
    held_history.problem, exporter.clock.passed = None, 600
    assert when(exporter, lambda m: m("state", state="good") == 1)("finding", finding="errors_changed") == 0


def test_a_restart_gives_the_findings_of_once_without_another_refresh(start, tmp_path):
    stream = Stream(tmp_path, after=12, per_day=5_000)
    stream.rows.loc[stream.later, "x"] = None
    stream.scale_errors(stream.later, np.where(stream.days < 10, 1.4, 1.22))
    stream.rows["ts"] += datetime.now(UTC) - NOW - timedelta(days=12)
    start_of_rows = stream.rows.ts.min().to_pydatetime()
    reference = {"start": start_of_rows, "end": start_of_rows + timedelta(days=14)}
    config = Config(models=[stream.model(interval="1h", reference=reference)])
    [(status, _)] = refresh_once(config, datetime.now(UTC))
    expected = {finding.finding: finding.since.timestamp() for finding in status.findings}
    assert list(expected) == ["quality_degraded", "missing_or_unseen_values"]
    for _ in range(2):
        metrics = when(start(config), lambda m: m("finding", finding="errors_changed") == 0)
        assert metrics.by("finding_since_timestamp_seconds", "finding") == expected
        assert metrics("refreshes_total") == 1
