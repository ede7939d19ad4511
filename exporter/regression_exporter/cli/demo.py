"""`demo`: the daemon on simulated models."""

import os
import threading
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from ..daemon.logs import configure_logs
from ..errors import ConfigError
from .run import (
    DEFAULT_ADDRESS,
    AllowedHosts,
    EnableRows,
    Format,
    Level,
    ListenAddress,
    LogFormat,
    LogLevel,
    WebConfigFile,
    handle_early_signals,
)

_URL_VARIABLE = "DEMO_DATABASE_URL"


def command(
    directory: Annotated[
        Path, typer.Option(help="Where the SQLite file and config.yml go.", metavar="DIR")
    ] = Path("regression-exporter-demo"),
    database: Annotated[
        str | None, typer.Option(help="Use this PostgreSQL, not SQLite.", envvar=_URL_VARIABLE, metavar="URL")
    ] = None,
    seed_only: Annotated[
        bool, typer.Option("--seed-only", help="Write the history and the config, then exit.")
    ] = False,
    feed_only: Annotated[
        bool, typer.Option("--feed-only", help="Keep adding orders, with no daemon and no config.")
    ] = False,
    listen_address: ListenAddress = DEFAULT_ADDRESS,
    web_config_file: WebConfigFile = None,
    enable_rows: EnableRows = True,
    allowed_hosts: AllowedHosts = None,
    log_level: LogLevel = Level.warn,
    log_format: LogFormat = Format.text,
) -> None:
    """Simulate a delivery service whose model has gone wrong, and run the daemon on it."""
    if seed_only and feed_only:
        raise ConfigError("give either --seed-only or --feed-only")
    if not seed_only:
        handle_early_signals()
        configure_logs(log_level, log_format)
    from ..demo.database import PostgresDemo, SqliteDemo
    from ..demo.simulation import make_directory, story, write_config

    orders = PostgresDemo(database) if database else SqliteDemo(directory / "demo.db")
    if not (feed_only and database):
        make_directory(directory)
    simulation = orders.catch_up(datetime.now(UTC))
    if feed_only:
        orders.feed()

    config_file = directory / "config.yml"
    if database:
        os.environ[_URL_VARIABLE] = database  # it may hold a password, so the file only names the variable
    write_config(config_file, simulation, f"${{{_URL_VARIABLE}}}" if database else "sqlite:///demo.db")
    if seed_only:
        print(config_file)
        return

    from ..daemon.process import Options, run

    threading.Thread(target=orders.feed, name="feed", daemon=True).start()
    options = Options([config_file], listen_address, web_config_file, enable_rows, allowed_hosts or ())
    run(options, lambda url: print(story(simulation, config_file, url), flush=True))
