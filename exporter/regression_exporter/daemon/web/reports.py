"""/report, bounded so that a crowd can neither load the database nor delay a scrape."""

import gzip
import math
import re
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from threading import Lock
from typing import Self

from cachetools import LRUCache

from ...config import Model
from ...config.times import parse_duration, parse_instant
from ...errors import ConfigError
from ...monitor import Monitor
from ...outputs.profile import render_json
from ...outputs.report.pages import render_html
from ...outputs.report.place import NEAREST, Place
from ...outputs.status import ModelStatus
from ...outputs.view import Selection, nearest_view, parse_segment, view_of
from ...refresh import DATABASE_SHARE, USUAL_INTERVAL
from ...stats.evaluation import Evaluation
from ...words import duration, natural_order, suggestion
from ..exporter import Exporter
from .access import Refusal, WorkQueue, too_busy

WAITING_REPORTS = 8
KEPT_REPORTS = 8
BURST_SECONDS = 30.0  # of evaluating the past, before it is held to a share of the time
_KEPT_SECONDS = 60
_BARE_PLUS = re.compile(r"(:[\d.]{2,12}) (\d\d:?\d\d)$")  # before an offset, it arrives as a space
_PARAMETERS = ["model", "version", "window", "at", "segment", "sections", "format", NEAREST]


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
    nearest: bool

    @classmethod
    def parse(cls, given: Mapping[str, str]) -> Self:
        for key in given.keys() - set(_PARAMETERS):
            # Mail and chat programs add parameters of their own.
            if (fix := suggestion(key, _PARAMETERS)).startswith("did you mean"):
                raise ConfigError(f"unknown parameter {key!r}; {fix}")
        model, version, window, at, segment, sections, style, nearest = (
            given.get(key) or None for key in _PARAMETERS
        )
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
            bool(nearest),
        )


def _instant(text: str) -> datetime:
    if re.fullmatch(r"[0-9]{9,13}", text):  # Grafana writes milliseconds
        seconds = int(text) / (1000 if len(text) > 10 else 1)
        text = (datetime.fromtimestamp(0, UTC) + timedelta(seconds=seconds)).isoformat()
    try:
        return parse_instant(_BARE_PLUS.sub(r"\1+\2", text.removesuffix(" UTC")))
    except ValueError as error:
        raise ConfigError(f"at: {error}, or as seconds or milliseconds since 1970") from None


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
        question = replace(question, window=_named_window(model, question))
        status, now, at = self._exporter.publications[model.name].status(), self._clock.now(), question.at
        latest = status.evaluation if status.has_report else None
        if at and at >= (latest.at if latest else now):  # a window that has not ended yet is not judged
            question, at = replace(question, at=None), None
        if at:
            edition = id(model), self._clock.steady() // _KEPT_SECONDS  # labels of the past keep arriving
            return await self._answer(
                self._past, question, status, edition, partial(self._evaluate, model, at)
            )
        if latest is None:
            raise Refusal(
                503, f"{model.name} has no fresh results: {self._why_none(status)}", {"Retry-After": "5"}
            )
        current = latest.at, latest.history, status.failing and status.error
        return await self._answer(self._present, question, status, current, lambda: latest)

    def _why_none(self, status: ModelStatus) -> str:
        if status.failing:
            return str(status.error)
        started = self._exporter.jobs[status.model.name].running_since
        if started is None:
            return "its refresh is waiting for its turn"
        return f"a refresh has been running for {duration(timedelta(seconds=self._clock.steady() - started))}"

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
        self,
        queue: WorkQueue,
        question: Question,
        status: ModelStatus,
        edition: Hashable,
        evaluate: Callable[[], Evaluation],
    ) -> bytes:
        key = question, edition

        def kept() -> bytes | None:
            with self._keeping:
                return self._kept.get(key)

        def make() -> bytes:
            page = kept() or self._render(question, status, evaluate())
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

    def _render(self, question: Question, status: ModelStatus, evaluation: Evaluation) -> bytes:
        selection = Selection(question.window, question.version, question.segment)
        # A version that another window has is no mistake in the address.
        known = any(one.version == question.version for one in evaluation.results) and not question.json
        viewer = nearest_view if question.nearest or (known and not question.segment) else view_of
        view = viewer(evaluation, selection, single_rows=self._single_rows, page=not question.json)
        if question.json:
            return gzip.compress(render_json(view).encode(), compresslevel=3)
        if evaluation.overall and not selection.version:
            selection = selection._replace(version=view.result.version)
        others = (
            one for one in self._exporter.statuses() if one.has_report and not (question.at and one.failing)
        )
        models = sorted((one.model.name for one in others), key=natural_order)
        place = Place(status, selection, question.at, question.sections, self._clock.now(), models)
        return gzip.compress(render_html(view, question.sections, place).encode(), compresslevel=3)


def _named_window(model: Model, question: Question) -> str | None:
    """1d is the window that the config calls 24h."""
    if (asked := question.window) is None or asked in model.windows:
        return asked
    with suppress(ValueError):
        for name, length in model.window_lengths.items():
            if length == parse_duration(asked):
                return name
    if question.nearest:
        return asked
    raise ConfigError(f"{model.name} has no window {asked!r}; {suggestion(asked, list(model.windows))}")
