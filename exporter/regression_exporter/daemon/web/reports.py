"""/report, bounded so that a crowd can neither load the database nor delay a scrape."""

import gzip
import math
import re
import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self

from ...config import Model
from ...config.times import parse_instant
from ...errors import ConfigError
from ...evaluation import Evaluation
from ...monitor import Monitor
from ...outputs.profile import render_json
from ...outputs.report.html import render_html
from ...outputs.report.segment import parse_segment
from ...words import suggestion
from .. import pace
from ..exporter import Exporter
from .work_queue import Refusal, WorkQueue, too_busy

WAITING_REPORTS = 8
KEPT_REPORTS = 8
BURST_SECONDS = 30.0  # of evaluating the past, before it is held to a share of the time
_KEPT_SECONDS = 60
_CLOCK_SKEW = timedelta(minutes=1)
_BARE_PLUS = re.compile(r"(:[\d.]{2,12}) (\d\d:?\d\d)$")  # before an offset, it arrives as a space
_PARAMETERS = ["model", "version", "window", "at", "segment", "sections", "format"]


@dataclass(frozen=True)
class Question:
    """Only `at`, as a parsed time, has any bearing on SQL."""

    model: str | None
    version: str | None
    window: str | None
    at: datetime | None
    segment: tuple[str, str] | None
    sections: tuple[str, ...] | None
    json: bool

    @classmethod
    def parse(cls, given: Mapping[str, str]) -> Self:
        for key in given.keys() - set(_PARAMETERS):
            raise ConfigError(f"unknown parameter {key!r}; {suggestion(key, _PARAMETERS)}")
        model, version, window, at, segment, sections, style = (given.get(key) or None for key in _PARAMETERS)
        if style not in (None, "html", "json"):
            raise ConfigError("format must be html or json")
        return cls(
            model,
            version,
            window,
            _instant(at) if at else None,
            parse_segment(segment) if segment else None,
            tuple(sections.split(",")) if sections else None,
            style == "json",
        )


def _instant(text: str) -> datetime:
    if re.fullmatch(r"[0-9]{9,13}", text):  # as Grafana writes it
        text = (datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=int(text))).isoformat()
    try:
        return parse_instant(_BARE_PLUS.sub(r"\1+\2", text))
    except ValueError as error:
        raise ConfigError(f"at: {error}, or as milliseconds since 1970") from None


class Reports:
    def __init__(self, exporter: Exporter, *, rows: bool) -> None:
        self._exporter = exporter
        self._rows = rows
        # Apart, so that a slow query for the past does not hold up reports of the present.
        self._present = WorkQueue("reports", WAITING_REPORTS)
        self._past = WorkQueue("reports of the past", WAITING_REPORTS)
        self._kept: dict[Hashable, bytes] = {}
        self._paid_until = -math.inf
        self._monitor: Monitor | None = None

    async def gzipped(self, question: Question) -> bytes:
        model = self._model(question.model)
        if question.window not in (None, *model.windows):
            fix = suggestion(str(question.window), list(model.windows))
            raise ConfigError(f"{model.name} has no window {question.window!r}; {fix}")
        snapshot = self._exporter.publications[model.name].snapshot
        latest, at = snapshot.fresh_evaluation(), question.at
        if latest and (at is None or latest.at <= at <= datetime.now(UTC) + _CLOCK_SKEW):
            return await self._answer(self._present, question, latest.at, lambda: latest)
        if at is None:
            problem = snapshot.status.error or "its refresh has not ended yet"
            raise Refusal(503, f"{model.name} has no fresh results: {problem}", {"Retry-After": "5"})
        edition = id(model), time.monotonic() // _KEPT_SECONDS  # labels of the past keep arriving
        return await self._answer(self._past, question, edition, lambda: self._evaluate(model, at))

    def cancel(self) -> None:
        self._paid_until = time.monotonic() + pace.USUAL_INTERVAL
        if monitor := self._monitor:
            monitor.cancel()

    def _model(self, name: str | None) -> Model:
        jobs = self._exporter.jobs
        if name is None and len(jobs) == 1:
            [name] = jobs
        if name not in jobs:
            problem = f"there is no model {name!r} here" if name else "add model=NAME"
            raise Refusal(404 if name else 400, f"{problem}; {suggestion(name or '', list(jobs))}")
        return jobs[name].model

    async def _answer(
        self, queue: WorkQueue, question: Question, edition: Hashable, evaluate: Callable[[], Evaluation]
    ) -> bytes:
        key = question, edition

        def make() -> bytes:
            page = self._kept.get(key) or self._render(question, evaluate())
            self._kept = dict([*self._kept.items(), (key, page)][-KEPT_REPORTS:])
            return page

        return self._kept.get(key) or await queue.do(make)

    def _evaluate(self, model: Model, at: datetime) -> Evaluation:
        started = time.monotonic()
        if started < self._paid_until:
            wait = math.ceil(self._paid_until - started)
            raise too_busy("reports of the past have had their share of the database", wait)
        try:
            with Monitor(model, self._exporter.budget) as self._monitor:
                return self._monitor.evaluate(at)
        finally:
            self._monitor = None
            saved_since = max(self._paid_until, started - BURST_SECONDS / pace.DATABASE_SHARE)
            self._paid_until = saved_since + (time.monotonic() - started) / pace.DATABASE_SHARE

    def _render(self, question: Question, evaluation: Evaluation) -> bytes:
        result, at = evaluation.result(question.window, question.version), evaluation.at
        if question.json:
            text = render_json(result, at, rows=self._rows, segment=question.segment)
        else:
            text = render_html(
                result, at, rows=self._rows, sections=question.sections, segment=question.segment, served=True
            )
        return gzip.compress(text.encode(), compresslevel=3)
