"""Between Arrow and NumPy. Arrow's own conversions import pandas, which is slower than most evaluations."""

from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

_Scalar = TypeVar("_Scalar", bound=np.generic)


def to_numpy(values: pa.Array, dtype: type[_Scalar], missing: float = 0) -> NDArray[_Scalar]:
    if dtype is np.bool_:
        values = values.cast(pa.uint8())
    if not len(values):
        return np.empty(0, dtype)
    array = np.frombuffer(values.buffers()[1], dtype, values.offset + len(values))[values.offset :]
    return (
        np.where(to_numpy(values.is_null(), np.bool_), dtype(missing), array) if values.null_count else array
    )


def from_numpy(values: NDArray[Any], valid: NDArray[np.bool_] | None = None) -> pa.Array:
    bits = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    buffers = [bits, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)
