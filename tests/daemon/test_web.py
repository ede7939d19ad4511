"""The endpoints, over plain HTTP."""

import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import pytest

from daemon.harness import Daemon, Sqlite, model
from regression_exporter.daemon.web.server import CONNECTIONS
from support.command import once, write_config
from support.processes import eventually
from support.prometheus import promtool

A_ROW_ID = "987654321"


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    database = Sqlite(tmp_path_factory.mktemp("web"), "a", "b")
    database.execute(f"UPDATE a SET id = {A_ROW_ID}, p = y + 41 WHERE id = 3")
    return database


@pytest.fixture(scope="module")
def config(database):
    first = model("a", id="id", segments=["city"], windows=["1h", "24h"], detail="full")
    return write_config(
        database.path.parent, first, model("b"), model("<b>roken"), database=database.url, interval="1h"
    )


@pytest.fixture(scope="module")
def daemon(config):
    with Daemon("run", "-c", config, "--web.allowed-host", "ML.example.com") as daemon:
        eventually(lambda: daemon.get("/-/ready").status == 200)
        yield daemon


def mae(response):
    assert response.status == 200, response.text
    metrics = json.loads(response.text)["regression_performance"]["data"]["metrics"]
    return metrics["current"]["mean_abs_error"]


def test_metrics_pass_promtool_with_or_without_gzip(daemon):
    plain, zipped = daemon.get("/metrics"), daemon.get("/metrics", {"Accept-Encoding": "deflate, gzip"})
    assert promtool("check", "metrics", stdin=plain.text) == ""
    assert zipped.headers["Content-Encoding"] == "gzip"
    assert 'regression_mae{model="a",model_version="default",window="24h"} 2.0\n' in zipped.text
    assert plain.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    for headers in (plain.headers, daemon.get("/metrics", {"Accept-Encoding": "gzip;q=0"}).headers):
        assert "Content-Encoding" not in headers


def test_once_prints_the_series_that_the_daemon_serves(daemon, database, tmp_path):
    def series(metrics):
        return {
            (name, *s.labels.items()) for name in metrics.samples for s in metrics.matching(name, model="b")
        }

    assert series(once(write_config(tmp_path, model("b"), database=database.url))) == series(daemon.scrape())


def test_other_paths_and_methods(daemon):
    assert daemon.get("/nope").status == 404
    assert daemon.get("/metrics", method="POST").status == 405
    head = daemon.get("/metrics", method="HEAD")
    assert (head.status, head.text) == (200, "")


def test_the_status_page_shows_each_model_and_its_error_as_text(daemon):
    page = daemon.get("/").text
    assert "report?model=a" in page
    assert "&lt;b&gt;roken" in page and "<b>roken" not in page


def test_a_report_of_the_present_needs_no_database_and_one_of_the_past_reads_it(daemon, database):
    an_hour_ago = datetime.now(UTC) - timedelta(hours=1)
    database.execute("UPDATE b SET p = y + 4")
    assert mae(daemon.get("/report?model=b&format=json")) == 1
    assert mae(daemon.get(f"/report?model=b&format=json&version=&at={time.time() * 1000:.0f}")) == 1
    for at in (
        f"{an_hour_ago.timestamp() * 1000:.0f}",
        an_hour_ago.isoformat(),
        quote(an_hour_ago.isoformat()),
    ):
        assert mae(daemon.get(f"/report?model=b&format=json&at={at}")) == 4


def test_a_report_of_one_segment(daemon):
    assert mae(daemon.get("/report?model=a&format=json&segment=city=a")) == 1
    assert mae(daemon.get("/report?model=a&format=json&segment=city%3Db")) == 3


def test_single_rows_are_shown_only_when_enabled(daemon, config):
    assert A_ROW_ID not in daemon.get("/report?model=a").text
    with Daemon("run", "-c", config, "--web.enable-rows") as revealing:
        eventually(lambda: revealing.get("/-/ready").status == 200)
        assert A_ROW_ID in revealing.get("/report?model=a").text


