"""`quality_timestamp`, `labels.match` and `labels.missing` on each database, against pandas."""

import math
from datetime import UTC, timedelta

import numpy as np
import pandas as pd
import pytest

from regression_exporter.data.hourly import VERSIONS
from regression_exporter.errors import ConfigError, EvaluationError
from regression_exporter.monitor import Monitor
from regression_exporter.source.history import SumsKeeper
from regression_exporter.source.time_column import TimeColumn
from source.databases import only
from source.models import NOW, contents, evaluate, model

AT = pd.Timestamp(NOW).tz_localize(None)
DAY, HOUR, TODAY = pd.Timedelta("1D"), pd.Timedelta("1h"), AT.floor("D")
BOTH_WAYS = pytest.mark.parametrize("max_rows", [100_000, 7], ids=["loaded", "pushed down"])
SALES = {"table": "l", "actual": "y", "match": {"sku": "item", "due": "sold_on"}, "missing": 0}
FORECASTS = {"quality_timestamp": "due", "labels": SALES, "label_delay": "1d", "windows": ["4d"]}
ARRIVALS = {"table": "l", "actual": "y", "key": "k", "timestamp": "seen"}
LATE = {"quality_timestamp": "labels.seen", "labels": ARRIVALS, "id": "id", "windows": ["4d"]}


def between(times, start, end):
    return (times >= start) & (times < end)


class Forecasts:
    """Nightly runs, 0 to 3 days ahead. One day's sales are missing, and a later run restates the past."""

    keys, clock, delay = FORECASTS, "due", DAY

    def __init__(self, database):
        random, days = np.random.default_rng(0), pd.date_range(end=TODAY, periods=16)
        skus = ["a", "A", "b", "c"]
        index = pd.MultiIndex.from_product([days + 2 * HOUR, skus, range(4)], names=["ts", "sku", "horizon"])
        rows = index.to_frame(index=False).assign(due=lambda one: one.ts.dt.floor("D") + one.horizon * DAY)
        restated = rows[rows.horizon == 0].assign(ts=AT + DAY, horizon=-1)
        self.rows = pd.concat([rows, restated], ignore_index=True)
        self.rows["p"], self.rows["x"] = random.gamma(2, 1, (2, len(self.rows)))
        sales = pd.MultiIndex.from_product([skus, days], names=["item", "sold_on"]).to_frame(index=False)
        sales["y"] = random.poisson(1.2, len(sales))
        self.labels = sales[(sales.y > 0) & (sales.sold_on != TODAY - 3 * DAY)]
        database.load("t", self.rows)
        dated = self.labels.assign(sold_on=self.labels.sold_on.dt.date)
        if database.family == "sqlite":  # where a date's text would not equal a timestamp's
            dated = self.labels
        database.create(
            "l", {"item": "text", "sold_on": "date", "y": "integer"}, dated.itertuples(index=False)
        )

    def joined(self, at=AT, as_known=False):
        rows = self.rows[self.rows.ts < at]
        rows = rows.merge(self.labels, "left", left_on=["sku", "due"], right_on=["item", "sold_on"])
        loaded = rows.groupby("due").y.transform("count") > 0
        return rows.assign(y=rows.y.mask(rows.y.isna() & loaded & (rows.due < at - DAY), 0))


class LateLabels:
    """Labels take up to 6 days. Some are corrected or logged twice, and some are there before their row."""

    keys, clock, delay = LATE, "seen", 0 * DAY

    def __init__(self, database):
        random, size = np.random.default_rng(1), 400
        ages = pd.to_timedelta(random.permutation(17 * 1440)[:size] - 1440, "min")
        self.rows = pd.DataFrame({"id": range(size), "ts": AT - ages, "sku": random.choice(["a", "b"], size)})
        self.rows["p"], self.rows["x"] = random.gamma(2, 1, (2, size))
        chosen = self.rows.sample(500, replace=True, random_state=1)
        lags = pd.to_timedelta(random.integers(-86_400, 6 * 86_400, len(chosen)), "s")
        labels = pd.DataFrame(
            {"k": chosen.id, "seen": chosen.ts + lags, "y": random.gamma(2, 1, len(chosen))}
        )
        self.labels = pd.concat([labels, labels[:40], labels[:9].assign(k=-1)])
        database.load("t", self.rows)
        database.load("l", self.labels)

    def joined(self, at=AT, as_known=False):
        labels = self.labels[self.labels.seen < at] if as_known else self.labels
        latest = labels.sort_values("seen").drop_duplicates("k", keep="last")
        return self.rows[self.rows.ts < at].merge(latest, "left", left_on="id", right_on="k")


