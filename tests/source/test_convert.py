from datetime import UTC, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regression_exporter.config import Settings
from regression_exporter.data.convert import to_rows
from regression_exporter.data.periods import from_micros
from regression_exporter.errors import EvaluationError
from source.models import levels


def convert(values, **keys):
    return to_rows(pa.table({"p": [0] * len(values), "x": values}), Settings(prediction="p", **keys))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1.5, None, np.nan, -np.inf], [1.5, np.nan, np.inf, np.inf]),
        (["1e3", " +.5 ", "", "1,5", "NaN", None], [1000, 0.5, np.inf, np.inf, np.inf, np.nan]),
        ([Decimal("0.3"), None], [0.3, np.nan]),
        ([True, None], [1, np.nan]),
        ([None, None], [np.nan, np.nan]),
        (pa.array(["2", "2"]).dictionary_encode(), [2, 2]),
        (pa.array([1, None, 3])[1:], [np.nan, 3]),
    ],
)
def test_numbers(values, expected):
    np.testing.assert_array_equal(convert(values, actual="x").numbers["x"], expected)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0.0, -0.0, np.nan, 1e20], ["0", "0", None, "100000000000000000000"]),
        (pa.array([0.1, 2], pa.float32()), ["0.1", "2"]),
        ([b"\xff", b"a"], ["\\xff", "a"]),
        ([None, None], [None, None]),
    ],
)
def test_categories(values, expected):
    assert levels(convert(values, segments="x"), "x") == expected


@pytest.mark.parametrize("key", ["actual", "segments", "timestamp"])
def test_a_column_of_lists_is_refused(key):
    with pytest.raises(EvaluationError, match="column 'x' holds list"):
        convert([[1]], **{key: "x"})


@given(st.lists(st.tuples(*[st.text("1:2", max_size=3)] * 2), min_size=1))
def test_composite_ids_are_equal_only_if_their_parts_are(pairs):
    table = pa.table({"p": [0] * len(pairs), "a": [a for a, _ in pairs], "b": [b for _, b in pairs]})
    assert len(to_rows(table, Settings(prediction="p", id=["a", "b"])).ids.unique()) == len(set(pairs))


@given(
    st.datetimes(datetime(1980, 1, 1), datetime(2100, 1, 1)),  # noqa: DTZ001
    st.sampled_from(["Europe/Paris", "Australia/Lord_Howe", "America/Sao_Paulo"]),
)
def test_local_times_agree_with_python(time, zone):
    instant = time.replace(tzinfo=UTC)
    wall = instant.astimezone(ZoneInfo(zone))
    for stored in (wall.replace(tzinfo=None), wall.replace(tzinfo=None).isoformat()):
        (found,) = convert([stored], timestamp="x", timezone=zone).time
        assert from_micros(found) == wall.replace(fold=0).astimezone(UTC)
