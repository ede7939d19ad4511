"""The input of an evaluation: each version's rows in each window, and those of its reference."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from .. import limits
from ..config import ALL, Settings
from .arrays import where
from .arrow import to_numpy
from .levels import OTHER
from .periods import Period
from .rows import DEFAULT_VERSION, MADE, MISSING, Categories, Integers, Mask, Rows
from .sums import Totals


@dataclass(frozen=True, eq=False)
class Dataset:
    """One version's rows in one period."""

    rows: Rows
    """In time order where there is one, repeats removed."""
    period: Period | None = None
    duplicates: int = 0
    totals: Totals | None = None
    """The database's exact sums, when `rows` is only a sample."""
    worst: Rows | None = None
    """The rows with the largest errors, when `rows` is only a sample."""

    sampled_ratio: float = 1.0
    """The share of the period's rows that `rows` holds."""
    unreadable_times: int = 0
    """Rows that may belong to the period, but whose time cannot be read."""
    repeats_of_one_id: int = 0
    """The duplicates of the commonest id. Many of them mean that it is a placeholder."""

    @property
    def size(self) -> int:
        return self.totals.counts.rows if self.totals else len(self.rows)

    def equals(self, other: Self) -> bool:
        a, b = self.rows, other.rows
        return self is other or (
            (self.period, self.duplicates, self.unreadable_times, self.totals, len(a))
            == (other.period, other.duplicates, other.unreadable_times, other.totals, len(b))
            and np.array_equal(a.time, b.time)  # type: ignore[arg-type]
            and all(
                np.array_equal(a.numbers[name], b.numbers[name], equal_nan=True)
                for name in a.numbers.keys() & b.numbers.keys()
            )
            and all(
                column.levels == b.categories[name].levels
                and np.array_equal(column.codes, b.categories[name].codes)
                for name, column in a.categories.items()
            )
            and a.ids == b.ids
        )


class WindowRows(NamedTuple):
    """The two views of a window, or of its reference. With no label delay they are one object."""

    fresh: Dataset
    """For whatever needs no labels."""
    quality: Dataset
    """For whatever does."""

    def rows_for(self, column: str, settings: Settings) -> Rows:
        return (self.quality if column == settings.target else self.fresh).rows

    def without_rows(self) -> "WindowRows":
        """Only the periods and how much of them was sampled."""
        nothing = Rows({"": np.empty(0)})
        return WindowRows(*(Dataset(nothing, one.period, sampled_ratio=one.sampled_ratio) for one in self))


class Freshness(NamedTuple):
    """The instant of an evaluation, and the newest rows before it, however old."""

    at: datetime
    newest_row: datetime | None = None
    newest_labelled_row: datetime | None = None


class Cost(NamedTuple):
    """What a reading asked of the database."""

    rows_read: int = 0
    database_seconds: float = 0.0
    pushed_down: bool = False
    """Whether the database summed the rows, since there were too many to load. A fixed reference aside."""
    rows_scanned: int = 0
    """To sum and sample those. Each pass over a row counts."""


@dataclass(frozen=True)
class Reading:
    freshness: Freshness
    windows: dict[str, dict[str, WindowRows]]
    """By window, then by version, as are the references. A model that has versions has ALL too."""
    references: dict[str, dict[str, WindowRows]]
    """One that has not changed is the same object as in the last reading."""
    champions: dict[str, str]
    """By window."""
    cost: Cost = field(default_factory=Cost)


def whole(rows: Rows, settings: Settings, period: Period | None = None) -> Dataset:
    """All versions together. The rows must be in order."""
    column = rows.categories.get(settings.version or "")
    return _without_repeats(rows, settings, period, column and _versions(column))


def together(rows: Rows, settings: Settings, champion: str, period: Period | None = None) -> Dataset:
    """The same, where an id that versions share counts once: as the champion's."""
    champions = is_version(rows.categories[settings.version or ""], champion)
    return _without_repeats(rows, settings, period, preferred=champions)


