"""Public data sets with the results of Evidently 0.1.57, scikit-learn and SciPy, from ORACLE_DIR."""

import json
import os
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

CASES = ["bike_tutorial", "bike_large", "beijing_pm25", "abalone_no_drift", "wine_ties"]


class Case:
    def __init__(self, directory):
        self.expected = json.loads((directory / "expected.json").read_text())
        self.rows = pd.read_csv(directory / "rows.csv.gz", parse_dates=["ts"])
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


@cache
def oracle(name):
    if not (directory := os.environ.get("ORACLE_DIR")):
        pytest.skip("set ORACLE_DIR to the folder of oracle cases")
    return Case(Path(directory) / name)
