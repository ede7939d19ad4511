"""Whole commands on PostgreSQL, each in a new process."""

from datetime import timedelta
from statistics import mean

from regression_exporter.monitor import Monitor
from regression_exporter.outputs.prometheus.series import render, result_series
from support.command import Metrics

from . import rivals
from .data import DAY, END, Data
from .lines import Line, megabytes
from .stage import Stage, iso
from .timing import Run, run_command, seconds_of

_HOUR = timedelta(hours=1)
_SAMPLED_EVERY = 45


def _once(stage: Stage, data: Data, runs: int, history: str = "0s") -> Run:
    config = stage.config(stage.model(data, max_rows=2 * data.rows, history=history))
    run = run_command("once", "-c", config, "--at", iso(END), runs=runs)
    metrics = Metrics(run.stdout)
    assert metrics("rows") == data.rows and metrics("sampled_ratio") == 1
    return run


def against_read_and_calculate(stage: Stage, data: Data, work: str, seconds: float, faster: float | None):
    theirs = stage.shared(rivals.nannyml, data)
    reading = theirs["read_seconds"]
    yield Line(work, seconds, "`read_sql` and NannyML", reading + theirs["seconds"], faster=faster)
    yield Line(work, seconds, "the same, on `category` columns", reading + theirs["best_seconds"])


def cold_once(stage: Stage):
    for data in stage.both_kinds(1_000_000):
        run, work = stage.shared(_once, data, 3), f"cold `once`, {data.title}"
        rivals.check_nannyml(run.stdout, stage.shared(rivals.nannyml, data)["values"], data)
        yield from against_read_and_calculate(stage, data, work, run.seconds, faster=5)
        yield Line("its peak memory", run.peak_bytes, "the limit", 700e6, at_most=1, unit=megabytes)
        seconds = _once(stage, data, 1, "91d").seconds
        yield next(against_read_and_calculate(stage, data, "the same with its history", seconds, None))


def ten_million(stage: Stage):
    small, large = stage.data(1_000_000), stage.data(10_000_000)
    one, ten, against = stage.shared(_once, small, 3), _once(stage, large, 1), f"{small.rows:,} rows"
    yield Line(f"cold `once`, {large.rows:,} rows", ten.seconds, against, one.seconds, at_most=12)
    yield Line("its peak memory", ten.peak_bytes, against, one.peak_bytes, at_most=10, unit=megabytes)


def backfill(stage: Stage):
    """The separate evaluations are a sample, and run in this process: none of them pays for starting."""
    data = stage.data(1_000_000, span=30 * DAY)
    model, file = stage.model(data), stage.directory / "history.txt"
    instants = [data.start + hours * _HOUR for hours in range(1, 721)]
    period = "--from", iso(instants[0]), "--to", iso(instants[-1]), "--step", "1h"
    run = run_command("backfill", "-c", stage.config(model), *period, "-o", file)
    with file.open() as lines:
        written = [float(line.split()[-2]) for line in lines if line.startswith("regression_mae{")]
    file.unlink()
    (parsed,) = stage.parsed(model)

    def separately(place: int) -> None:
        with Monitor(parsed) as monitor:
            evaluation = monitor.evaluate(instants[place])
        render(result_series(evaluation))
        assert evaluation.result().current.errors.mae == written[place]

    places = range(_SAMPLED_EVERY // 2, len(instants), _SAMPLED_EVERY)
    each = mean(seconds_of(separately, place) for place in places)
    against = f"720 separate evaluations (from {len(places)})"
    yield Line(f"`backfill`, 720 hours, {data.rows:,} rows", run.seconds, against, each * 720, faster=3)
