"""The catalogue applied: the series of an evaluation or a status, their text, and their tombstones."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.metrics_core import Metric as Family

from ...data.levels import bounded
from ...stats.evaluation import Evaluation
from ..status import ModelStatus
from .catalogue import CATALOGUE, OVERALL, RESULTS
from .findings import FINDINGS, STATE
from .health import DATA_AGE, HEALTH, SETTINGS, VALID_UNTIL
from .metric import Metric, Series, Subject


def collect(metrics: Iterable[Metric[Subject]], subject: Subject, *labels: str) -> Series:
    """`labels` name the subject."""
    series: Series = {}
    for metric in metrics:
        found = metric.samples(subject)
        samples = found if isinstance(found, Iterable) else [(found,)]
        values = {
            labels + sample[:-1]: math.nan if sample[-1] is None else float(sample[-1]) for sample in samples
        }
        if values:
            series[metric.name] = values
    return series


def merged(parts: Iterable[Series]) -> Series:
    """Where two parts hold one series, the later wins."""
    series: Series = {}
    for part in parts:
        for name, values in part.items():
            series.setdefault(name, {}).update(values)
    return series


def result_series(evaluation: Evaluation) -> Series:
    """All that expires with an evaluation."""
    evaluation, model = evaluation.published, evaluation.settings.name
    windows = (
        collect(metrics, result, model, bounded(result.version), result.window)
        for metrics, results in ((RESULTS, evaluation.results), (OVERALL, evaluation.overall))
        for result in results
    )
    return merged([*windows, collect([*FINDINGS, *DATA_AGE], evaluation, model)])


class ModelSeries(NamedTuple):
    standing: Series
    """The state, health and settings."""
    results: Series
    """These turn NaN when they expire."""

    @property
    def whole(self) -> Series:
        return self.standing | self.results

    @property
    def size(self) -> int:
        return sum(map(len, self.whole.values()))


def status_series(status: ModelStatus, *, live: bool = True) -> ModelSeries:
    """Every series of a model. The past is not `live`: it has no refreshes to count or to fail."""
    name = status.model.name
    standing = collect(STATE, (status.headline.state, status.model), name) | collect(
        SETTINGS, status.model, name
    )
    return ModelSeries(standing | collect([VALID_UNTIL, *HEALTH * live], status, name), status.results)


CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_FAMILIES = {"gauge": GaugeMetricFamily, "counter": CounterMetricFamily}


class SeriesCollector:
    def __init__(self, series: Series) -> None:
        self._series = series

    def collect(self) -> Iterator[Family]:
        for name, values in self._series.items():
            metric = CATALOGUE[name]
            family = _FAMILIES[metric.kind](name, metric.help)
            for labels, value in values.items():
                family.add_sample(name, metric.named(labels), value)
            yield family


def render(series: Series) -> bytes:
    return generate_latest(SeriesCollector(series))


TOMBSTONE_SECONDS = 300


class Tombstones:
    """Keeps a series whose subject is gone as NaN for a while, or `last_over_time` would revive it."""

    def __init__(self) -> None:
        self._alive: Series = {}
        self._gone_at: dict[tuple[str, tuple[str, ...]], float] = {}

    def after(self, series: Series, now: float) -> Series:
        """The NaNs to publish beside `series`, which it never overlaps. `now` is in seconds."""
        for name, values in self._alive.items():
            present = series.get(name, {})
            self._gone_at.update({(name, labels): now for labels in values if labels not in present})
        self._alive = series
        self._gone_at = {
            (name, labels): gone_at
            for (name, labels), gone_at in self._gone_at.items()
            if now - gone_at < TOMBSTONE_SECONDS and labels not in series.get(name, {})
        }
        tombstones: Series = {}
        for name, labels in self._gone_at:
            tombstones.setdefault(name, {})[labels] = math.nan
        return tombstones
