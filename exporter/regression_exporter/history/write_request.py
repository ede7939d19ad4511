"""Snapshots as the bodies of remote write 1.0: a protobuf WriteRequest, compressed with snappy."""

import struct
from collections.abc import Iterable, Iterator
from itertools import islice

import pyarrow as pa

from .backfill import SeriesNames, Snapshot

_BATCH = 10_000
_DOUBLE = struct.Struct("<d").pack
_SAMPLE_BYTES = 20  # two tags, a double and a varint of full width


def _varint(number: int, width: int = 0) -> bytes:
    groups = [number >> shift & 0x7F for shift in range(0, max(number.bit_length(), 7 * width, 1), 7)]
    return bytes([*(group | 0x80 for group in groups[:-1]), groups[-1]])


def _field(number: int, content: bytes, still_to_come: int = 0) -> bytes:
    return bytes([number << 3 | 2]) + _varint(len(content) + still_to_come) + content


def _up_to_value(metric: str, labels: dict[str, str]) -> bytes:
    """A TimeSeries of one sample, as far as it is the same at every instant."""
    pairs = sorted({"__name__": metric, **labels}.items())
    fields = (
        _field(1, _field(1, name.encode()) + _field(2, value.encode())) for name, value in pairs if value
    )
    rest = _SAMPLE_BYTES - 1
    return _field(1, b"".join(fields) + _field(2, b"\x09", rest), rest)


def _samples(snapshots: Iterable[Snapshot], labels: dict[str, str]) -> Iterator[bytes]:
    names = SeriesNames(_up_to_value, labels)
    for at, series in snapshots:
        timestamp = b"\x10" + _varint(round(at.timestamp() * 1000) % 2**64, width=10)
        yield from [start + _DOUBLE(value) + timestamp for start, value in names.of(series)]


def bodies(snapshots: Iterable[Snapshot], labels: dict[str, str]) -> Iterator[tuple[bytes, int]]:
    """Each with its number of samples. Every series ascends in time."""
    samples = _samples(snapshots, labels)
    while batch := list(islice(samples, _BATCH)):
        yield pa.compress(b"".join(batch), "snappy", asbytes=True), len(batch)
