"""What the demo leaves for its user: a config to reuse, and what to look for."""

from datetime import datetime
from pathlib import Path

from ..errors import ConfigError
from ..files import replacing
from .simulation import DEGRADED_CITY, DRIFTING_FEATURE, Simulation

_OURS = (
    "# `regression-exporter demo` rewrites this file when it starts. Remove this line to keep your edits.\n"
)


def make_directory(directory: Path) -> None:
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ConfigError(f"cannot make {directory}: {error.strerror}; choose another --directory") from None


def write_config(path: Path, simulation: Simulation, database: str) -> None:
    if not path.is_file() or path.read_bytes().startswith(_OURS.encode()):
        with replacing(path) as file:
            file.write(_OURS + simulation.config(database))


def story(simulation: Simulation, config_file: Path, url: str) -> str:
    drifted, degraded = _when(simulation.drift_start), _when(simulation.degradation_start)
    return f"""
A food delivery service predicts when each order arrives (delivery_eta) and is cooked (prep_time).
  {drifted}  it widened its area: {DRIFTING_FEATURE} drifted, and the model coped.
  {degraded}  road works began in {DEGRADED_CITY}: its ETAs have been too low since.
prep_time is healthy. New orders and labels keep arriving.

  Status    {url}/
  Report    {url}/report?model=delivery_eta
  Metrics   {url}/metrics
  Config    {config_file}

Press Ctrl+C to stop."""


def _when(instant: datetime) -> str:
    return f"{instant:%a %d %b %H:%M} UTC"
