"""The samples of a backfill, and their OpenMetrics text for promtool."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple, TextIO, TypeVar

from .. import limits
from ..config import Model
from ..errors import ConfigError
from ..outputs.prometheus.catalogue import CATALOGUE
from ..outputs.prometheus.metric import Series
from ..outputs.prometheus.series import Tombstones, merged, result_series, status_series
from ..outputs.status import ModelStatus
from ..stats.evaluation import Evaluation

_VALID_STEPS = 1.05
Encoded = TypeVar("Encoded")


class Scrape(NamedTuple):
    """The series that a scrape at that instant would have stored."""

    at: datetime
    series: Series


def scrapes(model: Model, evaluations: Iterable[Evaluation], step: timedelta) -> Iterator[Scrape]:
    tombstones = Tombstones()
    for evaluation in evaluations:
        at = evaluation.at
        status = ModelStatus(
            model, evaluation, result_series(evaluation), valid_until=at + _VALID_STEPS * step
        )
        series = status_series(status, live=False).whole
        yield Scrape(at, merged([series, tombstones.after(series, at.timestamp())]))


def parse_labels(options: Sequence[str]) -> dict[str, str]:
    taken = {label for metric in CATALOGUE.values() for label in metric.labels}
    labels: dict[str, str] = {}
    for option in options:
        name, _, value = option.partition("=")
        if not (re.fullmatch(r"(?!__)[A-Za-z_][A-Za-z0-9_]*", name) and value and value.isprintable()):
            raise ConfigError(f"--label {option!r} is not a label; write it like job=regression-exporter")
        if name in taken or name in labels:
            raise ConfigError(f"--label {name}: the series have that label already; choose another name")
        labels[name] = value
    return labels


def series_names(
    encode: Callable[[str, dict[str, str]], Encoded], extra: dict[str, str]
) -> Callable[[Series], Iterator[tuple[Encoded, float]]]:
    """A function that pairs each value with its series' encoded name, which is the same at every instant."""

    @lru_cache(limits.SERIES_PER_MODEL)
    def encoded(name: str, labels: tuple[str, ...]) -> Encoded:
        return encode(name, CATALOGUE[name].named(labels) | extra)

    return lambda series: (
        (encoded(name, labels), value) for name, values in series.items() for labels, value in values.items()
    )


_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})
_SPECIAL = {math.inf: "+Inf", -math.inf: "-Inf"}


def _name(metric: str, labels: dict[str, str]) -> str:
    pairs = ",".join(f'{name}="{value.translate(_ESCAPES)}"' for name, value in labels.items())
    return f"{metric}{{{pairs}}}"


def write_openmetrics(scrapes: Iterable[Scrape], labels: dict[str, str], file: TextIO) -> int:
    """Returns the number of samples."""
    names, count = series_names(_name, labels), 0
    for at, series in scrapes:
        seconds = f"{at.timestamp():.3f}".removesuffix(".000")
        lines = [
            f"{name} {value if math.isfinite(value) else _SPECIAL.get(value, 'NaN')} {seconds}\n"
            for name, value in names(series)
        ]
        file.write("".join(lines))
        count += len(lines)
    file.write("# EOF\n")
    return count
