"""The compose file's own commands, run outside containers.

A volume is a directory, a service is a port on loopback, scrapes come every second, and Grafana is left out.
"""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from graphlib import TopologicalSorter
from pathlib import Path

import yaml

from support.processes import free_port, program
from support.prometheus import Prometheus

ROOT = Path(__file__).parents[2]


def services(**environment):
    command = [program("docker-compose"), "config"]
    environment = {"CONFIG_DIR": "", **environment}  # whatever a .env file says
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(done.stdout)["services"]


class _ComposedPrometheus(Prometheus):
    def __init__(self, arguments):
        super().__init__()
        self.command = lambda: [
            program("prometheus"),
            *arguments,
            f"--web.listen-address=127.0.0.1:{self.port}",
        ]


class Stack(ExitStack):
    def __init__(self, directory, database_url, **environment):
        super().__init__()
        self.directory, self._database_url, self._port = directory, database_url, free_port()
        self._services = services(**environment)

    def up(self):
        """Returns Prometheus. Leaving the `with` block is `docker compose down`."""
        order = TopologicalSorter({name: s.get("depends_on", {}) for name, s in self._services.items()})
        for name in order.static_order():
            service = self._services[name]
            if name == "prometheus":
                prometheus = self.enter_context(_ComposedPrometheus(self._local(service, service["command"])))
            elif name not in ("postgres", "grafana"):
                self.run(name)
        return prometheus

    def run(self, name):
        service = self._services[name]
        command = self._local(
            service, service.get("entrypoint", ["regression-exporter"]) + service["command"]
        )
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        environment = service.get("environment", {}) | {"PATH": path, "DEMO_DATABASE_URL": self._database_url}
        process = self.enter_context(subprocess.Popen(command, env=environment))
        self.callback(process.terminate)
        assert "restart" in service or process.wait() == 0

    def _local(self, service, arguments):
        mounts = {}
        for source, target, *_ in (volume.split(":") for volume in service.get("volumes", [])):
            mounts[target] = local = self.directory / source.strip("/").replace("/", "-")
            if source.startswith("/"):
                shutil.copytree(source, local, dirs_exist_ok=True)
            local.mkdir(exist_ok=True)
            for config in local.glob("prometheus.yml"):
                text = config.read_text().replace("scrape_interval: 30s", "scrape_interval: 1s")
                config.write_text(text.replace("exporter:19780", f"127.0.0.1:{self._port}"))
        mounted = re.compile(rf"(?:^|(?<==))({'|'.join(mounts)})(?=/|$)" if mounts else "(?!)")
        return [
            mounted.sub(lambda m: str(mounts[m[1]]), word).replace("=:19780", f"=127.0.0.1:{self._port}")
            for word in arguments
        ]
