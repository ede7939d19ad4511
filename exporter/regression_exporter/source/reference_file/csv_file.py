"""CSV files: any usual separator or notation of numbers, with a title above or empty rows below."""

import csv
import re
from collections.abc import Iterable
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...config import Settings
from .columns import find_columns, loosely

_SPACES_AND_APOSTROPHES = r" '\x{2019}\x{a0}\x{202f}"


class _Notation(NamedTuple):
    decimal: str
    grouping: str

    @property
    def _separator(self) -> str:
        return f"[{self.grouping}{_SPACES_AND_APOSTROPHES}]"

    def fits(self, text: pa.ChunkedArray) -> pa.ChunkedArray:
        whole = rf"[1-9]\d?\d?({self._separator}\d\d\d)+|\d*"
        return pc.match_substring_regex(text, rf"^[-+]?({whole})([{self.decimal}]\d*)?([eE][-+]?\d+)?$")

    def plain(self, text: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.replace_substring(pc.replace_substring_regex(text, self._separator, ""), self.decimal, ".")


_POINT, _COMMA = _Notation(".", ","), _Notation(",", ".")


def in_plain_notation(columns: dict[str, pa.ChunkedArray], separator: str) -> dict[str, pa.ChunkedArray]:
    """The columns with numbers like 1234.5. One notation must fit all; text with no digit is left alone."""
    misfits: dict[_Notation, str] = {}
    doubtful = None
    marks = "[,]" if separator != ";" else "[.,]"  # where a comma separates fields, 1.234 is no thousand
    for name, column in columns.items():
        text = column.filter(pc.match_substring_regex(column, r"\d"))
        fits = {notation: notation.fits(text) for notation in (_POINT, _COMMA)}
        if value := _first(text, pc.invert(pc.or_(*fits.values()))):
            raise ValueError(f"{value!r} in column {name!r} is not a plain number; remove units and symbols")
        for notation, mask in fits.items():
            if value := _first(text, pc.invert(mask)):
                misfits.setdefault(notation, f"{value!r} in column {name!r}")
        doubtful = doubtful or _first(text, pc.match_substring_regex(text, marks))
    if len(misfits) == len(fits):
        raise ValueError(f"it mixes decimal commas and points ({' and '.join(misfits.values())}); use one")
    if doubtful and not misfits:
        raise ValueError(
            f"{doubtful!r} may have a decimal mark or a thousands separator; save it without the latter, "
            "with decimal points and commas between fields"
        )
    notation = _COMMA if _POINT in misfits else _POINT
    return {name: notation.plain(column) for name, column in columns.items()}


def _first(text: pa.ChunkedArray, mask: pa.ChunkedArray) -> str | None:
    found = text.filter(mask)
    return str(found[0].as_py()) if len(found) else None


_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 50
_NULL_NUMBERS = ["na", "n/a", "#n/a", "#div/0!", "nan", "null", "none", "\\n", "-"]
_TOTAL = re.compile(r"(?i)\W*(grand total|totals?|sum|average)\b")


class _Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def _find_header(path: Path, settings: Settings) -> _Header:
    """The line and the separator that give the most of the settings' columns."""
    with path.open(encoding="utf-8-sig") as file:
        lines = list(islice(file, _MOST_TITLE_LINES))
    wanted = set(map(loosely, settings.columns))
    candidates = [
        _Header(number, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for number, line in enumerate(lines)
        for separator in _SEPARATORS
    ]
    header = max(candidates, key=lambda header: len(wanted & set(map(loosely, header.names))), default=None)
    if header is None or not wanted & set(map(loosely, header.names)):
        raise ValueError(
            f"no line near its top names the columns; add a header with {', '.join(settings.columns)}"
        )
    return header


def read_csv(path: Path, settings: Settings) -> pa.Table:
    header = _find_header(path, settings)
    positions = find_columns(header.names, settings)
    numbered = [str(position) for position in range(len(header.names))]
    used = [str(position) for position in sorted({0, *positions.values()})]
    ragged: list[pyarrow.csv.InvalidRow] = []

    def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(_SEPARATORS + ' "'):
            ragged.append(row)
        return "skip"

    table = pyarrow.csv.read_csv(
        path,
        pyarrow.csv.ReadOptions(skip_rows=header.line + 1, column_names=numbered),
        pyarrow.csv.ParseOptions(
            delimiter=header.separator, newlines_in_values=True, invalid_row_handler=skip_if_blank
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(used, pa.string()), include_columns=used),
    )
    if ragged:
        raise ValueError(
            f"the row {ragged[0].text[:80]!r} has {ragged[0].actual_columns} fields where the header has "
            f"{len(numbered)}; remove or complete it, and put quotes around values that hold "
            f"{header.separator!r}"
        )
    text = _data_rows({name: pc.utf8_trim_whitespace(table[name]) for name in used}, header)
    columns = {name: _null_if(text[str(position)], [""]) for name, position in positions.items()}
    if len(text) and _is_units([columns[name][0].as_py() for name in settings.number_columns]):
        columns = {name: values[1:] for name, values in columns.items()}
    if settings.timestamp in columns and settings.timestamp_format == "auto":
        columns[settings.timestamp] = with_iso_dates(columns[settings.timestamp])
    numbers = {
        name: _null_if(pc.utf8_normalize(columns[name], "NFKC"), _NULL_NUMBERS)
        for name in settings.number_columns
    }
    return pa.table(columns | in_plain_notation(numbers, header.separator))


def _data_rows(columns: dict[str, pa.ChunkedArray], header: _Header) -> pa.Table:
    """The rows that are not empty, nor the header again where two files were joined."""
    empty = _all(pc.equal(text, "") for text in columns.values())
    repeated = _all(pc.equal(text, header.names[int(name)].strip()) for name, text in columns.items())
    table = pa.table(columns).filter(pc.invert(pc.or_(empty, repeated)))
    if (
        len(table)
        and _TOTAL.match(last := table["0"][-1].as_py())
        and table["0"].index(last).as_py() == len(table) - 1
    ):
        raise ValueError(f"its last row, {last!r}, looks like a summary and not a prediction; remove it")
    return table


def _is_units(cells: list[str | None]) -> bool:
    """Whether a row's number columns hold only words, as a line of units under the header does."""
    words = [cell for cell in cells if cell and cell.lower() not in _NULL_NUMBERS]
    return bool(words) and not any(character.isdigit() for cell in words for character in cell)


def _all(masks: Iterable[pa.ChunkedArray]) -> pa.ChunkedArray:
    return reduce(pc.and_, masks)


def _null_if(text: pa.ChunkedArray, markers: list[str]) -> pa.ChunkedArray:
    return pc.if_else(pc.is_in(pc.utf8_lower(text), pa.array(markers)), None, text)


_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_REWRITES = [
    (r"^(\d{4})[/.](\d\d?)[/.](\d\d?)", r"\1-\2-\3"),
    *((rf"(?i)^(\d\d?)[ -]{name}[a-z]*[ -](\d{{4}})", rf"\2-{n}-\1") for n, name in enumerate(_MONTHS, 1)),
    *((rf"(?i)^{name}[a-z]* (\d\d?),? (\d{{4}})", rf"\2-{n}-\1") for n, name in enumerate(_MONTHS, 1)),
    (r"^(\d{4})-(\d)-", r"\1-0\2-"),
    (r"^(\d{4}-\d\d)-(\d)\b", r"\1-0\2"),
    (r" (\d):", r" 0\1:"),
]


def with_iso_dates(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """The text with dates such as 2026/9/1 and 1 Sep 2026 in ISO 8601. 01/09/2026 is left to be refused."""
    if pc.all(pc.match_substring_regex(text, r"^\d{4}-\d\d-\d\d($|.\d\d)")).as_py():
        return text
    for pattern, replacement in _REWRITES:
        text = pc.replace_substring_regex(text, pattern, replacement, max_replacements=1)
    return text
