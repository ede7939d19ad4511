"""Which of a window's differences from the reference are news, given what the model's history watches."""

from collections.abc import Sequence
from datetime import datetime

from ... import words
from ...config import Settings
from ..drift.verdicts import ColumnDrift
from ..history.pages import Page
from ..history.recall import History, Subject
from ..results import WindowResult
from ..summary import Summary
from .kinds import Remark

_NEARLY_ALL = 0.8


class Past:
    """The `leaves_` methods say what the history leaves to the reference. With no history, that is all."""

    def __init__(self, settings: Settings, history: History | None) -> None:
        self.settings, self.history = settings, history or History()
        self.awaited = history is not None and not (history.period or history.error)
        self._watched = {subject.column for subject in self.history.watched}

    def has_threshold(self, column: str) -> bool:
        """Whether the user has said how far from the reference this column may be."""
        return self.settings.drift_test(column).threshold is not None

    def leaves_drift(self, column: str, drift: ColumnDrift) -> bool:
        # A history may have known a broken column in no other state, and a canary is lost in its sums.
        return drift.stuck or self.has_threshold(column) or self._leaves(column)

    def leaves_values(self, column: str, window: Summary, reference: Summary | None) -> bool:
        lost = window.missing_ratios[column] - (reference.missing_ratios[column] if reference else 0)
        return window.missing_ratios[column] == 1 or lost >= _NEARLY_ALL or self._leaves(column)

    def leaves_segment(self, segment: Subject) -> bool:
        return not self.awaited and segment not in self.history.watched

    def _leaves(self, column: str) -> bool:
        return not self.awaited and column not in self._watched

    def page(self, result: WindowResult) -> Page | None:
        return (
            self.history.pages.get(result.version) if result.window == self.settings.alerting_window else None
        )

    def began(self, *subjects: Subject) -> datetime | None:
        """The first clear step in these numbers. One that names no level stands for each of its levels."""
        steps = self.history.steps.items()
        return min((at for one, at in steps if {one, one._replace(level="")} & set(subjects)), default=None)

    def nothing_new(self, difference: str, subjects: Sequence[Subject], section: str) -> Remark | None:
        """A remark on what differs from the reference, but not from the model's own recent past."""
        changed = {change.subject.column for change in self.history.changes if change.lasts}
        if self.awaited or not (names := [one.name for one in subjects if one.column not in changed]):
            return None
        detail = words.sentences(words.listed(names), "Slow slides and old shifts become the new usual")
        return Remark("good", f"{difference}, but as usual lately", detail, section)
