import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regression_exporter import ConfigError, evaluate, prepare, to_prometheus
from report.orders import KEYS, orders
from support.command import Metrics
from support.prometheus import promtool

FRAME = pd.DataFrame({"y": [10, 20, 30], "p": [11, 18, 33]})


@pytest.mark.parametrize(
    "dtype", ["int64", "Int64", "float32", "Float64", "object", "string", "category", "int64[pyarrow]"]
)
def test_any_dtype_of_numbers(dtype):
    assert evaluate(FRAME.astype(dtype), prediction="p", actual="y").result().current.errors.mae == 2


def test_decimals_mixed_objects_and_a_time_index():
    frame = pd.DataFrame({"y": [Decimal("1.25"), None, Decimal(2)], "p": [1.5, "n/a", "2"]})
    frame.index = pd.date_range("2026-01-01", periods=3, name="ts", tz="Asia/Tokyo")
    assert evaluate(frame, prediction="p", actual="y", timestamp="ts").result().current.errors.mae == 0.125


def test_versions_are_evaluated_apart_against_one_reference():
    current = FRAME.assign(v=["a", "a", None])
    evaluation = evaluate(current, FRAME, prediction="p", actual="y", version="v")
    assert {r.version: (r.current.errors.mae, r.reference.errors.mae) for r in evaluation.results} == {
        "a": (1.5, 2),
        "default": (3, 2),
    }
    assert evaluation.result().version == "a"


def test_versions_past_the_limit_are_pooled():
    evaluation = evaluate(pd.DataFrame({"p": 1, "v": range(35)}), prediction="p", version="v")
    assert (len(evaluation.results), evaluation.result(version="(other)").current.rows) == (31, 5)


@pytest.mark.parametrize(
    ("frame", "keys", "message"),
    [
        (FRAME, {"prediction": "P"}, "`current` has no column 'P'; did you mean 'p'"),
        (FRAME, {}, "nothing to monitor"),
        (FRAME, {"prediction": "p", "segment": "y"}, "did you mean 'segments'"),
        (
            FRAME,
            {"prediction": "p", "actual": "y", "thresholds": {"mae": {"relative": 2}}},
            "add a `reference`",
        ),
        (FRAME.set_axis(["p", "p"], axis=1), {"prediction": "p"}, "two columns named 'p'"),
        (FRAME.to_numpy(), {"prediction": "p"}, "pass a pandas DataFrame"),
    ],
)
def test_a_mistake_is_named(frame, keys, message):
    with pytest.raises(ConfigError, match=message):
        evaluate(frame, **keys)


def test_no_result_depends_on_row_order_even_with_tied_times_and_ids():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(3000, 3)).round(1), columns=["y", "p", "x"])
    frame = frame.assign(
        id=rng.integers(0, 2500, 3000), c=rng.integers(0, 9, 3000), ts=1.79e9 + rng.integers(0, 20, 3000)
    )
    keys = {"id": "id", "timestamp": "ts", "features": {"numeric": "x", "categorical": "c"}, "segments": "c"}
    texts = {
        to_prometheus(
            evaluate(
                frame[:1000].sample(frac=1, random_state=seed),
                frame[1000:].sample(frac=1, random_state=seed),
                prediction="p",
                actual="y",
                **keys,
            )
        )
        for seed in range(3)
    }
    assert len(texts) == 1


odd_rows = st.lists(
    st.tuples(
        *[st.none() | st.floats() | st.sampled_from([0, 1, 1e308, -1e308, 5e-324])] * 3,
        st.none() | st.text(max_size=3),
        st.sampled_from(["", "a", None]),
    ),
    max_size=40,
)


@settings(max_examples=60)
@given(odd_rows, odd_rows, st.text(min_size=2, max_size=6))
def test_odd_values_and_names_give_valid_exposition(current, reference, name):
    frames = [pd.DataFrame(rows, columns=["y", "p", name, "c", "v"]) for rows in (current, reference)]
    keys = {"features": {"numeric": name, "categorical": "c"}, "segments": "c", "version": "v", "name": name}
    text = to_prometheus(evaluate(*frames, prediction="p", actual="y", min_rows=1, min_cell_rows=1, **keys))
    assert promtool("check", "metrics", stdin=text).strip() == ""
    series = [line.rsplit(" ", 1)[0] for line in text.split("\n") if line and not line.startswith("#")]
    assert len(series) == len(set(series))
    rows = Metrics(text).by("rows", "model_version")
    assert rows.pop("(all)") == sum(rows.values()) == len(current)


def test_help_loads_no_heavy_library():
    heavy = {"numpy", "pyarrow", "pydantic", "sqlalchemy"}
    script = f"import sys, regression_exporter.cli; print(*{heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_a_prepared_reference_gives_the_same_results_and_is_worked_out_once():
    reference, keys = orders(900, seed=0), KEYS | {"timestamp": None}
    windows = [orders(300, seed=seed, lyon=seed) for seed in (1, 2, 3)]
    windows[2]["city"] += " "  # another spelling, which the reference takes on
    expected = [to_prometheus(evaluate(window, reference, **keys)) for window in windows]
    prepared = prepare(reference, **keys)
    reference.loc[:, "km"] *= 2
    found = list(map(prepared.evaluate, windows))
    assert list(map(to_prometheus, found)) == expected
    assert found[0].result().reference is found[1].result().reference is not found[2].result().reference
