"""The reference, prepared once and reused until it changes."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from ..cached import cached
from ..config import Settings
from ..data.arrays import defined, quantiles
from ..data.dataset import Dataset, WindowRows
from ..data.rows import Floats
from ..moments import NAN
from . import alignment
from .dependence import dependence_factor, run_length
from .drift.columns import NumberColumn, column_of
from .drift.evidence import ReferenceColumn
from .parallel import each
from .quality.scored import Scored
from .summary import summarize

_Value = TypeVar("_Value")
_MOST_REMEMBERED = 2_000


class PreparedReference:
    def __init__(self, settings: Settings, data: WindowRows) -> None:
        self.settings = settings
        self.data = data
        self._remembered: dict[Hashable, Any] = {}
        with np.errstate(all="ignore"):
            self.scored = Scored(data.quality.rows, settings)
            self.columns = each(self._column, settings.roles, len(data.fresh.rows))
            self.summary = summarize(settings, data, self.scored, self.term_tau, self.median)

    def remember(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        """For whatever depends on the reference and `key` alone."""
        remembered = self._remembered
        if key not in remembered:
            if len(remembered) >= _MOST_REMEMBERED:
                remembered = self._remembered = {}
            remembered[key] = compute()
        value: _Value = remembered[key]
        return value

    def tau(self, key: Hashable, series: Callable[[], Floats], window_rows: float) -> float:
        """The dependence factor of a series over the reference's rows, which `key` stands for."""
        dataset = self.data.quality
        if dataset.rows.time is None:
            return 1.0
        size = self.remember((key, "size"), lambda: len(series()))
        # In a sample, runs are shorter and show that much less of the dependence.
        length = run_length(round(window_rows * dataset.sampled_ratio), size)
        factor = self.remember((key, length), lambda: dependence_factor(series(), length))
        return 1 + (factor - 1) / dataset.sampled_ratio

    def alignment_gain(self, window: Dataset) -> float:
        if (span := alignment.span_of(window)) is None:
            return 1.0
        length, phase = span
        return float(
            self.remember(("gains", length), lambda: alignment.gains(self.data.fresh.rows, length))[phase]
        )

    def term_tau(self, term: str, window_rows: int) -> float:
        return self.tau(term, lambda: defined(self.scored.term(term)), window_rows)

    @cached
    def median(self) -> float:
        """Of the true values."""
        target = self.columns[self.settings.target].column if self.settings.target else None
        return float(quantiles(target.ordered, (0.5,))[0]) if isinstance(target, NumberColumn) else NAN

    def _column(self, name: str) -> ReferenceColumn:
        rows = self.data.rows_for(name, self.settings)
        return ReferenceColumn(column_of(rows, name, self.settings), in_time_order=rows.time is not None)
