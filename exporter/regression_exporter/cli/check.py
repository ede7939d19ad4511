"""`check`: does the config work, and is it a good one?"""

import logging
from datetime import UTC, datetime, timedelta

import typer

from ..errors import EvaluationError
from .options import At, ConfigFile, ModelName, chosen_config


def command(config_file: ConfigFile, model_name: ModelName = None, at: At = None) -> None:
    """Try the config against the database, and print rows, label coverage, headline numbers and advice."""
    from rich.console import Console

    from ..advice.check import Load, advise
    from ..advice.check.display import show_advice, show_failure, show_results
    from ..daemon import pace
    from ..daemon.attempt import attempt
    from ..monitor import Monitor, RowBudget

    # The advice says whatever a warning would, and more.
    logging.getLogger("regression_exporter").addHandler(logging.NullHandler())
    config = chosen_config(config_file, model_name)
    budget, console = RowBudget(config.max_total_rows), Console()
    failed = False
    for place, model in enumerate(config.models):
        console.line(min(place, 1))
        with Monitor(model, budget) as monitor:
            outcome = attempt(monitor, at or datetime.now(UTC))
        if outcome.evaluation is None:
            show_failure(console, model, str(outcome.error))
            failed = True
            continue
        seconds = pace.interval(model, monitor.database_seconds, monitor.pushed_down)
        load = Load(
            series=sum(map(len, outcome.series.values())),
            interval=timedelta(seconds=round(seconds, 3)),
            rows_scanned=monitor.rows_scanned if monitor.pushed_down else None,
        )
        show_results(console, model, outcome.evaluation, load)
        try:
            show_advice(console, advise(model, outcome.evaluation, load))
        except EvaluationError as error:
            show_advice(console, [f"The search for mistakes was cut short: {error}"])
    raise typer.Exit(int(failed))
