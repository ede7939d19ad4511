"""The metrics of segments."""

from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import Any

from ...data.sums import Errors
from ...measures import SEGMENT_MEASURES
from ...stats.quality.segments import Segment
from ...stats.results import WindowResult
from .metric import Metric, of_window, scores, twinned

_LABELS = ("segment_column", "segment")


def _each(result: WindowResult) -> Iterator[tuple[str, str, Segment]]:
    for column, segments in result.segments.items():
        for name, segment in segments.items():
            yield column, name, segment


def _of_errors(name: str, help: str, value: Callable[[Errors], float]) -> list[Metric[WindowResult]]:
    def samples(result: WindowResult, twin: bool) -> Iterator[tuple[Any, ...]]:
        for column, label, segment in _each(result):
            yield column, label, value(segment.reference if twin and segment.reference else segment.current)

    return twinned(f"segment_{name}", help, samples, *_LABELS, when=scores)


SEGMENTS = [
    *twinned(
        "segment_rows",
        "Rows of the segment in the quality window. The 50 largest are named; the rest are (other).",
        lambda r, twin: (
            (column, name, s.reference_rows if twin else s.rows) for column, name, s in _each(r)
        ),
        *_LABELS,
    ),
    *_of_errors("scored_rows", "Scored rows of the segment.", lambda e: e.rows),
    *(
        metric
        for key, measure in SEGMENT_MEASURES.items()
        for metric in _of_errors(measure.gauge, measure.segment_help or "", itemgetter(key))
    ),
    *of_window(
        "segment_quality_degraded",
        "Is 1 when the segment's MAE is beyond its limit by more than chance, allowing for the number of "
        "segments.",
        lambda r: ((column, name, segment.degraded) for column, name, segment in _each(r)),
        *_LABELS,
        when=lambda r: "mae" in r.quality,
    ),
    *of_window(
        "segment_mae_contribution",
        "The segment's part in the change of MAE from the reference: through its share of traffic (mix) or "
        "its own errors (rate). They add up to the change.",
        lambda r: (
            (column, name, effect, value)
            for column, name, s in _each(r)
            for effect, value in (("mix", s.mix_effect), ("rate", s.rate_effect))
        ),
        *_LABELS,
        "effect",
        when=lambda r: r.reference and scores(r),
    ),
]
