"""What `init` makes of each column, and what it asks."""

import json
import uuid

import numpy as np
import pytest

from advice.tables import SQLITE, Drafted, forecasts, mae, orders
from source.databases import only
from source.models import ago
from support.command import cli, once

END = "2026-09-21"
ODD = ["order", "Model Size", "größe", "null", "a: b", "#1", "[x]", "it's", "${HOME}", "1.10", "a, b", "50%"]


def test_features_are_sorted_by_kind(database, tmp_path):
    rows, rng = orders(END, days=3), np.random.default_rng(0)
    size = len(rows)
    rows = rows.rename(columns={"order_id": "request_id", "prediction": "predicted_price", "actual": "price"})
    rows = rows.assign(
        modelVersion=rng.choice(["1.10", "1.2"], size),
        items=rng.integers(1, 12, size),
        tier=rng.integers(1, 4, size),
        zone=rng.integers(0, 12, size).astype(str),
        express=rng.random(size) < 0.5,
        store_id=rng.integers(100, 130, size),
        customer_id=rng.integers(0, 2000, size),
        token=[str(uuid.UUID(int=n)) for n in range(size)],
        line=np.arange(size),
        note=[f"ring twice at door {n}" for n in range(size)],
        contact=[f"user{n % 30}@example.com" for n in range(size)],
        callback=[f"+3361234560{n % 4}" for n in range(size)],
        last_name=rng.choice(["A", "B"], size),
        updated_at=rows.created_at,
        abs_error=(rows.predicted_price - rows.price).abs(),
        unused=np.nan,
    )
    database.load("t", rows)
    drafted = Drafted(tmp_path, database.url, "t")
    model = drafted.model
    assert (model.prediction, model.actual) == ("predicted_price", "price")
    assert (model.timestamp, model.id, model.version) == ("created_at", ("request_id",), "modelVersion")
    assert model.features.numeric == ("distance_km", "items")
    assert model.features.categorical == ("city", "tier", "zone", "express", "store_id")
    for reason in (
        "(ids, or too many values): customer_id and token",
        "(ids): line",
        "(free text): note",
        "(look personal, and a category's values are published): contact, callback and last_name",
        "(times): updated_at",
        "(known only with the label): abs_error",
        "(empty in the sample): unused",
    ):
        assert f"Left out {reason}" in drafted.comments


def test_json_keys_and_odd_names(database, tmp_path):
    rows = orders(END, days=1)
    documents = [
        {"km": row.distance_km, "to": {"city": row.city}, "tags": [1], "a.b": 1} for row in rows.itertuples()
    ]
    table = rows[["created_at", "prediction", "actual"]].assign(
        payload=["{}", *map(json.dumps, documents[1:])], **dict.fromkeys(ODD, rows.distance_km)
    )
    types = dict.fromkeys(table, "double") | {"created_at": "timestamp", "payload": "json"}
    database.create("My Table", types, table.itertuples(index=False))
    drafted = Drafted(tmp_path, database.url, "My Table")
    assert drafted.model.features.numeric == ("payload.km", *ODD)
    assert drafted.model.features.categorical == ("payload.to.city",)
    missing = once(drafted.path).by("missing_ratio", "column")
    assert (missing["payload.km"], missing["${HOME}"]) == (pytest.approx(1 / 240), 0)


RARE_TYPES = {
    "postgresql": {
        "timestamptz": "infinity", "date": "-infinity", "float8[]": "{1,2}", "bytea": "\\xff00",
        "interval": "1 day", "time": "10:00", "inet": "10.0.0.1", "numeric": "NaN", "money": "3",
        "jsonb": "[1]",
    },
    "mysql": {"datetime": "0000-00-00", "blob": "x", "time": "100:00", "year": "2020", "enum('a')": "a"},
    "duckdb": {
        "timestamp": "infinity", "date": "infinity", "int[]": "[1]", "struct(a int)": "{a: 1}",
        "interval": "1 day", "time": "10:00", "hugeint": "1", "enum('a')": "a", "map(int, int)": "{1=2}",
        "blob": "\\xff",
    },
}  # fmt: skip


@only(*RARE_TYPES)
def test_rare_types_do_no_harm(database, tmp_path):
    rows, rare = orders(END, days=0.5)[["created_at", "prediction", "actual"]], RARE_TYPES[database.family]
    types = {"created_at": "timestamp", "prediction": "decimal(9, 3)", "actual": "real"}
    types |= {f"rare{place}": type for place, type in enumerate(rare)}
    database.create("t", types, [(*row, *rare.values()) for row in rows.itertuples(index=False)])
    drafted = Drafted(tmp_path, database.url, "t")
    assert once(drafted.path)("mae", window="24h") == pytest.approx(mae(rows), abs=1e-3)
    assert all(f"rare{place}" in drafted.text for place in range(len(rare)))


@SQLITE
def test_a_line_break_in_a_name_stays_in_it(database, tmp_path):
    rows = orders(END, days=1)
    database.load("t", rows.assign(**{"a\nb: c": rows.distance_km, "d\nsegments: city": np.nan}))
    model = Drafted(tmp_path, database.url, "t").model
    assert (model.features.numeric, model.segments) == (("distance_km", "a\nb: c"), ())


