"""Rules about when the rows are, and when their labels come."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import numpy as np

from ... import words
from ...config import Model
from ...config.times import format_duration
from ...source.time_column import WIDEST_OFFSET
from ...stats.results import WindowResult
from ..arrivals import arrivals_of, maturity_of, rows_by_age
from ..sampling import LABEL, by_due_time, is_local, time_ahead
from .context import Context

_NARROWEST_OFFSET = timedelta(minutes=55)
_IMPLAUSIBLY_OLD = datetime(1980, 1, 1, tzinfo=UTC)


def rows_in_the_future(context: Context) -> Iterator[str]:
    if ahead := time_ahead(context.relation, max(context.evaluation.at, datetime.now(UTC))):
        fix = (
            "`timestamp` must say when a prediction was made, not the time that it is for: "
            "name that as `quality_timestamp`."
        )
        if is_local(context.relation) and ahead <= WIDEST_OFFSET:
            fix = _zone_fix(context)
        yield f"The newest row is {words.duration(ahead)} in the future, so no window holds it yet. {fix}"
    elif context.evaluation.freshness.newest_row is None:
        yield (
            f"No row has a time before {words.instant(context.evaluation.at)}. "
            "Check that the table has rows, and `timestamp` and `timestamp_format`."
        )


def rows_in_the_past(context: Context) -> Iterator[str]:
    model, newest = context.model, context.evaluation.freshness.newest_row
    if newest is None:
        return
    age = context.evaluation.at - newest
    lead = f"The newest row is {words.duration(age)} old ({words.instant(newest)})"
    if newest < _IMPLAUSIBLY_OLD:
        yield f"{lead}. The unit is probably wrong: check `timestamp_format: {model.timestamp_format}`."
    elif (
        is_local(context.relation)
        and _NARROWEST_OFFSET <= age <= WIDEST_OFFSET
        and _stops_abruptly(context, age)
    ):
        yield f"{lead}, though rows came steadily until then. {_zone_fix(context)}"
    elif not context.longest.current.rows:
        yield (
            f"{lead}, so every window is empty. For a batch model or old data, set `window_end: newest_row`; "
            "or look at the past with --at."
        )
    elif age > 2 * model.expected_gap:
        yield (
            f"{lead}, over twice `expect_every` ({format_duration(model.expected_gap)}), so an alert "
            "would say that rows have stopped. If such a pause is usual, raise `expect_every`."
        )


def few_rows(context: Context) -> Iterator[str]:
    rows, model = context.main.current.rows, context.model
    if rows < model.min_rows and context.longest.current.rows:
        yield (
            f"The {model.alerting_window} window, which alerts look at, holds {words.counted(rows, 'row')}, "
            f"and a verdict needs {model.min_rows} (`min_rows`). Use a longer window."
        )


def _stops_abruptly(context: Context, age: timedelta) -> bool:
    """Whether the silence is far longer than any other in the window. With a batch, it is expected."""
    times = context.longest.current.data.fresh.rows.time
    if context.model.window_end != "now" or times is None:
        return False
    pauses = np.diff(times, prepend=int(context.periods()[0].start.timestamp() * 1e6))
    return not len(pauses) or age > 2 * timedelta(microseconds=int(pauses.max()))


def _zone_fix(context: Context) -> str:
    zone = context.model.timezone.key
    return f"Times with no offset are read as {zone}: if they are in another zone, name it as `timezone`."


_SUSPECT = 0.9  # of the usual coverage
_WEEK = timedelta(weeks=1)
_SOONER = " To judge sooner, name the time that a row is for, or that its label came, as `quality_timestamp`."


def late_or_missing(context: Context) -> Iterator[str]:
    model, end = context.model, context.periods()[0].end
    thin = [result for result in map(context.evaluation.result, model.windows) if _lacks_labels(result)]
    if model.target is None or not thin:
        return
    if not (arrivals := arrivals_of(due := by_due_time(context.relation), end)):
        return
    worst = min(thin, key=lambda result: result.current.counts.label_coverage)
    share = words.percent(worst.current.counts.label_coverage, 0)
    lead = f"In the {worst.window} window, {share} of the rows have a label."
    bands = rows_by_age(due, arrivals, end, [LABEL])
    delay, plateau = maturity = maturity_of(bands, sparse=model.missing_label is not None)
    if not plateau:
        yield f"{lead} Nor has any older row that was sampled: check {_source_of_labels(model)}."
    elif delay > model.label_delay and worst.current.counts.label_coverage < _SUSPECT * plateau:
        longer = ", longer than the window" * (delay > model.window_lengths[worst.window])
        yield (
            f"{lead} Labels take about {format_duration(delay)} to arrive{longer}. Unless they have just "
            f"stopped, set `label_delay: {format_duration(delay)}`."
            + _SOONER
            * (delay >= _WEEK and len(model.clocks) == 1)
        )
    elif context.main.unavailable.get("quality") == "labels_immature":
        yield (
            f"{lead} That is too few for a verdict, and older rows reach {words.percent(plateau, 0)}. "
            f"If that is usual, set `min_label_coverage: {maturity.least_coverage}`."
        )


def nothing_to_score(context: Context) -> Iterator[str]:
    """By a second clock, a window may have rows to count and none to score."""
    model, current = context.model, context.main.current
    if len(model.clocks) > 1 and current.rows >= model.min_rows > current.counts.rows:
        yield (
            f"By {model.quality_clock!r}, the {model.alerting_window} window holds "
            f"{words.counted(current.counts.rows, 'row')}, and a verdict needs {model.min_rows}. Unless the "
            "model is new or its labels have stopped, use a longer window, or check `quality_timestamp`"
            + f" and {_source_of_labels(model)}" * bool(model.label_clock)
            + "."
        )


def _source_of_labels(model: Model) -> str:
    if model.labels is None:
        return "`actual`"
    if model.labels.match:
        return "that each pair of `labels.match` holds the same values"
    return "that `labels.key` holds the same values as `id`"


def _lacks_labels(result: WindowResult) -> bool:
    reference, usual = result.reference, 1.0
    # A reference from the same window lacks the same labels.
    if reference and reference.data.quality.period != result.current.data.quality.period:
        usual = reference.counts.label_coverage if reference.counts.labelled else 1
    immature = result.unavailable.get("quality") == "labels_immature"
    return immature or result.current.counts.label_coverage < _SUSPECT * usual