SHAPES = pytest.mark.parametrize("shape", [Forecasts, LateLabels])


def assert_like(summary, rows, clock, fresh, quality):
    scored = rows[between(rows[clock], *quality)]
    assert summary.rows == between(rows.ts, *fresh).sum()
    assert (summary.counts.rows, summary.errors.rows) == (len(scored), scored.y.count())
    errors = scored.p - scored.y
    found = summary.errors.mae, summary.errors.mean_error
    assert found == pytest.approx((errors.abs().mean(), errors.mean()), rel=1e-9, nan_ok=True)


def assert_window(evaluation, data, rows):
    at = pd.Timestamp(evaluation.at).tz_localize(None)
    periods = [(end - 4 * DAY, end) for end in (at, at - data.delay)]
    assert_like(evaluation.result().current, rows, data.clock, *periods)


def period(first, last):
    return {"start": (TODAY - first * DAY).isoformat(), "end": (TODAY - last * DAY).isoformat()}


@SHAPES
@BOTH_WAYS
def test_the_window_and_a_fixed_reference(database, shape, max_rows):
    data = shape(database)
    evaluation = evaluate(database, **data.keys, reference=period(14, 7), max_rows=max_rows, history="0s")
    rows, result, then = data.joined(), evaluation.result(), (TODAY - 14 * DAY, TODAY - 7 * DAY)
    assert_window(evaluation, data, rows)
    assert_like(result.reference, rows, data.clock, then, then)
    assert evaluation.cost.pushed_down == (max_rows == 7)
    assert evaluation.freshness.newest_row == rows.ts.max().tz_localize(UTC)
    coverage = evaluation.published.result().current.counts.label_coverage
    assert coverage == 0.75 if shape is Forecasts else math.isnan(coverage)


@only("postgresql")
@SHAPES
@BOTH_WAYS
def test_the_other_kinds_of_reference(database, shape, max_rows):
    data = shape(database)
    rows, keys = data.joined(), data.keys | {"max_rows": max_rows, "history": "0s"}

    def check(rows, fresh, quality, **more):
        assert_like(evaluate(database, **keys | more).result().reference, rows, data.clock, fresh, quality)

    def ending(end, days):
        return (end - days * DAY, end), (end - data.delay - days * DAY, end - data.delay)

    check(rows, *ending(AT - 5 * DAY, 6), reference={"offset": "5d", "length": "6d"})
    check(rows.assign(p=rows.x), *ending(AT, 4), reference={"prediction": "x"})
    check(rows[rows.sku == "b"], *ending(AT, 4), version="sku", reference={"version": "b"})
    start, left = TODAY - 12 * DAY, AT - 4 * DAY
    check(rows, (start, left), (start, left - data.delay), reference=period(12, 1))
    check(rows, *[(start, TODAY - 9 * DAY)] * 2, reference=period(12, 7), ignore=[period(9, 6)])


@only("duckdb")
@BOTH_WAYS
@pytest.mark.parametrize("columns", [["ts", "due", "p", "y"], ["due", "p", "y"], ["p", "y"]], ids=str)
def test_a_held_out_reference_goes_by_each_clock_that_it_has(database, tmp_path, columns, max_rows):
    held = Forecasts(database).joined()[columns].dropna()[:100]
    database.load("held", held)
    held.to_csv(tmp_path / "held.csv")
    for reference in ({"table": "held"}, {"file": str(tmp_path / "held.csv")}):
        keys = FORECASTS | {"max_rows": max_rows, "ignore": [period(14, 13)], "reference": reference}
        found = evaluate(database, **keys).result().reference
        kept = held[held.due != TODAY - 14 * DAY] if "due" in held else held
        assert found.errors.mae == pytest.approx((kept.p - kept.y).abs().mean())
        assert found.rows == (sum(held.ts.dt.floor("D") != TODAY - 14 * DAY) if "ts" in held else len(held))


