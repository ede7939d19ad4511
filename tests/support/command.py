"""The command line as a user runs it, and its metrics as a scraper reads them."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

import yaml
from prometheus_client.parser import text_string_to_metric_families

from regression_exporter.cli import main

COMMAND = [sys.executable, "-m", "regression_exporter"]


class Outcome(NamedTuple):
    status: int
    stdout: str
    stderr: str


def cli(*arguments):
    """Run a command in this process, which saves a second of imports each time."""
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
    status = 0
    with patch.object(sys, "argv", ["", *map(str, arguments)]), redirect_stdout(out), redirect_stderr(err):
        try:
            main()
        except SystemExit as stop:
            status = stop.code or 0
    return Outcome(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def write_config(directory, *models, **top_level):
    path = directory / "config.yml"
    path.write_text(yaml.safe_dump({**top_level, "models": list(models)}, sort_keys=False), encoding="utf-8")
    return path


class Metrics:
    """Parsed exposition. Names are given without the `regression_` prefix."""

    def __init__(self, text):
        self.text = text
        self.samples = {}
        for family in text_string_to_metric_families(text):
            for sample in family.samples:
                self.samples.setdefault(sample.name.removeprefix("regression_"), []).append(sample)

    def matching(self, name, **labels):
        return [sample for sample in self.samples.get(name, []) if labels.items() <= sample.labels.items()]

    def __call__(self, name, **labels):
        """The value of the one series that matches."""
        found = self.matching(name, **labels)
        assert len(found) == 1, f"{name}{labels} matches {len(found)} series"
        return found[0].value

    def by(self, name, label, **labels):
        return {sample.labels[label]: sample.value for sample in self.matching(name, **labels)}


def once(config, at=None):
    outcome = cli("once", "-c", config, *(["--at", at] if at else []))
    assert outcome.status == 0, outcome.stderr
    return Metrics(outcome.stdout)
