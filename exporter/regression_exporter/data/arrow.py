"""Small helpers for Arrow arrays."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

NUMBER_PATTERN = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_FETCH_VALUES = 12_000
_FETCHES_PER_BATCH = 40


def is_text(type: pa.DataType) -> bool:
    return type in (pa.string(), pa.large_string())


def plain(column: pa.ChunkedArray | pa.Array) -> pa.Array:
    """One array of an ordinary type: no chunks, dictionary or view."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_string_view(column.type) or pa.types.is_null(column.type):
        column = column.cast(pa.large_string())
    if pa.types.is_float16(column.type):
        column = column.cast(pa.float32())
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return column.storage if isinstance(column, pa.ExtensionArray) else column


def tables_of(reader: pa.RecordBatchReader) -> Iterator[pa.Table]:
    """A reader's batches as tables: at least one, even if empty."""
    with reader:
        batch = None
        for batch in reader:
            yield pa.Table.from_batches([batch])
        if batch is None:
            yield pa.Table.from_batches([], reader.schema)


def tables_of_rows(names: list[str], fetch: Callable[[int], Sequence[Any]]) -> Iterator[pa.Table]:
    """The rows of a cursor's `fetchmany` as tables: at least one, even if empty."""
    # Few rows at a time stay in the processor's cache, and give the garbage collector nothing to do.
    size = max(_FETCH_VALUES // len(names), 50)
    pieces: list[pa.Table] = []
    while True:
        rows = fetch(size)
        columns = list(zip(*rows, strict=True)) or [()] * len(names)
        pieces.append(pa.Table.from_arrays([_array(column) for column in columns], names))
        if len(rows) < size or len(pieces) == _FETCHES_PER_BATCH:
            with suppress(pa.ArrowTypeError):  # the types changed along the way
                pieces = [pa.concat_tables(pieces, promote_options="default")]
            yield from pieces
            pieces = []
        if len(rows) < size:
            return


def _array(values: Sequence[Any]) -> pa.Array:
    """The values as an array. Bytes become text, as do all the values if they are of several types."""
    try:
        array = pa.array(values)
        return array.cast(pa.string()) if array.type == pa.binary() else array
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError, UnicodeError):
        return pa.array([None if value is None else level_name(value) for value in values], pa.string())


def concat_tables(tables: list[pa.Table]) -> pa.Table:
    """One table from batches whose types were inferred apart, and so may differ."""
    try:
        return pa.concat_tables(tables, promote_options="permissive")
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        columns = zip(*(table.columns for table in tables), strict=True)
        values = [[value for part in parts for value in part.to_pylist()] for parts in columns]
        return pa.Table.from_arrays([_array(column) for column in values], tables[0].column_names)


def level_name(value: Any) -> str:
    """How a value is written in a label."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if hasattr(value, "as_integer_ratio") and abs(float(value)) < 1e38:
        return str(int(value)) if value == int(value) else repr(float(value))
    return str(value)


_Scalar = TypeVar("_Scalar", bound=np.generic)


# These two go through DLPack because `Array.to_numpy`, `pa.array` and `pa.scalar` import pandas, which would
# add about 0.4 s to every command that reads PostgreSQL.
def to_numpy(values: pa.Array, dtype: type[_Scalar], missing: float = 0) -> NDArray[_Scalar]:
    """The values as a read-only NumPy array, with `missing` for null. It may share their memory."""
    values = values.cast(pa.uint8() if dtype is np.bool_ else pa.from_numpy_dtype(dtype))
    if values.null_count:
        values = values.fill_null(from_numpy(np.array([missing], dtype))[0])
    return np.from_dlpack(values).view(dtype)


def from_numpy(values: NDArray[Any]) -> pa.Array:
    # DLPack takes only a plain stride, which a copy has and an empty array lacks.
    return (
        pa.Array.from_dlpack(values.copy()) if len(values) else pa.nulls(0, pa.from_numpy_dtype(values.dtype))
    )
