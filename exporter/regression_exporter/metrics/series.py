"""The catalogue applied: values by metric and labels."""

import math
from collections.abc import Iterable

from ..evaluation import Evaluation
from ..stats.levels import bounded
from .catalogue import RESULTS
from .health import DATA_AGE
from .metric import Metric, Subject

Series = dict[str, dict[tuple[str, ...], float]]
"""By metric name, then by the values of all its labels. So no series can be there twice."""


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
    model = evaluation.settings.name
    windows = (
        collect(RESULTS, result, model, bounded(result.version), result.window)
        for result in evaluation.results
    )
    return merged([*windows, collect(DATA_AGE, evaluation, model)])
