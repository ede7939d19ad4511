"""The alerts that past findings would have raised, with Prometheus's waiting and keeping."""

import json
import math
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from ..config import Model
from ..config.times import format_duration
from ..data.levels import bounded
from ..data.periods import DAY
from ..outputs.alerts import ALERTS, STILL, Alert
from ..stats.findings.kinds import NO_VERDICT, Finding, Verdict
from ..words import printable

_ALERTS = {alert.kind: alert for alert in ALERTS}


class Peak(NamedTuple):
    at: datetime
    finding: Finding

    def gravity(self, model: Model) -> float:
        finding = self.finding
        if (measure := model.measures.get(finding.subject)) and not math.isnan(finding.limit):
            return measure.badness(finding.value) - measure.badness(finding.limit)
        return abs(finding.value - (0 if math.isnan(finding.usual) else finding.usual))


@dataclass
class Episode:
    alert: Alert
    labels: dict[str, str]
    start: datetime
    """When the alert fires, if the finding lasts until then."""
    peak: Peak
    end: datetime | None = None
    """When it resolves. None while it has not."""

    @property
    def description(self) -> str:
        return self.alert.description(self.peak.finding, self.labels.get("window", ""))


def replay(model: Model, verdicts: Iterable[tuple[datetime, Verdict]]) -> list[Episode]:
    """Each verdict stands until the next, as a refresh's results do. There is at least one."""
    under_way: dict[tuple[Alert, str | None], Episode] = {}
    episodes: list[Episode] = []
    for at, findings in _notified(verdicts):
        found = {(_ALERTS[finding.kind], finding.model_version): finding for finding in findings}
        for key, episode in list(under_way.items()):
            if key not in found and episode.end is None:
                if episode.start >= at:  # it did not outlast the wait
                    del under_way[key]
                    continue
                episode.end = at + episode.alert.keep
            if episode.end and episode.end < at:
                episodes.append(under_way.pop(key))
        for (alert, version), finding in found.items():
            known = {
                "model": model.name,
                "model_version": bounded(version or ""),
                "window": model.alerting_window,
            }
            new = Episode(
                alert,
                {name: known[name] for name in alert.labels} | model.tags,
                at + alert.wait,
                Peak(at, finding),
            )
            episode = under_way.setdefault((alert, version), new)
            episode.end, episode.peak = (
                None,
                max(episode.peak, new.peak, key=lambda peak: peak.gravity(model)),
            )
    for episode in under_way.values():
        if episode.end and episode.end > at:
            episode.end = None
    return episodes + [episode for episode in under_way.values() if episode.start <= at]


def _notified(verdicts: Iterable[tuple[datetime, Verdict]]) -> Iterable[tuple[datetime, list[Finding]]]:
    """The findings that count towards an alert. That on no verdict gives way to data that is stopping."""
    last_day: deque[tuple[datetime, timedelta | None]] = deque()
    for at, verdict in verdicts:
        last_day.append((at, now := verdict.overdue))
        while len(last_day) > 1 and last_day[1][0] <= at - DAY:
            last_day.popleft()
        then = last_day[0][1] if last_day[0][0] <= at - DAY else None
        stopping = now is not None and then is not None and now > timedelta(0) and now - then > STILL
        yield (
            at,
            [f for f in verdict.findings if f.kind in _ALERTS and not (stopping and f.kind is NO_VERDICT)],
        )


def _time(instant: datetime) -> str:
    return f"{instant:%Y-%m-%dT%H:%M:%SZ}"


def as_text(episodes: Sequence[Episode], first: datetime, last: datetime) -> str:
    lines = []
    for episode in episodes:
        subject = " ".join(f"{name}={value!r}" for name, value in episode.labels.items())
        length = format_duration((episode.end or last) - episode.start)
        lines += [
            f"{episode.alert.name} ({episode.alert.kind.severity}) {subject}",
            f"  start   {_time(episode.start)}",
            f"  length  {length}{'' if episode.end else ', and still firing'}",
            f"  peak    {_time(episode.peak.at)}  {printable(episode.description)}",
            "",
        ]
    pages = sum(episode.alert.kind.severity == "critical" for episode in episodes)
    total = (
        f"Episodes: {len(episodes)}, of which would page: {pages}"
        if episodes
        else "No alert would have fired"
    )
    return "\n".join([*lines, f"{total} ({_time(first)} to {_time(last)})."])


def as_json(episodes: Sequence[Episode], first: datetime, last: datetime) -> str:
    listed = [
        {
            "alert": episode.alert.name,
            "severity": episode.alert.kind.severity,
            "labels": episode.labels,
            "start": _time(episode.start),
            "end": _time(episode.end) if episode.end else None,
            "length_seconds": ((episode.end or last) - episode.start).total_seconds(),
            "peak": {
                "at": _time(episode.peak.at),
                "value": value if math.isfinite(value := episode.peak.finding.value) else None,
                "description": episode.description,
            },
        }
        for episode in episodes
    ]
    return json.dumps({"from": _time(first), "to": _time(last), "episodes": listed}, indent=2)
