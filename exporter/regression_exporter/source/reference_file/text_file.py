"""A text file, perhaps compressed, in any encoding that Excel saves in Western Europe and the Americas."""

import io
import shutil
from pathlib import Path
from typing import NamedTuple, Self

import pyarrow as pa

from ... import limits
from ...errors import EvaluationError
from ..memory import check_size

NOT_TEXT = (
    "it is not UTF-8, UTF-16 or Windows-1252 text; "
    "save it as CSV UTF-8, or as Parquet with the ending .parquet"
)
# With any further code page to choose from, ordinary French and Spanish names are misread.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_BLOCK_BYTES = 2**20


class TextFile(NamedTuple):
    path: Path
    encoding: str
    size: int
    """In bytes, once it is decompressed."""
    lines: int

    @classmethod
    def at(cls, path: Path) -> Self:
        """The file, once it is known to expand to no more than the limit."""
        import chardet

        size, lines, sample = 0, 0, b""
        with io.BufferedReader(_expanded(path)) as file:
            while block := file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES):
                size += len(block)
                check_file_size(size)
                lines += block.count(b"\n") or block.count(b"\r")
                if not sample and not block.isascii():  # the first accent may come late
                    sample = block
        encoding = chardet.detect(sample, max_bytes=2 * _BLOCK_BYTES, include_encodings=_ENCODINGS)[
            "encoding"
        ]
        if encoding is None:
            raise EvaluationError(NOT_TEXT)
        return cls(path, encoding, size, lines)

    def open_utf8(self, most_bytes: int) -> pa.NativeFile:
        if self.encoding.lower().startswith("utf-8"):
            return _expanded(self.path)
        # Arrow would decode as it reads, but on threads that can hang the process when it gives up midway.
        check_size(self.size, most_bytes)
        decoded = pa.BufferOutputStream()
        with pa.transcoding_input_stream(_expanded(self.path), self.encoding, "utf-8") as file:
            shutil.copyfileobj(file, decoded)
        return pa.BufferReader(decoded.getvalue())

    def open_text(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(_expanded(self.path), self.encoding)


def check_file_size(size: int) -> None:
    if size > limits.REFERENCE_FILE_BYTES:
        raise EvaluationError(
            f"it holds over {limits.REFERENCE_FILE_BYTES >> 30} GiB, the limit for a reference file; "
            "save a sample of it"
        )


def _expanded(path: Path) -> pa.NativeFile:
    return pa.input_stream(path, compression="gzip" if path.suffix.lower() == ".gz" else None)
