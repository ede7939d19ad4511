"""The failures that a user can fix. Each message names the cause and the fix, and holds no secret."""

from pathlib import Path
from traceback import walk_tb


class ExporterError(Exception):
    """Shown as one message, without a traceback."""

    exit_status = 1


class ConfigError(ExporterError, ValueError):
    """Bad usage or a bad config."""

    exit_status = 2


class EvaluationError(ExporterError):
    """A model could not be evaluated: its database, its data or one of its custom functions failed."""


def without_text(error: BaseException) -> str:
    """An exception from a user's code as its type and its place. Its text may hold a row or a password."""
    for frame, line in list(walk_tb(error.__traceback__))[1:]:  # the first is ours, which caught it
        file = Path(frame.f_code.co_filename)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in ("pkgutil", "importlib"):
            return f"{type(error).__name__} at line {line} of {file.name}"
    return type(error).__name__
