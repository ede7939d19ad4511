from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from regression_exporter.data.periods import Period, from_micros
from regression_exporter.errors import EvaluationError
from regression_exporter.monitor import Monitor
from source.databases import only
from source.models import COLUMNS, NOW, ago, current, evaluate, model, relation_of
from support.processes import in_a_thread

PARIS = ZoneInfo("Europe/Paris")
# Just outside the hour before NOW, its first instant, its last second, and just outside again.
EDGES = [ago(hours=1, seconds=1), ago(hours=1), ago(seconds=1), NOW]
STORED = {
    "naive": ("timestamp", {}, lambda time: time),
    "instant": ("instant", {"timezone": "Asia/Tokyo"}, lambda time: time.isoformat()),
    "local": ("timestamp", {"timezone": "Europe/Paris"}, lambda time: time.astimezone(PARIS)),
    "seconds": ("integer", {}, lambda time: int(time.timestamp())),
    "float seconds": ("double", {}, lambda time: time.timestamp()),
    "milliseconds": ("bigint", {}, lambda time: int(time.timestamp()) * 10**3),
    "named unit": ("bigint", {"timestamp_format": "epoch_us"}, lambda time: int(time.timestamp()) * 10**6),
    "nanoseconds": ("bigint", {}, lambda time: int(time.timestamp()) * 10**9),
    "seconds as text": ("text", {}, lambda time: str(int(time.timestamp()))),
    "offset": ("text", {}, lambda time: time.astimezone(ZoneInfo("America/St_Johns")).isoformat()),
    "short offset": ("text", {}, lambda time: f"{time.astimezone(PARIS):%F %T.%f%z}"),
    "local text": ("text", {"timezone": "Europe/Paris"}, lambda time: f"{time.astimezone(PARIS):%F %T}"),
    "pattern": ("text", {"timestamp_format": "%d/%m/%Y %H:%M:%S"}, lambda time: f"{time:%d/%m/%Y %T}"),
    "digits": ("bigint", {"timestamp_format": "%Y%m%d%H%M%S"}, lambda time: int(f"{time:%Y%m%d%H%M%S}")),
}


def times(summary):
    return [from_micros(micros) for micros in summary.data.fresh.rows.time]


@pytest.mark.parametrize("form", STORED)
def test_windows_are_half_open(database, form):
    type, keys, store = STORED[form]
    if (form, database.family) == ("instant", "mysql"):
        store = STORED["naive"][2]
    database.create("t", COLUMNS | {"ts": type}, [(store(time), 1, 1) for time in EDGES] + [(None, 1, 1)])
    with Monitor(model(database, **keys), background=in_a_thread) as monitor:
        assert times(monitor.evaluate(NOW).result().current) == EDGES[1:3]
        database.execute("UPDATE t SET y = 3")
        assert monitor.evaluate(NOW).result().current.errors.mae == 2
        assert monitor.evaluate(NOW + timedelta(days=400)).freshness.newest_row == NOW
    with relation_of(database, **keys) as relation:
        assert relation.count([Period(ago(hours=1), NOW)], 10) == 2


@only("sqlite")
def test_an_integer_column_may_hold_fractions(database):
    start = ago(hours=1).timestamp()
    database.create("t", COLUMNS | {"ts": "integer"}, [(start - 1, 1, 1)] * 30 + [(start + 0.75, 1, 1)])
    assert current(database, NOW + timedelta(seconds=0.5)).rows == 1


def test_an_epoch_in_milliseconds(database):
    database.create("t", COLUMNS | {"ts": "bigint"}, [(1790000000000, 1, 1)])
    assert evaluate(database).freshness.newest_row == datetime(2026, 9, 21, 14, 13, 20, tzinfo=UTC)


@pytest.mark.parametrize(("zone", "naive"), [("UTC", "10:00:00"), ("Asia/Tokyo", "19:00:00")])
def test_spellings_of_one_instant(database, zone, naive):
    spellings = ["2026-09-21T12:00:00+02:00", f"2026-09-21 {naive}", "2026-09-21T10:00:00Z"]
    spellings += ["2026-09-20T23:00:00-11:00", "2026-09-22 00:00:00+14"]
    database.create("t", COLUMNS | {"ts": "text"}, [(text, 1, 1) for text in spellings])
    instant = datetime(2026, 9, 21, 10, tzinfo=UTC)
    assert times(current(database, instant + timedelta(seconds=1), timezone=zone)) == [instant] * 5


def test_the_newest_text_is_not_the_last_in_the_alphabet(database):
    rows = [("2026-09-02T01:00:00+05:00", 1, 1), ("2026-09-01 22:00:00", 1, None)]
    database.create("t", COLUMNS | {"ts": "text"}, rows)
    found = evaluate(database)
    assert [found.freshness.newest_row.hour, found.freshness.newest_labelled_row.hour] == [22, 20]


@pytest.mark.parametrize("type", ["timestamp", "text"])
@pytest.mark.parametrize(
    "change", [datetime(2026, 3, 29, 1, tzinfo=UTC), datetime(2026, 10, 25, 1, tzinfo=UTC)]
)
def test_each_row_counts_once_across_a_change_of_clocks(database, type, change):
    instants = [change + timedelta(minutes=20 * step) for step in range(-6, 6)]
    walls = [time.astimezone(PARIS) for time in instants] + [change + timedelta(minutes=90)]  # 02:30
    database.create("t", COLUMNS | {"ts": type}, [(wall, n, 0) for n, wall in enumerate(walls)])
    seen = []
    with Monitor(model(database, timezone="Europe/Paris", windows=["40m"])) as monitor:
        for step in range(-2, 4):
            found = monitor.evaluate(change + timedelta(minutes=40 * step)).result().current
            seen += found.data.fresh.rows.numbers["p"].tolist()
            if step == -2:
                assert times(found) == instants[:2]
    assert sorted(seen) == list(range(13))
    assert times(found) == instants[-2:]


