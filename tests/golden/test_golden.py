"""What users scrape, store and call. After a change that is meant, `pytest tests/golden --update-golden`."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

from golden import deliveries
from regression_exporter import evaluate
from report.orders import leaves
from support.command import Metrics, cli

HERE = Path(__file__).parent
_OF_THIS_RUN = re.compile(
    r"^(regression_(?:last_success|valid_until|refresh_duration|exporter_config_last_reload_success_)\S*) .*",
    re.MULTILINE,
)
_LONG_NUMBER = re.compile(r"(?<= )-?\d+\.\d{10,}(e[-+]\d+)?(?=,?$)", re.MULTILINE)


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    return deliveries.config(tmp_path_factory.mktemp("golden"))


@pytest.fixture
def recorded(request):
    def read(name, text):
        if request.config.getoption("--update-golden"):
            shortened = _LONG_NUMBER.sub(lambda number: repr(float(f"{float(number[0]):.10g}")), text)
            (HERE / name).write_text(shortened, encoding="utf-8")
        return (HERE / name).read_text(encoding="utf-8")

    return read


def same(values):
    """Processors differ in the last digits."""
    return {
        key: pytest.approx(value, rel=1e-8, abs=1e-12, nan_ok=True) if isinstance(value, float) else value
        for key, value in values.items()
    }


def test_the_exposition(config, recorded):
    def comments(text):
        return sorted(line for line in text.splitlines() if line.startswith("#"))

    def values(text):
        samples = (sample for family in Metrics(text).samples.values() for sample in family)
        return {(sample.name, *sample.labels.items()): sample.value for sample in samples}

    outcome = cli("once", "-c", config, "--at", deliveries.AT)
    assert outcome.status == 0, outcome.stderr
    text = _OF_THIS_RUN.sub(r"\1 0", outcome.stdout)
    expected = recorded("exposition.prom", "".join(sorted(re.split("(?=# HELP)", text))))
    assert comments(text) == comments(expected)
    assert values(text) == same(values(expected))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("profile.json", ["--model", "shadowed", "--version", "v2"]),
        ("profile_without_rows.json", ["--model", "eta", "--no-rows"]),
    ],
)
def test_the_profile(config, recorded, name, options):
    text = cli("report", "-c", config, "--at", deliveries.AT, "--format", "json", *options).stdout
    text = json.dumps(json.loads(text), indent=2, sort_keys=True) + "\n"
    assert dict(leaves(json.loads(text))) == same(dict(leaves(json.loads(recorded(name, text)))))


ERRORS = ["rows", "mean_error", "mae", "mse", "rmse", "r2", "mape", "wape", "nrmse", "max_error"]
OF_A_SIDE = [
    *("rows", "counts.label_coverage", 'bias["km"].means["over"]', 'bias["km"].range'),
    *('bias["city"].modes["under"]', 'correlations["target"]["km"]', 'correlations["prediction"]["km"]'),
    *(f"{errors}.{name}" for errors in ("errors", 'groups["under"]') for name in ERRORS),
    *(f'groups["{group}"].rows' for group in ("majority", "over")),
]
DRIFT = ["test", "score", "threshold", "crossed", "p_value", "detected", "unseen_ratio"]
SEGMENT = ["current.mae", "reference.mae", "degraded", "mix_effect", "rate_effect"]
ATTRIBUTES = [
    *(f"{side}.{path}" for side in ("current", "reference") for path in OF_A_SIDE),
    *(
        'quality["mae"].threshold',
        'quality["mae"].degraded',
        'unavailable["quality"]',
        'unavailable["drift"]',
    ),
    *(f'drift["km"].{name}' for name in DRIFT),
    *(f'segments["city"]["Lyon"].{path}' for path in SEGMENT),
    *(f"causes[0].{name}" for name in ("description", "share_of_rise", "rows", "mae", "reference_mae")),
    *(f"challenge.{name}" for name in ("champion", "paired", "difference", "lower", "upper", "verdict")),
    *("estimate", "version", "window"),
]


def test_the_attributes_that_the_python_page_shows(config, recorded):
    rows = pd.read_sql("SELECT * FROM t", f"sqlite:///{config.with_name('rows.db')}")
    keys = {"timestamp": "ts", "prediction": "p", "actual": "y", "version": "version", "champion": "v2"}
    keys |= {"features": {"numeric": ["km"], "categorical": ["city"]}, "segments": ["city"]}
    evaluation = evaluate(rows[rows.ts >= "2026-03-15"], rows[rows.ts < "2026-03-14"], **keys)
    assert [result.version for result in evaluation.results] == ["v1", "v2"]
    assert evaluation.result(version="v2") is evaluation.results[1]

    values = {path: eval(f"result.{path}", {"result": evaluation.result()}) for path in ATTRIBUTES}
    assert values == same(json.loads(recorded("attributes.json", json.dumps(values, indent=2) + "\n")))
