"""A file has no types, so its `1.0` or `TRUE` may be the database's `1` or `true`."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal, InvalidOperation

from .rows import Categories, Rows

_BOOLEANS = {"false": "0", "true": "1"}


def spelt_like(rows: Rows, others: Sequence[Rows]) -> Rows:
    """With the others' spelling of each category that they hold only in another. `rows` itself if none."""
    respelt = {}
    for name, column in rows.categories.items():
        theirs = {level for other in others for level in other.categories[name].levels}
        if theirs.issuperset(column.levels):
            continue
        known = {_meaning(level): level for level in sorted(theirs)}
        levels = tuple(
            level if level in theirs else known.get(_meaning(level), level) for level in column.levels
        )
        if levels != column.levels:
            respelt[name] = Categories.of(column.codes, levels)
    return replace(rows, categories=rows.categories | respelt) if respelt else rows


def _meaning(level: str) -> Decimal | str:
    text = unicodedata.normalize("NFKC", level).strip()
    try:
        number = Decimal(_BOOLEANS.get(text.lower(), text))
    except InvalidOperation:
        return text
    return number if number.is_finite() else text
