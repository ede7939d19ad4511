"""The size, mean and spread of some values: all that the measures need to know of them."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

NAN = math.nan


def ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else NAN


class Moments(NamedTuple):
    size: int = 0
    mean: float = NAN
    squares: float = NAN
    """The sum of squared distances from the mean."""
    largest: float = NAN

    @classmethod
    def of(cls, values: NDArray[np.float64]) -> Self:
        if not len(values):
            return cls()
        # Measured from the first value, a constant has a spread of exactly 0.
        centred = values - values[0]
        shift = centred.mean()
        centred -= shift
        squares = np.einsum("i,i", centred, centred)  # not BLAS, whose own threads would fight ours
        return cls(len(values), float(values[0] + shift), float(squares), float(values.max()))

    @classmethod
    def mean_of(cls, values: NDArray[np.float64]) -> Self:
        return cls(len(values), ratio(values.sum(), len(values)))

    @classmethod
    def from_sums(cls, size: float, total: float, squares: float) -> Self:
        """From the plain sums of the values and of their squares."""
        mean = ratio(total, size)
        return cls(int(size), mean, squares if math.isinf(squares) else max(squares - total * mean, 0.0))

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
