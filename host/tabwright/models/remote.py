"""A model behind an HTTP API: one turn, tried again until it is whole."""

import asyncio
import math
import random
import re
import secrets
import time
from collections import deque
from collections.abc import AsyncIterator

from msgspec.structs import replace

from tabwright.bridge.protocol.models import ListedModel
from tabwright.errors import TabwrightError
from tabwright.events import Emit, Status
from tabwright.models.base import CONTEXT_OVERFLOW, Completion, ModelInfo, Prompt
from tabwright.models.endpoint import Endpoint, Json
from tabwright.models.failures import STATED_WINDOW, Failure
from tabwright.models.history import fingerprint, sendable
from tabwright.models.providers import PROVIDERS, Api
from tabwright.models.slips.repair import repair, separate_thinking
from tabwright.models.turn import Looping, Turn, encodable
from tabwright.models.wires.chat import Chat
from tabwright.models.wires.messages import Messages
from tabwright.models.wires.ollama import Ollama
from tabwright.models.wires.responses import Responses
from tabwright.models.wires.wire import Wire
from tabwright.store.messages import AssistantMessage, Message, ToolCall
from tabwright.store.settings import ModelChoice

RETRIES = 4
CONNECT_RETRIES = 2  # a wrong address should be told soon
FIRST_WAIT_SECS = 0.5
MAX_WAIT_SECS = 120
ASK_AGAIN_SECS = 60
WIRES: dict[Api, type[Wire]] = {"chat": Chat, "responses": Responses, "messages": Messages, "ollama": Ollama}
STALE_OPAQUE = re.compile(r"signature|thinking|encrypted|reasoning|\bitem\b", re.I)
BLIND = re.compile(
    r"(support|accept|unknown variant).{0,40}(image|vision|multimodal)|(image|vision).{0,40}support|not a multimodal",
    re.I,
)


