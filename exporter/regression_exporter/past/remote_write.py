"""A remote write endpoint."""

import struct
import time
from base64 import b64encode
from collections.abc import Iterable, Iterator
from http import HTTPStatus
from http.client import HTTPException
from importlib.metadata import version
from itertools import islice
from urllib.error import HTTPError
from urllib.parse import unquote, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

import pyarrow as pa

from ..errors import ConfigError, ExporterError
from .backfill import Scrape, series_names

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


_BATCH = 10_000
_DOUBLE = struct.Struct("<d").pack
_SAMPLE_BYTES = 20  # two tags, a double and a varint of full width


def _varint(number: int, width: int = 0) -> bytes:
    groups = [number >> shift & 0x7F for shift in range(0, max(number.bit_length(), 7 * width, 1), 7)]
    return bytes([*(group | 0x80 for group in groups[:-1]), groups[-1]])


def _field(number: int, content: bytes, still_to_come: int = 0) -> bytes:
    return bytes([number << 3 | 2]) + _varint(len(content) + still_to_come) + content


def _up_to_value(metric: str, labels: dict[str, str]) -> bytes:
    """A TimeSeries of one sample, as far as it is the same at every instant."""
    pairs = sorted({"__name__": metric, **labels}.items())
    fields = (
        _field(1, _field(1, name.encode()) + _field(2, value.encode())) for name, value in pairs if value
    )
    rest = _SAMPLE_BYTES - 1
    return _field(1, b"".join(fields) + _field(2, b"\x09", rest), rest)


def _samples(scrapes: Iterable[Scrape], labels: dict[str, str]) -> Iterator[bytes]:
    names = series_names(_up_to_value, labels)
    for at, series in scrapes:
        timestamp = b"\x10" + _varint(round(at.timestamp() * 1000) % 2**64, width=10)
        yield from [start + _DOUBLE(value) + timestamp for start, value in names(series)]


def write_requests(scrapes: Iterable[Scrape], labels: dict[str, str]) -> Iterator[tuple[bytes, int]]:
    """Each with its number of samples. Every series ascends in time."""
    samples = _samples(scrapes, labels)
    while batch := list(islice(samples, _BATCH)):
        yield pa.compress(b"".join(batch), "snappy", asbytes=True), len(batch)
