"""Each usual mistake gets its own advice, and no other."""

import re

import numpy as np
import pandas as pd
import pytest

from advice.tables import SQLITE, advice, now, orders
from support.command import write_config

AT = pd.Timestamp("2026-09-21")
ROWS = orders(AT, per_day=120)
PERIOD = {"start": "2026-09-01", "end": "2026-09-15"}
LABELS = {"id": "order_id", "actual": None, "labels": {"table": "l", "key": "order_id", "actual": "actual"}}


@pytest.fixture
def advised(database, tmp_path):
    """The advice on a healthy config, with the rows and the keys changed."""

    def run(rows=ROWS, at=AT, index="created_at", **keys):
        database.load("t", rows, index=index)
        model = {"name": "m", "table": "t", "timestamp": "created_at", "prediction": "prediction"}
        model |= {"actual": "actual", "windows": ["24h"], "reference": PERIOD, "detail": "summary"}
        model |= {"features": {"numeric": ["distance_km"], "categorical": ["city"]}} | keys
        config = write_config(tmp_path, model, database=database.url)
        return advice(config, *(["--at", at.isoformat()] if at else []))

    return run


def shifted(length):
    return ROWS.assign(created_at=ROWS.created_at + pd.Timedelta(length))


def case(name, expected, **changes):
    return pytest.param(changes, expected, id=name)


MISTAKES = [
    case("late labels", "longer than the window. Unless they have just stopped, set `label_delay: 3d`",
         rows=orders(AT, per_day=120, delay="3D")),
    case("late for the short window", "set `label_delay: 2h`",
         rows=orders(AT, per_day=120, delay="2h"), windows=["1h", "24h"]),
    case("no labels", "Nor has any older row", rows=ROWS.assign(actual=np.nan)),
    case("rare labels", "set `min_label_coverage: 0.4`", reference=None, thresholds={"mae": 5},
         rows=ROWS.assign(actual=ROWS.actual.where(ROWS.order_id % 2 == 0))),
    case("zone behind", "read as UTC: if they are in another zone", rows=shifted("-5h")),
    case("unit", "unit is probably wrong", reference=None, timestamp_format="epoch_ms",
         rows=ROWS.assign(created_at=ROWS.created_at.dt.as_unit("s").astype("int64"))),
    case("old rows", "set `window_end: newest_row`", at=AT + pd.Timedelta("9D")),
    case("missed batches", "over twice `expect_every`", at=AT + pd.Timedelta("9D"), window_end="newest_row"),
    case("before the first row", "No row has a time before", at=AT - pd.Timedelta("99D"), reference=None),
    case("few rows", "holds 5 rows, and a verdict needs 30", windows=["1h"]),
    case("empty reference", "The table's rows run from 2026-09-01",
         reference={"start": "2025-09-01", "end": "2025-10-01"}),
    case("unknown version", "The versions in the window are 'Lille', 'Lyon' and 'Paris'",
         version="city", features=None, reference={"version": "lyon"}),
    case("tiny reference", "holds 5 rows", reference={"start": "2026-09-01", "end": "2026-09-01T01:00"}),
    case("short reference", "14 windows long: 14d", reference={"start": "2026-09-01", "end": "2026-09-08"}),
    case("unlabelled reference", "Use one whose labels have arrived",
         rows=ROWS.assign(actual=ROWS.actual.where(ROWS.created_at > "2026-09-16"))),
    case("overlap", "end by 2026-09-20 00:00", reference={"start": "2026-09-01", "end": "2026-10-01"}),
    case("moving overlap", "Set `offset` to 24h", reference={"offset": "1h", "length": "14d"},
         thresholds={"mae": 5}),
    case("moving", "Add a fixed limit, such as `thresholds: {mae: 4.8}`",
         reference={"offset": "1d", "length": "14d"}),
    case("training rows", "If the model was trained on the reference",
         rows=ROWS.assign(actual=ROWS.actual.where(ROWS.created_at >= PERIOD["end"], ROWS.prediction + 1))),
    case("id as category", "'order_id' looks like an id", features={"categorical": ["order_id"]}),
    case("id as segment", "Remove it from `segments`", segments=["order_id"]),
    case("text as numbers", "List it under `features.categorical`", features={"numeric": ["city"]}),
    case("empty column", "has a value for 'distance_km'", rows=ROWS.assign(distance_km=np.nan)),
    case("shared id", "98% of the rows repeat an id", id="city", min_rows=1, reference=None),
    case("unsortable text", "no index can serve it", timestamp_format="%d/%m/%Y %H:%M",
         rows=ROWS.assign(created_at=ROWS.created_at.dt.strftime("%d/%m/%Y %H:%M"))),
]  # fmt: skip


