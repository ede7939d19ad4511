"""/report, bounded so that a crowd can neither load the database nor delay a scrape."""

import gzip
import math
import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from threading import Lock
from typing import Self

from cachetools import LRUCache

from ...config import Model
from ...config.times import parse_instant
from ...errors import ConfigError
from ...monitor import Monitor
from ...outputs.profile import render_json
from ...outputs.report.pages import render_html
from ...outputs.view import Selection, parse_segment, view_of
from ...refresh import DATABASE_SHARE, USUAL_INTERVAL
from ...stats.evaluation import Evaluation
from ...words import suggestion
from ..exporter import Exporter
from .access import Refusal, WorkQueue, too_busy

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
        self._clock, self._single_rows = exporter.clock, rows
        # Apart, so that a slow query for the past does not hold up reports of the present.
        self._present = WorkQueue("reports", WAITING_REPORTS)
        self._past = WorkQueue("reports of the past", WAITING_REPORTS)
        self._kept: LRUCache[Hashable, bytes] = LRUCache(KEPT_REPORTS)
        self._keeping = Lock()
        self._paid_until = -math.inf
        self._monitor: Monitor | None = None

    async def gzipped(self, question: Question) -> bytes:
        model = self._model(question.model)
        if question.window not in (None, *model.windows):
            fix = suggestion(str(question.window), list(model.windows))
            raise ConfigError(f"{model.name} has no window {question.window!r}; {fix}")
        status, at = self._exporter.publications[model.name].status(), question.at
        latest = None if status.expired else status.evaluation
        if latest and (at is None or latest.at <= at <= self._clock.now() + _CLOCK_SKEW):
            return await self._answer(self._present, question, (latest.at, latest.history), lambda: latest)
        if at is None:
            problem = status.error or "its refresh has not ended yet"
            raise Refusal(503, f"{model.name} has no fresh results: {problem}", {"Retry-After": "5"})
        edition = id(model), self._clock.steady() // _KEPT_SECONDS  # labels of the past keep arriving
        return await self._answer(self._past, question, edition, lambda: self._evaluate(model, at))

    def cancel(self) -> None:
        self._paid_until = self._clock.steady() + USUAL_INTERVAL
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

        def kept() -> bytes | None:
            with self._keeping:
                return self._kept.get(key)

        def make() -> bytes:
            page = kept() or self._render(question, evaluate())
            with self._keeping:
                self._kept[key] = page
            return page

        return kept() or await queue.do(make)

    def _evaluate(self, model: Model, at: datetime) -> Evaluation:
        started = self._clock.steady()
        if started < self._paid_until:
            wait = math.ceil(self._paid_until - started)
            raise too_busy("reports of the past have had their share of the database", wait)
        job = self._exporter.jobs.get(model.name)
        sums = job.monitor.keeper.sums if job and job.model is model else None
        try:
            with Monitor(model, self._exporter.budget, sums=sums) as self._monitor:
                return self._monitor.evaluate(at)
        finally:
            self._monitor = None
            saved_since = max(self._paid_until, started - BURST_SECONDS / DATABASE_SHARE)
            self._paid_until = saved_since + (self._clock.steady() - started) / DATABASE_SHARE

    def _render(self, question: Question, evaluation: Evaluation) -> bytes:
        selection = Selection(question.window, question.version, question.segment)
        view = view_of(evaluation, selection, single_rows=self._single_rows, page=not question.json)
        text = render_json(view) if question.json else render_html(view, question.sections, served=True)
        return gzip.compress(text.encode(), compresslevel=3)
