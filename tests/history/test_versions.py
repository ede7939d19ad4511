"""Versions that come and go: all together, the champion, who may page, and the challenger's alert."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error, root_mean_squared_error

from history.streams import DAY, HOUR, Stream, found, names
from regression_exporter import evaluate as evaluate_frames
from regression_exporter import to_prometheus
from regression_exporter.data.hourly import LEVEL, VERSIONS, HourlySums, hour_number
from regression_exporter.data.periods import Period
from regression_exporter.data.rows import Categories, Rows
from regression_exporter.stats.history.challengers import worse_than
from regression_exporter.stats.history.hours import Hours
from source.models import NOW, evaluate, model
from support.command import Metrics

KEYS = {"version": "v", "features": {"numeric": ["x"]}, "segments": None}
FRAME = {"prediction": "p", "actual": "y", "timestamp": "ts", "version": "v", "id": "id"}


def shadowed(size=900):
    """`old` has served for longer. `new` shadows its last half, and alone serves some more rows."""
    random = np.random.default_rng(1)
    minutes = np.linspace(59, 1, size)
    ts = (NOW.replace(tzinfo=None) - pd.to_timedelta(minutes, "min")).floor("s")
    old = pd.DataFrame({"id": np.arange(size), "ts": ts, "y": random.normal(30, 5, size), "v": "old"})
    old["p"] = old.y + random.normal(0, 1, size)
    shadow = old[size // 2 :].assign(
        v="new", p=lambda rows: rows.y + 3, ts=lambda rows: rows.ts + pd.Timedelta("1s")
    )
    own = pd.concat([shadow.assign(id=shadow.id + size), shadow.assign(id=shadow.id + 2 * size)])
    return pd.concat([old, shadow, own]), pd.concat([old, own])


def assert_counts_each_id_once(evaluation, counted):
    every = evaluation.result(version="(all)").current.errors
    assert every.rows == len(counted)
    assert every.mae == pytest.approx(mean_absolute_error(counted.y, counted.p))
    assert every.rmse == pytest.approx(root_mean_squared_error(counted.y, counted.p))
    assert [result.version for result in evaluation.results] == ["new", "old"]


@pytest.mark.parametrize("max_rows", [10**6, 300], ids=["memory", "pushdown"])
def test_all_versions_together_count_a_shared_id_as_the_champions(database, max_rows):
    rows, counted = shadowed()
    database.load("t", rows)
    keys = {"id": "id", "version": "v", "max_rows": max_rows, "min_rows": 30}
    assert_counts_each_id_once(evaluate(database, **keys), counted)
    other = rows[(rows.v == "new") | (rows.id < 450)]
    assert_counts_each_id_once(evaluate(database, champion="new", **keys), other)


def test_all_versions_together_have_measures_and_plots_but_no_verdict():
    rows, counted = shadowed()
    evaluation = evaluate_frames(rows, rows[:400], **FRAME, segments="v")
    assert_counts_each_id_once(evaluation, counted)
    metrics = Metrics(to_prometheus(evaluation))
    has = {name for name in metrics.samples if metrics.matching(name, model_version="(all)")}
    lacks = {name for name in metrics.samples if metrics.matching(name, model_version="new")} - has
    assert {"mae", "reference_mae", "drift_score", "segment_mae"} <= has and any(
        "plot_" in name for name in has
    )
    assert {
        "quality_degraded",
        "drift_detected",
        "segment_quality_degraded",
        "challenger_verdict",
        "finding",
    } <= lacks


def test_a_report_opens_on_the_version_that_is_wrong_or_else_on_all():
    rows, _ = shadowed()

    def opened(evaluation):
        return re.search(r">version (.*?)<", evaluation.to_html(sections="short"))[1]

    assert opened(evaluate_frames(rows, **FRAME, thresholds={"mae": 2})) == "new"
    healthy = evaluate_frames(rows.assign(p=rows.y + 1), **FRAME, thresholds={"mae": 2})
    assert (
        opened(healthy) == "(all)"
        and json.loads(healthy.to_json())["regression_exporter"]["version"] == "new"
    )
    assert "(all)" in healthy.to_html(version="(all)", sections="short", rows=False)


def test_weekly_retrains_raise_nothing_though_each_predicts_otherwise(tmp_path):
    stream = Stream(tmp_path, before=21, after=28, per_day=3_000)
    week = (stream.days // 7).astype(int)
    stream.rows["v"] = [f"w{number}" for number in week]
    error = 9 * (stream.rows.p - stream.rows.y) + np.where(week < 1, 3, 0.5 * (-1.0) ** week)
    stream.rows["y"] *= 2
    stream.rows["p"] = stream.rows.y + error
    assert stream.episodes(28 * DAY, step=12 * HOUR, **KEYS) == []


@pytest.mark.parametrize("delay", ["0s", "2h"])
def test_a_bad_release_is_one_page_which_ends_after_the_rollback(tmp_path, delay):
    stream = Stream(tmp_path, after=4)
    bad = stream.later & (stream.days < 0.5)
    stream.rows.loc[bad, "v"] = "v2"
    stream.scale_errors(bad, 3)
    [page] = stream.episodes(4 * DAY, step=HOUR, label_delay=delay, windows=["2d"], **KEYS)
    assert (names([page]), page.labels["model_version"]) == (["quality_degraded"], "v2")
    assert page.start < NOW + 5 * HOUR and page.end < NOW + 20 * HOUR
    later = stream.at(DAY, windows=["2d"], **KEYS)
    assert later.result(version="v2").quality["mae"].degraded and later.verdict.state == "good"
    assert later.verdict_of(version="v2").state == "bad"


def test_the_version_that_was_replaced_stands_in_until_the_new_one_has_labels(tmp_path):
    stream = Stream(tmp_path, after=5)
    stream.rows.loc[stream.later, "v"] = "v2"
    stream.scale_errors((stream.days > -4) & ~stream.later, 2)
    keys = KEYS | {"label_delay": "3d"}
    assert [(one.finding, one.model_version) for one in stream.at(2 * DAY, **keys).verdict.findings] == [
        ("quality_degraded", "v1")
    ]
    assert found(stream.at(3.5 * DAY, **keys)) == []


def rollout(stream, days):
    new = stream.random.random(len(stream.days)) < stream.days / days
    stream.rows.loc[new, "v"] = "v2"
    return new


@pytest.mark.parametrize("max_rows", [10**6, 500], ids=["memory", "pushdown"])
def test_the_champion_does_not_flip_during_a_rollout(tmp_path, max_rows):
    rollout(stream := Stream(tmp_path, after=4), days=4)
    for days in (0.5, 2, 3.9):
        evaluation = stream.at(days * DAY, max_rows=max_rows, **KEYS)
        assert [result.challenge and result.challenge.champion for result in evaluation.results] == [
            None,
            "v1",
        ]


def test_versions_are_compared_over_the_time_that_both_served(tmp_path):
    stream = Stream(tmp_path)
    stream.scale_errors((stream.days > -0.5) & ~stream.later, 1.6)  # a bad evening, before v2 came
    both = stream.later & (stream.days < 0.25)
    new = (stream.days >= 0.25) | (both & (stream.random.random(len(both)) < 0.5))
    stream.rows.loc[new, "v"] = "v2"
    challenge = stream.at(12 * HOUR, **KEYS).result(version="v2").challenge
    errors = (stream.rows.p - stream.rows.y).abs()
    assert challenge.verdict == "undecided"
    assert challenge.difference == pytest.approx(
        errors[both & new].mean() - errors[both & ~new].mean(), abs=0.02
    )
    stream.rows["v"] = np.where(stream.later, "v2", "v1")
    assert stream.at(12 * HOUR, **KEYS).result(version="v2").challenge.verdict is None


def test_a_canary_that_is_a_fifth_worse_notifies_once_within_days(tmp_path):
    stream = Stream(tmp_path, after=14)
    canary = stream.later & (stream.random.random(len(stream.days)) < 0.1)
    stream.rows.loc[canary, "v"] = "v2"
    stream.scale_errors(canary, 1.2)
    [episode] = stream.episodes(14 * DAY, step=6 * HOUR, thresholds={"mae": 2}, **KEYS)
    assert (names([episode]), episode.end) == (["challenger_worse"], None) and episode.start < NOW + 5 * DAY
    assert abs(episode.peak.finding.since - NOW) <= HOUR


def test_a_shadow_is_no_traffic_and_a_worse_one_is_one_alert(tmp_path):
    stream = Stream(tmp_path, after=6)
    stream.rows["id"] = np.arange(len(stream.rows))
    shadow = stream.rows[stream.days < 3].assign(v="v0", p=lambda rows: rows.y + 1.2 * (rows.p - rows.y))
    stream.rows = pd.concat([stream.rows, shadow, shadow.assign(v="twin", p=stream.rows.p)])
    episodes = stream.episodes(6 * DAY, step=6 * HOUR, id="id", champion="v1", thresholds={"mae": 2}, **KEYS)
    assert [(one.alert.kind.name, one.labels["model_version"]) for one in episodes] == [
        ("challenger_worse", "v0")
    ]
    assert episodes[0].end < NOW + 4 * DAY


def alarmed(seed, rows_an_hour, factor, days):
    """Whether any hourly look finds the canary worse. Errors have long tails, and good and bad days."""
    random, size = np.random.default_rng(seed), 24 * days
    scale = np.repeat(random.lognormal(0, 0.3, days), 24) * (1 + 0.5 * np.sin(np.arange(size) * np.pi / 12))
    hour = np.repeat(np.arange(size), random.poisson(rows_an_hour, size))
    canary = random.random(len(hour)) < 0.1
    errors = np.abs(random.standard_t(4, len(hour))) * scale[hour] * np.where(canary, factor, 1)
    cells = pd.DataFrame(
        {"absolute.n": 1.0, "absolute.sum": errors, "absolute.squares": errors**2, "rows": 1.0}
    )
    cells = cells.groupby([(hour_number(NOW) + hour) * 3_600_000_000, canary]).sum()
    time, codes = (cells.index.get_level_values(at).to_numpy(np.int64) for at in (0, 1))
    table = Rows(
        {name: cells[name].to_numpy() for name in cells}, {LEVEL: Categories(codes, ("a", "b"))}, time
    )
    sums = HourlySums(
        Period(NOW - 99 * DAY, NOW + size * HOUR),
        Rows({"rows": np.ones(size)}, time=np.unique(time)),
        {VERSIONS: table},
    )
    chosen = model("sqlite://", min_rows=30)
    with np.errstate(all="ignore"):
        return any(worse_than("a", "b", Hours(chosen, sums, NOW + at * HOUR)) for at in range(6, size + 1, 6))


@pytest.mark.parametrize("rows_an_hour", [40, 400])
def test_the_challengers_alert_holds_up_under_a_month_of_looks(rows_an_hour):
    assert np.mean([alarmed(seed, rows_an_hour, 1, days=30) for seed in range(60)]) <= 0.05
    assert np.mean([alarmed(seed, rows_an_hour, 1.2, days=7) for seed in range(20)]) >= 0.8


def test_a_new_version_beyond_a_limit_on_a_quantile_has_its_start(tmp_path):
    stream = Stream(tmp_path)
    stream.rows.loc[stream.later, "v"] = "v2"
    stream.scale_errors(stream.later, 3)
    [page, *_] = stream.at(2 * DAY, **KEYS, thresholds={"p95": 3}).verdict.findings
    assert (page.finding, page.model_version) == ("quality_degraded", "v2")
    assert abs(page.since - NOW) <= 3 * HOUR


def test_a_segment_that_no_versions_window_shows_as_degraded_blames_none(tmp_path):
    stream = Stream(tmp_path)
    stream.rows["v"] = stream.random.choice(["v1", "v2"], len(stream.rows))
    stream.scale_errors(stream.later & (stream.rows.city == "Lyon") & (stream.rows.v == "v2"), 4)
    verdict = stream.at(12 * HOUR, version="v", min_rows=200, thresholds={"mae": 5}).verdict
    assert [one.title for one in verdict.findings if one.finding == "segment_degraded"] == [
        "1 segment has degraded"
    ]
