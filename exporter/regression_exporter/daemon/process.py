"""The daemon's life: start, reload on SIGHUP, stop on SIGTERM or SIGINT."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from ..config.files import ConfigFiles
from ..errors import ConfigError, ExporterError
from .exporter import STOP_SECONDS, Exporter, Shard
from .publication import Clock
from .web.access import Logins
from .web.handlers import Site
from .web.reports import Reports
from .web.server import WebServer, bind
from .web.web_config import load_web_config

log = logging.getLogger(__name__)

_GIL_SWITCH_SECONDS = 0.0005  # a scrape takes the GIL from a refresh several times; the default is 5 ms each


@dataclass(frozen=True)
class Options:
    config_files: Sequence[Path]
    listen_address: str
    web_config_file: Path | None = None
    enable_rows: bool = False
    allowed_hosts: Sequence[str] = ()
    shard: Shard = field(default_factory=Shard)


def run(options: Options, on_listening: Callable[[str], None] = lambda url: None) -> NoReturn:
    """Ends the process, or raises ConfigError if it cannot start."""
    sys.setswitchinterval(_GIL_SWITCH_SECONDS)
    asyncio.new_event_loop().run_until_complete(_serve(options, on_listening))
    sys.stdout.flush()
    # An orderly exit would wait for threads that a silent database may hold for minutes.
    os._exit(0)


async def _serve(options: Options, on_listening: Callable[[str], None]) -> None:
    files = ConfigFiles(*options.config_files)
    config, problems = files.read()
    if problems:
        raise ConfigError("\n".join(problems.values()))
    web_config = load_web_config(options.web_config_file)
    if tls := web_config.tls_server_config:
        tls.context()  # a bad certificate must stop us before any query starts
    sockets = bind(options.listen_address)
    stop, reload = asyncio.Event(), asyncio.Event()
    for number, event in {signal.SIGTERM: stop, signal.SIGINT: stop, signal.SIGHUP: reload}.items():
        asyncio.get_running_loop().add_signal_handler(number, event.set)

    exporter = Exporter(config, options.shard, Clock())
    reports = Reports(exporter, rows=options.enable_rows)
    server = WebServer(Site(exporter, reports, Logins(), options.allowed_hosts), web_config, sockets)
    host, port = sockets[0].getsockname()[:2]
    host = {"0.0.0.0": "localhost", "::": "localhost"}.get(host, f"[{host}]" if ":" in host else host)
    url = f"{'https' if tls else 'http'}://{host}:{port}"
    log.info("listening", extra={"url": url, "models": len(exporter.jobs)})
    on_listening(url)

    upkeep = asyncio.create_task(_keep_up(options, files, exporter, server, reload))
    await stop.wait()
    log.info("stopping")
    upkeep.cancel()
    server.stop()
    stopping = [asyncio.create_task(asyncio.to_thread(step)) for step in (exporter.stop, reports.cancel)]
    await asyncio.wait(stopping, timeout=STOP_SECONDS + 1)


async def _keep_up(
    options: Options, files: ConfigFiles, exporter: Exporter, server: WebServer, reload: asyncio.Event
) -> None:
    while True:
        with suppress(TimeoutError):
            await asyncio.wait_for(reload.wait(), timeout=1)
        server.renew_certificate()
        exporter.watch_clock()
        if reload.is_set():
            reload.clear()
            await asyncio.to_thread(_reload, options, files, exporter, server)


def _reload(options: Options, files: ConfigFiles, exporter: Exporter, server: WebServer) -> None:
    try:
        server.configure(load_web_config(options.web_config_file))
        config, problems = files.read()
        exporter.configure(config, problems)
    except ExporterError as error:
        exporter.reject(str(error))
        log.error("reload failed; keeping the previous config", extra={"error": str(error)})
    except BaseException as error:  # importing a custom function runs its module, which may even exit
        exporter.reject(f"Unexpected {type(error).__name__}.")
        log.exception("reload failed; keeping the previous config")
    else:
        for problem in problems.values():
            log.error("reload failed; keeping the previous config", extra={"error": problem})
        if files.in_use - problems.keys():
            log.info("reloaded", extra={"models": len(exporter.jobs)})