def version_sizes(rows: Rows, settings: Settings) -> Counter[str]:
    if settings.version is None:
        return +Counter({DEFAULT_VERSION: len(rows)})
    named = _versions(rows.categories[settings.version])
    return +Counter(dict(zip(named.levels, named.counts().tolist(), strict=True)))


def named_versions(sizes: Counter[str], settings: Settings) -> set[str]:
    """The versions that are evaluated apart: the largest, and any that the config names."""
    chosen = (settings.champion, settings.reference_version)
    ranked = sorted(sizes.keys() - {OTHER, ALL}, key=lambda name: (name not in chosen, -sizes[name], name))
    return set(ranked[: limits.VERSIONS])


def by_version(
    rows: Rows, settings: Settings, period: Period | None = None, named: Container[str] | None = None
) -> dict[str, Dataset]:
    """Each version that has rows, with all but the `named` ones pooled. The rows must be in order."""
    if settings.version is None:
        return {DEFAULT_VERSION: _without_repeats(rows, settings, period)} if len(rows) else {}
    named = named_versions(version_sizes(rows, settings), settings) if named is None else named
    versions = _versions(rows.categories[settings.version])
    versions = Categories.of(versions.codes, [name if name in named else OTHER for name in versions.levels])
    datasets = {}
    for code in np.flatnonzero(versions.counts()):
        name, own = versions.levels[code], rows.take(where(versions.codes == code))
        datasets[name] = (whole if name == OTHER else _without_repeats)(own, settings, period)
    return datasets


def is_version(column: Categories, version: str) -> Mask:
    named = np.array([(level or DEFAULT_VERSION) == version for level in (*column.levels, "")])
    mask: Mask = named[column.codes]
    return mask


def _versions(column: Categories) -> Categories:
    """NULL and empty become the default: Prometheus drops an empty label."""
    levels = [level or DEFAULT_VERSION for level in ("", *column.levels)]
    return Categories.of(np.add(column.codes, 1, dtype=np.intp), levels)


def _without_repeats(
    rows: Rows,
    settings: Settings,
    period: Period | None,
    versions: Categories | None = None,
    preferred: Mask | None = None,
) -> Dataset:
    if rows.ids is None or not len(rows) or _surely_distinct(rows.ids):
        return Dataset(rows, period, unreadable_times=rows.untimed)
    keys: Integers = to_numpy(rows.ids.dictionary_encode().indices, np.int32, MISSING).astype(np.int64)
    anonymous = np.flatnonzero(keys == MISSING)
    keys[anonymous] = keys.max() + 1 + np.arange(len(anonymous))
    if versions is not None:
        keys = np.unique(keys * len(versions.levels) + versions.codes, return_inverse=True)[1]
    copies = np.bincount(keys)
    repeated = np.flatnonzero(copies[keys] > 1)
    # The latest wins. A tie goes to the greatest actual, then prediction: a rule that SQL can follow too.
    values = [rows.numbers[name][repeated] for name in (settings.prediction, settings.target) if name]
    ties = [np.where(np.isfinite(column), column, -np.inf) for column in values]
    first = [
        column[repeated] for column in (rows.numbers.get(MADE, rows.time), preferred) if column is not None
    ]
    ranked = repeated[np.lexsort([*ties, *first, keys[repeated]])]
    beaten = ranked[:-1][np.diff(keys[ranked]) == 0]
    kept = np.ones(len(rows), bool)
    kept[beaten] = False
    return Dataset(
        rows.take(where(kept)),
        period,
        len(beaten),
        unreadable_times=rows.untimed,
        repeats_of_one_id=int(copies.max()) - 1,
    )


def _surely_distinct(ids: pa.Array) -> bool:
    """Sorting numbers is several times quicker than hashing them, and most tables have no repeats."""
    return pa.types.is_integer(ids.type) and bool(np.diff(np.sort(to_numpy(ids.drop_null(), np.int64))).all())
