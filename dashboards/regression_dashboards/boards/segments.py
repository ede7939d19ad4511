"""Segments, and versions beside each other."""

from .. import links
from ..links import Options, Uid, Variable
from ..panels import Axis, Column, bars, chart, notices, style, table
from ..panels.base import NEEDS_RESULT, NUMBER, RATIO
from ..panels.tabulating import computed, falling, rising
from ..queries.promql import ANY, JUDGED, Fields, column, last, line, lines, series, snapshot
from .board import SELECTION, Board, Layout, Line, cell, linked, report_url
from .shared import SEGMENT_COLUMN, contributions, effects

_SEGMENT = ("segment_column", "segment")
_OF_SEGMENTS = {
    "MAE": "segment_mae",
    "Reference MAE": "reference_segment_mae",
    "ME": "segment_mean_error",
    "RMSE": "segment_rmse",
    "WAPE": "segment_wape_ratio",
    "MAPE": "segment_mape_ratio",
    "Reference MAPE": "reference_segment_mape_ratio",
    "Rows": "segment_rows",
    "Scored": "segment_scored_rows",
    "Reference rows": "reference_segment_rows",
}
_OF_VERSIONS = {
    "Rows": "rows",
    "MAE": "mae",
    "ME": "mean_error",
    "RMSE": "rmse",
    "R2": "r2",
    "MAPE": "mape_ratio",
    "Label coverage": "label_coverage_ratio",
    "Drifted columns": "drift_share_ratio",
}
_DIFFERENCE = {"difference": "", "lower": "_lower", "upper": "_upper"}
_NEEDS_SEGMENTS = "No segments, no labels yet, or no current result"
_NEEDS_CHALLENGER = "No challenger with labels, or no current result"
_OTHER = f"${{{Variable.OTHER_VERSION}}}"
_PAIR = f"${{{Variable.VERSION}}} and {_OTHER}"


def _columns(names: dict[str, str]) -> list[Column]:
    return [Column(title, RATIO if name.endswith("_ratio") else NUMBER) for title, name in names.items()]


def _pair(name: str, **matchers: str) -> Fields:
    versions = {"this version": Variable.VERSION, "other version": Variable.OTHER_VERSION}
    return {title: series(name, model_version=version, **matchers) for title, version in versions.items()}


def _segments(options: Options) -> Layout:
    report = ("Report on this segment", f"{report_url(options)}&segment={cell('Column')}%3D{cell('Segment')}")
    worst = table(
        "Segments",
        "Degraded ones first, then by MAE. Within one column, the parts of the change add up to the change "
        "in MAE from the reference. Small segments are pooled as (other). For (all), the verdict is that "
        "of the worst version.",
        [
            snapshot(
                {**{title: series(name) for title, name in _OF_SEGMENTS.items()}, **effects()}, *_SEGMENT
            ),
            snapshot({"Verdict": series("segment_quality_degraded", model_version=JUDGED)}, *_SEGMENT),
        ],
        [
            Column("Column", label="segment_column"),
            Column("Segment", label="segment", link=report),
            Column("Verdict", states=style.DEGRADED, absent="no verdict"),
            Column("Part of the change"),
            *_columns(_OF_SEGMENTS),
        ],
        [computed("Part of the change", "mix", "+", "rate"), *falling("MAE"), *falling("Verdict")],
        empty="No segments, or no current result",
    )
    in_time = chart(
        f"MAE by {SEGMENT_COLUMN}",
        "One line that leaves the others is a local fault.",
        {"{{segment}}": line(series("segment_mae", segment_column=Variable.SEGMENT_COLUMN), "segment")},
        empty=_NEEDS_SEGMENTS,
    )
    return [Line(11, [linked(links.SEGMENTS, worst)]), Line(9, [in_time, contributions()])]


def _versions() -> Layout:
    # One measure within its limit does not make up for another that has no verdict.
    unjudged = f"{last(series('verdict_unavailable', model_version=ANY, check='quality'))} == 1"
    degraded = series("quality_degraded", model_version=ANY)
    judged = f"({last(degraded)} == 1\n  or {last(degraded)}\n    unless on (model_version) {unjudged})"
    quality = snapshot({"Quality": degraded}, "model_version", only=f"on (model_version) {judged}")
    versions = table(
        "Versions",
        "Every version with rows in the window, the busiest first.",
        [
            snapshot(
                {title: series(name, model_version=ANY) for title, name in _OF_VERSIONS.items()},
                "model_version",
            ),
            quality,
        ],
        [
            Column("Version", label="model_version"),
            Column("Quality", states=style.DEGRADED, absent="no verdict"),
            *_columns(_OF_VERSIONS),
        ],
        falling("Rows"),
        empty=NEEDS_RESULT,
    )
    titles = {
        "MAE difference": "mae_difference",
        "From": "mae_difference_lower",
        "To": "mae_difference_upper",
    }
    fields = {
        title: series(f"challenger_{name}", model_version=ANY)
        for title, name in (titles | {"Verdict": "verdict"}).items()
    }
    challengers = table(
        "Challengers against the champion",
        "A version's MAE minus the champion's, with its 95% interval. Paired: on the ids that both "
        "predicted, as for a shadow model. Unpaired: on each one's own rows, as in an A/B test.",
        [snapshot(fields, "model_version", "champion", "design")],
        [
            Column("Version", label="model_version"),
            Column("Champion", label="champion"),
            Column("Design", label="design"),
            Column("Verdict", states=style.CHALLENGE, absent="no verdict"),
            *map(Column, titles),
        ],
        falling("MAE difference"),
        empty=_NEEDS_CHALLENGER,
    )
    other = {
        name: series(f"challenger_mae_difference{end}", model_version=Variable.OTHER_VERSION)
        for name, end in _DIFFERENCE.items()
    }
    difference = chart(
        f"MAE of {_OTHER} minus the champion's",
        "With its 95% interval. Wholly below zero, the challenger is better.",
        lines(other),
        empty=_NEEDS_CHALLENGER,
    ).axis_centered_zero(True)
    by_segment = _pair("segment_mae", segment_column=Variable.SEGMENT_COLUMN)
    pair = [
        chart(f"MAE: {_PAIR}", "Each on its own rows.", lines(_pair("mae"))),
        chart(f"ME: {_PAIR}", "Away from zero, a version is biased.", lines(_pair("mean_error"))),
        bars(
            f"MAE by {SEGMENT_COLUMN}: {_PAIR}",
            "A version can be better overall and still worse in one segment.",
            [
                column(title, snapshot({title: one}, "segment").expression)
                for title, one in by_segment.items()
            ],
            Axis("segment", SEGMENT_COLUMN),
            list(by_segment),
            [rising("segment")],
            unit=NUMBER,
            empty=_NEEDS_SEGMENTS,
        ),
    ]
    return ["Versions", Line(6, [versions]), Line(9, pair), Line(8, [challengers, difference])]


def _layout(options: Options) -> Layout:
    return [Line(3, [notices()]), *_segments(options), *_versions()]


BOARD = Board(
    Uid.SEGMENTS,
    "Segments and versions",
    "For whom the model is worse, and which version is better.",
    (*SELECTION, Variable.OTHER_VERSION, Variable.SEGMENT_COLUMN),
    _layout,
)
