import pytest

from stats.simulation import World, rates

DAILY = World(rows_per_day=1000)


@pytest.mark.parametrize("rows", [30, 300, 10_000])
def test_independent_rows_are_quiet(rows):
    found = rates(World(), 5000, rows, references=30, windows=10)
    assert found["drift"] <= 0.02
    assert found["segment"] <= 0.01


@pytest.mark.parametrize("rows", [300, 10_000])
def test_half_a_standard_deviation_is_found(rows):
    assert rates(World(), 5000, rows, references=20, windows=5, shift=0.5)["x0"] >= 0.95


def test_a_daily_rhythm_is_quiet():
    found = rates(DAILY, 28_000, 1000, references=50, windows=10)
    assert found["crossed"] > 0.9
    assert found["drift"] < 0.03
    assert found["quality"] <= 0.01
    assert found["segment"] <= 0.01


def test_windows_that_hold_exactly_one_day_are_quiet_too():
    assert rates(DAILY, 28_000, 1000, references=50, windows=10, start=0)["drift"] <= 0.05


def test_faults_are_found_through_a_daily_rhythm():
    found = rates(DAILY, 28_000, 1000, references=20, windows=5, shift=1, error_factor=2)
    assert found["x0"] >= 0.95
    assert found["quality"] >= 0.95


def test_one_bad_segment_is_found_through_a_daily_rhythm():
    assert rates(DAILY, 28_000, 1000, references=20, windows=5, city_error_factor=2.5)["city 02"] >= 0.95
