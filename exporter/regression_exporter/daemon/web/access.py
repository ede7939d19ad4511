"""Who may ask, and how many at once: passwords, the checks that keep other sites out, and queues."""

import asyncio
import hmac
import ipaddress
import secrets
import socket
from base64 import b64decode
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import bcrypt
from pydantic import SecretStr
from tornado.httputil import HTTPServerRequest

_Result = TypeVar("_Result")


class Refusal(Exception):
    """Sent to the client as plain text."""

    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers or {}


def too_busy(message: str, seconds: int) -> Refusal:
    return Refusal(429, f"{message}; try again in {seconds} s", {"Retry-After": str(seconds)})


class WorkQueue:
    def __init__(self, work: str, places: int) -> None:
        self._work = work
        self._places = asyncio.Semaphore(places)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="queue")

    async def do(self, work: Callable[[], _Result]) -> _Result:
        if self._places.locked():
            raise too_busy(f"too many {self._work} are waiting", 5)
        async with self._places:
            return await asyncio.wrap_future(self._thread.submit(work))


WAITING_LOGINS = 64
_BCRYPT_BYTES = 72
_PRIVATE_DOMAINS = (".localhost", ".local", ".internal", ".svc")  # nobody can register a name in these


class Logins:
    def __init__(self) -> None:
        self.users: Mapping[str, SecretStr] | None = {}
        """With none, no password is asked for. With None, every one is wrong."""
        self._key = secrets.token_bytes(32)
        self._accepted: dict[str, bytes] = {}
        """By user, a keyed digest of the hash and the right password: bcrypt is too slow for a scrape."""
        self._queue = WorkQueue("logins", WAITING_LOGINS)

    async def require(self, authorization: str) -> None:
        if self.users != {} and not await self._accepts(authorization):
            challenge = {"WWW-Authenticate": 'Basic realm="regression-exporter", charset="UTF-8"'}
            raise Refusal(401, "give a user and password from the web config", challenge)

    async def _accepts(self, authorization: str) -> bool:
        scheme, _, encoded = authorization.partition(" ")
        try:
            name, password = b64decode(encoded, validate=True).split(b":", 1)
            user = name.decode()
        except ValueError:
            return False
        if not (users := self.users):
            return False
        # An unknown user is checked against another's hash, so that timing tells no names.
        hashed = (users.get(user) or next(iter(users.values()))).get_secret_value().encode()
        digest = hmac.digest(self._key, hashed + password, "sha256")

        def remembered() -> bool:
            return user in users and hmac.compare_digest(self._accepted.get(user, b""), digest)

        def check() -> bool:
            if not remembered() and bcrypt.checkpw(password[:_BCRYPT_BYTES], hashed) and user in users:
                self._accepted[user] = digest
            return remembered()

        return scheme.lower() == "basic" and (remembered() or await self._queue.do(check))


def refuse_foreign_host(request: HTTPServerRequest, allowed: Iterable[str]) -> None:
    """A site that points its own name at this address would share an origin with it (DNS rebinding)."""
    host = request.host_name.rstrip(".")
    own = {name.lower() for name in (*allowed, socket.gethostname())}
    if host in own or "." not in host or host.endswith(_PRIVATE_DOMAINS):
        return
    try:
        ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        problem = f"pages are not served under the name {host}; if it is yours, add --web.allowed-host {host}"
        raise Refusal(403, problem) from None


def refuse_embedding(request: HTTPServerRequest) -> None:
    """Another site, such as Grafana, may link to a page, but not fetch or frame it."""
    foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if foreign and request.headers.get("Sec-Fetch-Dest") != "document":
        raise Refusal(403, "another site may link to this page, but not load it; open it in its own tab")
