"""Timestamps of every kind, as microseconds since 1970 UTC."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..config import Settings
from ..errors import EvaluationError
from ..words import shape
from .arrow import NUMBER_PATTERN, from_numpy, is_text, to_numpy
from .periods import ALL_TIME, NO_TIME, to_micros

Micros = NDArray[np.int64]
PER_SECOND = {"epoch_s": 1, "epoch_ms": 10**3, "epoch_us": 10**6}
UNITS = (1, 10**3, 10**6, 10**9)
EPOCH_SECONDS = (1e8, ALL_TIME.end.timestamp())
"""From 1973 on: where a number shows its own unit."""
_MINUTE = 60 * 10**6
_ZONED = pa.timestamp("us", "UTC")
_OFFSET = r"[T ].*[0-9 ](?:[Zz]|[+-][0-9]{2}(?::?[0-9]{2})?)\s*$"
_DAY_AND_MONTH = re.compile(r"\s*(\d\d?)[-/. ](\d\d?)[-/. ]")
_CONVERT = "convert it to a timestamp in a `query`"
_MONTH, _DAY, _HOUR = "(0[1-9]|1[0-2])", "(0[1-9]|[12][0-9]|3[01])", "([01][0-9]|2[0-3])"
_YEAR, _SIXTY = "(19|20)[0-9]{2}", "[0-5][0-9]"
_PACKED = {
    "%Y": _YEAR,
    "%Y%m": _YEAR + _MONTH,
    "%Y%m%d": _YEAR + _MONTH + _DAY,
    "%Y%m%d%H": "(199|20[0-9])[0-9]" + _MONTH + _DAY + _HOUR,  # earlier years are seconds of the 2030s
    "%Y%m%d%H%M": _YEAR + _MONTH + _DAY + _HOUR + _SIXTY,
    "%Y%m%d%H%M%S": _YEAR + _MONTH + _DAY + _HOUR + _SIXTY * 2,
    "%Y%m%d%H%M%S%f": _YEAR + _MONTH + _DAY + _HOUR + _SIXTY * 2 + "[0-9]{3}",
    "%y%m%d": "[1-4][0-9]" + _MONTH + _DAY,
    "%y%m%d%H%M": "[2-4][2-9]" + _MONTH + _DAY + _HOUR + _SIXTY,
    "%y%m%d%H%M%S": "[1-4][0-9]" + _MONTH + _DAY + _HOUR + _SIXTY * 2,
}
# By their whole digits. Some of these would pass for an epoch in the wrong decade.
_NO_EPOCHS = {
    **{
        digits: f'a date in digits; set `timestamp_format` to "{pattern}", or else to epoch_s or epoch_ms'
        for pattern, digits in _PACKED.items()
    },
    "24[0-9]{5}": f"Julian days; {_CONVERT}",
    "(1[5-9]|[2-7][0-9])[0-9]{3}": f"a spreadsheet's days, or days since 1970; {_CONVERT}",
    "6[34][0-9]{16}": f".NET ticks; {_CONVERT}",
    "1[23][0-9]{16}": f"Windows file times; {_CONVERT}",
}


def to_instants(values: pa.Array, name: str, settings: Settings) -> Micros:
    """The values as instants, with NO_TIME for each that is missing or cannot be read."""
    kind, written = values.type, settings.timestamp_format
    if values.null_count == len(values):
        return np.full(len(values), NO_TIME)
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        zone = getattr(kind, "tz", None)
        micros = _plausible(to_numpy(values.cast(pa.timestamp("us", zone), safe=False), np.int64, NO_TIME))
        return micros if zone else _localised(micros, micros != NO_TIME, settings.timezone)
    if not (
        is_text(kind) or pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    ):
        raise EvaluationError(f"column {name!r} holds {kind}, not timestamps; name another as `timestamp`")
    if "%" not in written and not is_text(kind):
        return _from_epoch(values, written)
    return _from_text(values.cast(pa.large_string()), name, settings)


def require_times(values: pa.Array, instants: Micros, name: str, settings: Settings) -> None:
    """Refuse a column unless most of what it holds was read, and is what it was read as."""
    written, unread = settings.timestamp_format, instants == NO_TIME
    if written == "auto" and not pa.types.is_temporal(values.type):
        require_epochs(values, name)
    if 2 * np.count_nonzero(unread) <= len(values):
        return
    cells = (
        []
        if pa.types.is_temporal(values.type)
        else values.take(from_numpy(np.flatnonzero(unread))).to_pylist()
    )
    filled = [cell for cell in cells if cell is not None and str(cell).strip()]
    if len(filled) > np.count_nonzero(~unread):
        raise unreadable(filled[0], name, written)


def require_epochs(values: pa.Array, name: str) -> None:
    """Refuse numbers that count something other than the time since 1970."""
    wholes: list[str] = []
    for value in values.drop_null()[:: max(len(values) // 100, 1)].to_pylist():
        with suppress(ValueError, OverflowError):
            wholes.append(str(int(value if isinstance(value, int) or str(value).isdigit() else float(value))))
    if 2 * len(wholes) <= min(len(values) - values.null_count, 100):
        return
    for digits, meaning in _NO_EPOCHS.items():
        like = [whole for whole in wholes if re.fullmatch(digits, whole)]
        if len(like) >= 0.9 * len(wholes):
            raise EvaluationError(
                f"column {name!r} holds numbers like {shape(like[0])}, which look like {meaning}"
            )


def unreadable(value: object, name: str, written: str) -> EvaluationError:
    """The error for a column of values like this one."""
    if written != "auto":
        problem = f"does not match `timestamp_format: {written}`; correct the format"
    elif re.fullmatch(NUMBER_PATTERN, str(value)):
        problem = (
            f"is no time from 1973 on in any unit; set `timestamp_format`, such as epoch_s, or {_CONVERT}"
        )
    else:
        problem = 'is not ISO 8601 like 2026-09-01; set `timestamp_format`, such as "%d/%m/%Y" or "%m/%d/%Y"'
    return EvaluationError(f"column {name!r} holds text like {shape(value)}, which {problem}")


def guess_times(texts: Collection[str], zone: ZoneInfo) -> dict[str, list[int]]:
    """The instants that each text may mean in any usual form: two if the day and the month are in doubt."""
    pairs = [found.groups() for found in map(_DAY_AND_MONTH.match, texts) if found]
    shown = [day_first for day_first in (True, False) if any(int(pair[not day_first]) > 12 for pair in pairs)]

    def guesses(text: str) -> list[int]:
        orders = (shown or [True, False]) if _DAY_AND_MONTH.match(text) else [False]
        times = filter(None, (_guess(text, day_first) for day_first in orders))
        return list(dict.fromkeys(to_micros(time.replace(tzinfo=time.tzinfo or zone)) for time in times))

    return {text: guesses(text) for text in texts}


@lru_cache(maxsize=65_536)
def _guess(text: str, day_first: bool) -> datetime | None:
    from dateutil.parser import parse

    if len(text) >= len("1/9/26"):
        with suppress(ValueError, ArithmeticError):
            # Without `tzinfos`, it would print a warning that quotes a zone that it does not know.
            time = parse(text, dayfirst=day_first, default=datetime.min, tzinfos=lambda _, offset: offset)  # noqa: DTZ901
            time.utcoffset()  # which refuses an impossible one
            return time if ALL_TIME.start.year <= time.year < ALL_TIME.end.year else None
    return None


def ticks_per_second(numbers: NDArray[np.float64]) -> Micros:
    """The unit that puts each number between 1973 and 5138."""
    units: Micros = 1000 ** np.searchsorted([1e11, 1e14, 1e17], np.abs(numbers), side="right")
    return units


def from_wall_clock(micros: Micros, zone: ZoneInfo) -> Micros:
    """Wall clock times as instants, in order: a repeated hour is its first pass, a skipped one its end."""
    if zone.key == "UTC":
        return micros
    # Offsets change on whole minutes. Python knows the rules of years that Arrow's tables do not reach.
    minutes, positions = np.unique(micros // _MINUTE, return_inverse=True)
    offsets = np.array([_offsets(int(minute), zone) for minute in minutes], np.int64).reshape(-1, 2)
    offset, skipped_until = offsets[positions].T
    instants: Micros = np.where(skipped_until != 0, skipped_until, micros - offset)
    return instants


def _offsets(minute: int, zone: ZoneInfo) -> tuple[int, int]:
    """The zone's offset at a minute of the wall clock; and if the clocks skip it, the instant of the jump."""

    def at(minute: int, fold: int) -> int:
        wall = datetime.fromtimestamp(minute * 60, UTC)
        return minute * _MINUTE - to_micros(wall.replace(tzinfo=zone, fold=fold))

    first = minute
    while at(minute, 0) < at(minute, 1):
        minute += 1
    return at(minute, 0), 0 if minute == first else minute * _MINUTE - at(minute, 0)


