"""Alert rules run over past evaluations, as Prometheus would have run them."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import takewhile
from typing import NamedTuple, Protocol

from ..config import Model
from ..config.times import format_duration
from ..evaluation import Evaluation
from ..outputs.prometheus.health import HEALTH, SETTINGS, Health
from ..outputs.prometheus.series import Series, collect, merged, result_series
from ..words import printable
from .backfill import Snapshot

_Past = Callable[[timedelta], Series]


class Rule(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def severity(self) -> str: ...
    @property
    def wait(self) -> timedelta: ...
    @property
    def keep(self) -> timedelta: ...
    @property
    def looks_back(self) -> dict[str, timedelta]: ...
    def active(self, past: _Past) -> list[tuple[dict[str, str], float]]: ...
    def describe(self, past: _Past, labels: dict[str, str]) -> tuple[float | None, str]: ...


class Peak(NamedTuple):
    gravity: float
    at: datetime
    value: float | None
    description: str


@dataclass
class Episode:
    rule: Rule
    labels: dict[str, str]
    start: datetime
    """When the alert fires, if the condition holds until then."""
    peak: Peak
    end: datetime | None = None
    """When it resolves. None while it has not."""


def published(model: Model, evaluation: Evaluation) -> Snapshot:
    health = collect(HEALTH, Health(up=True, last_success=evaluation.at.timestamp()), model.name)
    series = merged([result_series(evaluation), health, collect(SETTINGS, model, model.name)])
    return Snapshot(evaluation.at, series)


def replay(rules: Sequence[Rule], snapshots: Iterable[Snapshot]) -> list[Episode]:
    """Each snapshot stands until the next, as a refresh's results do. There is at least one."""
    memory, watches = _Memory(rules), [_Watch(rule) for rule in rules]
    for snapshot in snapshots:
        past = memory.moved_to(snapshot)
        for watch in watches:
            watch.see(snapshot.at, past)
    return [episode for watch in watches for episode in watch.episodes(snapshot.at)]


class _Memory:
    """Keeps only those old series that a rule looks back at."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._names = {name for rule in rules for name in rule.looks_back}
        self._span = max((ago for rule in rules for ago in rule.looks_back.values()), default=timedelta(0))
        self._old: deque[Snapshot] = deque()

    def moved_to(self, now: Snapshot) -> _Past:
        self._old.append(Snapshot(now.at, {name: now.series.get(name, {}) for name in self._names}))
        while len(self._old) > 1 and self._old[1].at <= now.at - self._span:
            self._old.popleft()

        def past(ago: timedelta) -> Series:
            if not ago:
                return now.series
            earlier = list(takewhile(lambda old: old.at <= now.at - ago, self._old))
            return earlier[-1].series if earlier else {}

        return past


class _Watch:
    """One rule's `for` and `keep_firing_for`."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._open: dict[frozenset[tuple[str, str]], Episode] = {}
        self._closed: list[Episode] = []

    def see(self, at: datetime, past: _Past) -> None:
        active = {frozenset(labels.items()): (labels, gravity) for labels, gravity in self._rule.active(past)}
        for key, episode in list(self._open.items()):
            if key not in active and episode.end is None:
                if episode.start >= at:  # it did not outlast the wait
                    del self._open[key]
                    continue
                episode.end = at + self._rule.keep
            if episode.end and episode.end < at:
                self._closed.append(self._open.pop(key))
        for key, (labels, gravity) in active.items():
            known = self._open.get(key)
            if known and not gravity > known.peak.gravity:
                peak = known.peak
            else:
                peak = Peak(gravity, at, *self._rule.describe(past, labels))
            self._open[key] = Episode(
                self._rule, labels, known.start if known else at + self._rule.wait, peak
            )

    def episodes(self, last: datetime) -> list[Episode]:
        fired = [episode for episode in self._open.values() if episode.start <= last]
        for episode in fired:
            if episode.end and episode.end > last:
                episode.end = None
        return self._closed + fired


def _time(instant: datetime) -> str:
    return f"{instant:%Y-%m-%dT%H:%M:%SZ}"


def as_text(episodes: Sequence[Episode], first: datetime, last: datetime) -> str:
    lines = []
    for episode in episodes:
        subject = " ".join(f"{name}={value!r}" for name, value in episode.labels.items())
        length = format_duration((episode.end or last) - episode.start)
        lines += [
            f"{episode.rule.name} ({episode.rule.severity}) {subject}",
            f"  start   {_time(episode.start)}",
            f"  length  {length}{'' if episode.end else ', and still firing'}",
            f"  peak    {_time(episode.peak.at)}  {printable(episode.peak.description.strip())}",
            "",
        ]
    pages = sum(episode.rule.severity == "critical" for episode in episodes)
    total = (
        f"Episodes: {len(episodes)}, of which would page: {pages}"
        if episodes
        else "No alert would have fired"
    )
    return "\n".join([*lines, f"{total} ({_time(first)} to {_time(last)})."])


def as_json(episodes: Sequence[Episode], first: datetime, last: datetime) -> str:
    listed = [
        {
            "alert": episode.rule.name,
            "severity": episode.rule.severity,
            "labels": episode.labels,
            "start": _time(episode.start),
            "end": _time(episode.end) if episode.end else None,
            "length_seconds": ((episode.end or last) - episode.start).total_seconds(),
            "peak": {
                "at": _time(episode.peak.at),
                "value": episode.peak.value,
                "description": episode.peak.description,
            },
        }
        for episode in episodes
    ]
    return json.dumps({"from": _time(first), "to": _time(last), "episodes": listed}, indent=2)
