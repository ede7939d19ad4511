"""Weights, tolerances and quantiles against scikit-learn and NumPy, wherever the sums are made."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics as sk

from pushdown.comparison import deliveries, pushed_down
from regression_exporter import evaluate, limits
from regression_exporter.data.hourly import VERSIONS, sums_of_term
from regression_exporter.data.sums import Errors
from regression_exporter.moments import Moments
from regression_exporter.source.history import SumsKeeper
from regression_exporter.source.time_column import TimeColumn
from report.orders import against_reference, orders
from source.databases import only
from source.models import NOW, model
from stats.frames import measure

ODD_NAME = 'it\'s 100% "in" :time'
TOLERANCES = {
    ODD_NAME: {"within": 1},
    "close": {"within": "10%"},
    "not_late": {"under": 1},
    "error": {"under": "5%", "over": 2},
}
KEYS = {"tolerances": TOLERANCES, "baseline": "naive", "segments": ["city"]}
EITHER = pytest.mark.parametrize("weight", [None, "price"])


def sales(hours=1):
    """Whole numbers, so that many errors lie on a bound, with gaps and with weights of every kind."""
    random = np.random.default_rng(1)
    rows = deliveries(hours=hours).round({"p": 0, "y": 0})
    rows["p"], rows["naive"] = rows.p.clip(lower=0), rows.y + random.normal(0, 4, len(rows))
    rows["price"] = random.lognormal(0, 1, len(rows))
    rows.loc[::7, "y"], rows.loc[::11, "p"], rows.loc[::13, "y"], rows.loc[::5, "naive"] = None, None, 0, None
    rows.loc[1::17, "price"], rows.loc[2::19, "price"], rows.loc[3::23, "price"] = None, -1, 0
    rows.loc[4, "price"] = 1e-300
    return rows


def scored(rows, weight):
    rows = rows.dropna(subset=["p", "y"])
    return rows[rows.price >= 0] if weight else rows.assign(price=1.0)


def expected(rows):
    y, p, error, weights = rows.y, rows.p, rows.p - rows.y, {"sample_weight": rows.price}
    nonzero, both = rows[rows.y != 0], rows.dropna(subset="naive")
    own, naive = (sk.mean_absolute_error(both.y, both[c], sample_weight=both.price) for c in ("p", "naive"))

    def mean(values):
        return np.average(values, weights=rows.price)

    return {
        "mae": sk.mean_absolute_error(y, p, **weights),
        "mean_error": mean(error),
        "mape": sk.mean_absolute_percentage_error(nonzero.y, nonzero.p, sample_weight=nonzero.price),
        "rmse": sk.root_mean_squared_error(y, p, **weights),
        "mse": sk.mean_squared_error(y, p, **weights),
        "r2": sk.r2_score(y, p, **weights),
        "rmsle": sk.root_mean_squared_log_error(y, p, **weights),
        "wape": mean(error.abs()) / mean(y.abs()),
        "nrmse": mean(error**2) ** 0.5 / mean(y.abs()),
        "mean_error_ratio": mean(error) / mean(y.abs()),
        "max_error": sk.max_error(y, p),
        "skill": 1 - own / naive,
        ODD_NAME: mean(error.abs() <= 1),
        "close": mean(error.abs() <= 0.1 * y.abs()),
        "not_late": mean(p >= y - 1),
        "error": mean((-error <= 0.05 * y.abs()) & (error <= 2)),
    }


def assert_as_expected(result, rows, weight):
    kept, errors = scored(rows, weight), result.current.errors
    assert {key: errors[key] for key in expected(kept)} == approx(expected(kept), rel=1e-9)
    assert (errors.rows, result.current.counts.invalid) == (len(kept), len(scored(rows, None)) - len(kept))
    for city, own in kept.groupby("city"):
        keys = ["mae", "mean_error", "mape", "rmse", "wape", "skill", *TOLERANCES]
        found, wanted = result.segments["city"][city].current, expected(own)
        assert [found[key] for key in keys] == approx([wanted[key] for key in keys], rel=1e-9)


@EITHER
def test_frames(weight):
    rows = sales()
    assert_as_expected(
        evaluate(rows, prediction="p", actual="y", weight=weight, **KEYS).result(), rows, weight
    )


@EITHER
def test_each_database_in_memory_and_under_pushdown(database, weight):
    database.load("t", rows := sales())
    assert_as_expected(pushed_down(database, weight=weight, **KEYS).result(), rows, weight)


def test_weighted_values_near_a_billion_keep_their_spread_under_pushdown(database):
    rows = sales()
    database.load("t", rows := rows.assign(p=rows.p + 1e9, y=rows.y + 1e9))
    errors = pushed_down(database, weight="price", tolerances=TOLERANCES).result().current.errors
    assert errors.r2 == approx(expected(scored(rows, "price"))["r2"], rel=1e-9)


def assert_hourly_sums_give_the_measures(database):
    database.load("t", rows := sales(hours=3))
    wanted = expected(scored(rows, "price"))
    del wanted["max_error"]
    chosen = model(database, weight="price", history="1d", thresholds=dict.fromkeys(wanted, 0.5), **KEYS)
    (keeper := SumsKeeper(chosen)).fill(NOW)
    sums = keeper.sums.levels[VERSIONS].numbers
    terms = {term for key in wanted for term in chosen.measures[key].terms}
    errors = Errors(
        {
            term: Moments.from_sums(*(sums[one.name].sum() for one in sums_of_term(term, chosen)))
            for term in terms
        }
    )
    assert {key: errors[key] for key in wanted} == approx(wanted, rel=1e-9)


def test_the_hourly_sums_of_each_database(database):
    assert_hourly_sums_give_the_measures(database)


@only("duckdb")
def test_the_hourly_sums_of_the_exporter(database, monkeypatch):
    monkeypatch.setattr(TimeColumn, "parsed_seconds", lambda _: None)
    assert_hourly_sums_give_the_measures(database)


def test_the_database_keeps_the_series_with_most_volume_apart(database, monkeypatch):
    monkeypatch.setattr(limits, "SEGMENT_LEVELS", 55)
    rows = deliveries()
    database.load("t", rows.assign(sku=rows.id % 100, y=rows.id % 100 * 1.0))
    named = pushed_down(database, segments=["sku"]).result().segments["sku"]
    assert list(named) == [*map(str, range(50, 100)), "(other)"]


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(0, 4)), min_size=1, max_size=40))
def test_quantiles_of_the_absolute_error_are_numpys(pairs):
    rows, levels = pd.DataFrame(pairs, columns=["p", "w"]).assign(y=0.5), [0.5, 0.9, 0.95, 0.99]
    sizes = (rows.p - rows.y).abs()

    def found(**keys):
        metrics = measure(rows, prediction="p", actual="y", **keys)
        tail = metrics.by("absolute_error_quantile", "probability")
        return [metrics("median_absolute_error"), tail["0.9"], tail["0.95"], tail["0.99"]]

    assert found() == approx(np.quantile(sizes, levels))
    if rows.w.any():
        assert found(weight="w") == list(np.quantile(sizes, levels, weights=rows.w, method="inverted_cdf"))
    else:
        assert np.isnan(found(weight="w")).all()


def test_whole_weights_act_as_repeated_rows():
    def side(seed, lyon):
        rows = orders(900, seed, lyon)
        return rows.assign(
            w=1 + (rows.km > 4) * 3 + (rows.city == "Lyon"), low=rows.p - 1, high=rows.p + rows.load
        )

    def figures(sides, **keys):
        keys |= {"prediction_interval": {"lower": "low", "upper": "high", "coverage": 0.6}}
        result = evaluate(
            *sides, prediction="p", actual="y", segments=["city"], quantiles={0.8: "high"}, **keys
        ).result()
        [cause], current, lyon = result.causes, result.current, result.segments["city"]["Lyon"]
        return [
            *(cause.share_of_rise, cause.mae, cause.reference_mae),
            *(lyon.mix_effect, lyon.rate_effect, lyon.error_share),
            *(*current.skill, *current.interval[1:], *current.quantiles[0.8]),
        ]

    sides = side(1, 4), side(2, 0)
    assert figures(sides, weight="w") == approx(
        figures([rows.loc[rows.index.repeat(rows.w)] for rows in sides])
    )


@pytest.mark.parametrize("paired", [True, False])
def test_versions_are_compared_by_their_weighted_errors(paired):
    """The challenger is better on most rows, and worse on the few that matter."""
    old = orders(3_000).assign(v="old", w=lambda rows: np.where(rows.load > 0.9, 50, 1))
    new = old.assign(v="new", p=old.y + (old.p - old.y) * np.where(old.w > 1, 2, 0.5))
    old, new = (old, new) if paired else (old[::2], new[1::2])
    keys = {
        "prediction": "p",
        "actual": "y",
        "id": "order",
        "timestamp": "ts",
        "version": "v",
        "champion": "old",
    }
    plain, weighted = (
        evaluate(pd.concat([old, new]), weight=name, **keys).result(version="new").challenge
        for name in (None, "w")
    )
    ours, theirs = (sk.mean_absolute_error(rows.y, rows.p, sample_weight=rows.w) for rows in (new, old))
    assert (plain.verdict, weighted.verdict, weighted.paired) == ("better", "worse", paired)
    assert weighted.difference == approx(ours - theirs, rel=0.01)


def test_error_groups_and_drift_ignore_weights():
    plain, weighted = (against_reference(orders(lyon=2), weight=name).result() for name in (None, "km"))
    assert plain.current.errors.mae != weighted.current.errors.mae
    assert plain.current.groups["over"].mae == weighted.current.groups["over"].mae
    assert plain.drift["y"].score == weighted.drift["y"].score


def test_the_estimate_is_of_the_weighted_mae():
    def side(seed, power):
        rows = orders(4_000, seed)
        return rows.assign(y=rows.p + (rows.y - rows.p) * rows.km, w=rows.km**power)

    keys = {"features": {"numeric": ["km"]}, "weight": "w", "estimate": True}
    result = evaluate(side(1, 2), side(2, 0), prediction="p", actual="y", **keys).result()
    assert result.current.errors.mae > 1.4 * result.reference.errors.mae
    assert result.estimate.lower < result.current.errors.mae < result.estimate.upper


def test_no_weight_at_all_gives_no_verdict():
    interval = {"lower": "km", "upper": "p", "coverage": 0.9}
    keys = {"weight": "load", "thresholds": {"p90": 5}, "prediction_interval": interval, "estimate": True}
    evaluation = against_reference(orders().assign(load=0.0), **keys)
    assert evaluation.result().interval.degraded is None
    assert math.isnan(evaluation.result().current.errors.mae) and evaluation.verdict.state != "good"
    assert evaluation.result().unavailable["quality"] == "undefined_metric"
    assert evaluation.to_html() and evaluation.to_json()
