"""Each config of docs/recipes.md, as it is printed, against a table of its shape."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from advice.shops import claims, demand
from advice.tables import advice, mae, orders
from source.databases import only
from support.command import once

AT = pd.Timestamp("2026-09-21")
DAY = pd.Timedelta("1D")
PAGE = (Path(__file__).parents[2] / "docs/recipes.md").read_text()
RECIPES = {
    section.partition("\n")[0]: found[1]
    for section in PAGE.split("\n## ")
    if (found := re.search(r"```yaml\n(.*?)```", section, re.DOTALL))
}
SHAPES = {}


def shape(title):
    """The function fills the database, and returns the metrics to expect as (name, labels, value)."""
    return lambda function: SHAPES.setdefault(title, function)


def deliveries(**options):
    return orders(AT, per_day=150, **options).rename(columns={"prediction": "eta", "actual": "took"})


def day_before(rows, end):
    return rows[(rows.created_at >= end - DAY) & (rows.created_at < end)]


def day_mae(rows, end=AT, prediction="eta", **labels):
    return "mae", {"window": "24h", **labels}, mae(day_before(rows, end), prediction, "took")


@shape("Labels in place")
def _(database, directory):
    rows = deliveries(delay="2h")
    database.load("orders", rows, index="created_at")
    return [day_mae(rows, AT - pd.Timedelta("2h"))]


@shape("Labels in another table")
def _(database, directory):
    rows = deliveries()
    labels = rows[["order_id", "took"]].assign(labelled_at=rows.created_at)
    mistaken = labels.tail(50).assign(took=999.0, labelled_at=AT - 2 * DAY)
    database.load("orders", rows.drop(columns="took"), index="created_at")
    database.load("outcomes", pd.concat([labels, mistaken]), index="order_id")
    return [day_mae(rows)]


@shape("Late labels")
def _(database, directory):
    rows = deliveries(delay="3D")
    database.load("orders", rows, index="created_at")
    return [day_mae(rows, AT - 3 * DAY), ("drift_detected", {"column": "distance_km"}, 0)]


@shape("Labels that take weeks")
def _(database, directory):
    rows, labels = claims(AT, days=50, per_day=100)
    database.load("claims", rows, index="claim_id")
    database.execute("CREATE INDEX by_time ON claims (created_at)")
    database.load("settlements", labels, index="claim_id")
    database.execute("CREATE INDEX by_settlement ON settlements (settled_at)")
    settled = rows.merge(labels[labels.settled_at >= AT - DAY])
    return [("mae", {}, mae(settled, "prediction", "paid"))]


@shape("Forecasts")
def _(database, directory):
    rows, sales = demand(AT - DAY, series=12)
    database.load("forecasts", rows, index="run_at")
    database.execute("CREATE INDEX by_target ON forecasts (target_date)")
    database.load("sales", sales)
    database.execute("CREATE INDEX by_day ON sales (sku, sale_date)")
    week = rows[rows.target_date.between(AT - 8 * DAY, AT - 2 * DAY)]
    week = week.merge(sales.rename(columns={"sale_date": "target_date"}), how="left").fillna({"sold": 0})
    by_horizon = [
        ("segment_mae", {"segment": str(horizon)}, mae(part, "forecast", "sold"))
        for horizon, part in week.groupby("horizon")
    ]
    return [("label_coverage_ratio", {}, 1), *by_horizon]


@shape("Weekly versions, a canary and a promise")
def _(database, directory):
    rows = deliveries()
    rows["model_version"] = np.where(rows.order_id % 4, "v1", "v2")
    database.load("orders", rows, index="created_at")
    kept = (day := day_before(rows, AT)).took - day.eta <= 10
    return [
        day_mae(rows, model_version="(all)"),
        ("tolerance_ratio", {"model_version": "(all)"}, kept.mean()),
    ]


@shape("A/B test")
def _(database, directory):
    rows = deliveries()
    rows["model_version"] = np.where(rows.order_id % 2, "v2", "v1")
    rows.loc[rows.model_version == "v2", "eta"] += 8
    database.load("orders", rows, index="created_at")
    degraded = ("quality_degraded", {"model_version": "v2"}, 1)
    return [degraded, *(day_mae(part, model_version=name) for name, part in rows.groupby("model_version"))]


@shape("Shadow model")
def _(database, directory):
    rows = deliveries().eval("shadow_eta = (eta + took) / 2")
    database.load("orders", rows, index="created_at")
    return [day_mae(rows, prediction="shadow_eta"), ("reference_mae", *day_mae(rows)[1:])]


@shape("No labels")
def _(database, directory):
    rows = deliveries().drop(columns="took")
    rows.loc[rows.created_at >= AT - DAY, "distance_km"] += 5
    database.load("orders", rows, index="created_at")
    return [("drift_detected", {"column": "distance_km"}, 1), ("drift_detected", {"column": "city"}, 0)]


@shape("Features in JSON")
def _(database, directory):
    rows = deliveries()
    documents = [{"distance_km": row.distance_km, "address": {"city": row.city}} for row in rows.itertuples()]
    table = rows[["created_at", "eta", "took"]].assign(request=list(map(json.dumps, documents)))
    columns = {"created_at": "instant", "eta": "double", "took": "double", "request": "json"}
    database.create("orders", columns, table.itertuples(index=False), index="created_at")
    lyon = day_mae(rows[rows.city == "Lyon"], segment="Lyon")
    return [("segment_mae", *lyon[1:]), ("missing_ratio", {"column": "request.distance_km"}, 0)]


@shape("A serving log of arrays")
def _(database, directory):
    rows = deliveries()
    rows["created_at"] = rows.created_at.dt.floor("h")
    calls = [
        (
            time,
            json.dumps({"dataframe_records": call[["order_id", "city"]].to_dict("records")}),
            json.dumps({"predictions": call.eta.tolist()}),
        )
        for time, call in rows.groupby("created_at")
    ]
    columns = {"created_at": "instant", "request": "json", "response": "json"}
    database.create("serving_log", columns, calls, index="created_at")
    database.load("outcomes", rows[["order_id", "took"]], index="order_id")
    return [day_mae(rows), ("segment_mae", *day_mae(rows[rows.city == "Lyon"], segment="Lyon")[1:])]


@shape("A held-out file as the reference")
def _(database, directory):
    rows, held_out = deliveries(days=1), deliveries(seed=1)
    database.load("orders", rows, index="created_at")
    held_out.to_csv(directory / "held_out.csv")
    return [day_mae(rows), ("reference_mae", {}, mae(held_out, "eta", "took"))]


@shape("Parquet files")
def _(database, directory):
    rows = deliveries()
    (directory / "orders").mkdir()
    for day, part in rows.groupby(rows.created_at.dt.date):
        part.to_parquet(directory / f"orders/{day}.parquet")
    return [day_mae(rows), ("quality_threshold", {}, 6)]


@only("postgresql")
@pytest.mark.parametrize("title", RECIPES)
def test_recipe(title, database, tmp_path, monkeypatch):
    expected = SHAPES[title](database, tmp_path)
    monkeypatch.setenv("DATABASE_URL", database.url)
    config = tmp_path / "config.yml"
    config.write_text(RECIPES[title])
    metrics = once(config, AT.isoformat())
    for name, labels, value in expected:
        assert metrics(name, **labels) == pytest.approx(value, rel=1e-9)
    assert advice(config, "--at", AT.isoformat()) == []


def test_every_shape_has_a_recipe():
    assert list(RECIPES) == list(SHAPES)
