"""The reference, prepared once and reused until it changes."""

from collections.abc import Callable
from threading import Lock
from typing import Any, TypeVar, TypeVarTuple

import cachetools
import numpy as np

from ..cached import cached
from ..config import Settings
from ..data.arrays import defined, quantiles, wild_beyond
from ..data.dataset import Dataset, WindowRows
from ..data.rows import Floats
from ..data.sums import Totals
from ..moments import NAN
from .dependence import dependence_factor, gains, run_length, span_of
from .drift.columns import NumberColumn, column_of
from .drift.evidence import ReferenceColumn
from .parallel import each
from .quality.measuring import tamed_totals
from .quality.scored import Scored
from .summary import summarize

_Value = TypeVar("_Value")
_Arguments = TypeVarTuple("_Arguments")
_MOST_REMEMBERED = 2_000


class PreparedReference:
    """A reference's rows, with all that can be worked out from them alone."""

    def __init__(self, settings: Settings, data: WindowRows) -> None:
        self.settings = settings
        self.data = data
        # Neither the cache nor its keys hold `self`, as `cachedmethod` would: a cycle keeps the rows alive.
        self._remembered = cachetools.cached(
            cachetools.LRUCache(_MOST_REMEMBERED), key=lambda _, *call: call, lock=Lock()
        )(lambda reference, compute, arguments: compute(reference, *arguments))
        with np.errstate(all="ignore"):
            self.scored = Scored(data.quality.rows, settings)
            self.columns = each(self._column, settings.roles, len(data.fresh.rows))
            self.caps = self._caps()
            """For each term that wild rows would sway, the most that a row counts for in a verdict."""
            self.summary = summarize(settings, data, self.scored, self.term_tau, self.median)

    def remember(
        self, compute: Callable[["PreparedReference", *_Arguments], _Value], *arguments: *_Arguments
    ) -> _Value:
        """`compute(self, *arguments)`, worked out once. It must be the same function each time."""
        value: _Value = self._remembered(self, compute, arguments)
        return value

    def tau(
        self,
        window_rows: float,
        series: Callable[["PreparedReference", *_Arguments], Floats],
        *arguments: *_Arguments,
    ) -> float:
        """The dependence factor, in a window of so many rows, of a series over the reference's rows."""
        dataset = self.data.quality
        if dataset.rows.time is None:
            return 1.0
        # In a sample, runs are shorter and show that much less of the dependence.
        size = self.remember(_size, series, arguments)
        length = run_length(round(window_rows * dataset.sampled_ratio), size)
        return 1 + (self.remember(_dependence, series, arguments, length) - 1) / dataset.sampled_ratio

    def term_tau(self, term: str, window_rows: int) -> float:
        return self.tau(window_rows, _term, term)

    def alignment_gain(self, window: Dataset) -> float:
        if (span := span_of(window)) is None:
            return 1.0
        length, phase = span
        return float(self.remember(_gains, length)[phase])

    @cached
    def median(self) -> float:
        """Of the true values, weighted as the errors are."""
        if (weights := self.scored.weight) is not None and weights.any():
            return float(np.quantile(self.scored.actual, 0.5, weights=weights, method="inverted_cdf"))
        target = self.columns[self.settings.target].column if self.settings.target else None
        return float(quantiles(target.ordered, (0.5,))[0]) if isinstance(target, NumberColumn) else NAN

    @cached
    def tamed(self) -> Totals:
        """The totals that verdicts compare with, which no few rows can blow up."""
        return tamed_totals(self.data.quality, self.scored, self.settings, self.caps) or self.summary.totals

    def _caps(self) -> dict[str, float]:
        measures, limits = self.settings.measures, self.settings.thresholds.limits()
        relative = [measures[key] for key, limit in limits.items() if limit.relative]
        exact, caps = self.data.quality.totals, {}
        for term in {"absolute", *(term for measure in relative for term in measure.terms)}:
            sizes = np.abs(defined(self.scored.term(term)))
            # A sample may have missed the wild rows that the database's sums hold.
            largest = np.fmax(sizes.max(initial=0), exact.errors.term(term).largest if exact else 0)
            if largest > (cap := wild_beyond(sizes)):
                caps[term] = cap
        return caps | ({"error": caps["absolute"]} if "absolute" in caps else {})

    def _column(self, name: str) -> ReferenceColumn:
        rows = self.data.rows_for(name, self.settings)
        return ReferenceColumn(column_of(rows, name, self.settings), in_time_order=rows.time is not None)


def _size(reference: PreparedReference, series: Callable[..., Floats], arguments: tuple[Any, ...]) -> int:
    return len(series(reference, *arguments))


def _dependence(
    reference: PreparedReference, series: Callable[..., Floats], arguments: tuple[Any, ...], length: int
) -> float:
    return dependence_factor(series(reference, *arguments), length)


def _term(reference: PreparedReference, name: str) -> Floats:
    return defined(reference.scored.term(name, reference.caps))


def _gains(reference: PreparedReference, length: int) -> Floats:
    return gains(reference.data.fresh.rows, length)
