import json
from base64 import b64encode
from datetime import UTC, datetime
from urllib.parse import urlencode

import pytest

from alerts.receiver import Receiver
from past.tables import COLUMNS, HOUR, backfilled, config_of, orders, period, succeeding
from regression_exporter.errors import ExporterError
from regression_exporter.past import remote_write
from support.command import cli
from support.processes import eventually
from support.prometheus import Prometheus, VictoriaMetrics, promtool, scraping

LAST = datetime.now(UTC).replace(microsecond=0)
PERIOD = period(LAST - 29 * HOUR, LAST)
AWKWARD = 'Ly"on\\\n≤'


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    rows = orders(30, LAST - 30 * HOUR).replace({"Lyon": AWKWARD})
    model = {"name": "eta", **COLUMNS, "windows": ["2h"], "segments": ["city"]}
    return config_of(tmp_path_factory.mktemp("config"), {"rows": rows}, model)


@pytest.fixture(scope="module")
def history(config):
    return backfilled(config, *PERIOD)


@pytest.fixture(scope="module")
def mae(history):
    return history['regression_mae{model="eta",model_version="default",window="2h"}']


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(remote_write, "RETRY", remote_write.RETRY.new(total=2, backoff_factor=0))


def send(config, url, *more):
    return cli("backfill", "-c", config, *PERIOD, "--label", "job=past", "--remote-write", url, *more)


def samples(prometheus, selector):
    found = prometheus.api("query", query=f"{selector}[2d]")["result"]
    return [{at: float(value) for at, value in series["values"]} for series in found]


def test_a_running_prometheus_takes_it_and_keeps_its_live_samples(config, history, mae):
    with Receiver() as target:
        settings = scraping(target.port) | {"storage": {"tsdb": {"out_of_order_time_window": "2d"}}}
        with Prometheus(settings, ["--web.enable-remote-write-receiver"]) as prometheus:
            [live] = eventually(lambda: samples(prometheus, "up"))
            for _ in range(2):  # sending again changes nothing
                outcome = send(config, f"{prometheus.url}/api/v1/write")
                assert f"Sent {sum(map(len, history.values())):,} samples" in outcome.stderr
            prometheus.stop()
            prometheus.start()
            assert samples(prometheus, "regression_mae") == [mae]
            assert sum(map(len, samples(prometheus, '{job="past"}'))) == sum(map(len, history.values()))
            assert live.items() <= samples(prometheus, "up")[0].items()
            assert AWKWARD in prometheus.api("label/segment/values")


def test_promtool_reads_awkward_text_from_the_file(config, history, tmp_path):
    promtool("tsdb", "create-blocks-from", "openmetrics", config.with_name("history.om"), tmp_path)
    (tmp_path / "wal").mkdir()
    assert r'segment="Ly\"on\\\n≤"' in promtool("tsdb", "dump", tmp_path)


def test_prometheus_says_which_setting_it_lacks(config):
    with Prometheus() as prometheus:
        assert "--web.enable-remote-write-receiver" in send(config, f"{prometheus.url}/api/v1/write").stderr
    with Prometheus(flags=["--web.enable-remote-write-receiver"]) as prometheus:
        url = f"{prometheus.url}/api/v1/write"
        succeeding("backfill", "-c", config, *period(LAST, LAST), "--remote-write", url)
        outcome = send(config, url)
    assert outcome.status == 1 and "out_of_order_time_window" in outcome.stderr


def test_victoriametrics_takes_it(config, mae):
    with VictoriaMetrics() as server:
        assert send(config, f"http://127.0.0.1:{server.port}/api/v1/write").status == 0

        def stored():
            server.get("internal/force_flush")
            found = json.loads(server.get("api/v1/export?" + urlencode({"match[]": "regression_mae"})))
            seconds = [at / 1000 for at in found["timestamps"]]
            return dict(zip(seconds, found["values"], strict=True)) == pytest.approx(mae)

        eventually(stored)


def test_a_busy_server_gets_the_same_request_again(config):
    with Receiver([(503, ""), (429, "")]) as server:
        outcome = send(config, f"http://me:p%40ss@127.0.0.1:{server.port}/write?token=abc")
    first, second, third, *_ = server.requests
    assert outcome.status == 0 and first.body == second.body == third.body
    assert first.path == "/write?token=abc"
    assert first.headers["Authorization"] == "Basic " + b64encode(b"me:p@ss").decode()
    assert "p%40ss" not in outcome.stderr and "abc" not in outcome.stderr


