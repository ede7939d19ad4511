"""The rule about labels that are late, rare or never found."""

from collections.abc import Iterator

from ... import words
from ...config.times import format_duration
from ...stats.results import WindowResult
from ..arrivals import arrivals_of
from ..maturity import maturity_of, rows_by_age
from ..sampling import LABEL
from .context import Context

_SUSPECT = 0.9  # of the usual coverage


def late_or_missing(context: Context) -> Iterator[str]:
    model, end = context.model, context.periods()[0].end
    thin = [result for result in map(context.evaluation.result, model.windows) if _lacks_labels(result)]
    if model.target is None or not thin or not (arrivals := arrivals_of(context.relation, end)):
        return
    worst = min(thin, key=lambda result: result.current.counts.label_coverage)
    share = words.percent(worst.current.counts.label_coverage, 0)
    lead = f"In the {worst.window} window, {share} of the rows have a label."
    delay, plateau = maturity = maturity_of(rows_by_age(context.relation, arrivals, end, [LABEL]))
    if not plateau:
        place = "that `labels.key` holds the same values as `id`" if model.labels else "`actual`"
        yield f"{lead} Nor has any older row that was sampled: check {place}."
    elif delay > model.label_delay and worst.current.counts.label_coverage < _SUSPECT * plateau:
        longer = ", longer than the window" * (delay > model.window_lengths[worst.window])
        yield (
            f"{lead} Labels take about {format_duration(delay)} to arrive{longer}. Unless they have just "
            f"stopped, set `label_delay: {format_duration(delay)}`."
        )
    elif context.main.unavailable.get("quality") == "labels_immature":
        yield (
            f"{lead} That is too few for a verdict, and older rows reach {words.percent(plateau, 0)}. "
            f"If that is usual, set `min_label_coverage: {maturity.least_coverage}`."
        )


def _lacks_labels(result: WindowResult) -> bool:
    reference, usual = result.reference, 1.0
    # A reference from the same window lacks the same labels.
    if reference and reference.data.quality.period != result.current.data.quality.period:
        usual = reference.counts.label_coverage if reference.counts.labelled else 1
    immature = result.unavailable.get("quality") == "labels_immature"
    return immature or result.current.counts.label_coverage < _SUSPECT * usual
