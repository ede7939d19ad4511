"""A driver's error as one line that names the likely fix and holds no secret and no cell."""

import re
from collections.abc import Collection
from urllib.parse import quote

import sqlalchemy as sa

from ...errors import EvaluationError
from ...words import shape

SECRET_OPTION = re.compile(r"pass|pwd|secret|token|key|credential|auth|odbc_connect", re.IGNORECASE)
_NOISE = re.compile(
    r"^[A-Z_]+: |\[libpq\] |(Failed to|Could not) [\w ]+: (?=ERROR|FATAL|conn)|(ERROR|FATAL): +"
    r"|\s*(Query was:|LINE \d+:|\[SQL:|\(Background on|\. SQLSTATE:).*"
    r"|Execution error \[\w+\]: |^.*?DB::Exception: | \(version .*",
    re.DOTALL,
)
_FIXES = {
    r"authentication failed|access denied for user .*password|no password supplied|role .* does not exist": (
        "check the user and the password in `database`"
    ),
    r"permission denied|command denied|access denied|not enough privileges": "grant the user SELECT on it",
    r"read.only|readonly|multiple commands|one statement|data-modifying": (
        "a `query` must be a single SELECT that writes nothing"
    ),
    r"database .* does not exist|unknown database|no such database": "check the name in `database`",
    r"no such table|unknown table|(relation|table|schema) .* (does not|doesn't) exist": (
        "check the table's name, its case and its schema"
    ),
    r"(?<!input )syntax|mismatched input": "correct the `query`, which must be a single SELECT",
    r"csv error|sniffing": "correct the file, or give read_csv its options or column types in the `query`",
    r"invalid input|conver(t|sion)|cast|pars(e|ing)|out of range": (
        "correct that value, or make the `query` or the view allow for it"
    ),
    r"is locked|set lock": "another process holds the file; the next refresh will try again",
    r"lost connection|gone away|closed the connection|terminating connection|was killed": (
        "the server ended the session; the next refresh will connect again"
    ),
}
# No list of messages is complete, and a function may raise any text. So only these words are let through.
_VOCABULARY = frozenset(
    """
    a aborted access administrator after allocate allowed already an and another any are argument array as
    at away be because been before between bigint binder block boolean buffer by byte bytes can can't
    canceled canceling cancelled cannot cast casting catalog changed character closed coercibility collation
    collations column columns command configuration conflict connection conversion convert converting copy
    corrupt could csv data database date deadlock decimal definition denied destination detail detected
    determine device dialect disk divide division do does doesn't double due during empty encoding end error
    exceeded execute execution exist expected expression failed field file files float for format found from
    full function gone has have hint identify illegal image implicit in incorrect input int integer internal
    interrupted interval into invalid io is it json killed large left limit line lock locked logarithm long
    lost malformed match matches maximum memory mismatch mix more must negative no not null number numeric
    of old on one only open operation operator or out overflow parse parsing permission position precision
    query range read read-only readonly recovery relation requested result retry returned returns row rows
    scalar schema sequence server size snapshot sniffing source space specifier statement string subquery
    such syntax table temporary terminated terminating text than that the this time timeout timestamp to
    token too transaction type unexpected unexpectedly unicode unsupported unterminated use used user uuid
    value varchar view wait was when which while with write zero zone
    """.split()  # noqa: SIM905
)
_DUCKDB_QUOTES_A_LINE = re.compile(
    r"Original Line:.*\n|\n(Column .* is being|Possible |The search space)(?s:.*)"
)
_PIECE = re.compile(
    r"""(?P<place>CSV Error on Line: \d+)|(?<!\w)(?P<mark>["'`]).*?(?P=mark)(?!\w)|\w[\w'-]*"""
)


def explain(
    error: BaseException | None,
    url: sa.URL,
    *,
    connecting: bool,
    key: str | None,
    names: Collection[str] | None,
) -> str:
    """The message for an error. `key` is the config key of what was being read, if that is known.

    `names` is None if the error cannot quote a row. Otherwise they are the words that it may show.
    """
    if isinstance(error, EvaluationError):
        return _redacted(str(error), url) if connecting else str(error)
    cause = getattr(error, "orig", None) or error
    arguments: tuple[object, ...] = getattr(cause, "args", ())
    numbered = len(arguments) == 2 and isinstance(arguments[0], int)
    text = _redacted(str(arguments[1] if numbered else getattr(cause, "message", cause)), url)
    text = " ".join(_NOISE.sub("", _DUCKDB_QUOTES_A_LINE.sub("", text)).split())
    if names is not None:
        text = _without_cells(text, names)
    text = text[:500].rstrip(".") or type(cause).__name__
    default = "check `database`, and that the server is up" if connecting else ""
    fix = next((fix for pattern, fix in _FIXES.items() if re.search(pattern, text, re.IGNORECASE)), default)
    codes = (getattr(cause, name, None) for name in ("sqlstate", "error_name", "code"))
    code = arguments[0] if numbered else next(filter(None, codes), None)
    if names is not None and code:  # by which the whole message can be looked up
        text += f" (error {code})"
    lead = "cannot connect to the database" if connecting else f"`{key}`" if key else "the database answered"
    return f"{lead}: {text}; {fix}" if fix else f"{lead}: {text}"


def _without_cells(text: str, names: Collection[str]) -> str:
    """The text with the shape in place of each quotation and each word that may come from a row."""

    def shown(piece: re.Match[str]) -> str:
        if piece["mark"]:
            return piece[0] if piece[0][1:-1] in names else shape(piece[0][1:-1])
        known = piece["place"] or piece[0].lower() in _VOCABULARY or piece[0] in names
        return piece[0] if known else shape(piece[0])[1:-1]

    return _PIECE.sub(shown, text[:2000])


def _redacted(text: str, url: sa.URL) -> str:
    for secret in sorted(filter(None, _secrets(url)), key=len, reverse=True):
        for spelling in (secret, quote(secret, safe="")):
            # Hiding every occurrence of a very short one would show what it is.
            pattern = re.escape(spelling) if len(secret) > 3 else rf"(?<!\w){re.escape(spelling)}(?!\w)"
            text = re.sub(pattern, "***", text)
    return text


def _secrets(url: sa.URL) -> list[str]:
    """Each part of the URL that is a secret, or may be a piece of one that was mistyped."""
    options = url.normalized_query
    values = [value for given in options.values() for value in given]
    secrets = [value for option, given in options.items() if SECRET_OPTION.search(option) for value in given]
    if not url.password:
        return [*secrets, (url.username or "").partition("@")[2]]  # user@password@host
    if any("@" in value for value in values):  # the password may reach as far as that @
        parts = [url.host or "", str(url.port or ""), url.database or "", *options, *values]
        secrets += [
            *parts,
            *(part.lower() for part in parts),
            *(option.lower().replace("-", "_") for option in options),
        ]
    return [*secrets, url.password]
