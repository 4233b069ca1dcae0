"""A tool's schema in terms that providers take. A call is still checked against the schema as its author wrote it."""

import json
from typing import Any
from urllib.parse import unquote

from tabwright.models.endpoint import Json

COMBINERS = ("allOf", "anyOf", "oneOf")
# OpenAI, Anthropic and Gemini each refuse some of these at the top.
NOT_AT_TOP = (*COMBINERS, "$ref", "enum", "const", "not")
TYPES = ("string", "number", "integer", "boolean", "array", "object")
# What the plainest schema can't hold, and says in words.
HINTS = ("enum", "default", "format", "pattern", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")
MAX_DEPTH = 12
MAX_NODES = 2000  # references can multiply a small schema without end


def as_one_object(schema: Json) -> Json:
    """With the alternatives at its top merged. Most schemas have none, and stay as they are."""
    if not any(keyword in schema for keyword in NOT_AT_TOP):
        return schema
    merged = _Rewriter(schema).merged(schema, MAX_DEPTH)
    return {key: value for key, value in merged.items() if key not in NOT_AT_TOP} | {"type": "object"}


def plainest(schema: Json) -> Json:
    """Only a type, a description, string options, properties and items, with every reference written out."""
    return _Rewriter(schema).plain(as_one_object(schema) | {"type": "object"}, MAX_DEPTH)


class _Rewriter:
    def __init__(self, root: Json) -> None:
        self._root, self._nodes_left = root, MAX_NODES

    def merged(self, schema: Any, depth: int) -> Json:
        """One schema with the properties of all its parts. Of other keywords, the first part's stand."""
        self._nodes_left -= 1
        if not isinstance(schema, dict):
            return {}
        own = {key: value for key, value in schema.items() if key not in (*COMBINERS, "$ref")}
        if depth <= 0 or self._nodes_left <= 0:
            return own
        bases = [self._target(schema["$ref"])] if "$ref" in schema else []
        every = [own, *(self.merged(part, depth - 1) for part in [*bases, *_list(schema.get("allOf"))])]
        options = [self.merged(part, depth - 1) for part in [*_list(schema.get("anyOf")), *_list(schema.get("oneOf"))]]
        options = [option for option in options if option.get("type") != "null"]
        merged: Json = {}
        for part in [*every, *options]:
            merged = part | merged
        if options and all(map(_choices, options)) and not _choices(own):
            merged.pop("const", None)
            merged["enum"] = [choice for option in options for choice in _choices(option)]
        elif not any(map(_choices, every)):  # one option's choices don't bind the others
            merged.pop("const", None)
            merged.pop("enum", None)
        if properties := _all_properties(every, options):
            merged["properties"] = properties
        required = [name for part in every for name in _required(part)]
        required += [name for part in options[:1] for name in _required(part) if _all_need(options, name)]
        merged.pop("required", None)
        return merged | ({"required": list(dict.fromkeys(required))} if required else {})

    def plain(self, schema: Any, depth: int) -> Json:
        merged = self.merged(schema, depth)
        plain: Json = {"type": _type_of(merged)}
        choices = [choice for choice in _choices(merged) if choice is not None]
        hints = {key: merged[key] for key in HINTS if merged.get(key) is not None}
        if choices and plain["type"] == "string" and all(isinstance(choice, str) and choice for choice in choices):
            plain["enum"] = list(dict.fromkeys(choices))
            hints.pop("enum", None)
        elif choices:
            hints["enum"] = choices
        words = [str(merged.get("description") or ""), json.dumps(hints, ensure_ascii=False) if hints else ""]
        if description := " ".join(words).strip():
            plain["description"] = description
        goes_on = depth > 0 and self._nodes_left > 0
        if plain["type"] == "array":
            items = merged.get("items") or merged.get("prefixItems")
            items = items[0] if isinstance(items, list) else items
            plain["items"] = self.plain(items, depth - 1) if goes_on else {"type": "string"}
        elif plain["type"] == "object":
            properties = _properties(merged) if goes_on else {}
            plain["properties"] = {name: self.plain(one, depth - 1) for name, one in properties.items()}
            if required := [name for name in _required(merged) if name in properties]:
                plain["required"] = required
        return plain

    def _target(self, reference: Any) -> Any:
        """Only inside the schema. Nothing is fetched."""
        if not isinstance(reference, str) or not (reference == "#" or reference.startswith("#/")):
            return {}
        found: Any = self._root
        for step in unquote(reference).split("/")[1:]:
            step = step.replace("~1", "/").replace("~0", "~")
            if isinstance(found, list):
                found = {str(index): one for index, one in enumerate(found)}
            found = found.get(step) if isinstance(found, dict) else None
        return found


def _all_properties(every: list[Json], options: list[Json]) -> Json:
    """A property that the options define in different ways may be any of those."""
    variants: dict[str, list[Any]] = {}
    for option in options:
        for name, schema in _properties(option).items():
            if schema not in variants.setdefault(name, []):
                variants[name].append(schema)
    properties = {name: found[0] if len(found) == 1 else {"anyOf": found} for name, found in variants.items()}
    for part in reversed(every):
        properties = _properties(part) | {key: one for key, one in properties.items() if key not in _properties(part)}
    return properties


def _type_of(schema: Json) -> str:
    named = schema.get("type")
    for name in named if isinstance(named, list) else [named]:
        if name in TYPES:
            return str(name)
    if "properties" in schema or "items" in schema:
        return "object" if "properties" in schema else "array"
    first = next(iter(_choices(schema)), "")
    return {bool: "boolean", int: "integer", float: "number"}.get(type(first), "string")


def _choices(schema: Json) -> list[Any]:
    return [schema["const"]] if "const" in schema else _list(schema.get("enum"))


def _properties(schema: Json) -> Json:
    properties = schema.get("properties")
    return properties if isinstance(properties, dict) else {}


def _required(schema: Json) -> list[str]:
    return [name for name in _list(schema.get("required")) if isinstance(name, str)]


def _all_need(options: list[Json], name: str) -> bool:
    return all(name in _required(option) for option in options)


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
