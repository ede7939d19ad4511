"""PostgreSQL and MariaDB. Their administrators need no password; other users do."""

import signal
import uuid

import adbc_driver_postgresql.dbapi as adbc
import pymysql
from clickhouse_connect import get_client

from support.processes import Server, program


class DatabaseServer(Server):
    unprivileged = True

    def execute(self, *statements, database=None):
        """Run each statement in a transaction of its own, and return the last one's rows."""
        with self.connect(database) as connection, connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else []

    def ready(self):
        return self.execute("SELECT 1")

    def new_database(self):
        name = f"test_{uuid.uuid4().hex[:12]}"
        self.execute(f"CREATE DATABASE {name}")
        return name


class Postgres(DatabaseServer):
    def __init__(self):
        super().__init__()
        self.run(program("initdb"), "-D", "data", "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync")
        (self.directory / "data/pg_hba.conf").write_text(
            "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
        )

    def command(self):
        settings = [
            "listen_addresses=127.0.0.1",
            f"port={self.port}",
            "unix_socket_directories=",
            "fsync=off",
        ]
        return [program("postgres"), "-D", "data", *(f"--{setting}" for setting in settings)]

    def ask_to_stop(self):
        self.process.send_signal(signal.SIGINT)  # SIGTERM would wait for every client to leave

    def url(self, database=None):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database or 'postgres'}"

    def connect(self, database=None, autocommit=True):
        return adbc.connect(self.url(database), autocommit=autocommit)


class MariaDB(DatabaseServer):
    def __init__(self):
        super().__init__()
        self._options = [
            "--no-defaults",
            f"--datadir={self.directory}/data",
            f"--tmpdir={self.directory}",
            "--innodb-log-file-size=16M",
            "--innodb-flush-log-at-trx-commit=0",
        ]
        self.run(
            program("mariadb-install-db"),
            *self._options,
            "--auth-root-authentication-method=normal",
            "--skip-test-db",
        )

    def command(self):
        address = ["--bind-address=127.0.0.1", f"--port={self.port}", f"--socket={self.directory}/socket"]
        return [program("mariadbd"), *self._options, *address, "--character-set-server=utf8mb4"]

    def url(self, database=None):
        return f"mysql://root@127.0.0.1:{self.port}/{database or ''}"

    def connect(self, database=None, autocommit=True):
        address = {"host": "127.0.0.1", "port": self.port, "ssl_disabled": True}  # TLS is slow to set up
        return pymysql.connect(**address, user="root", database=database, autocommit=autocommit)


class ClickHouse:
    """The real engine inside this process, as chdb builds it. It lives for as long as a connection does."""

    def __init__(self, directory):
        self.path = str(directory)
        self._first = self.connect()

    def connect(self, database=None):
        settings = {"data_type_default_nullable": 1, "mutations_sync": 1, "session_timezone": "UTC"}
        settings |= {"default_table_engine": "Memory", "max_query_size": 2**26, "async_insert": 0}
        return get_client(interface="chdb", path=self.path, database=database, settings=settings)

    def new_database(self):
        name = f"test_{uuid.uuid4().hex[:12]}"
        self._first.command(f"CREATE DATABASE {name}")
        return name

    def url(self, database):
        return f"clickhouse:///{database}?interface=chdb&path={self.path}"

    def close(self):
        self._first.close()
