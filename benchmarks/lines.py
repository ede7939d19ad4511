"""A measurement beside its yardstick and its target, as a line of a Markdown table."""

from collections.abc import Callable
from typing import NamedTuple

HEADINGS = ("Work", "Ours", "Against", "Theirs", "Ratio", "Target", "Met")


def duration(seconds: float) -> str:
    return f"{_rounded(seconds)} s" if seconds >= 0.9995 else f"{_rounded(seconds * 1000)} ms"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"


def whole(count: float) -> str:
    return f"{count:,.0f}"


def _rounded(number: float) -> str:
    return f"{float(f'{number:.3g}'):,g}"


class Line(NamedTuple):
    work: str
    ours: float
    against: str
    theirs: float
    faster: float | None = None
    """The target: at least so many times faster. Or else:"""
    at_most: float | None = None
    unit: Callable[[float], str] = duration

    def cells(self) -> tuple[str, ...]:
        if self.at_most:
            ratio = self.ours / self.theirs
            outcome = f"{_rounded(ratio)}x", f"at most {self.at_most:g}x", _met(ratio <= self.at_most)
        else:
            ratio = self.theirs / self.ours
            target = (f"{self.faster:g}x faster", _met(ratio >= self.faster)) if self.faster else ("", "")
            outcome = (
                f"{_rounded(ratio)}x faster" if ratio >= 1 else f"{_rounded(1 / ratio)}x slower",
                *target,
            )
        return self.work, self.unit(self.ours), self.against, self.unit(self.theirs), *outcome


def _met(met: bool) -> str:
    return "yes" if met else "**no**"


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_headings(*headings: str) -> None:
    print()
    print_row(*headings)
    print("|---" * len(headings) + "|")
