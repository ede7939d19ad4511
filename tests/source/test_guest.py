"""What the database's administrator sees of the exporter."""

import gc
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from urllib.parse import quote

import adbc_driver_postgresql.dbapi as adbc
import psutil
import pytest
import sqlalchemy as sa

from daemon.proxy import Proxy
from regression_exporter.errors import EvaluationError
from regression_exporter.monitor import Monitor
from regression_exporter.refresh import refresh
from regression_exporter.source.databases import Database
from source.databases import only
from source.models import COLUMNS, NOW, RECENT, ago, current, evaluate, model, relation_of
from support.command import write_config
from support.processes import Server, eventually, free_port, in_a_thread, program

SERVERS = only("postgresql", "mysql")
ENDLESS = {
    "postgresql": "SELECT t.* FROM t, pg_sleep(60)",
    "mysql": "SELECT * FROM t WHERE p + SLEEP(60) > 0",
    "sqlite": "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
    "SELECT t.* FROM t, n WHERE i < 0",
    "duckdb": "SELECT t.* FROM t, range(10000000000000) WHERE hash(range) = 0",
    "clickhouse": "SELECT t.* FROM numbers(10000000000000) AS n, t WHERE sipHash64(n.number) = 0",
}


@pytest.fixture
def filled(database):
    database.create("t", COLUMNS, [(RECENT, 5, 2)])
    return database


def sessions(database):
    """What the other sessions on this database are running."""
    view = {
        "postgresql": "query FROM pg_stat_activity WHERE datname = current_database() "
        "AND application_name = 'regression-exporter'",
        "mysql": "info FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()",
        "clickhouse": "query FROM system.processes WHERE startsWith(Settings['log_comment'], 'regression')",
    }
    return [query or "" for (query,) in database.execute(f"SELECT {view[database.family]}")]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM t RETURNING *",
        "WITH gone AS (DELETE FROM t RETURNING *) SELECT * FROM gone",
        "SELECT * FROM t; DELETE FROM t",
        "SELECT * FROM t) AS a; COMMIT; BEGIN READ WRITE; DELETE FROM t; COMMIT; SELECT * FROM (SELECT 1",
    ],
    ids=["delete", "with", "two", "commit"],
)
def test_a_query_that_writes_is_refused(filled, query):
    with pytest.raises(EvaluationError, match="single SELECT"):
        evaluate(filled, query=query)
    assert filled.execute("SELECT count(*) FROM t") == [(1,)]


@only("postgresql", "mysql", "duckdb")
def test_a_function_that_writes_is_refused(filled):
    filled.execute("CREATE SEQUENCE s")
    call = "NEXTVAL(s)" if filled.family == "mysql" else "nextval('s')"
    with pytest.raises(EvaluationError, match="writes nothing"):
        evaluate(filled, query=f"SELECT ts, {call} AS p, y FROM t")


@only("sqlite", "postgresql", "mysql")
def test_a_refresh_sees_one_snapshot(filled):
    if filled.family == "sqlite":
        filled.execute("PRAGMA journal_mode = WAL")
    with relation_of(filled) as relation:
        assert relation.count(None, 10) == 1
        filled.insert("t", [(RECENT, 1, 1)])
        assert len(relation.read(None)) == 1


@SERVERS
def test_no_session_is_left_open(filled):
    with relation_of(filled):
        assert eventually(lambda: len(sessions(filled)) == 1)
    with Monitor(model(filled)) as monitor:
        steps = monitor.evaluate_each([RECENT, NOW])
        next(steps)
        assert eventually(lambda: not sessions(filled))


def test_a_slow_query_times_out(filled):
    with Monitor(model(filled, query=ENDLESS[filled.family], query_timeout="1s")) as monitor:
        failed = refresh(monitor, NOW)
    assert "`query_timeout` (1s)" in failed.error and failed.seconds >= 1
    assert eventually(
        lambda: not sessions(filled) if filled.server else filled.execute("DROP TABLE t", "SELECT 1"), 30
    )


def test_cancel_stops_the_query(filled):
    with Monitor(model(filled, query=ENDLESS[filled.family])) as monitor, ThreadPoolExecutor() as pool:
        running = pool.submit(monitor.evaluate, NOW)
        if filled.server:
            eventually(lambda: any("count(" in query for query in sessions(filled)))
        eventually(lambda: monitor.cancel() or running.done(), every=0.5)
        with pytest.raises(EvaluationError, match="refresh was cancelled"):
            running.result()
    assert eventually(
        lambda: not sessions(filled) if filled.server else filled.execute("DROP TABLE t", "SELECT 1"), 30
    )


