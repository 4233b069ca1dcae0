"""What a small model gets. Every prompt token costs it time, and every choice a chance to go wrong."""

from tabwright.models.base import ToolSpec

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


def compact(spec: ToolSpec) -> ToolSpec:
    description, shown = TOOLS[spec.name]
    parameters = {
        "type": "object",
        "properties": {name: {"type": spec.parameters["properties"][name]["type"]} for name in shown},
        "required": spec.parameters.get("required", []),
    }
    return ToolSpec(spec.name, description, parameters)
