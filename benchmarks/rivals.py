"""The peers' runs on our rows, and the check that their numbers and our exposition agree."""

import math
from pathlib import Path

import pyarrow.parquet as pq

from support.command import Metrics

from .data import END, Data
from .peers import EVIDENTLY, NANNYML
from .stage import Stage, iso

_EXACT = 1e-9
_NANNYML_BINS = 10_000


def nannyml(stage: Stage, data: Data) -> dict:
    url = stage.database().url.replace("postgresql:", "postgresql+psycopg2:")
    sql = window_query(data, stage.table(data), ", ".join(_columns(data)))
    runs = 2 if data.rows > 100_000 else 7
    return _run(NANNYML, "nannyml_calculate.py", stage, data, url=url, sql=sql, runs=runs)


def evidently(stage: Stage, data: Data) -> dict:
    return _run(EVIDENTLY, "evidently_report.py", stage, data, window=_file(stage, data, "current"))


def window_query(data: Data, table: str, columns: str = "*") -> str:
    return f"SELECT {columns} FROM {table} WHERE ts >= '{iso(data.start)}' AND ts < '{iso(END)}'"


def check_nannyml(text: str, theirs: dict[str, float], data: Data) -> None:
    """Its Jensen-Shannon is in bits. Its Wasserstein is in the column's unit, and read off a histogram."""
    ours, reference = _values(text), data.reference().to_pandas()
    for name, value in theirs.items():
        if name in data.features["categorical"]:
            _agree("NannyML", name, ours[name], value * math.sqrt(math.log(2)))
        elif name in reference:
            column = reference[name]
            bin_width = (column.max() - column.min()) / _NANNYML_BINS
            _agree("NannyML", name, ours[name] * column.std(ddof=0), value, within=2 * bin_width)
        else:
            _agree("NannyML", name, ours[name], value)


def check_evidently(text: str, theirs: dict[str, float]) -> None:
    ours = _values(text)
    for name, value in theirs.items():
        _agree("Evidently", name, ours[name], value / 100 if name == "mape" else value)


def _values(text: str) -> dict[str, float]:
    metrics = Metrics(text)
    quality = {name: metrics(name) for name in ("mae", "mse", "rmse", "mean_error", "r2")}
    return quality | {"mape": metrics("mape_ratio")} | metrics.by("drift_score", "column")


def _agree(peer: str, name: str, ours: float, theirs: float, within: float = 0) -> None:
    if not math.isclose(ours, theirs, rel_tol=_EXACT, abs_tol=within):
        raise SystemExit(f"error: {name} is {ours!r} here and {theirs!r} in {peer}")


def _columns(data: Data) -> list[str]:
    """A peer gets only those that it measures."""
    return ["prediction", "actual", *data.features["numeric"], *data.features["categorical"]]


def _file(stage: Stage, data: Data, part: str) -> str:
    path = stage.directory / f"{part}.parquet"
    pq.write_table(getattr(data, part)().select(_columns(data)), path)
    return str(path)


def _run(peer, script: str, stage: Stage, data: Data, **more) -> dict:
    categorical = data.features["categorical"]
    request = {
        "reference": _file(stage, data, "reference"),
        "numeric": [name for name in _columns(data) if name not in categorical],
        "categorical": categorical,
    }
    return peer.run(Path(__file__).with_name(script), request | more)
