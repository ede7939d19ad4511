"""From a URL and a table to right numbers, with no edit."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
import sqlalchemy as sa
from sqlalchemy.dialects import registry

from advice.tables import SQLITE, Drafted, advice, forecasts, mae, now, orders
from regression_exporter.advice import arrivals, sampling
from regression_exporter.advice.init import survey
from source.databases import only
from support.command import once
from support.oracle import CASES, oracle


@SQLITE
@pytest.mark.parametrize("name", CASES)
def test_each_oracle_case_needs_no_edit(database, name, tmp_path):
    case = oracle(name)
    database.load("t", case.rows)
    drafted = Drafted(tmp_path, database.url, "t")
    model, metrics = drafted.model, once(drafted.path)
    assert set(model.features.numeric) >= set(case.features["numeric"])
    assert set(model.features.categorical) >= set(case.features["categorical"])
    assert model.label_delay == timedelta(0)
    week = case.rows[case.rows.ts > case.rows.ts.max() - pd.Timedelta("7D")]
    assert metrics("mae", window="7d") == pytest.approx(mae(week))
    period = {edge: getattr(model.reference, edge).replace(tzinfo=None) for edge in ("start", "end")}
    assert metrics("reference_mae") == pytest.approx(mae(case.between(period)))
    assert period["end"] <= week.ts.min()
    assert metrics("quality_degraded") in (0, 1)
    assert str(case.rows.ts.max().date()) in drafted.comments


def test_a_live_table_with_late_labels(database, tmp_path):
    rows = orders(days=19, per_day=150, delay="60h")
    database.load("orders", rows, index="created_at")
    drafted = Drafted(tmp_path, database.url, "orders")
    model = drafted.model
    assert (model.name, model.timestamp, model.id) == ("orders", "created_at", ("order_id",))
    assert (model.features.numeric, model.features.categorical) == (("distance_km",), ("city",))
    assert (model.windows, model.window_end, model.label_delay) == (("24h",), "now", timedelta(days=3))
    assert model.expect_every == timedelta(hours=1)
    assert model.reference.end - model.reference.start >= timedelta(days=14)
    assert once(drafted.path)("label_coverage_ratio") == 1
    assert advice(drafted.path) == []


def test_labels_in_another_table(database, tmp_path):
    rows = orders(days=3, delay="5h")
    labels = rows.dropna().rename(columns={"actual": "took", "created_at": "seen_at"})
    database.load("orders", rows.drop(columns="actual"), index="created_at")
    database.load("outcomes", labels[["order_id", "took", "seen_at"]], index="order_id")
    drafted = Drafted(tmp_path, database.url, "orders", "--labels", "outcomes")
    found = drafted.model.labels
    assert (found.key, found.actual, found.timestamp) == (("order_id",), "took", "seen_at")
    assert drafted.model.label_delay == timedelta(hours=6)
    assert once(drafted.path)("label_coverage_ratio", window="24h") == 1


@SQLITE
@pytest.mark.parametrize(("every", "window"), [("1D", "24h"), ("7D", "7d")])
def test_batches(database, tmp_path, every, window):
    rows = forecasts(now(), every=every).drop(columns="target_day")
    database.load("t", rows, index="run_at")
    drafted = Drafted(tmp_path, database.url, "t", "--actual", "sold")
    model, metrics = drafted.model, once(drafted.path)
    assert (model.timestamp, model.window_end, model.windows) == ("run_at", "newest_row", (window,))
    assert (model.segments, model.id, model.expect_every) == (("horizon",), (), pd.Timedelta(every))
    assert metrics("mae") == pytest.approx(
        mae(rows[rows.run_at == rows.run_at.unique()[-5]], "forecast", "sold")
    )
    assert advice(drafted.path) == []


@SQLITE
def test_nights_and_weekends_are_neither_batches_nor_outages(database, tmp_path):
    rows = orders(days=30, per_day=480)
    clock = rows.created_at.dt
    database.load("t", rows[(clock.day_of_week < 5) & clock.hour.between(9, 16)], index="created_at")
    model = Drafted(tmp_path, database.url, "t").model
    assert (model.window_end, model.windows, model.expect_every) == ("now", ("7d",), timedelta(days=3))


@SQLITE
@pytest.mark.parametrize(("unlabelled_days", "earliest"), [(0, "2026-06-13"), (40, "2026-07-16")])
def test_the_reference_is_the_earliest_period_with_rows_and_labels(
    database, tmp_path, unlabelled_days, earliest
):
    rows = orders("2026-09-21", days=100, per_day=100)
    database.load("t", rows.assign(actual=rows.actual.where(rows.order_id >= 100 * unlabelled_days)))
    start = Drafted(tmp_path, database.url, "t").model.reference.start
    assert earliest <= str(start.date()) <= (earliest if not unlabelled_days else "2026-08-10")

    database.execute("UPDATE t SET created_at = '1970-01-01' WHERE order_id = 0")
    assert once(Drafted(tmp_path, database.url, "t").path)("reference_scored_rows") > 2000


@SQLITE
def test_a_table_of_two_hours(database, tmp_path):
    rows = orders(days=2 / 24, per_day=12_000)
    database.load("t", rows.assign(actual=rows.actual.where(rows.order_id % 2 == 0)))
    drafted = Drafted(tmp_path, database.url, "t")
    assert (drafted.model.windows, drafted.model.reference) == (("1h", "24h"), None)
    assert (drafted.model.label_delay, drafted.model.min_label_coverage) == (timedelta(0), 0.4)
    assert "no rows yet from before the window" in drafted.comments
    assert once(drafted.path)("scored_rows", window="24h") == 500


@SQLITE
def test_no_label_yet_and_rows_ahead_are_pointed_out(database, tmp_path):
    database.load("t", orders(now() + pd.Timedelta("3h"), days=2).assign(actual=np.nan))
    comments = Drafted(tmp_path, database.url, "t").comments
    assert "No sampled row has a label" in comments
    assert "3 h in the future" in comments


@SQLITE
def test_any_other_dialect(database, tmp_path):
    registry.register("other", "sqlalchemy.dialects.sqlite.pysqlite", "dialect")
    database.load("t", orders(days=5, delay="40h"))
    drafted = Drafted(tmp_path, f"other:///{database.path}", "t")
    assert once(drafted.path)("label_coverage_ratio", window="24h") == 1


@only("postgresql")
@pytest.mark.parametrize("indexed", [True, False])
def test_a_large_table_is_never_scanned(database, tmp_path, monkeypatch, indexed):
    for module in (sampling, arrivals, survey):
        monkeypatch.setattr(module, "SMALL_TABLE", 200)
    database.execute(
        "CREATE TABLE t AS SELECT now() - n * interval '20 s' AS ts, random() AS prediction, "
        "CASE WHEN n > 2 * 4320 THEN random() END AS actual FROM generate_series(200000, 1, -1) n",
        *["CREATE INDEX ON t (ts)"] * indexed,
        "ANALYZE t",
    )
    counted = []
    close = survey.Snapshot.close

    def count_and_close(snapshot):
        read = "SELECT seq_tup_read + coalesce(idx_tup_fetch, 0) FROM pg_stat_xact_user_tables"
        counted.append(snapshot.fetch(sa.text(read))[0][0].as_py())
        close(snapshot)

    monkeypatch.setattr(survey.Snapshot, "close", count_and_close)
    drafted = Drafted(tmp_path, database.url, "t")
    assert 1000 < counted[0] < 20_000
    assert (drafted.model.table, drafted.model.window_end) == ("t", "now")
    assert drafted.model.label_delay == timedelta(days=2 * indexed)
    assert ("Add an index" in drafted.comments) != indexed
