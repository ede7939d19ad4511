"""The report's sections, and which of them a result has something to put in."""

from collections.abc import Sequence

from ...errors import ConfigError
from ...stats.results import WindowResult
from ...words import suggestion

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
