"""A YAML file as plain values, with the environment filled in."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

import yaml

from .. import limits
from ..errors import ConfigError
from ..passwords import holds_password
from ..words import shape, typed

_VARIABLE = re.compile(r"\$(\$?)\{([A-Za-z_]\w*)\}")
_URL = re.compile(r"[\w+]+://(?P<credentials>.*@)?[^?]*(?P<options>\?.*)?")
_SQL_KEYS = ("query", "where")
_MISPLACED = (
    "holds what looks like a URL with a password; give it as `database: URL`, with a space after the colon"
)


def read_document(path: Path) -> Any:
    """Scalars stay text, so that YAML cannot turn version 1.10 into 1.1 or a column named `on` into true."""
    try:
        with path.open("rb") as file:
            content = file.read(limits.CONFIG_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}; check the path") from None
    if len(content) > limits.CONFIG_BYTES:
        raise ConfigError(f"{path} is over {limits.CONFIG_BYTES >> 20} MiB; is it really the config?")
    try:
        node = yaml.compose(content, yaml.CSafeLoader)
        return None if node is None else _Builder().value(node, depth=0)
    except yaml.MarkedYAMLError as error:
        # The error's own text quotes the line, which may hold a password.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ConfigError(f"{path}, line {line}: {_explained(str(error.problem))}") from None
    except yaml.YAMLError:
        raise ConfigError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def _explained(problem: str) -> str:
    if "cannot start any token" in problem or "tab character" in problem:
        return f"{problem}; indent with spaces, not tabs, and quote a value that starts with %, @ or `"
    if problem.startswith(("did not find", "could not find", "mapping values")):
        return f"{problem}; check the indentation, and quote a value that holds a colon, a brace or a #"
    return problem


def _problem(message: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=message, problem_mark=mark)


class _Builder:
    def __init__(self) -> None:
        self._values = 0

    def value(self, node: yaml.Node, depth: int, key: str = "") -> Any:
        """`key` is the one that the node stands under."""
        self._values += 1
        if self._values > limits.CONFIG_VALUES or depth > limits.CONFIG_DEPTH:
            bound = f"{limits.CONFIG_VALUES:,} values or {limits.CONFIG_DEPTH} levels"
            raise _problem(f"holds over {bound} once its aliases are expanded", node.start_mark)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, depth + 1) for item in node.value]
        try:
            text = with_environment(node.value)
        except ConfigError as error:
            raise _problem(str(error), node.start_mark) from None
        # As a name or a path, it would be repeated by errors, pages and labels.
        if key != "database" and holds_password(text, sql=key in _SQL_KEYS):
            raise _problem(
                f"{f'the value of {typed(key)}' if key else 'a value'} {_MISPLACED}", node.start_mark
            )
        return None if node.tag.endswith(":null") else text

    def _mapping(self, node: yaml.MappingNode, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, item in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _problem("a key must be plain text", key.start_mark)
            if holds_password(key.value):
                raise _problem(f"a key {_MISPLACED}", key.start_mark)
            value = self.value(item, depth, key.value)
            if key.tag.endswith(":merge"):
                for other in value if isinstance(value, list) else [value]:
                    if not isinstance(other, dict):
                        raise _problem("<< merges a mapping, such as *name", key.start_mark)
                    merged = other | merged
            elif key.value in own:
                shown = shape(key.value) if value is None else typed(key.value)
                raise _problem(f"key {shown} is given twice; remove one", key.start_mark)
            else:
                own[key.value] = value
        return merged | own


def with_environment(text: str) -> str:
    """A value that lands in a URL's credentials or options is percent-encoded."""
    url = _URL.fullmatch(text)

    def fill(match: re.Match[str]) -> str:
        escaped, name = match.groups()
        if escaped:
            return match[0][1:]
        if name not in os.environ:
            raise ConfigError(f"${{{name}}} is not set; export {name} before starting")
        in_credentials = url and match.start() < url.end("credentials")
        is_option = (
            url and url.start("options") >= 0 and text[url.start("options") : match.start()].endswith("=")
        )
        return quote(os.environ[name], safe="") if in_credentials or is_option else os.environ[name]

    return _VARIABLE.sub(fill, text)
