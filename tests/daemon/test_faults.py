"""Each fault costs one model its refreshes, shows at once, and heals unaided."""

import math
import re
import signal
import time
from contextlib import contextmanager
from itertools import count

import psutil
import pytest

from daemon.engines import PASSWORD
from daemon.harness import Daemon, Sqlite, model
from daemon.proxy import Proxy
from regression_exporter.daemon.scheduler import AT_ONCE
from support.command import cli, write_config
from support.processes import eventually

ERRORS = count(10)


@pytest.fixture(scope="module")
def proxy(engine):
    with Proxy(engine.port) as proxy:
        yield proxy


@pytest.fixture(scope="module")
def daemon(engine, proxy, tmp_path_factory):
    directory = tmp_path_factory.mktemp("faults")
    config = write_config(
        directory,
        model(
            "victim",
            database=engine.monitor_url(proxy.port),
            query_timeout="1s",
            custom_metrics={"fussy": "daemon.functions:fussy"},
        ),
        model("neighbour", database=engine.monitor_url()),
        model("elsewhere", database=Sqlite(directory, "elsewhere").url),
        interval="200ms",
    )
    with Daemon("run", "-c", config) as daemon:
        yield daemon


def set_error(engine, error):
    engine.sql(f"UPDATE victim SET p = y + {error}")
    return error


def shows(error):
    return lambda m: m("up", model="victim") == 1 and m("mae", model="victim") == error


@contextmanager
def outage(daemon, engine, bystander="neighbour"):
    """The block starts a fault, calls what is yielded to see it through, and ends it."""
    before = daemon.when(shows(set_error(engine, next(ERRORS))))
    logged = len(daemon.events("refresh failed"))

    def suffer():
        down = daemon.when(lambda m: m("up", model="victim") == 0 and math.isnan(m("mae", model="victim")))
        assert down("refresh_failures_total", model="victim") > before(
            "refresh_failures_total", model="victim"
        )
        assert down("valid_until_timestamp_seconds", model="victim") < time.time()
        since = down("last_success_timestamp_seconds", model=bystander)
        later = daemon.when(lambda m: m("last_success_timestamp_seconds", model=bystander) > since)
        assert later("refresh_failures_total", model=bystander) == before(
            "refresh_failures_total", model=bystander
        )
        events = eventually(
            lambda: [e for e in daemon.events("refresh failed")[logged:] if e["model"] == "victim"]
        )
        return [event["error"] for event in events]

    yield suffer
    daemon.when(shows(set_error(engine, next(ERRORS))))
    assert "s3cret" not in daemon.log.read_text() + daemon.get("/").text
    assert not re.search("unexpected [A-Z]|traceback", daemon.log.read_text())


def test_a_locked_table_times_out_and_its_queries_do_not_pile_up(daemon, engine):
    with outage(daemon, engine) as suffer, engine.locked("victim"):
        first = set(eventually(engine.waiting_sessions))
        assert len(first) <= 2  # a refresh, and perhaps the hourly sums
        assert "query_timeout" in suffer()[-1]
        eventually(lambda: first.isdisjoint(engine.sessions()))


def test_a_killed_session(daemon, engine):
    with outage(daemon, engine) as suffer, engine.locked("victim"):

        def killed_before_its_timeout():
            engine.sql(*map(engine.kill.format, engine.waiting_sessions()))
            return any("query_timeout" not in error for error in suffer())

        eventually(killed_before_its_timeout)


@pytest.mark.parametrize("fault", ["hang_up", "fall_silent"])
def test_a_connection_lost_in_the_middle_of_the_rows(daemon, engine, proxy, fault):
    with outage(daemon, engine) as suffer:
        getattr(proxy, fault)(after_bytes=50_000)
        set_error(engine, 2)
        suffer()
        proxy.heal()


def test_silence_in_the_middle_of_the_rows_leaves_no_connection_behind(daemon, engine, proxy):
    def connections():
        own = psutil.Process(daemon.process.pid).net_connections()
        return {each.laddr for each in own if each.raddr and each.raddr.port == proxy.port}

    with outage(daemon, engine) as suffer:
        proxy.fall_silent(after_bytes=20_000)
        set_error(engine, next(ERRORS))
        suffer()
        stuck = eventually(connections)
        proxy.heal()
    eventually(lambda: not stuck & connections())


