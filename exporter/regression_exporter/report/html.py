"""The report of one window as one HTML file."""

from collections.abc import Sequence
from datetime import datetime

from ..stats.results import WindowResult
from .page import render_page


def render_html(
    result: WindowResult,
    at: datetime,
    *,
    rows: bool = True,
    sections: Sequence[str] | None = None,
    segment: tuple[str, str] | None = None,
    served: bool = False,
) -> str:
    return render_page("report.html", result=result)
