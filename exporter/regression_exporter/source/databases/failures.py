"""A driver's error as one line that names the likely fix and holds no secret."""

import re
from urllib.parse import quote

import sqlalchemy as sa

from ...errors import EvaluationError

SECRET_OPTION = re.compile(r"pass|pwd|secret|token|key|credential|auth|odbc_connect", re.IGNORECASE)
_NOISE = re.compile(
    r"^[A-Z_]+: |\[libpq\] |(Failed to|Could not) [\w ]+: (?=ERROR|FATAL|conn)|(ERROR|FATAL): +"
    r"|\s*(Query was:|LINE \d+:|\[SQL:|\(Background on|\. SQLSTATE:).*",
    re.DOTALL,
)
_FIXES = {
    r"authentication failed|access denied for user .*password|no password supplied|role .* does not exist": (
        "check the user and the password in `database`"
    ),
    r"permission denied|command denied|access denied": "grant the user SELECT on it",
    r"read.only|readonly|multiple commands|one statement|data-modifying": (
        "a `query` must be a single SELECT that writes nothing"
    ),
    r"database .* does not exist|unknown database|no such database": "check the name in `database`",
    r"no such table|(relation|table|schema) .* (does not|doesn't) exist": (
        "check the table's name, its case and its schema"
    ),
    r"syntax|mismatched input": "correct the `query`, which must be a single SELECT",
    r"is locked|set lock": "another process holds the file; the next refresh will try again",
    r"lost connection|gone away|closed the connection|terminating connection|was killed": (
        "the server ended the session; the next refresh will connect again"
    ),
}


def explain(error: BaseException | None, url: sa.URL, *, connecting: bool, key: str | None) -> str:
    """The message for an error. `key` is the config key of what was being read, if that is known."""
    if isinstance(error, EvaluationError):
        return str(error)
    cause = getattr(error, "orig", None) or error
    arguments: tuple[object, ...] = getattr(cause, "args", ())
    numbered = len(arguments) == 2 and isinstance(arguments[0], int)
    text = _redacted(str(arguments[1] if numbered else getattr(cause, "message", cause)), url)
    text = " ".join(_NOISE.sub("", text).split())[:500].rstrip(".") or type(cause).__name__
    default = "check `database`, and that the server is up" if connecting else ""
    fix = next((fix for pattern, fix in _FIXES.items() if re.search(pattern, text, re.IGNORECASE)), default)
    lead = "cannot connect to the database" if connecting else f"`{key}`" if key else "the database answered"
    return f"{lead}: {text}; {fix}" if fix else f"{lead}: {text}"


def _redacted(text: str, url: sa.URL) -> str:
    secrets = [url.password or ""]
    for option, values in url.normalized_query.items():
        secrets += values if SECRET_OPTION.search(option) else ()
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        for spelling in (secret, quote(secret, safe="")):
            # Hiding every occurrence of a very short one would show what it is.
            pattern = re.escape(spelling) if len(secret) > 3 else rf"(?<!\w){re.escape(spelling)}(?!\w)"
            text = re.sub(pattern, "***", text)
    return text
