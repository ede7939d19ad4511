"""One bad time costs one row, and rows whose time changed form are counted."""

from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest

from regression_exporter.data.periods import NO_TIME, Period
from regression_exporter.data.timestamps import to_instants
from regression_exporter.errors import EvaluationError
from regression_exporter.monitor import Monitor
from regression_exporter.source.databases import Snapshot
from source.databases import only
from source.models import BOTH_WAYS, COLUMNS, NOW, RECENT, ago, current, evaluate, model, relation_of
from source.test_convert import convert
from source.test_keys import plan
from support.processes import in_a_thread

LAST_HOUR = [ago(minutes=minute) for minute in range(60, 0, -2)]
LONG_AGO = [ago(days=day, minutes=20) for day in range(400, 2, -2)]


def iso(time):
    return f"{time:%F %T}"


def seconds(time):
    return int(time.timestamp())


def milliseconds(time):
    return seconds(time) * 1000


def fill(database, type, values, table="t"):
    database.create(table, COLUMNS | {"ts": type}, [(value, 1, 1) for value in values], index="ts")


def counts(database, **keys):
    found = current(database, **keys)
    assert found.data.fresh.unreadable_times == found.counts.unreadable_time
    return found.rows, found.counts.unreadable_time


JUNK = [
    "n/a",
    "",
    "2026-09-21 25:61:00",
    "2026-09-21 14:30:00 soon",
    "2026-09-21 24:00:00",
    "now",
    "0000-00-00",
]


@BOTH_WAYS
@pytest.mark.parametrize(
    ("store", "keys"),
    [
        (iso, {}),
        (lambda time: str(seconds(time)), {}),
        ("{:%d/%m/%Y %H:%M}".format, {"timestamp_format": "%d/%m/%Y %H:%M"}),
    ],
    ids=["iso", "epoch", "pattern"],
)
def test_bad_times_cost_their_own_rows(database, store, keys, max_rows):
    fill(database, "text", [*JUNK * 4, "31/02/2026 10:00", *map(store, LAST_HOUR), *JUNK])
    found = evaluate(database, max_rows=max_rows, **keys)
    assert (found.result().current.rows, found.freshness.newest_row) == (30, LAST_HOUR[-1])
    assert found.result().current.counts.unreadable_time >= 25


@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [
        (
            "auto",
            [
                "2024-02-29",
                "2000-02-29 23:59",
                "2026-09-01T10:00Z",
                "2026-09-01 10:00:00 UTC",
                "2026-09-01t10:00:00z",
                "2026-09-01 10:00+02",
                "2026-09-01 10:00:00.123456789-0330",
                "2026-09-01 10:00:00  ",
                "2026-08-31T10:00:00.123456Z",
                "2026-04-30 10:00:00 +02:00",
            ],
            [
                "2026-02-29",
                "1900-02-29",
                "2026-04-31 10:00:00",
                "2026-01-01 10:00:60",
                "2026-13-01",
                "9999-12-31",
            ],
        ),
        (
            "%d/%m/%Y",
            ["29/02/2024", "1/9/2026", "31/12/2026"],
            ["29/02/2026", "31/06/2026", "01/09/2026 x", "0/1/2026"],
        ),
        ("%Y%m%d", ["20240229", "20261231"], ["20260229", "20261301", "20260932"]),
        (
            "%d %b %y %I:%M %p",
            ["31 Aug 26 12:30 AM"],
            ["31 Sep 26 12:30 AM", "01 Sep 26 13:30 PM", "01 Foo 26 01:30 PM"],
        ),
    ],
    ids=["iso", "days first", "packed", "words"],
)
def test_the_database_reads_the_times_that_the_exporter_does(database, pattern, good, bad):
    fill(database, "text", good * 2 + bad)
    with relation_of(database, timestamp_format=pattern) as relation:
        instants = to_instants(pa.array(good + bad), "ts", relation.model)
        assert (instants != NO_TIME).tolist() == [True] * len(good) + [False] * len(bad)
        assert relation.count([Period(ago(days=60_000), ago(days=-60_000))], 100) == 2 * len(good)


@only("sqlite", "postgresql", "duckdb")
def test_offsets_in_a_pattern(database):
    fill(database, "text", ["21/09/2026 16:30+0200", "21/09/2026 16:30+02:00", "21/09/2026 14:30+9900"])
    assert current(database, timestamp_format="%d/%m/%Y %H:%M%z").rows == 2


OTHER_FORMS = {
    "slashes": ("text", iso, "{:%Y/%m/%d %T}".format),
    "day first": ("text", iso, "{:%d/%m/%Y %T}".format),
    "american": ("text", iso, "{:%m/%d/%Y, %I:%M:%S %p}".format),
    "mail": ("text", iso, "{:%a, %d %b %Y %T GMT}".format),
    "text to epoch": ("text", iso, lambda time: str(milliseconds(time))),
    "epoch to text": ("text", lambda time: str(seconds(time)), iso),
    "finer": ("bigint", seconds, milliseconds),
    "coarser": ("bigint", milliseconds, seconds),
}


