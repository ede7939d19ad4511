"""What only Trino needs: the shared suites cover the rest."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pushdown.comparison import deliveries, pushed_down
from regression_exporter.errors import EvaluationError
from regression_exporter.monitor import Monitor
from source.databases import only
from source.models import COLUMNS, NOW, RECENT, current, evaluate, model
from source.test_timestamps import EDGES, STORED, times
from support.processes import eventually

pytestmark = only("trino")
ENDLESS = """SELECT TIMESTAMP '2026-09-21 14:30:00' AS ts, a AS p, b AS y
FROM UNNEST(sequence(1, 9999)) AS x (a), UNNEST(sequence(1, 9999)) AS y (b),
UNNEST(sequence(1, 9999)) AS z (c)
WHERE xxhash64(to_big_endian_64(a * b + c)) = X'00'"""


def running(database):
    ours = "source = 'regression-exporter' AND state NOT IN ('FINISHED', 'FAILED') AND query LIKE '%count(%'"
    return database.execute(f"SELECT query_id FROM system.runtime.queries WHERE {ours}")


@pytest.mark.parametrize("form", STORED)
def test_windows_are_half_open_both_ways(database, form):
    type, keys, store = STORED[form]
    if form == "instant":
        store = "{:%F %T} UTC".format
    database.create("t", COLUMNS | {"ts": type}, [(store(time), 1, 1) for time in EDGES] + [(None, 1, 1)])
    assert times(current(database, **keys)) == EDGES[1:3]
    assert current(database, max_rows=1, **keys).rows == 2


def test_both_nodes_work_on_parquet_files(database, tmp_path):
    for part in range(8):
        rows = deliveries(2000, seed=part).assign(id=lambda rows, part=part: rows.id * 8 + part)
        rows.to_parquet(tmp_path / f"{part}.parquet", coerce_timestamps="us")
    table, columns = f"hive.{database.name}.t", "id bigint, ts timestamp(6), p double, y double, city varchar"
    database.execute(
        f"CREATE SCHEMA hive.{database.name}",
        f"CREATE TABLE {table} ({columns}) "
        f"WITH (external_location = 'file://{tmp_path}', format = 'PARQUET')",
    )
    started = time.time()
    assert pushed_down(database, table=table, id="id", segments=["city"]).result().current.rows == 16_000
    busy = f"SELECT DISTINCT node_id FROM system.runtime.tasks WHERE to_unixtime(created) > {started}"
    assert len(database.execute(f"{busy} AND physical_input_bytes > 0")) == 2


def test_rows_and_maps_are_documents(database):
    database.execute(
        "CREATE TABLE t AS SELECT TIMESTAMP '2026-09-21 14:30:00' AS ts, "
        "CAST(ROW(5) AS ROW(eta double)) AS out, MAP(ARRAY['took'], ARRAY[2]) AS seen"
    )
    assert current(database, prediction="out.eta", actual="seen.took").errors.mae == 3


def test_a_query_that_writes_is_refused(database):
    database.create("t", COLUMNS, [(RECENT, 5, 2)])
    with pytest.raises(EvaluationError, match="single SELECT"):
        evaluate(database, query="DROP TABLE t")
    assert current(database).rows == 1


def test_a_password_is_not_sent_in_the_clear(database):
    with pytest.raises(EvaluationError, match="SSL") as caught:
        evaluate(database.url.replace("test@", "test:hunter2@"))
    assert "hunter2" not in str(caught.value)


def test_a_slow_query_times_out(database):
    with pytest.raises(EvaluationError, match=r"`query_timeout` \(3s\)"):
        evaluate(database, query=ENDLESS, query_timeout="3s")
    assert eventually(lambda: not running(database))


def test_cancel_stops_the_query(database):
    with Monitor(model(database, query=ENDLESS, query_timeout="5m")) as monitor, ThreadPoolExecutor() as pool:
        evaluation = pool.submit(monitor.evaluate, NOW)
        eventually(lambda: running(database))
        monitor.cancel()
        with pytest.raises(EvaluationError, match="refresh was cancelled"):
            evaluation.result()
    assert eventually(lambda: not running(database), 30)
