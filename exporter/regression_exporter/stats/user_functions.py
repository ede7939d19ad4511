"""Calling users' own functions."""

from collections.abc import Callable
from typing import Any, TypeVar

from ..errors import EvaluationError, without_text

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
        raise EvaluationError(f"{name} raised {without_text(error)}; fix the function") from None
    try:
        return read(returned)
    except (TypeError, ValueError, OverflowError):
        raise EvaluationError(f"{name} returned a {type(returned).__name__}; return {returns}") from None
