"""Decides whether a call in a reply's text is meant to be run, or is only shown.

It is meant if it ends the reply, and either is all of the reply, or begins a line with a call marker, or is unfenced
and follows a finished sentence. It is only shown if it is quoted, stands within a sentence or amid an explanation, or
is a copy of something that the model was given to read. The rest is doubtful: it is not run, and the model is asked.
"""

import re
from dataclasses import dataclass, field
from typing import Literal

from tabwright.models.base import Prompt
from tabwright.models.slips.call_syntax import WrittenCalls, find_calls
from tabwright.store.messages import ToolCall, ToolMessage, UserMessage

# What differs between a text and its copy: spacing, punctuation, and the escapes of JSON within JSON.
LAYOUT = re.compile(r"\\++[nrt]?|[^\w\\]++")
SEPARATORS = " \t\r\n,;"
COLONS = (":", "：")


@dataclass(frozen=True)
class TextCalls:
    verdict: Literal["meant", "doubtful", "broken", "unknown_tool"]
    words: str = ""  # the reply without its calls
    calls: list[ToolCall] = field(default_factory=list)  # for `unknown_tool`, those that name one


def text_calls(text: str, prompt: Prompt) -> TextCalls | None:
    """None if the text is an answer."""
    tools = {tool.name for tool in prompt.tools}
    found = [one for one in find_calls(text) if _may_be_call(one, text, tools)] if tools else []
    if not (found := _without_copies(found, prompt)):
        return None
    if (after := text[found[-1].end :]).strip(SEPARATORS):
        ends_line = not after.partition("\n")[0].strip() or text[found[-1].end - 1] == "\n"
        stands_out = _opens(found[0], text) or any(one.marked and not one.fenced for one in found)
        return TextCalls("doubtful") if ends_line and stands_out else None
    lead_ins = [text[start : one.start] for start, one in zip([0, *(one.end for one in found)], found, strict=False)]
    if not all(_is_meant(one, lead_in, tools) for one, lead_in in zip(found, lead_ins, strict=True)):
        return TextCalls("doubtful")
    calls = [call for one in found for call in one.calls]
    if unknown := [call for call in calls if call.name not in tools]:
        return TextCalls("unknown_tool", calls=unknown)
    if any(one.broken for one in found):
        return TextCalls("broken")
    return TextCalls("meant", "\n\n".join(words.strip() for words in lead_ins if words.strip(SEPARATORS)), calls)


def _may_be_call(one: WrittenCalls, text: str, tools: set[str]) -> bool:
    return one.marked or any(call.name in tools for call in one.calls) or _opens(one, text)


def _opens(one: WrittenCalls, text: str) -> bool:
    return not text[: one.start].strip()


def _is_meant(one: WrittenCalls, lead_in: str, tools: set[str]) -> bool:
    known = [call.name in tools for call in one.calls]
    if not one.marked and not any(known):
        return False  # data can have a name and parameters too
    if not lead_in.strip(SEPARATORS):
        return True
    if one.fenced:
        return False
    if not lead_in.rstrip().endswith(COLONS):
        return True
    # A colon introduces an example as well as a deed.
    return one.marked and not one.broken and all(known) and lead_in.rstrip(" ").endswith("\n")


def _without_copies(found: list[WrittenCalls], prompt: Prompt) -> list[WrittenCalls]:
    """A page must not get a call run by having the model repeat it."""
    if not found:
        return found
    given = (
        message.content if isinstance(message, ToolMessage) else message.text
        for message in prompt.messages
        if isinstance(message, ToolMessage | UserMessage)
    )
    read = " ".join(map(_letters, given))

    def is_copy(source: str) -> bool:
        # A fragment too short to hold a call is in any text by chance.
        return len(letters := _letters(source)) >= len("name_arguments") and letters in read

    return [one for one in found if not any(map(is_copy, one.sources))]


def _letters(text: str) -> str:
    return LAYOUT.sub("", text).lower()
