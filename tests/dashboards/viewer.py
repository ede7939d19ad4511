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


_STEPS = [1, 2, 5, 10, 15, 20, 30, 60, 120, 300, 600, 900, 1200, 1800, 3600]
_SPECIAL = re.compile(r"[\\^$*+?.()|[\]{}/]")


def every_panel(board):
    """Rows too, and what is collapsed under them."""
    return [one for panel in board["panels"] for one in (panel, *panel.get("panels", []))]


def panels_of(board):
    return [panel for panel in every_panel(board) if "targets" in panel]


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
        answer = json.loads(self.node.stdout.readline())
        assert not isinstance(answer, str), f"{panel['title']}: {answer}"
        return answer


class Page:
    """A dashboard on the `seconds` before `at`. A variable that is not chosen takes its first option.

    `scrape` is the data source's setting, in seconds. Without it, a range has 30 steps that end at `at`,
    which suits a server that has only just begun to scrape every second.
    """

    def __init__(self, grafana, uid, at, seconds=60, scrape=None, **chosen):
        self.grafana, self.board, self.at, self.seconds = grafana, BOARDS[uid], at, seconds
        self.values, self.options = {"__range": f"{seconds}s", "__to": str(int(at * 1000))}, {}
        self.scrape = scrape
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
            line = f"{{{labels}}} {item['value'][1]} {self.at}"
            found += re.findall(variable["regex"][1:-1], line)
        return sorted(found) if variable["sort"] else found

    def fill(self, text):
        def value(match):
            found = self.values[match[1] or match[2]]
            if match[3] == "regex":
                return _SPECIAL.sub(r"\\\g<0>", found)
            return quote(found, safe="") if match[3] == "percentencode" else found

        return VARIABLE.sub(value, text)

    def __getitem__(self, title):
        """By its title as the JSON has it."""
        (panel,) = (panel for panel in panels_of(self.board) if panel["title"] == title)
        return self.show(panel)

    def __iter__(self):
        return map(self.show, panels_of(self.board))

    def show(self, panel):
        frames = []
        for target in panel["targets"]:
            answer = self.answer(target["expr"], None if target["instant"] else panel)
            frames += [_frame(series, target) for series in answer] or [
                {"refId": target["refId"], "fields": []}
            ]
        steps = panel.get("transformations")
        merged = steps and self.grafana.transform(panel | {"transformations": steps[:-1]}, frames)
        return Shown(panel, self.grafana.transform(panel, frames), merged[0] if merged else [])

    def answer(self, query, over_time=None):
        """`over_time` is the panel of a range query."""
        if over_time is None:
            return self.grafana.ask("query", query=self.fill(query), time=self.at)
        step, start, end, scrape = self.seconds / 30, self.at - self.seconds, self.at, self.scrape
        if scrape:
            scrape = {"1m": 60}[over_time["interval"]] if "interval" in over_time else scrape
            wanted = self.seconds / over_time.get("maxDataPoints", 1000)
            step = max(scrape, min(_STEPS, key=lambda step: abs(step - wanted)))
            start, end = start // step * step, end // step * step
        self.values["__rate_interval"] = f"{round(1000 * max(step + (scrape or 1), 4 * (scrape or 0.25)))}ms"
        return self.grafana.ask("query_range", query=self.fill(query), start=start, end=end, step=step)

    def marks(self, name):
        """An annotation's titles, each with its times in seconds."""
        [mark] = (one for one in self.board["annotations"]["list"] if one["name"] == name)
        return {
            _legend(mark["titleFormat"], one["metric"]): {float(value) / 1000 for _, value in one["values"]}
            for one in self.answer(mark["expr"], {})
        }


def _legend(text, labels):
    return re.sub(r"\{\{(\w+)\}\}", lambda match: labels.get(match[1], ""), text)


def _frame(series, target):
    labels, points = series["metric"], series.get("values") or [series["value"]]
    name = _legend(target["legendFormat"], labels)
    time = {"name": "Time", "type": "time", "values": [time * 1000 for time, _ in points]}
    value = {
        "name": "Value",
        "type": "number",
        "values": [None if value == "NaN" else float(value) for _, value in points],
    }
    return {
        "refId": target["refId"],
        "fields": [time, value | {"labels": labels, "config": {"displayNameFromDS": name}}],
    }


class Shown:
    def __init__(self, panel, frames, all_columns):
        """`all_columns` include those that a table is only sorted by."""
        self.all_columns = {field["title"]: field["values"] for field in all_columns}
        self.panel, self.title, self.frames = panel, panel["title"], frames
        fields = [field for frame in frames for field in frame if field["type"] != "time" and field["values"]]
        self.words = [field["title"] for field in fields if field["name"] == "nothing"]
        """What a plot says in place of its points."""
        self.fields = [] if self.words else fields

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

    def in_time(self, name):
        [(time, values)] = (frame for frame in self.frames if frame and frame[1]["title"].strip() == name)
        return pd.Series(values["values"], [at / 1000 for at in time["values"]], float)

    @property
    def last(self):
        return {name: values[-1] for name, values in self.lines.items()}
