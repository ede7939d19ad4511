"""What Grafana does between a dashboard's JSON and its drawing code.

Variables and frames follow the rules of its Prometheus data source. The transformations, overrides and
formatting are Grafana's own, run by node.
"""

import json
import re
import subprocess
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import urlopen

import pandas as pd

from regression_dashboards import Options, dashboards
from support.processes import program

GRAFANA = Path(__file__).parent / "grafana"
BOARDS = {board["uid"]: board for board in dashboards(Options()).values()}
VARIABLE = re.compile(r"\$(\w+)|\$\{([\w.]+)(?::(\w+))?\}")


def panels_of(board):
    return [panel for panel in board["panels"] if "targets" in panel]


class Grafana:
    def __init__(self, prometheus):
        self.prometheus = prometheus
        command = [program("node"), GRAFANA / "transform.cjs"]
        self.node = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def close(self):
        self.node.communicate(timeout=60)

    def ask(self, path, **parameters):
        url = f"{self.prometheus.url}/api/v1/{path}"
        try:
            with urlopen(url, urlencode(parameters).encode(), 60) as response:
                return json.load(response)["data"]["result"]
        except HTTPError as error:
            raise AssertionError(error.read().decode()) from None

    def transform(self, panel, frames):
        print(json.dumps({"panel": panel, "frames": frames}), file=self.node.stdin, flush=True)
        return json.loads(self.node.stdout.readline())


class Page:
    """A dashboard on the `seconds` before `at`. A variable that is not chosen takes its first option."""

    def __init__(self, grafana, uid, at, seconds=60, **chosen):
        self.grafana, self.board, self.at, self.seconds = grafana, BOARDS[uid], at, seconds
        self.values, self.options = {"__range": f"{seconds}s", "__to": str(int(at * 1000))}, {}
        for variable in self.board["templating"]["list"]:
            name = variable["name"]
            self.options[name] = (
                self._options(variable) if variable["type"] == "query" else [variable["query"]]
            )
            self.values[name] = chosen.get(name, [*self.options[name], ""][0])

    def _options(self, variable):
        query = re.fullmatch(r"query_result\((.+)\)", self.fill(variable["query"]))[1]
        found = []
        for item in self.grafana.ask("query", query=query, time=self.at):
            labels = ",".join(f'{name}="{value}"' for name, value in item["metric"].items())
            found.append(re.search(variable["regex"][1:-1], f"{{{labels}}} {item['value'][1]} {self.at}")[1])
        return sorted(found) if variable["sort"] else found

    def fill(self, text):
        def value(match):
            found = self.values[match[1] or match[2]]
            return quote(found, safe="") if match[3] == "percentencode" else found

        return VARIABLE.sub(value, text)

    def __getitem__(self, title):
        """By its title as the JSON has it."""
        (panel,) = (panel for panel in panels_of(self.board) if panel["title"] == title)
        return self.show(panel)

    def __iter__(self):
        return map(self.show, panels_of(self.board))

    def show(self, panel):
        (target,) = panel["targets"]
        query = self.fill(target["expr"])
        if target["instant"]:
            answer = self.grafana.ask("query", query=query, time=self.at)
        else:
            step = self.seconds / 30
            answer = self.grafana.ask(
                "query_range", query=query, start=self.at - self.seconds, end=self.at, step=step
            )
        frames = [_frame(series, target["legendFormat"]) for series in answer] or [{"fields": []}]
        steps = panel.get("transformations")
        merged = steps and self.grafana.transform(panel | {"transformations": steps[:-1]}, frames)
        return Shown(panel, self.grafana.transform(panel, frames), merged[0] if merged else [])


def _frame(series, legend):
    labels, points = series["metric"], series.get("values") or [series["value"]]
    name = re.sub(r"\{\{(\w+)\}\}", lambda match: labels.get(match[1], ""), legend)
    time = {"name": "Time", "type": "time", "values": [time * 1000 for time, _ in points]}
    value = {"name": "Value", "type": "number", "values": [float(value) for _, value in points]}
    return {"refId": "A", "fields": [time, value | {"labels": labels, "config": {"displayNameFromDS": name}}]}


class Shown:
    def __init__(self, panel, frames, all_columns):
        """`all_columns` include those that a table is only sorted by."""
        self.all_columns = {field["name"]: field["values"] for field in all_columns}
        self.panel, self.title, self.frames = panel, panel["title"], frames
        self.fields = [field for frame in frames for field in frame if field["type"] != "time"]

    def _table(self, key):
        (frame,) = self.frames
        return pd.DataFrame({field["title"]: field[key] for field in frame})

    @property
    def table(self):
        return self._table("values")

    @property
    def text(self):
        return self._table("text")

    @property
    def lines(self):
        return {field["title"].strip(): field["values"] for field in self.fields}

    @property
    def last(self):
        return {name: values[-1] for name, values in self.lines.items()}
