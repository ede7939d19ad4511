import json


def command() -> None:
    """Print the config's JSON Schema, for editors."""
    from ..config.load import json_schema

    print(json.dumps(json_schema(), indent=2))
