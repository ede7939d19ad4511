from math import isnan

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn import metrics as sk

from stats.frames import errors, measure

N = None


@pytest.mark.parametrize(
    ("y", "p", "expected"),
    [
        (
            range(20, 70, 5),
            [18, 24, 32, 38, 43, 47, 52, 57, 62, 68],
            {"mae": 2.2, "mse": 5.2, "rmse": 2.280351, "r2": 0.974788, "mean_error": 1.6},
        ),
        (
            range(30, 110, 10),
            [32, 38, 53, 62, 68, 78, 88, 96],
            {"mae": 2.375, "mse": 6.125, "r2": 0.988333, "mean_error": -0.625},
        ),
        (
            [0, 10, 20, 40, 50],
            [2, 11, 18, 44, 45],
            {"mae": 2.8, "mape_ratio": 0.1, "zero_actual_rows": 1, "wape_ratio": 0.116667},
        ),
        ([10, 20, 30, N, N, N], [12, 18, 33, 40, 50, 60], {"mae": 2.333333, "label_coverage_ratio": 0.5}),
        ([10, "n/a", "", " 30 "], [11, 20, 20, 33], {"mae": 2, "scored_rows": 2}),
        ([-10, -20], [-11, -16], {"mape_ratio": 0.15, "ape_stddev_ratio": 0.0707107}),
    ],
)
def test_known_values(y, p, expected):
    metrics = errors(list(y), p)
    assert {name: metrics(name) for name in expected} == approx(expected, abs=1e-6)


@given(st.lists(st.tuples(*[st.floats(-0.99, 1e6, allow_subnormal=False)] * 2), min_size=1, max_size=30))
def test_rmsle_and_the_mean_error_ratio_equal_their_definitions(pairs):
    y, p = np.array(pairs).T
    metrics = errors(y, p)
    assert metrics("rmsle") == approx(sk.root_mean_squared_log_error(y, p), rel=1e-9)
    if np.abs(y).sum() > 1e-6:
        assert metrics("mean_error_ratio") == approx((p - y).sum() / np.abs(y).sum(), rel=1e-6)


@pytest.mark.parametrize(
    ("y", "p", "undefined"),
    [
        ([0, 0], [1, 2], ["mape_ratio", "wape_ratio", "nrmse_ratio", "r2", "mean_error_ratio"]),
        ([1, -1], [1, 2], ["rmsle"]),
        ([1, 2], [1, -3], ["rmsle"]),
        ([0.1] * 7, range(7), ["r2"]),
        ([1], [2], ["error_stddev", "r2", "mean_actual", "mean_prediction"]),
        ([N, N], [1, 2], ["mae", "mean_error", "max_error", "median_absolute_error", "mean_prediction"]),
        ([], [], ["mae", "label_coverage_ratio"]),
    ],
)
def test_undefined_is_nan_and_not_zero(y, p, undefined):
    metrics = errors(y, list(p))
    assert [name for name in undefined if not isnan(metrics(name))] == []
    assert metrics("rows") == len(y)


def test_each_unscored_row_is_counted_once_under_its_first_reason():
    rows = {
        "id": [1, 1, 2, 3, 4, 5, 6],
        "y": [9, 1, N, N, 4, np.inf, 6],
        "p": [1, 2, N, np.inf, N, 1, np.inf],
    }
    metrics = measure({**rows, "ts": range(7)}, prediction="p", actual="y", id="id", timestamp="ts")
    assert metrics.by("excluded_rows", "reason") == {
        "duplicate": 1,
        "unlabelled": 2,
        "missing_prediction": 1,
        "invalid": 2,
        "unreadable_time": 0,
    }
    assert (metrics("rows"), metrics("scored_rows"), metrics("mae")) == (6, 1, 1)


def test_values_near_a_billion_keep_their_small_spread():
    rng = np.random.default_rng(0)
    y, p = 1e9 + rng.normal(0, 0.01, (2, 2000))
    small_y, small_p = y - 1e9, p - 1e9
    metrics = measure({"y": y, "p": p, "x": y + p}, prediction="p", actual="y", features={"numeric": ["x"]})
    assert metrics("r2") == approx(sk.r2_score(small_y, small_p), rel=1e-9)
    assert metrics("error_stddev") == approx(np.std(small_p - small_y, ddof=1), rel=1e-9)
    assert metrics("correlation", against="target") == approx(
        stats.pearsonr(small_y, y + p - 2e9)[0], rel=1e-9
    )


values = st.integers(-50, 50).map(float) | st.floats(1e-3, 1e6)


