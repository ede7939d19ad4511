"""The samples of a backfill."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Generic, NamedTuple, TypeVar

from ..config import Model
from ..errors import ConfigError
from ..evaluation import Evaluation
from ..metrics.catalogue import CATALOGUE
from ..metrics.health import SETTINGS, VALID_UNTIL, Health
from ..metrics.series import Series, collect, merged, result_series
from ..metrics.tombstones import Tombstones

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
