"""A real Prometheus, promtool and VictoriaMetrics."""

import json
import subprocess
from urllib.parse import urlencode
from urllib.request import urlopen

import yaml

from support.processes import Server, program


def promtool(*arguments, stdin=None):
    done = subprocess.run(
        [program("promtool"), *map(str, arguments)], input=stdin, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def scraping(*ports):
    """A config that scrapes these loopback ports every second."""
    targets = [f"127.0.0.1:{port}" for port in ports]
    return {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "scrape_configs": [{"job_name": "regression-exporter", "static_configs": [{"targets": targets}]}],
    }


class Prometheus(Server):
    """Blocks put in `data` before it starts are served."""

    def __init__(self, config=None, flags=()):
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        self.data = self.directory / "data"
        self._flags = flags
        (self.directory / "prometheus.yml").write_text(yaml.safe_dump(config or {}))

    def command(self):
        return [
            program("prometheus"),
            "--config.file=prometheus.yml",
            f"--storage.tsdb.path={self.data}",
            "--storage.tsdb.retention.time=30y",
            f"--web.listen-address=127.0.0.1:{self.port}",
            *self._flags,
        ]

    def ready(self):
        with urlopen(f"{self.url}/-/ready", timeout=5) as response:
            return response.status == 200

    def api(self, path, **parameters):
        with urlopen(f"{self.url}/api/v1/{path}?{urlencode(parameters)}", timeout=60) as response:
            return json.load(response)["data"]

    def query(self, expression, **parameters):
        """An instant query, as a list of (labels, value)."""
        found = self.api("query", query=expression, **parameters)["result"]
        return [(item["metric"], float(item["value"][1])) for item in found]


class VictoriaMetrics(Server):
    def __init__(self):
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"

    def command(self):
        options = ["-storageDataPath=data", "-search.disableCache"]
        return [program("victoria-metrics"), f"-httpListenAddr=127.0.0.1:{self.port}", *options]

    def ready(self):
        return self.get("health") == b"OK"

    def get(self, path):
        with urlopen(f"{self.url}/{path}", timeout=30) as response:
            return response.read()
