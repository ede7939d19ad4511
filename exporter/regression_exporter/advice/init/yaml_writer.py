"""Writing YAML with comments, in which any name stays just that name."""

import re
import sys
import textwrap
from collections.abc import Sequence

import yaml

_WIDTH = 100
_PLAIN = re.compile(r"(?!(null|true|false|yes|no|on|off)$)[^\W\d][\w.]*|(\d+[dhms])+", re.IGNORECASE)


def quoted(text: str) -> str:
    """On one line."""
    if _PLAIN.fullmatch(text):
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=sys.maxsize).strip()


def literal(text: str) -> str:
    """The same, and never read as a variable."""
    return quoted(re.sub(r"\$(?=\{[A-Za-z_]\w*\})", "$$", text))


class Document:
    def __init__(self) -> None:
        self.indent = ""
        self._lines: list[str] = []

    def __str__(self) -> str:
        return "".join(f"{line.rstrip()}\n" for line in self._lines)

    def line(self, text: str = "", remark: str = "") -> None:
        if len(self.indent + text + remark) + 4 > _WIDTH:
            self.comment(remark)
        elif remark:
            text += f"  # {remark}"
        self._lines.append(self.indent + text)

    def comment(self, text: str) -> None:
        lead = f"{self.indent}# "
        self._lines += textwrap.wrap(
            text, _WIDTH, initial_indent=lead, subsequent_indent=lead, break_on_hyphens=False
        )

    def key(self, name: str, value: str | Sequence[str] | None, remark: str = "") -> None:
        """Nothing is written for no value."""
        if not value:
            return
        if isinstance(value, str):
            self.line(f"{name}: {literal(value)}", remark)
        elif len(self.indent + (flow := f"{name}: [{', '.join(map(literal, value))}]")) <= _WIDTH:
            self.line(flow, remark)
        else:
            self.line(f"{name}:", remark)
            lead = self.indent + " " * (len(name) - len(name.lstrip()))
            self._lines += [f"{lead}  - {literal(item)}" for item in value]
