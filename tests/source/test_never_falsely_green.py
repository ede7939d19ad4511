"""Rows and references that could make a broken model look well, in memory and summed by the database."""

import math

import numpy as np
import pandas as pd
import pytest

from regression_exporter import limits
from regression_exporter.monitor import Monitor
from source.databases import only
from source.models import NOW, ago, evaluate, model
from support.processes import in_a_thread

BOTH_WAYS = pytest.mark.parametrize("max_rows", [10**6, 700], ids=["memory", "pushdown"])
BEFORE = {"start": ago(hours=4), "end": ago(hours=1)}
KEYS = {"min_rows": 30, "min_cell_rows": 5, "features": {"numeric": ["x"]}}


def healthy(per_hour=900, hours=4):
    random, size = np.random.default_rng(0), per_hour * hours
    age = (np.arange(size)[::-1] + 0.5) / per_hour
    y = random.normal(30, 5, size)
    rows = pd.DataFrame(
        {
            "id": np.arange(size),
            "ts": (NOW.replace(tzinfo=None) - pd.to_timedelta(age, "h")).floor("us"),
            "p": y + random.normal(0, 1, size),
            "y": y,
            "x": random.normal(size=size),
            "v": np.resize(["a", "b"], size),
        }
    )
    return rows, age < 1


def judged(database, rows, **keys):
    database.load("t", rows)
    return evaluate(database, **KEYS | keys)


def reason(evaluation):
    [finding] = evaluation.verdict.findings
    assert (evaluation.verdict.state, finding.finding) == ("unknown", "no_verdict")
    return finding.cause


@BOTH_WAYS
def test_a_wild_label_in_the_reference_hides_no_fault(database, max_rows):
    rows, now = healthy()
    rows.loc[[5, 1000], "y"] = 9_999_999
    rows.loc[now, "p"] += 3 * (rows.p - rows.y)
    limited = {"thresholds": {name: {"relative": 1.25} for name in ("mae", "rmse", "wape")}}
    result = judged(database, rows, reference=BEFORE, segments=["v"], max_rows=max_rows, **limited).result()
    assert result.reference.errors.mae > 1000 and result.quality["mae"].threshold < 1.1
    assert [one.degraded for one in (*result.quality.values(), *result.segments["v"].values())] == [True] * 5


@only("sqlite")
@pytest.mark.parametrize(
    ("reference", "rows_left"),
    [
        ({"start": ago(hours=4), "end": ago(minutes=30)}, 2700),
        ({"start": ago(hours=4), "end": ago(hours=-5)}, 2700),
        ({"offset": "15m", "length": "2h"}, 1125),
    ],
)
@BOTH_WAYS
def test_a_reference_period_loses_its_overlap(database, reference, rows_left, max_rows):
    rows, now = healthy()
    rows.loc[now, "p"] += 20
    result = judged(database, rows, reference=reference, max_rows=max_rows).result()
    assert (result.reference.rows, result.quality["mae"].degraded) == (rows_left, True)
    assert result.reference.errors.mae < 0.9


@only("sqlite")
def test_a_past_window_inside_the_reference_is_cut_out_of_it(database):
    database.load("t", healthy()[0])
    whole = {"start": ago(hours=4), "end": NOW}
    assert evaluate(database, ago(hours=1), reference=whole).result().reference.rows == 2700
    assert reason(evaluate(database, reference={"start": ago(hours=1), "end": NOW})) == "empty_reference"


@BOTH_WAYS
def test_a_held_out_table_that_reaches_into_the_window_gives_numbers_but_no_verdict(database, max_rows):
    evaluation = judged(database, healthy()[0], reference={"table": "t"}, segments=["v"], max_rows=max_rows)
    result = evaluation.result()
    assert reason(evaluation) == result.unavailable["drift"] == "reference_overlaps"
    assert result.reference.errors.mae > 0 and result.drift["x"].score >= 0
    verdicts = [
        result.quality["mae"].degraded,
        result.drift["x"].detected,
        *result.drift["x"].jumped.values(),
    ]
    assert {*verdicts, *(segment.degraded for segment in result.segments["v"].values())} == {None}


SIMULTANEOUS = pytest.mark.parametrize(
    "keys",
    [{"reference": {"prediction": "old"}}, {"reference": {"version": "a"}, "version": "v"}],
    ids=["shadow", "ab"],
)


@only("sqlite")
@SIMULTANEOUS
def test_a_reference_of_the_same_time_waives_no_guard_and_vouches_for_no_feature(database, keys):
    rows = healthy()[0].assign(old=lambda rows: rows.p)
    well = judged(database, rows, **keys)
    assert well.verdict.state == "good"
    assert {one.drift["x"].detected for one in well.results if one.drift} == {None}
    database.execute("UPDATE t SET y = NULL WHERE id % 20 > 3")
    assert reason(evaluate(database, **KEYS, **keys, thresholds={"mae": 2})) == "labels_immature"


