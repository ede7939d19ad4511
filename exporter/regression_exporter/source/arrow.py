"""Small helpers for Arrow arrays."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

NUMBER_PATTERN = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_Scalar = TypeVar("_Scalar", bound=np.generic)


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


def to_numpy(values: pa.Array, dtype: type[_Scalar], missing: float = 0) -> NDArray[_Scalar]:
    """Arrow's own `to_numpy` imports pandas, which takes longer than most evaluations."""
    if dtype is np.bool_:
        values = values.cast(pa.uint8())
    if not len(values):
        return np.empty(0, dtype)
    array = np.frombuffer(values.buffers()[1], dtype, values.offset + len(values))[values.offset :]
    return (
        np.where(to_numpy(values.is_null(), np.bool_), dtype(missing), array) if values.null_count else array
    )


def from_numpy(values: NDArray[Any]) -> pa.Array:
    buffers = [None, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def from_values(values: Sequence[Any]) -> pa.Array:
    """A column from a driver, where one column may hold values of several types: then all become text."""
    try:
        return pa.array(values)
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError, UnicodeError):
        return pa.array([None if value is None else _text(value) for value in values], pa.string())


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    data = value if isinstance(value, bytes) else str(value).encode(errors="backslashreplace")
    return data.decode(errors="backslashreplace")
