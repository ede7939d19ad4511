"""Rules about what single columns hold."""

from collections.abc import Iterator

import numpy as np

from ... import words
from ...data.levels import MOST_LEVELS, nameable
from ...data.rows import Categories
from ..zeros import Demand
from .context import Context

_SOME_LEVELS = 100
_NEARLY_ALL = 0.9
_MANY_REPEATS = 0.2


def like_ids(context: Context) -> Iterator[str]:
    for name in dict.fromkeys((*context.model.features.categorical, *context.model.segments)):
        if column := _with_too_many_levels(context, name):
            counts = column.counts()
            key = "`features.categorical`" if name in context.model.features.categorical else "`segments`"
            yield (
                f"Column {name!r} looks like an id: it has {np.count_nonzero(counts):,} values in "
                f"{counts.sum():,} rows. Remove it from {key}, or use a coarser column."
            )


def spelt_differently(context: Context) -> Iterator[str]:
    """Within one table, new levels are real drift."""
    result, reference = context.longest, context.model.reference
    if not (reference and reference.kind == "held_out" and result.reference):
        return
    for name in dict.fromkeys((*context.model.features.categorical, *context.model.segments)):
        now, before = (side.data.fresh.rows.categories[name] for side in (result.current, result.reference))
        seen = now.recoded(before.levels).counts()[before.counts() > 0].sum()
        new = 1 - seen / max(now.counts().sum(), 1)
        filled = now.counts().any() and before.counts().any()
        if filled and new >= _NEARLY_ALL and not _with_too_many_levels(context, name):
            theirs, ours = (_commonest(side, context.model.min_cell_rows) for side in (before, now))
            yield (
                f"In {name!r}, {words.percent(new, 0)} of the window's values are not in the reference, "
                f"which has {theirs} where the window has {ours}. "
                "If they mean the same, spell them as the table does."
            )


def not_numbers(context: Context) -> Iterator[str]:
    for name in context.model.number_columns:
        values = context.longest.current.data.rows_for(name, context.model).numbers[name]
        if (invalid := np.isinf(values).sum()) > np.isfinite(values).sum():
            fix = "List it under `features.categorical`." if name in context.model.features.numeric else ""
            yield f"Column {name!r} is read as numbers, but {invalid:,} of its values are not. {fix}".strip()
    current = context.longest.current
    empty = [
        repr(name)
        for name, share in current.missing_ratios.items()
        if share == 1 and _all_null(context, name)
    ]
    if empty:
        yield f"No row of the window has a value for {words.listed(empty, 10)}. Check the name, or remove it."


def repeated_ids(context: Context) -> Iterator[str]:
    """One batch of forecasts may have each id once, so that only the reference shows the repeats."""
    labels, result = context.model.labels, context.longest
    fix = "add the columns that tell them apart to `id`"
    if labels and labels.key:
        pairs = ", ".join(f"{own}: {theirs}" for own, theirs in context.model.label_match.items())
        fix = f"let them share a label: remove `id`, and write `match: {{{pairs}}}` in place of `labels.key`"
    for rows, side in (("rows", result.current), ("reference's rows", result.reference)):
        shares = (one.duplicates / max(one.size + one.duplicates, 1) for one in (side.data if side else ()))
        if (share := max(shares, default=0)) > _MANY_REPEATS:
            yield (
                f"{words.percent(share, 0)} of the {rows} repeat an id and are left out. Unless they are "
                f"retries, {fix}. If they are of several versions, name the `version` column."
            )
            return


def labels_without_zeros(context: Context) -> Iterator[str]:
    model, rows = context.model, context.longest.current.data.quality.rows
    by_date = model.quality_clock in model.label_match and model.missing_label is None
    if by_date and model.prediction and model.target and rows.time is not None:
        demand = Demand.of(rows.time, rows.numbers[model.prediction], rows.numbers[model.target])
        if demand.lacks_zeros:
            yield (
                f"No label is 0, and {words.percent(demand.unlabelled_share, 0)} of the rows have none "
                "though others of their time do. If no row means no sale, set `labels.missing: 0`; without "
                "it, the errors leave out every zero."
            )


def _with_too_many_levels(context: Context, name: str) -> Categories | None:
    for side in filter(None, (context.longest.current, context.longest.reference)):
        column = side.data.fresh.rows.categories[name]
        levels = np.count_nonzero(counts := column.counts())
        many = levels > MOST_LEVELS and name in context.model.features.categorical
        if many or (levels > _SOME_LEVELS and levels > counts.sum() / 2):
            return column
    return None


def _commonest(column: Categories, min_cell_rows: int) -> str:
    """The commonest levels that may be named, or else the shape of one."""
    counts = column.counts()
    order, shown = np.argsort(-counts, kind="stable")[:3], nameable(counts, min_cell_rows)
    names = ", ".join(repr(column.levels[code][:30]) for code in order if shown[code])
    return names or f"values like {words.shape(column.levels[order[0]])}"


def _all_null(context: Context, name: str) -> bool:
    """Missing labels have a rule of their own."""
    numbers = context.longest.current.data.fresh.rows.numbers
    return name != context.model.target and (name not in numbers or bool(np.isnan(numbers[name]).all()))
