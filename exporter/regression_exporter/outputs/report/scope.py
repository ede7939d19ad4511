"""What an output may show of a result: one segment, and perhaps nothing that rests on too few rows."""

from dataclasses import replace

from ...data.sums import Errors
from ...moments import NAN, Moments
from ...stats.drift.evidence import Evidence
from ...stats.quality.bias import Bias
from ...stats.quality.forecasts import QuantileQuality, Skill
from ...stats.quality.measuring import Normality
from ...stats.quality.segments import Segment
from ...stats.results import WindowResult
from ...stats.summary import Summary
from .segment import of_segment


def scoped(result: WindowResult, *, rows: bool, segment: tuple[str, str] | None) -> WindowResult:
    """Without `rows`, a mean of fewer than `min_cell_rows` rows is undefined, as is the largest error."""
    if segment:
        result = of_segment(result, *segment, rows=rows)
    if rows:
        return result
    fewest = result.settings.min_cell_rows
    drift, challenge = result.drift, result.challenge
    if challenge and min(challenge.rows, result.current.errors.rows) < fewest:
        challenge = challenge._replace(difference=NAN, lower=NAN, upper=NAN)
    if result.current.rows < fewest:
        drift = {
            name: replace(one, score=NAN, unseen_ratio=NAN, evidence=Evidence())
            for name, one in drift.items()
        }
    return replace(
        result,
        drift=drift,
        challenge=challenge,
        current=_summary(result.current, fewest),
        reference=result.reference and _summary(result.reference, fewest),
        segments={
            column: {name: _segment(one, fewest) for name, one in segments.items()}
            for column, segments in result.segments.items()
        },
    )


def _summary(summary: Summary, fewest: int) -> Summary:
    small = {group for group, errors in summary.groups.items() if errors.rows < fewest}
    summary = replace(
        summary,
        errors=_errors(summary.errors, fewest),
        groups={group: _errors(errors, fewest) for group, errors in summary.groups.items()},
        bias={
            name: Bias(
                NAN if small else bias.range,
                {group: mean for group, mean in bias.means.items() if group not in small},
                {group: mode for group, mode in bias.modes.items() if group not in small},
            )
            for name, bias in summary.bias.items()
        },
    )
    if summary.errors.rows >= fewest:
        return summary
    return replace(
        summary,
        median_absolute_error=NAN,
        standard_errors=dict.fromkeys(summary.standard_errors, NAN),
        normality=Normality(),
        skill=Skill(),
        interval=summary.interval and summary.interval._replace(coverage=NAN, width=NAN),
        quantiles=dict.fromkeys(summary.quantiles, QuantileQuality(NAN, NAN)),
        custom=dict.fromkeys(summary.custom, NAN),
    )


def _errors(errors: Errors, fewest: int) -> Errors:
    enough = errors.rows >= fewest
    return Errors(
        {n: t._replace(largest=NAN) if enough else Moments(t.size) for n, t in errors.terms.items()}
    )


def _segment(segment: Segment, fewest: int) -> Segment:
    if not any(side and 0 < side.rows < fewest for side in (segment.current, segment.reference)):
        return segment
    reference = segment.reference and _errors(segment.reference, fewest)
    return Segment(
        segment.rows, _errors(segment.current, fewest), segment.reference_rows, reference, segment.degraded
    )
