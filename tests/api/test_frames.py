"""Frames of every library and shape, and categories of every type."""

import datetime as dt
import subprocess
from decimal import Decimal
from uuid import UUID

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from regression_exporter import ConfigError, evaluate, to_prometheus
from support.command import COMMAND, Metrics, write_config

KEYS = {"prediction": "p", "actual": "y", "min_cell_rows": 1}
SHOP = UUID("12345678-1234-4234-8234-123456789abc")
MONTHS = pd.period_range("2021-01", periods=2, freq="M")
DAYS = pd.date_range("2026-09-01", periods=2)


def frame(c=("a", "b")):
    return pd.DataFrame({"y": 10.0, "p": 12.0, "c": c})


def result(current, reference=None, **keys):
    return evaluate(current, reference, **KEYS, **keys).result()


@pytest.mark.parametrize(
    ("now", "before", "labels"),
    [
        ([True, False], [1, 0], ["false", "true"]),
        ([1, 0], [True, False], ["0", "1"]),
        ([True, False], ["t", "f"], ["false", "true"]),
        ([True, "unknown"], ["TRUE", "unknown"], ["True", "unknown"]),
        (["1.0", "2.50"], [1, 2.5], ["1.0", "2.50"]),
        (["007", "010"], [7, 10], ["007", "010"]),
        ([0.1, 2.5], ["0,1", "2,5"], ["0.1", "2.5"]),
        (np.float32([0.1, 0.2]), np.float32([0.1, 0.2]).astype(float), ["0.1", "0.2"]),
        (DAYS.date, DAYS.as_unit("ns"), ["2026-09-01", "2026-09-02"]),
        (["2026-09-01T02:00+02:00"], DAYS[:1].tz_localize("UTC"), ["2026-09-01T02:00+02:00"]),
        (["07:30"], [dt.time(7, 30)], ["07:30"]),
        ([SHOP], [SHOP.hex.upper()], [str(SHOP)]),
        (MONTHS, ["2021-01", "2021-02"], ["2021-01", "2021-02"]),
    ],
)
def test_a_reference_takes_the_windows_spelling(now, before, labels):
    found = result(frame(now), frame(before), features={"categorical": "c"}, segments="c")
    assert found.drift["c"].unseen_ratio == 0
    assert {name: one.reference_rows for name, one in found.segments["c"].items()} == dict.fromkeys(labels, 1)


@pytest.mark.parametrize(
    ("now", "before"),
    [
        (["7"], ["7", "007"]),
        (["1.1"], ["1.1", "1.10"]),
        (["lyon"], ["Lyon"]),
        ([0], ["F"]),
        ([1], ["1,000"]),
        ([2**53], [2**53 + 1]),
        ([1], ["1e99999999999999999999", "2026-13-45", "99:99"]),
    ],
)
def test_categories_that_differ_stay_apart(now, before):
    rows = result(frame(now), frame(before), segments="c").reference.data.fresh.rows
    assert rows.categories["c"].levels == tuple(sorted(map(str, before)))


@pytest.mark.parametrize("convert", [lambda rows: rows, pa.table], ids=["pandas", "arrow"])
@pytest.mark.parametrize(
    ("values", "labels"),
    [
        (pd.PeriodIndex(["2021-01", None], freq="M"), ["(missing)", "2021-01"]),
        (pd.Categorical(MONTHS), ["2021-01", "2021-02"]),
        (pd.cut([1, 70, 200], [-1, 49, 99]), ["(-1, 49]", "(49, 99]", "(missing)"]),
        (pd.interval_range(0, 2, closed="left"), ["[0, 1)", "[1, 2)"]),
        ([SHOP, None], ["(missing)", str(SHOP)]),
        (pd.Categorical([SHOP]), [str(SHOP)]),
        (pd.Categorical([True, None]), ["(missing)", "true"]),
    ],
)
def test_pandas_own_types_are_named_as_pandas_shows_them(values, labels, convert):
    assert sorted(result(convert(frame(values)), segments="c").segments["c"]) == labels


