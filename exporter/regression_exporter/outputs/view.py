"""The part of an evaluation that a report or a profile is about."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from ..config import ALL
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


def view_of(evaluation: Evaluation, selection: Selection, *, single_rows: bool, page: bool = False) -> View:
    """Raises ConfigError for an unknown window, version or segment.

    Unless a version is chosen, a `page` opens on the one that a finding is about, or else on all together.
    """
    window, version, segment = selection
    opening = version
    if page and evaluation.overall and version is None:
        opening = next(
            filter(None, (one.model_version for one in evaluation.verdict_of(window).findings)), ALL
        )
    result = whole = evaluation.result(window, opening)
    audience = None if single_rows else privacy.AGGREGATES
    if segment:
        result = of_segment(whole, *segment, privacy.fewest_rows(whole.settings, audience))
        evaluation, version = Evaluation(evaluation.settings, evaluation.freshness, (result,)), None
    shown = evaluation.shown_to(audience) if audience else evaluation
    visible = privacy.shown(result, audience) if audience else result
    return View(
        evaluation.at,
        segment,
        single_rows,
        shown.verdict_of(whole.window, version),
        visible,
        result,
        whole.sampled_ratio,
    )


def parse_segment(text: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not equals:
        raise ConfigError(f"{text!r} is no segment; write COLUMN=VALUE, such as city=Lyon")
    return column, value
