"""Durations and instants as people write them in a config or on the command line."""

import re
from datetime import UTC, date, datetime, timedelta

from ..words import typed

_UNITS = {
    "y": timedelta(days=365),
    "w": timedelta(weeks=1),
    "d": timedelta(days=1),
    "h": timedelta(hours=1),
    "m": timedelta(minutes=1),
    "s": timedelta(seconds=1),
    "ms": timedelta(milliseconds=1),
}
DURATION_PATTERN = "".join(rf"(?:(\d{{1,9}}){unit})?" for unit in _UNITS)
_LONGEST_YEARS = 100
_NEARLY_A_TIME = r"-?\d[\d\s.,:/+TZ-]*((?i:[smhdwy]|(sec|second|min|minute|hr|hour|day|week|month|year)s?))?"


def parse_duration(text: str) -> timedelta:
    """Read a Prometheus duration."""
    match = re.fullmatch(DURATION_PATTERN, "0s" if text == "0" else text)
    if not text or match is None:
        raise ValueError(f"{typed(text, _NEARLY_A_TIME)} is not a duration; write it like 90s, 1h30m or 7d")
    parts = zip(match.groups(), _UNITS.values(), strict=True)
    seconds = sum(int(count) * unit.total_seconds() for count, unit in parts if count)
    if seconds > _LONGEST_YEARS * _UNITS["y"].total_seconds():
        raise ValueError(f"{text} is too long; the longest duration is {_LONGEST_YEARS}y")
    return timedelta(seconds=seconds)


def format_duration(duration: timedelta) -> str:
    text = ""
    for name in ("d", "h", "m", "s", "ms"):
        count, duration = divmod(duration, _UNITS[name])
        text += f"{count}{name}" if count else ""
    return text or "0s"


def parse_instant(value: str | date) -> datetime:
    """Read an ISO 8601 time, which is in UTC when it has no offset."""
    try:
        instant = datetime.fromisoformat(str(value))
    except ValueError:
        raise ValueError(
            f"{typed(value, _NEARLY_A_TIME)} is not an ISO 8601 time; "
            "write it like 2026-09-01 or 2026-09-01T12:00:00+02:00"
        ) from None
    if not 1800 <= instant.year <= 2200:
        raise ValueError(f"{value} is out of range; give a year from 1800 to 2200")
    return instant.astimezone(UTC) if instant.tzinfo else instant.replace(tzinfo=UTC)
