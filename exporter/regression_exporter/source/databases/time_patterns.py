"""Regular expressions for the text that is a time, so that no parser in a database sees any other.

One database fails the whole query on 30 February, and the next reads 25:61 or ignores what follows a time.
"""

import re
from collections.abc import Mapping

_OFFSET = "(?:Z|[+-](?:0[0-9]|1[0-5]):?[0-5][0-9])"
_FOURTH = "(?:0[48]|[2468][048]|[13579][26])"
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_ISO_CLOCK = (
    "(?:[Tt ](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.][0-9]{1,12})?)?"
    "(?: ?(?:[Zz]|UTC|[+-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?"
)


def time_regexes(pattern: str | None, offset: str = _OFFSET) -> list[str]:
    """For a strptime pattern, or else for ISO 8601: text must match one. Apart, the usual one is quicker."""
    if pattern is None:
        return [f"^{days}{_ISO_CLOCK} *$" for days in _on_real_days("%Y-%m-%d", "0", offset)]
    packed = re.search("%[YymdjHIMSf]%[YymdjHIMSf]", pattern)
    return [f"(?i)^{days} *$" for days in _on_real_days(pattern, "0" if packed else "0?", offset)]


def _on_real_days(pattern: str, zero: str, offset: str) -> list[str]:
    """The pattern with a day of every year, and with a leap day. `zero` pads a number below 10."""

    def days(numbers: str, *months: int) -> dict[str, str]:
        return {
            "%d": numbers,
            "%m": "|".join(f"{zero * (month < 10)}{month}" for month in months),
            "%b": "|".join(_MONTHS[month - 1][:3] for month in months),
            "%B": "|".join(_MONTHS[month - 1] for month in months),
        }

    usual = {
        "%Y": "(?:1[7-9]|2[01])[0-9]{2}",
        "%y": "[0-9]{2}",
        "%j": f"{zero}{zero}[1-9]|{zero}[1-9][0-9]|[12][0-9]{{2}}|3[0-5][0-9]|36[0-5]",
        "%a": "Mon|Tue|Wed|Thu|Fri|Sat|Sun",
        "%H": f"{zero}[0-9]|1[0-9]|2[0-3]",
        "%I": f"{zero}[1-9]|1[0-2]",
        "%p": "AM|PM",
        **dict.fromkeys(("%M", "%S"), f"{zero}[0-9]|[1-5][0-9]"),
        "%f": "[0-9]{1,6}",
        "%z": offset,
    }
    leap_year = {"%Y": f"(?:1[7-9]|2[01]){_FOURTH}|2000", "%y": f"{_FOURTH}|00", "%j": "366"}
    ways = [
        days(f"{zero}[1-9]|1[0-9]|2[0-8]", *range(1, 13)),
        days("29|30", 1, *range(3, 13)),
        days("31", 1, 3, 5, 7, 8, 10, 12),
    ]
    ordinary = "|".join(dict.fromkeys(_filled(pattern, usual | way) for way in ways))
    return [f"(?:{ordinary})", _filled(pattern, usual | days("29", 2) | leap_year)]


def _filled(pattern: str, directives: Mapping[str, str]) -> str:
    def regex(part: re.Match[str]) -> str:
        if part[0].startswith("%"):
            return f"(?:{directives.get(part[0], '.+')})"
        return " +" if part[0].isspace() else re.escape(part[0])

    return re.sub(r"%.| +|.", regex, pattern)
