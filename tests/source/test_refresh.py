"""A refresh equals a cold evaluation, and reads only what changed."""

import random
from contextlib import closing
from datetime import timedelta

import adbc_driver_postgresql
import pytest

from regression_exporter.data.periods import Period
from regression_exporter.monitor import Monitor
from regression_exporter.source import history
from regression_exporter.source.cache import RowBudget, RowCaches
from regression_exporter.source.databases import Database
from regression_exporter.source.history import SumsKeeper, sum_hours
from regression_exporter.source.loader import Loader
from regression_exporter.source.windows import Span, Window
from source.databases import inserts, literal, only
from source.models import COLUMNS, NOW, RECENT, ago, contents, current, evaluate, model, relation_of
from support.processes import in_a_thread

USUAL = {"id": "id", "version": "v", "windows": ["10m", "1h"], "features": {"categorical": ["c"]}}
SHAPES = {
    "table": {"label_delay": "90m", "reference": {"offset": "30m", "length": "1h"}},
    "query": {"query": "SELECT * FROM t", "window_end": "newest_row", "timezone": "Europe/Lisbon"},
    "labels": {"labels": {"table": "l", "key": "k", "actual": "y", "timestamp": "ts"}, "timestamp": "epoch"},
}


class Writer:
    """Changes the tables at random. Values are few, so that a weak fingerprint would collide."""

    def __init__(self, database, seed):
        self.database, self.random, self.now, self.uncommitted = database, random.Random(seed), NOW, None
        columns = {"id": "bigint", "epoch": "double", **COLUMNS, "v": "text", "c": "text"}
        database.create("t", columns, [self.row() for _ in range(150)])
        database.create(
            "l", {"k": "bigint", "ts": "timestamp", "y": "double"}, [self.label() for _ in range(60)]
        )

    def time(self):
        return self.now - timedelta(minutes=self.random.randrange(-10, 170, 5))

    def number(self):
        return self.random.choice([None, 0.0, 1.0, 2.0])

    def category(self):
        return self.random.choice([None, "", "a", "A", "a ", "NULL"])

    def row(self):
        time, version = self.time(), self.random.choice(["v1", "v2"])
        return (
            self.random.randrange(80),
            time.timestamp(),
            time,
            self.number(),
            self.number(),
            version,
            self.category(),
        )

    def label(self):
        return self.random.randrange(80), self.time(), self.number()

    def step(self):
        one, time = self.random.randrange(80), self.time()
        changes = [
            *inserts("t", [self.row()]),
            *inserts("l", [self.label()]),
            f"UPDATE t SET p = {literal(self.number())} WHERE id = {one}",
            f"UPDATE t SET y = {literal(self.number())} WHERE id = {one}",
            f"UPDATE t SET c = {literal(self.category())} WHERE id = {one}",
            f"UPDATE t SET ts = {literal(time)}, epoch = {time.timestamp()} WHERE id = {one}",
            f"UPDATE t SET y = 2 - y WHERE ts = {literal(time)}",
            f"UPDATE l SET y = {literal(self.number())} WHERE k = {one}",
            f"UPDATE l SET ts = {literal(time)} WHERE k = {one}",
            f"UPDATE l SET k = {2 * one + 1} - k WHERE k IN ({one}, {one + 1})",
            f"DELETE FROM t WHERE id = {one}",
            f"DELETE FROM l WHERE k = {one}",
        ]
        self.commit()
        self.database.execute(*self.random.sample(changes, 4))
        # The first locks out readers, and the second has no transactions.
        if self.database.family not in ("duckdb", "clickhouse") and self.random.random() < 0.3:
            self.uncommitted = self.database.connect()
            self.send("BEGIN", *inserts("t", [self.row()]))
        self.now += timedelta(minutes=self.random.choice([0, 0, 0, 5, 5, 10, -15, 0.1, -0.1]))

    def send(self, *statements):
        with closing(self.uncommitted.cursor()) as cursor:
            for statement in statements:
                cursor.execute(statement)

    def commit(self):
        if self.uncommitted:
            self.send("COMMIT")
            self.uncommitted.close()
            self.uncommitted = None


@pytest.mark.parametrize("shape", SHAPES)
def test_every_refresh_equals_a_cold_evaluation(database, shape):
    writer, keys = Writer(database, seed=shape + database.family), USUAL | SHAPES[shape]
    with Monitor(model(database, **keys), background=in_a_thread) as monitor:
        for _ in range(15):
            writer.step()
            assert contents(monitor.evaluate(writer.now)) == contents(evaluate(database, writer.now, **keys))
    writer.commit()


@pytest.mark.parametrize("shape", SHAPES)
def test_history_equals_separate_evaluations(database, shape):
    Writer(database, seed=1)
    keys, instants = USUAL | SHAPES[shape], [ago(minutes=minutes) for minutes in (200, 130, 95, 70, 65, 0)]
    with Monitor(model(database, **keys)) as monitor:
        found = [contents(evaluation) for evaluation in monitor.evaluate_each(instants)]
    assert found == [contents(evaluate(database, at, **keys)) for at in instants]


def test_history_reads_each_row_once_and_holds_few(database):
    database.create("t", COLUMNS, [(ago(minutes=minute + 1), 1, 1) for minute in range(1200)])
    with Monitor(model(database, max_rows=150)) as monitor:
        steps = list(monitor.evaluate_each([ago(minutes=minute) for minute in range(1140, -1, -30)]))
        assert 1200 <= sum(step.cost.rows_read for step in steps) < 1600
    assert {(step.result().current.rows, step.result().sampled_ratio) for step in steps} == {(60, 1)}


