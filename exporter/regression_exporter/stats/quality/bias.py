"""Error bias: what each feature looks like in the under, majority and over groups."""

from dataclasses import dataclass, field

import numpy as np

from ...config import Settings
from ...data.arrays import finite
from ...data.levels import OTHER, label, nameable
from ...data.rows import Categories, Floats
from ...moments import NAN
from .scored import GROUPS, Group, Scored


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
    counts = {group: values.take(members).counts() for group, members in scored.members.items()}
    overall = np.sum(list(counts.values()), axis=0)
    if overall.sum() < settings.min_rows:
        return Bias()
    codes = {group: int(count.argmax()) for group, count in counts.items() if count.any()}
    named = nameable(overall, settings.min_cell_rows)
    modes = {group: label(values.levels[code]) if named[code] else OTHER for group, code in codes.items()}
    return Bias(float(len(set(codes.values())) > 1) if len(codes) == len(GROUPS) else NAN, modes=modes)