# PyMySQL's finalisers would try to read the rest, and fail on the closed connection.
NO_FAILED_FINALISER = pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")


@only("mysql")
@NO_FAILED_FINALISER
@pytest.mark.parametrize("ending", ["cancel", "time out", "leave"])
def test_the_rest_of_a_result_is_not_read(database, ending):
    database.create("t", COLUMNS, [(RECENT, 5, 2)] * 3000)
    endless = sa.select(sa.text("a.* FROM t a, t b, t c"))
    timeout = timedelta(seconds=2 if ending == "time out" else 3600)
    with Database(database.url, timeout=timeout).snapshot() as snapshot:
        batches = snapshot.batches(endless)
        next(batches)
        if ending == "cancel":
            snapshot.cancel()
        if ending != "leave":
            with pytest.raises(EvaluationError, match="cancelled"):
                list(batches)
    assert eventually(lambda: not sessions(database), 10)
    del snapshot, batches
    gc.collect()


@only("postgresql")
def test_once_does_not_pay_for_importing_pandas(database, tmp_path):
    rows = [(RECENT, 5, None, None, 1), (RECENT, 5, 2, "a", 1), (ago(minutes=20), 4, 2, "b", None)]
    database.create("t", COLUMNS | {"c": "text", "id": "bigint"}, rows)
    keys = {"timestamp": "ts", "prediction": "p", "actual": "y", "segments": ["c"], "id": "id"}
    config = write_config(tmp_path, {"name": "m", "database": database.url, "table": "t", **keys})
    once = [sys.executable, "-X", "importtime", "-m", "regression_exporter", "once", "-c", config]
    imports = subprocess.run(
        [*once, "--at", NOW.isoformat()], capture_output=True, text=True, check=True
    ).stderr
    assert "pyarrow" in imports and " pandas\n" not in imports


@SERVERS
@NO_FAILED_FINALISER
def test_a_silent_server_cannot_hang_a_refresh(database):
    database.create("t", COLUMNS, [(RECENT, n / 7, n / 7 + 1) for n in range(20_000)])
    earlier = set(threading.enumerate())
    with Proxy(database.server.port) as proxy:
        url = database.url.replace(f":{database.server.port}/", f":{proxy.port}/")
        for after_bytes in (0, 300_000):
            proxy.fall_silent(after_bytes)
            with pytest.raises(EvaluationError, match="query_timeout"):
                evaluate(url, query_timeout="1s")
    eventually(lambda: all(thread.name != "database" for thread in set(threading.enumerate()) - earlier))
    gc.collect()


@only("postgresql")
@pytest.mark.parametrize("options", ["", "?tcp_user_timeout=30000", "?tcp_user_timeout=0", "?keepalives=0"])
def test_a_silent_connection_is_closed_and_its_neighbour_is_not(database, options):
    def connections(port):
        return [each for each in psutil.Process().net_connections() if each.raddr and each.raddr.port == port]

    database.create("t", COLUMNS, [(RECENT, n / 7, n / 7 + 1) for n in range(20_000)])
    with Proxy(database.server.port) as proxy, Database(database.url + options).snapshot() as neighbour:
        neighbour.fetch(sa.select(1))
        proxy.fall_silent(after_bytes=300_000)
        url = database.url.replace(f":{database.server.port}/", f":{proxy.port}/") + options
        with pytest.raises(EvaluationError, match="a query ran longer"):
            evaluate(url, query_timeout="1s")
        assert connections(proxy.port)
        eventually(lambda: not connections(proxy.port), 10)
        assert len(neighbour.fetch(sa.select(1))) == 1


@SERVERS
def test_least_grants_and_awkward_passwords(filled):
    user, password = f"u{filled.name}", "s3 c@r%et/:ß"
    filled.execute("ALTER TABLE t ADD private text")
    if filled.family == "postgresql":
        filled.execute(f"CREATE USER {user} PASSWORD '{password}'", f"GRANT SELECT (ts, p, y) ON t TO {user}")
    else:
        user_at_host = f"{user}@localhost"
        filled.execute(
            f"CREATE USER {user_at_host} IDENTIFIED BY '{password}'",
            f"GRANT SELECT (ts, p, y) ON t TO {user_at_host}",
        )
    scheme, address = (
        filled.url.split(":")[0].removesuffix("ql" * (filled.family != "mysql")),
        filled.url.split("@")[1],
    )
    with Monitor(
        model(f"{scheme}://{user}:{quote(password, safe='')}@{address}"), background=in_a_thread
    ) as monitor:
        assert monitor.evaluate(NOW).result().current.errors.mae == 3
    for wrong in ("hunter2@127.0.0.1", "hunter2 x"):
        with pytest.raises(EvaluationError, match="check the user and the password") as caught:
            evaluate(f"{scheme}://{user}:{wrong}@{address}")
        assert "hunter2" not in str(caught.value)


