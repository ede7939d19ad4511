"""The dashboards' JSON: well formed, and of the types that Grafana expects."""

import copy
import json
import re
import subprocess
from itertools import combinations

import pytest

from dashboards.viewer import BOARDS, GRAFANA, VARIABLE, panels_of
from regression_dashboards import Options, dashboards, links
from regression_dashboards.queries.promql import result
from support.processes import program

every_board = pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
_GRAFANAS_OWN = re.compile(r"__(range|to|url_time_range|data\.fields\.\w+)")


@every_board
def test_panels_have_distinct_ids_and_titles_and_do_not_overlap(board):
    panels = board["panels"]
    assert len({panel["id"] for panel in panels}) == len(panels)
    assert len({panel["title"] for panel in panels_of(board)}) == len(panels_of(board))
    boxes = [panel["gridPos"] for panel in panels]
    assert all(box["x"] + box["w"] <= 24 for box in boxes)
    for a, b in combinations(boxes, 2):
        assert any(a[at] + a[size] <= b[at] or b[at] + b[size] <= a[at] for at, size in ("xw", "yh"))


@every_board
def test_every_panel_explains_itself(board):
    for panel in panels_of(board):
        defaults = panel["fieldConfig"]["defaults"]
        assert all((panel["title"], panel["description"], defaults["unit"], defaults["noValue"]))
        assert panel["pluginVersion"] == _installed("schema")
        assert len(panel["targets"]) == 1, "two queries could read two evaluations"
        assert (
            panel["datasource"]
            == panel["targets"][0]["datasource"]
            == {"type": "prometheus", "uid": "${datasource}"}
        )


def _installed(package):
    return json.loads((GRAFANA / "node_modules/@grafana" / package / "package.json").read_text())["version"]


def _undefined(part, defined):
    names = {match[1] or match[2] for match in VARIABLE.finditer(json.dumps(part))}
    return {name for name in names - defined if not _GRAFANAS_OWN.fullmatch(name)}


@every_board
def test_variables_are_defined_before_they_are_used(board):
    defined = set()
    for variable in board["templating"]["list"]:
        assert not _undefined(variable, defined)
        defined.add(variable["name"])
    assert not _undefined(board, defined)


@every_board
def test_links_in_tables_name_real_columns_dashboards_and_variables(board):
    for panel in panels_of(board):
        overrides = panel["fieldConfig"]["overrides"]
        text = json.dumps(overrides)
        assert set(re.findall(r"__data\.fields\.(\w+)", text)) <= {o["matcher"]["options"] for o in overrides}
        for uid, query in re.findall(r'"/d/([\w-]+)\?([^"]*)', text):
            assert set(re.findall(r"var-(\w+)=", query)) <= {
                v["name"] for v in BOARDS[uid]["templating"]["list"]
            }


def test_the_panels_that_alerts_link_to_exist():
    found = {
        name: [panel["title"] for panel in BOARDS[link.dashboard]["panels"] if panel["id"] == link.panel]
        for name, link in vars(links).items()
        if isinstance(link, links.PanelLink)
    }
    assert found == {
        "ON_CALL_TABLE": ["Models"],
        "QUALITY": ["MAE against its reference and limit"],
        "INTERVAL_COVERAGE": ["Interval coverage"],
        "TARGET_DRIFT": ["Drift in time"],
        "FEATURE_DRIFT": ["Drift in time"],
        "MISSING_AND_UNSEEN": ["Missing and unseen values"],
        "SEGMENTS": ["Segments"],
    }


def test_options_reach_every_dashboard():
    for board in dashboards(Options("mimir", "https://ml.example/exporter/", "25h")).values():
        source, lookback, *_ = board["templating"]["list"]
        assert (source["current"]["value"], lookback["query"]) == ("mimir", "25h")
        assert re.match(r"https://ml\.example/exporter/($|report\?)", board["links"][1]["url"])
        assert "localhost" not in json.dumps(board)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["maee"], "no metric regression_maee"), (["mae", "column"], "no label column")],
)
def test_a_query_cannot_be_built_from_a_name_that_is_not_published(arguments, message):
    with pytest.raises(ValueError, match=message):
        result(*arguments)


def _declarations(board):
    """Each part of a dashboard with its type. An override is checked as the field config that it sets."""
    yield "Dashboard", {key: value for key, value in board.items() if key != "panels"}
    for panel in board["panels"]:
        kind = json.dumps(panel["type"])
        yield ("Row" if panel["type"] == "row" else f"Panel<{kind}>"), panel
        if config := panel.get("fieldConfig"):
            yield f"FieldConfig<{kind}>", config["defaults"]
            for override in config["overrides"]:
                for item in override["properties"]:
                    parent, _, name = item["id"].rpartition(".")
                    value = {name: item["value"]}
                    yield f"FieldConfig<{kind}>", {parent: value} if parent else value


def test_the_json_has_grafanas_types_and_planted_mistakes_do_not(tmp_path):
    sound = [item for board in BOARDS.values() for item in _declarations(board)]
    scatter = next(value for kind, value in sound if kind == 'Panel<"xychart">')
    wrong_value, wrong_key = copy.deepcopy(scatter), copy.deepcopy(scatter)
    wrong_value["options"]["mapping"] = "by hand"
    wrong_key["options"]["series"][0]["colour"] = {}
    planted = [
        ('Panel<"xychart">', wrong_value),
        ('Panel<"xychart">', wrong_key),
        ('FieldConfig<"timeseries">', {"custom": {"fillBelow": "5%"}}),
    ]
    declarations = planted + sound
    lines = [
        f"const _{i}: types.{kind} = {json.dumps(value)};" for i, (kind, value) in enumerate(declarations)
    ]
    source = tmp_path / "dashboards.ts"
    source.write_text(
        "\n".join([*lines, f"import type * as types from {json.dumps(str(GRAFANA / 'types'))};"])
    )
    options = "--noEmit --strict --skipLibCheck --module preserve --moduleResolution bundler --target es2022"
    compiler = [program("node"), GRAFANA / "node_modules/typescript/bin/tsc", *options.split(), source]
    output = subprocess.run(compiler, capture_output=True, text=True, cwd=tmp_path).stdout
    assert re.findall(r"^(\S+?)\((\d+),", output, re.MULTILINE) == [(source.name, line) for line in "123"], (
        output
    )
