"""Numbers, times and names as a reader expects to see them."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches

UNDEFINED = "\N{EN DASH}"
MINUS = "\N{MINUS SIGN}"
_TESTS = {
    "ks": "K-S p-value",
    "chisquare": "Chi-square p-value",
    "z": "Z-test p-value",
    "wasserstein": "Wasserstein",
    "jensenshannon": "Jensen-Shannon",
    "psi": "PSI",
    "kl_div": "KL divergence",
}


def score_name(test: str) -> str:
    return _TESTS.get(test, test)


def number(value: float) -> str:
    """Three significant digits, or all the whole ones."""
    if not math.isfinite(value):
        return UNDEFINED
    size = abs(value)
    if not size:
        return "0"
    if not 1e-4 <= size < 1e12:
        return f"{value:.2e}".replace("-", MINUS)
    return f"{value:,.{max(2 - math.floor(math.log10(size)), 0)}f}".replace("-", MINUS)


def signed(value: float) -> str:
    return ("+" if 0 < value < math.inf else "") + number(value)


def beside(value: float, largest: float) -> str:
    """Signed, with the decimals that suit the largest of its column."""
    if not math.isfinite(value) or not 1e-4 <= largest < 1e12:
        return signed(value)
    decimals = max(2 - math.floor(math.log10(largest)), 0)
    rounded = round(value, decimals)
    return f"{rounded:+,.{decimals}f}".replace("-", MINUS) if rounded else f"{0:.{decimals}f}"


def count(value: float) -> str:
    return f"{value:,.0f}" if math.isfinite(value) else UNDEFINED


def percent(share: float, decimals: int = 1) -> str:
    """Never rounds some down to none, nor nearly all up to all."""
    if not math.isfinite(share):
        return UNDEFINED
    step = 10.0**-decimals
    if 0 < share * 100 < step:
        return f"<{step:g}%"
    if 100 - step < share * 100 < 100:
        return f">{100 - step:g}%"
    if abs(share) >= 10:
        return f"{number(share * 100)}%"
    return f"{share * 100:z.{decimals if share % 1 else 0}f}%".replace("-", MINUS)


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else number(value)


def change(value: float, reference: float) -> str:
    """How a size compares with the reference's; empty where that is undefined."""
    if not (reference > 0 and math.isfinite(factor := value / reference)):
        return ""
    if factor >= 2:
        return (f"{factor:.1f}" if factor < 10 else number(factor)) + "\N{MULTIPLICATION SIGN}"
    return f"{round(factor - 1, 2) + 0.0:+.0%}".replace("-", MINUS)


def counted(amount: float, noun: str) -> str:
    return f"{count(amount)} {noun}{'' if amount == 1 else 's'}"


def have(amount: int, noun: str) -> str:
    return f"{counted(amount, noun)} {'has' if amount == 1 else 'have'}"


def listed(names: Sequence[str], most: int = 3) -> str:
    shown = [*names] if len(names) <= most + 1 else [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def natural_order(name: str) -> list[str | float]:
    """A key by which 2 comes before 10, also within a name."""
    parts = re.split(r"(^-?\d+\.?\d*$|\d+)", name)
    return [float(part) if place % 2 else part.lower() for place, part in enumerate(parts)]


def sentences(*parts: str) -> str:
    return " ".join(f"{part.removesuffix('.')}." for part in parts if part)


def suggestion(word: str, choices: list[str]) -> str:
    """What to write in place of a word that is not among the choices."""
    by_lower = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(word.lower(), by_lower, n=1):
        return f"did you mean {by_lower[close[0]]!r}?"
    return f"choose from {', '.join(choices[:40])}{', ...' if len(choices) > 40 else ''}"


def shape(cell: object) -> str:
    """A value's form without the value, such as '99/99/9999' or 'Aaa 99', so that an error can show it."""
    text = re.sub(r"\d", "9", str(cell)[:40])
    return repr(re.sub(r"[^\W\d_]", lambda letter: "A" if letter[0].isupper() else "a", text))


def typed(text: object, harmless: str = r"[\w.-]+") -> str:
    """What a user typed: in quotes if it has the harmless form, or else its shape, as it may be a secret."""
    return repr(str(text)) if re.fullmatch(harmless, str(text)) else shape(text)


def column_suggestion(name: str, columns: list[str], *, listing: bool = True) -> str:
    """A `suggestion` among the columns of a file or a frame, whose names may be its first row's cells."""
    if any(re.fullmatch(r"[-+\s]*[.,]?\d[\d\s.,:/eETZ+-]*", column) for column in columns):
        return "check that its columns are named by a header, and not by a row of values"
    fix = suggestion(name, columns)
    return fix if listing or not fix.startswith("choose") else "check the names in its header"


def printable(text: str) -> str:
    """A table's own text must not steer a terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def instant(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def period(span: tuple[datetime, datetime]) -> str:
    return f"{instant(span[0]).removesuffix(' UTC')} to {instant(span[1])}"


def days(span: tuple[datetime, datetime]) -> str:
    """Shorter, where the period is of whole days."""
    start, end = (instant(edge).removesuffix(" 00:00 UTC") for edge in span)
    return period(span) if "UTC" in start + end else f"{start} to {end}"


def duration(length: timedelta) -> str:
    seconds = max(length.total_seconds(), 0)
    units = (("d", 86_400), ("h", 3_600), ("min", 60))
    return next(
        (f"{seconds / size:.0f} {unit}" for unit, size in units if seconds >= 2 * size), f"{seconds:.0f} s"
    )
