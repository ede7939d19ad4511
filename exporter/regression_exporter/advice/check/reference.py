"""Rules about what the windows are compared with."""

import math
from collections.abc import Iterator
from datetime import datetime, timedelta
from statistics import median

import numpy as np

from ... import words
from ...config.times import format_duration
from ...data.arrow import plain
from ...data.convert import to_numbers
from ...data.periods import Period
from ..init.periods import REFERENCE_WINDOWS
from ..sampling import LABEL, newest_rows, oldest_time
from .context import Context

_FLATTERING = 1.5  # times the reference's MAE
_BAD = 1.25  # times the MAE of a usual week
_WEEK, _PROPOSED_WEEKS = timedelta(weeks=1), 4
_ROWS_COMPARED = 5_000


def too_small(context: Context) -> Iterator[str]:
    model, reference, summary = context.model, context.model.reference, context.main.reference
    if reference is None or summary is None or reference.kind == "prediction":
        return
    if not summary.rows:
        if reference.kind != "version" or context.main.current.rows:
            yield f"The reference has no rows, so there are no verdicts. {_where_rows_are(context)}"
    elif summary.rows < model.min_rows:
        yield (
            f"The reference holds {words.counted(summary.rows, 'row')}, and a verdict needs {model.min_rows} "
            "(`min_rows`). Use a larger one."
        )
    elif model.scores and summary.errors.rows < model.min_rows <= context.main.current.errors.rows:
        yield (
            f"The reference has a prediction and a label in {words.counted(summary.errors.rows, 'row')}, too "
            "few to compare quality with. Use one whose labels have arrived."
        )
    elif reference.kind != "version" and (times := summary.data.fresh.rows.time) is not None:
        span = timedelta(microseconds=int(times[-1] - times[0]))
        # The first and the last row lie inside the period, and a window's worth inside it for batches.
        if span < (REFERENCE_WINDOWS - 1.5) * context.alert_length:
            yield (
                f"The reference's rows span {words.duration(span)}, too short to show how much a "
                f"{model.alerting_window} window varies by chance, so expect false alerts. Make it "
                f"{REFERENCE_WINDOWS} windows long: "
                f"{format_duration(REFERENCE_WINDOWS * context.alert_length)}."
            )


def overlapping(context: Context) -> Iterator[str]:
    model, reference = context.model, context.model.reference
    if reference is None:
        return
    fresh, quality = context.periods()
    lead = f"The reference overlaps the {model.longest_window} window, so a fault is compared with itself."
    if reference.start and reference.end and reference.start < fresh.end and reference.end > quality.start:
        if any(reference.start < end and reference.end > start for start, end in (fresh, quality)):
            yield f"{lead} Let it end by {words.instant(quality.start)}."
    elif reference.offset is not None and reference.offset < fresh.end - fresh.start:
        yield f"{lead} Set `offset` to {model.longest_window} or more."


def moving_without_limit(context: Context) -> Iterator[str]:
    model, summary = context.model, context.main.reference
    if not (summary and model.reference and model.reference.kind == "moving" and model.scores):
        return
    if not model.thresholds.limits(with_reference=False):
        mae = 1.5 * summary.errors.mae
        example = (
            f", such as `thresholds: {{mae: {float(f'{mae:.2g}'):g}}}`" if mae > 0 else " under `thresholds`"
        )
        yield f"A moving reference absorbs a lasting fault, and its alert ends. Add a fixed limit{example}."


def without_timestamps(context: Context) -> Iterator[str]:
    summary = context.main.reference
    if summary and summary.rows and summary.data.fresh.rows.time is None and not context.history.watched:
        yield (
            f"The reference lacks {context.model.timestamp!r}, in some rows or all, and the model has no "
            "history to learn from how much the data wanders by the day. If it does, expect false alerts: "
            "keep the timestamps."
        )


def bad_period(context: Context) -> Iterator[str]:
    model, summary = context.model, context.main.reference
    if not (summary and model.reference and model.reference.kind in ("period", "held_out")):
        return
    before = context.periods()[1].start - _WEEK
    weeks = {start: mae for start, mae in context.history.weekly_mae.items() if start <= before}
    if len(weeks) <= _PROPOSED_WEEKS or not summary.errors.mae > _BAD * (usual := median(weeks.values())):
        return

    def unusual(first: datetime) -> float:
        return max(
            abs(weeks.get(first + later * _WEEK, math.inf) - usual) for later in range(_PROPOSED_WEEKS)
        )

    start = min(weeks, key=unusual)
    yield (
        f"The reference was a bad period: its MAE is {words.number(summary.errors.mae)}, and that of a usual "
        f"week is {words.number(usual)}. A limit that is relative to it will miss faults. Use "
        f"`reference: {{start: {start:%FT%RZ}, end: {start + _PROPOSED_WEEKS * _WEEK:%FT%RZ}}}`, or list its "
        "incidents under `ignore`."
    )


def like_training_rows(context: Context) -> Iterator[str]:
    """A later fault raises the error too, but not from the very first rows after the reference."""
    model, reference, summary = context.model, context.model.reference, context.main.reference
    if not (reference and summary and model.prediction and reference.kind in ("period", "held_out")):
        return
    if model.weight:  # the first rows are read without it
        return
    usual, now = summary.errors, context.main.current.errors
    if min(usual.rows, now.rows) < model.min_rows or not now.mae > _FLATTERING * usual.mae:
        return
    start = reference.end or oldest_time(context.relation)
    first = Period(start, start + context.alert_length)
    if reference.end and first.end > context.periods()[1].start:
        return
    sample = newest_rows(context.relation, first, [model.prediction, LABEL], _ROWS_COMPARED)
    prediction, actual = (to_numbers(plain(column), model.prediction) for column in sample.columns)
    scored = np.isfinite(prediction) & np.isfinite(actual)
    errors = np.abs(prediction[scored] - actual[scored])
    if len(errors) and errors.mean() > _FLATTERING * usual.mae:
        yield (
            f"The reference's MAE is {words.number(usual.mae)}, but it was {words.number(errors.mean())} "
            f"from the first rows {'after it' if reference.end else 'of the table'} and is "
            f"{words.number(now.mae)} now. If the model was trained on the reference, use held-out or "
            "early production rows instead."
        )


def _where_rows_are(context: Context) -> str:
    reference, newest = context.model.reference, context.evaluation.freshness.newest_row
    assert reference is not None
    advice = "Check `reference`."
    if newest and reference.kind in ("period", "moving"):
        advice += f" The table's rows run from {words.period(Period(oldest_time(context.relation), newest))}."
    if reference.version and context.longest.current.rows:
        versions = [repr(result.version) for result in context.results(context.model.longest_window)]
        advice += f" The versions in the window are {words.listed(versions, 10)}."
    return advice
