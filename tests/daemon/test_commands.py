"""`once`, and the life of `run`."""

import signal
import socket
import subprocess
import sys

import pytest

from daemon.harness import Daemon, Sqlite, model
from regression_exporter.daemon.exporter import Shard
from regression_exporter.daemon.web.server import bind
from regression_exporter.errors import ConfigError
from support.command import COMMAND, Metrics, cli, write_config
from support.processes import eventually


@pytest.fixture
def url(tmp_path):
    return Sqlite(tmp_path, "a", "b").url


def test_once_prints_the_other_models_when_one_fails(tmp_path, url):
    config = write_config(tmp_path, model("a", database="sqlite:///mistyped.db"), model("b"), database=url)
    outcome = cli("once", "-c", config)
    metrics = Metrics(outcome.stdout)
    assert outcome.status == 1
    assert metrics.by("up", "model") == {"a": 0, "b": 1}
    assert metrics.by("mae", "model") == {"b": 1}
    assert outcome.stderr.startswith("error: model a: ") and "mistyped.db" in outcome.stderr
    assert not (tmp_path / "mistyped.db").exists()


def test_a_bad_reload_keeps_the_old_config_until_a_good_one_comes(tmp_path, url):
    config = write_config(tmp_path, model("a"), database=url)
    with Daemon("run", "-c", config) as daemon:
        daemon.when(lambda m: m("mae") == 1)
        write_config(tmp_path, model("a", windws=["1h"]), database=url)
        assert "did you mean 'windows'" in daemon.reload()["error"]
        metrics = daemon.scrape()
        assert (metrics("exporter_config_last_reload_successful"), metrics("mae")) == (0, 1)
        assert "windws" in daemon.get("/").text

        write_config(tmp_path, model("a"), model("b"), database=url)
        daemon.reload()
        later = daemon.when(lambda m: m.by("mae", "model") == {"a": 1, "b": 1})
        assert later("exporter_config_last_reload_successful") == 1
        loaded = "exporter_config_last_reload_success_timestamp_seconds"
        assert later(loaded) > metrics(loaded)


def test_a_new_bad_file_does_not_hide_that_the_others_were_reloaded(tmp_path, url):
    with Daemon("run", "-c", write_config(tmp_path, model("a"), database=url).parent) as daemon:
        write_config(tmp_path, model("a"), model("b"), database=url)
        (tmp_path / "new.yml").write_text("modles: []")
        assert "did you mean 'models'" in daemon.reload()["error"]
        assert eventually(lambda: daemon.events("reloaded"))[0]["models"] == 2


def test_sigterm_does_not_wait_for_a_silent_database(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"postgresql://monitor@127.0.0.1:{silent.getsockname()[1]}/db"
        with (
            Daemon("run", "-c", write_config(tmp_path, model("a"), database=url)) as daemon,
            silent.accept()[0],
        ):
            assert daemon.get("/-/ready").status == 503
            daemon.process.send_signal(signal.SIGTERM)
            assert daemon.process.wait(5) == 0


def test_a_taken_port_is_one_clear_error(tmp_path, url):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        arguments = [
            "run",
            "-c",
            write_config(tmp_path, model("a"), database=url),
            "--web.listen-address",
            address,
        ]
        done = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    [line] = done.stderr.splitlines()
    assert address in line and "already in use" in line


@pytest.mark.parametrize(
    "address", ["19780", "127.0.0.1", "127.0.0.1:99999", "::1:80", "http://localhost:80"]
)
def test_a_bad_address(address):
    with pytest.raises(ConfigError, match="HOST:PORT"):
        bind(address)


@pytest.mark.parametrize("text", ["2/2", "0/0", "1", "-1/2", "a/b"])
def test_a_bad_shard(text):
    with pytest.raises(ConfigError, match="0/2 and 1/2"):
        Shard.parse(text)


def test_a_text_log_has_one_line_per_event():
    program = (
        "import logging; from regression_exporter.daemon.logs import configure_logs\n"
        "configure_logs('warn', 'text'); log = logging.getLogger('regression_exporter.daemon')\n"
        "log.info('hidden'); log.error('refresh failed', extra={'model': 'a', 'error': 'x\\nlevel=info'})"
    )
    [line] = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True
    ).stderr.splitlines()
    assert line.endswith(r' level=error msg="refresh failed" model=a error="x\nlevel=info"')
