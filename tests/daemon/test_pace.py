from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daemon.harness import model
from regression_exporter.config import Model, validate
from regression_exporter.data.dataset import Cost
from regression_exporter.refresh import Pace, Refresh


def pace_after(*busy, pushed_down=False, **keys):
    pace = Pace(validate(Model, model("m", database="sqlite://", **keys)))
    for seconds in busy:
        pace.record(Refresh(seconds, SimpleNamespace(cost=Cost(0, seconds, pushed_down))))
    return pace


@pytest.mark.parametrize(
    ("busy", "pushed_down", "others", "expected"),
    [
        ([0.5] * 3, False, [], 60),
        ([20] * 3, False, [], 200),
        ([30] * 3, True, [], 3600),
        ([600] * 3, True, [], 6000),
        ([0.5] * 3, False, [600], 60),
        ([0.2] * 3, False, [0.2] * 99, 200),
        pytest.param([20, 20], False, [], 60, id="never the first two"),
        pytest.param([0.1, 0.1, 20, 0.1, 20], False, [], 60, id="a lock or two"),
        pytest.param([20] * 9 + [0.1] * 3, False, [], 60, id="recovered"),
        pytest.param([100] * 3, False, [], 300, id="the ceiling in memory"),
    ],
)
def test_the_default_interval(busy, pushed_down, others, expected):
    assert pace_after(*busy, pushed_down=pushed_down).interval(others) == pytest.approx(expected)


def test_a_chosen_interval_is_kept():
    assert pace_after(30, 30, 30, pushed_down=True, interval="5s").interval() == 5


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_the_models_of_a_database_together_keep_it_busy_at_most_a_tenth_of_the_time(costs):
    shares = (
        cost / pace_after(*[cost] * 3).interval(costs[:i] + costs[i + 1 :]) for i, cost in enumerate(costs)
    )
    assert sum(shares) == pytest.approx(min(0.1, sum(costs) / 60))


@pytest.mark.parametrize(
    ("seconds", "expected"), [(0.1, [5, 10, 20, 40, 60, 60, 60]), (60, [5, 10, 20, 40, 80, 160, 300])]
)
def test_retries_back_off_up_to_the_interval_or_further_after_timeouts(seconds, expected):
    pace, failed = pace_after(), Refresh(seconds, error="no")
    assert [pace.record(failed) or pace.delay(failed, pace.interval()) for _ in expected] == expected
