"""The hourly sums on each database, against pandas, and how they are filled and renewed."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from regression_exporter import limits
from regression_exporter.data.hourly import LEVEL, POOLED, VERSIONS
from regression_exporter.data.periods import HOUR, Period
from regression_exporter.source import history
from regression_exporter.source.history import SumsKeeper
from regression_exporter.source.time_column import TimeColumn
from source.databases import only
from source.models import NOW, ago, evaluate, levels, model

KEYS = {
    "id": "id",
    "version": "v",
    "features": {"numeric": ["x"], "categorical": ["kind"]},
    "segments": ["city"],
    "history": "3d",
}


def table(size=3_000, hours=30):
    random = np.random.default_rng(3)
    # Many rows lie exactly on the hour.
    seconds = (
        random.integers(1, hours * 3_600, size)
        // np.resize([1, 1, 3_600], size)
        * np.resize([1, 1, 3_600], size)
    )
    rows = pd.DataFrame(
        {
            "id": np.arange(size),
            "ts": NOW.replace(tzinfo=None) - pd.to_timedelta(seconds, "s"),
            "p": random.normal(30, 5, size),
            "y": random.normal(30, 5, size),
            "x": random.normal(size=size),
            "kind": [f"k{level:02}" for level in random.zipf(1.2, size) % 60],
            "city": random.choice(["Lyon", "lyon", "Nice", None], size),
            "v": random.choice(["v1", "v2"], size),
        }
    )
    for name in ("p", "y", "x"):
        rows.loc[random.random(size) < 0.1, name] = None
    later = rows[:300].assign(
        ts=lambda one: one.ts + pd.to_timedelta(random.integers(1, 3_000, 300), "s"), p=1.0
    )
    return pd.concat([rows, later, rows[300:500].assign(v="shadow")], ignore_index=True)


def expected(rows):
    rows = rows[rows.ts < NOW.replace(tzinfo=None)].assign(hour=lambda one: one.ts.dt.floor("h"))
    rows = rows.sort_values("ts").drop_duplicates(["id", "v", "hour"], keep="last")
    error = rows.p - rows.y
    return rows.assign(error=error, absolute=error.abs(), root=error.abs() ** 0.5)


def filled(database, **keys):
    keeper = SumsKeeper(model(database, **KEYS | keys))
    keeper.fill(NOW)
    return keeper


def frame(rows):
    index = [pd.to_datetime(rows.time, unit="us")]
    index += [[name or "" for name in levels(rows, LEVEL)]] if rows.categories else []
    return pd.DataFrame(rows.numbers, index=index if index[1:] else index[0]).sort_index()


def assert_sums(found, groups):
    assert found.index.tolist() == groups.size().index.tolist()
    assert found.pop("rows").tolist() == groups.size().tolist()
    for name in found:
        column, how = name.split(".")
        how = {"n": "count", "squares": lambda values: (values**2).sum()}.get(how, how)
        np.testing.assert_allclose(found[name], groups[column].agg(how), rtol=1e-9, atol=1e-9, err_msg=name)


def assert_like_pandas(sums, rows):
    rows = expected(rows)
    numbers = frame(sums.numbers)
    assert numbers.pop("requests").tolist() == rows.groupby("hour").id.nunique().tolist()
    assert len(numbers.columns) == 1 + 3 * 5
    assert_sums(numbers, rows.groupby("hour"))
    assert_sums(frame(sums.levels[VERSIONS]), rows.groupby(["hour", "v"]))
    assert_sums(frame(sums.levels["city"]), rows.fillna({"city": ""}).groupby(["hour", "city"]))
    kinds, counts = frame(sums.levels["kind"]).rows, rows.groupby(["hour", "kind"]).size()
    named = kinds.drop(POOLED, level=1)
    assert len(named) < len(counts) and named.tolist() == counts[named.index].tolist()
    for hour, own in counts.groupby("hour"):
        assert sorted(named[hour]) == sorted(own)[-limits.HISTORY_LEVELS :] and kinds[hour].sum() == own.sum()


def test_each_database_sums_as_pandas_does(database):
    database.load("t", rows := table())
    assert_like_pandas(filled(database).sums, rows)


@only("duckdb")
def test_the_exporter_sums_where_the_database_cannot(database, monkeypatch):
    monkeypatch.setattr(TimeColumn, "parsed_seconds", lambda _: None)
    database.load("t", rows := table())
    assert_like_pandas(filled(database).sums, rows)


def local(times, zone):
    return times.dt.tz_localize("UTC").dt.tz_convert(zone)


STORED = {
    "half an hour off": (
        lambda ts: local(ts, "Asia/Kolkata").dt.tz_localize(None),
        {"timezone": "Asia/Kolkata"},
    ),
    "west": (lambda ts: local(ts, "America/St_Johns").dt.tz_localize(None), {"timezone": "America/St_Johns"}),
    "milliseconds": (lambda ts: ts.astype("datetime64[ms]").astype("int64"), {}),
    "text": (lambda ts: ts.dt.strftime("%Y-%m-%dT%H:%M:%S").astype(object), {}),
    "text with an offset": (
        lambda ts: local(ts, "Asia/Kathmandu").map(pd.Timestamp.isoformat),
        {"timezone": "Europe/Paris"},
    ),
    "a pattern": (
        lambda ts: local(ts, "Asia/Kolkata").dt.strftime("%d/%m/%Y %H:%M:%S").astype(object),
        {"timezone": "Asia/Kolkata", "timestamp_format": "%d/%m/%Y %H:%M:%S"},
    ),
}


@pytest.mark.parametrize("form", STORED)
def test_hours_are_of_utc_however_times_are_stored(database, form):
    rows, (stored, keys) = table(), STORED[form]
    database.load("t", rows.assign(ts=stored(rows.ts)))
    assert_like_pandas(filled(database, **keys).sums, rows)


def test_labels_come_through_their_join(database):
    rows = table()[:3_000]
    database.load("t", rows.drop(columns="y"))
    database.load("l", rows[["id", "y"]].dropna(), index="id")
    assert_like_pandas(filled(database, labels={"table": "l", "key": "id", "actual": "y"}).sums, rows)


@only("postgresql")
def test_slices_go_back_in_time_and_add_up_to_the_whole(database, monkeypatch):
    database.load("t", rows := table())
    monkeypatch.setattr(history, "_SLICE_VALUES", 20 * 600)
    keeper, starts, shares = SumsKeeper(model(database, **KEYS)), [], []
    keeper.fill(NOW, progress=lambda share: (shares.append(share), starts.append(keeper.sums.period.start)))
    assert len(starts) > 5 and starts == sorted(starts, reverse=True) and shares[-1] == 1
    assert_like_pandas(keeper.sums, rows)


@only("duckdb")
@pytest.mark.parametrize(("most_rows", "days"), [(24 * 40, 40), (24 * 5, 21), (10**6, 91)])
def test_a_large_table_is_remembered_for_fewer_days(database, monkeypatch, most_rows, days):
    monkeypatch.setattr(limits, "HISTORY_ROWS", most_rows)
    database.create(
        "t",
        {"ts": "timestamp", "p": "double", "y": "double"},
        [(ago(hours=age), 1.0, 2.0) for age in range(1, 3_000)],
    )
    assert evaluate(database).history.period == Period(ago(days=days, hours=NOW.hour), NOW)


@only("postgresql")
def test_late_labels_and_new_rows_reach_the_sums_in_turn(database):
    rows = table(hours=60)[:3_000]
    database.load("t", rows[rows.ts < ago(hours=1).replace(tzinfo=None)].assign(y=np.nan))
    keeper = SumsKeeper(model(database, **KEYS))
    keeper.renew(ago(hours=1), ago(hours=1))
    database.execute("DROP TABLE t")
    database.load("t", rows)

    def labels():
        return keeper.sums.numbers.numbers["y.n"].sum()

    keeper.renew(ago(minutes=56), ago(hours=1))
    assert labels() == 0
    keeper.renew(ago(minutes=55), ago(hours=1))
    assert keeper.sums.numbers.numbers["y.n"][-2:].all() and labels() < rows.y.count() / 3
    for minutes in range(50, -10, -5):
        keeper.renew(ago(minutes=minutes), NOW - HOUR * (minutes > 0))
    assert_like_pandas(keeper.sums, rows)
    keeper.renew(NOW + timedelta(days=2), NOW + timedelta(days=2))
    assert keeper.sums.period.start == ago(days=1, hours=NOW.hour)
