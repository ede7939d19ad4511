"""strptime patterns in a database's own notation."""

import re
from collections.abc import Callable, Mapping

from ...errors import EvaluationError

MYSQL_DIRECTIVES = {
    **{f"%{letter}": f"%{letter}" for letter in "YymbdjaHIpSf"},
    "%B": "%M",
    "%A": "%W",
    "%M": "%i",
}
"""Trino's too."""


def translate(pattern: str, directives: Mapping[str, str], literal: Callable[[str], str] = str) -> str:
    def translated(match: re.Match[str]) -> str:
        if not match[0].startswith("%"):
            return literal(match[0])
        if match[0] not in directives:
            raise EvaluationError(
                f"this database cannot read {match[0]} in `timestamp_format`; "
                "convert the column to a timestamp in a `query`"
            )
        return directives[match[0]]

    return re.sub(r"%.?|[^%]+", translated, pattern)
