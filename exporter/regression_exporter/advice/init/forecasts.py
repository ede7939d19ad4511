"""Telling a table of forecasts by its columns: the time that each is for, its series, and its actual."""

from collections.abc import Mapping, Sequence

import numpy as np

from ... import limits
from ...config import Model
from ...data.periods import HOUR_MICROS, NO_TIME
from ...source.databases.driver import TIME_KINDS
from .columns import Column, holds_times, named

HORIZON = r"(forecast_)?(horizon|lead_time)(_\w+)?|\w+_ahead"
_FORECAST = rf"{HORIZON}|(\w+_)?(forecast|y_?hat)(_\w+)?"
_TARGET_TIME = r"(target|valid|forecast|for)(_\w+)?|\w+_for|ds"
_RECORDED = r"(\w+_)?(load|loaded|updated|modified|created|inserted|recorded|arrived|label|labell?ed)(_\w+)?"
_SERIES = r"(sku|store|shop|item|product|series|unique|location|site|station)(_(id|nbr|code|name))?"
_NO_SERIES = r"id|(is|has)_\w+|(\w+_)?(price|promo|promotion|discount|holiday)(_\w+)?"
_MOSTLY = 0.9


def _is_ahead(target: Column, made: Column) -> bool:
    """Whether one column holds round times, such as dates, that lie after the other's."""
    if target.kind not in TIME_KINDS and target.patterns != made.patterns:
        return False  # one `timestamp_format` serves both
    lead = target.instants - made.instants.astype(np.float64)
    return _is_round(target) and (lead > -24 * HOUR_MICROS).mean() >= _MOSTLY and bool((lead > 0).any())


def find_target_time(
    times: Sequence[Column], made: Column, columns: Mapping[str, Column], labels: Mapping[str, Column] | None
) -> str | None:
    """The column that says what time a forecast is for, if the names or the labels speak of forecasts."""
    ahead = [column for column in times if _is_ahead(column, made) and not named([column], [_RECORDED])]
    found = named(ahead, [_TARGET_TIME])
    if not found and (
        named(list(columns.values()), [_FORECAST])
        or any(find_match(column.name, columns, labels or {}) for column in ahead)
    ):
        found = ahead
    return found[0].name if len(found) == 1 else None


def find_match(target: str, columns: Mapping[str, Column], labels: Mapping[str, Column]) -> dict[str, str]:
    """How to find a forecast's actual among labels that are keyed by series and date. Empty for others."""
    dates = [
        one
        for one in labels.values()
        if holds_times(one) and _is_round(one) and not named([one], [_RECORDED])
    ]
    dates = [one for one in dates if one.name == target] or dates
    series = [name for name in columns if name in labels and _may_be_series(labels[name])]
    # An id of single rows repeats in neither table.
    repeats = (
        any(2 * side[name].distinct <= len(side[name].cells) for side in (columns, labels)) for name in series
    )
    return (
        {name: name for name in series} | {target: dates[0].name} if len(dates) == 1 and all(repeats) else {}
    )


def find_series(model: Model, columns: Mapping[str, Column]) -> list[str]:
    """The columns that tell forecast series apart: those that find the label, or else by their names."""
    if model.quality_clock not in columns or len(model.clocks) == 1:
        return []
    matched = [name for name in (model.labels.match if model.labels else ()) if name not in model.clocks]
    found = matched or [column.name for column in named(list(columns.values()), [_SERIES])]
    return found[: limits.SEGMENT_COLUMNS // 2]


def _may_be_series(column: Column) -> bool:
    """A value that both tables have, such as a price, may differ between the plan and the day."""
    if column.kind in ("boolean", "json", "array") or holds_times(column) or named([column], [_NO_SERIES]):
        return False
    return bool(column.values) and all(number.is_integer() for number in column.numbers or ())


def _is_round(column: Column) -> bool:
    times = column.instants
    return len(times) > 0 and bool(((times != NO_TIME) & (times % (HOUR_MICROS // 4) == 0)).mean() >= _MOSTLY)
