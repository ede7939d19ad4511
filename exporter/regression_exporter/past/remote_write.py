"""Prometheus's remote write: encoding its requests, and sending them to an endpoint."""

import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from itertools import islice
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import pyarrow as pa
import urllib3

from ..errors import ConfigError, ExporterError
from .backfill import Scrape, series_names

RETRY = urllib3.Retry(
    total=8,
    backoff_factor=0.5,  # pauses that double from 1 to 64 seconds, unless Retry-After says otherwise
    allowed_methods=["POST"],
    status_forcelist=[429, *range(500, 600)],
    retry_after_max=300,
    raise_on_status=False,
)
_TIMEOUT_SECONDS = 60
_FIXES = {
    401: "give a user and password in the URL, or a token or tenant with --header",
    403: "check the credentials, and that they may write metrics",
    404: "the path is /api/v1/write for Prometheus, which needs --web.enable-remote-write-receiver, "
    "/api/v1/push for Mimir, and /api/prom/push for Grafana Cloud",
    429: "raise the tenant's ingestion rate, or send less with --model or `detail: summary`",
}
_FIXES_BY_WORDS = {  # the first that the answer holds
    "no org id": "name the tenant with --header 'X-Scope-OrgID: NAME'",
    "err-mimir-sample-(timestamp-too-old|out-of-order)|err-mimir-too-far-in-past": "raise the tenant's limit "
    "out_of_order_time_window in Mimir to reach back to --from; on Grafana Cloud, ask its support to",
    "err-mimir-max-series|max-active-series": "raise the tenant's limit on series, or set `detail: summary`",
    "out of bounds|out of order|too old": "set storage.tsdb.out_of_order_time_window in Prometheus's config "
    "to reach back to --from",
}
_HEADER = re.compile(r"([A-Za-z0-9-]+)\s*[:=]\s*([ -~]+)")


class Endpoint:
    """A server that takes remote writes. Neither its `name` nor its errors hold the URL's secrets."""

    def __init__(self, url: str, headers: Sequence[str] = ()) -> None:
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
        credentials, _, host = parts.netloc.rpartition("@")
        self.name = f"{parts.scheme}://{host}{parts.path}"
        self._url = parts._replace(netloc=host).geturl()
        self._headers = {
            "Content-Type": "application/x-protobuf",
            "Content-Encoding": "snappy",
            "X-Prometheus-Remote-Write-Version": "0.1.0",
            "User-Agent": f"regression-exporter/{version('regression-exporter')}",
            **_basic_auth(credentials, "Authorization"),
        }
        own = dict(map(_header, headers))
        self._headers |= own
        tokens = (value.split()[-1] for value in (*own.values(), self._headers.get("Authorization")) if value)
        self._secrets = [*tokens, parts.query, parts.password, unquote(parts.password or "")]

    def send(self, body: bytes) -> None:
        try:
            pool = _pool(self._url, headers=self._headers, retries=RETRY, timeout=_TIMEOUT_SECONDS)
            # A redirect would drop the samples, and hand the password to another host.
            with pool.request("POST", self._url, body, redirect=False, preload_content=False) as response:
                if response.status >= 300:
                    raise ExporterError(f"{self.name} {self._refusal(response)}")
        except urllib3.exceptions.HTTPError as error:
            cause = getattr(error, "reason", error)
            raise ExporterError(
                f"{self.name} cannot be reached ({self._quoted(str(cause.__cause__ or cause))}); "
                "check the address, then run the command again"
            ) from None

    def _refusal(self, response: urllib3.BaseHTTPResponse) -> str:
        answer = response.read(10_000).decode(errors="replace") or response.reason or ""
        fix = _FIXES.get(response.status, "see its log, then run the command again")
        if response.status < 400:
            fix = "give the address that it redirects to"
        fix = next((fix for words, fix in _FIXES_BY_WORDS.items() if re.search(words, answer)), fix)
        return f"answered {response.status} ({self._quoted(answer)}); {fix}"

    def _quoted(self, text: str) -> str:
        """The server's words as one short line, without the secrets that it may repeat."""
        for secret in filter(None, self._secrets):
            text = text.replace(secret, "***")
        return "".join(filter(str.isprintable, " ".join(text.split())))[:200]


def _header(text: str) -> tuple[str, str]:
    if not (found := _HEADER.fullmatch(text.strip())):
        raise ConfigError("a --header is not one; write it like 'X-Scope-OrgID: pricing', in ASCII")
    return found[1].title() if found[1].lower() == "authorization" else found[1], found[2]


def _basic_auth(credentials: str, header: str) -> dict[str, str]:
    """The header for a URL's `user:password`, if it has them."""
    user, _, password = unquote(credentials, "latin-1").partition(":")  # as urllib3 will encode them
    value = urllib3.make_headers(basic_auth=f"{user}:{password}")["authorization"]
    return {header: value} if credentials else {}


def _pool(url: str, **options: Any) -> urllib3.PoolManager:
    """A connection pool that goes through the environment's proxy, which urllib3 does not look for."""
    parts = urlsplit(url)
    if not (proxy := getproxies().get(parts.scheme)) or proxy_bypass(parts.netloc):
        return urllib3.PoolManager(**options)
    scheme, _, address = proxy.rpartition("://")
    credentials, _, host = address.rpartition("@")
    headers = _basic_auth(credentials, "Proxy-Authorization")
    return urllib3.ProxyManager(f"{scheme or 'http'}://{host}", proxy_headers=headers, **options)


_BATCH = 10_000
_DOUBLE = struct.Struct("<d").pack
_SAMPLE_BYTES = 20  # two tags, a double and a varint of full width


def _varint(number: int, width: int = 0) -> bytes:
    groups = [number >> shift & 0x7F for shift in range(0, max(number.bit_length(), 7 * width, 1), 7)]
    return bytes([*(group | 0x80 for group in groups[:-1]), groups[-1]])


def _field(number: int, content: bytes, still_to_come: int = 0) -> bytes:
    return bytes([number << 3 | 2]) + _varint(len(content) + still_to_come) + content


def _up_to_value(metric: str, labels: dict[str, str]) -> bytes:
    """The start of a TimeSeries of one sample, as far as it is the same at every instant."""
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
    """The body of each request, with its number of samples. Every series ascends in time."""
    samples = _samples(scrapes, labels)
    while batch := list(islice(samples, _BATCH)):
        yield pa.compress(b"".join(batch), "snappy", asbytes=True), len(batch)
