"""The one conversion of an Arrow table to rows, whether it came from a database, a file or a frame."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..config import Settings
from ..errors import EvaluationError
from ..words import shape, suggestion
from .arrow import NUMBER_PATTERN, is_text, level_name, plain, to_numpy
from .periods import NO_TIME
from .rows import MADE, MISSING, Categories, Floats, Rows
from .timestamps import require_times, to_instants

_INTERVAL = np.dtype([("months", np.int32), ("days", np.int32), ("nanoseconds", np.int64)])
_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


def to_rows(table: pa.Table, settings: Settings, clock: str | None = None) -> Rows:
    """A whole file or frame as rows, in its own order. It may lack the timestamp, the ids and the version."""
    rows, clock = batch_to_rows(table, settings, clock), clock or settings.timestamp
    for name, numbers in rows.numbers.items():
        if only_invalid(numbers):
            require_numbers(plain(table.column(name)).drop_null()[:1000], name)
    if rows.time is None or clock is None:
        return rows
    require_times(plain(table.column(clock)), rows.time, clock, settings)
    untimed = np.count_nonzero(rows.time == NO_TIME)
    return rows.timed() if worth_ordering(len(rows), int(untimed)) else replace(rows, time=None)


def worth_ordering(rows: int, untimed: int) -> bool:
    """Whether to keep the times of a whole source at the cost of its untimed rows, or else keep every row."""
    return not untimed or 2 * untimed < rows


def batch_to_rows(table: pa.Table, settings: Settings, clock: str | None = None) -> Rows:
    """Some rows of a source, which are too few to judge a column by.

    Their time is that of the `clock` column, or else their `timestamp`. It may be NO_TIME.
    """
    names = table.column_names

    def column(name: str) -> pa.Array:
        if name not in names:
            raise EvaluationError(f"there is no column {name!r}; {suggestion(name, names)}")
        if names.count(name) > 1:
            raise EvaluationError(f"two columns are named {name!r}; rename one")
        return plain(table.column(name))

    timestamp, clock = settings.timestamp, clock or settings.timestamp
    numbers = {name: to_numbers(column(name), name) for name in settings.number_columns}
    if timestamp and timestamp != clock and timestamp in names:
        made = to_instants(column(timestamp), timestamp, settings)
        numbers[MADE] = np.where(made == NO_TIME, np.nan, made)
    absent = set(settings.optional_in_reference) - set(names)
    categories = [name for name in settings.category_columns if name not in absent]
    has_ids = settings.id and set(settings.id) <= set(names)
    return Rows(
        numbers,
        {name: to_categories(column(name), name) for name in categories},
        to_instants(column(clock), clock, settings) if clock and clock in names else None,
        _ids({name: column(name) for name in settings.id}) if has_ids else None,
    )


def concat_rows(parts: list[Rows]) -> Rows:
    """One `Rows` from parts that were converted apart. If their ids differ in type, all become text."""
    untimed = sum(part.untimed for part in parts)
    parts = [part for part in parts if len(part)] or parts[:1]
    if len({part.ids.type for part in parts if part.ids is not None}) > 1:
        parts = [replace(part, ids=pc.cast(part.ids, pa.large_string())) for part in parts]
    return replace(Rows.concat(parts), untimed=untimed)


def gather_rows(batches: Iterable[Rows], expected: int) -> Rows:
    """The batches as one `Rows`, in order, with room made at once for about `expected` rows.

    It equals `concat_rows(batches).in_order()`, but never holds the numbers twice, which takes a quarter off
    the peak memory of a large read.
    """
    rows = _concat_in_place(batches, expected)
    if (order := rows.order()) is None:
        return rows
    for values in rows.numbers.values():
        values[:] = values[order]
    others = replace(rows, numbers={}).take(order)
    return replace(others, numbers=rows.numbers)


def _concat_in_place(batches: Iterable[Rows], expected: int) -> Rows:
    numbers: dict[str, Floats] = defaultdict(lambda: np.empty(expected + expected // 100))
    rest, size = [], 0
    for batch in batches:
        start, size = size, size + len(batch)
        for name, values in batch.numbers.items():
            if size > len(numbers[name]):
                numbers[name] = np.concatenate([numbers[name], np.empty(size)])
            numbers[name][start:size] = values
        # Rows take their length from a column of numbers, so one stays.
        first = next(iter(batch.numbers))
        rest.append(replace(batch, numbers={first: batch.numbers[first]}))
    return replace(concat_rows(rest), numbers={name: values[:size] for name, values in numbers.items()})


def without_unused_levels(rows: Rows) -> Rows:
    """The rows with only the levels that they hold, so that those of rows long gone do not pile up."""
    categories = {
        name: column.recoded(tuple(compress(column.levels, column.counts())))
        for name, column in rows.categories.items()
    }
    return replace(rows, categories=categories)


def no_rows(settings: Settings) -> Rows:
    return Rows(
        {name: np.empty(0) for name in settings.number_columns},
        {name: Categories(np.empty(0, np.int8), ()) for name in settings.category_columns},
        np.empty(0, np.int64),
        pa.nulls(0, pa.int64()) if settings.id else None,
    )


def to_numbers(values: pa.Array, name: str) -> Floats:
    """The values as floats. NULL becomes NaN, and whatever else is no finite number becomes infinity."""
    if pa.types.is_decimal(values.type):
        values = values.cast(pa.string())  # the direct cast does not give the nearest float
    if (
        pa.types.is_duration(values.type)
        or pa.types.is_time(values.type)
        or pa.types.is_interval(values.type)
    ):
        return np.where(to_numpy(values.is_null(), np.bool_), np.nan, _seconds(values))
    try:
        floats = _parsed(values) if is_text(values.type) else values.cast(pa.float64(), safe=False)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        raise EvaluationError(
            f"column {name!r} holds {values.type}, not numbers; name another column, or convert it"
        ) from None
    numbers = to_numpy(floats, np.float64, missing=np.inf)
    numbers = np.where(np.isfinite(numbers), numbers, np.inf)
    if values.null_count:
        numbers[to_numpy(values.is_null(), np.bool_)] = np.nan
    return numbers


def _parsed(text: pa.Array) -> pa.Array:
    """Text as floats, with null where it is neither a number nor a boolean."""
    try:
        return text.cast(pa.float64())
    except pa.ArrowInvalid:
        for word, digit in (("false", "0"), ("true", "1")):
            text = pc.replace_substring_regex(text, rf"(?i)^\s*{word}\s*$", digit)
        numbers = pc.extract_regex(text, rf"^\s*(?P<number>{NUMBER_PATTERN})\s*$")
        return pc.struct_field(numbers, "number").cast(pa.float64())


def _seconds(durations: pa.Array) -> Floats:
    """Durations in seconds. As in SQL, a month is 30 days and a year 365.25."""
    if not pa.types.is_interval(durations.type):
        ticks = durations.view(pa.int32() if pa.types.is_time32(durations.type) else pa.int64())
        return to_numpy(ticks, np.int64) / _PER_SECOND[durations.type.unit]
    parts = np.frombuffer(durations.buffers()[1], _INTERVAL, durations.offset + len(durations))[
        durations.offset :
    ]
    days = np.trunc(parts["months"] / 12) * 365.25 + np.fmod(parts["months"], 12) * 30 + parts["days"]
    seconds: Floats = days * 86_400 + parts["nanoseconds"] / 1e9
    return seconds


def only_invalid(numbers: Floats) -> bool:
    """Whether there are values, and none is a number."""
    return not any(np.isfinite(part).any() for part in (numbers[:100], numbers)) and bool(
        np.isinf(numbers).any()
    )


def require_numbers(values: pa.Array, name: str, declared: str = "") -> None:
    """Refuse values that hold something other than numbers. A word such as n/a may stand for one to come."""
    if not is_text(values.type) or not only_invalid(to_numbers(values, name)):
        return
    for text in filter(None, values.to_pylist()):
        if re.search(r"\\x|[\x00-\x08]", text):
            held, fix = "bytes", "convert it to numbers first"
        elif text.lstrip().startswith("["):
            held, fix = "arrays", f"name one element, such as {name}.0"
        elif text.lstrip().startswith("{"):
            held, fix = "JSON objects", f"name one of their keys, as in {name}.key"
        elif re.search(r"\d", text):
            held, fix = (
                f"text like {shape(text)}",
                "name another column, or convert it to plain numbers first",
            )
        else:
            continue
        of_type = f" of type {declared}" if declared else ""
        raise EvaluationError(f"column {name!r}{of_type} holds {held}, not numbers; {fix}")


def to_categories(values: pa.Array, name: str) -> Categories:
    if pa.types.is_nested(values.type):
        raise EvaluationError(f"column {name!r} holds {values.type}, not single values; name another column")
    encoded = values.dictionary_encode()
    codes = to_numpy(encoded.indices, np.int32, missing=MISSING)
    distinct = encoded.dictionary
    if is_text(distinct.type):
        distinct = distinct.cast(pa.large_binary())  # not every database checks its encoding
    elif pa.types.is_float32(distinct.type) or pa.types.is_temporal(distinct.type):
        distinct = distinct.cast(pa.string())
    if pa.types.is_floating(values.type):
        codes = np.where(np.isnan(to_numpy(values.cast(pa.float64()), np.float64)), MISSING, codes)
    return Categories.of(codes, [level_name(value) for value in distinct.to_pylist()])


def _ids(columns: dict[str, pa.Array]) -> pa.Array:
    parts = [_id_part(values, name) for name, values in columns.items()]
    if len(parts) == 1:
        (ids,) = parts
        if is_text(ids.type):  # an empty id is none
            ids = pc.if_else(pc.binary_length(ids).cast(pa.bool_()), ids, pa.nulls(len(ids), ids.type))
        return pa.concat_arrays([ids])  # a copy, since one column of a driver's batch keeps all of it alive
    # Each part is led by its length, so that (1, 23) and (12, 3) differ.
    texts = [part.cast(pa.large_string()) for part in parts]
    pieces = [piece for text in texts for piece in (pc.binary_length(text).cast(text.type), text)]
    return pc.binary_join_element_wise(*pieces, pa.scalar(":", pa.large_string()))


def _id_part(values: pa.Array, name: str) -> pa.Array:
    if is_text(values.type):
        return values.cast(pa.large_string())
    try:
        return values.cast(pa.int64())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        named = to_categories(values, name)
        codes = pa.array(named.codes, mask=named.codes == MISSING)
        return pa.array(named.levels, pa.large_string()).take(codes)
