"""Segments, and versions beside each other."""

from .. import links
from ..links import Options, Uid, Variable
from ..panels import Axis, Column, bars, lines, notices, style, table
from ..panels.base import NEEDS_RESULT, NUMBER, RATIO
from ..queries import segments
from .board import SELECTION, Board, Layout, Line, cell, linked, report_url
from .shared import SEGMENT_COLUMN, contributions

_NEEDS_SEGMENTS = "No segments, no labels yet, or no current result"
_NEEDS_CHALLENGER = "No challenger with labels, or no current result"
_OTHER = f"${{{Variable.OTHER_VERSION}}}"
_PAIR = f"${{{Variable.VERSION}}} and {_OTHER}"


def _segments(options: Options) -> Layout:
    report = ("Report on this segment", f"{report_url(options)}&segment={cell('Column')}%3D{cell('Segment')}")
    worst = table(
        "Segments",
        "Degraded ones first, then by MAE. Within one column, the parts of the change add up to the change "
        "in MAE from the reference. Small segments are pooled as (other).",
        segments.segments(),
        [
            Column("Column", label="segment_column"),
            Column("Segment", label="segment", link=report),
            Column("Verdict", states=style.DEGRADED, absent="no verdict"),
            *map(Column, ("MAE", "Reference MAE", "Part of the change", "ME", "RMSE")),
            *(Column(name, RATIO) for name in ("MAPE", "Reference MAPE")),
            *map(Column, ("Rows", "Scored", "Reference rows")),
        ],
        "-order",
        empty="No segments, or no current result",
    )
    in_time = lines(
        f"MAE by {SEGMENT_COLUMN}",
        "One line that leaves the others is a local fault.",
        segments.segment_mae(),
        empty=_NEEDS_SEGMENTS,
        legend="{{segment}}",
    )
    return [Line(11, [linked(links.SEGMENTS, worst)]), Line(9, [in_time, contributions()])]


def _versions() -> Layout:
    versions = table(
        "Versions",
        "Every version with rows in the window, the busiest first.",
        segments.versions(),
        [
            Column("Version", label="model_version"),
            Column("Quality", states=style.DEGRADED, absent="no verdict"),
            *map(Column, ("Rows", "MAE", "ME", "RMSE", "R2")),
            *(Column(name, RATIO) for name in ("MAPE", "Label coverage", "Drifted columns")),
        ],
        "-Rows",
        empty=NEEDS_RESULT,
    )
    challengers = table(
        "Challengers against the champion",
        "A version's MAE minus the champion's, with its 95% interval. Paired: on the ids that both "
        "predicted, as for a shadow model. Unpaired: on each one's own rows, as in an A/B test.",
        segments.challengers(),
        [
            Column("Version", label="model_version"),
            Column("Champion", label="champion"),
            Column("Design", label="design"),
            Column("Verdict", states=style.CHALLENGE, absent="no verdict"),
            *map(Column, ("MAE difference", "From", "To")),
        ],
        "MAE difference",
        empty=_NEEDS_CHALLENGER,
    )
    difference = lines(
        f"MAE of {_OTHER} minus the champion's",
        "With its 95% interval. Wholly below zero, the challenger is better.",
        segments.challenge(),
        empty=_NEEDS_CHALLENGER,
    ).axis_centered_zero(True)
    pair = [
        lines(f"MAE: {_PAIR}", "Each on its own rows.", segments.two_versions("mae")),
        lines(f"ME: {_PAIR}", "Away from zero, a version is biased.", segments.two_versions("mean_error")),
        bars(
            f"MAE by {SEGMENT_COLUMN}: {_PAIR}",
            "A version can be better overall and still worse in one segment.",
            segments.two_versions_by_segment(),
            Axis("segment", SEGMENT_COLUMN),
            sort="segment",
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
