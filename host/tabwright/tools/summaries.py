"""What a call did on a page, in that page's words, for the user."""

from typing import Any

from msgspec import UNSET, UnsetType

from tabwright.phrases import Phrase, phrase
from tabwright.store.descriptor import ElementDescriptor
from tabwright.tools.result import ToolResult

MAX_NAME_CHARS = 80
MAX_NAMED_FIELDS = 3


def summary_of(tool: str, arguments: Any, result: ToolResult) -> Phrase | UnsetType:
    """Unset where the call's own arguments say it as well."""
    plan = result.plan
    if not plan or not plan.elements or not isinstance(arguments, dict):
        return UNSET
    first, last = target_words(plan.elements[0]), target_words(plan.elements[-1])
    if result.error:
        return phrase("did_fail", target=last if len(plan.elements) == 1 else _names(list(plan.elements)))

    def typed(name: str) -> str:
        return short(str(arguments.get(name, ""))) if plan.shows_typed_text else "••••••••"

    match tool:
        case "click":
            return phrase("did_click", target=first)
        case "hover":
            return phrase("did_hover", target=first)
        case "drag" if len(plan.elements) > 1:
            return phrase("did_drag_to", target=first, destination=last)
        case "drag":
            return phrase("did_drag", target=first)
        case "scroll":
            return phrase("did_scroll", target=first)
        case "screenshot":
            return phrase("did_picture", target=first)
        case "upload_file":
            return phrase("did_upload", path=short(str(arguments.get("path"))), target=first)
        case "fill" if arguments.get("submit"):
            return phrase("did_fill_and_send", target=first, value=typed("value"))
        case "fill":
            return phrase("did_fill", target=first, value=typed("value"))
        case "fill_form" if arguments.get("submit"):
            return phrase("did_fill_form_and_click", fields=_names(list(plan.elements[:-1])), target=last)
        case "fill_form":
            return phrase("did_fill_form", fields=_names(list(plan.elements)))
        case "type_text":
            return phrase("did_type", value=typed("text"), target=first)
        case "press_key":
            return phrase("did_press", key=typed("key"), target=first)
    return UNSET


def target_words(element: ElementDescriptor) -> Phrase:
    """Its name, and the row that tells it from its namesakes."""
    if element.role in ("html", "body"):
        return phrase("target_page")
    named = phrase("target_named", name=short(element.name)) if element.name else phrase("target_unnamed")
    within = next((cell for cell in element.row if cell != element.name), "" if element.name else element.context)
    return phrase("target_within", target=named, within=short(within)) if within else named


def short(text: str, most: int = MAX_NAME_CHARS) -> str:
    """On one line."""
    line = " ".join(text[: 4 * most].split())
    return line if len(line) <= most else f"{line[: most - 1]}…"


def _names(fields: list[ElementDescriptor]) -> str:
    names = [short(field.name.rstrip(":：* "), 30) or "…" for field in fields[:MAX_NAMED_FIELDS]]
    return ", ".join(names) + (f" +{len(fields) - MAX_NAMED_FIELDS}" if len(fields) > MAX_NAMED_FIELDS else "")
