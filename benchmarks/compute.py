"""Statistics alone: the rows are already in memory."""

from statistics import median

import numpy as np

from regression_exporter import evaluate, prepare, to_prometheus
from regression_exporter.config import Settings
from regression_exporter.data.convert import to_rows
from regression_exporter.data.dataset import Freshness, WindowRows, whole
from regression_exporter.outputs.prometheus.series import result_series
from regression_exporter.stats.evaluate import evaluate_window
from regression_exporter.stats.evaluation import Evaluation
from regression_exporter.stats.reference import PreparedReference

from . import rivals
from .data import END, Data
from .lines import Line
from .stage import Stage
from .timing import seconds_of

_RUNS = 7


def prepared(data: Data):
    """A function that does a refresh's computing: from the rows in memory to the value of every series."""
    settings = Settings(**data.settings)
    rows, before = (to_rows(table, settings).in_order() for table in (data.current(), data.reference()))
    held_out = whole(before, settings)
    references = {"default": PreparedReference(settings, WindowRows(held_out, held_out))}

    def compute(skipped: int) -> None:
        """No two windows of a daemon are the same, so each run skips a few more rows."""
        window = whole(rows.take(slice(skipped, None)), settings)
        results = evaluate_window(settings, "all", {"default": WindowRows(window, window)}, references)
        result_series(Evaluation(settings, Freshness(END), tuple(results)))

    return compute, rows


def _from_frames(stage: Stage, data: Data) -> tuple[float, str]:
    """The seconds of the public `evaluate`, with every series' value, and its exposition."""
    frames = data.current().to_pandas(), data.reference().to_pandas()
    text = to_prometheus(evaluate(*frames, **data.settings))
    return median(
        seconds_of(lambda: result_series(evaluate(*frames, **data.settings))) for _ in range(3)
    ), text


def against_nannyml(stage: Stage, rows: int, faster: int, sorts: int | None = None):
    data = stage.data(rows)
    theirs = stage.shared(rivals.nannyml, data)
    whole_seconds, text = stage.shared(_from_frames, data)
    rivals.check_nannyml(text, theirs["values"], data)
    compute, columns = prepared(data)
    compute(_RUNS)
    seconds = median(seconds_of(compute, skipped) for skipped in range(_RUNS))

    work, peer = f"compute, {data.rows:,} rows", ("NannyML `calculate`", theirs["seconds"])
    yield Line(work, seconds, *peer, faster=faster)
    yield Line(work, seconds, "the same, on `category` columns", theirs["best_seconds"])
    if sorts:
        floor = min(seconds_of(_sort, columns.numbers.values()) for _ in range(_RUNS))
        yield Line(work, seconds, "sorting the 17 numeric columns", floor, at_most=sorts)
    yield Line(f"`evaluate()` from frames, {data.rows:,} rows", whole_seconds, *peer)
    again, window = prepare(data.reference().to_pandas(), **data.settings), data.current().to_pandas()
    seconds = median(seconds_of(again.evaluate, window[skipped:]) for skipped in range(_RUNS))
    yield Line("the same with a prepared reference", seconds, *peer, faster=1)


def against_evidently(stage: Stage, rows: int):
    data = stage.data(rows)
    theirs = rivals.evidently(stage, data)
    seconds, text = stage.shared(_from_frames, data)
    rivals.check_evidently(text, theirs["values"])
    yield Line(f"`evaluate()` from frames, {data.rows:,} rows", seconds, "Evidently `run`", theirs["seconds"])


def _sort(columns) -> None:
    for column in columns:
        np.sort(column)
