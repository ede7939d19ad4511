"""The part of an evaluation that a report or a profile is about."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from ..errors import ConfigError
from ..stats import privacy
from ..stats.evaluate import of_segment
from ..stats.evaluation import Evaluation
from ..stats.findings.kinds import Verdict
from ..stats.results import WindowResult


class Selection(NamedTuple):
    """What was asked for. `Evaluation.result` has the defaults."""

    window: str | None = None
    version: str | None = None
    segment: tuple[str, str] | None = None
    """A column and one of its values."""


@dataclass(frozen=True)
class View:
    at: datetime
    segment: tuple[str, str] | None
    single_rows: bool
    verdict: Verdict
    """Of all versions, unless one was asked for."""
    result: WindowResult
    """What may be shown."""
    with_rows: WindowResult
    """The same before the privacy rule, to draw from."""
    sampled_ratio: float


def view_of(evaluation: Evaluation, selection: Selection, *, single_rows: bool) -> View:
    """Raises ConfigError for an unknown window, version or segment."""
    window, version, segment = selection
    result = whole = evaluation.result(window, version)
    audience = None if single_rows else privacy.AGGREGATES
    if segment:
        result = of_segment(whole, *segment, privacy.fewest_rows(whole.settings, audience))
    results = (result,) if segment else tuple(r for r in evaluation.results if r.window == whole.window)
    shown = replace(evaluation, results=results, history=None if segment else evaluation.history)
    shown = shown.shown_to(audience) if audience else shown
    verdict, visible = shown.verdict_of(whole.window, version), shown.result(whole.window, whole.version)
    return View(evaluation.at, segment, single_rows, verdict, visible, result, whole.sampled_ratio)


def parse_segment(text: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not equals:
        raise ConfigError(f"{text!r} is no segment; write COLUMN=VALUE, such as city=Lyon")
    return column, value
