import math

import pytest

from regression_exporter.monitor import Monitor
from source.databases import only
from source.models import COLUMNS, NOW, RECENT, ago, current, evaluate, model

PREDICTIONS = {"id": "bigint", "ts": "timestamp", "p": "double"}
OUTCOMES = {"k": "bigint", "y": "double", "at": "timestamp"}
LABELS = {"table": "l", "key": "k", "actual": "y", "timestamp": "at"}


def test_unlabelled_rows_count_but_are_not_scored(database):
    pairs = zip([12, 18, 33, 40, 50, 60], [10, 20, 30, None, None, None], strict=True)
    database.create("t", COLUMNS, [(RECENT, p, y) for p, y in pairs])
    found = current(database)
    assert (found.rows, found.counts.label_coverage) == (6, 0.5)
    assert found.errors.mae == pytest.approx(7 / 3)


def test_the_latest_label_wins(database):
    database.create("t", PREDICTIONS, [(id, RECENT, 10) for id in range(1, 7)])
    labels = [(1, 110, ago(minutes=9)), (1, 500, None), *((id, 11, ago(minutes=5)) for id in range(1, 6))]
    database.create("l", OUTCOMES, labels)
    found = current(database, id="id", labels=LABELS)
    assert (found.rows, found.errors.rows, found.errors.mae, found.counts.duplicate) == (6, 5, 1, 0)


@pytest.mark.parametrize("timestamp", ["at", None])
def test_tied_labels_do_not_depend_on_their_order(database, timestamp):
    database.create("t", PREDICTIONS, [(1, RECENT, 0), (2, RECENT, 0)])
    database.create(
        "l", OUTCOMES, [(k, y, NOW) for k, y in [(1, 3), (1, None), (1, 7), (2, 7), (2, 3), (2, None)]]
    )
    found = current(database, id="id", labels=LABELS | {"timestamp": timestamp})
    assert (found.errors.rows, found.errors.mae) == (2, 7)


def test_text_label_times_are_compared_as_instants(database):
    database.create("t", PREDICTIONS, [(1, RECENT, 10)])
    labels = [(1, 99, "2026-09-21T16:00:00+02:00"), (1, 11, "2026-09-21 14:30:00")]
    database.create("l", OUTCOMES | {"at": "text"}, labels)
    assert current(database, id="id", labels=LABELS).errors.mae == 1


@pytest.mark.parametrize(
    ("id_type", "key_type"), [("bigint", "bigint"), ("bigint", "text"), ("decimal(20)", "bigint")]
)
def test_long_ids_join_exactly(database, id_type, key_type):
    ids = [2**53 + step for step in range(4)]
    database.create("t", PREDICTIONS | {"id": id_type}, [(id, RECENT, id % 10) for id in ids])
    database.create("l", OUTCOMES | {"k": key_type}, [(id, id % 10 + 1, NOW) for id in ids])
    found = current(database, id="id", labels=LABELS)
    assert (found.errors.rows, found.errors.mae, found.errors.max_error) == (4, 1, 1)


def test_a_uuid_joins_with_its_text(database):
    id = "123e4567-e89b-12d3-a456-426614174000"
    database.create("t", PREDICTIONS | {"id": "uuid"}, [(id, RECENT, 10)])
    database.create("l", OUTCOMES | {"k": "text"}, [(id, 12, NOW)])
    assert current(database, id="id", labels=LABELS).errors.mae == 2


def test_composite_keys_and_a_query(database):
    database.create("t", PREDICTIONS | {"part": "text"}, [(1, RECENT, 10, "23"), (12, RECENT, 20, "3")])
    database.create(
        "l", {"a": "text", "b": "bigint", "p": "double"}, [("23", 1, 11), ("3", 12, 21), ("3", 1, 99)]
    )
    labels = {"query": "SELECT * FROM l", "key": ["b", "a"], "actual": "p"}
    found = current(database, id=["id", "part"], labels=labels)
    assert (found.errors.rows, found.errors.mae) == (2, 1)


def test_a_retried_request_counts_once(database):
    rows = [
        (ago(minutes=9), 50, 10, 1),
        (ago(minutes=8), 11, 10, 1),
        (RECENT, 11, 10, None),
        (RECENT, 11, 10, None),
    ]
    database.create("t", COLUMNS | {"id": "bigint"}, rows)
    found = current(database, id="id")
    assert (found.rows, found.counts.duplicate, found.errors.mae) == (3, 1, 1)


def test_versions_share_their_labels(database):
    rows = [(id, RECENT, p, version) for id in (1, 2, 3) for version, p in (("v1", 11), ("v2", 12))]
    database.create("t", PREDICTIONS | {"v": "text"}, rows)
    database.create("l", OUTCOMES, [(id, 10, NOW) for id in (1, 2, 3)])
    results = evaluate(database, id="id", version="v", labels=LABELS).results
    assert [(r.version, r.current.errors.rows, r.current.errors.mae) for r in results] == [
        ("v1", 3, 1),
        ("v2", 3, 2),
    ]


def test_quality_is_of_the_delayed_window_and_the_gap_is_not_read(database):
    gap = [(ago(days=1, minutes=minute), 0, 100, "v1") for minute in range(500)]
    database.create(
        "t", COLUMNS | {"v": "text"}, [(ago(days=3, minutes=5), 12, 10, "v1"), *gap, (RECENT, 7, None, "v2")]
    )
    with Monitor(model(database, label_delay="3d", version="v")) as monitor:
        evaluation = monitor.evaluate(NOW)
    old, new = evaluation.results
    assert evaluation.cost.rows_read < 50
    assert (old.version, old.current.rows, old.current.errors.mae) == ("v1", 0, 2)
    assert (new.version, new.current.rows, new.current.counts.rows) == ("v2", 1, 0)


@only("sqlite")
def test_late_labels_without_a_delay_give_no_verdict(database):
    database.create("t", COLUMNS, [(RECENT, 10, None)] * 9 + [(RECENT, 10, 10)])
    result = evaluate(database, thresholds={"mae": 1}).result()
    assert result.unavailable["quality"] is not None


def test_history_as_known_sees_each_label_from_when_it_was_recorded(database):
    database.create("t", PREDICTIONS, [(1, ago(minutes=30), 10), (2, ago(minutes=30), 10)])
    database.create("l", OUTCOMES, [(1, 110, ago(minutes=20)), (1, 11, ago(minutes=10))])
    instants = [ago(minutes=minutes) for minutes in (25, 20, 15, 10, 5)]
    database.insert("t", [(3, ago(hours=3), 10), (4, ago(hours=3), 10)])
    database.insert("l", [(3, 110, ago(minutes=20)), (3, 11, ago(minutes=10))])
    reference = {"start": ago(hours=4), "end": ago(hours=2)}
    with Monitor(model(database, id="id", labels=LABELS, reference=reference)) as monitor:
        then = list(monitor.evaluate_each(instants, as_known=True))
        assert [step.result().current.errors.mae for step in monitor.evaluate_each(instants)] == [1] * 5
    expected = pytest.approx([math.nan, math.nan, 100, 100, 1], nan_ok=True)
    assert [step.result().current.errors.mae for step in then] == expected
    assert [step.result().reference.errors.mae for step in then] == expected
    assert [(step.result().current.rows, step.result().current.counts.duplicate) for step in then] == [
        (2, 0)
    ] * 5
    assert [step.freshness.newest_labelled_row for step in then] == [None, None, *[ago(minutes=30)] * 3]
