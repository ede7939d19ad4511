"""The config's JSON Schema, as people write the file and not as it is held once parsed."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from .model import Config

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
    return {"$schema": _Generator.schema_dialect, **schema, "title": "regression-exporter config"}