@only("postgresql", "sqlite")
@SHAPES
@BOTH_WAYS
@pytest.mark.parametrize("as_known", [False, True], ids=["backfill", "replay"])
def test_each_instant_of_the_past_sees_only_earlier_rows(database, shape, max_rows, as_known):
    data, then = shape(database), (TODAY - 14 * DAY, TODAY - 9 * DAY)
    settings = model(database, **data.keys, reference=period(14, 9), max_rows=max_rows, history="0s")
    instants = [NOW + timedelta(hours=hours) for hours in (-50, 0, 23, 25)]
    with Monitor(settings) as monitor:
        for evaluation in monitor.evaluate_each(instants, as_known=as_known):
            rows = data.joined(pd.Timestamp(evaluation.at).tz_localize(None), as_known)
            assert_window(evaluation, data, rows)
            assert_like(evaluation.result().reference, rows, data.clock, then, then)


@SHAPES
def test_a_refresh_equals_a_cold_run(database, shape):
    data = shape(database)
    keys = data.keys | {"reference": period(14, 7), "history": "0s"}
    recent, today = f"'{AT - HOUR}'", f"'{TODAY - 3 * DAY}'"
    changes = {
        Forecasts: [f"INSERT INTO l VALUES ('c', {today}, 4)", "DELETE FROM l WHERE item = 'b'"],
        LateLabels: [
            f"INSERT INTO l SELECT id, {recent}, 9 FROM t WHERE id < 90",
            "DELETE FROM l WHERE y = 9",
        ],
    }[shape]
    changes += ["UPDATE t SET p = 0 WHERE x < 1", f"UPDATE t SET ts = '{AT + DAY}' WHERE x > 3"]
    with Monitor(model(database, **keys), background=lambda work: work()) as monitor:
        before = contents(monitor.evaluate(NOW))
        for change in changes:
            database.execute(change)
            assert before != (before := contents(monitor.evaluate(NOW)))
            assert before == contents(evaluate(database, **keys)), change


@BOTH_WAYS
def test_of_an_ids_rows_the_one_that_was_made_last_stays(database, max_rows):
    data = Forecasts(database)
    found = (
        evaluate(database, **FORECASTS, id=["sku", "due"], max_rows=max_rows, history="0s").result().current
    )
    rows = data.joined().query("horizon == 0")
    rows = rows[between(rows.due, AT - 5 * DAY, AT - DAY)]
    assert (found.counts.duplicate, found.errors.mae) == (48, pytest.approx((rows.p - rows.y).abs().mean()))


@BOTH_WAYS
@pytest.mark.parametrize("type", ["integer", "decimal(8, 2)", "text"])
def test_missing_labels_by_the_one_clock(database, max_rows, type):
    hours = [AT - back * HOUR for back in (4, 3, 1)]
    rows = [(id, hours[id % 3], 1.0) for id in range(30)]
    database.create("t", {"id": "integer", "ts": "timestamp", "p": "double"}, rows)
    database.create("l", {"id": "integer", "y": type}, [(0, 5), (2, 5)])
    labels = {"table": "l", "key": "id", "actual": "y", "missing": 0.5}
    keys = {"id": "id", "labels": labels, "label_delay": "2h", "max_rows": max_rows}
    found = evaluate(database, **keys, windows=["3h"]).result().current
    assert (found.counts.unlabelled, found.errors.mae) == (10, pytest.approx((4 + 9 * 0.5) / 10))
    too_young = {"start": AT - 1.5 * HOUR, "end": AT - 0.9 * HOUR}
    assert (
        evaluate(database, **keys, windows=["10m"], reference=too_young).result().reference.errors.rows == 1
    )


@only("postgresql", "sqlite", "duckdb")
@SHAPES
def test_times_as_text_and_keys_of_another_type(database, shape):
    data = shape(database)
    columns = "CAST(due AS text) AS due, sku" if shape is Forecasts else "CAST(id AS text) AS id"
    labels = (
        "item, CAST(CAST(sold_on AS timestamp) AS text) AS sold_on"
        if shape is Forecasts
        else "k, CAST(seen AS text) AS seen"
    )
    labels = "item, sold_on" if shape is Forecasts and database.family == "sqlite" else labels
    keys = data.keys | {
        "query": f"SELECT CAST(ts AS text) AS ts, p, {columns} FROM t",
        "labels": data.keys["labels"] | {"table": None, "query": f"SELECT y, {labels} FROM l"},
    }
    for max_rows in (100_000, 7):
        evaluation = evaluate(database, **keys, max_rows=max_rows)
        assert_window(evaluation, data, data.joined())
        assert evaluation.history.error is None