@BOTH_WAYS
@pytest.mark.parametrize("change", OTHER_FORMS)
def test_rows_in_a_new_form_are_counted(database, change, max_rows):
    type, usual, other = OTHER_FORMS[change]
    fill(database, type, [*map(usual, LONG_AGO + LAST_HOUR), *map(other, [ago(hours=5), *LAST_HOUR[::3]])])
    assert counts(database, query="SELECT * FROM t", max_rows=max_rows) == (30, 10)


@pytest.mark.parametrize("change", OTHER_FORMS)
def test_an_old_import_in_another_form_is_not_counted(database, change):
    type, usual, other = OTHER_FORMS[change]
    fill(database, type, [*map(other, LONG_AGO), *map(usual, LAST_HOUR)])
    assert counts(database, query="SELECT * FROM t") == (30, 0)


@only("sqlite")
@pytest.mark.parametrize("type", ["", "integer", "timestamp"])
@pytest.mark.parametrize(("usual", "other"), [(iso, seconds), (seconds, iso), (seconds, lambda time: "n/a")])
def test_a_column_of_both_text_and_numbers(database, type, usual, other):
    fill(database, type, [*map(other, LAST_HOUR[::3]), *map(usual, LAST_HOUR)])
    assert counts(database) == (30, 10)


def test_a_named_unit_counts_the_others_but_not_its_own_early_times(database):
    fill(
        database,
        "bigint",
        [-(10**12), 5, *map(milliseconds, LAST_HOUR), seconds(RECENT), seconds(ago(days=9))],
    )
    assert counts(database, query="SELECT * FROM t", timestamp_format="epoch_ms") == (30, 1)


@BOTH_WAYS
@pytest.mark.parametrize(("type", "store", "blank"), [("text", iso, ""), ("bigint", seconds, 0)])
def test_a_value_that_shows_no_time_belongs_where_it_is_stored(database, type, store, blank, max_rows):
    values = [*[blank] * 100, *map(store, LONG_AGO + LAST_HOUR[:20]), *[blank] * 10]
    database.create(
        "t", COLUMNS | {"ts": type, "n": "bigint"}, [(ts, 1, 1, n) for n, ts in enumerate(values, 1)]
    )
    assert counts(database, query="SELECT * FROM t", max_rows=max_rows) == (20, 110)
    assert counts(database, query="SELECT * FROM t", id="n", max_rows=max_rows) == (20, 10)
    if database.family == "mysql":
        database.execute("ALTER TABLE t MODIFY n bigint AUTO_INCREMENT PRIMARY KEY")
    if database.family not in ("trino", "clickhouse"):  # whose rows have no order
        assert counts(database, max_rows=max_rows) == (20, 10)


@BOTH_WAYS
def test_strays_count_against_their_own_version(database, max_rows):
    rows = [(iso(time), 1, 1, version) for time in LAST_HOUR for version in ("a", "A")]
    rows += [(f"{RECENT:%Y/%m/%d %T}", 1, 1, version) for version in ("a", "a", "new")]
    database.create("t", COLUMNS | {"ts": "text", "v": "text"}, rows)
    results = evaluate(database, version="v", max_rows=max_rows).results
    assert {one.version: one.current.counts.unreadable_time for one in results} == {"a": 3, "A": 1}


def test_strays_are_counted_in_an_empty_window_in_history_and_in_a_reference_period(database):
    fill(
        database, "text", [*map(iso, LONG_AGO), f"{ago(hours=2):%Y/%m/%d %T}", *[f"{RECENT:%Y/%m/%d %T}"] * 2]
    )
    with Monitor(
        model(database, reference={"start": ago(days=9), "end": ago(hours=2, seconds=-1)})
    ) as monitor:
        steps = [step.result() for step in monitor.evaluate_each([ago(hours=hours) for hours in (2, 1, 0)])]
    assert [(step.current.rows, step.current.counts.unreadable_time) for step in steps] == [
        (0, 0),
        (0, 1),
        (0, 2),
    ]
    assert steps[-1].reference.counts.unreadable_time == 1


@only("sqlite", "postgresql", "mysql")
@pytest.mark.parametrize(("type", "store"), [("text", iso), ("bigint", seconds)])
def test_strays_are_found_through_the_index(database, type, store):
    fill(database, type, [store(ago(hours=n)) for n in range(20_000)] + ["0"])
    with relation_of(database) as relation:
        query = relation.table.source.select().where(relation.time_column.strays([Period(ago(hours=1), NOW)]))
    steps = " ".join(plan(database, relation, query, "t"))
    sign = {
        "sqlite": "MULTI-INDEX OR",
        "mysql": "'range', 't_index', 't_index'",
        "postgresql": "Bitmap Index Scan",
    }
    assert sign[database.family] in steps


