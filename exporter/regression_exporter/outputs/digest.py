"""Each model's state and findings in brief: JSON for a pipeline, and Markdown for a chat."""

import json
import re
from collections.abc import Sequence
from typing import Any

from ..stats.findings.kinds import Finding
from ..words import printable
from .status import ModelStatus

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&@#!]|:(?=\S)|(?<=www)\.")


def finding_as_json(finding: Finding) -> dict[str, Any]:
    return {
        "finding": finding.finding,
        "severity": finding.severity,
        "model_version": finding.model_version,
        "since": finding.since and finding.since.isoformat(),
        "text": finding.text,
    }


def as_json(statuses: Sequence[ModelStatus]) -> str:
    models = [
        {
            "name": status.model.name,
            "state": status.headline.state,
            "text": status.headline.text,
            "findings": list(map(finding_as_json, status.findings)),
            "error": status.error,
        }
        for status in statuses
    ]
    return json.dumps({"models": models}, indent=2, ensure_ascii=False)


def as_markdown(statuses: Sequence[ModelStatus]) -> str:
    lines = []
    for status in statuses:
        lines += [f"**{_plain(status.model.name)}**: {status.headline.state}", ""]
        lines += [f"- `{f.finding}` ({f.severity}): {_plain(f.text)}" for f in status.findings] or [
            _plain(f"It cannot be evaluated: {status.error}" if status.error else status.headline.text)
        ]
        lines.append("")
    return "\n".join(lines[:-1])


def _plain(text: str) -> str:
    """Text in which no name from a table becomes markup, a link or a mention."""
    return _MARKUP.sub(r"\\\g<0>", printable(text))
