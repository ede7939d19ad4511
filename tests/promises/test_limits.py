"""Limits on what was promised: when they page, for how long, and what the finding says."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from history.streams import DAY, Stream, found, names
from regression_exporter import evaluate
from regression_exporter.config import Settings
from regression_exporter.data.dataset import Dataset, WindowRows
from regression_exporter.data.rows import Rows
from regression_exporter.errors import ConfigError
from regression_exporter.outputs.alerts import ALERTS
from regression_exporter.stats.evaluate import evaluate_window
from regression_exporter.stats.quality.chance import by_chance
from regression_exporter.stats.reference import PreparedReference
from report.orders import against_reference, orders, strict_json, text_of
from source.models import NOW
from stats.frames import measure

COLUMNS = {"prediction": "p", "actual": "y", "detail": "summary"}
ON_TIME = {"tolerances": {"on_time": {"within": 2}}}
LATE = {"custom_metrics": {"late": lambda actual, prediction: (actual > prediction + 2).mean()}}
RELATIVE = [
    "mae",
    "mape",
    "rmse",
    "mse",
    "wape",
    "nrmse",
    "rmsle",
    "median_absolute_error",
    "p90",
    "p99",
    "on_time",
]


def described(finding):
    return next(alert for alert in ALERTS if alert.kind is finding.kind).description(finding, "all")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"tolerances": {"near": 5}}, "tolerances.near: say which side"),
        ({"tolerances": {"near": {}}}, "give either `within`, or"),
        ({"tolerances": {"near": {"within": 1, "over": 2}}}, "give either `within`, or"),
        ({"tolerances": {"near": {"within": -1}}}, "near.within: must be a size of 0 or more"),
        (
            {"tolerances": {"near": {"under": "5m"}}, "thresholds": {"near": 0.9}},
            r"near.under: must be .*10%$",
        ),
        ({"tolerances": {"p90": {"within": 1}}}, "has the name of a measure"),
        (
            {**ON_TIME, "thresholds": {"ontime": 0.9}},
            "thresholds: unknown key 'ontime'; did you mean 'on_time'",
        ),
        ({**ON_TIME, "thresholds": {"on_time": 90}}, "never above 1; .* such as 90%"),
        ({**ON_TIME, "thresholds": {"on_time": {"relative": 2}}}, "on_time is relative; add a `reference`"),
        ({**LATE, "thresholds": {"late": {"relative": 2}}}, "custom metric, so it takes a number"),
        ({"thresholds": {"skill": 0}}, "add a `baseline` or a `reference`"),
        ({"thresholds": {"mean_error": "5%", "mean_error_ratio": 0.1}}, "remove one of them"),
        ({"weight": "km", "actual": None}, "`weight` needs both"),
        ({"weight": "price"}, "no column 'price'"),
    ],
)
def test_a_mistake_names_its_fix(keys, message):
    with pytest.raises(ConfigError, match=message):
        evaluate(orders(40), **COLUMNS | keys)


def test_a_promise_that_is_exactly_kept_holds():
    rows = {"y": [0.0] * 1000, "p": [2.0] * 999 + [2.5]}
    for floor, degraded in (("99.9%", 0), ("99.91%", 1)):
        assert (
            measure(rows, **COLUMNS, **ON_TIME, thresholds={"on_time": floor})("quality_degraded") == degraded
        )


def test_bias_in_percent_is_of_the_mean_actual():
    rows = {"y": [0, 20] * 20, "p": [0, 17] * 20}
    for limit, degraded in (("14%", 1), ("16%", 0)):
        metrics = measure(rows, **COLUMNS, thresholds={"mean_error": limit})
        assert metrics.by("quality_degraded", "metric") == {"mean_error_ratio": degraded}


def test_a_custom_metric_pages_and_one_named_like_a_measure_leaves_its_limit_alone():
    custom = {"custom_metrics": LATE["custom_metrics"] | {"mae": lambda *_: 99, "p90": lambda *_: 99}}
    evaluation = evaluate(
        rows := orders(lyon=4), **COLUMNS, **custom, thresholds={"late": "20%", "mae": 9, "p90": 9}
    )
    [finding] = evaluation.verdict.findings
    assert (finding.subject, finding.subjects, finding.value) == ("late", 1, (rows.y > rows.p + 2).mean())
    page = text_of(evaluation.to_html(sections="metrics"))
    assert f"late Custom metric {finding.value:.3f} 0.200 Degraded mae Custom metric 99.0 p90" in page


def test_skill_against_the_references_median_takes_a_floor():
    rows = orders()
    for current, degraded in (
        (rows, False),
        (rows.assign(p=rows.p.sample(frac=1, random_state=0).values), True),
    ):
        assert (
            against_reference(current, thresholds={"skill": 0}).result().quality["skill"].degraded is degraded
        )


def demand(random, size, scale=1.0):
    """Errors and weights both grow with the actual."""
    y = random.gamma(4, 5, size)
    p = y * np.exp(scale * random.normal(0, 0.1, size))
    data = Dataset(Rows({"p": p, "y": y, "w": y * random.lognormal(0, 0.5, size)}))
    return WindowRows(data, data)


@pytest.mark.parametrize("weight", [None, "w"])
def test_a_relative_limit_allows_for_chance_on_every_measure(weight):
    """With no rise allowed, a plain comparison would page half of the time."""
    random, limits = np.random.default_rng(0), {key: {"relative": 1} for key in RELATIVE}
    settings = Settings(**COLUMNS, **ON_TIME, weight=weight, thresholds=limits)
    references = {"v": PreparedReference(settings, demand(random, 20_000))}

    def rates(trials, scale):
        results = (
            evaluate_window(settings, "all", {"v": demand(random, 400, scale)}, references)
            for _ in range(trials)
        )
        return pd.DataFrame([{key: one.degraded for key, one in r.quality.items()} for [r] in results]).mean()

    assert rates(300, 1).max() <= 0.04
    assert rates(20, 1.8).min() >= 0.9


@pytest.mark.parametrize("key", ["mae", "rmse", "wape", "nrmse"])
def test_the_allowance_is_the_weighted_measures_own_scatter(key):
    random, settings = np.random.default_rng(1), Settings(**COLUMNS, weight="w")
    reference = PreparedReference(settings, demand(random, 200_000))
    p, y, w = (column.reshape(-1, 1_000) for column in demand(random, 10**6).fresh.rows.numbers.values())
    mae, mse, size = (np.average(values, 1, w) for values in (abs(p - y), (p - y) ** 2, y))
    windows = {"mae": mae, "rmse": mse**0.5, "wape": mae / size, "nrmse": mse**0.5 / size}[key]
    allowance = by_chance(settings.measures[key], reference, 1_000) - reference.summary.errors[key]
    assert allowance == approx(2.33 * windows.std(), rel=0.1)


def test_one_miss_after_a_perfect_reference_is_chance():
    reference = {"y": np.arange(2_000.0), "p": np.arange(2_000.0) + 1}
    for misses, degraded in ((1, 0), (5, 1)):
        rows = {"y": np.arange(200.0), "p": np.arange(200.0) + 1 + 2 * (np.arange(200) < misses)}
        metrics = measure(rows, reference, **COLUMNS, **ON_TIME, thresholds={"on_time": {"relative": 1.5}})
        assert metrics("quality_degraded", metric="on_time") == degraded


def pages(stream, days, **keys):
    episodes = stream.episodes(days * DAY, step=DAY / 4, features=None, segments=None, **keys)
    return [one for one in episodes if one.alert.kind.name == "quality_degraded"]


def test_a_page_on_a_weighted_tolerance_holds_until_the_fault_is_fixed(tmp_path):
    """Only the heavy rows suffer, and their share on time hovers at the floor."""
    stream = Stream(tmp_path, before=3, after=9, per_day=12_000)
    stream.rows["price"] = np.where(stream.rows.city == "Lyon", 9, 1)
    stream.scale_errors(stream.later & (stream.days < 6) & (stream.rows.city == "Lyon"), 1.31)
    keys = {**ON_TIME, "weight": "price", "thresholds": {"mae": None, "on_time": "90%"}}
    [page] = pages(stream, 9, **keys)
    assert 6 * DAY < page.end - NOW < 7.5 * DAY
    assert abs(page.peak.finding.since - NOW) <= timedelta(hours=6)
    assert page.peak.finding.value < 0.9
    assert len(pages(stream, 6, history="0s", **keys)) > 1


@pytest.mark.parametrize("limit", [{"p95": {"relative": 1.3}}, {"late": 0.1}, {"skill": 0.7}])
def test_a_page_that_no_sums_give_is_dated_by_the_mae(tmp_path, limit):
    stream = Stream(tmp_path, before=8)
    stream.scale_errors(stream.later, 2.5)
    page = stream.at(2 * DAY, **LATE, thresholds={"mae": None, **limit}).verdict.findings[0]
    assert (page.finding, page.subject, page.since) == ("quality_degraded", *limit, NOW)


def test_the_history_compares_a_canary_by_its_weighted_errors(tmp_path):
    stream = Stream(tmp_path, before=3, per_day=2_000)
    canary, heavy = stream.later & (stream.random.random(len(stream.days)) < 0.3), stream.rows.city == "Lyon"
    stream.rows["v"], stream.rows["price"] = np.where(canary, "v2", "v1"), np.where(heavy, 20, 1)
    stream.scale_errors(canary, np.where(heavy, 1.5, 0.7))
    plain, weighted = (stream.at(3 * DAY, version="v", weight=name).history.worse for name in (None, "price"))
    assert not plain and weighted["v2"].difference == approx(0.8 * (20 * 0.5 - 3 * 0.3) / 23, rel=0.25)


def test_a_page_says_when_the_baseline_suffered_as_much():
    def side(seed):
        return (rows := orders(seed=seed)).assign(
            naive=rows.p + np.random.default_rng(seed).normal(size=len(rows))
        )

    def page(**columns):
        return evaluate(rows.assign(**columns), side(2), **COLUMNS, baseline="naive").verdict.findings[0]

    rows = side(1)
    holiday, bad_model = page(y=rows.y - 6), page(p=rows.p + 6)
    assert holiday.finding == bad_model.finding == "quality_degraded"
    assert all("baseline suffered as much" in text for text in (holiday.text, described(holiday)))
    assert f"its MAE is {(rows.y - 6 - rows.naive).abs().mean():.2f} against" in holiday.text
    assert "baseline" not in bad_model.text + described(bad_model)


def logged(seed):
    return (rows := orders(seed=seed)).assign(p=np.log(rows.p), v="v1")


@pytest.mark.parametrize("reference", [None, logged(2)], ids=["alone", "as wrong in the reference"])
def test_a_model_that_logs_the_logarithm_is_a_warning(reference):
    rows = logged(1)
    evaluation = evaluate(rows, reference, **COLUMNS, version="v")
    [finding] = evaluation.verdict.findings
    assert (evaluation.verdict.state, finding.finding) == ("warning", "errors_changed")
    assert (finding.value, finding.limit) == approx(
        (((rows.p - rows.y) ** 2).mean() ** 0.5, 1.5 * rows.y.std()), 0.05
    )
    assert "constant" in described(finding) and "version v1" in finding.text
    assert measure(rows, reference, **COLUMNS, version="v")("finding", finding="errors_changed") == 1
    assert not found(evaluate(rows, reference, **COLUMNS, thresholds={"r2": None}))


def test_the_warning_on_a_constant_is_not_for_calm_windows_wild_rows_or_pages():
    rows, reference = orders(), orders(seed=2)
    calm = rows.assign(p=22.0, y=22 + 0.3 * (rows.y - rows.p) + 0.8)
    assert found(evaluate(calm, **COLUMNS)) == ["errors_changed"]
    assert "errors_changed" not in found(evaluate(calm, reference, **COLUMNS))
    assert not found(evaluate(rows.assign(p=rows.p.mask(rows.index == 3, 1e6)), **COLUMNS))
    paged = evaluate(logged(1), reference, **COLUMNS)
    assert "errors_changed" not in found(paged) and "worse than a constant" in paged.to_json()


def test_hiding_a_quantile_does_not_make_one_wild_row_worse_than_a_constant():
    rows = orders(200)
    evaluation = evaluate(rows.assign(p=rows.p.mask(rows.index == 3, 1e6)), **COLUMNS, min_cell_rows=50)
    assert not found(evaluation) and "worse than a constant" not in evaluation.to_json(rows=False)


def test_the_warning_on_a_constant_rests_on_no_rows_that_are_too_few_to_show():
    rows = orders(200).assign(p=lambda rows: 100 * rows.y)
    evaluation = evaluate(rows, orders(40).assign(y=lambda rows: rows.y + 99), **COLUMNS, min_cell_rows=50)
    assert evaluation.result().limit_of_a_constant == approx(1.5 * rows.y.std(ddof=0))
    assert not found(evaluate(rows[:40], **COLUMNS, min_cell_rows=50))


def test_the_warning_on_a_constant_notifies(tmp_path):
    stream = Stream(tmp_path, before=8, per_day=200)
    stream.rows["p"] = np.log(stream.rows.p)
    assert names(stream.episodes(DAY / 4, first=0 * DAY)) == ["errors_changed"]


def test_a_page_without_rows_hides_a_quantile_that_is_next_to_the_largest_error():
    evaluation = evaluate(orders(100), **COLUMNS, **ON_TIME)
    shown = strict_json(evaluation.to_json(rows=False))["regression_exporter"]["current"]
    assert (shown["p90"], shown["p99"]) == (evaluation.result().current.errors.p90, None)
    few = strict_json(evaluate(orders(4), **COLUMNS, **ON_TIME).to_json(rows=False))["regression_exporter"][
        "current"
    ]
    assert (few["median_absolute_error"], few["tolerances"]) == (None, {"on_time": None})
