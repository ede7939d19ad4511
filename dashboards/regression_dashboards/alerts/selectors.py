"""Where expressions start: the metrics of the catalogue. A wrong name or label fails at import."""

import json
from datetime import timedelta

from regression_exporter.config.times import format_duration
from regression_exporter.outputs.prometheus.catalogue import CATALOGUE
from regression_exporter.outputs.prometheus.metric import PREFIX

from .vector import Past, Samples, Scope, Vector


def selector(name: str, ago: timedelta = timedelta(0), /, **equal: str) -> Vector:
    """A metric of the catalogue, named without its prefix, once for each replica that exports it."""
    metric = CATALOGUE[PREFIX + name]
    if unknown := equal.keys() - metric.labels:
        raise KeyError(f"{metric.name} has no label {unknown}")

    def promql(scope: Scope) -> str:
        wanted = {**scope, **{label: json.dumps(value) for label, value in equal.items()}}
        matchers = ", ".join(f"{label}={wanted[label]}" for label in metric.labels if label in wanted)
        offset = f" offset {format_duration(ago)}" if ago else ""
        return metric.name + (f"{{{matchers}}}" if matchers else "") + offset

    def evaluate(past: Past) -> Samples:
        values = past(ago).get(metric.name, {})
        samples = ((dict(zip(metric.labels, key, strict=True)), x) for key, x in values.items())
        return [sample for sample in samples if equal.items() <= sample[0].items()]

    return Vector(metric.labels, promql, evaluate)


def number(name: str, ago: timedelta = timedelta(0), /, **equal: str) -> Vector:
    """The same, once for all replicas."""
    each = selector(name, ago, **equal)
    return each.aggregate("max", each.labels)


def live_only(promql: str) -> Vector:
    """PromQL about scrapes, of which a replay has none."""
    return Vector((), lambda scope: promql, lambda past: [], binding=0)