def test_a_date_is_its_local_midnight(database):
    database.create("t", COLUMNS | {"ts": "date"}, [(date(2026, 9, day), day, 0) for day in (20, 21, 22)])
    found = current(database, windows=["24h"], timezone="Europe/Paris")
    assert times(found) == [datetime(2026, 9, 20, 22, tzinfo=UTC)]


@only("postgresql", "mysql")
def test_the_servers_own_zone_plays_no_part(database):
    database.create("t", COLUMNS | {"ts": "instant"})
    offset = "+00" * (database.family == "postgresql")
    database.insert("t", [(f"{time:%F %T}{offset}", 1, 1) for time in EDGES])
    if database.family == "postgresql":
        database.execute(f"ALTER DATABASE {database.name} SET timezone = 'Asia/Tokyo'")
        database.insert("t", [("infinity", 1, 1), ("-infinity", 1, 1)])
    else:
        database.execute("SET GLOBAL time_zone = '+09:00'")
    try:
        assert times(current(database)) == EDGES[1:3]
        assert evaluate(database, ago(days=1)).freshness.newest_row is None
    finally:
        database.execute("SET GLOBAL time_zone = SYSTEM" if database.family == "mysql" else "SELECT 1")


@pytest.mark.parametrize(
    ("type", "values"),
    [("text", ["01/09/2026"]), ("integer", [20260901]), ("bigint", [1790000000, 1790000000000])],
)
def test_an_ambiguous_time_is_refused(database, type, values):
    database.create("t", COLUMNS | {"ts": type}, [(value, 1, 1) for value in values])
    with pytest.raises(EvaluationError, match=r"column 'ts' holds .*`timestamp_format`"):
        evaluate(database)


@pytest.mark.parametrize("type", ["timestamp", "text"])
def test_an_empty_table_gives_the_default_version(database, type):
    database.create("t", COLUMNS | {"ts": type, "v": "text"})
    found = evaluate(database, version="v", window_end="newest_row")
    assert (found.result().version, found.result().current.rows, found.freshness.newest_row) == (
        "default",
        0,
        None,
    )


def test_a_batch_model_keeps_its_last_batch(database):
    batches = [(ago(days=13), 19, 10), (ago(days=6), 12, 10), (ago(days=6), 12, None), (NOW, 15, 10)]
    database.create("t", COLUMNS, batches)
    found = evaluate(database, window_end="newest_row")
    assert (found.result().current.rows, found.result().current.errors.mae) == (2, 2)
    assert found.freshness.newest_row == ago(days=6)


def test_the_newest_rows_are_found_beyond_the_windows(database):
    database.create(
        "t", COLUMNS, [(ago(days=500), 1, 1), (ago(days=400), 1, 1), (ago(days=9), 1, None), (NOW, 1, 1)]
    )
    found = evaluate(database)
    assert (found.freshness.newest_row, found.freshness.newest_labelled_row) == (ago(days=9), ago(days=400))


def test_the_newest_label_is_remembered_once_it_is_too_far_back_to_search(database, monkeypatch):
    monkeypatch.setattr("regression_exporter.source.newest._MOST_ROWS_SEARCHED", 2)
    database.create("t", COLUMNS, [(ago(days=9), 1, 1), *((ago(days=days), 1, None) for days in range(1, 9))])
    assert evaluate(database).freshness.newest_labelled_row is None
    with Monitor(model(database)) as monitor:
        assert [monitor.evaluate(at).freshness.newest_labelled_row for at in (ago(days=7), NOW)] == [
            ago(days=9)
        ] * 2


@only("sqlite", "postgresql", "mysql")
@pytest.mark.parametrize("form", ["local", "milliseconds", "float seconds", "offset"])
def test_the_filter_uses_an_index(database, form):
    type, keys, store = STORED[form]
    database.create(
        "t", COLUMNS | {"ts": type}, [(store(ago(hours=n)), 1, 1) for n in range(3000)], index="ts"
    )
    with relation_of(database, **keys) as relation:
        sql = relation.driver.sql(relation.joined(Period(ago(hours=2), NOW), relation.names).source.element)
        assert relation.table.indexes() == [("ts",)]
    analyze, explain, sign = {
        "sqlite": ("ANALYZE t", "EXPLAIN QUERY PLAN", "USING INDEX t_index (ts>? AND ts<?)"),
        "mysql": ("ANALYZE TABLE t", "EXPLAIN FORMAT=JSON", '"key": "t_index"'),
        "postgresql": ("ANALYZE t", "EXPLAIN", "Index Cond"),
    }[database.family]
    with closing(database.connect()) as connection, closing(connection.cursor()) as cursor:
        if database.family == "sqlite":
            connection.create_function("parsed_seconds", 2, max)
        if database.family == "postgresql":
            cursor.adbc_statement.set_options(**{"adbc.postgresql.use_copy": "false"})
        cursor.execute(analyze)
        cursor.execute(f"{explain} {sql}")
        assert sign in str(cursor.fetchall()).replace('"index_name"', '"key"')  # as MySQL 9 calls it
