"""The listening sockets and their connections."""

import errno
import logging
import re
import socket
from contextlib import suppress
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.iostream import IOStream
from tornado.netutil import bind_sockets

from ...errors import ConfigError
from .handlers import Site, application
from .web_config import Tls, WebConfig

log = logging.getLogger(__name__)

CONNECTIONS = 500
REQUEST_SECONDS = 90  # to shake hands and send a request; above the usual scrape intervals
REQUEST_BYTES = 64 * 2**10


def bind(address: str) -> list[socket.socket]:
    match = re.fullmatch(r"(?:\[(.+)\]|([^:]*)):([0-9]{1,5})", address)
    if match is None or int(match[3]) > 65535:
        raise ConfigError(f"--web.listen-address {address} is not HOST:PORT; write it like 127.0.0.1:19780")
    try:
        return bind_sockets(int(match[3]), match[1] or match[2] or None, backlog=CONNECTIONS)
    except (OSError, UnicodeError) as error:
        taken = getattr(error, "errno", None) == errno.EADDRINUSE
        cause = "the port is already in use" if taken else getattr(error, "strerror", "bad host name")
        raise ConfigError(
            f"cannot listen on {address}: {cause}; choose another --web.listen-address"
        ) from None


class _BoundedServer(HTTPServer):
    """When full, drops the connection that has been silent longest, so that a scrape always gets in."""

    def initialize(self, *arguments: Any, **options: Any) -> None:
        super().initialize(*arguments, **options)
        self._streams: dict[IOStream, None] = {}

    def handle_stream(self, stream: IOStream, address: tuple[Any, ...]) -> None:
        if len(self._streams) >= CONNECTIONS:
            self._forget(next(iter(self._streams))).close()
        self._streams[stream] = None
        with suppress(OSError):
            stream.set_nodelay(True)  # headers and body go out apart
        super().handle_stream(stream, address)

    def start_request(self, server_conn: Any, request_conn: Any) -> Any:
        if server_conn.stream in self._streams:
            self._streams[self._forget(server_conn.stream)] = None
        return super().start_request(server_conn, request_conn)

    def on_close(self, server_conn: Any) -> None:
        self._forget(server_conn.stream)
        super().on_close(server_conn)

    def _forget(self, stream: IOStream) -> IOStream:
        self._streams.pop(stream, None)
        return stream


class WebServer:
    def __init__(self, site: Site, config: WebConfig, sockets: list[socket.socket]) -> None:
        self._site = site
        self._server = _BoundedServer(
            application(site),
            idle_connection_timeout=REQUEST_SECONDS,
            body_timeout=REQUEST_SECONDS,
            max_header_size=REQUEST_BYTES,
            max_body_size=REQUEST_BYTES,
            max_buffer_size=4 * REQUEST_BYTES,
        )
        self.configure(config)
        self._server.add_sockets(sockets)

    def configure(self, config: WebConfig) -> None:
        """Raises ConfigError before it changes anything."""
        tls = config.tls_server_config
        modified = tls.modified() if tls else []
        self._server.ssl_options = tls.context() if tls else None
        self._tls: Tls | None = tls
        self._modified = modified
        if config.basic_auth_users is None:
            log.warning("basic_auth_users is empty, so nobody can log in")
        elif self._site.logins.users != {} == config.basic_auth_users:
            log.warning("basic_auth_users is gone, so no password is asked for any more")
        self._site.logins.users = config.basic_auth_users

    def renew_certificate(self) -> None:
        """Takes up certificate files that have changed."""
        try:
            modified = self._tls.modified() if self._tls else []
        except ConfigError:
            return  # between the removal of a file and its replacement
        if self._tls and modified != self._modified:
            self._modified = modified
            try:
                self._server.ssl_options = self._tls.context()
                log.info("certificate renewed")
            except ConfigError as error:
                log.error("keeping the previous certificate", extra={"error": str(error)})

    def stop(self) -> None:
        self._server.stop()
