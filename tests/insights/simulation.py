"""Simulated models whose truth is known. Rows are a minute apart."""

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.signal import lfilter

from regression_exporter.config import Settings
from regression_exporter.data.dataset import WindowRows, by_version, whole
from regression_exporter.data.rows import Categories, Rows
from regression_exporter.stats.evaluate import evaluate_window
from regression_exporter.stats.reference import PreparedReference

CITIES = ["Lille", "Lyon", "Metz", "Nantes", "Nice", "Paris"]
FEATURES = {"numeric": ["distance", "load", "temperature", "a", "b", "c"], "categorical": ["city", "shop"]}
NOISES = {
    "normal": lambda random, size: random.normal(size=size),
    "heavy": lambda random, size: random.standard_t(3, size),
    "spells": lambda random, size: random.normal(size=size) * np.exp(0.3 * wander(random, size, 30)),
}


def wander(random, size, memory):
    """A standard normal series that forgets itself over `memory` rows."""
    keep = 1 - 1 / memory
    shocks = random.normal(size=size) * np.sqrt(1 - keep * keep)
    return lfilter([1], [1, -keep], shocks, zi=[keep * random.normal()])[0]


def deliveries(random, size, noise="normal"):
    """A model whose errors have always grown with `load`. `temperature` moves slowly."""
    load = random.uniform(0, 1, size)
    return pd.DataFrame(
        {
            "distance": random.gamma(3, 2.7, size),
            "load": load,
            "temperature": 15 + 5 * wander(random, size, 100),
            **{name: random.normal(size=size) for name in "abc"},
            "city": pd.Categorical.from_codes(random.integers(0, 6, size), CITIES),
            "shop": pd.Categorical.from_codes(random.integers(0, 40, size), [f"s{i}" for i in range(40)]),
            "prediction": (prediction := random.uniform(20, 40, size)),
            "actual": prediction - (1 + 2 * load) * NOISES[noise](random, size),
        }
    )


def with_errors(frame, change):
    """`change` maps the errors to new ones."""
    return frame.assign(actual=frame.prediction - change(frame.prediction - frame.actual))


def scaled(frame, where, factor):
    return with_errors(frame, lambda errors: errors * np.where(where, factor, 1))


def settings_of(**keys):
    usual = {"prediction": "prediction", "actual": "actual", "detail": "summary", "drift": {"test": "none"}}
    return Settings(**usual | keys)


def rows_of(frame, settings):
    """The frame's index is the time, in minutes."""
    categories = {name: pd.Categorical(frame[name]) for name in settings.category_columns}
    return Rows(
        {name: frame[name].to_numpy(float) for name in settings.number_columns},
        {name: Categories.of(c.codes, list(map(str, c.categories))) for name, c in categories.items()},
        frame.index.to_numpy(np.int64) * 60_000_000,
        pa.array(frame["id"]) if "id" in frame else None,
    )


def prepared(frame, settings, period=None):
    dataset = whole(rows_of(frame, settings), settings, period)
    return PreparedReference(settings, WindowRows(dataset, dataset))


def results_of(frame, reference, settings, **options):
    """By version. `reference` is a frame, a prepared one or None."""
    if isinstance(reference, pd.DataFrame):
        reference = prepared(reference, settings)
    versions = {name: WindowRows(d, d) for name, d in by_version(rows_of(frame, settings), settings).items()}
    references = dict.fromkeys(versions, reference) if reference else {}
    return {r.version: r for r in evaluate_window(settings, "1d", versions, references, **options)}


def result_of(frame, reference, settings, **options):
    return results_of(frame, reference, settings, **options)["default"]


def rate(trial, runs, *arguments, seed=0):
    """The share of seeded runs in which `trial` holds."""
    return np.mean([trial(np.random.default_rng([seed, run]), *arguments) for run in range(runs)])
