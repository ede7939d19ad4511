"""The part of an evaluation that a report or a profile is about."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from ..config import ALL
from ..data.levels import OTHER
from ..errors import ConfigError
from ..stats import privacy
from ..stats.evaluate import of_segment
from ..stats.evaluation import Evaluation
from ..stats.findings.kinds import Verdict
from ..stats.history.recall import History
from ..stats.results import WindowResult
from ..words import natural_order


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
    history: History | None
    versions: list[str]
    """Those that have rows in any window."""
    segments: list[tuple[str, str]]
    """Those that are named in this window."""
    lacking: tuple[str, ...] = ()
    """A sentence for each thing that was asked for, and is not there."""


def view_of(evaluation: Evaluation, selection: Selection, *, single_rows: bool, page: bool = False) -> View:
    """Raises ConfigError for an unknown window, version or segment.

    Unless a version is chosen, a `page` opens on the one that a finding is about, or else on all together.
    """
    window, version, segment = selection
    opening = version or (evaluation.leading_version(window) if page else None)
    result = whole = evaluation.result(window, opening)
    history, every = evaluation.history, (*evaluation.overall, *evaluation.results)
    audience = None if single_rows else privacy.AGGREGATES
    if segment:
        result = of_segment(whole, *segment, privacy.fewest_rows(whole.settings, audience))
        evaluation, version = Evaluation(evaluation.settings, evaluation.freshness, (result,)), None
    shown = evaluation.shown_to(audience) if audience else evaluation
    return View(
        evaluation.at,
        segment,
        single_rows,
        shown.verdict_of(whole.window, version),
        shown.result(whole.window, None if segment else opening),
        result,
        whole.sampled_ratio,
        history,
        sorted(
            {one.version for one in every if one.current.rows or one.current.counts.rows}, key=natural_order
        ),
        [(column, name) for column, named in whole.segments.items() for name in named if name != OTHER],
    )


def nearest_view(evaluation: Evaluation, selection: Selection, *, single_rows: bool, page: bool) -> View:
    """The same, but it does without whatever is not there."""
    (window, version, segment), lacking = selection, []
    every = (*evaluation.overall, *evaluation.results)
    if window and window not in {one.window for one in every}:
        lacking.append(f"This model has no {window} window.")
        window = None
    shown = window or evaluation.settings.alerting_window
    if version and version not in {one.version for one in every if one.window == shown}:
        lacking += [f"Version {version} has no rows in this window."] * (version != ALL)
        version = None
    try:
        view = view_of(evaluation, Selection(window, version, segment), single_rows=single_rows, page=page)
    except ConfigError:
        lacking.append(f"{' = '.join(segment or ())} has too few rows here, or none, so these are all rows.")
        view = view_of(evaluation, Selection(window, version), single_rows=single_rows, page=page)
    return replace(view, lacking=tuple(lacking))


def parse_segment(text: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not equals:
        raise ConfigError(f"{text!r} is no segment; write COLUMN=VALUE, such as city=Lyon")
    return column, value
