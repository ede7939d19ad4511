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
_QUANTILES = {key: measure.quantile for key, measure in MEASURES.items() if measure.quantile}


@dataclass(frozen=True, eq=False)
class Summary:
    data: WindowRows
    rows: int
    """In the fresh window. `counts` and all that needs labels are of the quality one."""
    totals: Totals
    standard_errors: dict[str, float]
    normality: Normality
    groups: dict[Group, Errors]
    """Empty below `min_rows`."""
    bias: dict[str, Bias]
    correlations: dict[str, dict[str, float]]
    """By `target` or `prediction`, then by feature."""
    missing_ratios: dict[str, float]
    interval: IntervalQuality | None
    quantiles: dict[float, QuantileQuality]
    custom: dict[str, float]

    @property
    def counts(self) -> Counts:
        return self.totals.counts

    @property
    def errors(self) -> Errors:
        return self.totals.errors

    @property
    def skill(self) -> Skill:
        return Skill(self.errors.term("baseline").mean, self.errors.skill)

    def group_rows(self, group: Group) -> int:
        """Of all the scored rows, also where the groups were found in a sample."""
        return round(self.groups[group].rows * self.errors.rows / sum(g.rows for g in self.groups.values()))


def summarize(
    settings: Settings, data: WindowRows, scored: Scored, tau: Dependence, reference_median: float
) -> Summary:
    size, min_rows = len(data.fresh.rows), settings.min_rows
    normality = started(lambda: measuring.normality(scored, min_rows), size)
    quantiles = started(lambda: scored.absolute_quantiles(list(_QUANTILES.values())), size)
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
    custom = {name: _custom(function, scored) for name, function in settings.custom_metrics.items()}
    errors = Errors(
        {
            **totals.errors.terms,
            **({} if settings.baseline else forecasts.constant_baseline(scored, reference_median)),
        },
        custom | dict(zip(_QUANTILES, quantiles(), strict=True)),
    )
    if settings.label_clock:
        totals = replace(totals, counts=CountsByLabel(*totals.counts))

    def standard_error(name: str) -> float:
        if (term := errors.term(name)).size < min_rows:
            return NAN
        return term.stddev * math.sqrt(tau(name, term.size) * errors.unevenness / term.size)

    return Summary(
        data=data,
        rows=data.fresh.size,
        totals=replace(totals, errors=errors),
        standard_errors={
            key: standard_error(measure.terms[0]) for key, measure in MEASURES.items() if measure.is_mean
        },
        normality=normality(),
        groups=groups,
        bias=bias,
        correlations={role: correlations(role) for role in correlators},
        missing_ratios=each(lambda name: _missing_ratio(data, name, settings), settings.roles, size),
        interval=forecasts.interval_quality(data.quality.rows, settings),
        quantiles=forecasts.quantile_quality(data.quality.rows, settings),
        custom=custom,
    )


def _custom(function: Callable[..., object], scored: Scored) -> float:
    if not len(scored):
        return NAN
    return user_functions.call(function, (scored.actual.copy(), scored.prediction.copy()), float, "a number")


def _bias(name: str, scored: Scored, settings: Settings) -> Bias:
    if name in settings.features.categorical:
        return categorical_bias(scored.rows.categories[name], scored, settings)
    return numeric_bias(scored.rows.numbers[name], scored, settings)


def _missing_ratio(data: WindowRows, name: str, settings: Settings) -> float:
    rows, categorical = data.rows_for(name, settings), name in settings.features.categorical
    valid = rows.categories[name].codes != MISSING if categorical else np.isfinite(rows.numbers[name])
    return ratio(len(rows) - int(np.count_nonzero(valid)), len(rows))
