"""A made-up conversation that a small model gets before the real one. It copies far better than it follows rules."""

import json
from collections.abc import Collection

from tabwright.store.messages import AssistantMessage, Message, ToolCall, ToolMessage, UserMessage

PAGE = """Tables are held for 15 minutes.
Guest textbox {#guest}
select "Room" = "Hall" (Hall, Garden) {[w1]}
checkbox "Cake" {[w2]}
Menu {[w3]} button "Book" {[w4]}"""


def _step(number: int, name: str, result: str, **arguments: object) -> list[Message]:
    call = ToolCall(f"example{number:02}", name, json.dumps(arguments))
    return [AssistantMessage("", [call]), ToolMessage(call.id, name, result)]


EXAMPLE: list[Message] = [
    UserMessage('[Current tab: {"id":1}]\nAn example: book the garden for "Ana", with cake.'),
    *_step(1, "get_tab_content", PAGE, tab_id=1),
    *_step(2, "fill", 'textbox = "Ana" {#guest}', selector="#guest", value="Ana"),
    *_step(3, "fill", 'select "Room" = "Garden" {[w1]}', selector="[w1]", value="Garden"),
    *_step(4, "click", 'checkbox "Cake" checked {[w2]}', selector="[w2]"),
    *_step(5, "click", "Booked.", selector="[w4]"),
    AssistantMessage("It is booked. That ends the example."),
]


def example_for(tools: Collection[str]) -> list[Message]:
    """None for an agent that lacks a tool which it shows."""
    return EXAMPLE if all(one.name in tools for one in EXAMPLE if isinstance(one, ToolMessage)) else []
