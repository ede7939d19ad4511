"""The database URL and the table, as a config that is saved anywhere and shown to anyone must hold them."""

import re
from pathlib import Path
from typing import NamedTuple

from ...config.yaml_file import with_environment
from ...source.databases.database import parse_url
from ...source.databases.failures import SECRET_OPTION

_KEY_FILES = ("sslkey", "ssl_key", "ssl-key", "passfile")
_QUERY = re.compile(r"\s*(select|with)\s", re.IGNORECASE)
_FILE_ENDING = re.compile(r"\.(parquet|[ct]sv|jsonl|ndjson)(\.gz)?$", re.IGNORECASE)
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_FIRST_STAND_IN = 7_391_604_825_173


class Address(NamedTuple):
    url: str
    """To connect with."""
    written: str
    variables: list[str]
    """What the config reads from the environment."""


def address_of(text: str) -> Address:
    """`text` may already read from the environment."""
    filled = with_environment(text)
    written = text if _VARIABLE.fullmatch(text) else _portable(text)
    return Address(filled, written, list(dict.fromkeys(_VARIABLE.findall(written))))


def _portable(text: str) -> str:
    # Digits stand in for the variables, since they may be any part of a URL, even its port.
    stand_ins = {match[0]: str(_FIRST_STAND_IN + match.start()) for match in _VARIABLE.finditer(text)}
    url = parse_url(_VARIABLE.sub(lambda match: stand_ins[match[0]], text))
    variables = {digits: variable for variable, digits in stand_ins.items()}

    def hidden(secret: str, name: str) -> str:
        digits = secret if secret in variables else str(_FIRST_STAND_IN - 1 - len(variables))
        variables.setdefault(digits, f"${{DB_{re.sub('[^A-Z0-9]', '_', name.upper())}}}")
        return digits

    if url.password:
        url = url.set(password=hidden(url.password, "password"))
    for option, values in url.normalized_query.items():
        if SECRET_OPTION.search(option) and option not in _KEY_FILES:
            url = url.update_query_dict({option: hidden(values[-1], option)})
    path = (url.database or "").removeprefix("file:")
    is_file = url.get_backend_name() in ("sqlite", "duckdb") and path not in ("", ":memory:")
    if is_file and not path.startswith(tuple(variables)):
        url = url.set(database=str(Path(path).expanduser().resolve()))
    place, mark, options = url.render_as_string(hide_password=False).partition("?")
    written = place + mark + options.replace("%2F", "/").replace("%2C", ",")
    for digits, variable in variables.items():
        written = written.replace(digits, variable)
    return written


def source_of(text: str) -> dict[str, str]:
    """The `table` or `query` key for a name, a SELECT, or files."""
    if _QUERY.match(text):
        return {"query": text}
    if _FILE_ENDING.search(text):
        path = str(Path(text).expanduser().absolute()).replace("'", "''")
        return {"query": f"SELECT * FROM '{path}'"}
    return {"table": text}


def model_name(text: str) -> str:
    if _QUERY.match(text):
        files = (path for path in re.findall(r"'([^']*)'", text) if _FILE_ENDING.search(path))
        text = next(files, "")
    words = re.findall(r"\w[\w -]*", _FILE_ENDING.sub("", text))
    return words[-1] if words else "model"
