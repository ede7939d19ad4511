"""A replay's episodes, for people and for programs."""

import json
from collections.abc import Sequence
from datetime import datetime

from ..config.times import format_duration
from ..report.words import printable
from .replay import Episode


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
