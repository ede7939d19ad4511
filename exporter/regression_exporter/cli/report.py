"""`report`: the full report of one window."""

import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..errors import ConfigError
from .options import At, ConfigFiles, chosen_config


def _text(name: str, metavar: str, help: str) -> object:
    return typer.Option(name, metavar=metavar, help=help)


def command(
    config_files: ConfigFiles,
    model: Annotated[str | None, _text("--model", "NAME", "Needed if the config has several.")] = None,
    window: Annotated[
        str | None, _text("--window", "WINDOW", "Default: the one that alerts look at.")
    ] = None,
    version: Annotated[
        str | None,
        _text("--version", "VERSION", "Default: the one with a finding, or else all. For JSON, the largest."),
    ] = None,
    at: At = None,
    segment: Annotated[
        str | None, _text("--segment", "COLUMN=VALUE", "Only these rows, on both sides.")
    ] = None,
    sections: Annotated[
        str | None,
        _text(
            "--sections",
            "NAME,...",
            "`short`, or any of timeline, time, causes, segments, metrics, comparisons, scatter, errors, "
            "target-drift, feature-drift, features, rows.",
        ),
    ] = None,
    rows: Annotated[bool, typer.Option(help="Show single rows and their ids, or only aggregates.")] = True,
    format: Annotated[
        Literal["html", "json"] | None, typer.Option(help="Default: json for a FILE named *.json, else html.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: standard output.")
    ] = None,
) -> None:
    """Write the full report of one window: a page that works offline, or a JSON profile."""
    from ..files import replacing
    from ..monitor import Monitor, RowBudget
    from ..outputs.profile import render_json
    from ..outputs.progress import summing
    from ..outputs.report.pages import named_sections, render_html
    from ..outputs.view import Selection, parse_segment, view_of

    config = chosen_config(config_files, model)
    chosen, *others = config.models
    if others:
        names = ", ".join(one.name for one in (chosen, *others[:19]))
        raise ConfigError(f"the config has several models; choose one with --model: {names}")
    format = format or ("json" if output and output.suffix == ".json" else "html")
    if format == "json" and sections:
        raise ConfigError("--sections chooses parts of the page; leave it out with --format json")
    if format == "html" and output is None and sys.stdout.isatty():
        raise ConfigError("the page is megabytes of HTML; write it to a file with -o report.html")
    names_of_sections = named_sections(sections.split(",") if sections else None)
    selection = Selection(window, version, parse_segment(segment) if segment else None)

    with (
        summing(chosen) as progress,
        Monitor(chosen, RowBudget(config.max_total_rows), progress=progress) as monitor,
    ):
        view = view_of(
            monitor.evaluate(at or datetime.now(UTC)), selection, single_rows=rows, page=format == "html"
        )
    text = render_json(view) if format == "json" else render_html(view, names_of_sections)
    with replacing(output or Path("-")) as file:
        file.write(text)
