"""One version's rows in one window beside its reference, and what that reference may be trusted to judge."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ..cached import cached
from ..config import Settings
from ..data.sums import Totals
from .drift.evidence import Rhythm
from .quality.measuring import tamed_totals
from .quality.scored import Scored
from .reference import PreparedReference
from .summary import Summary

Reason = Literal[
    "too_few_rows",
    "labels_immature",
    "predictions_missing",
    "empty_reference",
    "small_reference",
    "undefined_metric",
    "reference_overlaps",
    "own_reference",
    "rows_dropped",
    "errors_too_small",
]
"""Why a verdict that is due cannot be given."""


@dataclass(frozen=True, eq=False)
class Comparison:
    settings: Settings
    version: str
    scored: Scored
    current: Summary
    reference: PreparedReference | None
    rhythms: Mapping[str, Rhythm] = field(default_factory=dict)
    """By column, where the reference has no timestamps."""

    @cached
    def obstacle(self) -> Reason | None:
        """Why the reference cannot judge these rows: it holds them."""
        if self.reference is None or self.settings.reference_is_simultaneous:
            return "own_reference" if self.version == self.settings.reference_version else None
        shared = (
            window.period and rows.time is not None and len(rows.between(window.period))
            for window, rows in zip(
                self.current.data, (side.rows for side in self.reference.data), strict=True
            )
        )
        return "reference_overlaps" if any(shared) else None

    @property
    def yardstick(self) -> PreparedReference | None:
        """The reference, if it may give verdicts."""
        return None if self.obstacle else self.reference

    @property
    def other_time(self) -> PreparedReference | None:
        """The yardstick, if it is of another time. One of the same time shares the window's faults."""
        return None if self.settings.reference_is_simultaneous else self.yardstick

    @cached
    def tamed(self) -> Totals:
        """The window's totals, to compare with `PreparedReference.tamed`: capped as those are."""
        caps = self.yardstick.caps if self.yardstick else {}
        return (
            tamed_totals(self.current.data.quality, self.scored, self.settings, caps) or self.current.totals
        )

    def short_reference(self, rows: int) -> Reason | None:
        if rows >= self.settings.min_rows:
            return None
        return "small_reference" if rows else "empty_reference"