def test_a_server_that_accepts_and_says_nothing(daemon, engine, proxy):
    with outage(daemon, engine) as suffer:
        proxy.fall_silent()
        suffer()
        proxy.heal()


def test_a_dropped_column_is_named_once_however_many_retries_fail(daemon, engine):
    with outage(daemon, engine) as suffer:
        engine.sql("ALTER TABLE victim DROP COLUMN p")
        failures = daemon.scrape()("refresh_failures_total", model="victim")
        daemon.when(lambda m: m("refresh_failures_total", model="victim") > failures + 5)
        errors = suffer()
        assert len(errors) <= 2  # a refresh may have been under way
        assert "'p'" in errors[-1]
        engine.sql("ALTER TABLE victim ADD COLUMN p double precision")


def test_a_column_that_changes_type_is_read_as_what_it_now_is(daemon, engine):
    engine.sql(engine.retype.format(table="victim", column="p", type="varchar(30)"))
    daemon.when(shows(set_error(engine, 5)))
    engine.sql("UPDATE victim SET p = 'n/a'")
    daemon.when(lambda m: m("excluded_rows", model="victim", reason="invalid") == 4000)
    assert math.isnan(daemon.scrape()("mae", model="victim"))
    set_error(engine, 6)
    engine.sql(engine.retype.format(table="victim", column="p", type="float8"))
    daemon.when(shows(6))


def test_a_custom_function_that_raises(daemon, engine):
    with outage(daemon, engine) as suffer:
        set_error(engine, 7)
        said = suffer()[-1]
        assert "raised ZeroDivisionError at line 14 of functions.py" in said and "unlucky" not in said


def test_the_database_stops_and_returns_with_other_rows(daemon, engine):
    with outage(daemon, engine, bystander="elsewhere") as suffer:
        engine.stop()
        suffer()
        engine.start()
    daemon.when(lambda m: m("up", model="neighbour") == 1)


def test_a_wrong_password_is_not_repeated(engine, tmp_path):
    url = engine.monitor_url(password="wrong%20" + PASSWORD[:6])
    outcome = cli("once", "-c", write_config(tmp_path, model("neighbour", database=url)))
    assert outcome.status == 1
    assert "neighbour" in outcome.stderr
    assert "s3cret" not in outcome.stderr + outcome.stdout


def crowd(engine, directory, query_timeout):
    stuck = [model(f"stuck{n}", table="contended", query_timeout=query_timeout) for n in range(10)]
    config = write_config(
        directory, *stuck, model("neighbour"), database=engine.monitor_url(), interval="200ms"
    )
    return Daemon("run", "-c", config)


def test_many_locked_models_delay_their_neighbour_only_until_they_have_failed(daemon, engine, tmp_path):
    daemon.stop()
    with engine.locked("contended"), crowd(engine, tmp_path, "1s") as crowded:
        before = crowded.when(lambda m: len(m.matching("up")) == 11)
        later = crowded.when(
            lambda m: m("refreshes_total", model="stuck0") > before("refreshes_total", model="stuck0") + 1
        )
    assert later("refreshes_total", model="neighbour") > before("refreshes_total", model="neighbour") + 5
    assert later("refresh_failures_total", model="neighbour") == 0


def test_many_locked_models_hold_few_sessions_and_none_outlives_sigterm(daemon, engine, tmp_path):
    daemon.stop()  # its sessions would be counted
    eventually(lambda: not engine.sessions())
    with engine.locked("contended"), crowd(engine, tmp_path, "10m") as crowded:
        eventually(lambda: len(engine.waiting_sessions()) == AT_ONCE)
        assert set(crowded.scrape().by("refresh_failures_total", "model").values()) == {0}
        assert len(engine.waiting_sessions()) == AT_ONCE

        crowded.process.send_signal(signal.SIGTERM)
        assert crowded.process.wait(5) == 0
        eventually(lambda: not engine.sessions())
