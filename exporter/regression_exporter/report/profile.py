"""The JSON profile."""

import json
from datetime import datetime

from ..stats.results import WindowResult


def render_json(
    result: WindowResult, at: datetime, *, rows: bool = True, segment: tuple[str, str] | None = None
) -> str:
    return json.dumps({"timestamp": at.isoformat()})
