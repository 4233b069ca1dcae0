"""What a wire protocol has to provide."""

import re
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from typing import Any, ClassVar

import msgspec

from tabwright.bridge.protocol.models import ListedModel
from tabwright.models.base import ModelInfo, Prompt
from tabwright.models.endpoint import Endpoint, Json
from tabwright.models.failures import wrong_address
from tabwright.models.turn import Turn
from tabwright.models.wires.narrow import NarrowDialect
from tabwright.phrases import phrase
from tabwright.store.messages import Image
from tabwright.store.settings import Provider

NO_CHAT = re.compile(r"embed|rerank|whisper|\btts\b", re.I)


class Wire(ABC):
    path: ClassVar[str]
    event_shape: ClassVar[type[msgspec.Struct]]
    headers: ClassVar[dict[str, str]] = {}
    opaque_is_whole_turn: ClassVar[bool] = False  # it is sent back in place of the text and the calls

    def __init__(self, provider: Provider) -> None:
        self.provider = provider
        self.narrow = NarrowDialect()
        self.window_can_change = False  # the user sets it in the server, which may load the model anew at any time

    @abstractmethod
    def request(self, prompt: Prompt, model: ModelInfo) -> Json:
        """`prompt.messages` are already `sendable`."""

    @abstractmethod
    async def read(self, events: AsyncIterator[Json], turn: Turn) -> None: ...

    @abstractmethod
    def is_keep_alive(self, event: Json) -> bool:
        """Whether it adds nothing to the reply."""

    def fits(self, event: Json) -> bool:
        try:
            msgspec.convert(event, self.event_shape)
        except msgspec.ValidationError:
            return False
        return True

    def adapt(self, complaint: str, prompt: Prompt, sent: Json) -> bool:
        """Learns from a refused request, so that the next one may differ. True if the complaint was understood."""
        return prompt.reply is not None and self.narrow.adapt(complaint, prompt.reply, sent)

    async def models(self, endpoint: Endpoint) -> list[ListedModel]:
        return [as_listed(entry) for entry in entries(await endpoint.ask("models"), "data", "id", endpoint)]

    async def default_model(self, endpoint: Endpoint) -> str | None:
        return next((one.name for one in await self.models(endpoint) if not NO_CHAT.search(one.name)), None)

    async def describe(self, endpoint: Endpoint, name: str) -> ListedModel:
        return pick(await self.models(endpoint), name)


def pick(listed: list[ListedModel], name: str) -> ListedModel:
    """A server of one model answers to any name."""
    return next((model for model in listed if model.name == name or len(listed) == 1), ListedModel(name))


def entries(reply: Any, key: str, name_key: str, endpoint: Endpoint) -> list[Json]:
    if isinstance(reply, dict) and key in reply:
        reply = reply[key] or []
    if not isinstance(reply, list):
        raise wrong_address(endpoint.address, phrase("reply_not_model_list"))
    return [entry for entry in reply if isinstance(entry, dict) and isinstance(entry.get(name_key), str)]


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def count(value: Any, *keys: str) -> int:
    found = dig(value, *keys)
    return found if isinstance(found, int) and found > 0 else 0


def has_news(delta: Any) -> bool:
    """Whether a piece of a reply holds more than its own kind and author."""
    return isinstance(delta, dict) and any(value for key, value in delta.items() if key not in ("role", "type"))


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{image.base64}"


def as_listed(entry: Json) -> ListedModel:
    # As llama.cpp, vLLM, OpenRouter, DeepSeek, Groq, Mistral and gateways name it.
    places = (
        "meta.n_ctx",
        "max_model_len",
        "context_length",
        "context_window",
        "max_context_length",
        "max_input_tokens",
    )
    window = next(filter(None, (count(entry, *place.split(".")) for place in places)), None)
    inputs = dig(entry, "architecture", "input_modalities") or entry.get("input_modalities")
    vision = dig(entry, "capabilities", "vision")
    sees = "image" in inputs if isinstance(inputs, list) else vision if isinstance(vision, bool) else None
    return ListedModel(entry["id"].removeprefix("models/"), window, sees)
