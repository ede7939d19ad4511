"""Feature drift and data quality."""

from .. import links
from ..links import Options, Uid, Variable
from ..panels import Axis, Column, bars, lines, notices, table
from ..panels.base import NEEDS_REFERENCE, NEEDS_RESULT, RATIO
from ..queries import drift, plots
from ..queries.promql import ORDER
from .board import SELECTED_VALUES, SELECTION, Board, Layout, Line, cell, dashboard_url, linked
from .shared import BINS, FEATURE, drift_tests, drift_timeline

_COLUMN = "{{column}}"


def _layout(options: Options) -> Layout:
    show = (
        "Show its distribution",
        dashboard_url(Uid.FEATURE_DRIFT, **SELECTED_VALUES, feature=cell("Column")),
    )
    histogram = bars(
        f"Distribution of {FEATURE}",
        f"The share of rows. {BINS}",
        plots.feature_histogram(),
        Axis(plots.BIN_NAME, FEATURE),
        empty="Not among the plotted features, or no current result",
    )
    distances = lines(
        "Distance from the reference",
        "Normalised Wasserstein distance for a continuous feature, Jensen-Shannon for the others.",
        drift.distances("feature"),
        empty=NEEDS_REFERENCE,
        legend=_COLUMN,
    )
    fields = drift.data_quality()
    shares = table(
        "Missing and unseen values",
        "Missing: NULL or invalid. Unseen: outside the reference's range, or not among its categories.",
        fields,
        [Column("Column", label="column"), *(Column(name, RATIO) for name in fields if name != ORDER)],
        "-order",
        empty=NEEDS_RESULT,
    )
    in_time = [
        lines(
            f"{name} in time",
            f"A step often means {cause}.",
            {name: fields[name]},
            unit=RATIO,
            empty=empty,
            legend=_COLUMN,
        )
        for name, cause, empty in (
            ("Missing", "a broken join or a renamed field upstream", NEEDS_RESULT),
            ("Unseen", "a changed unit or a new category", NEEDS_REFERENCE),
        )
    ]
    return [
        Line(3, [notices()]),
        Line(11, [linked(links.FEATURE_DRIFT, drift_timeline("Drift in time", "feature"))]),
        Line(10, [drift_tests("Drift tests", "feature", link=show)]),
        Line(9, [histogram, distances]),
        "Data quality",
        Line(10, [linked(links.MISSING_AND_UNSEEN, shares), *in_time]),
    ]


BOARD = Board(
    Uid.FEATURE_DRIFT,
    "Feature drift and data quality",
    "Which inputs have moved from the reference, and which are missing or new.",
    (*SELECTION, Variable.FEATURE),
    _layout,
)
