"""A reference in a CSV or Parquet file, as people save it."""

import csv
import os
from pathlib import Path

import pyarrow as pa

from ... import limits
from ...config import Settings
from ...errors import EvaluationError
from ..memory import bounded, check_size, row_bytes
from .columns import find_columns
from .csv_file import read_csv
from .text_file import NOT_TEXT, check_file_size

_DAMAGED = "it is damaged, cut short, or not what its ending says; save it again as CSV or Parquet"
_BATCH_ROWS = 16_384


def read_reference_file(path: Path, settings: Settings, most_bytes: int = limits.MODEL_BYTES) -> pa.Table:
    """The columns that the settings name, under those names."""
    # A parser's own message may quote a row, so none is passed on.
    try:
        check_file_size(path.stat().st_size)
        read = _parquet if path.suffix.lower() in (".parquet", ".pq") else read_csv
        return read(path, settings, most_bytes)
    except EvaluationError as error:
        cause = str(error)
    except OSError as error:
        fix = "check the path, which starts at the config file"
        cause = f"{os.strerror(error.errno)}; {fix}" if error.errno else _DAMAGED
    except MemoryError:  # Arrow's is an ArrowException too, but says nothing about the file
        raise
    except (ValueError, csv.Error, pa.ArrowException) as error:
        cause = _DAMAGED
        if isinstance(error, UnicodeError) or "invalid UTF8" in str(error):
            cause = NOT_TEXT
        elif isinstance(error, csv.Error) or "straddl" in str(error):
            cause = "a row or a value is too long; look for a quote that is never closed"
    raise EvaluationError(f"reference.file {path}: {cause}")


def _parquet(path: Path, settings: Settings, most_bytes: int) -> pa.Table:
    import pyarrow.parquet

    schema = pyarrow.parquet.read_schema(path)
    stored = {name: schema.names[at] for name, at in find_columns(schema.names, settings).items()}
    if special := any(_is_extension(schema.field(column)) for column in stored.values()):
        from ...data import frames  # pandas is slow to import

        frames.register_pandas_types()
    with pyarrow.parquet.ParquetFile(path) as file:
        check_size(file.metadata.num_rows * row_bytes(settings), most_bytes)
        stream = file.iter_batches(_BATCH_ROWS, columns=list(stored.values()))
        batches = list(bounded(stream, lambda batch: batch.nbytes, most_bytes))
        table = pa.Table.from_batches(batches) if batches else file.schema_arrow.empty_table()
    table = pa.table({name: table[column] for name, column in stored.items()})
    if special:
        return pa.table({name: convert() for name, convert in frames.arrow_columns(table, settings)})
    return table


def _is_extension(field: pa.Field) -> bool:
    return isinstance(field.type, pa.BaseExtensionType) or b"ARROW:extension:name" in (field.metadata or {})
