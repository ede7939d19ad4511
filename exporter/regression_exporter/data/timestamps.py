"""Timestamps of every kind, as microseconds since 1970 UTC."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..config import Settings
from ..errors import EvaluationError
from .arrow import NUMBER_PATTERN, is_text, to_numpy
from .periods import to_micros

Micros = NDArray[np.int64]
PER_SECOND = {"epoch_s": 1, "epoch_ms": 10**3, "epoch_us": 10**6}
_MINUTE = 60 * 10**6
_ZONED = pa.timestamp("us", "UTC")
_OFFSET = r"[T ].*[0-9 ](?:[Zz]|[+-][0-9]{2}(?::?[0-9]{2})?)\s*$"


def to_instants(values: pa.Array, name: str, settings: Settings) -> Micros:
    if values.null_count:
        raise EvaluationError(
            f"column {name!r} has no timestamp in {values.null_count:,} rows; fill them in or drop those rows"
        )
    kind, written = values.type, settings.timestamp_format
    if not len(values):
        return np.empty(0, np.int64)
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        zone = getattr(kind, "tz", None)
        micros = _micros(values.cast(pa.timestamp("us", zone), safe=False))
        return micros if zone else from_wall_clock(micros, settings.timezone)
    if not (
        is_text(kind) or pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    ):
        raise EvaluationError(f"column {name!r} holds {kind}, not timestamps; name another as `timestamp`")
    if "%" not in written and (not is_text(kind) or are_numbers(values)):
        return _from_epoch(values, name, written)
    return _from_text(values.cast(pa.large_string()), name, settings)


def are_numbers(text: pa.Array) -> bool:
    pattern = f"^{NUMBER_PATTERN}$"
    return all(pc.all(pc.match_substring_regex(part, pattern)).as_py() for part in (text[:1], text))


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
    return datetime.fromisoformat(text.upper().removesuffix("UTC").strip() + "Z" * text.endswith("UTC"))


def _micros(timestamps: pa.Array) -> Micros:
    return to_numpy(timestamps, np.int64).copy()  # a view would keep a driver's whole batch alive


def _from_epoch(values: pa.Array, name: str, written: str) -> Micros:
    numbers = to_numpy(values.cast(pa.float64(), safe=False), np.float64)
    ticks = PER_SECOND.get(written) or ticks_per_second(numbers)
    if not (np.abs(numbers / ticks) < 1e11).all():
        raise EvaluationError(
            f"column {name!r} holds {numbers[np.argmax(np.abs(numbers))]:.0f}, which is no time as "
            f"`timestamp_format: {written}`; correct the format"
        )
    if written == "auto" and ((numbers > 1900_00_00) & (numbers < 2200_00_00)).all():
        raise EvaluationError(
            f"column {name!r} holds {numbers[0]:.0f}, which may be a date or seconds since 1970; "
            'set `timestamp_format` to "%Y%m%d" or epoch_s'
        )
    if not pa.types.is_integer(values.type):
        return np.rint(numbers * (1e6 / ticks)).astype(np.int64)
    seconds, rest = np.divmod(to_numpy(values.cast(pa.int64()), np.int64), ticks)
    micros: Micros = seconds * 10**6 + rest * 10**6 // ticks
    return micros


def _from_text(text: pa.Array, name: str, settings: Settings) -> Micros:
    if settings.timestamp_format == "auto":
        # Arrow is quick, but takes only a column that is all with offsets or all without.
        zoned = pc.match_substring_regex(text[:1], _OFFSET)[0].as_py()
        try:
            return to_instants(text.cast(_ZONED if zoned else pa.timestamp("us")), name, settings)
        except pa.ArrowInvalid:
            pass
    encoded = text.dictionary_encode()
    times = [_parsed(value, name, settings.timestamp_format) for value in encoded.dictionary.to_pylist()]
    micros = np.array([to_micros(time if time.tzinfo else time.replace(tzinfo=UTC)) for time in times])
    naive = np.array([time.tzinfo is None for time in times])
    micros[naive] = from_wall_clock(micros[naive], settings.timezone)
    return micros[to_numpy(encoded.indices, np.int32)]


def _parsed(text: str, name: str, written: str) -> datetime:
    try:
        return parse_text(text, written)
    except ValueError:
        problem = (
            f"does not match `timestamp_format: {written}`; correct the format or the value"
            if written != "auto"
            else 'is not ISO 8601; set `timestamp_format`, such as "%d/%m/%Y" or "%m/%d/%Y"'
        )
        raise EvaluationError(f"column {name!r} holds {text[:40]!r}, which {problem}") from None
