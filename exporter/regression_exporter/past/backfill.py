"""The samples of a backfill."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Generic, NamedTuple, TextIO, TypeVar

from ..config import Model
from ..errors import ConfigError
from ..evaluation import Evaluation
from ..outputs.prometheus.catalogue import CATALOGUE
from ..outputs.prometheus.health import SETTINGS, VALID_UNTIL, Health
from ..outputs.prometheus.series import Series, Tombstones, collect, merged, result_series

_VALID_STEPS = 1.05
Encoded = TypeVar("Encoded")


class Snapshot(NamedTuple):
    at: datetime
    series: Series


def snapshots(model: Model, evaluations: Iterable[Evaluation], step: timedelta) -> Iterator[Snapshot]:
    settings, tombstones = collect(SETTINGS, model, model.name), Tombstones()
    for evaluation in evaluations:
        at, results = evaluation.at, result_series(evaluation)
        validity = collect(
            [VALID_UNTIL], Health(valid_until=(at + _VALID_STEPS * step).timestamp()), model.name
        )
        yield Snapshot(at, merged([results, tombstones.after(results, at.timestamp()), settings, validity]))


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


class SeriesNames(Generic[Encoded]):
    """Encodes each series' name and labels once, since they are the same at every instant."""

    def __init__(self, encode: Callable[[str, dict[str, str]], Encoded], extra: dict[str, str]) -> None:
        self._encode, self._extra = encode, extra
        self._known: dict[str, dict[tuple[str, ...], Encoded]] = {}

    def of(self, series: Series) -> Iterator[tuple[Encoded, float]]:
        if sum(map(len, self._known.values())) > 2 * sum(map(len, series.values())):
            self._known.clear()  # models, versions and causes come and go
        for name, values in series.items():
            known = self._known.setdefault(name, {})
            for key in values.keys() - known.keys():
                labels = dict(zip(CATALOGUE[name].labels, key, strict=True)) | self._extra
                known[key] = self._encode(name, labels)
            yield from zip(map(known.__getitem__, values), values.values(), strict=True)


_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})
_SPECIAL = {math.inf: "+Inf", -math.inf: "-Inf"}


def _name(metric: str, labels: dict[str, str]) -> str:
    pairs = ",".join(f'{name}="{value.translate(_ESCAPES)}"' for name, value in labels.items())
    return f"{metric}{{{pairs}}}"


def write_openmetrics(snapshots: Iterable[Snapshot], labels: dict[str, str], file: TextIO) -> int:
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
