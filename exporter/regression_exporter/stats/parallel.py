"""Columns on threads. NumPy releases the GIL, so this pays once the arrays are long."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")
_FEWEST_ROWS = 50_000
_POOL = ThreadPoolExecutor(min(os.cpu_count() or 1, 4), thread_name_prefix="stats")


def each(function: Callable[[_Key], _Value], keys: Iterable[_Key], rows: int) -> dict[_Key, _Value]:
    """`function` must not call this again, nor run users' code: every model shares the threads."""
    if rows < _FEWEST_ROWS:
        return {key: function(key) for key in keys}
    # The context carries NumPy's error state.
    futures = {key: _POOL.submit(copy_context().run, function, key) for key in keys}
    return {key: future.result() for key, future in futures.items()}
