"""The target drift report, for the target, the prediction or both."""

from .. import links
from ..links import Options, Uid, Variable
from ..panels import Axis, bars, chart, curves, notices
from ..panels.base import NEEDS_LABELS, NEEDS_PLOTS, NUMBER, Panel
from ..panels.tabulating import computed, rising
from ..queries.promql import SIDES, both, last, line, series, snapshot
from .board import SELECTION, Board, Layout, Line, linked
from .shared import FEATURE, category_codes, drift_tests, drift_timeline, histogram

_ROLES = (Variable.PREDICTION, Variable.TARGET)  # the prediction comes first: it is there without labels
_BAND = "with a band of one standard deviation either way; the reference is grey"
_EDGES = {f"{side} {sign} stddev": (side, sign) for side in SIDES for sign in "-+"}


def _in_time(role: str) -> Panel:
    means, spreads = (both(f"plot_{name}", of=role) for name in ("mean", "stddev"))
    edges = {
        name: f"{line(means[side])} {sign} {line(spreads[side])}" for name, (side, sign) in _EDGES.items()
    }
    drawn = {side: line(mean) for side, mean in means.items()} | edges
    return chart(f"{role.capitalize()} in time", f"Each window's mean, {_BAND}.", drawn, empty=NEEDS_PLOTS)


def _correlations(role: str) -> Panel:
    panel = bars(
        f"{role.capitalize()} correlations",
        "Pearson's correlation with each numeric feature. A change suggests that a relation has changed.",
        [snapshot(both("correlation", against=role), "column")],
        Axis("column", "feature"),
        list(SIDES),
        [rising("column")],
        unit=NUMBER,
        empty=NEEDS_LABELS if role == "target" else "No predictions, or no current result",
    )
    return panel.min(-1).max(1)


def _against_feature(role: str) -> Panel:
    means, spreads = (
        both(f"plot_bin_{name}", column=Variable.FEATURE, against=role) for name in ("mean", "stddev")
    )
    fields = {"x": series("plot_bin_position", column=Variable.FEATURE), **means}
    fields |= {f"{side} stddev": one for side, one in spreads.items()}
    return curves(
        f"{role.capitalize()} against {FEATURE}",
        f"The mean in each of the feature's bins, {_BAND}.",
        snapshot(fields, "bin", only=f"on () {last(series('plot_mean', of=role))} > -Inf"),
        Axis("x", FEATURE),
        [*SIDES, *_EDGES],
        [computed(name, side, sign, f"{side} stddev") for name, (side, sign) in _EDGES.items()],
    )


def _layout(options: Options) -> Layout:
    names = [role.value for role in _ROLES]
    distributions = [
        histogram(
            f"{role.capitalize()} distribution",
            "The share of rows.",
            series("plot_bin_position", column=role),
            both("plot_bin_ratio", column=role),
            role.value,
        )
        for role in _ROLES
    ]
    codes = category_codes(f"Codes of {FEATURE}", "plot_bin_position", Variable.FEATURE)
    return [
        Line(3, [notices()]),
        Line(4, [linked(links.TARGET_DRIFT, drift_timeline("|".join(names)))]),
        Line(4, [drift_tests("|".join(names))]),
        Line(9, distributions),
        Line(8, list(map(_in_time, names))),
        "Relation to the features",
        Line(9, list(map(_correlations, names))),
        Line(9, [*map(_against_feature, names), codes], (9, 9, 6)),
    ]


BOARD = Board(
    Uid.TARGET_DRIFT,
    "Target and prediction drift",
    "Whether what the model predicts, or what really happens, has moved from the reference.",
    (*SELECTION, Variable.FEATURE, *_ROLES),
    _layout,
)
