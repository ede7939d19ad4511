from math import isnan

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from scipy.spatial.distance import jensenshannon

from regression_exporter import EvaluationError
from regression_exporter.stats.drift import scores
from stats.frames import drift, measure

N = None


def normal(seed, size):
    return np.random.default_rng(seed).normal(size=size)


def chosen_test(value):
    return value.metrics.matching("drift_score", column="x")[0].labels["test"]


samples = st.lists(st.integers(-4, 4).map(float) | st.floats(-1e6, 1e6), min_size=1, max_size=80)


@st.composite
def large_samples(draw):
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    return rng.normal(draw(st.floats(-1, 1)), 1, draw(st.integers(300, 20_000))).round(
        draw(st.integers(0, 6))
    )


@given(samples | large_samples(), samples | large_samples())
def test_fast_distances_equal_scipys(a, b):
    a, b = np.sort(a), np.sort(b)
    with np.errstate(all="ignore"):
        assert scores.ks_statistic(a, b) == approx(stats.ks_2samp(a, b, method="asymp").statistic, abs=1e-12)
    assert scores.wasserstein(a, b) == approx(stats.wasserstein_distance(a, b), rel=1e-9, abs=1e-9)


@given(st.lists(st.sampled_from("abcde"), min_size=1), st.lists(st.sampled_from("cdefg"), min_size=1))
def test_discrete_tests_equal_scipys(before, now):
    table = [[side.count(level) for level in sorted({*before, *now})] for side in (before, now)]
    score = {
        name: drift(before, now, "categorical", drift={"test": name})("drift_score")
        for name in ("chisquare", "jensenshannon", "kl_div")
    }
    assert score["chisquare"] == approx(stats.chi2_contingency(table, correction=False).pvalue)
    assert score["jensenshannon"] == approx(jensenshannon(*table), abs=1e-7)
    shares = [[count / sum(side) or 0.0001 for count in side] for side in table]
    assert score["kl_div"] == approx(stats.entropy(*shares), abs=1e-12)


@pytest.mark.parametrize(
    ("rows", "distinct", "test"),
    [
        (1000, 6, "ks"),
        (1001, 6, "wasserstein"),
        (1000, 5, "chisquare"),
        (1001, 5, "jensenshannon"),
        (1000, 2, "z"),
    ],
)
def test_the_automatic_choice_looks_at_the_reference_alone(rows, distinct, test):
    assert chosen_test(drift(np.arange(rows) % distinct, np.arange(50))) == test


def test_a_numeric_test_for_the_whole_model_leaves_categories_to_auto():
    assert chosen_test(drift([*"abc"], [*"abc"], "categorical", drift={"test": "ks"})) == "chisquare"


def test_drift_needs_no_labels():
    sides = [{"p": range(start, start + 5), "y": [N] * 5} for start in (11, 1)]
    metrics = measure(*sides, prediction="p", actual="y", drift={"test": "ks"})
    assert metrics("drift_score", column="p") == approx(0.007937, abs=1e-6)
    assert metrics("label_coverage_ratio") == 0
    assert isnan(metrics("mae"))


def test_a_target_alone_has_drift_and_a_null_costs_one_value():
    before, now = normal(0, 200), normal(1, 100) + 2
    metrics = measure({"y": [*now, N]}, {"y": before}, actual="y")
    assert metrics("drift_score", column_role="target") == approx(stats.ks_2samp(before, now).pvalue)
    assert metrics("drift_detected") == 1
    assert not metrics.matching("mae")


@pytest.mark.parametrize("kind", ["numeric", "categorical"])
@pytest.mark.parametrize("empty_side", ["missing_ratio", "reference_missing_ratio"])
def test_an_all_null_feature_has_undefined_drift(kind, empty_side):
    sides = [list(range(40)), [N] * 40]
    value = drift(*(sides if empty_side == "missing_ratio" else sides[::-1]), kind)
    assert value(empty_side) == 1
    assert all(isnan(value(name)) for name in ("drift_score", "drift_detected", "unseen_ratio"))
    assert value.metrics("drift_detected", column="p") == 0


