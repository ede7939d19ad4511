"""The daemon's front page: one row for each model, the worst first."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from ... import words
from ...moments import ratio
from ...stats.findings.kinds import KINDS, QUALITY_DEGRADED, WORST_FIRST
from ...stats.results import WindowResult
from ..status import ModelStatus
from .templating import render_page

_RECOVERED_FOR = timedelta(hours=1)


class Filter(NamedTuple):
    text: str = ""
    """Each word is part of a name, or of a tag as in team=pricing."""
    state: str = ""

    def finds(self, status: ModelStatus) -> bool:
        described = " ".join([status.model.name, *map("=".join, status.model.tags.items())]).lower()
        return all(word in described for word in self.text.lower().split())


class _Row(NamedTuple):
    status: ModelStatus
    result: WindowResult | None
    """Of the version that the leading finding is about, or else of all."""
    elsewhere: list[str]
    """The other windows in which quality has degraded, where the alert window has not."""
    error: str | None

    @property
    def rank(self) -> tuple[object, ...]:
        status, kind, excess = self.status, len(KINDS), 0.0
        for finding in status.findings[:1]:
            kind = KINDS.index(finding.kind)
            if finding.kind is QUALITY_DEGRADED:
                badness = status.model.measures[finding.subject].badness
                excess = max(0, ratio(badness(finding.value), badness(finding.limit)))
        state, name = WORST_FIRST.index(status.headline.state), words.natural_order(status.model.name)
        return state, not status.failing, kind, -excess, not self.elsewhere, name


def _row(status: ModelStatus, now: datetime) -> _Row:
    recent = status.failing or (status.error_at and now - status.error_at < _RECOVERED_FOR)
    error = status.error if recent else None
    if not status.has_report:
        return _Row(status, None, [], error)
    assert status.evaluation is not None
    evaluation = status.evaluation.published
    degraded = {
        one.window: None
        for one in evaluation.results
        if one.serves and any(judgement.degraded for judgement in one.quality.values())
    }
    elsewhere = [] if status.headline.state == "bad" else list(degraded)
    return _Row(status, evaluation.result(version=evaluation.leading_version()), elsewhere, error)


def render_status(
    statuses: Sequence[ModelStatus], now: datetime, wanted: Filter, *, notice: str | None = None
) -> str:
    """`notice` is about the whole process. Links are relative, so the page works under a proxy's prefix."""
    found = list(filter(wanted.finds, statuses))
    rows = [_row(status, now) for status in found if wanted.state in ("", status.headline.state)]
    return render_page(
        "status.html",
        rows=sorted(rows, key=lambda row: row.rank),
        counts={state: sum(one.headline.state == state for one in found) for state in WORST_FIRST},
        total=len(statuses),
        wanted=wanted,
        now=now,
        notice=notice,
        served=True,
    )
