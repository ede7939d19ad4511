"""Telling when a password was typed in the wrong place, from where an error or a label would repeat it."""

import re

_URL = r"://[^/\s]*@|://[^/\s:]*:.*@"
_IN_TEXT = re.compile(
    rf"{_URL}"
    r"|(^|\s)[^\s/\\:]+:\S+@[\w.-]+[:/(]"  # user:password@host/name
    r"|(^|[\s?&;])(password|passwd|pwd)="
    r"|[?&;][\w-]*(password|secret|token|signature|credentials?)=",
    re.IGNORECASE | re.DOTALL,
)
_IN_PLACE_OF_SQL = re.compile(r"\s*[\w+:-]+://")


def holds_password(text: str, *, sql: bool = False) -> bool:
    """Whether the text has a URL's or a connection string's secret. SQL may, unless it is only that URL."""
    if sql and not _IN_PLACE_OF_SQL.match(text):
        return False
    return ("@" in text or "=" in text) and bool(_IN_TEXT.search(text))