def test_text_and_epoch_timestamps(database, tmp_path):
    rows = orders(END, days=2, per_day=120)
    times = rows.created_at.dt
    forms = {
        "iso": times.strftime("%Y-%m-%dT%H:%M:%SZ"),
        "european": times.strftime("%d.%m.%Y %H:%M"),
        "epoch": times.as_unit("ms").astype("int64"),
    }
    for name, column in forms.items():
        database.load(name, rows.assign(created_at=column))
        assert once(Drafted(tmp_path, database.url, name).path)("mae") == pytest.approx(mae(rows.tail(120)))


@SQLITE
def test_an_ambiguous_date_is_asked_about(database, tmp_path):
    rows = orders("2026-09-10", days=5)
    database.load("t", rows.assign(created_at=rows.created_at.dt.strftime("%d/%m/%Y")))
    outcome = cli("init", database.url, "t")
    assert (outcome.status, outcome.stdout) == (2, "")
    assert "--timestamp-format '%d/%m/%Y' or --timestamp-format '%m/%d/%Y'" in outcome.stderr
    drafted = Drafted(tmp_path, database.url, "t", "--timestamp-format", "%d/%m/%Y")
    assert once(drafted.path)("mae") == pytest.approx(mae(rows.tail(240)))


@SQLITE
def test_what_names_do_not_tell_is_asked_at_once(database, tmp_path):
    rows = orders(END, days=2).rename(columns={"created_at": "left", "prediction": "eta", "actual": "took"})
    database.load("t", rows.assign(arrived=rows.left).rename(columns={"distance_km": "rain_forecast"}))
    outcome = cli("init", database.url, "t")
    assert (outcome.status, outcome.stdout) == (2, "")
    assert "--timestamp COLUMN, such as 'left' and 'arrived'" in outcome.stderr
    assert "--prediction COLUMN, such as 'eta' and 'rain_forecast'" in outcome.stderr
    assert all(flag in outcome.stderr for flag in ("--actual", "--labels", "--no-labels"))

    known = ["--timestamp", "left", "--prediction", "eta", "--timezone", "Europe/Paris", "--name", "eta"]
    model = Drafted(tmp_path, database.url, "t", *known, "--actual", "took").model
    assert (model.name, model.actual, model.timezone.key) == ("eta", "took", "Europe/Paris")
    assert Drafted(tmp_path, database.url, "t", *known, "--no-labels").model.target is None


@SQLITE
def test_two_tables_are_not_joined_on_their_own_row_numbers(database, tmp_path):
    rows = orders(END, days=2).rename(columns={"order_id": "id"})
    database.load("t", rows.drop(columns="actual"))
    database.load("l", rows[["actual"]].assign(id=rows.id.to_numpy()[::-1], of=rows.id, town=rows.city))
    assert "--id" in cli("init", database.url, "t", "--labels", "l").stderr
    keys = ["--id", "id", "--id", "city", "--labels-key", "of", "--labels-key", "town"]
    drafted = Drafted(tmp_path, database.url, "t", "--labels", "l", *keys)
    assert once(drafted.path)("mae", window="24h") == pytest.approx(mae(rows.tail(240)))


@SQLITE
def test_half_of_a_composite_key_is_not_taken_for_all(database):
    rows = forecasts(END, runs=5).rename(columns={"store": "store_id"})
    database.load("t", rows.drop(columns="sold"))
    database.load("l", rows[["store_id", "target_day", "sold"]].dropna())
    for table, problem in (
        ("t", "several rows for one store_id and target_day"),
        ("SELECT run_at, store_id, forecast FROM t", "'store_id' repeats"),
    ):
        outcome = cli("init", database.url, table, "--labels", "l")
        assert (outcome.status, outcome.stdout) == (2, "")
        assert problem in outcome.stderr


@SQLITE
@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["t", "--actual", "actul"], 2, "--actual: there is no column 'actul'; did you mean 'actual'?"),
        (["t", "--actual", "city"], 2, "--actual: column 'city' does not hold numbers"),
        (["t", "--timezone", "Paris"], 2, "not a time zone"),
        (["t", "--no-labels", "--actual", "actual"], 2, "remove one"),
        (["t", "--labels-key", "order_id"], 2, "need --labels"),
        (["t", "--timestamp", "city"], 1, "not ISO 8601"),
        ([""], 2, "table"),
        (["missing"], 1, "check the table's name"),
        (["SELECT * FROM t WHERE 0"], 1, "no rows"),
        (["SELECT '2100-01-01' AS ts, prediction, actual FROM t"], 1, "no time in the past"),
    ],
)
def test_mistakes_get_one_clear_error(database, arguments, status, message):
    database.load("t", orders(END, days=0.1))
    outcome = cli("init", database.url, *arguments)
    assert (outcome.status, outcome.stdout) == (status, "")
    assert message in outcome.stderr


@SQLITE
@pytest.mark.parametrize("written", ["%Y-%m-%d %H:%M:%S", "%d/%m/%Y %H:%M:%S", "%s"])
def test_one_bad_time_does_not_hide_the_timestamp(database, tmp_path, written):
    rows = [(f"{ago(minutes=minute):{written}}", 2, 1) for minute in range(1, 301)]
    columns = {"created_at": "text", "prediction": "double", "actual": "double"}
    database.create("t", columns, [("0", 2, 1), *rows])
    assert "timestamp: created_at" in Drafted(tmp_path, database.url, "t").path.read_text()
