"""What the agent needs of a model, whatever its wire protocol."""

from typing import Any, Final, Literal, Protocol

from msgspec import Struct

from tabwright.events import Emit, Usage
from tabwright.store.messages import AssistantMessage, Message

CONTEXT_OVERFLOW: Final = "context_overflow"  # the error code that tells the loop to shorten the conversation


class ToolSpec(Struct):
    name: str
    description: str
    parameters: dict[str, Any]


class ReplyFormat(Struct):
    """For a narrow question, which is answered without thinking and without sampling."""

    max_tokens: int
    schema: dict[str, Any] | None = None  # the JSON Schema of an object; without one, the reply is plain text


class Token(Struct):
    text: str
    odds: dict[str, float]  # of it and of the likeliest others in its place, whatever the schema allows


class Prompt(Struct):
    system: str
    messages: list[Message]
    tools: list[ToolSpec] = []
    reply: ReplyFormat | None = None
    examples: int = 0  # this many messages at the start are, like `system`, the same in every such prompt


class Completion(Struct):
    message: AssistantMessage
    usage: Usage
    stop_reason: Literal["end", "length", "refusal"] = "end"
    tokens: list[Token] = []  # of a reply with a schema, where the server tells their odds


class ModelInfo(Struct):
    name: str
    context_tokens: int
    sees_images: bool = False
    small: bool = False  # is led by the host, instead of calling tools freely
    is_window_set_in_server: bool = False


class Model(Protocol):
    async def info(self, emit: Emit) -> ModelInfo: ...

    async def complete(self, prompt: Prompt, emit: Emit) -> Completion:
        """One turn, with retries. Emits `Text`, `Thinking`, `Retracted`, `Status` and `Notice` on the way.

        A reply that is given up emits its own `Usage`.
        """

    async def warm(self, prompt: Prompt, emit: Emit) -> None:
        """Reads a prompt ahead of time, where that helps. Never starts a download."""
