import json
from datetime import UTC, datetime, timedelta

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import make_url

from regression_exporter import ConfigError
from regression_exporter.config import Model, load_config
from regression_exporter.config.times import format_duration, parse_duration
from support.command import cli

MODEL = """\
database: postgresql://monitor:hunter2@db/ml
models:
  - name: eta
    table: predictions
    timestamp: ts
    prediction: p
"""


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("config") / "config.yml"

    def load(text):
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return load_config(path)

    load.directory = path.parent
    return load


def with_keys(*lines):
    return MODEL + "".join(f"    {line}\n" for line in lines)


def test_defaults(load):
    [model] = load(MODEL).models
    assert (model.windows, model.alerting_window, model.expected_gap) == (
        ("1h", "24h"),
        "24h",
        timedelta(days=1),
    )
    assert (model.query_timeout, model.interval, model.min_rows) == (timedelta(minutes=1), None, 30)


def test_a_model_inherits_what_it_does_not_set(load):
    [model] = load("interval: 5m\nquery_timeout: 9s\n" + with_keys("interval: 1h30m")).models
    assert (model.interval, model.query_timeout) == (timedelta(minutes=90), timedelta(seconds=9))


def test_yaml_does_not_rewrite_names(load):
    keys = ["version: on", "reference: {version: 1.10}", "features: {numeric: [no, 010, 1e3]}"]
    [model] = load(with_keys(*keys)).models
    assert (model.version, model.reference.version, model.features.numeric) == (
        "on",
        "1.10",
        ("no", "010", "1e3"),
    )


def test_times_and_paths(load):
    [model] = load(with_keys("reference: {start: 2026-09-01, end: 2026-10-01 02:00:00+02:00}")).models
    assert (model.reference.start, model.reference.end) == (
        datetime(2026, 9, 1, tzinfo=UTC),
        datetime(2026, 10, 1, tzinfo=UTC),
    )
    assert load(with_keys("reference: {file: a.csv}")).models[0].reference.file == load.directory / "a.csv"


def test_anchors_share_keys(load):
    models = load(MODEL.replace("- name", "- &base\n    name") + "  - {<<: *base, name: other}\n").models
    assert [(model.name, model.table) for model in models] == [
        ("eta", "predictions"),
        ("other", "predictions"),
    ]


@pytest.mark.parametrize(
    "encode",
    [
        lambda t: t.replace("\n", "\r\n").encode(),
        lambda t: t.encode("utf-8-sig"),
        lambda t: t.encode("utf-16"),
    ],
)
def test_as_windows_saves_it(load, encode):
    assert load(encode(with_keys("actual: größe"))).models[0].actual == "größe"


def test_any_password_from_the_environment_arrives_whole(load, monkeypatch):
    monkeypatch.setenv("PASSWORD", "p@ss w%rd/#:")
    monkeypatch.setenv("ROWS", "7")
    config = load(with_keys("min_rows: ${ROWS}", "actual: $${ROWS}").replace("hunter2", "${PASSWORD}"))
    assert make_url(config.models[0].database.get_secret_value()).password == "p@ss w%rd/#:"
    assert (config.models[0].min_rows, config.models[0].actual) == (7, "${ROWS}")
    assert "ss w" not in repr(config)


def test_a_password_may_be_an_option_of_the_url(load, monkeypatch):
    monkeypatch.setenv("PASSWORD", "a&b+c%#")
    [model] = load(MODEL.replace(":hunter2@db/ml", "@db/ml?password=${PASSWORD}")).models
    assert make_url(model.database.get_secret_value()).query == {"password": "a&b+c%#"}


def test_a_label_column_may_share_the_predictions_name(load):
    [model] = load(with_keys("id: id", "labels: {table: t, key: id, actual: p}")).models
    assert model.roles == {"labels.p": "target", "p": "prediction"}


