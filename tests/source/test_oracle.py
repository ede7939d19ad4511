"""Seeded and public data sets give the same rows, and scikit-learn's numbers, from every database."""

from datetime import UTC

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error

from source.models import contents, evaluate, levels
from support.oracle import CASES, oracle

LABELS = {"table": "l", "key": "id", "actual": "actual"}


@pytest.mark.parametrize("name", CASES)
def test_oracle(database, name):
    case = oracle(name)
    window = case.windows[0]
    rows = pd.concat([case.between(case.reference), case.between(window)]).rename_axis("id").reset_index()
    database.load("t", rows)
    database.execute("CREATE TABLE l AS SELECT id, actual FROM t WHERE actual IS NOT NULL")
    at, keys = pd.Timestamp(window["end"]).to_pydatetime(), case.model(window)
    at = at if at.tzinfo else at.replace(tzinfo=UTC)
    found = evaluate(database, at, **keys)
    assert contents(
        evaluate(database, at, **keys | {"actual": None, "id": "id", "labels": LABELS})
    ) == contents(found)

    for summary, period in ((found.result().current, window), (found.result().reference, case.reference)):
        expected, read = case.between(period), summary.data.fresh.rows
        scored = expected.dropna(subset=["actual", "prediction"])
        assert summary.errors.mae == pytest.approx(
            mean_absolute_error(scored.actual, scored.prediction), rel=1e-12
        )
        for column, values in read.numbers.items():
            np.testing.assert_array_equal(np.sort(values), np.sort(expected[column]))
        for column in read.categories:
            counts = pd.Series(levels(read, column)).value_counts()
            assert counts.tolist() == expected[column].value_counts().tolist()
