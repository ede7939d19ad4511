"""The rows of a MySQL result, decoded a column at a time.

PyMySQL decodes value by value in Python, which takes several times as long as the query. In the text protocol
a row is its values one after another, each led by its length.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pymysql
from pymysql.constants import FIELD_TYPE

from ...data.arrow import as_texts, from_numpy
from .driver import Kind

_BATCH_BYTES = 2 * 2**20
_NULL = 0xFB
_LENGTH_BYTES = {0xFC: 2, 0xFD: 3, 0xFE: 8}  # these first bytes say that a longer length follows
_KINDS: dict[Kind, tuple[int, ...]] = {
    "integer": (FIELD_TYPE.TINY, FIELD_TYPE.SHORT, FIELD_TYPE.INT24, FIELD_TYPE.LONG, FIELD_TYPE.LONGLONG),
    "float": (FIELD_TYPE.FLOAT, FIELD_TYPE.DOUBLE, FIELD_TYPE.BIT, FIELD_TYPE.YEAR),
    "decimal": (FIELD_TYPE.DECIMAL, FIELD_TYPE.NEWDECIMAL),
    "date": (FIELD_TYPE.DATE,),
    "timestamp": (FIELD_TYPE.DATETIME,),
    "instant": (FIELD_TYPE.TIMESTAMP,),
    "json": (FIELD_TYPE.JSON,),
}
# Each is reached from text by casting to one type after another.
_CASTS = {
    "integer": [pa.int64()],
    "boolean": [pa.int64()],
    "float": [pa.float64()],
    "decimal": [pa.float64()],
    "date": [pa.date32()],
    "timestamp": [pa.timestamp("us")],
    "instant": [pa.timestamp("us"), pa.timestamp("us", "UTC")],
}


def kind_of_field(description: Sequence[Any]) -> Kind:
    code, width = description[1], description[3]
    if code in (FIELD_TYPE.TINY, FIELD_TYPE.BIT) and width == 1:
        return "boolean"
    return next((kind for kind, codes in _KINDS.items() if code in codes), "text")


def tables(connection: "pymysql.Connection[Any]", sql: str) -> Iterator[pa.Table]:
    """At least one."""
    connection.query(sql, unbuffered=True)
    result = connection._result  # type: ignore[attr-defined]
    result.unbuffered_active = False  # or it would try to read the rows itself
    read: Any = connection._read_packet
    rows: list[bytes] = []
    size = 0
    while not (packet := read()).is_eof_packet():
        rows.append(row := packet.get_all_data())
        size += len(row)
        if size >= _BATCH_BYTES:
            yield _table(rows, result.description)
            rows, size = [], 0
    yield _table(rows, result.description)


def _table(rows: list[bytes], fields: Sequence[Sequence[Any]]) -> pa.Table:
    joined = b"".join(rows)
    data, sizes = np.frombuffer(joined, np.uint8), np.fromiter(map(len, rows), np.int64, len(rows))
    at, columns = np.cumsum(sizes) - sizes, []
    for field in fields:
        first = data[at]
        start, length = at + 1, np.where(first < _NULL, first, 0).astype(np.int64)
        for marker, width in _LENGTH_BYTES.items() if (first > _NULL).any() else ():
            long = np.flatnonzero(first == marker)
            length[long] = data[start[long, None] + np.arange(width)] @ 256 ** np.arange(width)
            start[long] += width
        at = start + length
        # One array over all the bytes, in which the values alternate with what lies between them.
        offsets = np.append(np.column_stack((start, at)), len(data))
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(joined)]
        alternating = pa.Array.from_buffers(pa.large_binary(), 2 * len(rows), buffers)
        values = alternating.take(from_numpy(np.arange(0, 2 * len(rows), 2), valid=first != _NULL))
        columns.append(_typed(values, kind_of_field(field)))
    return pa.Table.from_arrays(columns, [field[0] for field in fields])


def _typed(values: pa.Array, kind: Kind) -> pa.Array:
    """What its type cannot hold, such as a zero date or an unsigned BIGINT, stays text."""
    try:
        typed = values.cast(pa.large_string())
        for type in _CASTS.get(kind, ()):
            typed = typed.cast(type)
    except pa.ArrowInvalid:
        return as_texts(values.to_pylist())
    return typed
