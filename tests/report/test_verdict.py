"""What the page says in words."""

import numpy as np
import pandas as pd
import pytest

from regression_exporter import words
from regression_exporter.api import evaluate
from report.orders import KEYS, against_reference, orders, text_of

HEALTHY = orders()


def largest(actual, prediction):
    return float(np.max(actual))


@pytest.mark.parametrize(
    ("rows", "keys", "state", "sentence"),
    [
        (HEALTHY, {}, "good", "Quality is within its limits"),
        (orders(lyon=8), {}, "bad", "of the rise in MAE comes from city = Lyon."),
        (HEALTHY, {"thresholds": {"r2": 0.999}}, "bad", "below its floor of 0.999"),
        (
            HEALTHY.assign(load=HEALTHY.load**3),
            {},
            "warning",
            "Quality holds overall, but 1 feature has drifted",
        ),
        (HEALTHY.assign(km=HEALTHY.km.where(HEALTHY.load < 0.5)), {}, "warning", "values have jumped"),
        (
            HEALTHY.assign(y=HEALTHY.y.where(HEALTHY.index < 120)),
            {},
            "unknown",
            "Only 20% of the rows have a label",
        ),
        (
            orders(7),
            {},
            "unknown",
            "The window has 7 rows with a prediction and a label; a verdict needs 30",
        ),
        (orders(0), {}, "unknown", "The window has 0 rows"),
        (HEALTHY, {"thresholds": {"mae": None}}, "unknown", "The config sets no limit."),
        (HEALTHY, {"actual": None}, "good", "Quality is not measured, because the config names no labels."),
        (orders(7), {"actual": None}, "unknown", "No verdict on drift"),
    ],
)
def test_the_page_opens_with_the_verdict_or_why_there_is_none(rows, keys, state, sentence):
    evaluation = against_reference(rows, **keys)
    assert evaluation.verdict.state == state
    assert sentence in text_of(evaluation.to_html(sections=[]))


@pytest.mark.parametrize(
    ("reference", "sentence"),
    [(None, "nothing to judge it by"), (orders(0), "no usable rows"), (orders(9), "fewer than the 30")],
)
def test_a_missing_reference_is_never_green(reference, sentence):
    verdict = evaluate(HEALTHY, reference, **KEYS).verdict
    assert verdict.state == "unknown"
    assert sentence in verdict.detail


def test_comparisons_and_custom_metrics_show_the_result_s_numbers():
    def forecasts(rows):
        return rows.assign(low=rows.p - 1, high=rows.p + 1)

    shadow = pd.concat([HEALTHY.assign(model="old"), HEALTHY.assign(model="new", p=HEALTHY.p + 3)])
    keys = {"version": "model", "champion": "old", "estimate": True, "custom_metrics": {"largest": largest}}
    keys |= {
        "prediction_interval": {"lower": "low", "upper": "high", "coverage": 0.9},
        "quantiles": {0.9: "high"},
    }
    evaluation = evaluate(forecasts(shadow), forecasts(orders(1_500, seed=0)), **KEYS | keys)
    text = text_of(evaluation.to_html(version="new", sections="short"))
    error = HEALTHY.p - HEALTHY.y
    assert f"new against the champion, old +{(error + 3).abs().mean() - error.abs().mean():.2f} Worse" in text
    assert f"before labels arrive {evaluation.result(version='new').estimate.mae:.3f}" in text
    assert "Track record" in text and "cannot see a changed relation" in text
    assert f"predicted interval {((error + 3).abs() <= 1).mean():.1%} Degraded" in text
    assert f"largest Custom metric {HEALTHY.y.max():.1f}" in text
    assert "Pinball loss" in text and "Skill against" in text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (words.number(1234567.8), "1,234,568"),
        (words.number(0.012345), "0.0123"),
        (words.number(float("inf")), words.UNDEFINED),
        (words.percent(0.0001), "<0.1%"),
        (words.percent(0.999, 0), ">99%"),
        (words.percent(1.0), "100%"),
        (words.percent(-0.0001), "0.0%"),
        (words.change(1, 0), ""),
        (words.shape("Émile 01/02"), "'Aaaaa 99/99'"),
        (words.listed(list("abcde")), "a, b, c and 2 more"),
    ],
)
def test_rounding_never_hides_a_remainder(text, expected):
    assert text == expected
