"""Rules about when the rows are."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import numpy as np

from ...config.times import format_duration
from ...report import words
from ...source.clock import WIDEST_OFFSET
from ..sampling import is_local, time_ahead
from .case import Case

_NARROWEST_OFFSET = timedelta(minutes=55)
_IMPLAUSIBLY_OLD = datetime(1980, 1, 1, tzinfo=UTC)


def rows_in_the_future(case: Case) -> Iterator[str]:
    if ahead := time_ahead(case.relation, max(case.evaluation.at, datetime.now(UTC))):
        fix = "`timestamp` must say when a prediction was made, not the time that it is for."
        if is_local(case.relation) and ahead <= WIDEST_OFFSET:
            fix = _zone_fix(case)
        yield f"The newest row is {words.duration(ahead)} in the future, so no window holds it yet. {fix}"
    elif case.evaluation.newest_row is None:
        yield (
            f"No row has a time before {words.instant(case.evaluation.at)}. "
            "Check that the table has rows, and `timestamp` and `timestamp_format`."
        )


def rows_in_the_past(case: Case) -> Iterator[str]:
    model, newest = case.model, case.evaluation.newest_row
    if newest is None:
        return
    age = case.evaluation.at - newest
    lead = f"The newest row is {words.duration(age)} old ({words.instant(newest)})"
    if newest < _IMPLAUSIBLY_OLD:
        yield f"{lead}. The unit is probably wrong: check `timestamp_format: {model.timestamp_format}`."
    elif is_local(case.relation) and _NARROWEST_OFFSET <= age <= WIDEST_OFFSET and _stops_abruptly(case, age):
        yield f"{lead}, though rows came steadily until then. {_zone_fix(case)}"
    elif not case.longest.current.rows:
        yield (
            f"{lead}, so every window is empty. For a batch model or old data, set `window_end: newest_row`; "
            "or look at the past with --at."
        )
    elif age > 2 * model.expected_gap:
        yield (
            f"{lead}, over twice `expect_every` ({format_duration(model.expected_gap)}), so an alert "
            "would say that rows have stopped. If such a pause is usual, raise `expect_every`."
        )


def few_rows(case: Case) -> Iterator[str]:
    rows, model = case.main.current.rows, case.model
    if rows < model.min_rows and case.longest.current.rows:
        yield (
            f"The {model.alerting_window} window, which alerts look at, holds {words.counted(rows, 'row')}, "
            f"and a verdict needs {model.min_rows} (`min_rows`). Use a longer window."
        )


def _stops_abruptly(case: Case, age: timedelta) -> bool:
    """Whether the silence is far longer than any other in the window. With a batch, it is expected."""
    times = case.longest.current.data.fresh.rows.time
    if case.model.window_end != "now" or times is None:
        return False
    pauses = np.diff(times, prepend=int(case.periods()[0].start.timestamp() * 1e6))
    return not len(pauses) or age > 2 * timedelta(microseconds=int(pauses.max()))


def _zone_fix(case: Case) -> str:
    zone = case.model.timezone.key
    return f"Times with no offset are read as {zone}: if they are in another zone, name it as `timezone`."