def parse_text(text: str, written: str) -> datetime:
    text = text.strip()
    if "%" in written:
        return datetime.strptime(text, written)  # noqa: DTZ007
    iso = text.upper().removesuffix("UTC") + "Z" * text.endswith("UTC")
    return datetime.fromisoformat(iso[:11] + iso[11:].replace(" ", ""))


def _plausible(micros: Micros) -> Micros:
    """A copy, without the likes of infinity and 9999-12-31, which stand for no time."""
    return np.where(
        (micros >= to_micros(ALL_TIME.start)) & (micros < to_micros(ALL_TIME.end)), micros, NO_TIME
    )


def _localised(micros: Micros, naive: NDArray[np.bool_], zone: ZoneInfo) -> Micros:
    if zone.key != "UTC":
        micros[naive] = from_wall_clock(micros[naive], zone)
    return micros


def _from_epoch(values: pa.Array, written: str) -> Micros:
    numbers = to_numpy(values.cast(pa.float64(), safe=False), np.float64, np.nan)
    ticks = PER_SECOND.get(written) or ticks_per_second(numbers)
    # Among epochs a small number is a placeholder. Alone, such numbers count steps, which give an order.
    early = written in PER_SECOND or not (numbers >= EPOCH_SECONDS[0]).any()
    least = ALL_TIME.start.timestamp() if early else EPOCH_SECONDS[0]
    readable = (numbers / ticks >= least) & (numbers / ticks < EPOCH_SECONDS[1])
    if pa.types.is_integer(values.type):
        seconds, rest = np.divmod(to_numpy(values.cast(pa.int64(), safe=False), np.int64), ticks)
        micros = seconds * 10**6 + rest * 10**6 // ticks
    else:
        micros = np.rint(np.where(readable, numbers, 0) * (1e6 / ticks)).astype(np.int64)
    return np.where(readable, micros, NO_TIME)


