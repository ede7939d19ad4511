"""The failures that a user can fix. Each message names the cause and the fix, and holds no secret."""


class ExporterError(Exception):
    """Shown as one message, without a traceback."""

    exit_status = 1


class ConfigError(ExporterError, ValueError):
    """Bad usage or a bad config."""

    exit_status = 2


class EvaluationError(ExporterError):
    """A model could not be evaluated: its database, its data or one of its custom functions failed."""