@only("sqlite")
@pytest.mark.parametrize("actual", ["y", None])
def test_the_only_live_version_is_not_left_unwatched_for_being_the_reference(database, actual):
    keys = {"version": "v", "reference": {"version": "a"}, "actual": actual}
    assert reason(judged(database, healthy()[0].assign(v="a"), **keys)) == "own_reference"


@BOTH_WAYS
@pytest.mark.parametrize(
    "keys", [{"reference": BEFORE}, {"thresholds": {"mae": 2}}], ids=["reference", "limit"]
)
def test_a_placeholder_id_withholds_a_clean_verdict_and_rows_logged_twice_do_not(database, keys, max_rows):
    rows, now = healthy()
    database.load("twice", pd.concat([rows, rows]))
    assert (
        evaluate(database, **KEYS, table="twice", id="id", max_rows=max_rows, **keys).verdict.state == "good"
    )
    rows.loc[now & (rows.id % 3 == 0), "id"] = -1
    assert reason(judged(database, rows, id="id", max_rows=max_rows, **keys)) == "rows_dropped"


@only("sqlite")
@pytest.mark.parametrize(
    ("copied", "keys"),
    [
        (lambda rows: rows.p, {"thresholds": {"mae": 2}}),
        (lambda rows: rows.p.astype("f4"), {"thresholds": {"mae": 2}}),
        (lambda rows: rows.p.round(1), {"reference": BEFORE}),
        (lambda rows: rows.p.where(rows.id % 2 == 0, rows.y), {"reference": BEFORE}),
    ],
    ids=["exact", "float32", "rounded", "half"],
)
def test_copied_labels_give_no_clean_verdict_on_the_model_its_segments_or_its_intervals(
    database, copied, keys
):
    rows, now = healthy()
    rows = rows.assign(y=rows.y.mask(now, copied(rows).astype(float)), low=rows.p - 2, high=rows.p + 2)
    interval = {"lower": "low", "upper": "high", "coverage": 0.9}
    evaluation = judged(database, rows, segments=["v"], prediction_interval=interval, **keys)
    result = evaluation.result()
    assert reason(evaluation) == result.unavailable["interval"] == "errors_too_small"
    assert {result.interval.degraded, *(one.degraded for one in result.segments["v"].values())} == {None}
    assert result.degraded_segments == {"v": None}


@only("sqlite")
def test_one_column_without_a_verdict_has_a_reason(database):
    rows, now = healthy()
    evaluation = judged(database, rows.assign(x=rows.x.where(now)), reference=BEFORE)
    assert reason(evaluation) == "empty_reference"
    assert "It is missing for x." in evaluation.verdict.findings[0].text


@BOTH_WAYS
def test_versions_past_the_limit_are_pooled_and_tiny_ones_publish_only_counts(
    database, max_rows, monkeypatch
):
    monkeypatch.setattr(limits, "CENSUS_VERSIONS", 40)
    rows, _ = healthy(hours=1)
    rows.loc[:59, "v"] = [f"dev{number:02}" for number in range(60)]
    keys = {"version": "v", "champion": "dev35", "thresholds": {"mae": 2}, "max_rows": max_rows}
    evaluation = judged(database, rows, id="id", **keys)
    sizes = {result.version: result.current.rows for result in evaluation.results}
    assert (len(sizes), sum(sizes.values()), sizes["(other)"], sizes["dev35"]) == (31, 900, 32, 1)
    pooled = rows[~rows.v.isin(sizes)]
    assert evaluation.result(version="(other)").current.errors.mae == pytest.approx(
        (pooled.p - pooled.y).abs().mean()
    )
    assert evaluation.verdict.state == "good"
    tiny = evaluation.published.result(version="dev35")
    assert tiny.current.errors.rows == 1
    assert all(
        map(
            math.isnan,
            (tiny.current.errors.mae, tiny.current.errors.median_absolute_error, tiny.challenge or math.nan),
        )
    )


@pytest.mark.parametrize("kind", ["period", "table", "file"])
def test_a_small_fixed_reference_is_checked_at_every_refresh(database, tmp_path, kind):
    rows, now = healthy(100)
    database.load("t", rows)
    database.load("held", rows[~now])
    rows[~now].to_csv(file := tmp_path / "held.csv", index=False)
    reference = {"period": BEFORE, "table": {"table": "held"}, "file": {"file": file}}[kind]
    with Monitor(model(database, reference=reference), background=in_a_thread) as monitor:
        first = monitor.evaluate(NOW).result().reference
        assert monitor.evaluate(NOW).result().reference is first
        database.execute("UPDATE t SET y = p + 2", "UPDATE held SET y = p + 2")
        rows[~now].assign(y=rows.p + 2).to_csv(file, index=False)
        assert monitor.evaluate(NOW).result().reference.errors.mae == pytest.approx(2)
