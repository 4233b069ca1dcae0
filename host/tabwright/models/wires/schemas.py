"""Rewrites a JSON Schema for a server that takes only a part of the language."""

from collections.abc import Collection
from typing import Any

from tabwright.models.endpoint import Json


def simplified(schema: Any, without: Collection[str] = ()) -> Json:
    """Leaves these keywords out, and spells a boolean subschema as an object, which is all that Ollama reads."""
    if not isinstance(schema, dict):
        return {"not": {}} if schema is False else {}
    # Only subschemas are entered, since a property or an option may be named like a keyword.
    kept = {key: value for key, value in schema.items() if key not in without}
    if isinstance(kept.get("properties"), dict):
        kept["properties"] = {name: simplified(one, without) for name, one in kept["properties"].items()}
    if isinstance(kept.get("anyOf"), list):
        kept["anyOf"] = [simplified(one, without) for one in kept["anyOf"]]
    if isinstance(kept.get("items"), dict | bool):
        kept["items"] = simplified(kept["items"], without)
    return kept