class RemoteModel:
    def __init__(self, choice: ModelChoice, endpoint: Endpoint, wire: Wire | None = None) -> None:
        self._choice, self._endpoint, self._traits = choice, endpoint, PROVIDERS[choice.provider]
        self._wire = wire or WIRES[choice.api or self._traits.api](choice.provider)
        endpoint.headers = self._wire.headers
        self._address = endpoint.address
        self._info: ModelInfo | None = None
        self._ask_again_at = math.inf
        self._void: set[str] = set()  # fingerprints of opaque fields that the server no longer takes
        self._recent_ids: deque[str] = deque(maxlen=2000)

    async def models(self) -> list[ListedModel]:
        return await self._wire.models(self._endpoint)

    async def info(self, emit: Emit) -> ModelInfo:
        if self._info is None or time.monotonic() > self._ask_again_at:
            self._info = await self._discover()
        return self._info

    async def warm(self, prompt: Prompt, emit: Emit) -> None:
        """A server's cache fills with the first real request, and an earlier one would be paid for."""
        await self.info(emit)

    async def complete(self, prompt: Prompt, emit: Emit, retries: int = RETRIES) -> Completion:
        """`retries` is for failed requests. A reply that is given up emits its own `Usage`."""
        asked, asked_again = prompt, False
        while True:
            turn, info = await self._whole_turn(asked, emit, retries)
            if not (slip := repair(turn, prompt, asked_again)):
                # Such fields would bring the slip back, or are signed for a prompt with a note that isn't kept.
                if self._wire.opaque_is_whole_turn and (turn.is_edited or asked_again):
                    turn.opaque = None
                return self._completion(turn, self._origin(info), prompt.messages)
            _give_up(turn)
            if asked_again or not slip.note:
                raise slip.error(info.name)
            asked, asked_again = replace(prompt, messages=[*prompt.messages, *slip.messages()]), True

    async def _whole_turn(self, prompt: Prompt, emit: Emit, retries: int) -> tuple[Turn, ModelInfo]:
        tries = 0
        while True:
            info = await self.info(emit)
            sent = replace(prompt, messages=sendable(prompt.messages, self._origin(info), info.sees_images, self._void))
            body = self._wire.request(sent, info)
            turn = Turn(emit)
            try:
                await self._read(body, turn)
            except Failure as failure:
                turn.retract()
                if not self._adapt(failure, info, sent, body):
                    await _wait_or_raise(failure, tries, retries, emit)
                    tries += 1
            else:
                if not self._adapt_to_reply(turn, info, sent, body):
                    return turn, info
                _give_up(turn)

    async def _read(self, body: Json, turn: Turn) -> None:
        last: Json = {}

        async def noted(events: AsyncIterator[Json]) -> AsyncIterator[Json]:
            nonlocal last
            async for event in events:
                last = event
                yield event

        try:
            async with self._endpoint.stream(self._wire.path, body) as events:
                await self._wire.read(noted(events), turn)
        except (LookupError, TypeError, AttributeError):
            if self._wire.fits(last):
                raise  # our own fault, which is logged and not tried again
            raise self._endpoint.unreadable() from None
        except Looping:  # the connection is closed by now, which stops the server
            turn.cut_loop()
        else:
            turn.close()
        if not turn.finished:
            raise self._endpoint.cut()
        separate_thinking(turn)

    def _origin(self, info: ModelInfo) -> str:
        return f"{type(self._wire).__name__.lower()} {self._address} {info.name}"

    async def _discover(self) -> ModelInfo:
        choice, traits = self._choice, self._traits
        name = self._endpoint.model = (choice.name or "").strip() or traits.model or await self._first_listed()
        self._ask_again_at = math.inf
        try:
            told = await self._wire.describe(self._endpoint, name)
        except TabwrightError as error:
            told = ListedModel(name)  # the real request will say what is wrong, if anything is
            if error.code != "model_address":
                self._ask_again_at = time.monotonic() + ASK_AGAIN_SECS
        # Ollama tells the most that a model could take, and allocates whatever we ask for.
        wanted = choice.context_tokens or (traits.context_tokens if isinstance(self._wire, Ollama) else None)
        window = min(filter(None, (wanted, told.context_tokens)), default=traits.context_tokens)
        sees = next(known for known in (choice.vision, told.sees_images, traits.sees_images) if known is not None)
        return ModelInfo(name, window, sees, bool(choice.small))

    async def _first_listed(self) -> str:
        if names := [one.name for one in await self.models() if "embed" not in one.name.lower()]:
            return names[0]
        advice = "fetch one with `ollama pull`" if self._choice.provider == "ollama" else "name one in model.name"
        raise TabwrightError("model_name", f"{self._traits.label} lists no model: {advice}.")

    def _adapt(self, failure: Failure, info: ModelInfo, sent: Prompt, body: Json) -> bool:
        """Learns from a refusal. True if the same prompt can now be sent in a way that may pass."""
        if failure.code == CONTEXT_OVERFLOW:
            if stated := STATED_WINDOW.search(failure.detail):
                self._info = replace(info, context_tokens=min(info.context_tokens, int(stated[1])))
            return False
        has_images = any(message.images for message in sent.messages if not isinstance(message, AssistantMessage))
        if has_images and BLIND.search(failure.detail):
            self._info, self._ask_again_at = replace(info, sees_images=False), math.inf
            return True
        if failure.code == "model_address" and isinstance(self._wire, Responses) and self._choice.api is None:
            self._wire = Chat(self._choice.provider)  # many proxies for OpenAI speak only this
            return True
        if failure.code != "model_refused":
            return False
        self._wire.adapt(failure.detail, sent, body)
        if self._wire.request(sent, info) != body:  # also if a parallel request has learnt it first
            return True
        # Signatures are bound to the prompt before them, so new settings or tools void them. Those that come later
        # are bound to the history without these, which therefore stay out.
        stale = {fingerprint(one.opaque) for one in sent.messages if isinstance(one, AssistantMessage) and one.opaque}
        if stale and STALE_OPAQUE.search(failure.detail):
            self._void |= stale
            return True
        return False

    def _adapt_to_reply(self, turn: Turn, info: ModelInfo, sent: Prompt, body: Json) -> bool:
        """Learns what a server ignores of a narrow question. True if that spoilt the reply, and can be helped."""
        if not sent.reply or turn.stop_reason == "refusal" or turn.calls:
            return False
        narrow, text = self._wire.narrow, "".join(turn.text).strip()
        starved = turn.has_thought and turn.stop_reason == "length"
        shapeless = bool(sent.reply.schema and text and not text.startswith("{"))
        narrow.thinks |= turn.has_thought
        narrow.ignores_schema |= shapeless
        return (starved or shapeless) and self._wire.request(sent, info) != body

    def _completion(self, turn: Turn, origin: str, history: list[Message]) -> Completion:
        taken = {call.id for one in history if isinstance(one, AssistantMessage) for call in one.tool_calls}
        calls = []
        for call in turn.calls:
            fresh = call.id and call.id not in taken and call.id not in self._recent_ids
            identity = str(call.id) if fresh else secrets.token_hex(5)[:9]  # nine characters suit every provider
            self._recent_ids.append(identity)
            # A call that the length limit cut before its arguments must not pass for one that has none.
            arguments = call.arguments.strip() or ("{}" if turn.stop_reason == "end" else "{")
            calls.append(ToolCall(identity, encodable(call.name), encodable(arguments)))
        message = AssistantMessage("".join(turn.text), calls, origin, turn.opaque)
        if turn.stop_reason == "refusal":
            message = AssistantMessage(message.text, origin=origin)
        return Completion(message, turn.usage, turn.stop_reason)


def _give_up(turn: Turn) -> None:
    turn.retract()
    # Added to the next reply's, these tokens would pass for the size of its prompt.
    turn.emit(turn.usage)


async def _wait_or_raise(failure: Failure, tries: int, retries: int, emit: Emit) -> None:
    if not failure.passing or tries >= (
        min(retries, CONNECT_RETRIES) if failure.code == "model_unreachable" else retries
    ):
        raise failure
    wait = FIRST_WAIT_SECS * 2**tries * random.uniform(0.75, 1) if failure.wait is None else failure.wait
    if wait > MAX_WAIT_SECS:
        raise TabwrightError(failure.code, f"{failure.message} It asks to wait {math.ceil(wait / 60)} minutes.")
    emit(Status(f"{failure.message} Trying again in {math.ceil(wait)} s."))
    await asyncio.sleep(wait)
