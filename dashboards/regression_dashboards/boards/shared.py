"""Panels that several dashboards have."""

from collections.abc import Callable

from ..links import Variable
from ..panels import Axis, Column, bars, style, table, timeline
from ..panels.base import NEEDS_REFERENCE, NUMBER, Panel
from ..queries import drift, plots, segments
from ..queries.promql import SIDES

FEATURE = f"${{{Variable.FEATURE}}}"
SEGMENT_COLUMN = f"${{{Variable.SEGMENT_COLUMN}}}"
BINS = "A numeric bin is named by its centre, and the outer two also hold all that lies beyond them."


def side_by_side(panel: Callable[[str, str], Panel]) -> list[Panel]:
    """`panel` takes a side's name and the prefix of its metrics."""
    return [panel(side, prefix) for side, prefix in SIDES.items()]


def category_codes(title: str, positions: str, *features: Variable) -> Panel:
    return table(
        title,
        "A plot's axes and colours take only numbers, so a category is drawn as its code.",
        plots.category_codes(positions, *features),
        [Column("Feature", label="column"), Column("Code"), Column("Category", label="category")],
        "Code",
        "column",
        empty="Not categorical, or no current result",
    )


def contributions() -> Panel:
    return bars(
        f"Change in MAE by {SEGMENT_COLUMN}",
        "The bars add up to the change from the reference. Mix: traffic moved between segments. Rate: the "
        "model's errors changed within the segment.",
        segments.contributions(),
        Axis("segment", SEGMENT_COLUMN),
        sort="-order",
        unit=NUMBER,
        empty="No segments, no reference, no labels yet, or no current result",
    )


def drift_timeline(title: str, *roles: str) -> Panel:
    return timeline(
        title,
        "Crossed: the test's score is past its threshold, which chance alone often does. Detected: the "
        "change is both large and real; alerts use this.",
        drift.states(*roles),
        style.DRIFT,
        legend="{{column}}",
        empty=NEEDS_REFERENCE,
    )


def drift_tests(title: str, *roles: str, link: tuple[str, str] | None = None) -> Panel:
    return table(
        title,
        "The score is the test's: a p-value or a distance. Distance says how large the change is, and the "
        "adjusted p-value how likely it is by chance, given dependent rows and the number of columns.",
        drift.tests(*roles),
        [
            Column("Column", label="column", link=link),
            Column("Verdict", states=style.DRIFT),
            Column("Test", label="test"),
            *(
                Column(title, "none", decimals=4)
                for title in ("Score", "Threshold", "Distance", "Adjusted p-value")
            ),
            Column("Effective rows", decimals=0),
        ],
        "-order",
        "-Verdict",
        empty=NEEDS_REFERENCE,
    )