def test_missing_and_unseen_shares():
    value = drift([1, 2, 3, 4, 5], [2, 4, N, N, N])
    assert (value("reference_missing_ratio"), value("missing_ratio"), value("unseen_ratio")) == (0, 0.6, 0)
    assert drift([1, 2, 3], [0, 1, 3, 9, N])("unseen_ratio") == 0.5


def test_one_unseen_level_does_not_make_chi_square_certain():
    value = drift([*"aabbcc"], [*"aabbcz"], "categorical")
    assert value("unseen_ratio") == approx(1 / 6)
    assert value("drift_score") == approx(0.721, abs=5e-4)


def test_the_same_constant_has_not_drifted():
    value = drift([0.1] * 40, [0.1] * 40)
    assert (value("drift_score"), value("drift_distance"), value("drift_detected")) == (1, 0, 0)
    assert isnan(value("correlation"))


def test_a_slow_category_is_detected_by_its_new_level():
    time = pd.date_range("2025-01-01", periods=365 + 40, freq="D")
    rows = pd.DataFrame({"t": time, "x": time.to_period("Q").astype(str), "p": 1.0})
    metrics = measure(rows[365:], rows[:365], prediction="p", timestamp="t", features={"categorical": "x"})
    assert metrics("drift_p_value", column="x") > 0.01
    assert metrics("drift_detected", column="x") == 1


def test_a_slow_number_is_detected_far_beyond_its_wanderings_but_not_within():
    wave = np.sin(np.arange(3000) / 150) + normal(0, 3000) / 20
    reference = {"t": pd.date_range("2026-01-01", periods=3000, freq="min"), "p": np.append(wave[1:], 9)}
    for level, detected in ((0.9, 0), (4, 1)):
        window = {"t": reference["t"][:200], "p": level + normal(1, 200) / 20}
        metrics = measure(window, reference, prediction="p", timestamp="t")
        assert (metrics("drift_crossed"), metrics("unseen_ratio")) == (1, 0)
        assert metrics("drift_detected") == detected


def test_too_few_rows_give_a_score_but_no_verdict():
    value = drift(range(1, 9), [3, 5, 6])
    assert 0 < value("drift_score") <= 1
    assert isnan(value("drift_crossed"))
    assert isnan(value.metrics("values_jumped", column="x", share="missing"))
    assert isnan(value("drift_detected"))
    assert isnan(value.metrics("drift_share_ratio"))


def test_one_outlier_does_not_hide_a_shift_from_psi():
    shifted = np.append(normal(1, 999) + 1, 999_999)
    assert 0.7 < drift(normal(0, 1000), shifted, drift={"test": "psi"})("drift_score") < 1.3


@pytest.mark.parametrize("test", ["psi", "kl_div", "jensenshannon"])
def test_binned_tests_use_the_references_deciles(test):
    before, now = normal(0, 500).round(1), normal(1, 400).round(1) + 0.5
    edges = [-np.inf, *np.unique(np.quantile(before, np.linspace(0.1, 0.9, 9))), np.inf]
    p, q = (pd.cut(side, edges).value_counts().to_numpy() / len(side) for side in (before, now))
    expected = {
        "psi": ((p - q) * np.log(p / q)).sum(),
        "kl_div": stats.entropy(p, q),
        "jensenshannon": jensenshannon(p, q),
    }
    assert drift(before, now, drift={"test": test})("drift_score") == approx(expected[test])


def test_wasserstein_is_floored_only_for_a_constant_reference():
    tiny = drift(normal(0, 2000) * 1e-5, (normal(1, 2000) + 3) * 1e-5)
    assert tiny("drift_score") == approx(3, abs=0.15)
    assert drift([0.1] * 50, [0.102] * 50, drift={"test": "wasserstein"})("drift_score") == approx(2)


