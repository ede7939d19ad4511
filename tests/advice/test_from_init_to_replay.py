"""Whole jobs with the config that `init` writes: it sees a healthy table, and then a fault begins."""

import json

import numpy as np
import pandas as pd

from advice.shops import DAY, HOUR, claims, demand, load
from advice.tables import Drafted, advice, orders
from source.databases import only
from support.command import cli

ONSET = pd.Timestamp("2026-06-01")
pytestmark = only("duckdb")


def replayed(config, days, step):
    """The alerts up to so many days from the onset: each one's first episode, with its `day`."""
    period = "--from", (ONSET - 18 * HOUR).isoformat(), "--to", (ONSET + days * DAY).isoformat()
    outcome = cli("replay", "-c", config.path, *period, "--step", step, "--format", "json")
    assert outcome.status == 0, outcome.stderr
    episodes = json.loads(outcome.stdout)["episodes"]
    by_name = {
        one["alert"].removeprefix("Regression"): one
        | {"day": (pd.Timestamp(one["start"]).tz_localize(None) - ONSET) / DAY}
        for one in episodes
    }
    assert len(by_name) == len(episodes), "an alert notified twice"
    return by_name


def test_nightly_forecasts_of_500_series_with_sparse_sales(database, tmp_path):
    healthy, sales = demand(ONSET + 17 * DAY, days=66)
    later = healthy.run_at > ONSET
    load(database, forecasts=healthy[~later], sales=sales[sales.sale_date < ONSET - DAY])
    config = Drafted(tmp_path, database.url, "forecasts", "--labels", "sales")

    def alerts(forecasts, days, step="1d"):
        load(database, forecasts=forecasts, sales=sales)
        return replayed(config, days, step)

    def scaled(factor, rows=later):
        return healthy.assign(forecast=healthy.forecast * np.where(rows, factor, 1))

    assert alerts(healthy, 16, "2d") == {}
    doubled = alerts(scaled(2), 8)
    assert 0 < doubled["TargetDrift"]["day"] < 2 and doubled["QualityDegraded"]["day"] < 8
    assert 0 < alerts(scaled(0.7), 2)["TargetDrift"]["day"] < 2
    # It sells about five a day, and is not among the first 50 in the alphabet.
    sizes = healthy.groupby("sku").forecast.mean()[50:]
    series = (sizes - 5).abs().idxmin()
    [tripled] = alerts(scaled(3, later & (healthy.sku == series)), 16, "2d").values()
    assert tripled["alert"] == "RegressionSegmentDegraded" and series in tripled["peak"]["description"]
    assert list(alerts(healthy[~later], 3)) == ["PredictionsStopped"]


def test_weekly_versions_with_a_canary_and_an_on_time_promise(database, tmp_path):
    healthy = orders(ONSET + 15 * DAY, days=57, per_day=4_000)
    random, age = np.random.default_rng(1), (healthy.created_at - ONSET) / DAY
    # Each week's version takes a tenth of the orders for two days, and then all. None predicts quite alike.
    week = (age + 2 * (canary := random.random(len(age)) < 0.1)) // 7 + 7
    healthy["model_version"] = "w" + week.astype(int).astype(str)
    healthy["prediction"] += 0.3 * (-1) ** week
    load(database, orders=healthy[age < 0])
    config = Drafted(tmp_path, database.url, "orders")
    promise = "    tolerances: {not_late: {under: 8}}\n    thresholds: {not_late: 95%}\n"
    config.path.write_text(config.text + promise)

    def alerts(prediction, days):
        load(database, orders=healthy.assign(prediction=prediction))
        return replayed(config, days, "6h")

    assert alerts(healthy.prediction, 14) == {}
    error = healthy.prediction - healthy.actual
    worse = alerts(healthy.prediction + 0.15 * error * (canary & (week == 8)), 7)["ChallengerWorse"]
    assert worse["labels"]["model_version"] == "w8" and 5 < worse["day"] < 7
    # One order in twelve comes late for two days, which leaves the MAE within its limit.
    late = age.between(1, 3) & (random.random(len(age)) < 1 / 12)
    page = alerts(healthy.prediction - 9 * late, 5)["QualityDegraded"]
    assert 1 < page["day"] < 2.5 and page["end"] and "not_late" in page["peak"]["description"]


def test_labels_that_take_1_to_28_days(database, tmp_path):
    healthy, labels = claims(ONSET + 21 * DAY, days=110)
    later = healthy.created_at > ONSET
    load(database, claims=healthy[~later], settlements=labels[labels.settled_at < ONSET])
    config = Drafted(tmp_path, database.url, "claims", "--labels", "settlements")
    assert config.model.quality_timestamp == "labels.settled_at" and not advice(config.path, "--at", ONSET)

    load(database, claims=healthy, settlements=labels)
    assert replayed(config, 20, "12h") == {}
    # Claims begin to cost half as much again, which only their labels can show.
    dearer = labels.assign(paid=labels.paid * np.where(later[labels.index], 1.5, 1))
    load(database, settlements=dearer)
    assert 1 < replayed(config, 20, "12h")["QualityDegraded"]["day"] < 10
