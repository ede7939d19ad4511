import pytest
from sqlalchemy.dialects import registry

from regression_exporter.config import load_config
from regression_exporter.errors import EvaluationError
from regression_exporter.monitor import Monitor, RowBudget
from source.databases import only
from source.models import COLUMNS, NOW, RECENT, ago, current, evaluate, model
from support.command import write_config
from support.processes import free_port


def test_mistakes_name_the_key_and_the_fix(database):
    database.create("t", COLUMNS | {"distance": "double"}, [(RECENT, 5, 2, 1)])
    labels = {"table": "t", "key": "p", "actual": "Y"}
    for keys, message in [
        ({"features": {"numeric": ["distnace"]}}, "`features.numeric`: table t .* did you mean 'distance'"),
        ({"id": "p", "labels": labels}, "`labels.actual`: .* did you mean 'y'"),
        ({"table": "nowhere"}, "`table`: .*nowhere.*check the table's name"),
        ({"reference": {"query": "SELEKT 1 2"}}, "`reference.query`: .*correct the `query`"),
    ]:
        with pytest.raises(EvaluationError, match=message) as caught:
            evaluate(database, **keys)
        assert "\n" not in str(caught.value)


@pytest.mark.parametrize("family", ["sqlite", "duckdb"])
def test_a_mistyped_path_makes_no_file(family, tmp_path):
    with pytest.raises(EvaluationError, match="there is no database file"):
        evaluate(f"{family}:///{tmp_path}/typo.db")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("postgresql+psycopg://u:hunter2@127.0.0.1:{port}/d", "cannot connect.*server is up"),
        ("postgres://u@127.0.0.1:{port}/d?password=hunter2&nonsense=1", "nonsense"),
        ("postgres://u:hunter2@127.0.0.1:{port}/d?tcp_user_timeout=soon", "soon.*tcp_user_timeout"),
        ("mysql://u:hunter2@127.0.0.1:{port}/d", "cannot connect.*server is up"),
        ("mysql://u:hunter2@127.0.0.1:{port}/d?sslca=x", "did you mean 'ssl_ca'"),
        ("nosuch://u:hunter2@127.0.0.1:{port}/d", "no driver is installed for nosuch"),
        ("password=hunter2", "not a URL"),
        ("postgresql://u:hunter2@127.0.0.1:{port}/x@127.0.0.1/d", "unclear where the password"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(url, message):
    with pytest.raises(EvaluationError, match=message) as caught:
        evaluate(url.format(port=free_port()))
    assert "hunter2" not in str(caught.value)


@only("sqlite", "duckdb")
def test_paths_start_at_the_config(database, tmp_path):
    database.create("t", COLUMNS, [(RECENT, 5, 2)])
    usual = {"timestamp": "ts", "prediction": "p", "actual": "y"}
    models = [
        {"name": "file", "database": f"{database.family}:///{database.path.name}", "table": "t", **usual}
    ]
    if database.family == "duckdb":
        database.execute(f"COPY t TO '{tmp_path}/rows.parquet'")
        models.append({"name": "parquet", "database": "duckdb://", "query": "FROM '*.parquet'", **usual})
    for loaded in load_config(write_config(tmp_path, *models)).models:
        assert Monitor(loaded).evaluate(NOW).result().current.errors.mae == 3


@only("sqlite")
def test_any_other_dialect_is_read_generically(database):
    registry.register("other", "sqlalchemy.dialects.sqlite.pysqlite", "dialect")
    rows = [(RECENT, 5, 1, '{"km": 3}'), (ago(hours=2), 9, 2, "{}")]
    database.create("t", {"ts": "text", "p": "double", "id": "bigint", "more": "json"}, rows)
    database.create("l", {"k": "bigint", "y": "double"}, [(1, 2), (2, 2)])
    keys = {
        "id": "id",
        "labels": {"table": "l", "key": "k", "actual": "y"},
        "features": {"numeric": ["more.km"]},
    }
    found = current(f"other:///{database.path}", **keys)
    assert (found.rows, found.errors.mae, found.data.fresh.rows.numbers["more.km"][0]) == (1, 3, 3)


def loads_rows(monitor):
    try:
        return not monitor.evaluate(NOW).cost.pushed_down
    except EvaluationError as error:
        assert "max_rows" in str(error)
        return False


@only("sqlite")
def test_models_share_the_row_budget(database):
    database.create("t", COLUMNS, [(RECENT, 5, 2)] * 100)
    budget = RowBudget(150)
    first, second = (Monitor(model(database), budget) for _ in range(2))
    assert [loads_rows(first), loads_rows(second), loads_rows(first)] == [True, False, True]
    first.close()
    assert loads_rows(second)
    assert [loads_rows(Monitor(model(database, max_rows=most))) for most in (99, 100)] == [False, True]
