"""Where a served report is in the data, and its links to other places. Each changes one thing."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from urllib.parse import urlencode

from ..status import ModelStatus
from ..view import Selection

NEAREST = "nearest"
"""The parameter that asks for the nearest place, if the data lack the very one."""


@dataclass(frozen=True)
class Place:
    status: ModelStatus
    selection: Selection
    """As it was asked for, so that a segment which one window lacks is back in the next."""
    at: datetime | None
    """None is the latest."""
    sections: Sequence[str] | None
    now: datetime
    models: Sequence[str]
    """Those that have a report."""

    @property
    def can_travel(self) -> bool:
        """Whether the database is likely to answer for another time."""
        return not self.status.failing

    def address(self, **changed: str | None) -> dict[str, str]:
        window, version, segment = self.selection
        address = {
            "model": self.status.model.name,
            "version": version,
            "window": window,
            "segment": "=".join(segment or ()),
            "sections": ",".join(self.sections or ()),
            "at": self.at.isoformat() if self.at else None,
            NEAREST: "1",
        }
        return {name: value for name, value in (address | changed).items() if value}

    def link(self, **changed: str | None) -> str:
        return f"report?{urlencode(self.address(**changed))}"

    def moved(self, start: datetime, by: timedelta) -> str:
        return self.link(at=(start + by).isoformat() if start + by < self.now else None)
