"""The HTML pages: the report of one window, which works offline, the status page and the runbook."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from importlib.metadata import version
from urllib.parse import urlencode

from markdown_it import MarkdownIt

from ...data.levels import OTHER
from ...errors import ConfigError
from ...stats.findings.against_reference import cause_sentence
from ...stats.findings.kinds import WORST_FIRST
from ...stats.results import WindowResult
from ...words import suggestion
from ..json_values import json_values
from ..status import ModelStatus
from ..view import View
from .charts import chart_data
from .templating import asset, render_page

TITLES = {
    "time": "Over time",
    "causes": "Why MAE changed",
    "segments": "Segments",
    "metrics": "Metrics",
    "comparisons": "Comparisons",
    "scatter": "Predicted vs actual",
    "errors": "Errors",
    "target-drift": "Target and prediction",
    "feature-drift": "Feature drift",
    "features": "Feature detail",
    "rows": "Worst rows",
}
PLOTTED = ("time", "scatter", "errors", "features", "target-drift")
_SHORT = "short"


def named_sections(names: Sequence[str] | None) -> list[str]:
    """In the page's order. `short` stands for those with no rows and no plots, which make a small file."""
    if names is None:
        return list(TITLES)
    choices = [_SHORT, *TITLES]
    for name in names:
        if name not in choices:
            raise ConfigError(f"the report has no section {name!r}; {suggestion(name, choices)}")
    return [name for name in TITLES if name in names or (_SHORT in names and name not in (*PLOTTED, "rows"))]


def filled_sections(result: WindowResult, names: Sequence[str] | None, *, rows: bool) -> list[str]:
    settings, current, reference = result.settings, result.current, result.reference
    scored = current.errors.rows >= (1 if rows else settings.min_cell_rows)
    compared = result.estimate or result.challenge or current.interval or current.quantiles
    filled = {
        "causes": scored and reference and reference.errors.mae >= 0 and (result.causes or result.segments),
        "segments": scored and any(result.segments.values()),
        "comparisons": compared or (scored and current.skill.baseline_mae > 0),
        "features": settings.features.all and (scored or current.rows),
        "target-drift": any(len(dataset.rows) for dataset in current.data),
        "feature-drift": settings.features.all,
        "rows": scored and rows,
    }
    return [name for name in named_sections(names) if filled.get(name, scored)]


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
        measures=result.measures,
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


def render_status(statuses: Sequence[ModelStatus], now: datetime, *, notice: str | None = None) -> str:
    """Failing models come first, then the worst. `notice` is about the whole process, such as a bad reload.

    Links are relative (`report?model=...`, `metrics`), so the page works under a proxy's prefix.
    """
    ordered = sorted(
        statuses, key=lambda s: (not s.failing, WORST_FIRST.index(s.headline.state), s.model.name)
    )
    return render_page("status.html", statuses=ordered, now=now, notice=notice, cause_sentence=cause_sentence)


@cache
def render_runbook() -> str:
    markdown = MarkdownIt("js-default")  # which has tables, and lets no HTML through
    parts = (part.partition("\n") for part in asset("runbook.md").split("### ")[1:])
    return render_page("runbook.html", alerts=[(name, markdown.render(steps)) for name, _, steps in parts])
