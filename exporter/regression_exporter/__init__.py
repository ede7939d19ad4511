"""Quality and drift of regression models. `evaluate` is the way in from Python."""

from typing import TYPE_CHECKING

from .errors import ConfigError, EvaluationError

if TYPE_CHECKING:
    from .api import Evaluation, Prepared, evaluate, prepare, to_prometheus

__all__ = ["ConfigError", "Evaluation", "EvaluationError", "Prepared", "evaluate", "prepare", "to_prometheus"]


def __getattr__(name: str) -> object:
    """The API loads NumPy and Arrow, which `--help` should not wait for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import api

    return getattr(api, name)
