"""The endpoints."""

import asyncio
import gzip
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from tornado.iostream import StreamClosedError
from tornado.web import Application, RequestHandler

from ...errors import ConfigError, ExporterError
from ...outputs.prometheus.series import CONTENT_TYPE
from ...outputs.report.pages import render_error, render_runbook
from ...outputs.report.status_page import Filter, render_status
from ...outputs.report.templating import PLOTLY_FILE, content_security_policy, plotly_script
from ..exporter import Exporter
from .access import Logins, Refusal, WorkQueue, refuse_embedding, refuse_foreign_host
from .reports import WAITING_REPORTS, Question, Reports

SEND_SECONDS = 120
_TEXT, _HTML, _JSON = "text/plain; charset=utf-8", "text/html; charset=utf-8", "application/json"
_PAGE_POLICY = f"{content_security_policy(served=True)}; frame-ancestors 'none'"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Server": "regression-exporter",
    "X-Content-Type-Options": "nosniff",
}


@dataclass
class Site:
    exporter: Exporter
    reports: Reports
    logins: Logins
    allowed_hosts: Sequence[str]
    status_queue: WorkQueue = field(default_factory=lambda: WorkQueue("status pages", 4 * WAITING_REPORTS))


class _Endpoint(RequestHandler):
    def initialize(self, site: Site) -> None:
        self.site, self._admitted = site, False

    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    async def answer(self) -> tuple[str, bytes]:
        """The content type and the body."""
        raise Refusal(404, "not found; there are /, /metrics, /report, /runbook, /-/healthy and /-/ready")

    async def get(self) -> None:
        try:
            kind, body = await self.answer()
        except (Refusal, ExporterError) as error:
            kind, body = self._explained(error)
            refusal = error if isinstance(error, Refusal) else _refusal(error)
            self.set_status(refusal.status)
            for name, value in refusal.headers.items():
                self.set_header(name, value)
        self.set_header("Content-Type", kind)
        self.set_header("Content-Length", len(body))
        self.flush()  # alone, or the body would be copied to join the headers
        self.write(body)
        try:
            with suppress(StreamClosedError):
                await asyncio.wait_for(self.flush(), SEND_SECONDS)
        except TimeoutError:
            self.detach().close()

    head = get

    def _explained(self, error: Exception) -> tuple[str, bytes]:
        """A browser gets a page that leads back."""
        if "text/html" not in self.request.headers.get("Accept", ""):
            return _TEXT, f"{error}\n".encode()
        self.set_header("Content-Security-Policy", _PAGE_POLICY)
        name = b"".join(self.request.query_arguments.get("model", [])[-1:]).decode(errors="replace")
        known = self._admitted and any(
            one.model.name == name and one.has_report for one in self.site.exporter.statuses()
        )
        root = "../" * (self.request.path.count("/") - 1) or "./"
        return _HTML, render_error(str(error), root, name if known else None).encode()

    def write_error(self, status_code: int, **_: Any) -> None:
        self.set_header("Content-Type", _TEXT)
        self.finish(f"{self._reason}\n")

    def negotiate_gzip(self) -> bool:
        self.set_header("Vary", "Accept-Encoding")
        offered = self.request.headers.get("Accept-Encoding", "")
        if accepted := bool(re.search(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))", offered, re.IGNORECASE)):
            self.set_header("Content-Encoding", "gzip")
        return accepted

    async def log_in(self) -> None:
        await self.site.logins.require(self.request.headers.get("Authorization", ""))

    async def admit_to_page(self) -> None:
        refuse_embedding(self.request)
        # A rebound name has neither our certificate nor a password.
        if self.request.protocol != "https" and not self.site.logins.users:
            refuse_foreign_host(self.request, self.site.allowed_hosts)
        await self.log_in()
        self._admitted = True
        self.set_header("Content-Security-Policy", _PAGE_POLICY)


def _refusal(error: ExporterError) -> Refusal:
    return Refusal(400 if isinstance(error, ConfigError) else 503, str(error))


class _Healthy(_Endpoint):
    async def answer(self) -> tuple[str, bytes]:
        return _TEXT, b"healthy\n"


class _Ready(_Endpoint):
    async def answer(self) -> tuple[str, bytes]:
        if not self.site.exporter.ready():
            raise Refusal(503, "the first refreshes are still running")
        return _TEXT, b"ready\n"


class _Metrics(_Endpoint):
    async def answer(self) -> tuple[str, bytes]:
        await self.log_in()
        page = self.site.exporter.page()
        return CONTENT_TYPE, page.gzipped if self.negotiate_gzip() else page.text


class _Status(_Endpoint):
    async def answer(self) -> tuple[str, bytes]:
        await self.admit_to_page()
        wanted = Filter(self.get_query_argument("q", ""), self.get_query_argument("state", ""))
        return _HTML, await self.site.status_queue.do(partial(self._render, wanted))

    def _render(self, wanted: Filter) -> bytes:
        exporter = self.site.exporter
        problem = exporter.reload_error
        notice = (
            problem and f"The reload found a mistake, so that file's previous form is still in use. {problem}"
        )
        return render_status(exporter.statuses(), exporter.clock.now(), wanted, notice=notice).encode()


class _Runbook(_Endpoint):
    async def answer(self) -> tuple[str, bytes]:
        await self.admit_to_page()
        return _HTML, render_runbook().encode()


@cache
def _gzipped_plotly() -> bytes:
    return gzip.compress(plotly_script().encode(), compresslevel=3)


class _Plotly(_Endpoint):
    async def answer(self) -> tuple[str, bytes]:
        await self.log_in()
        self.set_header("Cache-Control", "private, max-age=31536000, immutable")
        body = await asyncio.to_thread(_gzipped_plotly) if self.negotiate_gzip() else plotly_script().encode()
        return "text/javascript; charset=utf-8", body


class _Report(_Endpoint):
    async def answer(self) -> tuple[str, bytes]:
        await self.admit_to_page()
        given = {key: self.get_query_argument(key, strip=False) for key in self.request.query_arguments}
        question = Question.parse(given)
        page = await self.site.reports.gzipped(question)
        body = page if self.negotiate_gzip() else await asyncio.to_thread(gzip.decompress, page)
        return _JSON if question.json else _HTML, body


def application(site: Site) -> Application:
    routes = {
        "/": _Status,
        "/metrics": _Metrics,
        "/report": _Report,
        re.escape(f"/{PLOTLY_FILE}"): _Plotly,
        "/runbook": _Runbook,
        "/-/healthy": _Healthy,
        "/-/ready": _Ready,
        ".*": _Endpoint,
    }
    return Application(
        [(path, endpoint, {"site": site}) for path, endpoint in routes.items()], log_function=lambda _: None
    )
