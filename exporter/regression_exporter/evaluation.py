"""What one evaluation of one model gives. Every output is made from this."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from .config import Model, Settings
from .errors import ConfigError
from .files import replacing
from .stats.results import WindowResult
from .words import suggestion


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

    def to_html(
        self,
        path: str | Path | None = None,
        *,
        window: str | None = None,
        version: str | None = None,
        segment: tuple[str, str] | None = None,
        sections: str | Sequence[str] | None = None,
        rows: bool = True,
    ) -> str | None:
        """The report as a page that works offline: written to `path`, or else returned.

        `segment` is (column, value). `sections` is "short" or a list of names. Without `rows`, the page
        holds only aggregates.
        """
        from .outputs.report.html import render_html

        names = [sections] if isinstance(sections, str) else sections
        result = self.result(window, version)
        return _delivered(render_html(result, self.at, rows=rows, sections=names, segment=segment), path)

    def to_json(
        self,
        path: str | Path | None = None,
        *,
        window: str | None = None,
        version: str | None = None,
        segment: tuple[str, str] | None = None,
        rows: bool = True,
    ) -> str | None:
        """The profile as JSON: written to `path`, or else returned."""
        from .outputs.profile import render_json

        return _delivered(
            render_json(self.result(window, version), self.at, rows=rows, segment=segment), path
        )

    def _repr_html_(self) -> str:
        """For notebooks. The frame keeps the report's styles and scripts apart from the notebook's."""
        page = html.escape(self.to_html() or "")
        return (
            '<iframe title="Model report" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 800px; border: 0" srcdoc="{page}"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<Evaluation of {self.settings.name!r} at {self.at}: {len(self.results)} result(s)>"


def _delivered(text: str, path: str | Path | None) -> str | None:
    if path is None:
        return text
    with replacing(Path(path)) as file:
        file.write(text)
    return None
