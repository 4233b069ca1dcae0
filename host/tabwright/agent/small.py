"""What a small model gets. Every prompt token costs it time, and every choice a chance to go wrong."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

import msgspec
from msgspec.structs import replace

from tabwright.models.base import Prompt, ToolSpec
from tabwright.store.messages import AssistantMessage, Message, ToolCall, ToolMessage, UserMessage

MAX_RESULT_LENGTH = 4000
MAX_REMINDER_CHARS = 400
SURROUNDINGS = re.compile(r"^(\[.*\]\n)+")
ADVICE = "Call the next tool, or answer if no tool is needed."
# By name: a shorter description, and the arguments that are shown.
TOOLS = {
    "get_tab_content": ("Read the page in a tab.", ("tab_id", "offset")),
    "list_tabs": ("List the open tabs.", ()),
    "open_tab": ("Open a URL in a new tab.", ("url",)),
    "click": ("Click an element of the page.", ("selector",)),
    "fill": ("Type into a field, or choose an option.", ("selector", "value")),
    "web_search": ("Search the web.", ("query",)),
    "web_fetch": ("Read a URL.", ("url", "offset")),
}


class _PageResult(msgspec.Struct):
    tab_id: int
    content: str = ""
    changes: str = ""
    next_offset: int | None = None
    warning: str | None = None


def looking_first(reply: AssistantMessage, history: Sequence[Message], tab_id: int) -> AssistantMessage:
    """Before it has read the page, a small model makes selectors up. Such a step becomes a read."""
    this_turn = takewhile(lambda message: not isinstance(message, UserMessage), reversed(history))
    has_read = any(isinstance(message, ToolMessage) and message.name == "get_tab_content" for message in this_turn)
    actions = [call for call in reply.tool_calls if call.name in ("click", "fill")]
    if has_read or not actions:
        return reply
    others = [call for call in reply.tool_calls if call.name not in ("click", "fill", "get_tab_content")]
    return AssistantMessage(
        reply.text, [*others, ToolCall(actions[0].id, "get_tab_content", f'{{"tab_id": {tab_id}}}')]
    )


def presented(prompt: Prompt) -> Prompt:
    """A small model takes a tool's result for the request, and only repeats it. So the request follows it again."""
    messages = [_plain(one) if isinstance(one, ToolMessage) else one for one in prompt.messages]
    said = [one.text for one in messages if isinstance(one, UserMessage) and not one.from_host]
    results = list(takewhile(lambda message: isinstance(message, ToolMessage), reversed(messages)))
    if not said or not results or any(map(_is_denial, results)):
        return replace(prompt, messages=messages)
    request = SURROUNDINGS.sub("", said[-1])[:MAX_REMINDER_CHARS]
    return replace(prompt, messages=[*messages, UserMessage(f"{request}\n{ADVICE}", from_host=True)], urges_call=True)


def _plain(message: ToolMessage) -> ToolMessage:
    """A page without the JSON around it, whose escapes hide its lines and its quotes from a small model."""
    with suppress(msgspec.DecodeError):
        result = msgspec.json.decode(message.content, type=_PageResult)
        if (text := result.content or result.changes) and not result.warning:
            more = f"\n(More from offset {result.next_offset}.)" if result.next_offset else ""
            return replace(message, content=text + more)
    return message


def _is_denial(message: Message) -> bool:
    """After one, the model should say so, and not be urged to find another way."""
    return isinstance(message, ToolMessage) and message.is_error and '"code":"denied"' in message.content


def compact(spec: ToolSpec) -> ToolSpec:
    description, shown = TOOLS[spec.name]
    parameters = {
        "type": "object",
        "properties": {name: {"type": spec.parameters["properties"][name]["type"]} for name in shown},
        "required": spec.parameters.get("required", []),
    }
    return ToolSpec(spec.name, description, parameters)
