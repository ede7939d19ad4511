"""Everything that is measured on one side alone: on a window, or on its reference."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..config import Settings
from ..data.dataset import WindowRows
from ..data.rows import MISSING
from ..data.sums import Counts, CountsByLabel, Errors, Totals
from ..measures import MEASURES
from ..moments import NAN, ratio
from . import user_functions
from .correlation import Correlator
from .parallel import each, started
from .quality import forecasts, measuring
from .quality.forecasts import IntervalQuality, QuantileQuality, Skill
from .quality.measuring import Bias, Normality, categorical_bias, numeric_bias
from .quality.scored import Group, Scored

Dependence = Callable[[str, int], float]
"""tau of a term of the measures, in a window of so many rows."""


@dataclass(frozen=True, eq=False)
class Summary:
    data: WindowRows
    rows: int
    """In the fresh window. `counts` and all that needs labels are of the quality one."""
    totals: Totals
    median_absolute_error: float
    standard_errors: dict[str, float]
    normality: Normality
    groups: dict[Group, Errors]
    """Empty below `min_rows`."""
    bias: dict[str, Bias]
    correlations: dict[str, dict[str, float]]
    """By `target` or `prediction`, then by feature."""
    missing_ratios: dict[str, float]
    skill: Skill
    interval: IntervalQuality | None
    quantiles: dict[float, QuantileQuality]
    custom: dict[str, float]

    @property
    def counts(self) -> Counts:
        return self.totals.counts

    @property
    def errors(self) -> Errors:
        return self.totals.errors

    def group_rows(self, group: Group) -> int:
        """Of all the scored rows, also where the groups were found in a sample."""
        return round(self.groups[group].rows * self.errors.rows / sum(g.rows for g in self.groups.values()))


def summarize(
    settings: Settings, data: WindowRows, scored: Scored, tau: Dependence, reference_median: float
) -> Summary:
    size, min_rows = len(data.fresh.rows), settings.min_rows
    normality = started(lambda: measuring.normality(scored, min_rows), size)
    median = started(lambda: measuring.median_absolute_error(scored), size)
    correlators = {
        role: (rows := data.rows_for(name, settings), Correlator(rows.numbers[name], min_rows))
        for name, role in settings.roles.items()
        if role != "feature"
    }

    def correlations(role: str) -> dict[str, float]:
        rows, correlate = correlators[role]  # type: ignore[index]
        return each(lambda name: correlate(rows.numbers[name]), settings.features.numeric, size)

    bias = each(lambda name: _bias(name, scored, settings), settings.features.all, len(scored))
    totals, groups = measuring.add_up(data.quality, scored, settings)
    if settings.label_clock:
        totals = replace(totals, counts=CountsByLabel(*totals.counts))

    def standard_error(name: str) -> float:
        term = totals.errors.term(name)
        return term.stddev * math.sqrt(tau(name, term.size) / term.size) if term.size >= min_rows else NAN

    return Summary(
        data=data,
        rows=data.fresh.size,
        totals=totals,
        median_absolute_error=median(),
        standard_errors={
            key: standard_error(measure.terms[0]) for key, measure in MEASURES.items() if measure.is_mean
        },
        normality=normality(),
        groups=groups,
        bias=bias,
        correlations={role: correlations(role) for role in correlators},
        missing_ratios=each(lambda name: _missing_ratio(data, name, settings), settings.roles, size),
        skill=forecasts.skill(scored, settings, reference_median),
        interval=forecasts.interval_quality(data.quality.rows, settings),
        quantiles=forecasts.quantile_quality(data.quality.rows, settings),
        custom={
            name: user_functions.call(
                function, (scored.actual.copy(), scored.prediction.copy()), float, "a number"
            )
            if len(scored)
            else NAN
            for name, function in settings.custom_metrics.items()
        },
    )


def _bias(name: str, scored: Scored, settings: Settings) -> Bias:
    if name in settings.features.categorical:
        return categorical_bias(scored.rows.categories[name], scored, settings)
    return numeric_bias(scored.rows.numbers[name], scored, settings)


def _missing_ratio(data: WindowRows, name: str, settings: Settings) -> float:
    rows, categorical = data.rows_for(name, settings), name in settings.features.categorical
    valid = rows.categories[name].codes != MISSING if categorical else np.isfinite(rows.numbers[name])
    return ratio(len(rows) - int(np.count_nonzero(valid)), len(rows))
