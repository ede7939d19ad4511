"""The report of one window, as one HTML file that works offline."""

from collections.abc import Sequence
from importlib.metadata import version
from urllib.parse import urlencode

from ...data.levels import OTHER
from ...stats.findings import cause_sentence
from ..json_values import json_values
from ..view import View
from .charts import chart_data
from .sections import PLOTTED, TITLES, filled_sections
from .templating import render_page


def render_html(view: View, sections: Sequence[str] | None = None, *, served: bool = False) -> str:
    """`served` adds links to the daemon's other pages. Raises ConfigError for an unknown section."""
    result, at, rows = view.result, view.at, view.single_rows
    names = filled_sections(view.with_rows, sections, rows=rows)
    plotted = any(name in PLOTTED for name in names)
    data = chart_data(view.with_rows, names, single_rows=rows)

    def link(**extra: str) -> str:
        address = {"model": result.settings.name, "version": result.version, "window": result.window}
        return "report?" + urlencode(address | {"at": at.isoformat()} | extra)

    return render_page(
        "report.html",
        result=result,
        settings=result.settings,
        current=result.current,
        reference=result.reference,
        at=at,
        rows=rows,
        segment=view.segment,
        sampled_ratio=view.sampled_ratio,
        link=link if served else None,
        sections={name: TITLES[name] for name in names},
        plotted=plotted,
        data=data,
        encoded=json_values(data if plotted else data | {"features": []}),
        verdict=view.verdict,
        cause_sentence=cause_sentence,
        other=OTHER,
        program_version=version("regression-exporter"),
    )