def _from_text(text: pa.Array, name: str, settings: Settings) -> Micros:
    written = settings.timestamp_format
    if written == "auto":
        # Arrow is quick, but takes only a column that is all with offsets or all without.
        zoned = pc.match_substring_regex(text[:1], _OFFSET)[0].as_py()
        with suppress(pa.ArrowInvalid):
            return to_instants(text.cast(_ZONED if zoned else pa.timestamp("us")), name, settings)
    if "%" in written:
        return _parsed(text, settings)
    numbers = pc.struct_field(pc.extract_regex(text, rf"^\s*(?P<number>{NUMBER_PATTERN})\s*$"), "number")
    epochs = _from_epoch(numbers.cast(pa.float64()), written)
    if written == "auto" and (words := to_numpy(numbers.is_null(), np.bool_)).any():
        epochs[words] = _parsed(text.filter(numbers.is_null()), settings)
    return epochs


def _parsed(text: pa.Array, settings: Settings) -> Micros:
    encoded = text.dictionary_encode()
    size = len(encoded.dictionary) + 1  # the last is for null
    micros, naive = np.full(size, NO_TIME), np.zeros(size, np.bool_)
    for place, value in enumerate(encoded.dictionary.cast(pa.large_binary()).to_pylist()):
        try:
            time = parse_text(value.decode(), settings.timestamp_format)
        except ValueError:
            continue
        micros[place], naive[place] = (
            to_micros(time if time.tzinfo else time.replace(tzinfo=UTC)),
            not time.tzinfo,
        )
    micros = _plausible(micros)
    micros = _localised(micros, naive & (micros != NO_TIME), settings.timezone)
    return micros[to_numpy(encoded.indices, np.int32, -1)]
