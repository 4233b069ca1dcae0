"""The tools that a model is offered. Common ones come with their definitions, and the others as a line each.

A provider caches a request from its start, tools first, so the offer never changes during a run. The other tools are
called through one that is always there, `use_tool`. Only the model sees that: the transcript, the guard and the panel
get the call that it stands for.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace

from tabwright.agent.permissions.rules import REFUSED_IN_READ_MODE
from tabwright.models.base import ToolSpec
from tabwright.store.messages import AssistantMessage, Message, ToolCall
from tabwright.tools.definition import Tool
from tabwright.tools.describing import describe_tools
from tabwright.tools.schema import parse_arguments

USE_TOOL = "use_tool"
USE_TOOL_PARAMETERS = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "arguments": {"type": "object", "additionalProperties": True}},
    "required": ["name", "arguments"],
}
FEW = 4  # rare tools, whose definitions cost little more than a list of them
MAX_DESCRIBED = 10  # of the tools that the user added. Of more, only the names are listed.
MAX_NAMED = 60
MAX_SUMMARY_CHARS = 80
# They still work. `describe_tools` shows them, and a result that needs one names it.
RARE_ARGUMENTS = ("window_id", "wait_until_loaded", "encoding", "locale")
READ_ONLY = "The user has chosen read mode, so you can't act on pages, write files or run commands."


@dataclass(frozen=True)
class Offer:
    specs: list[ToolSpec]
    advice: list[str]
    indirect: frozenset[str]  # the names of those that are called through `use_tool`

    @classmethod
    def of(cls, tools: Mapping[str, Tool], specs: Sequence[ToolSpec], *, reads_only: bool) -> "Offer":
        def is_usable(tool: Tool) -> bool:
            return not reads_only or tool.effect not in REFUSED_IN_READ_MODE or tool.may_only_read

        usable = [spec for spec in specs if is_usable(tools[spec.name])]
        advice = [READ_ONLY if reads_only else "", *dict.fromkeys(tools[spec.name].advice for spec in usable)]
        rare = [spec for spec in usable if not tools[spec.name].is_common]
        are_few = len(rare) <= FEW and not any(_is_added(tools[spec.name]) for spec in rare)
        if are_few:
            return cls([spec for spec in usable if spec.name != describe_tools.name], advice, frozenset())
        use_tool = ToolSpec(USE_TOOL, _catalogue(rare, tools), USE_TOOL_PARAMETERS)
        common = [_shortened(spec) for spec in usable if tools[spec.name].is_common]
        return cls([*common, use_tool], advice, frozenset(spec.name for spec in rare))

    def as_sent(self, messages: Sequence[Message]) -> list[Message]:
        """With the rare tools' calls as the model must write them."""

        def wrapped(call: ToolCall) -> ToolCall:
            if call.name not in self.indirect:
                return call
            arguments = {"name": call.name, "arguments": parse_arguments(call.arguments)}
            return ToolCall(call.id, USE_TOOL, msgspec.json.encode(arguments).decode())

        return [
            replace(message, tool_calls=list(map(wrapped, message.tool_calls)))
            if isinstance(message, AssistantMessage)
            else message
            for message in messages
        ]


def as_meant(message: AssistantMessage) -> AssistantMessage:
    """With each `use_tool` call replaced by the call that it stands for."""
    return replace(message, tool_calls=list(map(_unwrapped, message.tool_calls)))


def _unwrapped(call: ToolCall) -> ToolCall:
    given = parse_arguments(call.arguments)
    if call.name != USE_TOOL or not isinstance(given, dict) or not isinstance(given.get("name"), str):
        return call
    name = given.pop("name")
    # Some models put the arguments beside the name, or write them as JSON text.
    arguments = given.pop("arguments", None) or {}
    if isinstance(arguments, str):
        arguments = parse_arguments(arguments)
    whole = given | arguments if isinstance(arguments, dict) else arguments
    return ToolCall(call.id, name, msgspec.json.encode(whole).decode())


def _shortened(spec: ToolSpec) -> ToolSpec:
    properties = {name: one for name, one in spec.parameters["properties"].items() if name not in RARE_ARGUMENTS}
    return ToolSpec(spec.name, spec.description, {**spec.parameters, "properties": properties})


def _is_added(tool: Tool) -> bool:
    """A custom tool, or an MCP server's."""
    return isinstance(tool.arguments, dict)


def _catalogue(specs: Sequence[ToolSpec], tools: Mapping[str, Tool]) -> str:
    lines = ["Call one of these (* is required). Those for a page also take tab_id."]
    added = [spec for spec in specs if _is_added(tools[spec.name])]
    for spec in specs:
        tool = tools[spec.name]
        if not _is_added(tool):
            # A description that depends on the machine says what a model can't guess.
            lines.append(f"{_signature(spec)} {spec.description if tool.describe else tool.summary}".strip())
    if len(added) <= MAX_DESCRIBED:
        lines += [f"{_signature(spec)} {' '.join(spec.description.split())[:MAX_SUMMARY_CHARS]}" for spec in added]
    else:
        # Evenly spaced, so that each server is named.
        named = added[:: -(-len(added) // MAX_NAMED)]
        more = f", and {len(added) - len(named)} more" if len(named) < len(added) else ""
        lines.append(", ".join(spec.name for spec in named) + more)
    return "\n".join(lines)


def _signature(spec: ToolSpec) -> str:
    required = spec.parameters.get("required", ())

    def written(name: str, schema: Any) -> str:
        schema = schema if isinstance(schema, dict) else {}
        choices = f":{'|'.join(map(str, schema['enum'][:8]))}" if isinstance(schema.get("enum"), list) else ""
        return name + ("[]" if schema.get("type") == "array" else "") + ("*" if name in required else "") + choices

    properties = spec.parameters.get("properties", {})
    shown = [written(name, schema) for name, schema in properties.items() if name != "tab_id" or name in required]
    return f"{spec.name}({','.join(shown)})"
