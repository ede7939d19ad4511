"""What the database sums equals what NumPy does, on awkward values."""

import math

import numpy as np
import pytest

from pushdown.comparison import deliveries, pushed_down
from regression_exporter import limits
from source.databases import only
from source.models import COLUMNS, RECENT, ago


def test_ordinary_rows_with_gaps_and_zeros(database):
    frame = deliveries(hours=3)
    frame.loc[::7, "y"], frame.loc[::11, "p"], frame.loc[::13, "y"] = np.nan, np.nan, 0.0
    frame["weekend"], frame["floor"] = frame.id % 7 > 4, frame.id % 3
    database.load("t", frame)
    features = {"numeric": ["x"], "categorical": ["city"]}
    keys = {"windows": ["10m", "2h"], "label_delay": "30m", "segments": ["city", "weekend", "floor"]}
    result = pushed_down(database, features=features, detail="full", **keys).results[-1]
    scored = frame[frame.ts.between(*(ago(minutes=m).replace(tzinfo=None) for m in (150, 30)), "left")]
    assert result.current.errors.mae == pytest.approx((scored.p - scored.y).abs().mean(), rel=1e-12)
    assert set(result.segments["weekend"]) == {"true", "false"}


def test_values_near_a_billion_keep_their_spread(database):
    frame, noise = deliveries(), np.random.default_rng(1).normal(0, 0.01, (2, 600))
    frame["y"], frame["version"] = 1e9 + noise[0], np.where(frame.id % 2, "close", "offset")
    frame["p"] = frame.y + noise[1] + np.where(frame.id % 2, 0, 1e6)
    database.load("t", frame)
    for result in pushed_down(database, version="version", segments=["city"]).results:
        assert result.current.errors.term("error").stddev == pytest.approx(0.01, rel=0.2)


@pytest.mark.parametrize("outlier", [1e6, 1e200])
def test_one_huge_error_counts_and_heads_the_worst_rows(database, outlier):
    frame = deliveries()
    frame.loc[123, "p"] += outlier
    frame.loc[7, ["p", "y"]] = 1e-200, 0.0  # its square underflows
    database.load("t", frame)
    current = pushed_down(database, id="id", segments=["city"]).result().current
    assert current.errors.max_error == pytest.approx(outlier, rel=1e-4)
    assert 123 in current.data.quality.worst.ids.to_pylist()


def test_constants_have_no_spread(database):
    database.load("t", deliveries().assign(y=0.1, p=0.3))
    errors = pushed_down(database).result().current.errors
    assert errors.term("error").stddev == 0
    assert math.isnan(errors.r2)


def test_text_that_is_no_number_is_invalid(database):
    odd = [
        None,
        "",
        "n/a",
        "NaN",
        "inf",
        "-Infinity",
        "1e999",
        "12e45678",
        "0x10",
        "1_000",
        "1,5",
        "3 m",
        "1d",
    ]
    fine = [" 2.5 ", "+3", "-.5", "4.", "1E2", "1e-999", "0"]
    rows = [(RECENT, p, y) for p in odd + fine for y in odd + fine]
    database.create("t", {"ts": "timestamp", "p": "text", "y": "text"}, rows)
    assert pushed_down(database).result().current.errors.rows == len(fine) ** 2


@only("postgresql", "duckdb", "sqlite")
def test_stored_nan_and_infinity_are_invalid(database):
    values = [None, math.nan, math.inf, -math.inf, 1.0, 2.5, 4.0]
    rows = [(ago(seconds=n + 1), p, y, p) for n in range(3) for p in values for y in values]
    database.create("t", COLUMNS | {"s": "double"}, rows)
    assert pushed_down(database, segments=["s"]).result().current.errors.rows == 27


def test_integers_decimals_booleans_and_json_are_numbers(database):
    columns = {
        "ts": "timestamp",
        "n": "integer",
        "d": "decimal(12, 3)",
        "b": "boolean",
        "f": "real",
        "j": "json",
    }
    rows = [
        (ago(seconds=n + 1), n % 17, n / 8, n % 3 == 0, n / 7, f'{{"p": {n / 3}, "s": "s{n % 2}"}}')
        for n in range(200)
    ]
    database.create("t", columns, rows)
    pushed_down(database, prediction="n", actual="d", segments=["j.s"], version="b")
    pushed_down(database, prediction="j.p", actual="b", segments=["d"])
    pushed_down(database, prediction="f", actual="n")


def test_predictions_or_labels_alone(database):
    database.load("t", deliveries())
    pushed_down(database, actual=None, segments=["city"])
    pushed_down(database, prediction=None, id="id")


def test_rows_a_microsecond_from_the_edges(database):
    edges = [ago(hours=hours, microseconds=shift) for hours in (0, 1) for shift in (-1, 0, 1)]
    database.create("t", COLUMNS, [(time, 2.0**n, 1.0) for n, time in enumerate(edges)] * 30)
    assert pushed_down(database).result().current.rows == 90


def test_levels_differ_by_case_accent_and_trailing_space(database):
    names = ["lyon", "Lyon", "LYON", "lyon ", "lyön", "", None, "it's 100% \\ :x"]
    folding = {"sqlite": "TEXT COLLATE NOCASE", "duckdb": "TEXT COLLATE NOCASE"}.get(database.family, "text")
    rows = [
        (ago(seconds=1 + n), float(n + len(id or "")), 1.0 + place, version, names[n % 8], id and f"{id}{n}")
        for place, version in enumerate(names[:5] + names[-1:])
        for id in ("a", "A")
        for n in range(40)
    ]
    database.create("t", COLUMNS | dict.fromkeys(("v", "s", "id"), folding), rows)
    results = pushed_down(database, version="v", segments=["s"], id="id").results
    assert [(result.current.rows, len(result.segments["s"])) for result in results] == [(80, 8)] * 6


def test_rare_segments_and_versions_keep_their_errors(database):
    frame = deliveries(2000).assign(version="usual")
    frame.loc[:2, "city"], frame.loc[10:14, "version"] = "Sète", "rare"
    frame.loc[20:200, "version"], frame.loc[201:300, "version"] = None, ""
    database.load("t", frame)
    default, rare, usual = pushed_down(database, version="version", segments=["city"]).results
    assert (default.current.rows, rare.sampled_ratio, len(rare.current.data.fresh.rows)) == (281, 1, 5)
    assert usual.segments["city"]["Sète"].current.mae == pytest.approx((frame.p - frame.y)[:3].abs().mean())


def test_levels_past_the_limit_are_pooled(database, monkeypatch):
    monkeypatch.setattr(limits, "SEGMENT_LEVELS", 55)
    database.load(
        "t", deliveries(2000).assign(shop=[f"s{n % 300 if n % 2 else n % 80}" for n in range(2000)])
    )
    result = pushed_down(database, segments=["shop"]).result()
    assert len(result.current.totals.segments["shop"].levels) <= 56
    assert result.segments["shop"]["(other)"].current.rows > 500


def test_versions_past_the_limit_are_pooled_as_in_memory(database):
    database.load("t", deliveries())
    evaluation = pushed_down(database, version="id")
    assert (len(evaluation.results), evaluation.result().version) == (31, "(other)")
