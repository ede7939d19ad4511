"""`once`: what /metrics would show."""

import sys
import time
from datetime import UTC, datetime
from importlib.metadata import version

import typer

from .options import At, ConfigFile


def command(config_file: ConfigFile, at: At = None) -> None:
    """Evaluate every model once, and print the metrics as Prometheus text."""
    from ..config import load_config
    from ..daemon import pace
    from ..daemon.attempt import attempt
    from ..monitor import Monitor, RowBudget
    from ..outputs.prometheus.health import HEALTH, PROCESS, SETTINGS, Health, Process
    from ..outputs.prometheus.series import collect, merged, render

    config = load_config(config_file)
    at = at or datetime.now(UTC)
    budget = RowBudget(config.max_total_rows)
    parts = [collect(PROCESS, Process(version("regression-exporter"), True, time.time()))]
    failed = False
    for model in config.models:
        with Monitor(model, budget) as monitor:
            outcome = attempt(monitor, at)
            interval = pace.interval(model, monitor.database_seconds, monitor.pushed_down)
        health = outcome.health(Health(), interval)
        parts += [collect(HEALTH, health, model.name), collect(SETTINGS, model, model.name), outcome.series]
        if outcome.error is not None:
            print(f"error: model {model.name}: {outcome.error}", file=sys.stderr)
            failed = True
    sys.stdout.buffer.write(render(merged(parts)))
    raise typer.Exit(int(failed))
