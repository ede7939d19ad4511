from math import isnan

import numpy as np
import pytest
from pytest import approx

from stats.frames import measure


def side(rows, scale=1.0, labelled=1.0, seed=0):
    y = 100 + scale * np.random.default_rng([seed, rows]).normal(size=rows)
    y[int(rows * labelled) :] = np.nan
    return {"y": y, "p": np.full(rows, 100.0)}


def judge(current, reference=None, **keys):
    return measure(current, reference, prediction="p", actual="y", **keys)


def reasons(metrics, check):
    return [
        reason for reason, value in metrics.by("verdict_unavailable", "reason", check=check).items() if value
    ]


@pytest.mark.parametrize(
    ("metric", "passes", "fails"),
    [
        ("mae", 3.1, 2.9),
        ("rmse", 3.1, 2.9),
        ("mean_error", 3.1, 2.9),
        ("mape", "3.1%", "2.9%"),
        ("wape", 0.031, 0.029),
        ("r2", -9, -7),
    ],
)
def test_a_fixed_limit_is_a_plain_comparison(metric, passes, fails):
    y = np.tile([99.0, 101.0], 20)
    for limit, degraded in ((passes, 0), (fails, 1)):
        assert (
            judge({"y": y, "p": y - 3}, thresholds={metric: limit})("quality_degraded", metric=metric)
            == degraded
        )


def test_with_a_reference_mae_may_rise_by_a_quarter():
    reference = side(5000)
    usual = np.abs(reference["y"] - 100).mean()
    for scale, degraded in ((1.15, 0), (1.35, 1)):
        metrics = judge(side(3000, scale), reference)
        assert metrics("quality_threshold", metric="mae") == approx(1.25 * usual)
        assert metrics("quality_degraded") == degraded
    assert not judge(side(100), reference, thresholds={"mae": None}).matching("quality_degraded")
    assert not judge(side(100)).matching("quality_degraded")


def test_a_relative_rise_must_exceed_chance_by_the_references_spread():
    reference = side(5000)
    absolute = np.abs(reference["y"] - 100)
    needed = absolute.mean() + 2.33 * absolute.std(ddof=1) * (1 / 30 + 1 / 5000) ** 0.5
    assert needed * 0.99 > 1.25 * absolute.mean()
    for factor, degraded in ((0.99, 0), (1.01, 1)):
        # All the error is in one row: the window's own spread would call this chance.
        window = {"y": [100 + 30 * needed * factor] + [100 + 1e-9] * 29, "p": [100] * 30}
        assert judge(window, reference)("quality_degraded") == degraded


def test_immature_labels_can_show_a_fault_but_never_health():
    healthy, faulty = (judge(side(1000, scale, labelled=0.3), side(2000)) for scale in (1, 3))
    assert isnan(healthy("quality_degraded"))
    assert reasons(healthy, "quality") == ["labels_immature"]
    assert faulty("quality_degraded") == 1
    assert isnan(faulty("drift_detected", column="y"))
    assert faulty("drift_detected", column="p") == 0


def test_coverage_is_judged_against_the_references():
    assert judge(side(1000, labelled=0.3), side(2000, labelled=0.3))("quality_degraded") == 0
    assert judge(side(1000, labelled=0.3), side(2000), min_label_coverage="25%")("quality_degraded") == 0


@pytest.mark.parametrize(
    ("window", "reference", "quality", "drift"),
    [
        (side(100), side(200), [], []),
        (side(10), side(200), ["too_few_rows"], ["too_few_rows"]),
        (side(0), side(200), ["too_few_rows"], ["too_few_rows"]),
        (side(100, labelled=0), side(200), ["labels_immature"], []),
        (side(100), side(0), ["empty_reference"], ["empty_reference"]),
        (side(100), side(10), ["small_reference"], ["small_reference"]),
    ],
)
def test_a_missing_verdict_says_why(window, reference, quality, drift):
    metrics = judge(window, reference)
    assert (reasons(metrics, "quality"), reasons(metrics, "drift")) == (quality, drift)
    assert isnan(metrics("quality_degraded")) == bool(quality)


def test_a_metric_that_is_undefined_gives_no_verdict():
    metrics = judge({"y": [0] * 40, "p": [1] * 40}, thresholds={"mape": "10%"})
    assert reasons(metrics, "quality") == ["undefined_metric"]


def test_a_model_that_predicts_for_few_rows_is_not_called_healthy_unless_it_always_did():
    sparse = {**side(1000), "p": np.where(np.arange(1000) < 100, 100.0, np.nan)}
    metrics = judge(sparse, thresholds={"mae": 2})
    assert isnan(metrics("quality_degraded"))
    assert reasons(metrics, "quality") == ["predictions_missing"]
    assert judge(sparse, sparse)("quality_degraded") == 0
