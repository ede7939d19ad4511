"""What one evaluation of one model gives. Every output is made from this."""

from dataclasses import dataclass
from datetime import datetime

from .config import Model, Settings
from .config.section import suggestion
from .errors import ConfigError
from .stats.results import WindowResult


@dataclass(frozen=True, eq=False)
class Evaluation:
    settings: Settings
    at: datetime
    results: tuple[WindowResult, ...]
    """One for each window and version."""
    newest_row: datetime | None = None
    newest_labelled_row: datetime | None = None

    def result(self, window: str | None = None, version: str | None = None) -> WindowResult:
        """By default, of the window that alerts look at, and of the version with most rows in it."""
        windows = list(dict.fromkeys(result.window for result in self.results))
        window = window or (self.settings.alerting_window if isinstance(self.settings, Model) else windows[0])
        if window not in windows:
            raise ConfigError(f"{self.settings.name} has no window {window!r}; {suggestion(window, windows)}")
        versions = {result.version: result for result in self.results if result.window == window}
        if version is None:
            return max(versions.values(), key=lambda result: result.current.rows)
        if version not in versions:
            raise ConfigError(
                f"no rows of version {version!r} in {window}; {suggestion(version, list(versions))}"
            )
        return versions[version]
