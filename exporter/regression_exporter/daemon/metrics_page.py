"""/metrics, pieced together from text that was rendered and compressed when it last changed.

The format wants each metric's lines together, so a block has one piece per metric. Each piece is a run of
whole deflate blocks that refer to nothing before them, so any sequence of pieces is one valid gzip stream.
"""

import re
import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from prometheus_client.utils import floatToGoString

from ..cached import cached
from ..outputs.prometheus.catalogue import CATALOGUE
from ..outputs.prometheus.metric import Series
from ..outputs.prometheus.series import render

_GZIP_HEADER = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"
_LAST_DEFLATE_BLOCK = b"\x03\x00"
_VALUE = re.compile(rb" [^ \n]+\n")  # a label value holds no raw newline


class _Piece(NamedTuple):
    text: bytes
    deflated: bytes


@dataclass(frozen=True, eq=False)
class Block:
    """Samples, without their HELP and TYPE lines."""

    pieces: dict[str, _Piece]
    series: Series = field(default_factory=dict)

    @classmethod
    def of(cls, series: Series) -> "Block":
        return cls({}).followed_by(series)

    def followed_by(self, series: Series) -> "Block":
        """Rendering labels takes far longer than rendering values, and most metrics keep theirs."""

        def lines(name: str) -> bytes:
            if list(series[name]) != list(self.series.get(name, ())):
                return render({name: series[name]}).split(b"\n", 2)[2]
            values = map(floatToGoString, series[name].values())
            return _VALUE.sub(lambda _: f" {next(values)}\n".encode(), self.pieces[name].text)

        return Block(_compressed((name, lines(name)) for name in series), series)

    @cached
    def blanked(self) -> "Block":
        """The same series, all NaN."""
        return Block(_compressed((name, _VALUE.sub(b" NaN\n", p.text)) for name, p in self.pieces.items()))


def _compressed(texts: Iterable[tuple[str, bytes]]) -> dict[str, _Piece]:
    deflater = zlib.compressobj(level=3, wbits=-zlib.MAX_WBITS)
    return {
        name: _Piece(text, deflater.compress(text) + deflater.flush(zlib.Z_FULL_FLUSH))
        for name, text in texts
    }


@cache
def _headings() -> dict[str, _Piece]:
    return _compressed((name, render({name: {}})) for name in CATALOGUE)


@dataclass(frozen=True)
class MetricsPage:
    blocks: tuple[Block, ...]

    @cached
    def text(self) -> bytes:
        return b"".join(piece.text for piece in self._pieces())

    @cached
    def gzipped(self) -> bytes:
        pieces = self._pieces()
        checksum = 0
        for batch in range(0, len(pieces), 500):
            # Each call gives up the GIL, and a running refresh is slow to hand it back.
            checksum = zlib.crc32(b"".join(piece.text for piece in pieces[batch : batch + 500]), checksum)
        trailer = struct.pack("<II", checksum, sum(len(piece.text) for piece in pieces) % 2**32)
        return b"".join([_GZIP_HEADER, *(piece.deflated for piece in pieces), _LAST_DEFLATE_BLOCK, trailer])

    def _pieces(self) -> list[_Piece]:
        families = {name: [heading] for name, heading in _headings().items()}
        for block in self.blocks:
            for name, piece in block.pieces.items():
                families[name].append(piece)
        return [piece for family in families.values() if len(family) > 1 for piece in family]
