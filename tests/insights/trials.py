"""One seeded run of each claim about the insights. The tests make a few; `rates.py` makes many."""

import re

import numpy as np
import pandas as pd

from insights.simulation import (
    FEATURES,
    NOISES,
    deliveries,
    result_of,
    results_of,
    scaled,
    settings_of,
    wander,
    with_errors,
)
from support.oracle import oracle

PLANTS = {
    "level": lambda frame: frame.city == "Lyon",
    "range": lambda frame: (frame.distance > 8) & (frame.distance <= 12),
    "pair": lambda frame: (frame.city == "Lyon") & (frame.distance > 7),
}
EVEN_CHANGES = {
    "none": lambda errors, random: errors,
    "scale": lambda errors, random: errors * 1.6,
    "bias": lambda errors, random: errors + 1.5 * errors.abs().mean(),
    "noise": lambda errors, random: errors + random.normal(0, 1.5 * errors.abs().mean(), len(errors)),
}


def described(frame, description):
    """The rows that a reader would take a cause's words to mean."""
    held = pd.Series(True, frame.index)
    for condition in description.split(" with "):
        name, words = condition.split(" ", 1)
        if words.startswith("= "):
            held &= frame[name].astype(str) == words[2:]
        elif words == "missing":
            held &= frame[name].isna()
        for word, cut in re.findall(r"(over|up to) ([-+.\de]+)", words):
            held &= frame[name] > float(cut) if word == "over" else frame[name] <= float(cut)
    return held


def _leads(frame, reference, settings, planted, factor):
    """Whether the first cause is the planted slice: three quarters of the rows in either are in both."""
    causes = result_of(scaled(frame, planted, factor), reference, settings).causes
    named = described(frame, causes[0].description) if causes else ~planted
    return (named & planted).sum() >= 0.75 * (named | planted).sum()


def _names_one(frame, reference, settings, change, random):
    changed = with_errors(frame, lambda errors: EVEN_CHANGES[change](errors, random))
    return bool(result_of(changed, reference, settings).causes)


def plant_is_found(random, plant, noise, rows=2000, factor=3):
    frame, reference = deliveries(random, rows, noise), deliveries(random, 5000, noise)
    return _leads(frame, reference, settings_of(features=FEATURES), PLANTS[plant](frame), factor)


def cause_is_invented(random, change, noise, rows=2000):
    frame, reference = deliveries(random, rows, noise), deliveries(random, 5000, noise)
    return _names_one(frame, reference, settings_of(features=FEATURES), change, random)


ORACLE_PLANTS = {
    ("abalone_no_drift", "level"): lambda frame: frame.sex == "I",
    ("abalone_no_drift", "range"): lambda frame: frame.length > 0.6,
    ("abalone_no_drift", "pair"): lambda frame: (frame.sex == "M") & (frame.length > 0.55),
    ("bike_large", "level"): lambda frame: frame.weathersit == 2,
    ("bike_large", "range"): lambda frame: (frame.hr > 15) & (frame.hr <= 19),
    ("bike_large", "pair"): lambda frame: (frame.workingday == 0) & (frame.hr > 11),
    ("beijing_pm25", "level"): lambda frame: frame.wind_dir == "SE",
    ("beijing_pm25", "range"): lambda frame: frame.temp > 20,
    ("beijing_pm25", "pair"): lambda frame: (frame.wind_dir == "SE") & (frame.temp > 15),
    ("wine_ties", "range"): lambda frame: frame.alcohol > 11,
}


def _dealt(random, name):
    """Whole days from after the model's training, dealt at random to a window and a reference."""
    case = oracle(name)
    rows = case.rows[case.rows.ts >= case.reference["start"]]
    days = pd.factorize(rows.ts.dt.floor("D"))[0]
    rows = rows.iloc[np.argsort(random.permutation(days.max() + 1)[days], kind="stable")]
    rows, size = rows.reset_index(drop=True), min(len(rows) // 2, 2000)
    return rows[:size], rows[size : size + 5000], settings_of(features=case.features)


def oracle_plant_is_found(random, name, plant, factor=3):
    frame, reference, settings = _dealt(random, name)
    return _leads(frame, reference, settings, ORACLE_PLANTS[name, plant](frame), factor)


def oracle_cause_is_invented(random, name, change):
    return _names_one(*_dealt(random, name), change, random)


ERRORS = NOISES | {"lognormal": lambda random, size: random.lognormal(0, 1, size)}
_MEAN_SIZES = {
    "normal": np.sqrt(2 / np.pi),
    "heavy": 2 * np.sqrt(3) / np.pi,
    "spells": np.sqrt(2 / np.pi) * np.exp(0.3**2 / 2),
    "lognormal": np.exp(0.5),
}


def two_versions(random, design, noise, rows, factor):
    """Version b's errors are `factor` times a's. In shadow, half of the rows are as hard for both."""
    ids = np.arange(rows)
    first, second = (ERRORS[noise](random, rows) for _ in range(2))
    if design == "shadow":
        second = np.where(random.random(rows) < 0.5, first, second)
    both = [
        pd.DataFrame({"id": ids, "version": version, "prediction": errors, "actual": 0.0})
        for version, errors in (("a", first), ("b", second * factor))
    ]
    if design != "shadow":
        to_b = {"split": random.random(rows) < 0.5, "canary": random.random(rows) < 0.1}.get(
            design, ids >= rows / 2
        )
        both = [both[0][~to_b], both[1][to_b]]
    return pd.concat(both).sort_index(kind="stable")


def difference_is_covered(random, design, noise, rows=2000):
    frame = two_versions(random, design, noise, rows, 1.2)
    challenge = results_of(frame, None, settings_of(version="version", champion="a"))["b"].challenge
    return challenge.lower <= 0.2 * _MEAN_SIZES[noise] <= challenge.upper


def coverage_alarm(random, rows, memory, sd=1.0, reference=True):
    """A 90% interval, which is right where `sd` is 1. Errors resemble those `memory` rows away."""

    def forecasts(size, scale):
        actual = scale * wander(random, size, memory)
        return pd.DataFrame({"actual": actual, "prediction": 0.0, "low": -1.645, "high": 1.645})

    settings = settings_of(prediction_interval={"lower": "low", "upper": "high", "coverage": 0.9})
    return result_of(
        forecasts(rows, sd), forecasts(5000, 1) if reference else None, settings
    ).interval.degraded


def estimate_holds(random, noise, rows=1000):
    """The window has heavier loads than the reference, and so larger errors."""
    frame = deliveries(random, 2 * rows, noise)
    frame = frame[random.random(2 * rows) < frame.load]
    result = result_of(frame, deliveries(random, 5000, noise), settings_of(features=FEATURES, estimate=True))
    return result.estimate.lower <= result.current.errors.mae <= result.estimate.upper
