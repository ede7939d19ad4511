"""A remote write endpoint."""

import time
from base64 import b64encode
from http import HTTPStatus
from http.client import HTTPException
from importlib.metadata import version
from urllib.error import HTTPError
from urllib.parse import unquote, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from ..errors import ConfigError, ExporterError

RETRY_SECONDS = (0.5, 1, 2, 4, 8)
_TIMEOUT_SECONDS = 60
_TOO_OLD = ("out of bounds", "out of order", "too old")
_FIXES = {
    401: "give a user and password in the URL",
    403: "check the user and password in the URL",
    404: "the path is usually /api/v1/write, and Prometheus needs --web.enable-remote-write-receiver",
}


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would drop the samples, and hand the password to another host."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class Endpoint:
    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        # An @ after the host is a password with a / ? or # in it, part of which was taken for the host.
        if not valid or "@" in parts.path + parts.query + parts.fragment or not url.isascii() or " " in url:
            raise ConfigError(
                "--remote-write is not a URL; write it like http://user:password@host:9090/api/v1/write, "
                "with special characters percent-encoded"
            )
        host = parts.netloc.rpartition("@")[2]
        self.name = f"{parts.scheme}://{host}{parts.path}"
        self._url = parts._replace(netloc=host).geturl()
        self._headers = {
            "Content-Type": "application/x-protobuf",
            "Content-Encoding": "snappy",
            "X-Prometheus-Remote-Write-Version": "0.1.0",
            "User-Agent": f"regression-exporter/{version('regression-exporter')}",
        }
        self._secrets = [parts.query, parts.password, unquote(parts.password or "")]
        if parts.username is not None:
            token = b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()
            self._headers["Authorization"] = f"Basic {token}"
            self._secrets.insert(0, token)
        self._opener = build_opener(_NoRedirects)

    def send(self, body: bytes) -> None:
        for pause in (*RETRY_SECONDS, None):
            try:
                self._opener.open(Request(self._url, body, self._headers), timeout=_TIMEOUT_SECONDS).close()
                return
            except HTTPError as error:
                with error:
                    problem = self._refusal(error)
                if error.code < 500 and error.code != HTTPStatus.TOO_MANY_REQUESTS:
                    break
            except (OSError, HTTPException) as error:
                cause = self._quoted(str(getattr(error, "reason", error)))
                problem = f"cannot be reached ({cause}); check the address, then run the command again"
            if pause is not None:
                time.sleep(pause)
        raise ExporterError(f"{self.name} {problem}")

    def _refusal(self, error: HTTPError) -> str:
        answer = self._quoted(error.read(10_000).decode(errors="replace") or error.reason)
        fix = _FIXES.get(error.code, "see its log, then run the command again")
        if any(words in answer for words in _TOO_OLD):
            fix = "set storage.tsdb.out_of_order_time_window in Prometheus's config to reach back to --from"
        elif error.code < 400:
            fix = "give the address that it redirects to"
        return f"answered {error.code} ({answer}); {fix}"

    def _quoted(self, text: str) -> str:
        """The server's words as one short line, without the secrets that it may repeat."""
        for secret in filter(None, self._secrets):
            text = text.replace(secret, "***")
        return "".join(filter(str.isprintable, " ".join(text.split())))[:200]
