"""The sample: uniform, repeatable and bounded, from few scans."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pushdown.comparison import deliveries, pushed_down
from regression_exporter.errors import EvaluationError
from regression_exporter.monitor import Monitor
from regression_exporter.source.databases import Snapshot
from regression_exporter.source.databases import database as families
from source.databases import only
from source.models import NOW, current, evaluate, model

SIZE = 1500
BOUND = 1.63 / math.sqrt(SIZE)  # on any share of the rows, 99 times in 100


def sample(database, **keys):
    return current(database, max_rows=SIZE, **keys).data.fresh.rows


def test_sequential_ids_and_periodic_values_are_sampled_evenly(database):
    frame = deliveries(12_000).assign(x=lambda rows: rows.id.astype(float), wide=lambda rows: rows.id * 2**32)
    frame["p"] = frame.y + np.sin(frame.id * 2 * np.pi / 8)  # the period of a sample of every eighth row
    database.load("t", frame)
    for id in ("id", "wide", None):
        rows = sample(database, id=id, features={"numeric": ["x"]}).numbers
        places = rows["x"].astype(int)
        assert len(set(places)) == SIZE
        assert stats.ks_2samp(places, frame.id).statistic < BOUND
        assert stats.ks_2samp(rows["p"] - rows["y"], frame.p - frame.y).statistic < BOUND
        for period in (2, 7, 8, 10, 24, 256):
            assert stats.chisquare(np.bincount(places % period, minlength=period)).pvalue > 1e-4
        # Neighbours are drawn independently: the gaps are geometric.
        assert np.mean(np.diff(np.sort(places)) == 1) == pytest.approx(1 / 8, abs=0.03)


def test_identical_rows_are_sampled_in_proportion(database):
    frame = deliveries(6000).assign(
        ts=lambda rows: rows.ts[0], p=lambda rows: (rows.id % 10 > 2) * 1.0, y=1.0
    )
    database.load("t", frame)
    predictions = sample(database).numbers["p"]
    assert SIZE * 0.95 < len(predictions) <= SIZE
    assert predictions.mean() == pytest.approx(0.7, abs=BOUND)


def test_the_sample_depends_on_neither_the_order_of_rows_nor_their_labels(database):
    frame = deliveries(3000)
    database.load("t", frame)
    database.load("shuffled", frame.sample(frac=1, random_state=0).assign(y=np.nan))
    for id in ("id", None):
        assert (
            sample(database, id=id).time.tolist() == sample(database, id=id, table="shuffled").time.tolist()
        )


def test_shadow_versions_are_compared_on_the_same_ids(database):
    database.load("t", deliveries(2000).assign(id=lambda rows: rows.id // 2, version=["new", "old"] * 1000))
    new, _ = evaluate(database, id="id", version="version", champion="old", max_rows=200).results
    assert (new.challenge.paired, new.challenge.rows) == (True, 200)


def test_the_version_may_be_part_of_the_id(database):
    database.load("t", deliveries(600).assign(id=lambda rows: rows.id // 2, version=["new", "old"] * 300))
    evaluation = evaluate(database, id=["id", "version"], version="version", max_rows=200, history="1d")
    assert [one.current.rows for one in (*evaluation.results, *evaluation.overall)] == [300, 300, 600]
    assert evaluation.history.period


@only("duckdb")
def test_neither_queries_nor_rows_sent_grow_with_the_window(database, monkeypatch):
    queries, batches = [], Snapshot.batches
    monkeypatch.setattr(
        Snapshot, "batches", lambda self, query: queries.append(query) or batches(self, query)
    )
    for size in (5_000, 500_000):
        rows = f"""SELECT i AS id, TIMESTAMP '2026-09-21 14:30:00' AS ts, i % 97 AS p, i % 89 AS y,
            i % 3 AS version, i % 5 AS a, i % 7 AS b FROM range({size}) AS numbers (i)"""
        keys = {"query": rows, "id": "id", "version": "version", "segments": ["a", "b"], "max_rows": 500}
        queries.clear()
        with Monitor(model(database, history="0s", **keys)) as monitor:
            evaluation = monitor.evaluate(NOW)
        assert sum(result.current.rows for result in evaluation.results) == size
        assert len(queries) == 9  # a count, three scans, three for all versions, and the two newest rows
        assert not any("order0" in str(query) for query in queries), "no id repeats, so none is ranked"
        assert evaluation.cost.rows_read < 4 * (500 + 100 + 60)


@only("sqlite")
def test_an_unknown_dialect_is_refused(database, monkeypatch):
    monkeypatch.delitem(families._DRIVERS, "sqlite")
    database.load("t", deliveries().assign(epoch=NOW.timestamp() - 1))
    with pytest.raises(EvaluationError, match="no known hash to sample them by; raise the limit"):
        evaluate(database, timestamp="epoch", max_rows=10)
    with pytest.raises(EvaluationError, match="needs 'ts' as a timestamp or a number"):
        evaluate(database, max_rows=10)


@pytest.mark.parametrize("copies", [1, 4000], ids=["distinct", "identical"])
def test_a_large_sample_is_cut_to_size_by_the_exporter(database, copies):
    frame = deliveries(4000)
    database.load("t", pd.concat([frame, frame.iloc[[7] * copies]]).drop(columns="id"))
    pushed_down(database, max_rows=2500)
