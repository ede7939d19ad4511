"""What only ClickHouse needs: the shared suites cover the rest."""

from base64 import b64decode
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import chdb
import pytest

from regression_exporter.errors import EvaluationError
from source.databases import only
from source.models import BOTH_WAYS, COLUMNS, RECENT, current, evaluate, levels
from source.test_timestamps import EDGES
from support.processes import in_a_thread

pytestmark = only("clickhouse")


@BOTH_WAYS
@pytest.mark.parametrize("type", ["DateTime", "DateTime('America/New_York')", "DateTime64(9, 'Asia/Tokyo')"])
def test_a_column_s_zone_does_not_move_the_window(database, type, max_rows):
    database.execute(
        f"CREATE TABLE t (ts {type} NOT NULL, p Float64, y Float64) ENGINE = MergeTree ORDER BY ts",
        *(f"INSERT INTO t SELECT toDateTime({at.timestamp()}), {n}, 0" for n, at in enumerate(EDGES)),
    )
    found = current(database, max_rows=max_rows)
    assert (found.rows, found.errors.mae) == (2, 1.5)


def test_its_own_types(database):
    columns = {
        "ts": ("DateTime", f"'{RECENT:%F %T}'"),
        "p": ("Array(Float32)", "[2.5]"),
        "y": ("Decimal(20, 2)", "0.25"),
        "enum": ("Enum8('bike' = 1)", "'bike'"),
        "low": ("LowCardinality(String)", "'Lyon'"),
        "fixed": ("FixedString(4)", "'FR'"),
        "map": ("Map(String, String)", "map('k', 'v')"),
        "doc": ("JSON", """'{"a": {"b": 7}}'"""),
        "day": ("Date", "'2026-09-21'"),
    }
    declared = ", ".join(f"{name} {type} NOT NULL" for name, (type, _) in columns.items())
    database.execute(
        f"CREATE TABLE t ({declared}, shout String MATERIALIZED upper(low))",
        f"INSERT INTO t VALUES ({', '.join(value for _, value in columns.values())})",
    )
    names = ["enum", "low", "fixed", "map.k", "doc.a.b", "day", "shout"]
    found = current(database, prediction="p.0", features={"categorical": names})
    assert found.errors.mae == 2.25
    assert [levels(found.data.fresh.rows, name)[0] for name in names] == [
        *("bike", "Lyon", "FR", "v", "7", "2026-09-21", "LYON")
    ]


@pytest.fixture
def over_http(database):
    """The engine behind as much of the HTTP interface as the client uses. Gives its port and the settings."""
    given = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            options = dict(parse_qsl(urlsplit(self.path).query))
            sql = (
                options.pop("query", "") + self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
            )
            given.append(options)
            try:
                user, password = b64decode(self.headers["Authorization"].split()[1]).decode().split(":")
                if password != "hunter2":
                    raise RuntimeError("Code: 516. DB::Exception: monitor: Authentication failed")
                with closing(chdb.connect(database.server.path)) as connection:
                    connection.query(f"USE {database.name}")
                    connection.query(f"SET readonly = {1 if user == 'strict' else 2}")
                    status, body = 200, connection.query(sql, "TabSeparated").bytes()
            except RuntimeError as error:
                status, body = 500, str(error).encode()
            self.send_response(status)
            if status != 200:
                self.send_header("X-ClickHouse-Exception-Code", body.split()[1].decode().rstrip("."))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        in_a_thread(server.serve_forever)
        yield server.server_port, given
        server.shutdown()


def test_over_http(database, over_http):
    port, given = over_http
    database.create("t", COLUMNS, [(RECENT, 5, 2)])
    url = f"clickhouse://monitor:hunter2@127.0.0.1:{port}/{database.name}"
    assert current(url, history="0s").errors.mae == 3
    assert given[-1].items() >= {"join_use_nulls": "1", "max_execution_time": "60"}.items()
    with pytest.raises(EvaluationError, match="check the table's name"):
        evaluate(url, table="nothing")
    with pytest.raises(EvaluationError, match="check the user and the password") as caught:
        evaluate(url.replace("hunter2", "hunter3"))
    assert "hunter3" not in str(caught.value)
    with pytest.raises(EvaluationError, match="give the user `readonly = 2`"):
        evaluate(url.replace("monitor", "strict"))
    with pytest.raises(EvaluationError, match="read over HTTP"):
        evaluate(url.replace("clickhouse", "clickhouse+native"))
