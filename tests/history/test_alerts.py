"""What notifies, how often, and with which start, on streams whose faults are known."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml

from history.streams import DAY, HOUR, Stream, found, names
from regression_exporter.advice.check import advise
from regression_exporter.config import Config
from regression_exporter.errors import EvaluationError
from regression_exporter.refresh import refresh_once
from regression_exporter.source import history
from source.models import NOW


def put(column, value, only=None):
    def fault(stream):
        rows, where = stream.rows, stream.later & (stream.rows.city == only if only else True)
        rows.loc[where, column] = value(rows[where]) if callable(value) else value

    return fault


def keep(wanted):
    def fault(stream):
        stream.rows = stream.rows[~stream.later | wanted(stream)]

    return fault


def stale(rows):
    return rows.groupby("city").p.transform("first")


# Each with its one finding, the hours within which it is found, and words from its text.
FAULTS = {
    "frozen": (put("x", 10.3), "feature_drift", 7, "x is stuck at one value"),
    "defaulted": (put("x", 0.0), "feature_drift", 2, "x is stuck at one value"),
    "null": (put("x", np.nan), "missing_or_unseen_values", 2, "x is missing in 100% of rows"),
    "unit": (put("x", lambda rows: rows.x * 1.6), "feature_drift", 2, "The mean of x is 16"),
    "renamed": (put("city", "LYON", "Lyon"), "missing_or_unseen_values", 5, "city has a new value in"),
    "collapsed": (put("city", "Nice"), "feature_drift", 3, "The commonest value of city has 100%"),
    "bias": (put("p", lambda rows: rows.p + 0.55), "errors_changed", 12, "too high"),
    "one city": (
        put("p", lambda rows: rows.p - 1.2, "Lyon"),
        "segment_degraded",
        24,
        "for city = Lyon are 1.",
    ),
    "halved": (keep(lambda s: s.random.random(len(s.days)) < 0.45), "traffic_dropped", 7, "rows in 24 h"),
    "stopped": (keep(lambda _: False), "traffic_dropped", 5, "had 0 rows in 24 h"),
    "a city stops": (keep(lambda s: s.rows.city != "Lyon"), "traffic_dropped", 7, "city = Lyon had 0 rows"),
    "a city's labels stop": (put("y", np.nan, "Lyon"), "traffic_dropped", 7, "city = Lyon has labels for 0%"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_found_within_hours_and_dated(tmp_path, name):
    fault, kind, hours, text = FAULTS[name]
    fault(stream := Stream(tmp_path))
    keys = {"min_label_coverage": 0.5}
    assert kind in found(stream.at(hours * HOUR, **keys))
    [finding] = [one for one in stream.at(30 * HOUR, **keys).verdict.findings if one.finding != "no_verdict"]
    assert finding.finding == kind and text in finding.text
    assert abs(finding.since - NOW) <= 3 * HOUR and "It began at 2026-09-21" in finding.text


@pytest.mark.parametrize("prediction", [30.0, stale], ids=["constant", "stale"])
def test_predictions_that_no_longer_follow_their_rows_page(tmp_path, prediction):
    put("p", prediction)(stream := Stream(tmp_path))
    assert found(stream.at(2 * HOUR))[0] == "quality_degraded"


def test_a_constant_prediction_is_found_without_labels(tmp_path):
    put("p", 30.0)(stream := Stream(tmp_path))
    assert found(stream.at(7 * HOUR, actual=None, segments=None)) == ["target_drift"]


@pytest.mark.parametrize(("before", "per_day"), [(8, 1_000), (14, 200), (60, 1_000), (21, 50_000)])
def test_a_healthy_stream_is_quiet(tmp_path, before, per_day):
    stream = Stream(tmp_path, before, after=6, per_day=per_day, weather=0.4, seed=before)
    assert stream.episodes(6 * DAY, first=0 * DAY, step=6 * HOUR) == []


def test_one_wild_row_warns_nobody(tmp_path):
    stream = Stream(tmp_path)
    stream.rows.loc[stream.later.argmax(), ["x", "p"]] = -9999, 150
    assert found(stream.at(3 * HOUR)) == []


def test_a_season_stays_visible_and_notifies_nobody(tmp_path):
    stream = Stream(tmp_path, before=80, after=10, weather=0.3)
    stream.rows["x"] += (stream.days + 80) / 30
    assert stream.episodes(10 * DAY, step=6 * HOUR) == []
    evaluation = stream.at(10 * DAY)
    assert evaluation.result().drift["x"].detected and evaluation.verdict.state == "good"
    assert any(one.title.startswith("Different from the reference") for one in evaluation.verdict.remarks)
    assert found(stream.at(10 * DAY, history="0s")) == ["feature_drift", "missing_or_unseen_values"]
    assert found(stream.at(10 * DAY, drift={"columns": {"x": {"test": "psi", "threshold": 0.2}}})) == [
        "feature_drift"
    ]


@pytest.mark.parametrize(("before", "per_day"), [(60, 5_000), (21, 50_000)])
def test_a_lasting_shift_notifies_once_and_becomes_the_usual(tmp_path, before, per_day):
    stream = Stream(tmp_path, before, after=12, per_day=per_day)
    put("x", lambda rows: rows.x + 0.5)(stream)
    [episode] = stream.episodes(12 * DAY, step=8 * HOUR)
    assert names([episode]) == ["feature_drift"] and episode.start < NOW + 9 * HOUR
    assert 7 * DAY <= episode.end - NOW <= 9 * DAY and "new usual" in episode.peak.finding.text


def test_a_column_with_no_test_does_not_drift(tmp_path):
    put("x", 0.0)(stream := Stream(tmp_path))
    assert found(stream.at(DAY, drift={"columns": {"x": {"test": "none"}}})) == []


@pytest.mark.parametrize("name", ["frozen", "null", "collapsed", "a city stops", "a city's labels stop"])
def test_what_is_broken_stays_one_alert_for_a_month(tmp_path, name):
    fault, kind, *_ = FAULTS[name]
    fault(stream := Stream(tmp_path, after=30, per_day=500))
    [episode] = stream.episodes(30 * DAY, step=DAY, min_label_coverage=0.5)
    assert (names([episode]), episode.end) == ([kind], None)
    assert abs(stream.at(30 * DAY, min_label_coverage=0.5).verdict.since - NOW) <= 3 * HOUR


@pytest.mark.parametrize("name", ["frozen", "null", "collapsed"])
def test_a_column_that_broke_before_the_history_began_is_still_found(tmp_path, name):
    fault, kind, *_ = FAULTS[name]
    fault(stream := Stream(tmp_path, before=20, after=40, per_day=200))
    [episode] = stream.episodes(40 * DAY, step=DAY, history="21d")
    assert (names([episode]), episode.end) == ([kind], None)


def test_a_canarys_frozen_feature_is_not_lost_among_the_other_rows(tmp_path):
    stream = Stream(tmp_path)
    stream.rows.loc[stream.later & (stream.random.random(len(stream.days)) < 0.05), ["v", "x"]] = "v2", 10.0
    assert found(stream.at(DAY, version="v")) == ["feature_drift"]


def test_a_centred_feature_in_another_unit_is_found(tmp_path):
    put("x", lambda rows: 10 + 2.2 * (rows.x - 10))(stream := Stream(tmp_path))
    [finding] = stream.at(7 * HOUR).verdict.findings
    assert (finding.finding, finding.cause, finding.since) == ("feature_drift", "standard deviation", NOW)


def test_halved_traffic_is_found_though_weekends_are_quieter_still(tmp_path):
    stream = Stream(tmp_path, after=7)
    share = np.where(stream.rows.ts.dt.day_of_week > 4, 0.4, 1) * np.where(stream.days > 2, 0.45, 1)
    stream.rows = stream.rows[stream.random.random(len(share)) < share]
    [episode] = stream.episodes(7 * DAY, first=-3 * DAY, step=3 * HOUR)
    assert names([episode]) == ["traffic_dropped"] and 2 * DAY < episode.start - NOW < 2.5 * DAY


def test_a_shop_is_quiet_over_a_change_of_the_clocks_and_remembers_a_city_over_the_weekend(tmp_path):
    stream = Stream(tmp_path, after=16, per_day=2_000)
    wall = stream.rows.ts + pd.to_timedelta(stream.later.astype(int), "h")
    gone = (stream.days > 3) & (stream.rows.city == "Lyon")
    stream.rows = stream.rows[wall.dt.hour.between(9, 16) & (wall.dt.day_of_week < 5) & ~gone]
    [episode] = stream.episodes(16 * DAY, step=3 * HOUR, windows=["7d"], reference=None)
    assert (names([episode]), episode.end) == (["traffic_dropped"], None) and episode.start > NOW + 3 * DAY


def test_a_batch_may_run_late_but_not_shrink(tmp_path):
    stream = Stream(tmp_path, after=8, per_day=300)
    day = np.floor(stream.days)
    stream.rows["ts"] = NOW.replace(tzinfo=None) + pd.to_timedelta(
        24 * day + 4 * (day == 1) - 2 * (day == 3), "h"
    )
    stream.rows = stream.rows[(day < 6) | (stream.random.random(len(day)) < 0.4)]
    [episode] = stream.episodes(
        7 * DAY, step=HOUR, window_end="newest_row", windows=["2d"], expect_every="1d"
    )
    assert (names([episode]), episode.peak.finding.since) == (["traffic_dropped"], NOW + 6 * DAY)


def test_rows_that_are_loaded_a_few_hours_late_are_no_drop(tmp_path):
    stream = Stream(tmp_path, after=0)
    assert found(stream.at(3 * HOUR)) == [] and found(stream.at(12 * HOUR, expect_every="1d")) == []
    assert "`expect_every`" in stream.at(12 * HOUR).verdict.findings[0].text


def test_an_ignored_holiday_notifies_nobody(tmp_path):
    keep(lambda s: (s.days > 1) | (s.random.random(len(s.days)) < 0.3))(stream := Stream(tmp_path))
    assert stream.episodes(3 * DAY, step=4 * HOUR, ignore=[{"start": NOW, "end": NOW + DAY}]) == []
    assert found(stream.at(DAY)) == ["traffic_dropped"]


def test_a_floor_near_the_healthy_value_holds_no_page_after_the_fix(tmp_path):
    stream = Stream(tmp_path, after=4)
    stream.scale_errors(stream.later & (stream.days < 1), 3)
    page = stream.episodes(4 * DAY, reference=None, thresholds={"r2": 0.9})[-1]
    assert names([page]) == ["quality_degraded"] and page.end < NOW + 2.2 * DAY


def test_a_page_is_dated_before_the_version_that_took_the_fault_over(tmp_path):
    stream = Stream(tmp_path, after=6)
    stream.rows["v"] = [f"d{day:.0f}" for day in np.floor(stream.days)]
    stream.scale_errors(stream.days > 0.5, 2)
    assert abs(stream.at(5.5 * DAY, version="v").verdict.since - NOW - 12 * HOUR) <= HOUR


def test_the_reference_judges_when_summing_fails(tmp_path, monkeypatch):
    def fail(*_):
        raise EvaluationError("no room to sort")

    monkeypatch.setattr(history, "sum_hours", fail)
    put("x", lambda rows: rows.x + 2)(stream := Stream(tmp_path))
    assert {"feature_drift", "no_verdict"} <= set(found(stream.at(DAY)))
    with pytest.raises(EvaluationError, match="no room to sort; `history: 0s`"):
        stream.episodes(DAY)


@pytest.mark.parametrize("name", ["unit", "null", "bias", "halved"])
def test_a_fixed_fault_resolves_within_two_days(tmp_path, name):
    stream = Stream(tmp_path, after=6)
    stream.later &= stream.days < 2
    fault, kind, *_ = FAULTS[name]
    fault(stream)
    [episode] = stream.episodes(6 * DAY, step=4 * HOUR)
    assert names([episode]) == [kind] and 2 * DAY < episode.end - NOW <= 4 * DAY


def test_lower_traffic_becomes_the_usual_and_the_report_says_so(tmp_path):
    FAULTS["halved"][0](stream := Stream(tmp_path, after=12))
    verdict = stream.at(12 * DAY).verdict
    assert verdict.state == "good" and "Lower traffic has become the new usual" in [
        r.title for r in verdict.remarks
    ]


def test_rows_that_stop_and_come_back_end_with_their_own_alert(tmp_path):
    keep(lambda s: s.days > 1)(stream := Stream(tmp_path, after=5))
    episodes = stream.episodes(5 * DAY, step=HOUR, expect_every="1h", windows=["3d"])
    assert names(episodes)[-1] == "predictions_stopped" and episodes[-1].end < NOW + DAY + 3 * HOUR


def test_a_page_near_its_limit_holds_until_the_fault_is_fixed(tmp_path):
    stream = Stream(tmp_path, after=14)
    stream.scale_errors(stream.later & (stream.days < 10), 1.26)
    pages = [one for one in stream.episodes(14 * DAY) if one.alert.kind.severity == "critical"]
    assert len(pages) == 1 and 10 * DAY < pages[0].end - NOW < 11 * DAY
    assert names(stream.episodes(10 * DAY, history="0s")).count("quality_degraded") > 2


def test_a_page_tells_its_whole_incident(tmp_path):
    stream = Stream(tmp_path, after=25)
    put("p", lambda rows: rows.p - 12, "Lyon")(stream)
    put("v", "v2")(stream)
    put("x", np.nan)(stream)
    page, missing = stream.at(20 * DAY, version="v").verdict.findings
    assert (page.finding, page.since, missing.finding) == (
        "quality_degraded",
        NOW,
        "missing_or_unseen_values",
    )
    assert re.search(r"Predictions for city = Lyon are (11.9|12.0|12.1) too low on average", page.text)
    assert page.text.endswith("It began at 2026-09-21 15:00 UTC, as did version v2 and missing values in x.")


def test_a_page_names_its_cause_though_that_is_no_segment(tmp_path):
    put("p", lambda rows: rows.p - 12, "Lyon")(stream := Stream(tmp_path))
    page = stream.at(2 * DAY, segments=[]).verdict.findings[0]
    assert page.text.endswith("Leading cause: city = Lyon.")


def test_a_segment_that_takes_the_whole_past_its_limit_is_yellow_and_then_one_page(tmp_path):
    put("p", lambda rows: rows.p - 3, "Lyon")(stream := Stream(tmp_path))
    assert found(stream.at(5 * HOUR)) == ["quality_degrading"]
    assert found(stream.at(5 * HOUR, windows=["7d"])) == ["segment_degraded"]
    assert names(stream.episodes(2 * DAY, step=HOUR)) == ["quality_degraded"]


def test_check_proposes_a_period_in_place_of_a_bad_reference(tmp_path):
    stream = Stream(tmp_path, before=70, after=0)
    stream.scale_errors(stream.days < -45, 1.6)

    def advice(**keys):
        [(status, interval)] = refresh_once(Config(models=[stream.model(**keys)]), NOW)
        return " ".join(advise(status, interval))

    proposed = yaml.safe_load(re.search(r"was a bad period.* Use `(.*?)`", advice())[1])
    assert "bad period" not in advice(**proposed)
    assert stream.at(0 * DAY, **proposed).result().reference.errors.mae == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize("factor", [2, 8])
def test_a_sudden_rise_is_one_page_and_nothing_else(tmp_path, factor):
    stream = Stream(tmp_path, after=14)
    stream.scale_errors(stream.later & (stream.days < 3), factor)
    assert names(stream.episodes(14 * DAY, step=HOUR)) == ["quality_degraded"]


def test_a_slow_ramp_pages_about_once_and_keeps_its_start(tmp_path):
    pages = []
    for seed in range(4):
        stream = Stream(tmp_path, after=50, seed=seed)
        stream.scale_errors(stream.later, 1 + stream.days / 100)
        pages.append(
            names(stream.episodes(35 * DAY, first=10 * DAY, step=8 * HOUR)).count("quality_degraded")
        )
        assert NOW < stream.at(35 * DAY).verdict.since == stream.at(50 * DAY).verdict.since < NOW + 25 * DAY
    assert np.median(pages) == 1 and max(pages) <= 3


def test_labels_that_are_not_due_yet_are_not_judged(tmp_path):
    stream = Stream(tmp_path, after=0)
    # The labels that come early are those of short trips, which the model overestimates.
    stream.rows.loc[
        (stream.days > -2) & (stream.rows.p < stream.rows.y + 0.5 * (stream.rows.city == "Lyon") * 10), "y"
    ] = np.nan
    assert stream.at(0 * DAY, label_delay="2d").verdict.state == "good"
    stream.rows.loc[stream.days > -3, "p"] += 0.55
    [finding] = stream.at(0 * DAY, label_delay="2d").verdict.findings
    assert finding.finding == "errors_changed" and abs(finding.since - (NOW - 3 * DAY)) <= 3 * HOUR


def test_the_start_of_a_clear_step_is_right_to_three_hours(tmp_path):
    misses = []
    for seed in range(20):
        stream = Stream(tmp_path, before=25, after=4, per_day=500, seed=seed, weather=0.2)
        start = stream.random.uniform(0, 1)
        stream.scale_errors(stream.days > start, 2)
        stream.rows.loc[stream.days > start, "x"] += 3
        findings = stream.at(stream.random.uniform(2, 4) * DAY).verdict.findings
        assert [one.finding for one in findings] == ["quality_degraded", "feature_drift"]
        misses += [abs(one.since - NOW - start * DAY) > 3 * HOUR for one in findings]
    assert np.mean(misses) <= 0.05


def test_the_first_week_is_judged_by_the_reference_and_the_second_by_the_history(tmp_path):
    for before, cause in ((5, "distance from the reference"), (8, "mean")):
        stream = Stream(tmp_path, before, seed=before)
        put("x", lambda rows: rows.x + 2)(stream)
        finding = stream.at(DAY).verdict.findings[0]
        assert (finding.finding, finding.cause, finding.since) == ("feature_drift", cause, NOW)


def test_a_model_with_no_reference_is_watched_too(tmp_path):
    put("x", np.nan)(stream := Stream(tmp_path))
    assert found(stream.at(3 * HOUR, reference=None)) == ["missing_or_unseen_values"]


@pytest.mark.parametrize("max_rows", [10**6, 3_000], ids=["memory", "pushdown"])
def test_an_ignored_incident_blinds_neither_the_reference_nor_the_usual_range(tmp_path, max_rows):
    stream = Stream(tmp_path)
    incident = (stream.days > -30) & (stream.days < -24)
    stream.scale_errors(incident | stream.later, 2)
    stream.rows.loc[incident | stream.later, "x"] += 3
    stream.scale_errors(incident, 2)
    assert found(stream.at(DAY, max_rows=max_rows)) == []
    evaluation = stream.at(DAY, max_rows=max_rows, ignore=[{"start": NOW - 30 * DAY, "end": NOW - 24 * DAY}])
    assert found(evaluation) == ["quality_degraded", "feature_drift"]
    assert evaluation.result().reference.rows == np.count_nonzero((stream.days < -21) & ~incident)


def test_a_reference_without_timestamps_takes_its_dependence_from_the_history(tmp_path):
    stream = Stream(tmp_path, after=12, weather=0.4)
    stream.rows[stream.days < -10].drop(columns="ts").to_csv(tmp_path / "reference.csv", index=False)
    stream.rows.loc[stream.days > 9, "x"] += 2.5

    def drifted(days, **keys):
        reference = {"file": tmp_path / "reference.csv"}
        return [
            stream.at(day * DAY, reference=reference, **keys).result().drift["x"].detected for day in days
        ]

    assert drifted(range(1, 13)) == [False] * 9 + [True] * 3
    assert sum(drifted(range(1, 10), history="0s")) > 4


def test_a_few_unlucky_rows_that_never_paged_hold_no_page(tmp_path):
    """The limit is 1.0. A quiet day's 42 rows pass it by chance, and the next day is just within it."""
    stream = Stream(tmp_path)
    rows, quiet = stream.rows, stream.later & (stream.days < 1)
    errors = np.where(quiet, 1.01, 0.97) * np.resize([1, 1, -1, -1, -1], len(rows))
    rows["p"] = np.where(stream.later, rows.y + errors, rows.p)
    stream.rows = rows[~quiet | (rows.index % 24 == 0)]
    assert "quality_degraded" not in names(stream.episodes(2 * DAY, expect_every="6h"))


def test_a_page_is_not_dated_by_the_last_rows_before_a_pause(tmp_path):
    stream = Stream(tmp_path, after=1, per_day=200)
    stream.scale_errors((stream.days > -3.2) & (stream.days < -3), 1.35)
    stream.scale_errors(stream.later, 3)
    stream.rows = stream.rows[(stream.days < -3) | stream.later]
    for limit in ({"relative": 1.25}, 1):
        assert abs(stream.at(DAY, thresholds={"mae": limit}).verdict.since - NOW) <= HOUR
