"""`backfill`: history for Prometheus."""

import shlex
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated

import typer

from ..errors import ConfigError
from ..files import replacing
from .options import ConfigFiles, From, ModelName, Step, To, chosen_config

_IMPORT = """\
Import them with:
  promtool tsdb create-blocks-from openmetrics --max-block-duration=162h {file} DATA_DIRECTORY"""
_RECENT = """\
warning: import this file only into an empty data directory. It reaches into the last 3 hours, and a
Prometheus that has run would drop its live samples of that time. For that one, use --remote-write."""


def command(
    config_files: ConfigFiles,
    first: From,
    last: To,
    step: Step,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write OpenMetrics for promtool.", metavar="FILE")
    ] = None,
    remote_write: Annotated[
        str | None, typer.Option(help="Send to this endpoint; it may hold user:password@.", metavar="URL")
    ] = None,
    header: Annotated[
        list[str] | None,
        typer.Option(help="Send with each request, such as a tenant or a token.", metavar="'NAME: VALUE'"),
    ] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(help="Add to every series, as the scrape adds job and instance.", metavar="NAME=VALUE"),
    ] = None,
    model_name: ModelName = None,
) -> None:
    """Evaluate past instants, so that the dashboards have history on their first day."""
    if (output is None) == (remote_write is None):
        raise ConfigError("give either -o FILE or --remote-write URL")
    if header and output:
        raise ConfigError("--header is for --remote-write; leave it out with -o")
    from ..monitor import RowBudget
    from ..past.backfill import parse_labels, scrapes, write_openmetrics
    from ..past.instants import evaluations, instants
    from ..past.remote_write import Endpoint, write_requests

    times, labels = instants(first, last, step), parse_labels(label or [])
    config = chosen_config(config_files, model_name)
    budget = RowBudget(config.max_total_rows)
    past = (
        scrape
        for model in config.models
        for scrape in scrapes(model, evaluations(model, budget, times), step)
    )
    with closing(past):  # ends the progress bar before an error is shown
        if output:
            with replacing(output) as file:
                count = write_openmetrics(past, labels, file)
            print(f"Wrote {count:,} samples.", _IMPORT.format(file=shlex.quote(str(output))), file=sys.stderr)
            if times[-1] > datetime.now(UTC) - timedelta(hours=3):
                print(_RECENT, file=sys.stderr)
        else:
            endpoint, count = Endpoint(str(remote_write), header or ()), 0
            for body, samples in write_requests(past, labels):
                endpoint.send(body)
                count += samples
            print(f"Sent {count:,} samples to {endpoint.name}.", file=sys.stderr)
