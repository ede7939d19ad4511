"""What a category or segment is called in the results, and when it may be named at all."""

import re
import zlib

import numpy as np

from .. import limits
from .rows import Integers, Mask

OTHER, NULL, EMPTY = "(other)", "(missing)", "(empty)"
MOST_LEVELS = 1_000  # a column with more looks like an id, and its values may identify people
_CALENDAR = re.compile(
    r"\b(hour|hr|(week|working)?day|dayofweek|dow|week(end)?|mo?nth|quarter|season|year|yr|holiday)\b"
)
_MEASURED = re.compile(r"\b(last|per|prev|next|ago|lag|avg|mean|sum|total|count|min|max)\b")


def label(level: str | None) -> str:
    """Distinct levels get distinct labels of bounded length."""
    if not level:
        return NULL if level is None else EMPTY
    return bounded("\\" + level if level.lstrip("\\") in (OTHER, NULL, EMPTY) else level)


def bounded(text: str) -> str:
    if len(text) <= limits.NAME_LENGTH:
        return text
    return f"{text[: limits.NAME_LENGTH - 11]}...{zlib.crc32(text.encode()):08x}"


def names_a_calendar(column: str) -> bool:
    """Whether the name is like `month` or `pickupHour`, and unlike `orders_last_hour`."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])|_", " ", column).lower()
    return bool(_CALENDAR.search(spaced)) and not _MEASURED.search(spaced)


def nameable(counts: Integers, min_cell_rows: int) -> Mask:
    return (counts >= min_cell_rows) & (np.count_nonzero(counts) <= MOST_LEVELS)