def assert_sums(database, data):
    keeper = SumsKeeper(model(database, **data.keys, segments=["sku"], features={"numeric": ["x"]}))
    keeper.fill(NOW, NOW + timedelta(days=2))
    rows = data.joined(AT + 2 * DAY)

    def by_hour(table, name):
        return pd.Series(table.numbers[name], pd.to_datetime(table.time, unit="us")).groupby(level=0).sum()

    made = rows.groupby(rows.ts.dt.floor("h"))
    assert by_hour(keeper.sums.numbers, "rows").to_dict() == made.size().to_dict()
    assert by_hour(keeper.sums.numbers, "x.sum").to_dict() == pytest.approx(made.x.sum().to_dict())
    hour = rows[data.clock].dt.floor("h")
    in_time = (rows.ts < hour + HOUR + data.delay) & (hour < AT + 2 * DAY)
    assert (~in_time & (hour < AT)).any()
    errors = (rows.p - rows.y).abs()[in_time].groupby(hour).sum().to_dict()
    for name in (VERSIONS, "sku"):
        assert by_hour(keeper.sums.quality.levels[name], "absolute.sum").to_dict() == pytest.approx(errors)
    actuals = rows.y[in_time].groupby(hour).count().to_dict()
    assert by_hour(keeper.sums.quality.numbers, "y.n").to_dict() == actuals


@SHAPES
def test_hourly_errors_go_by_the_second_clock_and_the_rest_by_the_first(database, shape):
    assert_sums(database, shape(database))


@only("duckdb")
@SHAPES
def test_the_exporter_sums_alike(database, shape, monkeypatch):
    monkeypatch.setattr(TimeColumn, "parsed_seconds", lambda _: None)
    assert_sums(database, shape(database))


@SHAPES
def test_labels_have_stopped_by_their_own_clock(database, shape):
    data = shape(database)
    keys, column = (
        data.keys | {"expect_every": "1d", "history": "0s"},
        "sold_on" if shape is Forecasts else "seen",
    )
    # Every row that has a label is from long ago, which is no fault.
    labelled = "due <= '{}'" if shape is Forecasts else "id IN (SELECT k FROM l)"
    database.execute(f"DELETE FROM t WHERE ts > '{AT - 3.5 * DAY}' AND {labelled.format(TODAY)}")
    assert "labels_stopped" not in [one.finding for one in evaluate(database, **keys).verdict.findings]
    last = (AT - 4 * DAY).date() if (shape, database.family) == (Forecasts, "clickhouse") else AT - 4 * DAY
    database.execute(f"DELETE FROM l WHERE {column} > '{last}'")
    [stop] = [one for one in evaluate(database, **keys).verdict.findings if one.finding == "labels_stopped"]
    assert AT - 5 * DAY < pd.Timestamp(stop.since).tz_localize(None) <= AT - 4 * DAY


@only("sqlite")
@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"labels": SALES | {"key": "item"}}, "give either `key`"),
        ({"labels": {"table": "l", "actual": "y"}}, "give either `key`"),
        ({"quality_timestamp": "labels.sold_on"}, "a column of the model's own table"),
        ({"labels": None}, "`quality_timestamp` needs true values"),
        ({"quality_timestamp": "dew"}, "`quality_timestamp`: table t has no column 'dew'"),
        ({"labels": SALES | {"match": {"item": "sku"}}}, "`labels.match`: table t has no column 'item'"),
        ({"labels": SALES | {"match": {"sku": "sku"}}}, "`labels.match`: labels.table l has no column 'sku'"),
        (
            {"quality_timestamp": "labels.day", "labels": SALES | {"missing": None}},
            "`quality_timestamp`: labels.table l has no column 'day'",
        ),
    ],
)
def test_mistakes_name_their_key(database, keys, message):
    Forecasts(database)
    with pytest.raises((ConfigError, EvaluationError), match=message):
        evaluate(database, **FORECASTS | keys)
