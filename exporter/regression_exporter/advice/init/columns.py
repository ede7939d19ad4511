"""What a sample shows of each column and of each key of a JSON column: numbers, times or names."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

import pyarrow as pa

from ...cached import cached
from ...config import Settings
from ...data.arrow import NUMBER_PATTERN, plain
from ...data.timestamps import Micros, to_instants
from ...source.databases import Kind
from ...source.databases.driver import DURATION_KINDS, TIME_KINDS

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+")
_NUMBER = re.compile(rf"\s*{NUMBER_PATTERN}\s*")
_ID_WORDS = {"id", "uuid", "guid", "key", "pk"}
_MOSTLY = 0.9
_DEEPEST_KEY = 4


class Column:
    def __init__(self, name: str, kind: Kind, cells: list[Any], *, nested: bool = False) -> None:
        self.name, self.kind, self.cells, self.nested = name, kind, cells, nested
        self.words = [word.lower() for word in _WORD.findall(name.rpartition(".")[2] if nested else name)]
        self.values = [cell for cell in cells if cell is not None and cell != ""]
        self.distinct = len(
            {str(value) if isinstance(value, list | dict) else value for value in self.values}
        )

    @property
    def plain_name(self) -> str:
        """`Model Version` and `modelVersion` are both `model_version`."""
        return "_".join(self.words)

    @property
    def named_as_id(self) -> bool:
        return bool(self.words) and self.words[-1] in _ID_WORDS

    @cached
    def numbers(self) -> list[float] | None:
        """None unless nearly every value is one."""
        found = [float(value) for value in self.values if _is_number(value)]
        return found if self.kind != "boolean" and len(found) >= _MOSTLY * len(self.values) else None

    @cached
    def instants(self) -> Micros:
        """Of a column that `holds_times`, as if in UTC."""
        settings = Settings(prediction=self.name, timestamp_format=next(iter(self.patterns), "auto"))
        texts = pa.array([None if cell is None else str(cell) for cell in self.cells], pa.string())
        return to_instants(texts, self.name, settings)

    @cached
    def patterns(self) -> list[str]:
        """Each `timestamp_format` that reads the most values, if nearly all. ISO and epochs need none."""
        texts = [str(value) for value in self.values]
        few = texts[:: len(texts) // 5 + 1]
        likely = [pattern for pattern in _PATTERNS if any(_reads(pattern, text) for text in few)]
        read = {pattern: sum(_reads(pattern, text) for text in texts) for pattern in likely}
        return [pattern for pattern in likely if read[pattern] == max(read.values()) >= _MOSTLY * len(texts)]

    def may_be_numbers(self) -> bool:
        """Also with no value yet, unless it is declared as something else."""
        if self.kind in DURATION_KINDS:
            return True
        return self.kind not in (*TIME_KINDS, "json", "array") and self.numbers is not None

    def holds_booleans(self) -> bool:
        return bool(self.values) and all(str(value).lower() in ("true", "false") for value in self.values)

    def documents(self) -> list[Any] | None:
        """Each cell as JSON, if the column mostly holds objects."""
        if not any(isinstance(value, str) for value in self.values[:1]):
            return None
        found = [_document(cell) for cell in self.cells]
        return found if 2 * sum(each is not None for each in found) > len(self.values) else None


def columns_of(sample: pa.Table, kinds: Mapping[str, Kind]) -> dict[str, Column]:
    """A JSON column gives way to its keys."""
    columns: dict[str, Column] = {}
    for name, kind in kinds.items():
        values = plain(sample[name])
        # A stored time may be "infinity", which Python cannot hold.
        cells = values.cast(pa.string()) if pa.types.is_temporal(values.type) else values
        column = Column(name, kind, cells.to_pylist())
        keys: dict[str, list[Any]] = defaultdict(lambda: [None] * sample.num_rows)
        for row, document in enumerate(column.documents() or ()):
            for key, value in _leaves(document, name, _DEEPEST_KEY):
                keys[key][row] = value
        columns |= {key: Column(key, "any", cells, nested=True) for key, cells in keys.items()} or {
            name: column
        }
    return columns


def named(columns: Sequence[Column], patterns: Iterable[str]) -> list[Column]:
    """Those that match the first pattern that any does."""
    matches = ([each for each in columns if re.fullmatch(pattern, each.plain_name)] for pattern in patterns)
    return next(filter(None, matches), [])


def unique_share(*columns: Column | None) -> float:
    """The distinct combinations of their values, over the rows."""
    rows = list(zip(*(map(str, column.cells) for column in columns if column), strict=True))
    return len(set(rows)) / max(len(rows), 1)


def _is_number(value: Any) -> bool:
    if isinstance(value, str):
        return bool(_NUMBER.fullmatch(value))
    return hasattr(value, "as_integer_ratio") and not isinstance(value, bool) and not abs(value) > 10**300


def _document(cell: Any) -> Any:
    if isinstance(cell, str) and cell.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return None


def _leaves(document: Any, path: str, depth: int) -> Iterator[tuple[str, Any]]:
    """Only the keys that a config can spell."""
    for key, value in (document or {}).items():
        if key and not re.search(r'[."\\]', key):
            if not isinstance(value, dict):
                yield f"{path}.{key}", value
            elif depth > 1:
                yield from _leaves(value, f"{path}.{key}", depth - 1)


_TIME_WORDS = {"at", "ts", "time", "timestamp", "date", "datetime", "day", "epoch", "created", "dt"}
_DAYS = ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%Y/%m/%d", "%Y%m%d")
_PATTERNS = [day + time for day in _DAYS for time in ("", " %H:%M", " %H:%M:%S")]
_EPOCH_SECONDS = (6e8, 4e9)  # from 1989 to 2096


def holds_times(column: Column) -> bool:
    """A number is a time only if its name says so too."""
    if column.kind in TIME_KINDS:
        return True
    if not column.values:
        return False
    if (numbers := column.numbers) is None:
        iso = sum(_reads("%Y-%m-%d", str(value)[:10]) for value in column.values)
        return iso >= _MOSTLY * len(column.values) or bool(column.patterns)
    low, high = _EPOCH_SECONDS
    in_range = (sum(low < number / unit < high for number in numbers) for unit in (1, 1e3, 1e6, 1e9))
    epoch = max(in_range) >= _MOSTLY * len(numbers)
    return bool(_TIME_WORDS & {*column.words}) and (epoch or bool(column.patterns))


def _reads(pattern: str, text: str) -> bool:
    try:
        year = datetime.strptime(text, pattern).year  # noqa: DTZ007
    except ValueError:
        return False
    return not text.isdigit() or (len(text) == len("20260901") and 1900 < year < 2200)
