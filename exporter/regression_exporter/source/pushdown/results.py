"""The columns of a query's result, whatever types the database chose for them."""

import pyarrow as pa

from ...rows import Floats
from ..arrow import plain
from ..convert import to_categories, to_numbers
from ..relation import ModelRelation


def numbers(column: pa.ChunkedArray) -> Floats:
    return to_numbers(plain(column), "a sum")


def levels(relation: ModelRelation, name: str, column: pa.ChunkedArray) -> list[str | None]:
    """Values of the column `name`, spelt as they would be had its rows been loaded."""
    found = relation.spelt(name, to_categories(plain(column), name))
    spellings = (*found.levels, None)
    return [spellings[code] for code in found.codes]
