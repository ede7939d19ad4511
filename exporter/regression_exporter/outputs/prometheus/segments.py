"""The metrics of segments."""

from collections.abc import Callable, Iterator
from typing import Any

from ...data.sums import SegmentSums
from ...stats.quality.segments import Segment
from ...stats.results import WindowResult
from .metric import Condition, Metric, always, of_window, scores, twinned

_LABELS = ("segment_column", "segment")


def _each(result: WindowResult) -> Iterator[tuple[str, str, Segment]]:
    for column, segments in result.segments.items():
        for name, segment in segments.items():
            yield column, name, segment


def _of_sums(
    name: str, help: str, value: Callable[[SegmentSums], float], when: Condition = scores
) -> list[Metric[WindowResult]]:
    def samples(result: WindowResult, twin: bool) -> Iterator[tuple[Any, ...]]:
        for column, label, segment in _each(result):
            yield column, label, value(segment.reference if twin and segment.reference else segment.current)

    return twinned(f"segment_{name}", help, samples, *_LABELS, when=when)


SEGMENTS = [
    *_of_sums(
        "rows",
        "Rows of the segment in the quality window. The 50 largest are named; the rest are (other).",
        lambda s: s.rows,
        always,
    ),
    *_of_sums("scored_rows", "Scored rows of the segment.", lambda s: s.scored_rows),
    *_of_sums("mean_error", "Mean error of the segment.", lambda s: s.mean_error),
    *_of_sums("mae", "Mean absolute error of the segment.", lambda s: s.mae),
    *_of_sums("rmse", "Root mean squared error of the segment.", lambda s: s.rmse),
    *_of_sums("mape_ratio", "Mean of |error| / |actual| in the segment.", lambda s: s.mape),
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
