"""The dashboards' JSON: well formed, and of the types that Grafana expects."""

import copy
import json
import re
import subprocess
from datetime import timedelta
from itertools import combinations
from statistics import median

import pytest

from dashboards.viewer import BOARDS, GRAFANA, VARIABLE, every_panel, panels_of
from regression_dashboards import Options, dashboards, links
from regression_dashboards.queries.promql import series
from support.processes import program

every_board = pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
_GRAFANAS_OWN = re.compile(r"__(range|rate_interval|to|url_time_range|data\.fields\.\w+)")


@every_board
def test_panels_have_distinct_ids_and_titles_and_do_not_overlap(board):
    panels = every_panel(board)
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
        for part in (panel, *panel["targets"]):
            assert part["datasource"] == {"type": "prometheus", "uid": "${datasource}"}


def test_queries_are_short_enough_to_read():
    queries = [
        one["expr"] for board in BOARDS.values() for panel in panels_of(board) for one in panel["targets"]
    ]
    choices = [one["query"] for board in BOARDS.values() for one in board["templating"]["list"]]
    assert median(map(len, queries)) <= 400 and max(map(len, queries + choices)) <= 1_500
    assert max(len(line) for query in queries for line in query.splitlines()) <= 250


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
        "TARGET_DRIFT": ["Drift in time"],
        "FEATURE_DRIFT": ["Drift in time"],
        "MISSING_AND_UNSEEN": ["Missing and unseen values"],
        "SEGMENTS": ["Segments"],
    }


def test_options_reach_every_dashboard():
    for board in dashboards(
        Options("mimir", "https://ml.example/exporter/", timedelta(hours=25), env_label="stage")
    ).values():
        source, lookback, *_ = board["templating"]["list"]
        assert (source["current"]["value"], lookback["query"]) == ("mimir", "1d1h")
        assert re.match(r"https://ml\.example/exporter/($|report\?)", board["links"][1]["url"])
        assert not re.search("localhost|ENV_LABEL|env=~", text := json.dumps(board)) and "stage=~" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(("maee", {}), "no metric regression_maee"), (("mae", {"column": "x"}), "no label column")],
)
def test_a_query_cannot_be_built_from_a_name_that_is_not_published(arguments, message):
    with pytest.raises(ValueError, match=message):
        series(arguments[0], **arguments[1])


def _declarations(board):
    """Each part of a dashboard with its type. An override is checked as the field config that it sets."""
    yield "Dashboard", {key: value for key, value in board.items() if key not in ("panels", "annotations")}
    for mark in board["annotations"]["list"]:  # the rest are the data source's own keys
        yield (
            "Annotation",
            {key: mark[key] for key in mark.keys() - {"expr", "titleFormat", "useValueForTime"}},
        )
    for panel in every_panel(board):
        kind = json.dumps(panel["type"])
        yield ("Row", panel | {"panels": []}) if panel["type"] == "row" else (f"Panel<{kind}>", panel)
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
