"""A reference in a CSV or Parquet file, as people save it."""

import csv
from pathlib import Path

import pyarrow as pa

from ... import limits
from ...config import Settings
from ...errors import EvaluationError
from .columns import find_columns
from .csv_file import read_csv

_NOT_TEXT = "it is not UTF-8 text; save it as CSV UTF-8, or as Parquet with the ending .parquet"


def read_reference_file(path: Path, settings: Settings) -> pa.Table:
    """The columns that the settings name, under those names."""
    try:
        if path.stat().st_size > limits.REFERENCE_FILE_BYTES:
            raise ValueError(f"it is over {limits.REFERENCE_FILE_BYTES >> 30} GiB; save a sample of it")
        return (
            _parquet(path, settings)
            if path.suffix.lower() in (".parquet", ".pq")
            else read_csv(path, settings)
        )
    except OSError as error:
        cause = f"{error.strerror or error}; check the path, which starts at the config file"
    except UnicodeError:
        cause = _NOT_TEXT
    except (ValueError, csv.Error, pa.ArrowException) as error:
        cause = _NOT_TEXT if "invalid UTF8" in str(error) else str(error)
    raise EvaluationError(f"reference.file {path}: {cause}")


def _parquet(path: Path, settings: Settings) -> pa.Table:
    import pyarrow.parquet

    schema = pyarrow.parquet.read_schema(path)
    positions = find_columns(schema.names, settings)
    if special := any(_is_extension(schema.field(position)) for position in positions.values()):
        from ...data import frames  # pandas is slow to import

        frames.register_pandas_types()
    stored = {name: schema.names[position] for name, position in positions.items()}
    table = pyarrow.parquet.ParquetFile(path).read(list(stored.values()))
    table = pa.table({name: table[column] for name, column in stored.items()})
    if special:
        return pa.table({name: convert() for name, convert in frames.arrow_columns(table, settings)})
    return table


def _is_extension(field: pa.Field) -> bool:
    return isinstance(field.type, pa.BaseExtensionType) or b"ARROW:extension:name" in (field.metadata or {})
