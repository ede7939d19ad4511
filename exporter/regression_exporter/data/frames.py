"""The columns of data frames as ordinary Arrow arrays. Periods, intervals and UUIDs keep their meaning."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from ..config import Settings
from .arrow import plain

Column: TypeAlias = pa.Array | pa.ChunkedArray
Columns = list[tuple[str, Callable[[], Column]]]
"""Each column's name, which may repeat, and its conversion, which is left undone unless it is needed."""


def pandas_columns(frame: pd.DataFrame, settings: Settings) -> Columns:
    """The frame's columns, and the named levels of its index that no column hides."""

    def column(place: int, name: str) -> Column:
        return _from_pandas(frame.iloc[:, place], name, settings)

    def level(place: int, name: str) -> Column:
        return _from_pandas(pd.Series(frame.index.get_level_values(place)), name, settings)

    names = [_name(label) for label in frame.columns]
    levels = [(place, _name(label)) for place, label in enumerate(frame.index.names) if label is not None]
    columns: Columns = [(name, partial(column, place, name)) for place, name in enumerate(names)]
    return columns + [(name, partial(level, place, name)) for place, name in levels if name not in names]


def arrow_columns(table: pa.Table, settings: Settings) -> Columns:
    return [
        (name, partial(_from_arrow, column, name, settings))
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]


def register_pandas_types() -> None:
    """Let Arrow know periods and intervals in a file. pandas tells it of them when it first converts one."""
    pa.array(pd.PeriodIndex([], freq="D").array)


def _name(label: object) -> str:
    """A column under several headings, such as ("eta", "mean"), is `eta.mean`."""
    return ".".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)


def _from_pandas(column: "pd.Series[Any]", name: str, settings: Settings) -> Column:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        levels = _from_pandas(pd.Series(column.cat.categories), name, settings)
        return levels.take(pa.array(codes, mask=codes < 0))
    if isinstance(column.dtype, pd.SparseDtype):
        column = pd.Series(column.to_numpy())
    if column.dtype == object and pd.api.types.infer_dtype(column) == "period":
        column = column.infer_objects()
    if isinstance(column.dtype, pd.PeriodDtype) and name in settings.clocks:
        column = column.dt.start_time
    if isinstance(column.dtype, pd.PeriodDtype | pd.IntervalDtype) and name not in settings.number_columns:
        codes, distinct = pd.factorize(column)
        return pa.array(map(str, distinct), pa.string()).take(pa.array(codes, mask=codes < 0))
    try:
        return _with_uuids_as_text(pa.array(column, from_pandas=True))
    except (pa.ArrowException, OverflowError, TypeError):  # mixed types, such as numbers and "n/a"
        return pa.array(column.astype("string"))


def _from_arrow(column: Column, name: str, settings: Settings) -> Column:
    if pa.types.is_dictionary(column.type):
        # Arrow cannot decode a dictionary of extension types, nor Polars' dictionary of views.
        parts = [
            plain(_from_arrow(chunk.dictionary, name, settings)).take(chunk.indices)
            for chunk in column.chunks
        ]
        return pa.chunked_array(parts) if parts else pa.nulls(0)
    if getattr(column.type, "extension_name", "").startswith("pandas."):
        return _from_pandas(column.to_pandas(), name, settings)
    return _with_uuids_as_text(column)


def _with_uuids_as_text(column: Column) -> Column:
    if not isinstance(column.type, pa.UuidType):
        return column
    return pa.array([value and str(value) for value in column.to_pylist()], pa.string())
