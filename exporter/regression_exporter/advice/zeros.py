"""Actuals that are often zero: labels that leave the zeros out, and the limit that such a model needs."""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from ..data.arrow import plain
from ..data.convert import to_numbers
from ..data.periods import HOUR_MICROS
from ..data.rows import Floats
from ..data.timestamps import Micros, to_instants
from ..moments import ratio
from ..source.relation import ModelRelation
from .sampling import LABEL

_SOME, _FEWEST = 0.05, 10
_LEAST_BIAS, _STEP, _STANDARD_ERRORS = 0.1, 0.05, 4


class Demand(NamedTuple):
    """Rows with a prediction, of the times at which some row has a label. An actual is NaN for none."""

    time: Micros
    prediction: Floats
    actual: Floats

    @classmethod
    def of(cls, time: Micros, prediction: Floats, actual: Floats) -> Self:
        kept = np.isin(time, time[np.isfinite(actual)]) & np.isfinite(prediction) & ~np.isinf(actual)
        return cls(time[kept], prediction[kept], actual[kept])

    @classmethod
    def sampled(cls, sample: pa.Table, relation: ModelRelation) -> Self:
        model = relation.model
        time = to_instants(plain(sample[relation.clock]), relation.clock, model)
        return cls.of(
            time, *(to_numbers(plain(sample[name]), name) for name in (model.prediction or "", LABEL))
        )

    def filled(self) -> Self:
        return self._replace(actual=np.nan_to_num(self.actual))

    @property
    def unlabelled_share(self) -> float:
        return ratio(int(np.isnan(self.actual).sum()), len(self.actual))

    @property
    def zero_share(self) -> float:
        return ratio(int((self.actual == 0).sum()), int(np.isfinite(self.actual).sum()))

    @property
    def lacks_zeros(self) -> bool:
        """Whether no label stands for zero: the labels reach down to 1, or the predictions expect zeros."""
        known = np.isfinite(self.actual)
        if not self.unlabelled_share >= _SOME or known.sum() < _FEWEST or self.zero_share > 0:
            return False
        bias = (self.prediction - self.actual)[known].sum()
        return bool(self.actual[known].min() <= 1 or abs(bias + self.prediction[~known].sum()) < abs(bias))

    def bias_limit(self, window_rows: float) -> float:
        """A share of the mean actual, well beyond the bias that a window of such rows has by itself."""
        known = np.isfinite(self.actual)
        days = np.unique(self.time[known] // (24 * HOUR_MICROS), return_inverse=True)[1]
        usual = np.abs(self.actual[known]).sum() / (days.max(initial=0) + 1)
        if not usual:
            return _LEAST_BIAS
        biases = np.bincount(days, (self.prediction - self.actual)[known]) / usual
        chance = _STANDARD_ERRORS * biases.std() / np.sqrt(max(window_rows * len(biases) / len(days), 1))
        return _STEP * round(float(abs(biases.mean()) + max(chance, _LEAST_BIAS)) / _STEP)
