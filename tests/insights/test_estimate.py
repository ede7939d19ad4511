import math
import sys
import threading
import time
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from insights import trials
from insights.simulation import FEATURES, deliveries, prepared, rate, result_of, scaled, settings_of
from regression_exporter import EvaluationError, evaluate
from regression_exporter.data.periods import Period
from regression_exporter.stats.insights import estimator
from regression_exporter.stats.insights.error_model import ErrorModel
from regression_exporter.stats.insights.estimator import Estimator
from support.processes import in_a_thread

SETTINGS = settings_of(features=FEATURES, estimate=True)
REFERENCE = deliveries(np.random.default_rng(1), 4000)
HEAVY = deliveries(np.random.default_rng(2), 6000).query("load > 0.7")


def estimate_of(frame, reference=REFERENCE, **options):
    return result_of(frame, reference, SETTINGS, **options).estimate


def moved(days):
    """A moving reference of 30 days, this many days on."""
    start = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days)
    return prepared(REFERENCE[days:], SETTINGS, Period(start, start + timedelta(30)))


def eventually(read):
    """pytest-timeout ends the wait."""
    while not (value := read()):
        time.sleep(0.01)
    return value


class Fits(list):
    """The models fitted so far. A fit waits while `allowed` is clear."""

    def __init__(self):
        self.allowed = threading.Event()
        self.allowed.set()

    def __call__(self, *arguments):
        self.allowed.wait()
        self.append(ErrorModel(*arguments))
        return self[-1]


@pytest.fixture
def fits(monkeypatch):
    monkeypatch.setattr(estimator, "ErrorModel", fits := Fits())
    yield fits
    fits.allowed.set()


def test_it_follows_a_shift_in_the_features_without_labels():
    columns = {"prediction": "prediction", "actual": "actual", "features": FEATURES}
    result = evaluate(HEAVY.assign(actual=np.nan), REFERENCE, **columns, estimate=True).result()
    truth = (1 + 2 * 0.85) * math.sqrt(2 / math.pi)
    assert result.reference.errors.mae < result.estimate.lower < truth < result.estimate.upper
    assert result.estimate.mae == pytest.approx(truth, rel=0.05)
    assert math.isnan(result.estimate.matured_mae)


def test_the_interval_holds_the_mae_that_the_labels_later_give():
    assert np.mean([rate(trials.estimate_holds, 8, noise) for noise in trials.NOISES]) >= 0.9


def test_it_learns_from_categories_whatever_their_codes():
    reference = scaled(REFERENCE, REFERENCE.city == "Nice", 3)
    frame = HEAVY.assign(city=np.where(HEAVY.index % 100, "Nice", "Arles"))
    assert estimate_of(frame, reference).mae > 2.5 * estimate_of(HEAVY).mae


def test_the_track_record_is_of_the_scored_rows():
    frame = REFERENCE.assign(actual=REFERENCE.actual.where(REFERENCE.load < 0.3))
    assert estimate_of(frame).matured_mae == pytest.approx(estimate_of(frame.dropna()).mae)
    assert estimate_of(frame).matured_mae < 0.8 * estimate_of(frame).mae


def test_it_is_deterministic_and_never_sees_the_windows_labels():
    result = result_of(scaled(HEAVY, True, 3), REFERENCE, SETTINGS)
    assert result.estimate == estimate_of(HEAVY)
    assert result.quality["mae"].degraded


def test_too_few_rows_give_no_estimate_or_no_interval():
    assert np.isnan(estimate_of(HEAVY, REFERENCE[:29])).all()
    assert np.isnan(estimate_of(HEAVY.assign(prediction=np.nan))).all()
    assert np.isnan(estimate_of(HEAVY[:29])).tolist() == [False, True, True, False]


@pytest.mark.parametrize("value", [np.nan, np.inf, 1.0, 1e308])
def test_degenerate_features_give_the_references_mae(value):
    settings = settings_of(features={"numeric": ["a"]}, estimate=True)
    reference = REFERENCE.assign(a=value, prediction=0.0)
    assert result_of(HEAVY, reference, settings).estimate.mae == pytest.approx(reference.actual.abs().mean())


def test_a_reference_without_errors_gives_0():
    assert estimate_of(HEAVY, scaled(REFERENCE, True, 0)) == (0, 0, 0, 0)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    with pytest.raises(EvaluationError, match=r"regression-exporter\[estimate\]"):
        estimate_of(HEAVY, estimator=Estimator(SETTINGS, background=in_a_thread))
    assert result_of(HEAVY, REFERENCE, settings_of()).estimate is None


def test_in_the_background_other_results_do_not_wait(fits):
    expected, kept = estimate_of(HEAVY), Estimator(SETTINGS, background=in_a_thread)
    fits.allowed.clear()
    result = result_of(HEAVY, REFERENCE, SETTINGS, estimator=kept)
    assert np.isnan(result.estimate).all()
    assert result.quality["mae"].degraded
    fits.allowed.set()
    eventually(lambda: estimate_of(HEAVY, estimator=kept) == expected)
    assert len(fits) == 2


def test_a_moving_reference_is_learnt_again_only_once_it_has_moved_a_tenth(fits):
    kept = Estimator(SETTINGS)
    used = [fits.index(kept.models("1d", {"v": moved(days)})["v"]) for days in range(9)]
    assert used == [0, 0, 0, 0, 1, 1, 1, 1, 2]


def test_the_last_fit_stands_in_while_the_next_is_made(fits):
    kept = Estimator(SETTINGS, background=in_a_thread)
    first = eventually(lambda: kept.models("1d", {"v": moved(0)}))
    fits.allowed.clear()
    assert [kept.models("1d", {"v": moved(days)}) for days in (10, 20)] == [first, first]
    fits.allowed.set()
    eventually(lambda: kept.models("1d", {"v": moved(10)}) != first)
    assert len(fits) == 2


def test_windows_and_versions_share_a_fit_until_the_reference_changes(fits):
    kept = Estimator(SETTINGS)
    for window in ("1h", "1d", "1h"):
        kept.models(window, {version: prepared(REFERENCE, SETTINGS) for version in "ab"})
    assert len(fits) == 1
    assert kept.models("1h", {"a": prepared(REFERENCE[1:], SETTINGS)}) == {"a": fits[1]}