@pytest.mark.parametrize("dtype", ["period[M]", "object", "category"])
def test_a_period_is_the_time_at_which_it_starts(dtype):
    times = result(frame(pd.Series(MONTHS).astype(dtype)), timestamp="c").current.data.fresh.rows.time
    assert times.tolist() == MONTHS.start_time.as_unit("us").astype("int64").tolist()


def test_pandas_own_types_keep_their_meaning_in_a_parquet_reference(tmp_path):
    """In a process of its own, where pandas has not yet told Arrow of its types."""
    held = frame(MONTHS).assign(shop=SHOP, size=pd.interval_range(0, 2))
    held.set_index("c").to_parquet(tmp_path / "held.parquet")
    query = f"SELECT now() - INTERVAL 1 MINUTE ts, 1 p, 1 y, '2021-01' c, '{SHOP}' shop, '(0, 1]' AS size"
    model = {"name": "m", "query": query, "timestamp": "ts", "windows": "1h", "detail": "summary", **KEYS}
    model |= {"features": {"categorical": ["c", "shop", "size"]}, "reference": {"file": "held.parquet"}}
    config = write_config(tmp_path, model, database="duckdb://")
    metrics = Metrics(subprocess.check_output([*COMMAND, "once", "-c", config], text=True))
    assert [metrics("unseen_ratio", column=name) for name in ("c", "shop", "size")] == [0, 0, 0]


@pytest.mark.parametrize(
    ("rows", "keys"),
    [
        (frame().assign(ts=DAYS).set_index(["c", "ts"]), {"timestamp": "ts", "segments": "c", "id": "c"}),
        (frame().set_index("c", drop=False), {"segments": "c"}),
        (frame().reset_index().reset_index(), {}),
        (
            frame().set_axis(pd.MultiIndex.from_tuples([("y", ""), ("p", ""), ("c", 1)]), axis=1),
            {"id": "c.1"},
        ),
        (frame().assign(y=[Decimal("Infinity"), Decimal(10)]), {}),
        (frame().astype({"y": "Sparse[float]"}), {}),
        (frame().assign(unused=[object(), 1j]), {}),
    ],
)
def test_any_shape_of_pandas_frame(rows, keys):
    assert result(rows, **keys).current.errors.mae == 2


@pytest.mark.parametrize(
    "convert",
    [
        pa.table,
        pa.record_batch,
        lambda rows: pa.table(rows).to_reader(max_chunksize=7),
        lambda rows: duckdb.connect().from_df(rows),
        pl.from_pandas,
        lambda rows: pl.from_pandas(rows).cast({"c": pl.Categorical, "p": pl.Decimal(9, 2)}),
        lambda rows: pl.from_pandas(rows).cast({"c": pl.Enum(["b", "a", "z"])}),
    ],
)
def test_any_arrow_frame_gives_what_pandas_does(convert):
    rows = frame(["a", "b", None] * 20).assign(p=np.arange(60) / 4, ts=pd.date_range("2026", periods=60))
    rows["y"] = rows.y.mask(rows.p > 13)
    keys = KEYS | {"timestamp": "ts", "features": {"categorical": "c"}, "segments": "c"}
    expected = to_prometheus(evaluate(rows[30:], rows[:30], **keys))
    assert to_prometheus(evaluate(convert(rows[30:]), convert(rows[:30]), **keys)) == expected


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (pl.LazyFrame({"p": [1]}), "is a polars.LazyFrame; pass a"),
        (pl.Series([1]), "is a polars.Series that Arrow cannot read"),
        (pa.table([[1]] * 3, ["p", "p", "y"]), "two columns named 'p'"),
        (pd.DataFrame(columns=["Alice", "81234.5"]), "no column 'p'; check that [a-z ,]*$"),
        (pd.concat({"mean": frame()}, axis=1), "no column 'p'; choose from mean.y, mean.p"),
    ],
)
def test_what_is_no_usable_frame_is_named(rows, message):
    with pytest.raises(ConfigError, match=message):
        result(rows)
