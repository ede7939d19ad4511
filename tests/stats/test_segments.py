from math import isnan

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from regression_exporter import evaluate
from stats.frames import measure

N = None


def segmented(current, reference=None, **keys):
    return measure(current, reference, prediction="p", actual="y", segments=["city"], **keys)


def cities(seed, **scales):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"city": np.repeat(list(scales), 400), "p": 100.0})
    return frame.assign(y=100 + frame.city.map(scales) * rng.normal(size=len(frame)))


def test_null_is_a_segment_and_an_unlabelled_one_has_no_mae():
    rows = {"city": ["a", "a", N, N, "b"], "y": [10, 10, 10, 10, N], "p": [11, 13, 14, 16, 10]}
    metrics = segmented(rows, min_cell_rows=1)
    assert metrics("mae") == 3.5
    assert metrics.by("segment_mae", "segment") == approx({"a": 2, "(missing)": 5, "b": np.nan}, nan_ok=True)
    assert metrics.by("segment_rows", "segment") == {"a": 2, "(missing)": 2, "b": 1}


def test_odd_values_stay_distinct_text():
    odd = [
        'say "hi"',
        "a\nb",
        "<script>",
        "back\\slash",
        "",
        "(other)",
        "\\(other)",
        "(missing)",
        N,
        "x" * 999,
        "x" * 998,
    ]
    rows = {"city": [*odd * 2, "rare"], "y": 1.0, "p": 2.0}
    found = segmented(rows, min_cell_rows=2).by("segment_rows", "segment")
    assert sorted(found.values()) == [1] + [2] * len(odd)
    assert {'say "hi"', "a\nb", "<script>", "back\\slash", "(empty)", "(missing)"} <= found.keys()
    assert found["(other)"] == 1
    assert max(map(len, found)) == 200


def test_the_fifty_largest_are_named_on_both_sides_and_counts_add_up():
    def side(sizes):
        return {"city": np.repeat([f"c{i:02}" for i in range(70)], sizes), "y": 1.0, "p": 2.0}

    metrics = segmented(side(np.arange(70) + 5), side(np.arange(70, 0, -1) + 5))
    now, before = metrics.by("segment_rows", "segment"), metrics.by("reference_segment_rows", "segment")
    assert now.keys() == before.keys() == {*(f"c{i}" for i in range(20, 70)), "(other)"}
    assert (sum(now.values()), sum(before.values())) == (metrics("rows"), metrics("reference_rows"))


rows = st.lists(
    st.tuples(st.sampled_from(["a", "b", "c", "d", N]), st.integers(0, 9), st.integers(0, 9)), min_size=1
)


@given(rows, rows, st.integers(1, 4))
def test_errors_match_a_group_by_and_effects_add_up_to_the_change(now, before, min_cell_rows):
    now, before = (pd.DataFrame(side, columns=["city", "y", "p"]) for side in (now, before))
    metrics = segmented(now, before, min_cell_rows=min_cell_rows)
    city = now.city.astype(object).fillna("(missing)")
    city = city.where(city.map(city.value_counts()) >= min_cell_rows, "(other)")
    for name, group in now.assign(e=now.p - now.y).groupby(city):
        if len(group) < min_cell_rows:  # the rest, pooled
            assert isnan(metrics("segment_mean_error", segment=name))
            continue
        assert metrics("segment_mean_error", segment=name) == approx(group.e.mean())
        assert metrics("segment_rmse", segment=name) == approx((group.e**2).mean() ** 0.5)
        assert metrics("segment_mape_ratio", segment=name) == approx(
            (group.e.abs() / group.y)[group.y != 0].mean(), nan_ok=True
        )
    keys = {"prediction": "p", "actual": "y", "segments": ["city"], "min_cell_rows": min_cell_rows}
    segments = evaluate(now, before, **keys).result().segments["city"].values()
    effects = [segment.mix_effect + segment.rate_effect for segment in segments]
    assert sum(effects) == approx(metrics("mae") - metrics("reference_mae"), abs=1e-9)


def test_one_segment_degrades_while_the_whole_looks_fine():
    metrics = segmented(cities(1, a=1.6, b=5, c=5), cities(2, a=1, b=5, c=5))
    assert metrics("quality_degraded") == 0
    assert metrics.by("segment_quality_degraded", "segment") == {"a": 1, "b": 0, "c": 0}


def test_a_segment_that_was_always_above_a_fixed_limit_has_not_degraded():
    now, limit = cities(1, a=4, b=5, c=1), {"mae": 2}
    assert segmented(now, cities(2, a=1, b=5, c=1), thresholds=limit).by(
        "segment_quality_degraded", "segment"
    ) == {"a": 1, "b": 0, "c": 0}
    assert segmented(now, thresholds=limit).by("segment_quality_degraded", "segment") == {
        "a": 1,
        "b": 1,
        "c": 0,
    }


def test_a_segment_whose_labels_lag_gets_no_clean_verdict():
    scales = dict.fromkeys("abcdefgh", 1)
    now = cities(1, **scales)
    now.loc[50:399, "y"] = np.nan
    verdicts = segmented(now, cities(2, **scales)).by("segment_quality_degraded", "segment")
    assert isnan(verdicts["a"])
    assert verdicts["b"] == 0


def test_every_segment_is_judged_and_the_ten_worst_take_names_from_the_smallest():
    def side(seed, broken):
        sizes = np.arange(200, 80, -1)
        city = np.repeat(np.arange(120), sizes)
        scale = np.where(broken & (city >= 105), city / 10, 1)
        return {"city": city, "p": 0.0, "y": scale * np.random.default_rng(seed).normal(size=len(city))}

    metrics = segmented(side(1, True), side(2, False))
    verdicts = metrics.by("segment_quality_degraded", "segment")
    named = [int(name) for name in verdicts if name != "(other)"]
    assert metrics("degraded_segments", segment_column="city") == 15
    assert (len(named), named[:40]) == (50, list(range(40)))
    assert [verdicts[str(city)] for city in named[40:]] == [1] * 10


def test_a_new_segment_is_judged_against_the_whole_reference():
    verdicts = segmented(cities(1, a=1, fine=1, bad=3), cities(2, a=1)).by(
        "segment_quality_degraded", "segment"
    )
    assert verdicts == {"a": 0, "fine": 0, "bad": 1}


def test_a_segment_of_few_scored_rows_publishes_its_counts_and_no_measure():
    rows = cities(1, a=1, b=1)
    rows.loc[401:, "y"] = np.nan
    metrics = segmented(rows, rows)
    shown = {
        name for name in metrics.samples for s in metrics.matching(name, segment="b") if not isnan(s.value)
    }
    assert shown == {
        f"{side}segment_{count}" for side in ("", "reference_") for count in ("rows", "scored_rows")
    }
