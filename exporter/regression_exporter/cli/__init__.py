"""The command line. A command's module imports the heavy libraries only when it runs."""

import sys
from importlib.metadata import version
from typing import Annotated

import typer

from ..errors import ExporterError
from . import backfill, check, demo, init, once, provision, replay, report, run, schema
from .command import Command, Group

app = typer.Typer(cls=Group, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _module in (demo, init, check, run, once, report, backfill, replay, provision, schema):
    app.command(_module.__name__.rpartition(".")[2], cls=Command)(_module.command)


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
