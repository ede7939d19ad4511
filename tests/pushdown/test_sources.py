"""Repeated ids, labels tables, every kind of reference, and history, above `max_rows`."""

import numpy as np
import pandas as pd
import pytest

from pushdown.comparison import MAX_ROWS, assert_same, deliveries, pushed_down
from regression_exporter import limits
from regression_exporter.monitor import Monitor, RowBudget
from source.databases import only
from source.models import NOW, ago, model

LABELS = {"table": "outcomes", "key": "id", "actual": "y", "timestamp": "at"}


@pytest.fixture(params=[limits.RANKED_ROWS, 0], ids=["all ranked", "repeats ranked alone"])
def both_rankings(request, monkeypatch):
    monkeypatch.setattr(limits, "RANKED_ROWS", request.param)


def test_the_latest_of_a_repeated_id_wins(database, both_rankings):
    frame = deliveries().assign(version=lambda rows: rows.id % 2, part=lambda rows: rows.id % 3)
    frame["id"] = (frame.id % 100).astype(str).where(frame.id % 10 > 0)
    database.load("t", frame)
    (result,) = pushed_down(database, id="id", segments=["city"]).results
    assert (result.current.rows, result.current.counts.duplicate) == (150, 450)
    pushed_down(database, id=["id", "part"], version="version")


def test_repeats_at_one_instant(database, both_rankings):
    frame = deliveries().assign(id=lambda rows: rows.id % 150, ts=ago(minutes=5).replace(tzinfo=None))
    frame.loc[::7, "y"], frame.loc[::5, "y"] = np.nan, 20.0
    database.load("t", frame)
    pushed_down(database, id="id", segments=["city"])


def test_a_superseded_outlier_leaves_no_trace(database, both_rankings):
    frame = deliveries()
    frame[["p", "y"]] = 1e9 + frame[["p", "y"]] / 1000
    frame.loc[0, ["id", "y"]] = 1, 0.0
    database.load("t", frame)
    assert pushed_down(database, id="id").result().current.errors.max_error < 1


def with_outcomes(database):
    frame = deliveries(900, hours=3)
    first = frame[frame.id % 5 > 0].assign(at=lambda rows: rows.ts + pd.Timedelta(minutes=10))
    corrected = first[::3].assign(y=lambda rows: rows.y + 1, at=lambda rows: rows.ts + pd.Timedelta(hours=1))
    database.load(
        "t",
        pd.concat([frame, frame[::9].assign(p=0.0, ts=frame.ts + pd.Timedelta(seconds=1))]).drop(columns="y"),
    )
    database.load("outcomes", pd.concat([first, corrected])[["id", "y", "at"]], index="id")


def test_labels_in_their_own_table(database):
    with_outcomes(database)
    result = pushed_down(database, id="id", labels=LABELS, label_delay="20m", segments=["city"]).result()
    assert result.current.counts.label_coverage == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize("as_known", [False, True])
def test_history(database, as_known):
    with_outcomes(database)
    keys = {"id": "id", "labels": LABELS, "reference": {"start": ago(hours=3), "end": ago(hours=2)}}
    instants = [ago(minutes=90), NOW]
    pushed, loaded = (
        list(Monitor(model(database, **keys, max_rows=most)).evaluate_each(instants, as_known=as_known))
        for most in (MAX_ROWS, 10_000)
    )
    for ours, theirs in zip(pushed, loaded, strict=True):
        assert_same(ours, theirs)


@pytest.mark.parametrize(
    "reference",
    [
        {"start": ago(hours=3), "end": ago(hours=1)},
        {"start": ago(hours=3), "end": ago(hours=1), "version": "1"},
        {"offset": "1h", "length": "90m"},
        {"table": "held_out"},
        {"query": "SELECT * FROM t WHERE x > 0"},
        {"prediction": "other"},
        {"version": "1"},
    ],
    ids=lambda reference: "-".join(reference),
)
def test_large_references(database, reference):
    frame = deliveries(900, hours=3).assign(
        other=lambda rows: rows.p + rows.x, version=lambda rows: rows.id % 2
    )
    database.load("t", frame.assign(id=frame.id // 3))
    database.load("held_out", deliveries(seed=1).drop(columns=["ts", "id"]))
    keys = {"id": "id", "version": "version", "segments": ["city"], "features": {"numeric": ["x"]}}
    for result in pushed_down(database, reference=reference, **keys).results:
        assert len(result.reference.data.quality.rows) == MAX_ROWS < result.reference.rows


@only("duckdb")
def test_a_reference_file_and_an_absent_version(database, tmp_path):
    database.load("t", deliveries().assign(version="new"))
    deliveries(seed=1).to_parquet(tmp_path / "held_out.parquet")
    assert (
        pushed_down(database, reference={"file": str(tmp_path / "held_out.parquet")}).result().reference.rows
        == 600
    )
    assert pushed_down(database, version="version", reference={"version": "old"}).result().reference.rows == 0


@only("sqlite")
def test_a_large_fixed_reference_is_summed_once_and_leaves_the_pace_alone(database, monkeypatch):
    monkeypatch.setattr("regression_exporter.source.references._ALWAYS_CHECKED", 800)
    database.load("t", deliveries(900, hours=30))
    keys = {"reference": {"start": ago(hours=30), "end": ago(hours=2)}, "max_rows": MAX_ROWS}
    with Monitor(model(database, **keys)) as monitor:
        first = (evaluation := monitor.evaluate(NOW)).result()
        assert (first.sampled_ratio, first.reference.rows, evaluation.cost.pushed_down) == (1, 840, False)
        assert monitor.evaluate(NOW).result().reference is first.reference


@only("sqlite")
def test_a_model_that_finds_the_shared_budget_spent(database):
    database.load("t", deliveries())
    with Monitor(model(database), RowBudget(100)) as monitor:
        evaluation = monitor.evaluate(NOW)
        assert evaluation.result().current.rows == 600
        assert evaluation.cost.pushed_down
