"""The size, mean and spread of some values: all that the measures need to know of them."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

NAN = math.nan
_Floats = NDArray[np.float64]


def ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else NAN


class Moments(NamedTuple):
    """With weights, all but `size` and `largest` are weighted, as if the weights averaged 1."""

    size: int = 0
    mean: float = NAN
    squares: float = NAN
    """The sum of squared distances from the mean."""
    largest: float = NAN
    weight: float = 0.0
    """The sum of the weights, or else the size."""

    @classmethod
    def of(cls, values: _Floats, weights: _Floats | None = None) -> Self:
        if not (size := len(values)):
            return cls()
        # Measured from one of the values, a constant has a spread of exactly 0.
        origin = values[0 if weights is None else weights.argmax()]
        centred = values - origin
        _, shift, _, _, weight = cls.mean_of(centred, weights)
        centred -= shift
        weighed = centred if weights is None else centred * weights * ratio(size, weight)
        squares = np.einsum("i,i", centred, weighed)  # not BLAS, whose own threads would fight ours
        return cls(size, float(origin + shift), float(squares), float(values.max()), weight)

    @classmethod
    def mean_of(cls, values: _Floats, weights: _Floats | None = None) -> Self:
        total, weight = (values, len(values)) if weights is None else (values * weights, weights.sum())
        return cls(len(values), ratio(total.sum(), weight), weight=float(weight))

    @classmethod
    def from_sums(cls, size: float, total: float, squares: float, weight: float | None = None) -> Self:
        """From the sums of the values and of their squares, each times its weight if there are weights."""
        weight = size if weight is None else weight
        mean = ratio(total, weight)
        spread = squares if math.isinf(squares) else max(squares - total * mean, 0.0)
        return cls(int(size), mean, spread * ratio(size, weight), weight=weight)

    @property
    def variance(self) -> float:
        """Over the values themselves. `stddev` is the sample's."""
        return ratio(self.squares, self.size)

    @property
    def mean_square(self) -> float:
        return self.variance + self.mean * self.mean

    @property
    def stddev(self) -> float:
        return math.sqrt(self.squares / (self.size - 1)) if self.size > 1 else NAN
