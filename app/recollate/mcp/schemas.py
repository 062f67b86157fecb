"""Input schemas without Pydantic's titles, references and null branches.

They cost tokens in every session, and some models' APIs refuse `$ref` and `anyOf`.
"""

from typing import Any

Schema = dict[str, Any]


def compact(schema: Schema, definitions: Schema | None = None) -> Schema:
    definitions = definitions or schema.get("$defs", {})
    if "$ref" in schema:
        return compact(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    result: Schema = {}
    for key, value in schema.items():
        if key == "properties":
            result[key] = {name: compact(each, definitions) for name, each in value.items()}
        elif key == "items":
            result[key] = compact(value, definitions)
        elif key == "anyOf":
            [given] = (each for each in value if each.get("type") != "null")
            result |= compact(given, definitions)
        elif key not in ("title", "$defs") and value is not None:
            result[key] = value
    return result
