"""`once`: what /metrics would show."""

import sys
import time
from datetime import UTC, datetime
from importlib.metadata import version

import typer

from .options import At, ConfigFiles


def command(config_files: ConfigFiles, at: At = None) -> None:
    """Evaluate every model once, and print the metrics as Prometheus text."""
    from ..config import load_config
    from ..outputs.prometheus.health import PROCESS, Process
    from ..outputs.prometheus.series import collect, merged, render, status_series
    from ..refresh import refresh_once

    parts = [collect(PROCESS, Process(version("regression-exporter"), True, time.time()))]
    failed = False
    for status, _ in refresh_once(load_config(*config_files), at or datetime.now(UTC)):
        parts.append(status_series(status).whole)
        if status.failing:
            print(f"error: model {status.model.name}: {status.error}", file=sys.stderr)
            failed = True
    sys.stdout.buffer.write(render(merged(parts)))
    raise typer.Exit(int(failed))
