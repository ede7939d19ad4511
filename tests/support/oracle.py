"""Rows with the results of Evidently 0.1.57, scikit-learn and SciPy.

The seeded cases come from tests/recorded. The public data sets come from ORACLE_DIR, and skip without it.
"""

import json
import os
from functools import cache
from io import StringIO
from pathlib import Path

import pandas as pd
import pytest

from recorded import simulation

SEEDED = list(simulation.DESIGNS)
PUBLIC = ["bike_tutorial", "bike_large", "beijing_pm25", "abalone_no_drift", "wine_ties"]
CASES = SEEDED + PUBLIC


class Case:
    def __init__(self, results, csv):
        self.expected = json.loads(results.read_text())
        self.rows = pd.read_csv(csv, parse_dates=["ts"])
        self.windows = self.expected["windows"]
        self.reference = {key: self.expected["reference"][key] for key in ("start", "end")}
        self.features = {kind: self.expected[kind] for kind in ("numeric", "categorical")}

    def between(self, period):
        return self.rows[(self.rows.ts >= period["start"]) & (self.rows.ts < period["end"])]

    def model(self, window, **keys):
        """The config of a model that, evaluated at the window's end, sees exactly that window."""
        hours = (pd.Timestamp(window["end"]) - pd.Timestamp(window["start"])) // pd.Timedelta(hours=1)
        columns = {
            "timestamp": "ts",
            "prediction": "prediction",
            "actual": "actual",
            "features": self.features,
        }
        return {"name": "oracle", **columns, "windows": [f"{hours}h"], "reference": self.reference, **keys}


def _seeded(name):
    text, _ = simulation.simulate(name)
    case = Case(Path(simulation.__file__).with_name(f"{name}.json"), StringIO(text))
    assert simulation.checksum(text) == case.expected["rows_sha256"], (
        f"the results of {name} were recorded for other rows; see tests/recorded/record.py"
    )
    return case


@cache
def oracle(name):
    if name in SEEDED:
        return _seeded(name)
    if not (directory := os.environ.get("ORACLE_DIR")):
        pytest.skip("set ORACLE_DIR to the folder of oracle cases")
    return Case(Path(directory, name, "expected.json"), Path(directory, name, "rows.csv.gz"))
