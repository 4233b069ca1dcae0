"""A conversation as a model sees it, in no provider's format. These are stored, so fields are only ever added."""

from typing import Any

from msgspec import Struct


class Image(Struct):
    media_type: str
    base64: str


class ToolCall(Struct):
    id: str
    name: str
    arguments: str  # JSON text as the model wrote it, which may be broken


class UserMessage(Struct, tag_field="role", tag="user", omit_defaults=True):
    text: str
    images: list[Image] = []
    from_host: bool = False  # a note of Tabwright's, not the user's words
    # With a note that hands work over: that work, in words that a small model can follow. Empty if there are none.
    job: str | None = None


class AssistantMessage(Struct, tag_field="role", tag="assistant", omit_defaults=True):
    text: str = ""
    tool_calls: list[ToolCall] = []
    # What the provider wants back as it came (signatures, reasoning), and who that provider is.
    origin: str = ""
    opaque: Any = None


class ToolMessage(Struct, tag_field="role", tag="tool", omit_defaults=True):
    call_id: str
    name: str
    content: str
    is_error: bool = False
    images: list[Image] = []


Message = UserMessage | AssistantMessage | ToolMessage
