"""Snapshots as the OpenMetrics text that promtool imports, one instant after another."""

import math
from collections.abc import Iterable
from typing import TextIO

from .backfill import SeriesNames, Snapshot

_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})
_SPECIAL = {math.inf: "+Inf", -math.inf: "-Inf"}


def _name(metric: str, labels: dict[str, str]) -> str:
    pairs = ",".join(f'{name}="{value.translate(_ESCAPES)}"' for name, value in labels.items())
    return f"{metric}{{{pairs}}}"


def write(snapshots: Iterable[Snapshot], labels: dict[str, str], file: TextIO) -> int:
    """Returns the number of samples."""
    names, count = SeriesNames(_name, labels), 0
    for at, series in snapshots:
        seconds = f"{at.timestamp():.3f}".removesuffix(".000")
        lines = [
            f"{name} {value if math.isfinite(value) else _SPECIAL.get(value, 'NaN')} {seconds}\n"
            for name, value in names.of(series)
        ]
        file.write("".join(lines))
        count += len(lines)
    file.write("# EOF\n")
    return count
