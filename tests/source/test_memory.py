"""Memory is bounded in bytes. The limits are scaled down, so that a few hundred rows reach them."""

import json
from unittest.mock import Mock

import pytest

from regression_exporter import limits
from regression_exporter.errors import EvaluationError
from regression_exporter.monitor import Monitor, RowBudget
from regression_exporter.source.memory import most_rows, row_bytes
from regression_exporter.source.reader import Reader
from source.databases import only
from source.models import COLUMNS, NOW, RECENT, evaluate, model
from support.command import cli, once, write_config

FEATURES = [f"f{number}" for number in range(61)]
WIDE = {"features": {"numeric": FEATURES}}  # 512 bytes a row


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(limits, "MODEL_BYTES", 300 * limits.ROW_BYTES)
    monkeypatch.setattr(limits, "TOTAL_BYTES", 300 * limits.ROW_BYTES)
    monkeypatch.setattr(limits, "SAMPLE_ROWS", 50)
    monkeypatch.setattr(limits, "WORST_ROWS", 5)
    monkeypatch.setattr(limits, "SAMPLE_BYTES", 80 * limits.ROW_BYTES)


@pytest.fixture
def wide(database, small_limits):
    rows = [(RECENT, row, 0, row % 2, *[row] * len(FEATURES)) for row in range(200)]
    database.create("t", COLUMNS | {"v": "bigint"} | dict.fromkeys(FEATURES, "double"), rows)
    return database


def test_by_default_an_ordinary_model_loads_five_million_rows_and_a_wide_one_as_many_bytes():
    keys = {"id": "id", "version": "v", "segments": ["a", "b"], "features": {"numeric": FEATURES[:25]}}
    ordinary, broad = model("sqlite://", **keys), model("sqlite://", **WIDE)
    assert (most_rows(ordinary), most_rows(broad)) == (5_000_000, 2_500_000)
    budget = RowBudget(50_000_000)
    assert all(budget.hold(holder, 5_000_000, row_bytes(ordinary)) for holder in range(10))


def test_wide_rows_are_pushed_down_until_max_rows_makes_room(wide):
    def pushed_down(**keys):
        evaluation = evaluate(wide, **keys)
        assert evaluation.result().current.errors.mae == 99.5
        return evaluation.cost.pushed_down

    assert not pushed_down(max_rows=300)
    assert pushed_down(max_rows=300, **WIDE)
    assert not pushed_down(max_rows=400, **WIDE)


def test_a_wide_reference_and_each_version_get_a_sample_of_bounded_bytes(wide):
    result = evaluate(wide, max_rows=300, reference={"table": "t"}, **WIDE).result()
    assert (result.reference.rows, len(result.reference.data.fresh.rows)) == (200, 40)
    results = evaluate(wide, max_rows=300, version="v", **WIDE).results
    assert [len(result.current.data.fresh.rows) for result in results] == [24, 24]


@pytest.mark.parametrize("errors", [[0], [2], [0.3, 0.1 + 0.2], range(1000, 1090), [*[1] * 97, 5]], ids=str)
def test_where_errors_crowd_the_worst_rows_are_ranked_without_their_columns(database, monkeypatch, errors):
    rows = [(RECENT, float(errors[row % len(errors)]), 0, row, row % 3 > 0) for row in range(900)]
    database.create("t", COLUMNS | {"x": "double", "v": "boolean"}, [*rows, (RECENT, 1, None, 0, None)])

    def worst():
        evaluation = evaluate(database, version="v", features={"numeric": "x"}, max_rows=50)
        found = [result.current.data.fresh.worst for result in evaluation.results]
        return evaluation.cost.rows_scanned, [rows and rows.numbers["x"].tolist() for rows in found]

    scanned, expected = worst()
    monkeypatch.setattr(limits, "SAMPLE_BYTES", 1)
    assert worst()[0] == scanned  # rows of an ordinary width cost no further scan
    monkeypatch.setattr(limits, "ROW_BYTES", 16)
    assert worst() == (scanned + 2 * 901, expected)  # for the versions, and for all of them together


def test_running_out_of_memory_names_the_limits(monkeypatch):
    monkeypatch.setattr(Reader, "read", Mock(side_effect=MemoryError))
    with pytest.raises(EvaluationError, match="too little memory for the rows; lower `max_rows`"):
        evaluate("sqlite://")


@only("sqlite")
def test_models_share_a_budget_of_bytes(wide):
    budget = RowBudget(500)
    first, second = (Monitor(model(wide, **WIDE), budget) for _ in range(2))
    assert [one.evaluate(NOW).cost.pushed_down for one in (first, second)] == [False, True]
    first.close()
    assert not second.evaluate(NOW).cost.pushed_down


@pytest.mark.parametrize("max_rows", [300, 100], ids=["in memory", "pushed down"])
@pytest.mark.parametrize("keys", [{"id": "c"}, {"features": {"categorical": "c"}}], ids=str)
def test_long_text_is_refused_by_the_limits_name(database, small_limits, max_rows, keys):
    rows = [(RECENT, row, 0, f"{row} " + "x" * 2000) for row in range(200)]
    database.create("t", COLUMNS | {"c": "varchar(2010)"}, rows)
    with pytest.raises(EvaluationError, match="leave out long text, or raise `max_rows` above 300"):
        evaluate(database, max_rows=max_rows, **keys)


@only("sqlite")
@pytest.mark.parametrize(("own", "shared"), [({"max_rows": 300}, {}), ({}, {"max_total_rows": 300})])
def test_commands_keep_to_the_same_limits(wide, tmp_path, own, shared):
    keys = {"name": "m", "table": "t", "timestamp": "ts", "prediction": "p", "actual": "y", "windows": "1h"}
    config = write_config(tmp_path, keys | WIDE | own | {"detail": "summary"}, database=wide.url, **shared)
    assert once(config, NOW.isoformat())("sampled_ratio") == 0.2
    profile = cli("report", "-c", config, "--at", NOW.isoformat(), "--format", "json").stdout
    assert '"sampled_ratio": 0.2' in json.dumps(json.loads(profile))
