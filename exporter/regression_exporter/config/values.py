"""The types of single config values."""

import pkgutil
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    StringConstraints,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from .. import limits
from ..errors import without_text
from ..words import shape, suggestion, typed
from .times import DURATION_PATTERN, parse_duration, parse_instant

NO_VALUE = "with no value; put a space after each colon, and quotes around a value that holds a comma"


def _duration(value: object) -> timedelta:
    return value if isinstance(value, timedelta) else parse_duration(str(value))


def _positive(duration: timedelta) -> timedelta:
    if duration <= timedelta(0):
        raise ValueError("must be longer than zero")
    return duration


def _window(name: str) -> str:
    _positive(parse_duration(name))
    return name


def _instant(value: object) -> datetime:
    return parse_instant(value if isinstance(value, date) else str(value))


def _as_list(value: object) -> object:
    if value is None:
        return ()
    return (value,) if isinstance(value, str) else value


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    seen = set()
    for name in names:
        if name in seen:
            raise ValueError(f"{name!r} is listed twice; remove one")
        seen.add(name)
    return names


def _percent(value: object) -> object:
    if isinstance(value, str) and value.endswith("%"):
        with suppress(ValueError):  # its text quotes the value
            return round(float(value[:-1]) / 100, 15)  # or 999 of 1,000 would fall short of 99.9%
    return value


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _zone(value: object) -> ZoneInfo:
    if str(value) == "UTC":
        return ZoneInfo("UTC")
    if (name := _zones().get(str(value).lower())) is None:
        raise ValueError(f"{shape(value)} is not a time zone; use an IANA name such as Europe/Paris or UTC")
    return ZoneInfo(name)


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("directory", ".")) / path.expanduser()


def load_function(value: object) -> Callable[..., Any]:
    if callable(value):
        return value
    if not re.fullmatch(r"[\w.]+[:.][\w.]+", str(value)):
        raise ValueError(f"{shape(value)} names no function; write it as package.module:function")
    try:
        function = pkgutil.resolve_name(str(value))
    except (Exception, SystemExit) as error:  # importing runs the user's module, which may raise anything
        missing = isinstance(error, ModuleNotFoundError) and error.name
        cause = f"no module named {missing!r}" if missing else without_text(error)
        raise ValueError(
            f"cannot import {value} ({cause}); write it as package.module:function, "
            "and install the package or put its folder on PYTHONPATH"
        ) from None
    if not callable(function):
        raise ValueError(f"{value} is not a function; write it as package.module:function")
    return function  # type: ignore[no-any-return]


def _string(**schema: object) -> WithJsonSchema:
    return WithJsonSchema({"type": "string", **schema})


_DURATION_SCHEMA = _string(pattern=rf"^({DURATION_PATTERN}|.*\$\{{.*)$", examples=["90s", "1h30m", "7d"])

Name = Annotated[str, StringConstraints(min_length=1, max_length=limits.NAME_LENGTH)]
Names = Annotated[
    tuple[Name, ...],
    BeforeValidator(_as_list, json_schema_input_type=Name | list[Name] | None),
    AfterValidator(_distinct),
]
Duration = Annotated[timedelta, PlainValidator(_duration), _DURATION_SCHEMA]
PositiveDuration = Annotated[Duration, AfterValidator(_positive)]
Window = Annotated[str, AfterValidator(_window), _DURATION_SCHEMA]
Windows = Annotated[
    tuple[Window, ...],
    Field(min_length=1, max_length=limits.WINDOWS),
    BeforeValidator(_as_list, json_schema_input_type=Window | list[Window]),
    AfterValidator(_distinct),
]
Instant = Annotated[datetime, PlainValidator(_instant), _string(examples=["2026-09-01"])]
Number = Annotated[
    float, Field(allow_inf_nan=False), BeforeValidator(_percent, json_schema_input_type=float | str)
]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_percent, json_schema_input_type=float | str)]
Zone = Annotated[ZoneInfo, PlainValidator(_zone), _string(examples=["UTC", "Europe/Paris"])]
File = Annotated[Path, AfterValidator(_beside_config)]
Function = Annotated[
    Callable[..., Any], PlainValidator(load_function), _string(examples=["package.module:function"])
]


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        use_attribute_docstrings=True,
        hide_input_in_errors=True,
        coerce_numbers_to_str=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if data is None:  # a heading with everything under it commented out
            return {}
        if cls.model_config["extra"] == "forbid":
            refuse_unknown_keys(data, list(cls.model_fields))
        return data


def refuse_unknown_keys(data: object, known: list[str]) -> None:
    for key, value in data.items() if isinstance(data, dict) else ():
        if key not in known:
            fix = suggestion(str(key), known)
            if value is None:  # inside {...}, what follows a comma in a password is such a key
                raise ValueError(f"unknown key like {shape(key)}, {NO_VALUE}; {fix}")
            raise ValueError(f"unknown key {typed(key)}; {fix}")
