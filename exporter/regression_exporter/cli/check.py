"""`check`: does the config work, how are its models, and is it a good one?"""

import logging
from datetime import UTC, datetime
from typing import Annotated, Literal

import typer

from .options import At, ConfigFiles, ModelName, chosen_config

_FAILED_ON_STATE = 3


def command(
    config_files: ConfigFiles,
    model_name: ModelName = None,
    at: At = None,
    format: Annotated[
        Literal["text", "json", "markdown"], typer.Option(help="json and markdown give only the findings.")
    ] = "text",
    fail_on: Annotated[
        Literal["bad", "warning", "unknown"] | None,
        typer.Option(help="Exit with 3 if a model is in this state, or in one named before it."),
    ] = None,
) -> None:
    """Try the config against the database, and print each model's numbers, findings and advice."""
    from rich.console import Console

    from ..advice.check import advise
    from ..outputs import digest, terminal
    from ..outputs.status import ModelStatus
    from ..refresh import refresh_once
    from ..stats.findings.kinds import WORST_FIRST

    # The advice says whatever a warning would, and more.
    logging.getLogger("regression_exporter").addHandler(logging.NullHandler())
    console = Console()
    statuses: list[ModelStatus] = []
    for status, interval in refresh_once(chosen_config(config_files, model_name), at or datetime.now(UTC)):
        if format == "text":
            console.line(len(statuses[:1]))
            terminal.show_status(console, status)
            if status.evaluation:
                terminal.show_advice(console, advise(status, interval))
        statuses.append(status.without_rows())
    if format != "text":
        print((digest.as_json if format == "json" else digest.as_markdown)(statuses))
    refused = WORST_FIRST[: WORST_FIRST.index(fail_on) + 1] if fail_on else ()
    if any(status.headline.state in refused for status in statuses):
        raise typer.Exit(_FAILED_ON_STATE)
    raise typer.Exit(int(any(status.failing for status in statuses)))
