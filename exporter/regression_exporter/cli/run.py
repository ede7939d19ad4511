"""`run`: the daemon."""

import signal
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..daemon.logs import configure_logs
from .options import ConfigFiles

DEFAULT_ADDRESS = "127.0.0.1:19780"
Level = StrEnum("Level", ["debug", "info", "warn", "error"])
Format = StrEnum("Format", ["text", "json"])

ListenAddress = Annotated[
    str,
    typer.Option("--web.listen-address", help="Where to serve; :PORT is every address.", metavar="HOST:PORT"),
]
WebConfigFile = Annotated[
    Path | None,
    typer.Option("--web.config.file", help="TLS and basic auth, in exporter-toolkit format.", metavar="FILE"),
]
EnableRows = Annotated[bool, typer.Option("--web.enable-rows", help="Let /report show single rows.")]
AllowedHosts = Annotated[
    list[str] | None,
    typer.Option(
        "--web.allowed-host", help="A domain name to serve the pages under. Repeatable.", metavar="NAME"
    ),
]
LogLevel = Annotated[Level, typer.Option("--log.level", help="debug, info, warn or error.", metavar="LEVEL")]
LogFormat = Annotated[Format, typer.Option("--log.format", help="text or json.", metavar="FORMAT")]


def handle_early_signals() -> None:
    """Until the daemon takes them over. By default SIGHUP ends a process, and PID 1 ignores SIGTERM."""
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))


def command(
    config_files: ConfigFiles,
    listen_address: ListenAddress = DEFAULT_ADDRESS,
    web_config_file: WebConfigFile = None,
    enable_rows: EnableRows = False,
    allowed_hosts: AllowedHosts = None,
    shard: Annotated[
        str, typer.Option(help="Take part I, counted from 0, of the models split N ways.", metavar="I/N")
    ] = "0/1",
    log_level: LogLevel = Level.info,
    log_format: LogFormat = Format.text,
) -> None:
    """Refresh the models on a schedule, and serve /metrics and the reports. SIGHUP reloads the config."""
    handle_early_signals()
    from ..daemon.exporter import Shard
    from ..daemon.process import Options, run

    configure_logs(log_level, log_format)
    hosts = allowed_hosts or ()
    run(Options(config_files, listen_address, web_config_file, enable_rows, hosts, Shard.parse(shard)))
