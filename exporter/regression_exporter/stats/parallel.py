"""Work on threads. NumPy releases the GIL, so this pays once the arrays are long."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import TypeVar

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")
_FEWEST_ROWS = 50_000
_POOL = ThreadPoolExecutor(min(os.cpu_count() or 1, 4), thread_name_prefix="stats")


def started(function: Callable[[], _Value], rows: int) -> Callable[[], _Value]:
    """Begins the work, and gives a function that waits for its result.

    `function` must not start work of its own, nor run users' code: every model shares the threads.
    """
    if rows < _FEWEST_ROWS:
        value = function()
        return lambda: value
    return _POOL.submit(copy_context().run, function).result  # the context carries NumPy's error state


def each(function: Callable[[_Key], _Value], keys: Iterable[_Key], rows: int) -> dict[_Key, _Value]:
    results = {key: started(partial(function, key), rows) for key in keys}
    return {key: result() for key, result in results.items()}
