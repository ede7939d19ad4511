"""Error bias: what each feature looks like in the under, majority and over groups."""

from dataclasses import dataclass, field

import numpy as np

from ..rows import Categories, Floats
from .arrays import NAN, dot, ratio
from .levels import OTHER, label, nameable
from .scored import GROUPS, Group, Scored


@dataclass(frozen=True)
class Bias:
    range: float = NAN
    """Numeric: the gap between the tails' means as a share of the range. Categorical: 1 if modes differ."""
    means: dict[Group, float] = field(default_factory=dict)
    modes: dict[Group, str] = field(default_factory=dict)


def numeric_bias(values: Floats, scored: Scored) -> Bias:
    """`values` are those of the scored rows."""
    groups = scored.groups
    if not (valid := np.isfinite(values)).all():
        values, groups = values[valid], {group: mask[valid] for group, mask in groups.items()}
    means = {group: ratio(dot(values, mask), int(np.count_nonzero(mask))) for group, mask in groups.items()}
    gap, extent = abs(means["over"] - means["under"]), float(values.max() - values.min())
    return Bias(gap / extent if extent else gap * 0, means)


def categorical_bias(values: Categories, scored: Scored, min_cell_rows: int) -> Bias:
    """`values` are those of the scored rows."""
    overall = values.counts()
    under, over = (values.take(np.flatnonzero(scored.groups[tail])).counts() for tail in ("under", "over"))
    counts = dict(zip(GROUPS, (under, overall - under - over, over), strict=True))
    codes = {group: int(count.argmax()) for group, count in counts.items() if count.any()}
    named = nameable(overall, min_cell_rows)
    modes = {group: label(values.levels[code]) if named[code] else OTHER for group, code in codes.items()}
    return Bias(float(len(set(codes.values())) > 1) if len(codes) == len(GROUPS) else NAN, modes=modes)
