"""A model's rows as compact columns: what sources produce and statistics read."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .arrow import from_numpy
from .periods import NO_TIME, Period, to_micros

Floats = NDArray[np.float64]
Integers = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]
Selection = slice | Integers

MISSING = -1  # the code of a NULL category
DEFAULT_VERSION = "default"
MADE = "\0made"
"""Among the numbers of rows whose `time` is another than their `timestamp`: that, in microseconds."""


@dataclass(frozen=True, eq=False)
class Categories:
    """A category column: codes into `levels`, which are distinct and sorted. A level may have no row."""

    codes: Integers
    levels: tuple[str, ...]

    @classmethod
    def of(cls, codes: Integers, levels: Sequence[str]) -> Self:
        """A column from codes into levels that are in any order, and may repeat."""
        return cls(codes, tuple(levels)).recoded(tuple(sorted(set(levels))))

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        levels = tuple(sorted(set().union(*(part.levels for part in parts))))
        return cls(np.concatenate([part.recoded(levels).codes for part in parts]), levels)

    def recoded(self, levels: tuple[str, ...]) -> Self:
        """The same values in terms of other levels; one that is not among them becomes missing."""
        code_type = np.min_scalar_type(-len(levels) - 1)
        if levels == self.levels:
            return type(self)(self.codes.astype(code_type, copy=False), levels)
        position = {level: code for code, level in enumerate(levels)}
        # The last entry is the one that MISSING indexes.
        table = np.array([*(position.get(level, MISSING) for level in self.levels), MISSING], code_type)
        return type(self)(table[self.codes], levels)

    def take(self, selection: Selection) -> Self:
        return type(self)(self.codes[selection], self.levels)

    def counts(self) -> Integers:
        """Rows per level."""
        return np.bincount(np.add(self.codes, 1, dtype=np.intp), minlength=len(self.levels) + 1)[1:]


@dataclass(frozen=True, eq=False)
class Rows:
    """Columns of one length, by their names in the config.

    In `numbers`, NaN is NULL and an infinity is an invalid value: a stored NaN, or text that is no number.
    `time` is in microseconds since 1970 UTC. `ids` are int64 or text; a null one equals no other.
    """

    numbers: dict[str, Floats]
    categories: dict[str, Categories] = field(default_factory=dict)
    time: NDArray[np.int64] | None = None
    ids: pa.Array | None = None
    untimed: int = 0
    """How many rows were left out, because their time could not be read."""

    def __len__(self) -> int:
        return len(next(iter(self.numbers.values())))

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        first = parts[0]
        if len(parts) == 1:
            return first
        return cls(
            {name: np.concatenate([part.numbers[name] for part in parts]) for name in first.numbers},
            {name: Categories.concat([part.categories[name] for part in parts]) for name in first.categories},
            None if first.time is None else np.concatenate([p.time for p in parts if p.time is not None]),
            None if first.ids is None else pa.concat_arrays([part.ids for part in parts]),
            sum(part.untimed for part in parts),
        )

    def take(self, selection: Selection) -> Self:
        """The selected rows. A slice shares memory; indices copy."""
        ids = self.ids
        if ids is not None:
            ids = ids[selection] if isinstance(selection, slice) else ids.take(from_numpy(selection))
        return type(self)(
            {name: values[selection] for name, values in self.numbers.items()},
            {name: values.take(selection) for name, values in self.categories.items()},
            None if self.time is None else self.time[selection],
            ids,
            self.untimed,
        )

    def timed(self) -> Self:
        """Without the rows whose time is NO_TIME."""
        if self.time is None or (kept := self.time != NO_TIME).all():
            return self
        return replace(self.take(np.flatnonzero(kept)), untimed=self.untimed + int((~kept).sum()))

    def with_numbers(self, name: str, values: Floats) -> Self:
        return replace(self, numbers={**self.numbers, name: values})

    def in_order(self) -> Self:
        """Sorted by time, then by content, so that nothing depends on the order in which they arrived."""
        order = self.order()
        return self if order is None else self.take(order)

    def order(self) -> Integers | None:
        """The indices that put the rows in order, or None if they are in order already."""
        if self.time is None:
            return np.argsort(self._digests())
        steps = np.diff(self.time)
        if (steps > 0).all():
            return None
        if (steps >= 0).all():
            ranks = np.concatenate([[0], np.cumsum(steps > 0)])
        else:
            ranks = np.unique(self.time, return_inverse=True)[1]
        if (distinct := int(ranks.max()) + 1) == len(self):
            return np.argsort(ranks)
        # One key sorts several times faster than two: the time's rank, then as much of the digest as fits.
        bits = distinct.bit_length()
        return np.argsort(ranks.astype(np.uint64) << (64 - bits) | self._digests() >> bits)

    def between(self, period: Period) -> Self:
        """The rows of a period. They must be in order."""
        assert self.time is not None
        edges = np.searchsorted(self.time, [to_micros(edge) for edge in period])
        return replace(self.take(slice(*edges)), untimed=0)

    def _digests(self) -> NDArray[np.uint64]:
        digests = np.zeros(len(self), np.uint64)
        for values in self.numbers.values():
            _mix(digests, np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64))
        for column in self.categories.values():
            by_level = [zlib.crc32(level.encode()) + 1 for level in column.levels]
            _mix(digests, np.array([*by_level, 0], np.uint64)[column.codes])
        return digests


def _mix(digests: NDArray[np.uint64], words: NDArray[np.uint64]) -> None:
    digests ^= words
    digests *= np.uint64(0x9E3779B97F4A7C15)
    digests ^= digests >> np.uint64(29)
