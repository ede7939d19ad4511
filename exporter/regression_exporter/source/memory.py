"""How many bytes a model's rows take, and how many they may."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from .. import limits
from ..config import Model, Settings
from ..data.rows import Rows
from ..errors import EvaluationError

_Part = TypeVar("_Part")
_VALUE_BYTES = 8


def row_bytes(settings: Settings) -> int:
    """The size of a row without its text, which is known only once it is read."""
    return _VALUE_BYTES * len(settings.columns)


def most_bytes(model: Model) -> int:
    """The room for a model's windows, and again for its reference. It grows with a raised `max_rows`."""
    return max(limits.MODEL_BYTES, model.max_rows * limits.ROW_BYTES)


def most_rows(model: Model) -> int:
    """The rows that may be loaded: `max_rows`, or fewer where they are wide."""
    return min(model.max_rows, most_bytes(model) // row_bytes(model))


def text_bytes(rows: Rows) -> int:
    levels = sum(sum(map(len, column.levels)) for column in rows.categories.values())
    return levels + (0 if rows.ids is None else int(rows.ids.nbytes))


def check_size(size: int, most: int) -> None:
    """Refuse rows of that many bytes if they are over the most that they may take."""
    if size > most:
        raise EvaluationError(
            f"the rows take over {most / 1e6:,.0f} MB, the limit in memory; read fewer rows or columns, "
            f"leave out long text, or raise `max_rows` above {most // limits.ROW_BYTES:,} for more room"
        )


def bounded(parts: Iterable[_Part], size: Callable[[_Part], int], most: int) -> Iterator[_Part]:
    """The parts as they arrive, until together they are too large."""
    total = 0
    for part in parts:
        total += size(part)
        check_size(total, most)
        yield part
