"""What a small model gets. Every prompt token costs it time, and every choice a chance to go wrong."""

from collections.abc import Sequence
from itertools import takewhile

from tabwright.models.base import ToolSpec
from tabwright.store.messages import AssistantMessage, Message, ToolCall, ToolMessage, UserMessage

MAX_RESULT_LENGTH = 4000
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


def compact(spec: ToolSpec) -> ToolSpec:
    description, shown = TOOLS[spec.name]
    parameters = {
        "type": "object",
        "properties": {name: {"type": spec.parameters["properties"][name]["type"]} for name in shown},
        "required": spec.parameters.get("required", []),
    }
    return ToolSpec(spec.name, description, parameters)
