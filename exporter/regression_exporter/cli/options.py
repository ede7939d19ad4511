"""The options that several commands share."""

from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import ConfigError

if TYPE_CHECKING:
    from ..config import Config


def _parsed(parse: Callable[[str], Any], text: str) -> Any:
    try:
        return parse(text)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def _instant(text: str) -> Any:
    from ..config.times import parse_instant

    return _parsed(parse_instant, text)


def _duration(text: str) -> Any:
    from ..config.times import parse_duration

    return _parsed(parse_duration, text)


def time_option(name: str, help: str) -> Any:
    return typer.Option(name, help=f"{help} ISO 8601; UTC with no offset.", parser=_instant, metavar="TIME")


def duration_option(name: str, help: str) -> Any:
    return typer.Option(name, help=f"{help} Such as 90s, 1h or 7d.", parser=_duration, metavar="DURATION")


ConfigFiles = Annotated[
    list[Path],
    typer.Option(
        "--config.file", "-c", help="A config file, or a folder of them. It may be repeated.", metavar="PATH"
    ),
]
ModelName = Annotated[str | None, typer.Option("--model", help="Only this model.", metavar="NAME")]
At = Annotated[datetime | None, time_option("--at", "Evaluate as of this time instead of now.")]
From = Annotated[datetime, time_option("--from", "The first instant.")]
To = Annotated[datetime, time_option("--to", "The last instant.")]
Step = Annotated[timedelta, duration_option("--step", "Time between instants.")]


def chosen_config(config_files: list[Path], name: str | None) -> "Config":
    """With only the named model, if one is named."""
    from ..config import load_config
    from ..words import suggestion

    config = load_config(*config_files)
    models = config.models
    if chosen := tuple(model for model in models if name in (None, model.name)):
        return config.model_copy(update={"models": chosen})
    raise ConfigError(f"the config has no model {name!r}; {suggestion(str(name), [m.name for m in models])}")