@pytest.mark.parametrize(
    ("query", "status", "words"),
    [
        ("", 400, "add model=NAME"),
        ("model=c", 404, "no model 'c'"),
        ("model=%3Cb%3Eroken", 503, "no fresh results"),
        ("model=a&window=2h", 400, "no window '2h'"),
        ("model=a&version=v9", 400, "version 'v9'"),
        ("model=a&at=yesterday", 400, "ISO 8601"),
        ("model=a&at=9999999999999", 400, "out of range"),
        ("model=a&at=2026-01-01'%3BDROP+TABLE+a", 400, "ISO 8601"),
        ("model=a&segment=city", 400, "COLUMN=VALUE"),
        ("model=a&segment=town=a", 400, "town"),
        ("model=a&format=pdf", 400, "html or json"),
        ("model=a&windw=1h", 400, "did you mean 'window'"),
        ("model=%ff", 400, ""),
    ],
)
def test_a_bad_question_gets_a_plain_answer(daemon, query, status, words):
    response = daemon.get(f"/report?{query}")
    assert (response.status, response.headers["Content-Type"]) == (status, "text/plain; charset=utf-8")
    assert words in response.text


def test_a_crowd_is_turned_away_while_scrapes_and_the_present_are_served(daemon, database):
    paths = [f"/report?model=b&format=json&at=2026-01-01T00:{minute:02}" for minute in range(20)]
    with ThreadPoolExecutor(len(paths)) as crowd:
        with database.locked():
            answers = [crowd.submit(daemon.get, path) for path in paths]
            eventually(lambda: sum(answer.done() for answer in answers) >= 12)
            assert daemon.scrape()("mae", model="b") == 1
            assert mae(daemon.get("/report?model=a&format=json&window=24h")) == 2
        refused = [answer.result() for answer in answers if answer.result().status == 429]
    assert len(refused) == 12
    assert refused[0].headers["Retry-After"]


@pytest.mark.parametrize("path", ["/", "/report?model=b&format=json"])
def test_another_site_may_link_to_a_page_but_not_read_it(daemon, path):
    def status(**headers):
        return daemon.get(path, {name.replace("_", "-"): value for name, value in headers.items()}).status

    for host in (
        "localhost:1",
        "[::1]:1",
        "10.1.2.3",
        "exporter",
        "e.ns.svc.cluster.local",
        "ml.example.com:1",
    ):
        assert status(Host=host) == 200
    for host in ("rebound.example.com", "127.0.0.1.example.com", "localhost.example.com."):
        assert status(Host=host) == 403
    assert status(Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document") == 200
    assert {status(Sec_Fetch_Site="cross-site", Sec_Fetch_Dest=d) for d in ("empty", "iframe", "script")} == {
        403
    }
    headers = daemon.get(path, {"Origin": "https://other.example.com"}).headers
    assert "Access-Control-Allow-Origin" not in headers
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert headers["X-Content-Type-Options"] == "nosniff"


def test_prometheus_may_use_any_name(daemon):
    assert daemon.get("/metrics", {"Host": "exporter.example.com"}).status == 200


def test_idle_slow_and_deaf_clients_beyond_the_limit_do_not_block_a_scrape(daemon):
    openings = [b"GET /report?model=a HTTP/1.1\r\nHost: localhost\r\n\r\n"] * 5
    openings += [b"", b"GET /metrics HTTP/1.1\r\nHo"] * (CONNECTIONS // 2 + 20)
    with ExitStack() as stack:
        clients = []
        for opening in openings:
            clients.append(stack.enter_context(socket.create_connection(("127.0.0.1", daemon.port), 30)))
            clients[-1].sendall(opening)
        assert daemon.scrape()("up", model="a") == 1
        assert clients[5].recv(1) == b""  # the longest idle made room
    assert "traceback" not in daemon.log.read_text().lower()
