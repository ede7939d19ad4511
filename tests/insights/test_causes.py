import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from insights import trials
from insights.simulation import (
    FEATURES,
    deliveries,
    prepared,
    rate,
    result_of,
    results_of,
    scaled,
    settings_of,
    with_errors,
)
from regression_exporter import evaluate, limits, to_prometheus
from regression_exporter.config import Model
from regression_exporter.stats.insights.causes.slices import roundest

SETTINGS = settings_of(features=FEATURES)


@pytest.fixture
def frame():
    return deliveries(np.random.default_rng(1), 4000)


@pytest.fixture
def reference():
    return deliveries(np.random.default_rng(2), 6000)


def named(frame, reference, settings=SETTINGS):
    return [cause.description for cause in result_of(frame, reference, settings).causes]


@pytest.mark.parametrize("plant", trials.PLANTS)
@pytest.mark.parametrize("noise", ["normal", "heavy"])
def test_a_planted_slice_ranks_first(plant, noise):
    assert rate(trials.plant_is_found, 20, plant, noise) >= 0.95


@pytest.mark.parametrize("change", trials.EVEN_CHANGES)
def test_an_even_change_has_no_cause(change):
    assert (
        np.mean([rate(trials.cause_is_invented, 20, change, noise) for noise in ("heavy", "spells")]) <= 0.05
    )


@pytest.mark.parametrize("plant", trials.PLANTS)
def test_a_slice_planted_in_real_data_ranks_first(plant):
    assert rate(trials.oracle_plant_is_found, 20, "abalone_no_drift", plant) >= 0.95


@pytest.mark.parametrize("name", ["bike_large", "beijing_pm25", "wine_ties"])
def test_shuffled_real_days_have_no_cause(name):
    assert np.mean([rate(trials.oracle_cause_is_invented, 10, name, c) for c in trials.EVEN_CHANGES]) <= 0.05


def test_the_figures_are_of_all_the_rows_that_the_words_describe():
    random = np.random.default_rng(3)
    frame, reference = deliveries(random, 50_000), deliveries(random, 30_000)
    frame = scaled(frame, (frame.city == "Lyon") & (frame.distance > 10), 4)
    frame.loc[::7, "actual"] = np.nan
    (cause,) = result_of(frame, reference, SETTINGS).causes
    assert cause.description == "city = Lyon with distance over 10"
    now, before = ((rows.prediction - rows.actual).abs().dropna() for rows in (frame, reference))
    inside = now[trials.described(frame, cause.description)]
    was_inside = before[trials.described(reference, cause.description)]
    assert (cause.rows, cause.mae, cause.reference_mae) == pytest.approx(
        (len(inside), inside.mean(), was_inside.mean())
    )
    by_rate = len(inside) / len(now) * (inside.mean() - was_inside.mean())
    assert cause.share_of_rise == pytest.approx(min(by_rate / (now.mean() - before.mean()), 1), abs=0.01)


def test_two_causes_are_both_named_largest_first_and_once(frame, reference):
    frame = scaled(scaled(frame, frame.city == "Metz", 2.5), frame.a > 1, 4)
    assert named(frame, reference) == ["a over 1", "city = Metz"]


def test_a_fault_that_grows_along_a_feature_is_named_once(frame, reference):
    frame = with_errors(frame, lambda errors: errors * np.exp(frame.a.clip(lower=0)))
    (words,) = named(frame, reference)
    assert words.startswith("a over ")


def test_at_most_three_are_named(frame, reference):
    frame = scaled(frame, frame.shop.isin(["s1", "s2", "s3", "s4", "s5"]), 10)
    assert len(named(frame, reference)) == 3


def test_a_fault_that_began_late_in_the_window_is_named(frame, reference):
    assert named(scaled(frame, (frame.city == "Nice") & (frame.index > 3000), 8), reference) == [
        "city = Nice"
    ]


def test_a_feature_that_went_missing_is_named(frame, reference):
    broken = frame.index > 3600
    (cause,) = result_of(scaled(frame, broken, 4).assign(b=frame.b.mask(broken)), reference, SETTINGS).causes
    assert cause.description == "b missing"
    assert math.isnan(cause.reference_mae)


def test_a_new_level_of_a_segment_column_is_named(frame, reference):
    frame["app"], reference["app"] = np.where(frame.index % 8, "old", "new"), "old"
    settings = settings_of(features=FEATURES, segments=["app"])
    assert named(scaled(frame, frame.app == "new", 3), reference, settings) == ["app = new"]


def test_more_traffic_where_the_model_was_always_bad_is_named(frame, reference):
    frame.loc[::3, "city"] = "Paris"
    frame, reference = (scaled(rows, rows.city == "Paris", 3) for rows in (frame, reference))
    (cause,) = result_of(frame, reference, SETTINGS).causes
    assert cause.description == "city = Paris"
    assert cause.mae == pytest.approx(cause.reference_mae, rel=0.15)


