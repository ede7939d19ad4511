"""The daemon's front page: every model's state, its last error and its recent refreshes."""

from collections.abc import Sequence
from datetime import datetime

from ...stats.findings import WORST_FIRST, cause_sentence
from ..status import ModelStatus
from .templating import render_page


def render_status(statuses: Sequence[ModelStatus], now: datetime, *, notice: str | None = None) -> str:
    """Failing models come first, then the worst. `notice` is about the whole process, such as a bad reload.

    Links are relative (`report?model=...`, `metrics`), so the page works under a proxy's prefix.
    """
    ordered = sorted(
        statuses, key=lambda s: (not s.failing, WORST_FIRST.index(s.headline.state), s.model.name)
    )
    return render_page("status.html", statuses=ordered, now=now, notice=notice, cause_sentence=cause_sentence)