@only("postgresql", "mysql", "duckdb")
def test_a_native_column_costs_no_query(database, monkeypatch):
    fill(database, "timestamp", LAST_HOUR)
    asked, batches = [], Snapshot.batches
    monkeypatch.setattr(Snapshot, "batches", lambda self, query: asked.append(query) or batches(self, query))
    with Monitor(model(database), background=in_a_thread) as monitor:
        monitor.evaluate(NOW)
    assert len(asked) == 3  # the count, the fingerprints and the rows


@pytest.mark.parametrize(("type", "store"), [("text", iso), ("bigint", seconds)])
def test_a_tidy_column_costs_one_query(database, monkeypatch, type, store):
    fill(database, type, map(store, LAST_HOUR))
    asked, batches = [], Snapshot.batches
    monkeypatch.setattr(Snapshot, "batches", lambda self, query: asked.append(query) or batches(self, query))
    evaluate(database, history="0s")
    assert len(asked) == 4  # a sample, a look for other forms, the count and the rows


@BOTH_WAYS
@pytest.mark.parametrize(
    ("type", "store", "bad"),
    [
        ("text", iso, ["", None, "n/a"]),
        ("bigint", seconds, [0, None, -1]),
        ("timestamp", iso, [None, None, "9999-12-31"]),
    ],
    ids=["text", "epoch", "native"],
)
def test_a_reference_table_keeps_its_other_times(database, type, store, bad, max_rows):
    fill(database, "timestamp", [RECENT])
    fill(database, type, [*bad, *map(store, LAST_HOUR)], "held")
    found = evaluate(database, reference={"table": "held"}, max_rows=max_rows).result().reference
    assert (found.rows, found.counts.unreadable_time) == (30, 3)
    assert found.data.fresh.rows.time is not None


@only("sqlite")
def test_a_reference_file_keeps_its_other_times(database, tmp_path):
    fill(database, "timestamp", [RECENT])
    (tmp_path / "held.csv").write_text(
        "ts,p,y\n" + "".join(f"{ts},1,1\n" for ts in ["", "n/a", *map(iso, LAST_HOUR)])
    )
    found = evaluate(database, reference={"file": tmp_path / "held.csv"}).result().reference
    assert (len(found.data.fresh.rows.time), found.counts.unreadable_time) == (30, 2)


@pytest.mark.parametrize(
    "values",
    [
        [None, RECENT, RECENT],
        [datetime.max.replace(tzinfo=UTC), RECENT, RECENT],
        [float("nan"), RECENT.timestamp(), RECENT.timestamp()],
        [0, seconds(RECENT), milliseconds(RECENT)],
        ["2026-02-30", RECENT.isoformat(), str(seconds(RECENT))],
    ],
    ids=["null", "placeholder", "nan", "units", "text"],
)
def test_a_frame_loses_only_its_bad_row(values):
    rows = convert(values, timestamp="x", timezone="Europe/Paris")
    assert (rows.time.tolist(), rows.untimed) == ([seconds(RECENT) * 10**6] * 2, 1)


def test_a_frame_with_few_times_keeps_every_row():
    rows = convert([None, "", iso(RECENT)], timestamp="x")
    assert (len(rows), rows.time) == (3, None)


def test_a_label_with_a_bad_time_loses_to_any_other(database):
    database.create(
        "t", {"id": "bigint", "ts": "timestamp", "p": "double"}, [(1, RECENT, 10), (2, RECENT, 10)]
    )
    labels = [(1, 11, iso(RECENT - timedelta(minutes=1))), (1, 99, "2026-09-21 25:61:00"), (2, 11, "n/a")]
    database.create("l", {"k": "bigint", "y": "double", "at": "text"}, labels)
    errors = current(
        database, id="id", labels={"table": "l", "key": "k", "actual": "y", "timestamp": "at"}
    ).errors
    assert (errors.rows, errors.mae) == (2, 1)


NO_EPOCHS = [
    ("double", 2461313.9167, "Julian days"),
    ("double", 46295.4167, "spreadsheet"),
    ("bigint", 202609, '"%Y%m"'),
    ("bigint", 2026092114, '"%Y%m%d%H"'),
    ("bigint", 202609211430, '"%Y%m%d%H%M"'),
    ("text", "20260921143000", '"%Y%m%d%H%M%S"'),
    ("bigint", 639255978000000000, "ticks"),
    ("text", "21.09.2026", "'99.99.9999', which is not ISO 8601"),
]


@pytest.mark.parametrize(("type", "value", "name"), NO_EPOCHS, ids=[str(case[1]) for case in NO_EPOCHS])
def test_what_is_no_epoch_is_refused_by_name_and_not_shown(database, type, value, name):
    fill(database, type, [value] * 3)
    for read in (lambda: evaluate(database), lambda: convert([value] * 3, timestamp="x")):
        with pytest.raises(EvaluationError, match=name) as caught:
            read()
        assert str(value)[:5] not in str(caught.value)


def test_steps_order_a_frame_but_are_in_no_window(database):
    assert convert([0, 1], timestamp="x").time.tolist() == [0, 10**6]
    fill(database, "bigint", [0, 1])
    with pytest.raises(EvaluationError, match="no time from 1973 on"):
        evaluate(database)
