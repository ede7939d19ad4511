"""No mistake in a config, a web config, an argument or a user's function repeats a password or a cell."""

import traceback

import pandas as pd
import pytest
import yaml

from regression_exporter import ConfigError, EvaluationError, evaluate
from regression_exporter.config import Config, Labels, Model, Reference, load_config
from regression_exporter.daemon.web.web_config import Tls, load_web_config
from support.command import cli

SECRET = "Zq7Hunter"
URL = f"postgresql://monitor:{SECRET}@127.0.0.1:1/ml"
MODEL = {"name": "m", "table": "t", "timestamp": "ts", "prediction": "p", "actual": "y"}
FLOW = "database: sqlite://\nmodels:\n  - {name: m, table: t, timestamp: ts, prediction: p, actual: y, %s}\n"
PERIOD = ["--from", "2026-01-01", "--to", "2026-01-02", "--step", "1h"]


@pytest.fixture
def refusal(tmp_path):
    def refusal(document, load=load_config):
        path = tmp_path / "config.yml"
        path.write_text(document if isinstance(document, str) else yaml.safe_dump(document))
        with pytest.raises(ConfigError) as raised:
            load(path)
        assert SECRET not in "".join(traceback.format_exception(raised.value))
        return str(raised.value)

    return refusal


@pytest.mark.parametrize(
    "url", [URL, URL.replace("Zq", "a/b c@Zq"), f"trino://host/db?access_token={SECRET}"], ids=range(3)
)
def test_a_url_is_refused_by_its_line_as_any_key_and_under_any_wrong_key(refusal, url):
    places = [{key: url} for key in Model.model_fields if key != "database"]
    places += [{"reference": {key: url}} for key in Reference.model_fields]
    places += [{"labels": {key: url}} for key in Labels.model_fields]
    places += [{url: 1}, {"segments": [url]}, {"custom_metrics": {url: "a:b"}}, {"database": {"url": url}}]
    for keys in places:
        assert ", line " in refusal({"database": "sqlite://", "models": [MODEL | keys]}), keys
    for key in {*Config.model_fields, url} - {"database"}:
        assert ", line " in refusal({"models": [MODEL], key: url})
    for web in [{"tls_server_config": {key: url}} for key in Tls.model_fields] + [{url: 1}]:
        assert ", line " in refusal(web, load_web_config)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (f"database:{URL}", "line 3: a key holds what looks like a URL with a password"),
        (f"database {URL}", "line 3: a key"),
        (f"database: mysql://u:a,{SECRET},b@host/db", "unknown key like 'Aa9Aaaaaa', with no value"),
        (f"database: mysql://u:a,{SECRET},{SECRET},b@host/db", "line 3: key 'Aa9Aaaaaa' is given twice"),
        (f"password:{SECRET}", "models[m]: unknown key like"),
        (f"password={SECRET}: x", "line 3: a key"),
        (f"password: {SECRET}", "unknown key 'password'"),
        (f"version: host=db password={SECRET}", "line 3: the value of 'version'"),
        (f"version: 'monitor:{SECRET}@db/ml'", "line 3: the value of 'version'"),
        ("version: '${URL}'", "line 3: the value of 'version'"),
        (f"interval: {SECRET}", "interval: 'Aa9Aaaaaa' is not a duration"),
        (f"reference: {{start: {SECRET}}}", "start: 'Aa9Aaaaaa' is not an ISO"),
        (f"timezone: {SECRET}", "is not a time zone"),
        (f"timestamp_format: {SECRET}", "is no strptime pattern"),
        (f"drift: {{test: {SECRET}}}", "unknown test"),
        (f"min_label_coverage: {SECRET}%", "must be a number"),
        (f"custom_metrics: {{a: {SECRET}}}", "names no function"),
        (f"custom_metrics: {{password:{SECRET}}}", "custom_metrics.'aaaaaaaa:Aa9Aaaaaa'"),
    ],
)
def test_a_mistyped_config_names_the_place(refusal, monkeypatch, keys, cause):
    monkeypatch.setenv("URL", URL)
    assert cause in refusal(FLOW % keys)


@pytest.mark.parametrize("users", [f"{{prom:{SECRET}}}", f"{{prom: a,{SECRET}}}", f"\n  prom:{SECRET}"])
def test_a_mistyped_web_config_names_the_place(refusal, users):
    assert "basic_auth_users" in refusal(f"basic_auth_users: {users}", load_web_config)


def test_sql_may_hold_a_url_and_a_name_an_at_sign(tmp_path):
    keys = {"table": None, "query": f"FROM postgres_scan('{URL}', 'a', 't')", "name": "eta:v2@prod"}
    keys |= {"reference": {"file": "/data/token=1/10:00/me@work/a.csv"}}
    (tmp_path / "c.yml").write_text(yaml.safe_dump({"database": URL, "models": [MODEL | keys]}))
    assert load_config(tmp_path / "c.yml").models[0].query == keys["query"]


@pytest.mark.parametrize("statement", ["raise OSError", "raise SystemExit"])
def test_a_module_that_fails_to_import_gives_its_line(refusal, tmp_path, monkeypatch, statement):
    (tmp_path / "broken.py").write_text(f"\n{statement}({URL!r})\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "at line 2 of broken.py" in refusal(FLOW % "custom_metrics: {a: 'broken:f'}")


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        (lambda before, now, _: {}[now[0]], r"raised KeyError at line \d+ of test_secrets.py"),
        (lambda before, now, _: (SECRET, True), "returned a tuple"),
    ],
)
def test_a_functions_failure_holds_no_cell(test, cause):
    rows = pd.DataFrame({"p": range(40), "c": SECRET})
    keys = {"features": {"categorical": "c"}, "drift": {"columns": {"c": {"test": test}}}}
    with pytest.raises(EvaluationError, match=cause) as raised:
        evaluate(rows, rows, prediction="p", **keys)
    assert SECRET not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize(
    "arguments",
    [
        [URL],
        ["once", "-c", URL],
        ["once", f"-c{URL}"],
        ["once", "-c", "c.yml", URL],
        ["once", "-c", "c.yml", f"--database={URL}"],
        ["once", "-c", "c.yml", f"--database:{URL}"],
        [f"--database:{URL}"],
        ["once", "-c", "c.yml", "--at", SECRET],
        ["check", "-c", "c.yml", "--format", URL],
        ["check", "-c", "c.yml", f"--model={URL}"],
        ["run", "-c", "c.yml", "--web.listen-address", URL],
        ["run", "-c", "c.yml", "--web.config.file", URL],
        ["backfill", "-c", "c.yml", *PERIOD, "-o", URL],
        ["backfill", "-c", "c.yml", *PERIOD, "-o", "-", "--label", "a=b", "--label", URL],
        ["init", "t", URL],
        ["init", "postgresql://monitor:a", "b", f"{SECRET}@127.0.0.1:1/ml", "t"],
        ["provision", "-o", "out", "--prometheus-url", URL],
    ],
    ids=lambda arguments: " ".join(arguments).replace(URL, "URL"),
)
def test_a_mistyped_argument_is_not_repeated(arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "500")
    status, stdout, stderr = cli(*arguments)
    assert status == 2
    assert SECRET not in stdout + stderr


@pytest.mark.parametrize(("command", "option"), [("run", "--web.config.file"), ("check", "--model")])
def test_no_second_web_config_or_model_replaces_the_first(command, option):
    assert "more than once" in cli(command, "-c", "a.yml", option, "a", option, "b").stderr
