"""Series as Prometheus text."""

from collections.abc import Iterator

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.metrics_core import Metric as Family

from .catalogue import CATALOGUE
from .series import Series

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_FAMILIES = {"gauge": GaugeMetricFamily, "counter": CounterMetricFamily}


class SeriesCollector:
    def __init__(self, series: Series) -> None:
        self._series = series

    def collect(self) -> Iterator[Family]:
        for name, values in self._series.items():
            metric = CATALOGUE[name]
            family = _FAMILIES[metric.kind](name, metric.help, labels=metric.labels)
            for labels, value in values.items():
                family.add_metric(labels, value)
            yield family


def render(series: Series) -> bytes:
    return generate_latest(SeriesCollector(series))
