"""Slow work for a request, kept off the event loop: one piece at a time, behind a short queue."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Result = TypeVar("_Result")


class Refusal(Exception):
    """Sent to the client as plain text."""

    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers or {}


def too_busy(message: str, seconds: int) -> Refusal:
    return Refusal(429, f"{message}; try again in {seconds} s", {"Retry-After": str(seconds)})


class WorkQueue:
    def __init__(self, work: str, places: int) -> None:
        self._work = work
        self._places = asyncio.Semaphore(places)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="queue")

    async def do(self, work: Callable[[], _Result]) -> _Result:
        if self._places.locked():
            raise too_busy(f"too many {self._work} are waiting", 5)
        async with self._places:
            return await asyncio.wrap_future(self._thread.submit(work))