@SQLITE
@pytest.mark.parametrize(("changes", "expected"), MISTAKES)
def test_mistake(advised, changes, expected):
    [found] = advised(**changes)
    assert expected in found


@SQLITE
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"reference": None},
        {"rows": orders(AT, per_day=120, delay="3D"), "label_delay": "3d"},
        {"rows": ROWS.assign(actual=ROWS.actual.where(ROWS.order_id % 2 == 0))},
        {
            "rows": orders(AT, per_day=120, delay="80h").eval("actual = actual.where(order_id % 2 == 0)"),
            "label_delay": "80h",
            "reference": None,
        },
        # Faults of the model are for alerts, and are no mistake in the config.
        {"rows": ROWS.assign(prediction=ROWS.prediction + 20 * (ROWS.created_at > "2026-09-19"))},
        {"rows": ROWS.assign(city=ROWS.city.where(ROWS.created_at < "2026-09-19", "Nice"))},
    ],
)
def test_a_healthy_config_gets_no_advice(advised, changes):
    assert advised(**changes) == []


@SQLITE
@pytest.mark.parametrize(
    ("ahead", "expected"), [("3h", "name it as `timezone`"), ("7D", "not the time that it is for")]
)
def test_rows_in_the_future(advised, ahead, expected):
    [found] = advised(orders(now() + pd.Timedelta(ahead), days=9), at=None, reference=None)
    assert "in the future" in found
    assert expected in found


@SQLITE
def test_ten_thousand_levels_look_like_an_id(advised):
    rows = orders(AT, days=1, per_day=30_000)
    [found] = advised(rows.assign(city=rows.order_id % 10_000), reference=None)
    assert "'city' looks like an id: it has 10,000 values" in found


@SQLITE
@pytest.mark.parametrize(
    ("held_out", "expected"),
    [
        (ROWS.drop(columns="created_at"), "lacks 'created_at'"),
        (ROWS.assign(city=ROWS.city.str.upper()), "100% of the window's values are not in the reference"),
        (ROWS.assign(actual=ROWS.prediction + 1), "trained on the reference"),
    ],
)
def test_a_reference_file(advised, tmp_path, held_out, expected):
    held_out.to_csv(tmp_path / "held_out.csv")
    [found] = advised(reference={"file": "held_out.csv"}, history="0s")
    assert expected in found


@SQLITE
def test_labels_that_match_no_row(advised, database):
    database.load("l", ROWS.assign(order_id=ROWS.order_id + 10**6), index="order_id")
    [found] = advised(**LABELS)
    assert "`labels.key` holds the same values as `id`" in found


def test_the_advised_indexes_end_the_advice(advised, database, tmp_path):
    database.load("l", ROWS[["order_id", "actual"]])
    found = advised(index=None, **LABELS)
    assert len(found) == (0 if database.family in ("duckdb", "clickhouse") else 2)
    database.execute("SELECT 1", *(text.partition("Add one: ")[2] for text in found))
    assert advice(tmp_path / "config.yml", "--at", AT.isoformat()) == []


@SQLITE
def test_many_series(advised):
    rows = orders(AT, days=1, per_day=3000)
    rows["version"] = rows.order_id % 30
    [found] = advised(
        rows, version="version", windows=["12h", "24h"], reference={"version": "0"}, detail="full"
    )
    assert "series" in found
    assert "`detail: summary`" in found


@SQLITE
def test_advice_names_no_category_that_few_rows_hold(advised, tmp_path):
    held = ROWS[:1680].assign(city=["Alice", "Bob"] * 2 + ["NOWHERE"] * 1676)
    held.to_csv(tmp_path / "held.csv")
    rows = ROWS.assign(city=[f"Carol {row % 60}" for row in range(len(ROWS))])
    found = " ".join(advised(rows, reference={"file": "held.csv"}))
    assert "has 'NOWHERE' where the window has values like 'Aaaaa 9'" in found


def test_rows_scanned_above_max_rows(advised):
    [found] = advised(max_rows=100, reference=None)
    pattern = r"At ([\d,]+) for each refresh, every 1h, it will scan ([\d,]+) rows a day"
    each, daily = (int(number.replace(",", "")) for number in re.search(pattern, found).groups())
    assert (each % 120, daily) == (0, 24 * each)  # whole passes over the window
    assert each > 0
