"""The command line. A command's module imports the heavy libraries only when it runs."""

import sys
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from typing import Annotated

import typer

from ..errors import ExporterError

_COMMANDS = ("demo", "init", "check", "run", "once", "report", "backfill", "replay", "provision", "schema")

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _name in _COMMANDS:
    if find_spec(f"{__name__}.{_name}"):
        app.command(_name)(import_module(f"{__name__}.{_name}").command)


def _print_version(asked: bool) -> None:
    if asked:
        print(version("regression-exporter"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Quality and drift of regression models, from a SQL table to Prometheus and Grafana."""


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]  # configs and pages, whatever the locale
    try:
        app(prog_name="regression-exporter")
    except ExporterError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