@pytest.mark.parametrize("rows_per_level", [1, 10])
def test_an_id_like_column_has_bounded_series_no_names_and_no_false_verdict(rows_per_level):
    def side(seed):
        ids = np.arange(10_000 * rows_per_level) % 10_000 + (seed * 10**6 if rows_per_level == 1 else 0)
        return {"user": [f"user-{i}" for i in ids], "y": normal(seed, len(ids)), "p": 0.0}

    metrics = measure(
        side(1), side(2), prediction="p", actual="y", features={"categorical": "user"}, detail="full"
    )
    assert "user-" not in metrics.text
    assert sum(map(len, metrics.samples.values())) < 2500
    assert metrics("drift_detected", column="user") == 0


def test_p_values_follow_kolmogorov_and_holm():
    before, now = (
        {"p": normal(seed, size), "y": normal(seed + 1, size) + shift}
        for seed, size, shift in ((0, 2000, 0), (5, 300, 0.3))
    )
    metrics = measure(now, before, prediction="p", actual="y")
    raw = {
        c: stats.kstwobign.sf(stats.ks_2samp(before[c], now[c]).statistic * (2000 * 300 / 2300) ** 0.5)
        for c in "py"
    }
    assert metrics.by("drift_p_value", "column") == approx({"y": 2 * raw["y"], "p": raw["p"]})
    assert metrics.by("drift_detected", "column") == {"y": 1, "p": 0}
    assert metrics("drift_share_ratio") == 0.5


def test_effective_rows_follow_the_definition_of_tau():
    series = pd.Series(normal(0, 2000)).rolling(20, min_periods=1).mean()
    time = pd.date_range("2026-01-01", periods=2000, freq="min")
    metrics = measure(
        {"t": time[:100], "p": series[:100]}, {"t": time, "p": series}, prediction="p", timestamp="t"
    )
    below = [(series <= cut).astype(float) for cut in series.quantile([0.25, 0.5, 0.75])]
    taus = [
        ((x - x.mean()).rolling(100).sum() ** 2).mean() / (100 * x.var(ddof=0) * (1 - 100 / 2000))
        for x in below
    ]
    assert metrics("drift_effective_rows") == approx(100 / np.mean(taus))


@pytest.mark.parametrize(
    ("options", "shift", "rows", "crossed", "detected"),
    [
        ({}, 0.05, 50_000, 0, 0),  # real, but small
        ({"test": "ks"}, 0.05, 50_000, 1, 0),
        ({"test": "wasserstein", "threshold": 0.03}, 0.05, 50_000, 1, 1),
        ({}, 0, 30, 1, 0),  # large, but chance
        ({"significance": None}, 0, 30, 1, 1),
        ({"test": "psi", "threshold": 5}, 1, 1000, 0, 0),
    ],
)
def test_detected_means_large_and_real(options, shift, rows, crossed, detected):
    value = drift(normal(0, 50_000), normal(1, rows) + shift, drift=options)
    assert (value("drift_crossed"), value("drift_detected")) == (crossed, detected)


def test_test_none_leaves_only_the_data_quality_shares():
    value = drift([1, 2], [2, 3], drift={"columns": {"x": {"test": "none"}}})
    assert value("unseen_ratio") == 0.5
    assert not value.metrics.matching("drift_score", column="x")


def median_shift(reference, window, threshold):
    shift = abs(np.median(window) - np.median(reference))
    return shift, shift > threshold


def test_a_custom_test_by_name():
    choice = {"test": "stats.test_drift:median_shift", "threshold": 20}
    value = drift(range(101), [*range(60, 161), N], drift={"columns": {"x": choice}})
    assert (value("drift_score"), value("drift_threshold"), value("drift_detected")) == (60, 20, 1)
    assert chosen_test(value).endswith("test_drift:median_shift")


@pytest.mark.parametrize(
    ("test", "message"),
    [(lambda *_: 1 / 0, "raised ZeroDivisionError"), (lambda *_: 0.5, r"return \(score, crossed\)")],
)
def test_a_faulty_custom_test_is_named(test, message):
    with pytest.raises(EvaluationError, match=message):
        drift([1, 2], [1, 2], drift={"test": test})


def with_share(value, share, rows):
    return [value] * round(share * rows) + list(np.linspace(0, 1, rows - round(share * rows)))


