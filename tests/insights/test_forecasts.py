import math

import numpy as np
import pytest
from sklearn.metrics import d2_absolute_error_score, mean_absolute_error, mean_pinball_loss

from insights import trials
from insights.simulation import deliveries, rate, result_of, scaled, settings_of

INTERVAL = {"lower": "low", "upper": "high", "coverage": 0.9}


@pytest.fixture
def frame():
    """With ties between actuals and bounds, and gaps in every column."""
    random = np.random.default_rng(0)
    frame = deliveries(random, 1000).round()
    frame = frame.assign(low=frame.prediction - 3, high=frame.prediction + 2 + frame.load, naive=frame.a + 30)
    for column in ("actual", "prediction", "low", "high", "naive"):
        frame.loc[random.choice(1000, 30), column] = random.choice([np.nan, np.inf], 30)
    return frame


def complete(frame, *columns):
    return frame[np.isfinite(frame[["actual", *columns]]).all(axis=1)]


def test_skill_against_a_baseline_column_is_on_the_rows_that_both_predict(frame):
    rows = complete(frame, "prediction", "naive")
    own, naive = (mean_absolute_error(rows.actual, rows[column]) for column in ("prediction", "naive"))
    assert result_of(frame, None, settings_of(baseline="naive")).current.skill == pytest.approx(
        (naive, 1 - own / naive)
    )


@pytest.mark.parametrize("step", [1, 20])
def test_skill_against_the_references_median(frame, step):
    frame = complete(frame, "prediction")
    frame = frame.assign(actual=(frame.actual / step).round() * step)
    later = frame.assign(actual=frame.actual + 5)
    result = result_of(later, frame, settings_of())
    assert result.reference.skill.skill == pytest.approx(
        d2_absolute_error_score(frame.actual, frame.prediction)
    )
    assert result.current.skill.baseline_mae == pytest.approx(
        (later.actual - frame.actual.median()).abs().mean()
    )


def test_skill_is_undefined_without_a_baseline_or_against_a_perfect_one(frame):
    assert math.isnan(result_of(frame, None, settings_of()).current.skill.skill)
    perfect = frame.assign(naive=frame.actual)
    assert math.isnan(result_of(perfect, None, settings_of(baseline="naive")).current.skill.skill)


def test_quantiles_agree_with_scikit_learn(frame):
    quantiles = {0.1: "low", 0.85: "high"}
    measured = result_of(frame, None, settings_of(quantiles=quantiles)).current.quantiles
    for level, column in quantiles.items():
        rows = complete(frame, column)
        loss = mean_pinball_loss(rows.actual, rows[column], alpha=level)
        assert measured[level] == pytest.approx((loss, (rows.actual <= rows[column]).mean()))


def test_an_interval_includes_its_bounds(frame):
    rows = complete(frame, "low", "high")
    expected = len(rows), rows.actual.between(rows.low, rows.high).mean(), (rows.high - rows.low).mean()
    assert result_of(
        frame, None, settings_of(prediction_interval=INTERVAL)
    ).current.interval == pytest.approx(expected)


def test_no_labels_leave_it_all_undefined(frame):
    settings = settings_of(prediction_interval=INTERVAL, quantiles={0.1: "low"}, baseline="naive")
    result = result_of(frame.assign(actual=np.nan), frame, settings)
    assert np.isnan(
        [*result.current.skill, *result.current.interval[1:], *result.current.quantiles[0.1]]
    ).all()
    assert result.interval.degraded is None


@pytest.mark.parametrize(("memory", "most"), [(1, 0.015), (20, 0.04)])
def test_a_true_interval_seldom_alarms(memory, most):
    assert np.mean([rate(trials.coverage_alarm, 70, rows, memory) for rows in (30, 100, 1000)]) <= most


def test_without_a_reference_the_window_shows_its_own_dependence():
    assert rate(trials.coverage_alarm, 200, 1000, 20, 1, False) <= 0.04
    assert rate(trials.coverage_alarm, 20, 300, 1, 1.4, False) == 1


def test_a_narrow_interval_alarms():
    assert rate(trials.coverage_alarm, 20, 300, 1, 1.4) == 1


def test_mix_and_rate_effects_agree_with_pandas_and_add_up():
    random = np.random.default_rng(1)
    frame, reference = (deliveries(random, size).astype({"city": str}) for size in (3000, 2000))
    frame.loc[::4, "city"] = "Paris"
    frame = scaled(frame, frame.city == "Lyon", 2)
    frame.loc[::11, "actual"] = np.nan
    now, before = (
        (rows.prediction - rows.actual).abs().dropna().groupby(rows.city).agg(["mean", "size"])
        for rows in (frame, reference)
    )
    share, usual_share = now["size"] / now["size"].sum(), before["size"] / before["size"].sum()
    usual = (usual_share * before["mean"]).sum()
    segments = result_of(frame, reference, settings_of(segments=["city"])).segments["city"]
    assert {city: s.rate_effect for city, s in segments.items()} == pytest.approx(
        (share * (now["mean"] - before["mean"])).to_dict()
    )
    assert {city: s.mix_effect for city, s in segments.items()} == pytest.approx(
        ((share - usual_share) * (before["mean"] - usual)).to_dict()
    )


@pytest.mark.parametrize("seed", range(20))
def test_the_effects_add_up_with_new_gone_rare_null_and_unlabelled_segments(seed):
    random = np.random.default_rng(seed)
    frame, reference = (deliveries(random, 600) for _ in range(2))
    for rows in (frame, reference):
        levels = random.choice(90, random.integers(1, 80), replace=False)
        rows["shop"] = [str(level) if level else None for level in random.choice(levels, 600)]
        rows.loc[rows.shop == rows.shop[0], "actual"] = np.nan
    result = result_of(frame, reference, settings_of(segments=["shop"]))
    effects = [segment.mix_effect + segment.rate_effect for segment in result.segments["shop"].values()]
    assert sum(effects) == pytest.approx(result.current.errors.mae - result.reference.errors.mae, nan_ok=True)
