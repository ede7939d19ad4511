"""Which rows and sections a page holds."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regression_exporter.api import evaluate
from regression_exporter.data.dataset import Dataset, WindowRows
from regression_exporter.errors import ConfigError
from regression_exporter.stats.evaluate import evaluate_window
from regression_exporter.stats.plots.lines import line
from report.orders import KEYS, against_reference, data_of, leaves, orders, sections_of, strict_json, text_of


@pytest.mark.parametrize("size", [1, 4, 40, 3_000])
def test_without_rows_no_row_id_or_rare_category_is_in_the_page_or_the_profile(size):
    rows = orders(size)
    rows.loc[0, ["city", "y"]] = "Rarest-village", 987.654321
    evaluation = evaluate(rows, orders(size, seed=0), **KEYS)
    secrets = np.concatenate([rows.p, rows.y, rows.km, rows.load, rows.p - rows.y, (rows.p - rows.y).abs()])

    def leaked(**options):
        html, profile = evaluation.to_html(**options), evaluation.to_json(**options)
        numbers = [
            value for _, value in leaves([data_of(html), strict_json(profile)]) if isinstance(value, float)
        ]
        worst = f"{abs(rows.p[0] - rows.y[0]):.0f}"
        return {
            "id": "order-1-" in html + profile,
            "category": "Rarest" in html + profile,
            "value": bool(np.isin(np.round(secrets, 9), np.round(numbers, 9)).any()),
            "largest error": worst in text_of(html),
        }

    assert all(leaked().values())
    assert not any(leaked(rows=False).values()), leaked(rows=False)


def test_without_rows_a_rare_segment_is_refused_like_an_absent_one():
    evaluation = against_reference(orders().replace({"city": {"Lille": None}}).pipe(with_rare_city))
    assert "only city = Nice" in text_of(evaluation.to_html(segment=("city", "Nice"), sections=[]))
    assert "only city = (missing)" in text_of(evaluation.to_html(segment=("city", "(missing)"), sections=[]))
    for value in ("Nice", "Nicee"):
        with pytest.raises(
            ConfigError, match=f"no segment '{value}' of 'city'; choose from .missing., Lyon, Paris$"
        ):
            evaluation.to_json(segment=("city", value), rows=False)


def with_rare_city(rows):
    return rows.assign(city=rows.city.mask(rows.index < 2, "Nice"))


def test_a_segment_is_evaluated_like_its_own_rows_on_both_sides():
    current, reference = orders(lyon=8), orders(seed=0)
    part = evaluate(current, reference, **KEYS).to_json(segment=("city", "Lyon"))
    alone = evaluate(current[current.city == "Lyon"], reference[reference.city == "Lyon"], **KEYS).to_json()
    for section in ("regression_performance", "num_target_drift", "data_drift"):
        assert strict_json(part)[section]["data"] == strict_json(alone)[section]["data"]


def test_the_short_version_is_small_and_holds_no_rows():
    evaluation = against_reference(orders(lyon=8))
    html = evaluation.to_html(sections="short")
    assert sections_of(html)[1:-1] == ["causes", "segments", "metrics", "comparisons", "feature-drift"]
    assert len(html) < 100_000 and "order-1-" not in html
    with pytest.raises(ConfigError, match="no section 'scater'; did you mean 'scatter'"):
        evaluation.to_html(sections=["scater"])


def test_a_batch_with_one_timestamp_is_drawn_by_row():
    data = data_of(evaluate(orders(50).assign(ts="2026-03-01"), **KEYS).to_html(sections="time"))
    assert data["timed"] == {"current": False}
    assert data["time"]["current"]["error"]["x"] == list(range(50))


def test_a_million_rows_are_thinned_to_under_10_mb_with_the_extremes_kept():
    def frame(size, seed):
        random = np.random.default_rng(seed)
        columns = {f"x{number}": random.random(size) for number in range(20)}
        return pd.DataFrame(
            columns | {"p": random.normal(size=size), "y": random.normal(size=size)}, copy=False
        )

    rows, features = frame(1_000_000, 1), {"numeric": [f"x{number}" for number in range(20)]}
    html = evaluate(rows, frame(100_000, 0), prediction="p", actual="y", features=features).to_html()
    assert len(html.encode()) < 10e6
    assert "of 1,000,000 rows, with the extremes and the 100 worst kept" in text_of(html)
    error, data = rows.p - rows.y, data_of(html)
    extremes = {end for column in (error, rows.p, rows.y) for end in (column.idxmin(), column.idxmax())}
    assert extremes | set(data["worst"]["position"]) <= set(data["points"]["current"]["position"])
    assert data["worst"]["position"] == list(error.abs().nlargest(100).index)


def test_a_database_sample_is_named_and_the_worst_rows_are_the_database_s():
    evaluation = evaluate(orders(1_000), **KEYS)
    whole = evaluation.result().current
    rows, totals = whole.data.fresh.rows, whole.totals
    sample = Dataset(
        rows.take(slice(100)), totals=totals, worst=rows.take(slice(900, 903)), sampled_ratio=0.1
    )
    results = evaluate_window(evaluation.settings, "all", {"default": WindowRows(sample, sample)}, {})
    evaluation = replace(evaluation, results=tuple(results))
    html = evaluation.to_html()
    assert "a sample of 10.0% of its rows" in text_of(html)
    assert sorted(data_of(html)["worst"]["id"]) == ["order-1-900", "order-1-901", "order-1-902"]
    assert "comes from that sample" in text_of(evaluation.to_html(segment=("city", "Lyon")))


ODD = st.sampled_from([0.0, 1.0, -2.5, 1e9 + 0.01, 1e-300, 1e308, -1e308, np.inf, np.nan])


@settings(max_examples=40)
@given(st.lists(st.tuples(ODD, ODD, ODD), max_size=12), st.booleans(), st.booleans())
def test_any_numbers_give_a_page_and_strict_json(values, with_reference, rows):
    frame = orders(len(values)).assign(
        **dict(zip(("p", "y", "km"), np.reshape(values, (-1, 3)).T, strict=True))
    )
    evaluation = evaluate(frame, frame[::2] if with_reference else None, **KEYS, min_rows=2, min_cell_rows=2)
    assert not {"nan", "inf", "None", "nan%"} & set(text_of(evaluation.to_html(rows=rows)).split())
    assert strict_json(evaluation.to_json(rows=rows))["regression_exporter"]["current"]["rows"] == len(values)


@given(st.lists(st.integers(0, 50), max_size=60), st.integers(1, 20), st.integers(1, 6))
def test_a_line_pools_every_row_once_into_points_of_enough_rows(positions, most, fewest):
    x = np.sort(positions).astype(float)
    pooled = line(x, x**2, most, fewest)
    assert len(pooled.x) <= most and (pooled.rows >= fewest).all()
    if len(x) >= fewest:
        assert pooled.rows.sum() == len(x)
        assert pooled.rows @ pooled.mean == pytest.approx((x**2).sum())
