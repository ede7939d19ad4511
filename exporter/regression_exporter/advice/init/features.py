"""Sorting the remaining columns into numeric features, categorical ones, and those to leave out."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean

from ... import limits
from .columns import Column, holds_times, named
from .forecasts import HORIZON
from .roles import ACTUAL, PREDICTION

_MOST_CODES = 5  # whole numbers with so few values are codes or flags
_MOST_LEVELS = 200
_FEWEST_TO_JUDGE = 30
_CODE_WORDS = {"code", "zip", "zipcode", "postcode", "sku"}
_ERROR = r"(abs_|absolute_|squared_|pct_)?(error|err|residual)|ape"
_PERSONAL_NAME = (
    r"(\w+_)?(e_?mail|phone|telephone|mobile_number|ssn|iban|passport|ip|address|username|surname|password)"
    r"(_number|_address)?|(\w+_)?(first|last|full|user|customer|client|patient|driver|courier)_name"
)
_PERSONAL_VALUE = re.compile(  # an email address, a phone number, an IP address
    r"[^@\s]+@[^@\s.]+\.\S+|\+\d[\d ()-]{7,}|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}|(\d{1,3}\.){3}\d{1,3}"
)


@dataclass
class Features:
    numeric: list[str] = field(default_factory=list)
    categorical: list[str] = field(default_factory=list)
    horizons: list[str] = field(default_factory=list)
    """How far ahead a forecast looks, which its errors grow with."""
    left_out: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """By the reason."""


def sort_features(columns: Iterable[Column], label: Column | None) -> Features:
    features = Features()
    for column in columns:
        if len(features.numeric) + len(features.categorical) == limits.FEATURES:
            features.left_out[f"over the limit of {limits.FEATURES:,} features"].append(column.name)
        elif reason := _reason_to_leave_out(column, label):
            features.left_out[reason].append(column.name)
        elif named([column], [HORIZON]) and column.distinct <= limits.SEGMENTS:
            features.horizons.append(column.name)
        else:
            (features.numeric if _is_quantity(column) else features.categorical).append(column.name)
    return features


def _reason_to_leave_out(column: Column, label: Column | None) -> str | None:
    if len(column.name) > limits.NAME_LENGTH:
        return "too long a name"
    if not column.values:
        return "empty in the sample"
    if holds_times(column):
        return "times"
    if _looks_personal(column):
        return "look personal, and a category's values are published"
    if column.kind == "json" or any(str(value).startswith(("[", "{")) for value in column.values[:1]):
        return "lists"
    if named([column], [_ERROR, *ACTUAL[:2]]) or (label and arrives_with(column, label)):
        return "known only with the label"
    if _is_quantity(column):
        return "other predictions" if named([column], PREDICTION) else "ids" if _counts_rows(column) else None
    seen = len(column.values)
    if column.distinct > _MOST_LEVELS or (column.distinct > seen / 2 and seen >= _FEWEST_TO_JUDGE):
        spaces = fmean(str(value).count(" ") for value in column.values)
        return "free text" if spaces >= 1 else "ids, or too many values"
    return None


def _is_quantity(column: Column) -> bool:
    numbers = column.numbers
    if numbers is None or column.named_as_id or _CODE_WORDS & {*column.words}:
        return False
    if not all(number.is_integer() for number in numbers):
        return True
    if column.kind == "text":  # digits kept as text are usually codes
        padded = any(str(value).startswith("0") and value != "0" for value in column.values)
        return not padded and column.distinct > _MOST_LEVELS
    return column.distinct > _MOST_CODES or isinstance(column.values[0], float)


def _looks_personal(column: Column) -> bool:
    if column.kind == "boolean" or column.words[:1] in (["has"], ["is"]):
        return False
    texts = (value for value in column.values if isinstance(value, str) and len(value) <= limits.NAME_LENGTH)
    return bool(named([column], [_PERSONAL_NAME])) or any(map(_PERSONAL_VALUE.fullmatch, texts))


def _counts_rows(column: Column) -> bool:
    """The sample is in order of time, and so are the values of a counter."""
    values = column.values
    whole = all(isinstance(value, int) for value in values)
    return whole and column.distinct == len(values) >= _FEWEST_TO_JUDGE and values == sorted(values)[::-1]


def arrives_with(column: Column, label: Column) -> bool:
    absent = [cell is None for cell in label.cells]
    return sum(absent) >= _FEWEST_TO_JUDGE and absent == [cell is None for cell in column.cells]
