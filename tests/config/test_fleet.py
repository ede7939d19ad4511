"""Many teams on one exporter: defaults, `where`, tags, several files, and which models get plots."""

import signal

import pytest
import yaml

from daemon import harness
from history.streams import DAY, Stream
from regression_exporter.config import load_config
from regression_exporter.config.files import ConfigFiles
from regression_exporter.config.load import json_schema
from regression_exporter.errors import ConfigError, EvaluationError
from regression_exporter.monitor import Monitor
from regression_exporter.outputs.prometheus.series import result_series
from source.databases import database, only  # noqa: F401
from source.models import COLUMNS, NOW, RECENT, ago, evaluate, model
from support.command import cli, once

USUAL = {"table": "t", "timestamp": "ts", "prediction": "p", "actual": "y"}
STANDING = 25  # the series of a model's state, health and settings


def write(path, *models, url="sqlite:///x.db", **top):
    models = [{"name": one} if isinstance(one, str) else one for one in models]
    path.parent.mkdir(exist_ok=True)
    path.write_text(yaml.safe_dump({"database": url, "defaults": USUAL, "models": models} | top))
    return path


def names(config):
    return [one.name for one in config.models]


def test_a_models_own_key_replaces_a_default_and_tags_merge(tmp_path):
    defaults = USUAL | {
        "tags": {"env": "prod", "team": "a"},
        "features": {"numeric": ["x"]},
        "windows": ["7d"],
    }
    own = {"name": "own", "query": "SELECT 1", "tags": {"team": "b"}, "features": {"categorical": ["c"]}}
    own |= {"id": "id", "labels": {"table": "l", "key": "id", "actual": "sold"}}
    plain, other = load_config(write(tmp_path / "c.yml", "plain", own, defaults=defaults)).models
    assert (plain.table, plain.tags, plain.features.all) == ("t", {"env": "prod", "team": "a"}, ("x",))
    assert (other.table, other.target, other.features.all, other.windows) == (None, "sold", ("c",), ("7d",))
    assert other.tags == {"env": "prod", "team": "b"}
    assert "where" in json_schema()["properties"]["defaults"]["properties"]


@pytest.mark.parametrize(
    ("defaults", "message"),
    [
        ({"windws": "1h"}, "defaults: unknown key 'windws'; did you mean 'windows'"),
        ({"name": "a"}, "each model has its own"),
        ({"tags": {"model": "x"}}, "has a label of this name"),
        ({"tags": {"on-call": "x"}}, "letters, digits and underscores"),
    ],
)
def test_a_bad_default_is_named(tmp_path, defaults, message):
    with pytest.raises(ConfigError, match=message):
        load_config(write(tmp_path / "c.yml", "a", defaults=USUAL | defaults))


def test_files_and_folders_are_read_in_name_order_and_the_first_five_get_plots(tmp_path):
    write(
        tmp_path / "teams/b.yaml", "b1", {"name": "b2", "detail": "summary"}, "b3", "b4", max_total_rows=500
    )
    write(tmp_path / "teams/c.yml", "c1", "c2", {"name": "c3", "detail": "full"})
    write(tmp_path / "teams/.hidden.yml", "hidden")
    first = write(tmp_path / "elsewhere/a.yml", "a1")
    config = load_config(tmp_path / "teams", first, first)
    assert names(config) == ["a1", "b1", "b2", "b3", "b4", "c1", "c2", "c3"] and config.max_total_rows == 500
    assert [one.name for one in config.models if one.is_plotted] == ["a1", "b1", "b3", "b4", "c1", "c3"]
    assert config.models[0].directory == first.parent
    with pytest.raises(ConfigError, match=r"d.yml: .*a.yml has a model named 'a1' too"):
        load_config(first, write(tmp_path / "d.yml", "a1"))
    (tmp_path / "empty").mkdir()
    with pytest.raises(ConfigError, match=r"holds no \.yml"):
        load_config(tmp_path / "empty")


def test_a_reload_keeps_the_last_good_form_of_each_file(tmp_path):
    a, b = write(tmp_path / "a.yml", "a1"), write(tmp_path / "b.yml", "b1")
    files = ConfigFiles(tmp_path)
    files.read()

    def reloaded():
        config, problems = files.read()
        return names(config), [file.name for file in problems]

    a.write_text("models: [")
    write(b, "b1", "b2")
    assert reloaded() == (["a1", "b1", "b2"], ["a.yml"])
    write(a, "a1", "b2")
    assert reloaded() == (["a1", "b1", "b2"], ["a.yml"])
    write(b, "b1")
    assert reloaded() == (["a1", "b2", "b1"], [])
    a.unlink()
    assert reloaded() == (["b1"], [])


