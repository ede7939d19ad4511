"""The daemon's sense of time, which tests replace."""

import time
from datetime import UTC, datetime


class Clock:
    def now(self) -> datetime:
        """The wall clock, which may be set back."""
        return datetime.now(UTC)

    def steady(self) -> float:
        """Seconds that only go forward, but that stop while a machine sleeps."""
        return time.monotonic()
