"""Very many series of forecasts, as segments."""

import numpy as np
import pandas as pd
from pytest import approx

from regression_exporter import evaluate
from report.orders import strict_json, text_of

KEYS = {"prediction": "p", "actual": "y", "segments": ["sku"], "detail": "summary"}


def forecasts(series=2_000):
    random = np.random.default_rng(0)
    sku = np.repeat(np.arange(series), 14)
    level, price = random.lognormal(0, 1, (2, series))[:, sku]
    return pd.DataFrame(
        {"sku": [f"s{n}" for n in sku], "p": level, "y": random.poisson(level), "price": price}
    )


def test_series_that_tie_in_rows_are_named_by_volume_even_with_a_row_missing():
    rows = forecasts()
    rows = rows.drop(rows.y.idxmax())
    for weight, volume in ((None, rows.y), ("price", rows.y * rows.price)):
        *named, rest = evaluate(rows, weight=weight, **KEYS).result().segments["sku"]
        volumes = volume.groupby(rows.sku).sum()
        assert (sorted(volumes[named]), rest) == (sorted(volumes.nlargest(50)), "(other)")


def test_the_worst_series_are_listed_by_their_part_of_the_error_though_not_named():
    rows = forecasts()
    rows.loc[rows.sku == (small := rows.groupby("sku").y.sum().idxmin()), "p"] = 900.0
    errors = ((rows.p - rows.y).abs() * rows.price).groupby(rows.sku).sum()
    parts, evaluation = errors.nlargest(10) / errors.sum(), evaluate(rows, weight="price", **KEYS)
    profile = strict_json(evaluation.to_json(rows=False))["regression_exporter"]
    worst = profile["worst_segments"]["sku"]
    assert small in worst and small not in profile["segments"]["sku"]
    assert (list(worst), [one["error_share"] for one in worst.values()]) == (
        list(parts.index),
        approx(list(parts)),
    )
    listed = text_of(evaluation.to_html(sections="segments")).partition("Most error, by sku")[2].split()
    assert [word for word in listed if word in errors][:10] == list(parts.index)


def test_segments_sort_naturally():
    for names in (["-3", "0.25", "0.5", "2", "10"], ["a", "B", "h2", "h10", "v1.2", "v1.10", None]):
        rows = pd.DataFrame({"sku": np.repeat(names, np.arange(5, 5 + len(names))), "p": 1.0, "y": 2.0})
        assert list(evaluate(rows, **KEYS).result().segments["sku"]) == [
            name or "(missing)" for name in names
        ]


def test_with_many_zeros_the_report_leads_with_wape_and_bias():
    rows = forecasts(20)
    sparse, dense = (
        text_of(evaluate(one, **KEYS).to_html(sections="rows")).partition("Actual is")[0]
        for one in (rows, rows[rows.y > 0])
    )
    error = rows.p - rows.y
    assert f"WAPE {error.abs().sum() / rows.y.sum():.1%} Bias" in sparse and "MAPE" not in sparse
    assert "MAPE" in dense and "WAPE" not in dense


def test_heavy_rows_with_large_errors_do_not_make_healthy_segments_degraded():
    def side(seed, scale=1):
        random, sku = np.random.default_rng(seed), np.repeat(np.arange(50), 400)
        size = random.lognormal(0, 1, len(sku))
        errors = size**0.75 * random.normal(size=len(sku)) * np.where(sku == 7, scale, 1)
        return pd.DataFrame({"sku": sku, "y": 10 * size, "p": 10 * size + errors})

    results = (evaluate(side(seed, 10), side(seed + 99), weight="y", **KEYS).result() for seed in range(10))
    degraded = [name for result in results for name, one in result.segments["sku"].items() if one.degraded]
    assert set(degraded) == {"7"} and len(degraded) >= 7
