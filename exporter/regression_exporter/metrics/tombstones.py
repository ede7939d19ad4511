"""A series whose subject is gone is NaN for a while, or a dashboard's `last_over_time` would revive it."""

import math

from .series import Series

SECONDS = 300


class Tombstones:
    """Follows one model's series from one evaluation to the next."""

    def __init__(self) -> None:
        self._alive: Series = {}
        self._gone_at: dict[tuple[str, tuple[str, ...]], float] = {}

    def after(self, series: Series, now: float) -> Series:
        """The NaNs to publish beside `series`, which it never overlaps. `now` is in seconds."""
        for name, values in self._alive.items():
            present = series.get(name, {})
            self._gone_at.update({(name, labels): now for labels in values if labels not in present})
        self._alive = series
        self._gone_at = {
            (name, labels): gone_at
            for (name, labels), gone_at in self._gone_at.items()
            if now - gone_at < SECONDS and labels not in series.get(name, {})
        }
        tombstones: Series = {}
        for name, labels in self._gone_at:
            tombstones.setdefault(name, {})[labels] = math.nan
        return tombstones
