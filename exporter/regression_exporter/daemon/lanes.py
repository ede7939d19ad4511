"""Which refreshes run now, so that slow ones cannot hold up the rest and connections stay bounded.

All models share a quick lane, and each database has a slow lane and one for the stuck. A refresh that
outstays its lane moves to the next, or, if that is full, is interrupted to wait its turn there.
"""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

WIDTH = 4
QUICK_SECONDS = 2.0
SLOW_SECONDS = 10.0  # or three times what the task usually takes
HEAD_START = 0.25  # most refreshes end within it, and side by side they would only fight over the GIL
PER_DATABASE = 16  # three lanes, and interrupted refreshes that have yet to stop
_SHORTEST_FIRST = 10  # in a queue, each second that a task usually takes counts as arriving this much later


class Speed(IntEnum):
    QUICK = 0
    SLOW = 1
    STUCK = 2

    @classmethod
    def of(cls, seconds: float, *, failed: bool) -> "Speed":
        if seconds < QUICK_SECONDS:
            return cls.QUICK
        return cls.STUCK if failed else cls.SLOW


@dataclass(eq=False)
class Task:
    run: Callable[[], None]
    interrupt: Callable[[Speed], None]
    """Is told the speed to come back with."""
    database: Hashable
    speed: Speed = Speed.QUICK
    usual_seconds: float = 0.0

    @property
    def lane(self) -> Hashable:
        return _QUICK if self.speed == Speed.QUICK else (self.database, self.speed)

    @property
    def patience(self) -> float:
        return (QUICK_SECONDS, max(SLOW_SECONDS, 3 * self.usual_seconds), math.inf)[self.speed]


class _Place(NamedTuple):
    lane: Hashable
    since: float


_QUICK, _INTERRUPTED = "quick", "interrupted"


class Lanes:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: dict[Task, _Place] = {}
        self._running: dict[Task, _Place] = {}

    def submit(self, task: Task) -> None:
        with self._lock:
            self._waiting[task] = _Place(task.lane, time.monotonic() + _SHORTEST_FIRST * task.usual_seconds)
            self._start_waiting()

    def make_way(self) -> None:
        """Call this several times a second."""
        with self._lock:
            for task, (lane, since) in self._running.items():
                if lane == _INTERRUPTED or time.monotonic() - since < task.patience:
                    continue
                task.speed = Speed(task.speed + 1)
                has_room = sum(other.lane == task.lane for other in self._running.values()) < WIDTH
                self._running[task] = _Place(task.lane if has_room else _INTERRUPTED, since)
                if not has_room:
                    threading.Thread(target=task.interrupt, args=[task.speed], daemon=True).start()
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
