"""Calling users' own functions."""

from collections.abc import Callable
from typing import Any, TypeVar

from ..errors import EvaluationError

_Result = TypeVar("_Result")


def function_name(function: Callable[..., Any]) -> str:
    return f"{function.__module__}:{getattr(function, '__qualname__', type(function).__qualname__)}"


def call(
    function: Callable[..., Any], arguments: tuple[Any, ...], read: Callable[[Any], _Result], returns: str
) -> _Result:
    """`read` checks and converts what the function returned, which `returns` describes."""
    name = function_name(function)
    try:
        returned = function(*arguments)
    except (Exception, SystemExit) as error:
        raise EvaluationError(f"{name} raised {type(error).__name__}: {error}; fix the function") from error
    try:
        return read(returned)
    except (TypeError, ValueError) as error:
        raise EvaluationError(f"{name} returned a {type(returned).__name__}; return {returns}") from error
