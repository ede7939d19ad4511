"""When a label's key equals a prediction's id: the same characters, or the same number."""

import re
from typing import NamedTuple

import sqlalchemy as sa

from .databases import Expression, Kind
from .databases.driver import TIME_KINDS
from .table import Table

_NUMBERS: set[Kind] = {"integer", "decimal", "float"}
_FRACTIONS = ("decimal", "float")
_PADDED = re.compile(r"-?\d+\.\d*0")
_SAMPLE_ROWS = 20


class Pair(NamedTuple):
    """An id and a key that are to be equal."""

    id: Expression
    key: Expression


class Match(NamedTuple):
    """How one column of the key is compared."""

    lookups: list[Pair]
    """Ways to find a key that an index on it can serve. They share their `key`, and may find too much."""
    exact: Pair | None = None
    """What must be equal too, where a lookup may find too much. It is NULL for an empty id."""


def match_of(predictions: Table, id: str, labels: Table, key: str) -> Match:
    driver = labels.driver
    kinds = id_kind, key_kind = predictions.key_kind(id), labels.key_kind(key)
    bare = Pair(predictions.column(id), labels.column(key))
    one_type = predictions.types.get(id, id) == labels.types.get(key) or id_kind == key_kind != "other"
    if not driver.loose_types and _equals_exactly({*kinds}, one_type):
        return Match([bare])
    if id_kind == key_kind == "integer":  # such a column may hold text too
        return Match([bare], Pair(*(sa.func.nullif(side, "") for side in bare)))

    texts = Pair(predictions.key_text(id), labels.key_text(key))
    if id_kind == "text" and key_kind in _FRACTIONS:
        texts = texts._replace(id=driver.without_padding(texts.id))
    # This costs the key its index, so it is done only for keys that are written like 7.00.
    elif id_kind in _FRACTIONS and key_kind == "text" and _is_padded(labels, key):
        texts = texts._replace(key=driver.without_padding(texts.key))
    exact = Pair(*(sa.func.nullif(driver.exactly(text), "") for text in texts))

    if driver.loose_types and key_kind != "text":
        return Match([Pair(stored, bare.key) for stored in driver.stored_as(bare.id, key_kind)], exact)
    same_text = id_kind == "text" and predictions.types.get(id, id) == labels.types.get(key)
    return Match([bare if same_text or {*kinds} <= _NUMBERS else texts], exact)


def _equals_exactly(kinds: set[Kind], one_type: bool) -> bool:
    """Whether `=` will do. It may fold text, and round a long whole number to compare it with a float."""
    if "any" in kinds or kinds <= {"integer", "decimal"} or kinds <= {*TIME_KINDS}:
        return True
    return one_type and not kinds & {"text", "json"}


def _is_padded(labels: Table, key: str) -> bool:
    query = sa.select(labels.value(key)).select_from(labels.source).limit(_SAMPLE_ROWS)
    return any(_PADDED.fullmatch(str(text)) for text in labels.snapshot.fetch(query).column(0).to_pylist())
