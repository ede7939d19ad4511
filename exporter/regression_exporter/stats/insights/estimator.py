"""When the model of the error is fitted, and for how long a fit is kept."""

import math
import operator
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from importlib.util import find_spec
from typing import NamedTuple, Self

import numpy as np

from ...config import Settings
from ...data.periods import Period
from ...errors import EvaluationError
from ..reference import PreparedReference
from .error_model import ErrorModel

Background = Callable[[Callable[[], None]], object]
"""Runs some work later, on another thread."""

_FEWEST_ROWS = 30
_MOVED = 0.1  # of a reference's period, rows or MAE: beyond this, it is learnt again


class _Likeness(NamedTuple):
    """Enough to tell whether a reference has changed much, without keeping its rows."""

    period: Period | None
    rows: int
    mae: float

    @classmethod
    def of(cls, reference: PreparedReference) -> Self:
        errors = reference.summary.errors
        return cls(reference.data.quality.period, errors.rows, errors.mae)

    def resembles(self, other: Self) -> bool:
        if not (self.period and other.period):
            return self == other
        return (
            abs(self.period.end - other.period.end) <= _MOVED * (self.period.end - self.period.start)
            and math.isclose(self.rows, other.rows, rel_tol=_MOVED)
            and math.isclose(self.mae, other.mae, rel_tol=_MOVED)
        )


class _Fit(NamedTuple):
    of: _Likeness
    future: Future[ErrorModel]
    previous: ErrorModel | None = None
    """Stands in until this one is done."""

    @property
    def model(self) -> ErrorModel | None:
        return self.future.result() if self.future.done() else self.previous


class Estimator:
    """Keeps one model's fits between refreshes. With `background`, nothing waits for a fit."""

    def __init__(self, settings: Settings, background: Background | None = None) -> None:
        self._settings = settings
        self._background = background
        self._fits: dict[str, dict[str, _Fit]] = {}

    def models(self, window: str, references: Mapping[str, PreparedReference]) -> dict[str, ErrorModel]:
        """Of the versions that have one ready."""
        if not self._settings.estimate:
            return {}
        if find_spec("lightgbm") is None:
            raise EvaluationError("`estimate` needs LightGBM; pip install 'regression-exporter[estimate]'")
        usable = {version: reference for version, reference in references.items() if self._usable(reference)}
        fits = self._fits.setdefault(window, {})
        for version, reference in usable.items():
            fits[version] = self._refreshed(fits.get(version), reference)
        fits = self._fits[window] = {version: fits[version] for version in usable}
        return {version: model for version, fit in fits.items() if (model := fit.model)}

    def _usable(self, reference: PreparedReference) -> bool:
        enough = len(reference.scored) >= max(self._settings.min_rows, _FEWEST_ROWS)
        return enough and math.isfinite(reference.summary.errors.mae)

    def _refreshed(self, fit: _Fit | None, reference: PreparedReference) -> _Fit:
        wanted = _Likeness.of(reference)
        if fit and (fit.of.resembles(wanted) or not fit.future.done()):
            return fit
        others = (other for fits in self._fits.values() for other in fits.values())
        shared = next((other for other in others if other.of.resembles(wanted)), None)
        started = shared or _Fit(wanted, self._start(reference))
        return started._replace(previous=fit.model) if fit else started

    def _start(self, reference: PreparedReference) -> Future[ErrorModel]:
        future: Future[ErrorModel] = Future()

        def fit() -> None:
            try:
                with np.errstate(all="ignore"):
                    future.set_result(ErrorModel(self._settings, reference))
            except Exception as error:  # raised again in the evaluation that asks for the model
                future.set_exception(error)

        (self._background or operator.call)(fit)
        return future