@pytest.mark.parametrize(
    ("status", "attempts", "fix"),
    [(401, 1, "give a user and password"), (500, 3, "see its log"), (302, 1, "redirects to")],
)
def test_a_refusal_names_the_fix_and_not_the_password(config, status, attempts, fix):
    with Receiver([(status, "bad password hunter2")] * 5) as server:
        outcome = send(config, f"http://me:hunter2@127.0.0.1:{server.port}/write")
    assert (outcome.status, len(server.requests)) == (1, attempts)
    assert f"answered {status}" in outcome.stderr and fix in outcome.stderr
    assert "hunter2" not in outcome.stderr


def test_headers_are_sent_and_never_shown(config):
    headers = "--header", "X-Scope-OrgID: pricing", "--header", "authorization=Bearer hunter2"
    with Receiver([(403, "bad token hunter2")]) as server:
        outcome = send(config, f"http://127.0.0.1:{server.port}/api/v1/push", *headers)
        bad = send(config, f"http://127.0.0.1:{server.port}/api/v1/push", "--header", "Bearer hunter2")
    [request] = server.requests
    assert (request.headers["X-Scope-OrgID"], request.headers["Authorization"]) == (
        "pricing",
        "Bearer hunter2",
    )
    assert (outcome.status, bad.status) == (1, 2) and "hunter2" not in outcome.stderr + bad.stderr


def test_retry_after_is_honoured(monkeypatch):
    monkeypatch.setattr("time.sleep", (pauses := []).append)
    with Receiver([(429, "")]) as server:
        remote_write.Endpoint(f"http://127.0.0.1:{server.port}/write").send(b"")
    assert (pauses, len(server.requests)) == ([1], 2)


@pytest.mark.parametrize(
    ("status", "answer", "fix"),
    [
        (401, "no org id", "X-Scope-OrgID"),
        (400, f"{'words ' * 50} is too old (err-mimir-sample-timestamp-too-old)", "in Mimir"),
        (400, "(err-mimir-max-series-per-user)", "detail: summary"),
        (404, "", "/api/prom/push for Grafana Cloud"),
    ],
)
def test_mimirs_refusals_get_mimirs_fixes(status, answer, fix):
    with Receiver([(status, answer)]) as server, pytest.raises(ExporterError, match=fix):
        remote_write.Endpoint(f"http://127.0.0.1:{server.port}/write").send(b"")


def test_a_password_is_sent_as_utf8():
    with Receiver() as server:
        remote_write.Endpoint(f"http://me:%E2%89%A4@127.0.0.1:{server.port}/write").send(b"")
    assert server.requests[0].headers["Authorization"] == "Basic " + b64encode("me:≤".encode()).decode()


@pytest.mark.parametrize("scheme", ["http://", ""])
def test_the_environments_proxy_is_used_unless_the_host_is_exempt(monkeypatch, scheme):
    with Receiver() as server, Receiver() as proxy:
        url = f"http://127.0.0.1:{server.port}/write"
        monkeypatch.setenv("http_proxy", f"{scheme}me:p%40s/s@127.0.0.1:{proxy.port}")
        for exempt in ("", "127.0.0.1"):
            monkeypatch.setenv("no_proxy", exempt)
            remote_write.Endpoint(url).send(b"samples")
    [proxied], [direct] = proxy.requests, server.requests
    assert (proxied.path, proxied.body) == (url, b"samples")
    assert proxied.headers["Proxy-Authorization"] == "Basic " + b64encode(b"me:p@s/s").decode()
    assert proxied.headers["Content-Encoding"] == "snappy"
    assert "Proxy-Authorization" not in direct.headers


def test_a_server_that_has_stopped(config):
    with Receiver() as server:
        url = f"http://me:hunter2@127.0.0.1:{server.port}/write?token=hunter2"
    outcome = send(config, url)
    assert "Connection refused" in outcome.stderr
    assert outcome.status == 1 and "cannot be reached" in outcome.stderr and "hunter2" not in outcome.stderr


@pytest.mark.parametrize("url", ["me:hunter2@host", "http://me:hunter2", "http://me:1/hunter2@host/write"])
def test_a_bad_url_is_not_repeated(url):
    with pytest.raises(ValueError, match="is not a URL") as refusal:
        remote_write.Endpoint(url)
    assert "hunter2" not in str(refusal.value)