@pytest.mark.parametrize(
    ("reference", "window", "jumped"),
    [
        pytest.param(with_share(N, 0.1, 5000), with_share(N, 0.3, 5000), ["missing"], id="a failed join"),
        pytest.param(with_share(N, 0, 5000), with_share(-999, 0.03, 5000), ["unseen"], id="a sentinel"),
        pytest.param(with_share(N, 0.4, 5000), with_share(N, 0.42, 5000), [], id="always missing"),
        pytest.param(with_share(N, 0, 5000), with_share(N, 0.1, 40), [], id="four rows"),
        pytest.param(with_share(N, 0, 100), with_share(2, 0.08, 5000), [], id="a small reference"),
    ],
)
def test_missing_or_unseen_values_jump(reference, window, jumped):
    verdicts = drift(reference, window).metrics.by("values_jumped", "share", column="x")
    assert verdicts == {share: share in jumped for share in ("missing", "unseen")}


def test_a_long_tail_of_rare_levels_and_late_labels_are_no_jump():
    before, now = ({"x": x, "y": 1.0} for x in np.random.default_rng(0).zipf(1.3, (2, 5000)))
    metrics = measure({**now, "y": N}, before, actual="y", features={"categorical": "x"})
    assert metrics("unseen_ratio", column="x") > 0.08
    assert metrics.by("values_jumped", "column", share="unseen") == {"x": 0}


RATES = np.random.default_rng(0).choice([0.1, 0.2, 0.3, 0.7], 3000)
MOSTLY_ONE_RATE = np.where(np.arange(3000) % 3, 0.1, np.random.default_rng(0).random(3000))


@pytest.mark.parametrize("test", ["auto", "ks", "chisquare", "psi"])
@pytest.mark.parametrize("values", [RATES, MOSTLY_ONE_RATE, np.full(3000, 0.1)], ids=["few", "many", "one"])
@pytest.mark.parametrize(
    "noisy", [lambda x: x.astype("f4"), lambda x: x * 3 / 3 + 1 - 1], ids=["float32", "sums"]
)
def test_rounding_noise_on_either_side_is_no_drift(values, noisy, test):
    for sides in ((values, noisy(values)), (noisy(values), values)):
        found = drift(*sides, drift={"test": test})
        assert (found("drift_crossed"), found("drift_detected")) == (0, 0)
        assert found("unseen_ratio") < 0.001


@pytest.mark.parametrize("step", [1, 0.01])
def test_small_steps_near_a_billion_are_no_rounding_noise(step):
    levels = 1e9 + step * (np.arange(3000) % 4)
    assert drift(levels, levels + step)("drift_detected") == 1
    assert drift(np.full(100, 1e9), np.full(100, 1e9 + step))("drift_detected") == 1


@pytest.mark.parametrize("test", ["psi", "jensenshannon", "kl_div", "chisquare"])
@pytest.mark.parametrize("common", [0.0, 50.0, 100.0])
def test_binned_tests_see_a_change_beside_a_value_that_most_rows_hold(test, common):
    def side(seed, low, high):
        random = np.random.default_rng(seed)
        return np.where(random.random(5000) < 0.91, common, random.uniform(low, high, 5000))

    reference = side(0, 0, 100)
    assert drift(reference, side(1, 0, 100), drift={"test": test})("drift_detected") == 0
    assert drift(reference, side(1, 1, 9), drift={"test": test})("drift_crossed") == 1


@pytest.mark.parametrize("keys", [{}, {"test": "wasserstein"}, {"test": "wasserstein", "significance": None}])
def test_a_wild_value_in_the_reference_hides_neither_a_shift_nor_a_sentinel(keys):
    random = np.random.default_rng(0)
    reference, window = np.append(random.normal(size=5000), 1e6), random.normal(size=2000)
    assert drift(reference, window, drift=keys)("drift_detected") == 0
    assert drift(reference, window + 0.5, drift=keys)("drift_detected") == 1
    sentinel = drift(reference, np.where(np.arange(2000) < 100, 999, window))
    assert sentinel.metrics("values_jumped", column="x", share="unseen") == 1