@given(st.lists(st.tuples(values, values), min_size=3, max_size=60), st.randoms())
def test_agrees_with_scikit_learn_and_scipy_in_any_row_order(pairs, random):
    y, p = np.array(pairs).T
    random.shuffle(pairs)
    metrics = errors(*np.array(pairs).T, min_rows=1)
    e = p - y
    expected = {
        "mae": sk.mean_absolute_error(y, p),
        "mse": sk.mean_squared_error(y, p),
        "median_absolute_error": sk.median_absolute_error(y, p),
        "max_error": sk.max_error(y, p),
        "error_stddev": e.std(ddof=1),
        "absolute_error_stddev": np.abs(e).std(ddof=1),
    }
    if np.ptp(y):
        expected["r2"] = sk.r2_score(y, p)
    if y.any():
        expected["mape_ratio"] = sk.mean_absolute_percentage_error(y[y != 0], p[y != 0])
        expected["nrmse_ratio"] = sk.root_mean_squared_error(y, p) / np.abs(y).mean()
    if np.ptp(e) > 1e-3:
        fit = stats.probplot(e)[1]
        expected |= {"normality_slope": fit[0], "normality_intercept": fit[1], "normality_r": fit[2]}
    assert {name: metrics(name) for name in expected} == approx(expected, rel=1e-7, abs=1e-7)
    assert metrics("standard_error", metric="mean_error") == approx(stats.sem(e), abs=1e-7)
    assert sum(metrics.by("group_rows", "group").values()) == len(y)


def test_tied_cuts_put_no_row_in_two_groups():
    metrics = errors([10.0] * 100, [10.0] * 96 + [5, 5, 15, 15])
    assert metrics.by("group_rows", "group") == {"under": 2, "majority": 96, "over": 2}
    assert metrics.by("group_mean_error", "group") == {"under": -5, "majority": 0, "over": 5}


def biased(features, kind, **keys):
    """100 rows whose errors ascend: the first 5 are under, the last 5 over."""
    rows = {"y": [1.0] * 100, "p": np.arange(100.0), **features}
    return measure(rows, prediction="p", actual="y", features={kind: list(features)}, detail="full", **keys)


def test_the_majority_is_the_middle_group_and_not_all_rows():
    metrics = biased({"x": [0] * 5 + [N] + [1] * 89 + [200] * 4 + [100], "flat": [3] * 100}, "numeric")
    assert metrics.by("bias_mean", "group", column="x") == {"under": 0, "majority": 1, "over": 180}
    assert metrics.by("bias_range_ratio", "column") == {"x": 0.9, "flat": 0}


@pytest.mark.parametrize(("min_cell_rows", "shown"), [(5, False), (1, True)])
def test_a_group_mean_is_never_one_rows_value(min_cell_rows, shown):
    x = [N] * 4 + [123.456] + [1] * 90 + [N] * 3 + [2, 4]
    metrics = biased({"x": x}, "numeric", min_cell_rows=min_cell_rows)
    assert metrics("bias_mean", group="over") == 3
    assert isnan(metrics("bias_mean", group="under")) != shown
    assert isnan(metrics("bias_range_ratio")) != shown


def test_a_tie_between_categories_goes_to_the_first_in_sorted_order():
    metrics = biased({"tied": [*"bbaac"] + ["a"] * 95, "differs": ["a"] * 95 + ["z"] * 5}, "categorical")
    assert metrics.by("bias_mode", "category", column="tied", group="under") == {"a": 1}
    assert metrics.by("bias_range_ratio", "column") == {"tied": 0, "differs": 1}


def test_a_category_of_too_few_rows_is_not_named():
    metrics = biased({"who": ["rare"] * 4 + ["common"] * 96}, "categorical")
    assert metrics.by("bias_mode", "category", group="under") == {"(other)": 1}
    assert "rare" not in metrics.text


@pytest.mark.parametrize(("size", "defined"), [(29, False), (30, True)])
def test_shape_statistics_need_min_rows(size, defined):
    y, p, x = np.random.default_rng(0).normal(size=(3, size))
    metrics = measure(
        {"y": y, "p": p, "x": x}, prediction="p", actual="y", features={"numeric": "x"}, detail="full"
    )
    for name in (
        "group_mae",
        "bias_mean",
        "bias_range_ratio",
        "normality_r",
        "correlation",
        "standard_error",
    ):
        assert {not isnan(sample.value) for sample in metrics.matching(name)} == {defined}, name
    assert not isnan(metrics("mae"))


def test_correlations_use_pairwise_complete_rows():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(300, 3)).cumsum(axis=1), columns=["y", "p", "x"])
    frame = frame.mask(rng.random(frame.shape) < 0.2)
    metrics = measure(frame, prediction="p", actual="y", features={"numeric": ["x"]})
    expected = {"target": frame.x.corr(frame.y), "prediction": frame.x.corr(frame.p)}
    assert metrics.by("correlation", "against") == approx(expected)


def test_of_repeats_at_one_time_the_labelled_one_wins_in_any_order():
    rows = pd.DataFrame(
        {"id": 1, "ts": ["2026-01-01"] + ["2026-01-02"] * 3, "y": [9, N, 5, 5], "p": [0, 8, 7, 6]}
    )
    for order in (rows, rows[::-1]):
        assert measure(order, prediction="p", actual="y", id="id", timestamp="ts")("mean_error") == 2
