"""CSV files: any usual separator or notation of numbers, with a title above or empty rows below."""

import csv
import re
from collections.abc import Iterable
from functools import reduce
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...config import Settings
from ...errors import EvaluationError
from ...words import MINUS, shape
from ..memory import check_size, row_bytes
from .columns import find_columns, loosely
from .text_file import TextFile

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
            raise EvaluationError(f"{_like(value, name)} is not a plain number; remove units and symbols")
        for notation, mask in fits.items():
            if value := _first(text, pc.invert(mask)):
                misfits.setdefault(notation, _like(value, name))
        if not doubtful and (value := _first(text, pc.match_substring_regex(text, marks))):
            doubtful = _like(value, name)
    if len(misfits) == len(fits):
        raise EvaluationError(
            f"it mixes decimal commas and points ({' and '.join(misfits.values())}); use one"
        )
    if doubtful and not misfits:
        raise EvaluationError(
            f"{doubtful} may have a decimal mark or a thousands separator; save it without the latter, "
            "with decimal points and commas between fields"
        )
    notation = _COMMA if _POINT in misfits else _POINT
    return {name: notation.plain(column) for name, column in columns.items()}


def _like(value: str, name: str) -> str:
    return f"a value like {shape(value)} in column {name!r}"


def _first(text: pa.ChunkedArray, mask: pa.ChunkedArray) -> str | None:
    found = text.filter(mask)
    return str(found[0].as_py()) if len(found) else None


_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 50
_MOST_CHARACTERS = 2**20  # of the title and the header, or of one line
_NULL_NUMBERS = ["na", "n/a", "#n/a", "#div/0!", "nan", "null", "none", "\\n", "-"]
_TOTAL = re.compile(r"(?i)\W*(grand total|totals?|sum|average)\b")


class _Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def _find_header(source: TextFile, settings: Settings) -> _Header:
    """The line and the separator that give the most of the settings' columns."""
    with source.open_text() as file:
        lines = file.read(_MOST_CHARACTERS).split("\n")[:_MOST_TITLE_LINES]
    wanted = set(map(loosely, settings.columns))
    candidates = [
        _Header(number, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for number, line in enumerate(lines)
        for separator in _SEPARATORS
    ]
    header = max(candidates, key=lambda header: len(wanted & set(map(loosely, header.names))), default=None)
    if header is None or not wanted & set(map(loosely, header.names)):
        raise EvaluationError(
            f"no line near its top names the columns; add a header with {', '.join(settings.columns)}"
        )
    return header


def _read_cells(source: TextFile, header: _Header, used: list[str], most_bytes: int) -> pa.Table:
    """The columns at the `used` positions, as text."""
    numbered = [str(position) for position in range(len(header.names))]
    ragged: list[pyarrow.csv.InvalidRow] = []

    def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
        if not ragged and row.text.strip(_SEPARATORS + ' "'):
            ragged.append(row)
        return "skip"

    check_size(source.size * len(used) // len(numbered), most_bytes)  # an estimate, before they are read
    table = pyarrow.csv.read_csv(
        source.open_utf8(most_bytes),
        pyarrow.csv.ReadOptions(skip_rows=header.line + 1, column_names=numbered),
        pyarrow.csv.ParseOptions(
            delimiter=header.separator, newlines_in_values=True, invalid_row_handler=skip_if_blank
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(used, pa.string()), include_columns=used),
    )
    if ragged:
        raise EvaluationError(
            f"{_place(source, header, ragged[0].text)} has {ragged[0].actual_columns} fields where the "
            f"header has {len(numbered)}; remove or complete it, and put quotes around values that hold "
            f"{header.separator!r}"
        )
    check_size(table.nbytes, most_bytes)
    return table


def _place(source: TextFile, header: _Header, row: str) -> str:
    """The line at which a row starts. Arrow's own count leaves out empty lines and breaks within values."""
    first = re.split(r"[\r\n]", row, maxsplit=1)[0]
    with source.open_text() as file:
        for number, line in enumerate(iter(lambda: file.readline(_MOST_CHARACTERS), "")):
            if number > header.line and line.rstrip("\n") == first:
                return f"line {number + 1:,}"
    return f"a row like {shape(row)}"


def read_csv(path: Path, settings: Settings, most_bytes: int) -> pa.Table:
    source = TextFile.at(path)
    header = _find_header(source, settings)
    # The header is only a guess: it may be a row with a cell that is also a column's name.
    positions = find_columns(header.names, settings, listing=False)
    used = [str(position) for position in sorted({0, *positions.values()})]
    check_size(source.lines * row_bytes(settings), most_bytes)
    table = _read_cells(source, header, used, most_bytes)
    text = _data_rows({name: pc.utf8_trim_whitespace(table[name]) for name in used}, header)
    columns = {name: _null_if(text[str(position)], [""]) for name, position in positions.items()}
    if len(text) and _is_units([columns[name][0].as_py() for name in settings.number_columns]):
        columns = {name: values[1:] for name, values in columns.items()}
    if settings.timestamp_format == "auto":
        columns |= {name: with_iso_dates(columns[name]) for name in settings.clocks if name in columns}
    numbers = {name: _null_if(_in_ascii(columns[name]), _NULL_NUMBERS) for name in settings.number_columns}
    return pa.table(columns | in_plain_notation(numbers, header.separator))


def _data_rows(columns: dict[str, pa.ChunkedArray], header: _Header) -> pa.Table:
    """The rows that are not empty or dashes, nor the header again where two files were joined."""
    empty = _all(pc.is_in(text, pa.array(["", "-"])) for text in columns.values())
    repeated = _all(pc.equal(text, header.names[int(name)].strip()) for name, text in columns.items())
    table = pa.table(columns).filter(pc.invert(pc.or_(empty, repeated)))
    if (
        len(table)
        and _TOTAL.match(last := table["0"][-1].as_py())
        and table["0"].index(last).as_py() == len(table) - 1
    ):
        raise EvaluationError(
            f"its last row, {shape(last)}, looks like a summary and not a prediction; remove it"
        )
    return table


def _is_units(cells: list[str | None]) -> bool:
    """Whether a row's number columns hold only words, as a line of units under the header does."""
    words = [cell for cell in cells if cell and cell.lower() not in _NULL_NUMBERS]
    return bool(words) and not any(character.isdigit() for cell in words for character in cell)


def _all(masks: Iterable[pa.ChunkedArray]) -> pa.ChunkedArray:
    return reduce(pc.and_, masks)


def _in_ascii(numbers: pa.ChunkedArray) -> pa.ChunkedArray:
    """Full-width digits and the typographer's minus, which Swedish and Finnish locales write."""
    if pc.all(pc.string_is_ascii(numbers)).as_py():
        return numbers
    return pc.replace_substring(pc.utf8_normalize(numbers, "NFKC"), MINUS, "-")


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
