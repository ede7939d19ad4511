"""A held-out reference's categories in the window's spelling: its `1.0` or `TRUE` may be `1` or `true`."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, time
from decimal import Decimal
from uuid import UUID

import numpy as np

from .arrow import NUMBER_PATTERN
from .dataset import Dataset
from .rows import Categories, Rows
from .sums import SegmentTable

_Spellings = Mapping[str, str]
"""The window's spelling of each level that the reference spells in another way."""
_BOOLEANS = {"false": "0", "true": "1"}
_POSTGRES_BOOLEANS = {"f": Decimal(0), "t": Decimal(1)}  # as COPY writes them; a capital F is seldom false
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")
_DECIMAL_COMMA = re.compile(r"-?\d+,(\d\d?|\d{4,})")  # 1,234 may be a thousand
_NUMBER = re.compile(NUMBER_PATTERN)
_UUID = re.compile(r"[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TIME = re.compile(r"\d\d:\d\d")


def spelt_like(reference: Dataset, windows: Sequence[Dataset]) -> Dataset:
    """The reference with the windows' spelling of its categories, or the same object if it has that."""
    spellings = {}
    for name in reference.rows.categories:
        theirs = set().union(*(_levels(window, name) for window in windows))
        if found := _spellings(_levels(reference, name), theirs):
            spellings[name] = found
    if not spellings:
        return reference
    worst, totals = reference.worst, reference.totals
    if totals:
        tables = {name: _table(table, spellings.get(name, {})) for name, table in totals.segments.items()}
        totals = replace(totals, segments=tables)
    worst = None if worst is None else _rows(worst, spellings)
    return replace(reference, rows=_rows(reference.rows, spellings), worst=worst, totals=totals)


def _levels(dataset: Dataset, name: str) -> set[str]:
    """A column's levels, with those of the database's sums, which a sample may lack."""
    table = dataset.totals.segments.get(name) if dataset.totals else None
    summed = [level for level in table.levels if level is not None] if table else []
    return {*dataset.rows.categories[name].levels, *summed}


def _spellings(ours: set[str], theirs: set[str]) -> _Spellings:
    if ours <= theirs:
        return {}
    by_text = {_tidy(level): level for level in sorted(theirs)}
    # A reference that has both 007 and 7, or both 1.1 and 1.10, tells them apart.
    by_value = {_value(level): level for level in sorted(theirs - ours)}
    matches = {level: by_text.get(_tidy(level), by_value.get(_value(level))) for level in ours - theirs}
    return {level: match for level, match in matches.items() if match is not None}


def _tidy(level: str) -> str:
    """A level without the differences that never mean anything."""
    text = unicodedata.normalize("NFKC", level).strip()
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(text)) else _BOOLEANS.get(text.lower(), text)


def _value(level: str) -> object:
    """The number, UUID or time that a level spells, or else its text."""
    text = _tidy(level)
    with suppress(ValueError, ArithmeticError):
        if _UUID.fullmatch(text) and not text.isdigit():
            return UUID(text)
        if _NUMBER.fullmatch(text) or _DECIMAL_COMMA.fullmatch(text):
            return _number(text.replace(",", "."))
        if _DATE.match(text):
            instant = datetime.fromisoformat(text)
            return instant if instant.tzinfo else instant.replace(tzinfo=UTC)
        if _TIME.match(text):
            return time.fromisoformat(text)
    return _POSTGRES_BOOLEANS.get(text, text)


def _number(text: str) -> Decimal:
    """A float32 that was widened, such as 0.10000000149011612, is the 0.1 that it was."""
    wide = float(text)
    if abs(wide) < 2**24 and float(narrow := np.float32(wide)) == wide:
        return Decimal(str(narrow))
    return Decimal(text)


def _rows(rows: Rows, spellings: Mapping[str, _Spellings]) -> Rows:
    columns = dict(rows.categories)
    for name, spelt in spellings.items():
        levels = [spelt.get(level, level) for level in columns[name].levels]
        columns[name] = Categories.of(columns[name].codes, levels)
    return replace(rows, categories=columns)


def _table(table: SegmentTable, spelt: _Spellings) -> SegmentTable:
    """Levels that now have one name have their sums added."""
    names = [None if level is None else spelt.get(level, level) for level in table.levels]
    levels = sorted(set(names), key=lambda level: (level is not None, level))
    places = {level: place for place, level in enumerate(levels)}
    slots = [*(places[name] for name in names), len(levels)]  # the unlisted levels stay last
    rows, sums = np.zeros(len(levels) + 1), np.zeros((len(levels) + 1, *table.sums.shape[1:]))
    np.add.at(rows, slots, table.rows)
    np.add.at(sums, slots, table.sums)
    return SegmentTable(tuple(levels), rows, table.terms, sums)
