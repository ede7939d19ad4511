"""The target drift report, for the target, the prediction or both."""

from .. import links
from ..links import Options, Uid, Variable
from ..panels import Axis, bars, curves, lines, notices
from ..panels.base import NEEDS_LABELS, NUMBER, Panel
from ..queries import drift, plots
from .board import SELECTION, Board, Layout, Line, linked
from .shared import BINS, FEATURE, category_codes, drift_tests, drift_timeline

# The prediction comes first: it is there without labels.
_EMPTY = {"prediction": "No predictions, or no current result", "target": NEEDS_LABELS}
_BAND = "with a band of one standard deviation either way; the reference is grey"


def _panels(role: str, empty: str) -> tuple[Panel, ...]:
    name = role.capitalize()
    return (
        bars(
            f"{name} distribution",
            f"The share of rows. {BINS}",
            plots.output_histogram(role),
            Axis(plots.BIN_NAME, role),
            empty=empty,
        ),
        lines(f"{name} in time", f"Each window's mean, {_BAND}.", plots.values_in_time(role), empty=empty),
        bars(
            f"{name} correlations",
            "Pearson's correlation with each numeric feature. A change suggests that a relation has changed.",
            drift.correlations(role),
            Axis("column", "feature"),
            sort="column",
            unit=NUMBER,
            empty=empty,
        )
        .min(-1)
        .max(1),
        curves(
            f"{name} against {FEATURE}",
            f"The mean in each of the feature's bins, {_BAND}.",
            plots.against_feature(role),
            Axis("x", FEATURE),
            empty=empty,
        ),
    )


def _layout(options: Options) -> Layout:
    distributions, in_time, correlations, against = map(
        list, zip(*(_panels(*item) for item in _EMPTY.items()), strict=True)
    )
    codes = category_codes(f"Codes of {FEATURE}", "plot_bin_position", Variable.FEATURE)
    return [
        Line(3, [notices()]),
        Line(5, [linked(links.TARGET_DRIFT, drift_timeline("Drift in time", *_EMPTY))]),
        Line(5, [drift_tests("Drift tests", *_EMPTY)]),
        Line(9, distributions),
        Line(8, in_time),
        "Relation to the features",
        Line(9, correlations),
        Line(9, [*against, codes], (9, 9, 6)),
    ]


BOARD = Board(
    Uid.TARGET_DRIFT,
    "Target and prediction drift",
    "Whether what the model predicts, or what really happens, has moved from the reference.",
    (*SELECTION, Variable.FEATURE),
    _layout,
)
