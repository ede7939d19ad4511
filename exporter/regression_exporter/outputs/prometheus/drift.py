"""The metrics of drift and data quality."""

from collections.abc import Callable

from ...stats.drift.verdicts import ColumnDrift
from ...stats.results import WindowResult
from .metric import Metric, Value, always, of_summary, of_window


def _of_columns(
    name: str, help: str, value: Callable[[ColumnDrift], Value], *, by_test: bool = False
) -> list[Metric[WindowResult]]:
    width = 3 if by_test else 2
    return of_window(
        f"drift_{name}",
        help,
        lambda r: ((*(name, d.role, d.test)[:width], value(d)) for name, d in r.drift.items() if d.test),
        *("column", "column_role", "test")[:width],
    )


DRIFT = [
    *_of_columns(
        "score", "Score of the column's drift test: a p-value or a distance.", lambda d: d.score, by_test=True
    ),
    *_of_columns("threshold", "Where that score counts as crossed.", lambda d: d.threshold, by_test=True),
    *_of_columns(
        "crossed",
        "Is 1 when the score is past the threshold. Too noisy to alert on.",
        lambda d: d.crossed,
        by_test=True,
    ),
    *_of_columns(
        "distance",
        "How large the change is: normalised Wasserstein for a continuous column, else Jensen-Shannon.",
        lambda d: d.evidence.distance,
    ),
    *_of_columns(
        "p_value",
        "How likely the change is by chance, allowing for dependent rows and the number of columns.",
        lambda d: d.p_value,
    ),
    *_of_columns(
        "effective_rows",
        "How many independent rows the window's values are worth.",
        lambda d: d.evidence.effective_rows,
    ),
    *_of_columns("detected", "Is 1 when the change is both large and real.", lambda d: d.detected),
    *of_window(
        "drift_share_ratio",
        "Share of columns with drift detected, among those with a verdict.",
        lambda r: r.drift_share,
        when=lambda r: r.drift,
    ),
    *of_summary(
        "missing_ratio",
        "Share of the column's values that are NULL or invalid.",
        lambda s: s.missing_ratios.items(),
        "column",
        when=always,
    ),
    *of_window(
        "unseen_ratio",
        "Share of valid values outside the reference's range or levels.",
        lambda r: ((name, d.unseen_ratio) for name, d in r.drift.items()),
        "column",
    ),
    *of_window(
        "values_jumped",
        "Is 1 when the column's missing or unseen share is clearly above what the reference suggests.",
        lambda r: ((name, *item) for name, d in r.drift.items() for item in d.jumped.items()),
        "column",
        "share",
    ),
    *of_summary(
        "correlation",
        "Pearson correlation of a numeric feature with the target or the prediction.",
        lambda s: (
            (name, against, r) for against, by_name in s.correlations.items() for name, r in by_name.items()
        ),
        "column",
        "against",
        when=always,
    ),
]
