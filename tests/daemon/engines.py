"""The same mischief in PostgreSQL's words and in MariaDB's."""

from contextlib import contextmanager

from daemon.harness import table_statements
from support.database_servers import MariaDB, Postgres

PASSWORD = "s3cret p@ss%41word"


class Engine:
    """A server of the test's own, since it gets stopped."""

    def prepare(self, tables):
        self.database = self.new_database()
        for name, rows in tables.items():
            self.sql(*table_statements(name, rows))
        self.sql(*self.create_monitor)

    def sql(self, *statements):
        return self.execute(*statements, database=self.database)

    def monitor_url(self, port=None, password="${MONITOR_PASSWORD}"):
        return f"{self.scheme}://monitor:{password}@127.0.0.1:{port or self.port}/{self.database}"

    @contextmanager
    def locked(self, table):
        with self.connect(self.database, autocommit=False) as connection, connection.cursor() as cursor:
            cursor.execute(self.lock.format(table))
            yield

    def waiting_sessions(self):
        return [row[0] for row in self.sql(self.find_waiting)]

    def sessions(self):
        return [row[0] for row in self.sql(self.find_sessions)]


class PostgresEngine(Engine, Postgres):
    scheme = "postgresql"
    create_monitor = (
        f"CREATE USER monitor PASSWORD '{PASSWORD}'",
        "GRANT SELECT ON ALL TABLES IN SCHEMA public TO monitor",
    )
    lock = "LOCK TABLE {}"
    find_sessions = "SELECT pid FROM pg_stat_activity WHERE usename = 'monitor'"
    find_waiting = f"{find_sessions} AND wait_event_type = 'Lock'"
    kill = "SELECT pg_terminate_backend({})"
    retype = "ALTER TABLE {table} ALTER {column} TYPE {type} USING {column}::{type}"


class MariaDBEngine(Engine, MariaDB):
    scheme = "mysql"
    create_monitor = (f"CREATE USER monitor IDENTIFIED BY '{PASSWORD}'", "GRANT SELECT ON * TO monitor")
    lock = "LOCK TABLES {} WRITE"
    find_sessions = "SELECT id FROM information_schema.processlist WHERE user = 'monitor'"
    find_waiting = f"{find_sessions} AND state LIKE 'Waiting for table%'"
    kill = "KILL {}"
    retype = "ALTER TABLE {table} MODIFY {column} {type}"
