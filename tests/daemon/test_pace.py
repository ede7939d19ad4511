import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daemon.harness import model
from regression_exporter.config import Model, validate
from regression_exporter.daemon import lanes, pace
from regression_exporter.daemon.lanes import Lanes, Speed, Task
from support.processes import eventually

DEFAULT = validate(Model, model("m", database="sqlite://"))


@pytest.mark.parametrize(
    ("busy", "pushed_down", "others", "expected"),
    [
        (0.5, False, [], 60),
        (30, False, [], 300),
        (30, True, [], 3600),
        (600, True, [], 6000),
        (0.5, False, [600], 60),
        (1, False, [1] * 99, 1000),
    ],
)
def test_the_default_interval(busy, pushed_down, others, expected):
    assert pace.interval(DEFAULT, busy, pushed_down, others) == pytest.approx(expected)


def test_a_chosen_interval_is_kept():
    assert pace.interval(validate(Model, model("m", database="sqlite://", interval="5s")), 30, True) == 5


@given(st.lists(st.floats(0, 1000), min_size=1, max_size=30))
def test_the_models_of_a_database_together_keep_it_busy_at_most_a_tenth_of_the_time(costs):
    shares = (
        cost / pace.interval(DEFAULT, cost, False, costs[:i] + costs[i + 1 :]) for i, cost in enumerate(costs)
    )
    assert sum(shares) == pytest.approx(min(0.1, sum(costs) / 60))


def test_retries_back_off_up_to_the_interval():
    assert [pace.retry_delay(n, 60) for n in (1, 2, 3, 4, 5, 10**6)] == [5, 10, 20, 40, 60, 60]


def test_refreshes_that_ignore_interruption_are_bounded_and_leave_other_databases_alone(monkeypatch):
    monkeypatch.setattr(lanes, "QUICK_SECONDS", 0.01)
    queue, release, done, started = Lanes(), threading.Event(), threading.Event(), []

    def hang():
        started.append(1)
        release.wait()

    for _ in range(100):
        queue.submit(Task(hang, lambda _: None, "silent"))
    queue.submit(Task(done.set, lambda _: None, "healthy"))
    eventually(lambda: queue.make_way() or done.is_set(), every=0.01)
    eventually(lambda: len(started) == lanes.PER_DATABASE)
    release.set()
    eventually(lambda: len(started) == 100)


def test_a_slow_model_that_works_is_not_held_behind_those_that_hang(monkeypatch):
    monkeypatch.setattr(lanes, "QUICK_SECONDS", 0.01)
    monkeypatch.setattr(lanes, "SLOW_SECONDS", 0.02)
    monkeypatch.setattr(lanes, "HEAD_START", 0)
    queue, over, done = Lanes(), threading.Event(), threading.Event()

    def hang(speed):
        interrupted = threading.Event()

        def run():
            while not (over.is_set() or interrupted.wait(0.01)):
                pass

        queue.submit(Task(run, lambda slower: interrupted.set() or hang(slower), "db", speed))

    for speed in [Speed.QUICK, Speed.SLOW] * 20:
        hang(speed)
    queue.submit(Task(done.set, lambda _: None, "db", Speed.SLOW, usual_seconds=5))
    eventually(lambda: queue.make_way() or done.is_set(), every=0.01)
    over.set()