def test_a_few_wild_errors_make_no_cause(frame, reference):
    assert named(scaled(frame, frame.index.isin([5, 500, 900]), 1e6), reference) == []


def test_a_slice_that_worsened_is_no_cause_when_mae_did_not_rise(frame, reference):
    assert named(scaled(scaled(frame, True, 0.6), frame.city == "Lyon", 3), reference) == []


def test_the_version_that_is_the_reference_gets_no_cause(frame, reference):
    frame = scaled(frame, frame.city == "Lyon", 3)
    keys = {"database": "", "table": "t", "timestamp": "ts", "version": "version", "name": "m"}
    keys = SETTINGS.model_dump(include={"prediction", "actual", "features"}) | keys
    model = Model(**keys, reference={"version": "a"}, detail="summary")
    both = pd.concat([frame.assign(version=name) for name in "ab"])
    results = results_of(both, reference.assign(version="a"), model)
    assert results["a"].causes == () != results["b"].causes


def test_a_rare_level_is_not_named(frame, reference):
    frame = scaled(frame, frame.shop == "s1", 20)
    assert named(frame, reference) == ["shop = s1"]
    assert named(frame, reference, settings_of(features=FEATURES, min_cell_rows=200)) == []


@pytest.mark.parametrize("side", [0, 1])
def test_a_column_that_looks_like_an_id_on_either_side_is_not_named(frame, reference, side):
    for index, rows in enumerate((frame, reference)):
        rows["user"] = np.where(
            rows.index % 10, (rows.index % (3000 if index == side else 20)).astype(str), "ann"
        )
    frame = scaled(frame, frame.user == "ann", 5)
    assert named(frame, reference, settings_of(features={"categorical": ["user"]})) == []


def test_a_long_level_gives_a_bounded_label(frame, reference):
    frame = scaled(frame, frame.city == "Lyon", 3)
    frame, reference = (
        rows.assign(city=rows.city.str.replace("Lyon", "L" * 999)) for rows in (frame, reference)
    )
    assert [len(words) for words in named(frame, reference)] == [limits.NAME_LENGTH]


def test_the_words_stay_the_same_as_the_window_slides(reference):
    stream = deliveries(np.random.default_rng(4), 8000)
    stream, usual = (
        scaled(stream, (stream.city == "Lyon") & (stream.distance > 10), 4),
        prepared(reference, SETTINGS),
    )
    words = {tuple(named(stream[start : start + 5000], usual)) for start in range(0, 3000, 200)}
    assert words == {("city = Lyon with distance over 10",)}


def test_a_pair_is_found_among_300_features(frame, reference):
    random, names = np.random.default_rng(5), [f"x{index}" for index in range(300)]
    frame, reference = (
        rows.join(pd.DataFrame(random.normal(size=(len(rows), 300)), columns=names))
        for rows in (frame, reference)
    )
    frame = scaled(frame, (frame.x7 > 0) & (frame.x250 <= 0), 3)
    assert named(frame, reference, settings_of(features={"numeric": names})) == [
        "x250 up to 0 with x7 over 0"
    ]


@pytest.mark.parametrize("column", [np.nan, np.inf, 3.0, -1e308, 5e-324])
def test_a_degenerate_feature_does_no_harm(frame, reference, column):
    assert named(scaled(frame, frame.city == "Lyon", 3), reference.assign(a=column)) == ["city = Lyon"]


def test_a_reference_without_errors_still_gives_the_cause(frame, reference):
    perfect = with_errors(reference, lambda errors: 0 * errors)
    assert named(scaled(frame, frame.city != "Lyon", 0), perfect) == ["city = Lyon"]


def test_a_cause_is_published_with_its_rank(frame, reference):
    frame = scaled(frame, frame.city == "Lyon", 3)
    text = to_prometheus(
        evaluate(frame, reference, prediction="prediction", actual="actual", features=FEATURES)
    )
    (line,) = [line for line in text.splitlines() if line.startswith("regression_cause_share_ratio")]
    assert 'cause="city = Lyon"' in line
    assert 'rank="1"' in line
    assert 0.85 < float(line.split()[-1]) <= 1


@pytest.mark.parametrize(
    ("low", "high", "cut"), [(11.3, 12.4, 12), (8.2, 13, 10), (3, 4, 3), (-0.4, 7, 0), (-0.37, -0.31, -0.35)]
)
def test_cut_points_are_round(low, high, cut):
    assert roundest(low, high) == cut


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2, unique=True))
def test_a_cut_point_parts_its_neighbours(pair):
    assert min(pair) <= roundest(*sorted(pair)) < max(pair)
