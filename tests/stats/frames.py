"""Small inputs through the Python API, read back as a scraper would see them."""

import pandas as pd

from regression_exporter import evaluate, to_prometheus
from support.command import Metrics


def measure(current, reference=None, **keys):
    before = None if reference is None else pd.DataFrame(reference)
    return Metrics(to_prometheus(evaluate(pd.DataFrame(current), before, **{"detail": "summary", **keys})))


def errors(y, p, reference=None, **keys):
    return measure({"y": y, "p": p}, reference, prediction="p", actual="y", **keys)


def drift(reference, window, kind="numeric", **keys):
    """Of one feature `x`, beside a constant prediction."""
    sides = [{"x": values, "p": [1.0] * len(values)} for values in (window, reference)]
    metrics = measure(*sides, prediction="p", features={kind: ["x"]}, **keys)

    def value(name):
        return metrics(name, column="x")

    value.metrics = metrics
    return value
