"""A tool's arguments: their JSON Schema for the model, and the reading of what the model really sends."""

import difflib
from functools import cache
from typing import Any

import msgspec
from msgspec import Struct

from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase, verbatim
from tabwright.tools.definition import Tool

MAX_ARGUMENT_DEPTH = 100
CHATTER = ("description", "explanation", "reason")


def parameters(tool: Tool) -> dict[str, Any]:
    return tool.arguments if isinstance(tool.arguments, dict) else _struct_schema(tool.arguments)


def parse_arguments(text: str) -> Any:
    """What a model wrote, as a value. Text that is not JSON stays text, for `read_arguments` to refuse."""
    try:
        value = msgspec.json.decode(text.strip() or "{}")
    except (msgspec.DecodeError, RecursionError):
        return text
    return value if _is_shallow(value) else text


def read_arguments(tool: Tool, given: Any) -> Any:
    """The tool's Struct, or a checked dict for a tool that comes from outside."""
    schema = parameters(tool)
    given = _as_object(tool, given)
    if isinstance(tool.arguments, dict):
        import jsonschema
        import referencing

        # An empty registry, so that a `$ref` is never fetched.
        validator = jsonschema.validators.validator_for(schema)(schema, registry=referencing.Registry())
        if problem := jsonschema.exceptions.best_match(validator.iter_errors(given)):
            raise _invalid(tool, verbatim(f"{problem.message[:300]} - at `{problem.json_path}`"))
        return given
    for name in unknown_arguments(tool, given):
        if meant := nearest_argument(name, tool, given):
            raise _invalid(tool, phrase("argument_misspelt", name=name, nearest=meant))
        if (tool.changes_something or "save_to" in given) and name not in CHATTER:
            raise _invalid(
                tool, phrase("argument_unknown", name=name)
            )  # ignoring `append` or `modifiers` would do something else
    try:
        return msgspec.convert(given, tool.arguments, strict=False)
    except msgspec.ValidationError as error:
        raise _invalid(tool, verbatim(str(error))) from None


def unknown_arguments(tool: Tool, given: Any) -> list[str]:
    """A tool that comes from outside judges its own."""
    if isinstance(tool.arguments, dict):
        return []
    return sorted(_as_object(tool, given).keys() - parameters(tool)["properties"].keys())


def nearest_argument(unknown: str, tool: Tool, given: dict[str, Any]) -> str | None:
    """The one that was meant, if `unknown` is a misspelling."""
    absent = parameters(tool)["properties"].keys() - given.keys()
    return next(iter(difflib.get_close_matches(unknown.lower(), absent, n=1, cutoff=0.75)), None)


def _as_object(tool: Tool, given: Any) -> dict[str, Any]:
    if isinstance(given, str):  # some models encode the object twice
        given = parse_arguments(given)
    if given is None:
        given = {}
    if not isinstance(given, dict):
        raise _invalid(tool, phrase("arguments_not_object", depth=MAX_ARGUMENT_DEPTH))
    return _fields_as_declared(given, parameters(tool))


def _fields_as_declared(given: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    properties, required = schema.get("properties", {}), schema.get("required", ())
    return {
        name: _as_declared(value, properties.get(name))
        for name, value in given.items()
        if value is not None or name in required
    }


def _as_declared(value: Any, declared: Any) -> Any:
    """Undoes the usual slips: a number for a string, and JSON text for anything else."""
    kind = declared.get("type") if isinstance(declared, dict) else None
    if kind == "string":
        if not isinstance(value, str) and value is not None:
            return msgspec.json.encode(value).decode()
        if isinstance(value, str) and value.lower() in declared.get("enum", ()):
            return value.lower()
    elif isinstance(kind, str) and isinstance(value, str) and value.strip():
        value = parse_arguments(value.lower() if kind == "boolean" else value)
    items = declared.get("items") if kind == "array" else None
    if isinstance(value, list) and isinstance(items, dict) and "properties" in items:
        return [_fields_as_declared(one, items) if isinstance(one, dict) else one for one in value]
    return int(value) if kind == "integer" and isinstance(value, float) and value.is_integer() else value


def _is_shallow(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_ARGUMENT_DEPTH):
        containers = [item for item in level if isinstance(item, dict | list)]
        level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
        if not level:
            return True
    return False


def _invalid(tool: Tool, cause: Phrase) -> TabwrightError:
    schema = parameters(tool)
    names = [
        name
        + ("" if name in schema.get("required", ()) else "?")
        + (f": {'|'.join(map(str, one['enum']))}" if isinstance(one, dict) and "enum" in one else "")
        for name, one in schema.get("properties", {}).items()
    ]
    return TabwrightError(
        "invalid_arguments", phrase("arguments_wrong", cause=cause, tool=tool.name, names=", ".join(names))
    )


@cache
def _struct_schema(arguments: type[Struct]) -> dict[str, Any]:
    (reference,), definitions = msgspec.json.schema_components([arguments], ref_template="{name}")
    schema = _plain(reference, definitions)
    schema.pop("description", None)
    return schema


def _plain(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Without references, nullable unions and bounds, which cost tokens and which some providers refuse."""
    schema = dict(schema)
    if reference := schema.pop("$ref", None):
        schema = definitions[reference] | schema
    options = [one for one in schema.pop("anyOf", ()) if one.get("type") != "null"]
    if len(options) == 1:
        schema = _plain(options[0], definitions) | schema
    elif options:
        schema["anyOf"] = [_plain(one, definitions) for one in options]
    if "enum" in schema:
        schema = {"type": "string"} | schema | {"enum": [one for one in schema["enum"] if one is not None]}
    if "properties" in schema:
        schema["properties"] = {name: _plain(one, definitions) for name, one in schema["properties"].items()}
    if isinstance(schema.get("items"), dict):
        schema["items"] = _plain(schema["items"], definitions)
    noise = {"title", "minimum", "maximum", "exclusiveMinimum", "minLength", "maxLength", "minItems", "maxItems"}
    noise.add("additionalProperties")
    noise |= {key for key in ("default", "required") if not schema.get(key)}
    return {key: value for key, value in schema.items() if key not in noise}
