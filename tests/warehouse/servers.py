"""The servers that scripts/install-warehouse-servers installs."""

import uuid
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import trino

from support.database_servers import DatabaseServer, MariaDB
from support.processes import Server, eventually

TOOLS = Path(__file__).parents[2] / ".tools"


def installed(path):
    assert (TOOLS / path).exists(), f"{path} is not installed; `make test-warehouse` installs it"
    return TOOLS / path


class MySQL(MariaDB):
    """Oracle's. It runs as the caller, who may be the only one that can reach the checkout."""

    unprivileged = False

    def __init__(self):
        DatabaseServer.__init__(self)
        self._program = [installed("mysql/bin/mysqld"), "--no-defaults", f"--datadir={self.directory}/data"]
        self._program += ["--user=root", "--innodb-flush-log-at-trx-commit=0", "--skip-log-bin"]
        self.run(*self._program, "--initialize-insecure")

    def command(self):
        address = ["--bind-address=127.0.0.1", f"--port={self.port}", f"--socket={self.directory}/socket"]
        return [*self._program, *address, "--mysqlx=OFF"]


class Trino(Server):
    """A node with two catalogs: `memory`, and `hive` for Parquet files. With no coordinator, it is one."""

    def __init__(self, coordinator=None, heap=2):
        super().__init__()
        self.coordinator, self.heap = coordinator or self, heap
        self.home = installed("trino/opt/trino-server")
        (self.directory / "plugin").mkdir()
        for name in ("memory", "hive"):
            (self.directory / "plugin" / name).symlink_to(self.home / "plugin" / name)
        self._write("config", self._settings())
        self._write("catalog/memory", {"connector.name": "memory"})
        metastore = {
            "hive.metastore": "file",
            "hive.metastore.catalog.dir": f"file://{self.coordinator.directory}/hive",
        }
        self._write(
            "catalog/hive",
            {"connector.name": "hive", "hive.timestamp-precision": "MICROSECONDS", **metastore},
        )

    def _settings(self):
        return {
            "coordinator": str(self.coordinator is self).lower(),
            "discovery.uri": f"http://127.0.0.1:{self.coordinator.port}",
            "http-server.http.port": self.port,
            "node.environment": "test",
            "node.id": uuid.uuid4(),
            "node.bind-ip": "127.0.0.1",
            "node.internal-address": "127.0.0.1",
            "plugin.dir": self.directory / "plugin",
            "query.max-memory-per-node": f"{self.heap * 600}MB",
        }

    def _write(self, name, properties):
        path = self.directory / f"etc/{name}.properties"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))

    def command(self):
        options = [
            f"-Xmx{self.heap}G",
            "-XX:+UseG1GC",
            "-Djdk.attach.allowAttachSelf=true",
            "-Dconfig=etc/config.properties",
        ]
        return [
            installed("trino/bin/java"),
            *options,
            "-cp",
            f"{self.home}/lib/*",
            "io.trino.server.TrinoServer",
        ]

    def ready(self):
        return "SERVER STARTED" in self.log.read_text()

    def ask_to_stop(self):
        self.process.kill()  # it holds nothing worth a clean shutdown

    def url(self, schema, catalog="memory"):
        return f"trino://test@127.0.0.1:{self.port}/{catalog}/{schema}"

    def connect(self, schema=None):
        address = {"host": "127.0.0.1", "port": self.port, "user": "test"}
        return trino.dbapi.connect(**address, catalog="memory", schema=schema, timezone="UTC")

    def execute(self, statement):
        with closing(self.connect()) as connection:
            return connection.cursor().execute(statement).fetchall()

    def new_database(self):
        name = f"test_{uuid.uuid4().hex[:12]}"
        self.execute(f"CREATE SCHEMA {name}")
        return name


@contextmanager
def trino_cluster(heap=2):
    """A coordinator that also does its share of the work, and a worker."""
    with ExitStack() as stack:
        coordinator = stack.enter_context(Trino(heap=heap))
        stack.enter_context(Trino(coordinator, heap))
        nodes = "SELECT count(*) FROM system.runtime.nodes WHERE state = 'active'"
        eventually(lambda: coordinator.execute(nodes) == [[2]])
        yield coordinator