MISTAKES = [
    (with_keys("predicton: p"), r"models\[eta\]: unknown key 'predicton'; did you mean 'prediction'"),
    (with_keys("prediction: q"), "line 7: key 'prediction' is given twice"),
    (with_keys("windows: [1 hour]"), r"windows\[0\]: '1 hour' is not a duration; write it like"),
    (with_keys("windows: [0s]"), "longer than zero"),
    (with_keys("windows: [1h, 1h]"), "listed twice"),
    (with_keys("alert_window: 7d"), "one of `windows`: 1h, 24h"),
    (with_keys("query: SELECT 1"), "either `table` or `query`"),
    (with_keys("timezone: Paris"), "IANA name"),
    (with_keys("timestamp_format: epoch-ms"), "did you mean 'epoch_ms'"),
    (
        with_keys("reference: {start: 01/09/2026, end: 2026-10-01}"),
        "reference.start: '01/09/2026' is not an ISO",
    ),
    (with_keys("reference: {start: 2026-10-01, end: 2026-09-01}"), "`start` must be before `end`"),
    (with_keys("reference: {start: 2026-10-01}"), "give one of"),
    (with_keys("reference: {version: v1}"), "needs `version`"),
    (with_keys("labels: {table: t, key: id, actual: y}"), "`id` must list 1 column"),
    (with_keys("features: [a, b]"), "features: must be a mapping"),
    (with_keys("features: {numeric: [a], categorical: [a]}"), "'a' is more than one of"),
    (with_keys("features: {categorical: [a]}", "drift: {columns: {a: {test: ks}}}"), "ks needs numbers"),
    (with_keys("features: {numeric: [km]}", "drift: {columns: {kms: {test: psi}}}"), "did you mean 'km'"),
    (with_keys("drift: {test: wasserstien}"), "did you mean 'wasserstein'"),
    (with_keys("drift: {test: 'nowhere:test'}"), "cannot import nowhere:test"),
    (with_keys("drift: {threshold: 0.2}"), "name it with `test`"),
    (with_keys("actual: y", "thresholds: {mape: 15}"), "thresholds.mape: 15 would mean 1500%; write 15%"),
    (with_keys("actual: y", "thresholds: {r2: {relative: 1.1}}"), "not `relative`"),
    (with_keys("actual: y", "thresholds: {mae: {relative: 1.1}}"), "add a `reference`"),
    (
        with_keys("actual: y", "thresholds:", "  mae: 1,5"),
        "thresholds.mae.value: must be a number, with a point",
    ),
    (with_keys("actual: y", "thresholds: {mae: 15%}"), "not percent; for a rise of 15% write"),
    (with_keys("actual: y", "thresholds: {mape: [15%]}"), "mape.value: must be a number"),
    (with_keys("reference: {offset: 0s, length: 1d}"), "inside the window; set its `offset` to 24h"),
    (with_keys("timestamp_format: '%d/%m/%Y %H:%m'"), "the minute %M"),
    (with_keys("windows: []"), "windows: .*at least 1"),
    (with_keys("thresholds: {mae: 3}"), "needs both predictions and true values"),
    (with_keys("actual: ${NOT_SET_ANYWHERE}"), "line 7: .* export NOT_SET_ANYWHERE"),
    (MODEL.replace("    prediction: p\n", ""), "nothing to monitor"),
    (MODEL.replace("    timestamp: ts\n", ""), "timestamp: is required"),
    (MODEL.replace("    table", "\ttable"), "line 4: .*spaces, not tabs"),
    (MODEL.replace("db/ml", "db/ml: x"), "line 1: .*quote a value"),
    (MODEL + MODEL.split("models:\n")[1], "two models are named 'eta'"),
    ("", "models: is required"),
    (with_keys("actual: größe").encode("cp1252"), "save it as UTF-8"),
    ("a: " + "[" * 100_000, "maximum nesting depth"),
    ("a: " + "[" * 21 + "]" * 21, "over 500,000 values or 20 levels"),
    ("a: &a [*a]", "once its aliases are expanded"),
    (
        "a0: &a0 x\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i},' * 9}]\n" for i in range(12)),
        "over 500,000 values",
    ),
    ("#" * 2**22 + "\n", "over 4 MiB"),
]


@pytest.mark.parametrize(("text", "message"), MISTAKES, ids=[message for _, message in MISTAKES])
def test_a_mistake_gives_one_line_with_the_cause_and_no_password(load, text, message):
    with pytest.raises(ConfigError, match=message) as raised:
        load(text)
    assert "hunter2" not in str(raised.value)
    assert "\n" not in str(raised.value)


anything = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers()
    | st.text(max_size=8)
    | st.sampled_from(["1h", "5%", "ks"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["test", "columns", "mae", "mape", "relative", "start", "numeric", "file", "p"]),
            inner,
            max_size=3,
        )
    ),
    max_leaves=6,
)


@pytest.mark.parametrize("key", Model.model_fields)
@settings(max_examples=25)
@given(value=anything)
def test_any_value_loads_or_is_refused_by_name(load, key, value):
    document = yaml.safe_load(with_keys("actual: y"))
    document["models"][0][key] = value
    try:
        assert len(load(yaml.safe_dump(document)).models) == 1
    except ConfigError as error:
        assert "models[" in str(error)


@given(st.timedeltas(timedelta(0), timedelta(days=30_000)))
def test_durations_round_trip(duration):
    duration -= duration % timedelta(seconds=1)
    assert parse_duration(format_duration(duration)) == duration


def test_the_json_schema_takes_what_loads_and_refuses_a_typo(load):
    validator = jsonschema.Draft202012Validator(json.loads(cli("schema").stdout))
    text = with_keys(
        "actual: y",
        "id: id",
        "windows: 7d",
        "thresholds: {mae: {relative: 2}, mape: 15%, r2: 0.5}",
        "reference: {offset: 7d, length: 28d}",
        "drift: {significance: null}",
        "quantiles: {'0.9': p90}",
    )
    assert load(text)
    validator.validate(yaml.safe_load(text))
    for mistake in ("predicton: p", "windows: [1 hour]", "detail: some"):
        assert not validator.is_valid(yaml.safe_load(with_keys(mistake)))
