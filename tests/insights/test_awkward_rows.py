import math

import numpy as np
import pandas as pd
import pytest

from insights.simulation import results_of, settings_of

ODD = [0.0, 1.0, -1.0, 1e9, 1e-300, 1e154, 1e308, -1e308, np.nan, np.inf]


def awkward(random, scale):
    """Few or many rows, with ties, constants, gaps and extremes."""
    size = random.choice([1, 2, 25, 60, 400, 400, 400])

    def numbers():
        values = random.normal(size=size).round(random.choice([0, 9]))
        share = random.choice([0, 0, 0, 0.02, 0.5, 1])
        return np.where(random.random(size) < share, random.choice(random.choice(ODD, 2), size), values)

    frame = pd.DataFrame({name: numbers() for name in ("x", "y", "prediction", "actual")})
    frame["kind"] = random.choice(np.array(["", "b", None, "(other)"])[: random.integers(1, 5)], size)
    frame["version"], frame["id"] = random.choice(["a", "b"], size), random.integers(0, size, size)
    frame["prediction"] *= np.where((frame.x > 0) | (frame.kind == "b"), scale, 1)
    return frame.set_axis(np.arange(size) // random.choice([1, 100, 1000]))


@pytest.mark.parametrize("seed", range(50))
def test_every_answer_is_in_order_or_undefined(seed):
    random = np.random.default_rng(seed)
    settings = settings_of(
        features={"numeric": ["x", "y"], "categorical": ["kind"]},
        segments=["kind", "version"][: seed % 3],
        version="version",
        estimate=True,
        min_rows=1,
        min_cell_rows=1,
    )
    for result in results_of(awkward(random, 10), awkward(random, 1), settings).values():
        assert all(0.1 <= cause.share_of_rise <= 1 and cause.rows >= 10 for cause in result.causes)
        estimate, challenge = result.estimate, result.challenge
        assert math.isnan(estimate.lower) or 0 <= estimate.lower <= estimate.mae <= estimate.upper
        if challenge and challenge.verdict:
            assert challenge.lower <= challenge.difference <= challenge.upper
