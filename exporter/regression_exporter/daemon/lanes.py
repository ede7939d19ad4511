"""Which refreshes run now, so that slow ones cannot hold up the rest and connections stay bounded.

All models share a quick lane. A refresh that outstays it moves to a slow lane of its database, or, if that is
full, is interrupted to wait its turn there. Slow failures, such as timeouts, have a lane apart from that.
"""

import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass

WIDTH = 4
QUICK_SECONDS = 2.0
HEAD_START = 0.25  # most refreshes end within it, and side by side they would only fight over the GIL
PER_DATABASE = 16  # three lanes, and interrupted refreshes that have yet to stop
_SHORTEST_FIRST = 10  # in a queue, each second that a task usually takes counts as arriving this much later
_QUICK, _INTERRUPTED = "quick", "interrupted"


@dataclass(eq=False)
class Task:
    run: Callable[[], None]
    interrupt: Callable[[], None]
    database: Hashable
    usual_seconds: float = 0.0
    failing: bool = False

    @property
    def slow_lane(self) -> Hashable:
        return self.database, self.failing


@dataclass
class _Place:
    lane: Hashable
    since: float


class Lanes:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: dict[Task, _Place] = {}
        self._running: dict[Task, _Place] = {}

    def submit(self, task: Task) -> None:
        lane = _QUICK if task.usual_seconds < QUICK_SECONDS else task.slow_lane
        with self._lock:
            self._waiting[task] = _Place(lane, time.monotonic() + _SHORTEST_FIRST * task.usual_seconds)
            self._start_waiting()

    def clear_quick_lane(self) -> None:
        """Call this several times a second."""
        with self._lock:
            for task, place in self._running.items():
                if place.lane != _QUICK or time.monotonic() - place.since < QUICK_SECONDS:
                    continue
                if sum(other.lane == task.slow_lane for other in self._running.values()) < WIDTH:
                    place.lane = task.slow_lane
                else:
                    place.lane = _INTERRUPTED
                    threading.Thread(target=task.interrupt, name="interrupt", daemon=True).start()
            self._start_waiting()

    def _start_waiting(self) -> None:
        while task := self._next():
            self._running[task] = _Place(self._waiting.pop(task).lane, time.monotonic())
            threading.Thread(target=self._run, args=[task], name="refresh", daemon=True).start()

    def _next(self) -> Task | None:
        places = self._running.values()
        full = {lane for lane, tasks in Counter(place.lane for place in places).items() if tasks >= WIDTH}
        if any(place.lane == _QUICK and time.monotonic() - place.since < HEAD_START for place in places):
            full.add(_QUICK)
        connections = Counter(task.database for task in self._running)
        able = (
            task
            for task, place in self._waiting.items()
            if place.lane not in full and connections[task.database] < PER_DATABASE
        )
        return min(able, key=lambda task: self._waiting[task].since, default=None)

    def _run(self, task: Task) -> None:
        try:
            task.run()
        finally:
            with self._lock:
                del self._running[task]
                self._start_waiting()
