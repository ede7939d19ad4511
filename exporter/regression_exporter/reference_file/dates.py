"""The spellings of a date that can be read only one way."""

import pyarrow as pa
import pyarrow.compute as pc

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_REWRITES = [
    (r"^(\d{4})[/.](\d\d?)[/.](\d\d?)", r"\1-\2-\3"),
    *((rf"(?i)^(\d\d?)[ -]{name}[a-z]*[ -](\d{{4}})", rf"\2-{n}-\1") for n, name in enumerate(_MONTHS, 1)),
    *((rf"(?i)^{name}[a-z]* (\d\d?),? (\d{{4}})", rf"\2-{n}-\1") for n, name in enumerate(_MONTHS, 1)),
    (r"^(\d{4})-(\d)-", r"\1-0\2-"),
    (r"^(\d{4}-\d\d)-(\d)\b", r"\1-0\2"),
    (r" (\d):", r" 0\1:"),
]


def with_iso_dates(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """2026/9/1, 1 Sep 2026 and September 1, 2026 become 2026-09-01. 01/09/2026 is left, to be refused."""
    if pc.all(pc.match_substring_regex(text, r"^\d{4}-\d\d-\d\d($|.\d\d)")).as_py():
        return text
    for pattern, replacement in _REWRITES:
        text = pc.replace_substring_regex(text, pattern, replacement, max_replacements=1)
    return text
