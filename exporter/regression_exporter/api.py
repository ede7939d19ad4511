"""The Python API: data frames in, the daemon's `Evaluation` out."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import pandas as pd
import pyarrow as pa

from .config import Settings, validate
from .data.convert import to_rows
from .data.dataset import WindowRows, by_version, whole
from .data.rows import DEFAULT_VERSION, Rows
from .errors import ConfigError
from .evaluation import Evaluation
from .outputs.prometheus.series import render, result_series
from .stats.evaluate import evaluate_window
from .stats.reference import PreparedReference
from .words import suggestion

__all__ = ["Evaluation", "evaluate", "to_prometheus"]

_WINDOW = "all"


def evaluate(
    current: pd.DataFrame,
    reference: pd.DataFrame | None = None,
    *,
    prediction: str | None = None,
    actual: str | None = None,
    features: Mapping[str, Sequence[str]] | None = None,
    **keys: Any,
) -> Evaluation:
    """Evaluate all of `current` as one window, against `reference` if there is one.

    `features` is {"numeric": [...], "categorical": [...]}. `keys` are the other keys of a model in the config
    that say what to measure, such as `timestamp`, `segments`, `drift` and `thresholds`.
    Raises ConfigError for a bad key or a missing column, and EvaluationError for data that cannot be read.
    """
    settings = validate(Settings, {"prediction": prediction, "actual": actual, "features": features, **keys})
    if reference is None:
        try:
            settings.check_without_reference()
        except ValueError as error:
            raise ConfigError(str(error)) from None

    rows = _rows(current, "current", settings, optional=())
    datasets = by_version(rows, settings) or {DEFAULT_VERSION: whole(rows, settings)}
    references = {}
    if reference is not None:
        held_out = whole(_rows(reference, "reference", settings, settings.optional_in_reference), settings)
        references = dict.fromkeys(datasets, PreparedReference(settings, WindowRows(held_out, held_out)))
    versions = {version: WindowRows(dataset, dataset) for version, dataset in datasets.items()}
    return Evaluation(
        settings, datetime.now(UTC), tuple(evaluate_window(settings, _WINDOW, versions, references))
    )


def to_prometheus(evaluation: Evaluation) -> str:
    """The results as Prometheus text, for a Pushgateway or the node exporter's textfile collector."""
    return render(result_series(evaluation)).decode()


def _rows(frame: pd.DataFrame, which: str, settings: Settings, optional: tuple[str, ...]) -> Rows:
    if not isinstance(frame, pd.DataFrame):
        raise ConfigError(f"`{which}` is a {type(frame).__name__}; pass a pandas DataFrame")
    frame = frame.rename(columns=str)
    if settings.timestamp in frame.index.names and settings.timestamp not in frame.columns:
        frame = frame.reset_index(settings.timestamp)
    present = list(frame.columns)
    for name in settings.columns:
        if present.count(name) > 1:
            raise ConfigError(f"`{which}` has two columns named {name!r}; drop or rename one")
        if name not in present and name not in optional:
            raise ConfigError(f"`{which}` has no column {name!r}; {suggestion(name, present)}")
    rows = to_rows(
        pa.table({name: _array(frame[name]) for name in settings.columns if name in present}), settings
    )
    # Without a timestamp, the frame's own order is the one that the report draws.
    return rows if rows.time is None else rows.in_order()


def _array(column: "pd.Series[Any]") -> pa.Array:
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # mixed types, such as numbers and "n/a"
        return pa.array(column.astype("string"))
