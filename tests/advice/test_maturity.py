from datetime import timedelta

import numpy as np
import pyarrow as pa
import pytest

from regression_exporter.advice.arrivals import maturity_of
from regression_exporter.advice.sampling import LABEL


def delay(coverages, rows, seed):
    """In hours, from bands that are an hour apart."""
    rng = np.random.default_rng(seed)
    bands = {
        timedelta(hours=age): pa.table({LABEL: pa.array(np.ones(rows), mask=rng.random(rows) >= share)})
        for age, share in enumerate(coverages)
    }
    return maturity_of(bands).delay // timedelta(hours=1)


@pytest.mark.parametrize(
    ("coverages", "rows", "expected"),
    [
        ([0, 0.3, 0.6, 0.9, 0.99, *[1] * 10], 400, 4),
        ([0, 0, 0.2, *[0.6] * 12], 400, 3),
        ([0.6] * 15, 400, 0),
        ([0.6] * 15, 10, 0),
        ([0, 0, *[1] * 6, 0, 0], 50, 2),  # labels were not collected at first
        ([1, 1, 0, *[1] * 12], 50, 0),  # an outage
    ],
)
def test_the_delay_is_where_coverage_nears_its_plateau(coverages, rows, expected):
    assert sum(delay(coverages, rows, seed) == expected for seed in range(50)) >= 42
