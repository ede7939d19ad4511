"""Simulated orders, and a way to read what a page holds without a browser."""

import base64
import json
import re
from html import unescape

import numpy as np
import pandas as pd

from regression_exporter.api import evaluate

KEYS = {
    "name": "eta",
    "id": "order",
    "timestamp": "ts",
    "prediction": "p",
    "actual": "y",
    "features": {"numeric": ["km", "load"], "categorical": ["city"]},
    "segments": ["city"],
}


def orders(size=600, seed=1, lyon=0.0):
    """One a minute. `lyon` is added to that city's true values."""
    random = np.random.default_rng(seed)
    km, city = random.gamma(4, 1, size), random.choice(["Lille", "Lyon", "Paris"], size)
    prediction = 10 + 3 * km
    return pd.DataFrame(
        {
            "order": [f"order-{seed}-{number}" for number in range(size)],
            "ts": pd.Timestamp("2026-03-01") + pd.to_timedelta(np.arange(size), unit="min"),
            "p": prediction,
            "y": prediction + random.normal(0, 1, size) + lyon * (city == "Lyon"),
            "km": km,
            "load": random.random(size),
            "city": city,
        }
    )


def against_reference(current, **keys):
    return evaluate(current, orders(1_500, seed=0), **KEYS | keys)


def text_of(html):
    """What a reader sees before any script runs."""
    body = re.sub(r"<(script|style)\b.*?</\1>", "", html, flags=re.S)
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", body)).split())


def sections_of(html):
    return re.findall(r'<section id="([^"]+)"', html)


def data_of(html):
    def arrays(value):
        return np.frombuffer(base64.b64decode(value["float64"])).tolist() if "float64" in value else value

    return json.loads(re.search(r'id="data">(.*?)</script>', html)[1], object_hook=arrays)


def strict_json(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def leaves(value, path=()):
    """Every plain value in nested data, with its path."""
    if not isinstance(value, dict | list):
        yield path, value
        return
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        yield from leaves(part, (*path, key))