def test_only_the_named_columns_are_selected(database):
    database.create("t", COLUMNS | {"private": "text"}, [(RECENT, 5, 2, "x")])
    with relation_of(database) as relation:
        joined = relation.joined(None, relation.names)
        assert relation.snapshot.fetch(sa.select(*joined.columns.values())).num_columns == 3
        assert "private" not in relation.driver.sql(sa.select(joined.source))


@only("mysql")
def test_required_tls_is_not_silently_dropped(filled):
    with pytest.raises(EvaluationError, match="SSL"):
        evaluate(f"{filled.url}?ssl-mode=REQUIRED")


class PgBouncer(Server):
    unprivileged = True

    def __init__(self, postgres):
        super().__init__()
        (self.directory / "users").write_text('"postgres" ""\n')
        (self.directory / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
            f"listen_port = {self.port}\nunix_socket_dir =\nauth_type = trust\nauth_file = users\n"
            "pool_mode = transaction\ndefault_pool_size = 1\n"
        )

    def command(self):
        return [program("pgbouncer"), "pgbouncer.ini"]

    def ready(self):
        return "process up" in self.log.read_text()


@only("postgresql")
def test_behind_pgbouncer(filled):
    with PgBouncer(filled.server) as bouncer:
        url = filled.url.replace(f":{filled.server.port}/", f":{bouncer.port}/")
        assert [current(url).errors.mae for _ in range(2)] == [3, 3]
        with closing(adbc.connect(url, autocommit=True)) as next_client, next_client.cursor() as cursor:
            cursor.execute("SELECT current_setting('statement_timeout')")
            assert cursor.fetchall() == [("0",)]


@only("postgresql")
def test_each_host_of_a_list_is_tried(filled):
    with Proxy(filled.server.port) as silent:
        silent.fall_silent(0)
        url = filled.url.replace("@", f":a,b@127.0.0.1:{free_port()},127.0.0.1:{silent.port},")
        assert current(f"{url}?target_session_attrs=read-write", query_timeout="6s").rows == 1


REFILL = "INSERT INTO t VALUES ('2026-09-21 14:50', 9, 2)"
RELOADS = {
    "truncate": ["TRUNCATE t", REFILL],
    "partition": ["TRUNCATE rest", REFILL],
    "rewrite": ["ALTER TABLE t ALTER p TYPE real USING 9"],
    "swap": ["DROP TABLE t", "CREATE TABLE t (ts timestamp, p float8, y float8)", REFILL],
}


@only("postgresql")
@pytest.mark.parametrize("reload", RELOADS)
@pytest.mark.parametrize("read_as", ["table", "query", "labels", "reference"])
def test_a_table_that_is_being_reloaded_is_never_seen_empty(database, reload, read_as):
    database.execute(
        "CREATE TABLE t (ts timestamp, p float8, y float8) PARTITION BY RANGE (ts)",
        "CREATE TABLE rest PARTITION OF t DEFAULT",
    )
    database.create("other", COLUMNS, [(RECENT, 9, 2)])
    keys = {
        "table": {},
        "query": {"query": "SELECT * FROM t"},
        "labels": {"table": "other", "id": "p", "labels": {"table": "t", "key": "p", "actual": "y"}},
        "reference": {"table": "other", "reference": {"table": "t"}},
    }[read_as]
    database.insert("t", [(RECENT, 5, 2)])
    with ThreadPoolExecutor() as pool, closing(database.connect()) as writer, writer.cursor() as cursor:
        for statement in ["BEGIN", *RELOADS[reload]]:
            cursor.execute(statement)
        running = pool.submit(evaluate, database, **keys)
        eventually(lambda: database.execute("SELECT 1 FROM pg_locks WHERE NOT granted"))
        cursor.execute("COMMIT")
    result = running.result().result()
    assert (result.reference or result.current).errors.mae == 7
