"""Settings' values and legal ranges as text."""

from typing import Any


def shown(value: Any) -> str:
    """A value as it is typed after `--set KEY=`."""
    if isinstance(value, list | tuple):
        return ",".join(map(shown, value)) or "none"
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return str(value)


def legal_values(schema: dict[str, Any]) -> str:
    """A JSON schema in words."""
    if "anyOf" in schema:
        return " or ".join(map(legal_values, schema["anyOf"]))
    if "enum" in schema or "const" in schema:
        return " or ".join(map(shown, schema.get("enum", [schema.get("const")])))
    if "title" in schema:
        return str(schema["title"])
    match schema.get("type"):
        case "integer":
            return f"a whole number{_range(schema)}"
        case "number":
            return f"a number{_range(schema)}"
        case "boolean":
            return "true or false"
        case "string":
            return "text"
        case "null":
            return "none"
        case "array":
            return f"a list, each {legal_values(schema.get('items', {}))}"
        case "object":
            return "a table"
    return "any value"


def _range(schema: dict[str, Any]) -> str:
    limits = {
        "minimum": "from",
        "exclusiveMinimum": "above",
        "maximum": "to",
        "exclusiveMaximum": "and below",
    }
    parts = [f" {word} {schema[limit]:,.12g}" for limit, word in limits.items() if limit in schema]
    return "".join(parts) + (" up" if schema.keys() & limits.keys() == {"minimum"} else "")