@only("postgresql", "mysql", "duckdb")
@pytest.mark.parametrize("source", [{}, {"query": "SELECT * FROM t"}], ids=["table", "query"])
def test_a_refresh_moves_only_what_changed(database, source):
    database.create("t", COLUMNS, [(ago(seconds=n / 4), n, 0) for n in range(1, 14_401)])
    with Monitor(model(database, **source), background=in_a_thread) as monitor:
        cold = monitor.evaluate(NOW).cost.rows_read
        database.execute("UPDATE t SET y = 7 WHERE p = 5000", *inserts("t", [(NOW, 0, 0)]))
        warm = monitor.evaluate(NOW + timedelta(seconds=1))
        found = warm.result().current
        assert (found.rows, found.data.fresh.rows.numbers["y"].sum()) == (14_397, 7)
        assert warm.cost.rows_read < cold / 20


@only("postgresql", "mysql", "duckdb")
@pytest.mark.parametrize(
    "change",
    [
        "y = 3 - y",
        "p = y, y = 5",
        "p = NULLIF(p, 0)",
        "c = 'A'",
        "c = 'a '",
        "y = y + 4.440892098500626e-16",
    ],
)
def test_the_smallest_changes_are_noticed(database, change):
    database.create("t", COLUMNS | {"c": "text"}, [(RECENT, 0, 1, "a"), (RECENT, 6, 2, "a")])
    keys = {"query": "SELECT * FROM t", "features": {"categorical": ["c"]}}
    with Monitor(model(database, **keys), background=in_a_thread) as monitor:
        before = contents(monitor.evaluate(NOW))
        database.execute(f"UPDATE t SET {change}")
        assert before != contents(monitor.evaluate(NOW)) == contents(evaluate(database, **keys))


@only("postgresql")
@pytest.mark.parametrize(
    "change",
    [
        ["ALTER TYPE sky RENAME VALUE 'sun' TO 'clear'"],
        ["ALTER TABLE t DROP y", "ALTER TABLE t ADD y float8 DEFAULT 9"],
        ["TRUNCATE t", "INSERT INTO t VALUES ('2026-09-21 14:50', 1, 'sun', 9)"],
        ["UPDATE t SET y = 9", "VACUUM FULL FREEZE t"],
    ],
    ids=["enum", "column", "truncate", "vacuum"],
)
def test_changes_that_row_versions_could_hide(database, change):
    database.execute(
        "CREATE TYPE sky AS ENUM ('sun')",
        "CREATE TABLE t (ts timestamp, p float8, c sky, y float8) PARTITION BY RANGE (ts)",
        "CREATE TABLE rest PARTITION OF t DEFAULT",
        *inserts("t", [(RECENT, 1, "sun", 2)]),
    )
    with Monitor(model(database, segments=["c"]), background=in_a_thread) as monitor:
        before = contents(monitor.evaluate(NOW))
        database.execute(*change)
        assert before != contents(monitor.evaluate(NOW)) == contents(evaluate(database, segments=["c"]))


def test_each_period_of_a_window_is_cut_by_its_own_time_column(database):
    rows = [(RECENT, 1, 0, ago(days=-1)), (ago(days=2), 5, 0, RECENT)]
    database.create("t", COLUMNS | {"due": "timestamp"}, rows)
    settings, last_hour = model(database), Period(ago(hours=1), NOW)
    window = Window(fresh=Span("ts", last_hour), quality=Span("due", last_hour))
    with Database(database.url).snapshot() as snapshot:
        loaded = Loader(snapshot, settings, NOW, "cold").load(RowCaches(RowBudget(10)), window.spans)
    assert [dataset.rows.numbers["p"].tolist() for dataset in window.whole(loaded, None)] == [[1], [5]]


def test_only_the_hours_that_changed_are_summed_again(database, monkeypatch):
    database.create("t", COLUMNS, [(ago(minutes=10 * step + 5), 1, 1) for step in range(60)])
    keeper, summed = SumsKeeper(model(database, history="7d")), []
    keeper.renew(NOW, NOW)
    monkeypatch.setattr(history, "sum_hours", lambda *given: summed.append(given[1]) or sum_hours(*given))
    database.execute(
        f"UPDATE t SET p = 5 WHERE ts = {literal(ago(minutes=485))}",
        f"DELETE FROM t WHERE ts < {literal(ago(hours=9))}",
    )
    for hours in (2, 4):
        keeper.renew(NOW + timedelta(hours=hours), NOW)
    assert keeper.sums.numbers.numbers["p.sum"].tolist() == [10] + [6] * 8
    assert database.family in ("sqlite", "trino") or summed == [Period(ago(hours=10), ago(hours=8))]


@only("postgresql")
def test_the_catalogue_of_types_is_read_again_only_when_it_has_changed(database, monkeypatch):
    database.create("t", COLUMNS, [(RECENT, 5, 2)])
    current(database)
    database.execute("CREATE DOMAIN minutes AS float8", "ALTER TABLE t ALTER y TYPE minutes")
    connect, connected = adbc_driver_postgresql.connect, []
    monkeypatch.setattr(adbc_driver_postgresql, "connect", lambda url: connected.append(url) or connect(url))
    for _ in range(3):
        with relation_of(database) as relation:
            assert relation.kinds["y"] == "float"
    assert len(connected) == 1
