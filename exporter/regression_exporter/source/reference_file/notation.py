"""Numbers written as 1,234.5 or as 1.234,5."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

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
