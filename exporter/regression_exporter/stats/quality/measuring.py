"""How wrong the predictions are: counts, sums, groups and the shape of the errors."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from ...config import Settings
from ...data.arrays import NAN, dot, ratio, where
from ...data.dataset import Dataset
from ...data.rows import Categories, Floats
from ...data.sums import Counts, Errors, SegmentTable, Totals, relative_errors
from .scored import GROUPS, Group, Scored, column_or_null


class Normality(NamedTuple):
    """The least-squares line through the Q-Q plot of the errors against the normal distribution."""

    slope: float = NAN
    intercept: float = NAN
    r: float = NAN


def totals(dataset: Dataset, scored: Scored, settings: Settings) -> Totals:
    return dataset.totals or Totals(
        _counts(dataset, len(scored), settings),
        Errors.of(scored.actual, scored.prediction),
        {name: _segment_table(dataset.rows.categories[name], scored) for name in settings.segments},
    )


def _counts(dataset: Dataset, scored_rows: int, settings: Settings) -> Counts:
    size = len(dataset.rows)
    actual = column_or_null(dataset.rows, settings.target)
    no_actual = np.isnan(actual)
    unlabelled = int(np.count_nonzero(no_actual))
    unpredicted = int(
        np.count_nonzero(np.isnan(column_or_null(dataset.rows, settings.prediction)) & ~no_actual)
    )
    return Counts(
        rows=size,
        labelled=int(np.count_nonzero(np.isfinite(actual))),
        duplicate=dataset.duplicates,
        unlabelled=unlabelled,
        missing_prediction=unpredicted,
        invalid=size - scored_rows - unlabelled - unpredicted,
    )


def _segment_table(column: Categories, scored: Scored) -> SegmentTable:
    slots = np.add(column.codes, 1, dtype=np.intp)
    scored_slots = slots[scored.selection]
    nonzero_slots = scored_slots[where(scored.actual != 0)]
    terms = [
        (slots, None),
        (scored_slots, None),
        (scored_slots, scored.error),
        (scored_slots, scored.absolute_error),
        (scored_slots, np.square(scored.error)),
        (nonzero_slots, None),
        (nonzero_slots, relative_errors(scored.absolute_error, scored.actual)),
    ]
    sums = [np.bincount(slot, weights, len(column.levels) + 2) for slot, weights in terms]
    return SegmentTable((None, *column.levels), np.column_stack(sums).astype(np.float64))


def group_errors(scored: Scored, min_rows: int) -> dict[Group, Errors]:
    """Empty below `min_rows`."""
    if len(scored) < min_rows:
        return {}
    members = {group: np.flatnonzero(scored.groups[group]) for group in GROUPS}
    return {group: Errors.of(scored.actual[rows], scored.prediction[rows]) for group, rows in members.items()}


def median_absolute_error(scored: Scored) -> float:
    if not (size := len(scored)):
        return NAN
    parted = np.partition(scored.absolute_error, size // 2)
    return float(parted[size // 2] + parted[: (size + 1) // 2].max()) / 2


def normal_order_medians(size: int) -> Floats:
    """Filliben's estimate of where `size` sorted normal values fall. It is symmetric about 0."""
    probabilities = (np.arange(1, size // 2 + 1) - 0.3175) / (size + 0.365)
    probabilities[:1] = 1 - 0.5 ** (1 / max(size, 1))
    lower = ndtri(probabilities)
    return np.concatenate([lower, np.zeros(size % 2), -lower[::-1]])


def normality(scored: Scored, min_rows: int) -> Normality:
    ordered = scored.ordered_error
    if len(ordered) < max(min_rows, 2):
        return Normality()
    if ordered[0] == ordered[-1]:
        return Normality(0, float(ordered[0]))
    expected = normal_order_medians(len(ordered))
    mean = float(ordered.mean())
    centred = ordered - mean
    together, scale = dot(expected, centred), dot(expected, expected)
    return Normality(
        together / scale, mean, min(ratio(together, math.sqrt(scale * dot(centred, centred))), 1)
    )
