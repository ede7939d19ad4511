"""Recognising times by their values."""

from datetime import datetime

from ...source.clock import TIME_KINDS
from .columns import Column

_TIME_WORDS = {"at", "ts", "time", "timestamp", "date", "datetime", "day", "epoch", "created", "dt"}
_DAYS = ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%Y/%m/%d", "%Y%m%d")
_PATTERNS = [day + time for day in _DAYS for time in ("", " %H:%M", " %H:%M:%S")]
_EPOCH_SECONDS = (6e8, 4e9)  # from 1989 to 2096


def holds_times(column: Column) -> bool:
    """A number is a time only if its name says so too."""
    if column.kind in TIME_KINDS:
        return True
    if not column.values:
        return False
    if (numbers := column.numbers) is None:
        return all(_reads("%Y-%m-%d", str(value)[:10]) for value in column.values) or bool(
            patterns_of(column)
        )
    low, high = _EPOCH_SECONDS
    epoch = any(low < min(numbers) / unit <= max(numbers) / unit < high for unit in (1, 1e3, 1e6, 1e9))
    return bool(_TIME_WORDS & {*column.words}) and (epoch or bool(patterns_of(column)))


def patterns_of(column: Column) -> list[str]:
    """Each `timestamp_format` that reads every value. None is needed for ISO 8601 or epoch numbers."""
    texts = [str(value) for value in column.values]
    return [pattern for pattern in _PATTERNS if texts and all(_reads(pattern, text) for text in texts)]


def _reads(pattern: str, text: str) -> bool:
    try:
        year = datetime.strptime(text, pattern).year  # noqa: DTZ007
    except ValueError:
        return False
    return not text.isdigit() or (len(text) == len("20260901") and 1900 < year < 2200)
