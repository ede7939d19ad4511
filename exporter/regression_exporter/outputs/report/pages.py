"""The HTML pages: the report of one window, which works offline, the runbook, and errors."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib.metadata import version

from markdown_it import MarkdownIt

from ...data.levels import OTHER
from ...errors import ConfigError
from ...moments import ratio
from ...stats.findings.against_reference import cause_sentence
from ...words import suggestion
from ..json_values import json_values
from ..view import View
from .charts import chart_data
from .place import Place
from .templating import asset, render_page

TITLES = {
    "timeline": "Timeline",
    "time": "Within the window",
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
PLOTTED = ("timeline", "time", "scatter", "errors", "features", "target-drift")
_SHORT = "short"
_RECENT = timedelta(hours=1)
_CLEAR_RISE = 0.25


def named_sections(names: Sequence[str] | None) -> list[str]:
    """In the page's order. `short` stands for those with no rows and no plots, which make a small file."""
    if names is None:
        return list(TITLES)
    choices = [_SHORT, *TITLES]
    for name in names:
        if name not in choices:
            raise ConfigError(f"the report has no section {name!r}; {suggestion(name, choices)}")
    return [name for name in TITLES if name in names or (_SHORT in names and name not in (*PLOTTED, "rows"))]


def filled_sections(view: View, names: Sequence[str] | None) -> list[str]:
    result, rows = view.with_rows, view.single_rows
    settings, current, reference = result.settings, result.current, result.reference
    scored = current.errors.rows >= (1 if rows else settings.min_cell_rows)
    compared = result.estimate or result.challenge or current.interval or current.quantiles
    filled = {
        "timeline": view.history and view.history.hours and view.history.hours.size > 1,
        "causes": scored and reference and reference.errors.mae >= 0 and (result.causes or result.segments),
        "segments": scored and any(result.segments.values()),
        "comparisons": compared or (scored and current.skill.baseline_mae > 0),
        "features": settings.features.all and (scored or current.rows),
        "target-drift": any(len(dataset.rows) for dataset in current.data),
        "feature-drift": settings.features.all,
        "rows": scored and rows,
    }
    return [name for name in named_sections(names) if filled.get(name, scored)]


def render_html(view: View, sections: Sequence[str] | None = None, place: Place | None = None) -> str:
    """With a `place`, it is served and has links. Raises ConfigError for an unknown section."""
    result, names = view.result, filled_sections(view, sections)
    plotted, data = any(name in PLOTTED for name in names), chart_data(view, names)
    if place and place.can_travel:
        data["timeLink"] = place.link(at=None)
    failing = place and place.at is None and place.status.failing
    return render_page(
        "report.html",
        view=view,
        result=result,
        settings=result.settings,
        measures=result.measures,
        current=result.current,
        reference=result.reference,
        at=view.at,
        rows=view.single_rows,
        segment=view.segment,
        place=place,
        served=bool(place),
        past=place.at if place else datetime.now(UTC) - view.at > _RECENT,
        failure=place.status if place and failing else None,
        sections={name: TITLES[name] for name in names},
        plotted=plotted,
        data=data,
        encoded=json_values(data if plotted else data | {"features": []}),
        verdict=view.verdict,
        why=_why(view),
        other=OTHER,
        program_version=version("regression-exporter"),
    )


def _why(view: View) -> str:
    """Where the rise in MAE comes from, without blaming a slice for what befell all rows."""
    errors, reference = view.with_rows.current.errors, view.result.reference
    before = reference.errors.mae if reference else 0
    rise, enough = errors.mae - before, errors.rows >= max(view.result.settings.min_rows, 20)
    if (
        enough
        and not view.result.settings.weight
        and rise > _CLEAR_RISE * before
        and errors.max_error > errors.rows * rise / 2
    ):
        return f"One row alone makes most of the {'rise in ' * bool(reference)}MAE."
    for cause in view.result.causes[:1]:
        others = ratio(errors.mae * errors.rows - cause.mae * cause.rows, errors.rows - cause.rows)
        return cause_sentence(cause) + " The other rows are worse too." * (
            others > (1 + _CLEAR_RISE) * before
        )
    return ""


def render_error(message: str, root: str, model: str | None) -> str:
    """`root` is the relative link to the status page, and `model` one whose report to offer."""
    return render_page("error.html", message=message, root=root, model=model, served=True)


@cache
def render_runbook() -> str:
    markdown = MarkdownIt("js-default")  # which has tables, and lets no HTML through
    parts = (part.partition("\n") for part in asset("runbook.md").split("### ")[1:])
    return render_page(
        "runbook.html", alerts=[(name, markdown.render(steps)) for name, _, steps in parts], served=True
    )
