"""The Python API: data frames in, the daemon's `Evaluation` out."""

import html
from collections.abc import Mapping, Sequence
from copy import deepcopy
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Protocol

import pandas as pd
import pyarrow as pa

from .config import ALL, Settings, validate
from .data.convert import to_rows
from .data.dataset import Dataset, Freshness, Reading, WindowRows, by_version, together, whole
from .data.frames import Columns, arrow_columns, pandas_columns
from .data.rows import DEFAULT_VERSION, Rows
from .data.spelling import spelt_like
from .data.versions import champion_of
from .errors import ConfigError
from .files import replacing
from .outputs.prometheus.findings import STATE
from .outputs.prometheus.series import collect, render, result_series
from .outputs.view import Selection, view_of
from .stats.evaluate import Evaluator
from .stats.evaluation import Evaluation as PlainEvaluation
from .words import column_suggestion

__all__ = ["Evaluation", "Prepared", "evaluate", "prepare", "to_prometheus"]


class ArrowFrame(Protocol):
    """A frame that Arrow can read, such as one of Polars, PyArrow or DuckDB."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class Evaluation(PlainEvaluation):
    """An evaluation that can write itself out, and that shows itself in a notebook."""

    def to_html(
        self,
        path: str | Path | None = None,
        *,
        window: str | None = None,
        version: str | None = None,
        segment: tuple[str, str] | None = None,
        sections: str | Sequence[str] | None = None,
        rows: bool = True,
    ) -> str | None:
        """The report as a page that works offline: written to `path`, or else returned.

        `segment` is (column, value). `sections` is "short" or a list of names. Without `rows`, the page
        holds only aggregates.
        """
        from .outputs.report.pages import render_html

        view = view_of(self, Selection(window, version, segment), single_rows=rows, page=True)
        return _delivered(render_html(view, [sections] if isinstance(sections, str) else sections), path)

    def to_json(
        self,
        path: str | Path | None = None,
        *,
        window: str | None = None,
        version: str | None = None,
        segment: tuple[str, str] | None = None,
        rows: bool = True,
    ) -> str | None:
        """The profile as JSON: written to `path`, or else returned."""
        from .outputs.profile import render_json

        return _delivered(
            render_json(view_of(self, Selection(window, version, segment), single_rows=rows)), path
        )

    def _repr_html_(self) -> str:
        """The report in a frame, which keeps its styles and scripts apart from the notebook's."""
        page = html.escape(self.to_html() or "")
        return (
            '<iframe title="Model report" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 800px; border: 0" srcdoc="{page}"></iframe>'
        )


class Prepared:
    """The keys and the reference of many evaluations. `prepare` makes one."""

    def __init__(self, settings: Settings, reference: Dataset | None) -> None:
        self._settings, self._reference, self._evaluator = settings, reference, Evaluator(settings)
        self._spelt = reference

    def evaluate(self, current: pd.DataFrame | ArrowFrame) -> Evaluation:
        """Evaluate all of `current` as one window. The first call also does the reference's statistics."""
        settings = self._settings
        rows = _rows(current, "current", settings, optional=())
        datasets = by_version(rows, settings) or {DEFAULT_VERSION: whole(rows, settings)}
        versions = {version: WindowRows(dataset, dataset) for version, dataset in datasets.items()}
        champion, references = champion_of(settings, versions), {}
        if settings.version:
            every = together(rows, settings, champion) if datasets.keys() - {champion} else datasets[champion]
            versions[ALL] = WindowRows(every, every)
        if self._reference and self._spelt:
            spelt = spelt_like(self._reference, list(datasets.values()))
            self._spelt = self._spelt if self._spelt.equals(spelt) else spelt  # the same object is not redone
            references = dict.fromkeys(versions, WindowRows(self._spelt, self._spelt))
        window = settings.alerting_window
        reading = Reading(
            Freshness(datetime.now(UTC)), {window: versions}, {window: references}, {window: champion}
        )
        plain = self._evaluator.evaluate(reading)
        return Evaluation(settings, plain.freshness, plain.results, overall=plain.overall)


def prepare(reference: pd.DataFrame | ArrowFrame | None, **keys: Any) -> Prepared:
    """For evaluating many windows against one reference, which is copied. `keys` are those of `evaluate`."""
    settings = validate(Settings, keys)
    if reference is not None:
        rows = _rows(reference, "reference", settings, settings.optional_in_reference)
        return Prepared(settings, whole(deepcopy(rows), settings))
    try:
        settings.check_without_reference()
    except ValueError as error:
        raise ConfigError(str(error)) from None
    return Prepared(settings, None)


def evaluate(
    current: pd.DataFrame | ArrowFrame,
    reference: pd.DataFrame | ArrowFrame | None = None,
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
    return prepare(reference, prediction=prediction, actual=actual, features=features, **keys).evaluate(
        current
    )


def to_prometheus(evaluation: PlainEvaluation) -> str:
    """The results as Prometheus text, for a Pushgateway or the node exporter's textfile collector."""
    state = collect(STATE, (evaluation.verdict.state, evaluation.settings), evaluation.settings.name)
    return render(state | result_series(evaluation)).decode()


def _delivered(text: str, path: str | Path | None) -> str | None:
    if path is None:
        return text
    with replacing(Path(path)) as file:
        file.write(text)
    return None


def _rows(frame: object, which: str, settings: Settings, optional: tuple[str, ...]) -> Rows:
    columns = _columns(frame, which, settings)
    present = [name for name, _ in columns]
    for name in settings.columns:
        if present.count(name) > 1:
            raise ConfigError(f"`{which}` has two columns named {name!r}; drop or rename one")
        if name not in present and name not in optional:
            raise ConfigError(f"`{which}` has no column {name!r}; {column_suggestion(name, present)}")
    wanted = set(settings.columns)
    rows = to_rows(pa.table({name: convert() for name, convert in columns if name in wanted}), settings)
    # Without a timestamp, the frame's own order is the one that the report draws.
    return rows if rows.time is None else rows.in_order()


def _columns(frame: object, which: str, settings: Settings) -> Columns:
    if isinstance(frame, pd.DataFrame):
        return pandas_columns(frame, settings)
    kind = f"{type(frame).__module__.partition('.')[0]}.{type(frame).__name__}"
    if not (hasattr(frame, "__arrow_c_stream__") or hasattr(frame, "__arrow_c_array__")):
        raise ConfigError(
            f"`{which}` is a {kind}; pass a pandas DataFrame, or a Polars, PyArrow or other Arrow frame"
        )
    try:
        return arrow_columns(pa.table(frame), settings)
    except pa.ArrowException as error:  # its text may quote a value
        raise ConfigError(
            f"`{which}` is a {kind} that Arrow cannot read as a table ({type(error).__name__}); "
            "pass a frame with only the columns that are needed"
        ) from None
