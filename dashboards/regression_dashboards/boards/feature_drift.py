"""Feature drift and data quality."""

from .. import links
from ..links import Options, Uid, Variable
from ..panels import Column, chart, notices, table
from ..panels.base import NEEDS_REFERENCE, NEEDS_RESULT, RATIO
from ..panels.tabulating import falling, reduced
from ..queries.promql import both, line, series, snapshot
from .board import SELECTED_VALUES, SELECTION, Board, Layout, Line, cell, dashboard_url, linked
from .shared import FEATURE, drift_tests, drift_timeline, histogram

_COLUMN = "{{column}}"


def _layout(options: Options) -> Layout:
    show = (
        "Show its distribution",
        dashboard_url(Uid.FEATURE_DRIFT, **SELECTED_VALUES, feature=cell("Column")),
    )
    distribution = histogram(
        f"Distribution of {FEATURE}",
        "The share of rows.",
        series("plot_bin_position", column=Variable.FEATURE),
        both("plot_bin_ratio", column=Variable.FEATURE),
        FEATURE,
    )
    distances = chart(
        "Distance from the reference",
        "Normalised Wasserstein distance for a continuous feature, Jensen-Shannon for the others.",
        {_COLUMN: line(series("drift_distance", column_role="feature"), "column")},
        empty=NEEDS_REFERENCE,
    )
    fields = {
        "Missing": series("missing_ratio"),
        "Missing in the reference": series("reference_missing_ratio"),
        "Unseen": series("unseen_ratio"),
    }
    shares = table(
        "Missing and unseen values",
        "Missing: NULL or invalid. Unseen: outside the reference's range, or not among its categories.",
        [snapshot(fields, "column")],
        [Column("Column", label="column"), *(Column(name, RATIO) for name in fields)],
        [reduced("either", "sum", "Missing", "Unseen"), *falling("either")],
        empty=NEEDS_RESULT,
    )
    in_time = [
        chart(
            f"{name} in time",
            f"A step often means {cause}.",
            {_COLUMN: line(fields[name], "column")},
            unit=RATIO,
            empty=empty,
        )
        for name, cause, empty in (
            ("Missing", "a broken join or a renamed field upstream", NEEDS_RESULT),
            ("Unseen", "a changed unit or a new category", NEEDS_REFERENCE),
        )
    ]
    return [
        Line(3, [notices()]),
        Line(8, [linked(links.FEATURE_DRIFT, drift_timeline("feature"))]),
        Line(9, [distribution, distances]),
        Line(10, [drift_tests("feature", link=show)]),
        Line(10, [linked(links.MISSING_AND_UNSEEN, shares), *in_time]),
    ]


BOARD = Board(
    Uid.FEATURE_DRIFT,
    "Feature drift and data quality",
    "Which inputs have moved from the reference, and which are missing or new.",
    (*SELECTION, Variable.FEATURE),
    _layout,
)
