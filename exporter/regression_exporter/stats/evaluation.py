"""What one evaluation of one model gives. Every output is made from this."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Self

from ..cached import cached
from ..config import ALL, Settings
from ..data.dataset import Cost, Freshness
from ..errors import ConfigError
from ..words import suggestion
from . import privacy
from .findings.kinds import Verdict
from .findings.verdict import judge
from .history.recall import History
from .results import WindowResult


@dataclass(frozen=True, eq=False)
class Evaluation:
    settings: Settings
    freshness: Freshness
    results: tuple[WindowResult, ...]
    """One for each window and version."""
    cost: Cost = field(default_factory=Cost)
    history: History | None = None
    """None where there is none to be had: with `history: 0s`, and for frames."""
    overall: tuple[WindowResult, ...] = ()
    """For a model with versions, each window's rows all together. No finding is about these."""

    @property
    def at(self) -> datetime:
        return self.freshness.at

    @cached
    def verdict(self) -> Verdict:
        """The model's state and findings: those of all its versions, in the window that alerts look at."""
        return self.verdict_of()

    @cached
    def published(self) -> Self:
        """What the gauges may show of it."""
        return self.shown_to(privacy.GAUGES)

    def verdict_of(self, window: str | None = None, version: str | None = None) -> Verdict:
        """The same for another window, or for one version alone."""
        return judge(self._results(window, None if version == ALL else version), self.freshness, self.history)

    def result(self, window: str | None = None, version: str | None = None) -> WindowResult:
        """One result: by default, of the window that alerts look at and the version with most rows in it."""
        if version == ALL and self.overall:
            window = self._results(window, None)[0].window
            return next(result for result in self.overall if result.window == window)
        return max(self._results(window, version), key=lambda result: result.current.rows)

    def leading_version(self, window: str | None = None) -> str | None:
        """The one to look at first: that of the worst finding about a version, or else all together."""
        findings = (self.verdict_of(window) if window else self.verdict).findings
        return next(filter(None, (one.model_version for one in findings)), ALL) if self.overall else None

    def shown_to(self, audience: privacy.Audience) -> Self:
        """A copy that holds only what the audience may see."""
        results, overall = (
            tuple(privacy.shown(one, audience) for one in each) for each in (self.results, self.overall)
        )
        return replace(
            self,
            results=results,
            overall=overall,
            history=self.history and privacy.shown_history(self.history),
        )

    def _results(self, window: str | None, version: str | None) -> list[WindowResult]:
        windows = list(dict.fromkeys(result.window for result in self.results))
        window = window or self.settings.alerting_window
        if window not in windows:
            raise ConfigError(f"{self.settings.name} has no window {window!r}; {suggestion(window, windows)}")
        versions = {result.version: result for result in self.results if result.window == window}
        if version is not None and version not in versions:
            fix = suggestion(version, list(versions))
            raise ConfigError(f"no rows of version {version!r} in {window}; {fix}")
        return [result for name, result in versions.items() if version in (None, name)]

    def __repr__(self) -> str:
        return f"<Evaluation of {self.settings.name!r} at {self.at}: {len(self.results)} result(s)>"