def test_one_teams_mistake_leaves_the_others_changes_working(tmp_path):
    url = harness.Sqlite(tmp_path, "t").url
    a, b = (write(tmp_path / f"teams/{name}.yml", name, url=url) for name in "ab")
    with harness.Daemon("run", "-c", a.parent) as daemon:
        daemon.when(lambda metrics: metrics.by("up", "model") == {"a": 1, "b": 1})
        a.write_text("models: [")
        write(b, "b", "c", url=url)
        daemon.process.send_signal(signal.SIGHUP)
        metrics = daemon.when(lambda metrics: metrics.by("up", "model") == {"a": 1, "b": 1, "c": 1})
        assert metrics("exporter_config_last_reload_successful") == 0
        assert metrics.by("exporter_config_rejected_info", "file") == {"a.yml": 1}


@pytest.mark.parametrize("max_rows", [100, 1], ids=["memory", "pushdown"])
@pytest.mark.parametrize("source", [{}, {"query": "SELECT * FROM t"}], ids=["table", "query"])
def test_where_narrows_the_windows_the_reference_and_the_history(database, source, max_rows):  # noqa: F811
    rows = [
        (at, error, 0, tenant)
        for at in (RECENT, ago(hours=2))
        for error, tenant in enumerate(["x", "a:1%", "b", "x"])
    ]
    database.create("t", COLUMNS | {"tenant": "text"}, [*rows, (ago(days=9), 0, 0, "x")])
    keys = {
        "where": f"{'' if source else 't.'}tenant = 'a:1%' OR tenant LIKE 'b%' -- ours",
        "max_rows": max_rows,
    }
    evaluation = evaluate(database, reference={"start": ago(hours=3), "end": ago(hours=1)}, **keys, **source)
    result = evaluation.result()
    assert (result.current.rows, result.current.errors.mae, result.reference.rows) == (2, 1.5, 2)
    assert evaluation.history.period.start == ago(hours=2)
    with pytest.raises(EvaluationError, match="`where`"):
        evaluate(database, where="tenent = 1", **source)


@only("postgresql", "mysql")
def test_a_refresh_sees_a_row_move_into_where(database):  # noqa: F811
    database.create("t", COLUMNS | {"tenant": "text"}, [(RECENT, 1, 0, "a"), (RECENT, 3, 0, "b")])
    with Monitor(model(database, where="tenant = 'a'")) as monitor:
        assert [monitor.evaluate(NOW).result().current.errors.mae for _ in range(2)] == [1, 1]
        database.execute("UPDATE t SET tenant = CASE WHEN p = 1 THEN 'b' ELSE 'a' END")
        assert monitor.evaluate(NOW).result().current.errors.mae == 3


def test_tags_are_on_findings_and_the_state_and_stay_text(tmp_path):
    tags = {"team": 'pricing "b"\\', "env": "prod"}
    config = write(
        tmp_path / "c.yml", {"name": "a", "tags": tags}, "b", url=harness.Sqlite(tmp_path, "t").url
    )
    metrics = once(config)
    for name in ("finding", "state"):
        assert metrics.matching(name, **tags) == metrics.matching(name, model="a") != []
    assert "team" not in metrics.matching("mae", model="a")[0].labels
    assert "with plots" in cli("check", "-c", config).stdout


def series_of(tmp_path, **keys):
    stream = Stream(tmp_path, before=20, after=0, per_day=2_400)
    stream.rows = stream.rows.assign(
        a=stream.rows.x**2, b=stream.rows.y * stream.rows.x, c=stream.rows.city[::-1].array
    )
    features = {"numeric": ["x", "a", "b"], "categorical": ["city", "c"]}
    chosen = stream.model(**{"windows": ["1h", "24h"], "features": features, "detail": None} | keys)
    with Monitor(chosen) as monitor:
        return result_series(monitor.evaluate(NOW + 0 * DAY))


def test_auto_plots_the_alert_window_of_all_versions_together(tmp_path):
    series = series_of(tmp_path, version="v")
    assert {labels[1:3] for name in series if "plot_" in name for labels in series[name]} == {
        ("(all)", "24h")
    }
    assert {labels[1:3] for labels in series["regression_bias_mean"]} == {("(all)", "24h"), ("v1", "24h")}


@pytest.mark.parametrize("keys", [{"segments": ["city"]}, {"segments": None, "version": "v"}], ids=str)
def test_a_plotted_model_with_five_features_has_at_most_5500_series(tmp_path, keys):
    assert sum(map(len, series_of(tmp_path, **keys).values())) <= 5_500 - STANDING


def test_200_such_models_have_at_most_185000_series(tmp_path):
    series = series_of(tmp_path)
    without_plots = sum(len(values) for name, values in series.items() if "plot_" not in name)
    assert 5 * 5_500 + 195 * (without_plots + STANDING) <= 185_000
