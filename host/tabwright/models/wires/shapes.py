"""The shape of each wire's events, as far as its reader relies on it.

Servers differ too much to refuse an event by these. They only tell whose fault it was when a reader has failed.
"""

from typing import Any

from msgspec import Struct

Fields = dict[str, Any]


class _Function(Struct):
    name: str | None = None


class _ChatCall(Struct):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None


class _Delta(Struct):
    content: str | list[Fields] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    reasoning_details: list[Fields] | None = None
    tool_calls: list[_ChatCall] | None = None


class _Choice(Struct):
    delta: _Delta | None = None
    message: _Delta | None = None


class ChatEvent(Struct):
    choices: list[_Choice] | None = None


class _Typed(Struct):
    type: str


class _Response(Struct):
    output: list[_Typed] | None = None


class ResponsesEvent(Struct):
    delta: str = ""
    item: _Typed | None = None
    response: _Response | None = None


class MessagesEvent(Struct):
    index: int = 0
    content_block: _Typed | None = None
    delta: dict[str, str | None] = {}
    usage: Fields | None = None


class _OllamaFunction(Struct):
    name: str


class _OllamaCall(Struct):
    function: _OllamaFunction


class _OllamaMessage(Struct):
    content: str | None = None
    thinking: str | None = None
    tool_calls: list[_OllamaCall] | None = None


class OllamaEvent(Struct):
    message: _OllamaMessage | None = None
