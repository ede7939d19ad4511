"""How wrong the predictions are: counts, sums, the errors' shape, and what sets each group apart."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from ...config import Settings
from ...data.arrays import defined, dot, finite, where
from ...data.dataset import Dataset
from ...data.levels import OTHER, label, nameable
from ...data.rows import Categories, Floats
from ...data.sums import Counts, Errors, SegmentTable, Totals, column_or_null
from ...measures import TERMS
from ...moments import NAN, Moments, ratio
from ..parallel import each
from .scored import GROUPS, Group, Scored


class Normality(NamedTuple):
    """The least-squares line through the Q-Q plot of the errors against the normal distribution."""

    slope: float = NAN
    intercept: float = NAN
    r: float = NAN


class _TermSums(NamedTuple):
    overall: Moments
    groups: dict[Group, Moments]
    segments: dict[str, Floats]


def add_up(
    dataset: Dataset, scored: Scored, settings: Settings, caps: Mapping[str, float] | None = None
) -> tuple[Totals, dict[Group, Errors]]:
    """The totals, and the errors of each group, which ignore weights and need `min_rows`."""
    members = {group: np.flatnonzero(mask) for group, mask in scored.groups.items()}
    columns = {name: dataset.rows.categories[name] for name in settings.segments}
    slots = {name: np.add(column.codes, 1, dtype=np.intp) for name, column in columns.items()}
    scored_slots = {name: own[scored.selection] for name, own in slots.items()}
    sizes = {name: len(column.levels) + 2 for name, column in columns.items()}
    counts = {name: np.bincount(own, minlength=sizes[name]) for name, own in scored_slots.items()}
    segment_terms = settings.segment_terms if columns else ()

    def of_term(term: str) -> _TermSums:
        values, spread = scored.term(term, caps), scored.terms[term].spread
        kept = where(~np.isnan(values))
        known, weights, of = values[kept], scored.weights(kept), Moments.of if spread else Moments.mean_of
        has_gaps = len(known) < len(values)

        def by_level(name: str) -> Floats:
            add = partial(np.bincount, scored_slots[name][kept], minlength=sizes[name])
            count, weighed = (
                add() if has_gaps else counts[name],
                known if weights is None else known * weights,
            )
            squares = add(weighed * known) if spread else count * NAN
            return np.column_stack([count, add(weighed), squares, count if weights is None else add(weights)])

        without_gaps = defined if has_gaps else np.asarray
        return _TermSums(
            of(known, weights),
            {group: of(without_gaps(values[rows])) for group, rows in members.items() if term in TERMS},
            {name: by_level(name) for name in columns if term in segment_terms},
        )

    terms = each(of_term, scored.terms, len(scored))
    totals = dataset.totals or Totals(
        _counts(dataset, len(scored), settings),
        Errors({term: sums.overall for term, sums in terms.items()}),
        {
            name: SegmentTable(
                (None, *column.levels),
                np.bincount(slots[name], minlength=sizes[name]).astype(np.float64),
                segment_terms,
                np.stack([terms[term].segments[name] for term in segment_terms], axis=1, dtype=np.float64),
            )
            for name, column in columns.items()
        },
    )
    groups = {group: Errors({term: terms[term].groups[group] for term in TERMS}) for group in GROUPS}
    return totals, groups if len(scored) >= settings.min_rows else {}


def tamed_totals(
    dataset: Dataset, scored: Scored, settings: Settings, caps: Mapping[str, float]
) -> Totals | None:
    """The totals of the rows at hand with each term capped, if there are caps."""
    return add_up(replace(dataset, totals=None), scored, settings, caps)[0] if caps else None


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
        unreadable_time=dataset.unreadable_times,
    )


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


@dataclass(frozen=True)
class Bias:
    range: float = NAN
    """Numeric: the gap between the tails' means as a share of the range. Categorical: 1 if modes differ."""
    means: dict[Group, float] = field(default_factory=dict)
    modes: dict[Group, str] = field(default_factory=dict)


def numeric_bias(values: Floats, scored: Scored, settings: Settings) -> Bias:
    groups = {group: finite(values[members]) for group, members in scored.members.items()}
    if sum(map(len, groups.values())) < settings.min_rows:
        return Bias(means=dict.fromkeys(GROUPS, NAN))
    fewest = min(2, settings.min_cell_rows)  # the mean of one row would publish that row
    means = {group: float(part.mean()) if len(part) >= fewest else NAN for group, part in groups.items()}
    parts = [part for part in groups.values() if len(part)]
    extent = float(max(part.max() for part in parts) - min(part.min() for part in parts))
    gap = abs(means["over"] - means["under"])
    return Bias(gap / extent if extent else gap * 0, means)


def categorical_bias(values: Categories, scored: Scored, settings: Settings) -> Bias:
    """NULL counts as a value, since a column that has gone missing may be what sets a tail apart."""
    levels = (*values.levels, None)
    counts = {
        group: np.append(known := values.take(members).counts(), len(members) - known.sum())
        for group, members in scored.members.items()
    }
    overall = np.sum(list(counts.values()), axis=0)
    if overall[:-1].sum() < settings.min_rows:
        return Bias()
    codes = {group: int(count.argmax()) for group, count in counts.items() if count.any()}
    named = np.append(nameable(overall[:-1], settings.min_cell_rows), True)
    modes = {group: label(levels[code]) if named[code] else OTHER for group, code in codes.items()}
    return Bias(float(len(set(codes.values())) > 1) if len(codes) == len(GROUPS) else NAN, modes=modes)
