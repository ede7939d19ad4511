"""Validation, with messages that name the key and the fix, and the JSON Schema that editors use."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import ErrorDetails

from ..errors import ConfigError
from ..words import shape
from .model import Config

_Parsed = TypeVar("_Parsed", bound=BaseModel)
_MOST_PROBLEMS = 10
_FREE_KEYS = ("custom_metrics", "tolerances", "quantiles", "columns", "tags", "basic_auth_users")
_WORDING = {
    "missing": "is required; add it",
    "model_type": "must be a mapping of keys to values",
    "dict_type": "must be a mapping of keys to values",
    "tuple_type": "must be a list, such as [a, b], or lines that start with a dash",
    "string_type": "must be a single value",
    "float_type": "must be a number",
    "float_parsing": "must be a number, with a point for decimals",
}


def validate(section: type[_Parsed], data: Any, path: Path | None = None) -> _Parsed:
    """`path` is the file that the data came from, where its relative paths start."""
    directory = path.absolute().parent if path else Path.cwd()
    try:
        return section.model_validate(data, context={"directory": directory})
    except ValidationError as error:
        found = error.errors()
    # A list whose every item is bad is also reported as too short.
    parents = {problem["loc"][:depth] for problem in found for depth in range(len(problem["loc"]))}
    causes = [problem for problem in found if problem["loc"] not in parents or problem["type"] != "too_short"]
    prefix = f"{path}: " if path else ""
    raise ConfigError("\n".join(prefix + _describe(problem, data) for problem in causes[:_MOST_PROBLEMS]))


def _describe(problem: ErrorDetails, data: Any) -> str:
    message = _WORDING.get(problem["type"]) or problem["msg"].removeprefix("Value error, ")
    place = ""
    for step in problem["loc"]:
        if isinstance(step, int):
            data = data[step] if isinstance(data, list) else None
            place += f"[{data.get('name', step) if isinstance(data, dict) else step}]"
        else:
            # A key of the user's choosing that has no value may be a mistyped `user:password`.
            bare = place.endswith(_FREE_KEYS) and isinstance(data, dict) and data.get(step, "") is None
            data = data.get(step) if isinstance(data, dict) else None
            place += f".{shape(step) if bare else step}"
    return f"{place.removeprefix('.')}: {message}" if place else message


_FROM_ENVIRONMENT = {"type": "string", "pattern": r"\$\{"}


class _Generator(GenerateJsonSchema):
    def default_schema(self, schema: Any) -> Any:
        """Defaults are held as parsed values, which an editor would offer in the wrong spelling."""
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def str_schema(self, schema: Any) -> Any:
        """YAML reads a name such as 2024 as a number."""
        return {**super().str_schema(schema), "type": ["string", "number"]}

    def int_schema(self, schema: Any) -> Any:
        return {"anyOf": [super().int_schema(schema), _FROM_ENVIRONMENT]}


def json_schema() -> dict[str, Any]:
    schema = Config.model_json_schema(schema_generator=_Generator)
    schema["$defs"]["Model"]["required"].remove("database")  # it may stand at the top instead
    shared = {key: value for key, value in schema["$defs"]["Model"]["properties"].items() if key != "name"}
    schema["properties"]["defaults"] |= {"properties": shared, "additionalProperties": False}
    return {"$schema": _Generator.schema_dialect, **schema, "title": "regression-exporter config"}
