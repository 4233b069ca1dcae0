"""A model behind an HTTP API: one turn, tried again until it is whole."""

import asyncio
import math
import re
import secrets
import time
from collections import deque
from collections.abc import AsyncIterator

from msgspec.structs import replace

from tabwright.bridge.protocol.models import ListedModel
from tabwright.events import Emit, Status
from tabwright.models.base import CONTEXT_OVERFLOW, Completion, ModelInfo, Prompt, ToolSpec
from tabwright.models.discovery import discover
from tabwright.models.endpoint import Endpoint, Json
from tabwright.models.failures import STATED_WINDOW, Failure
from tabwright.models.history import fingerprint, images_in, sendable
from tabwright.models.omissions import Omissions
from tabwright.models.patience import RETRIES, Patience
from tabwright.models.providers import PROVIDERS, Api, checked_headers
from tabwright.models.sent_images import SentImages
from tabwright.models.sent_tools import SentTools
from tabwright.models.slips.repair import repair, separate_thinking
from tabwright.models.turn import Looping, Turn, encodable
from tabwright.models.wires.chat import Chat
from tabwright.models.wires.messages import Messages
from tabwright.models.wires.ollama import Ollama
from tabwright.models.wires.responses import Responses
from tabwright.models.wires.wire import Wire
from tabwright.phrases import phrase
from tabwright.store.messages import AssistantMessage, Message, ToolCall, UserMessage
from tabwright.store.settings import ModelChoice

ASK_AGAIN_SECS = 60
MAX_REJECTION_CHARS = 500
LINGER_SECS = 5.0  # after the end of a reply, for its usage and for the stream to close
WIRES: dict[Api, type[Wire]] = {"chat": Chat, "responses": Responses, "messages": Messages, "ollama": Ollama}
STALE_OPAQUE = re.compile(r"signature|thinking|encrypted|reasoning|\bitem\b", re.I)
BLIND = re.compile(
    r"(support|accept|unknown variant).{0,40}(image|vision|multimodal)|(image|vision).{0,40}support|not a multimodal",
    re.I,
)


class RemoteModel:
    def __init__(self, choice: ModelChoice, endpoint: Endpoint, wire: Wire | None = None) -> None:
        self._choice, self._endpoint = choice, endpoint
        self._wire = wire or WIRES[choice.api or PROVIDERS[choice.provider].api](choice.provider)
        endpoint.headers = self._wire.headers | checked_headers(choice.headers or {})
        self._address = endpoint.address
        self._info: ModelInfo | None = None
        self._ask_again_at = math.inf
        self._images, self._tools = SentImages(), SentTools()
        self._void: set[str] = set()  # fingerprints of opaque fields that the server no longer takes
        self._recent_ids: deque[str] = deque(maxlen=2000)

    async def models(self) -> list[ListedModel]:
        return await self._wire.models(self._endpoint)

    async def info(self, emit: Emit) -> ModelInfo:
        if self._info is None or time.monotonic() > self._ask_again_at or self._info.is_window_set_in_server:
            with Patience(self._endpoint, 0, emit).saying_so():
                self._info, is_final = await discover(self._choice, self._wire, self._endpoint)
            self._ask_again_at = math.inf if is_final else time.monotonic() + ASK_AGAIN_SECS
        return self._info

    async def warm(self, prompt: Prompt, emit: Emit) -> None:
        """A server's cache fills with the first real request, and an earlier one would be paid for."""
        await self.info(lambda event: None)

    async def complete(self, prompt: Prompt, emit: Emit, retries: int = RETRIES) -> Completion:
        """`retries` is for failed requests. A reply that is given up emits its own `Usage`."""
        asked, asked_again = prompt, False
        omissions = Omissions(prompt, self._images, self._tools, emit)
        while True:
            turn, info = await self._whole_turn(asked, omissions, retries)
            if not (slip := repair(turn, prompt, asked_again)):
                # Such fields would bring the slip back, or are signed for a prompt with a note that isn't kept.
                if self._wire.opaque_is_whole_turn and (turn.is_edited or asked_again):
                    turn.opaque = None
                omissions.tell()
                return self._completion(turn, self._origin(info), prompt.messages)
            _give_up(turn)
            if asked_again or not slip.note:
                raise slip.error(info.name)
            asked, asked_again = replace(prompt, messages=[*prompt.messages, *slip.messages()]), True

    async def _whole_turn(self, prompt: Prompt, omissions: Omissions, retries: int) -> tuple[Turn, ModelInfo]:
        patience = Patience(self._endpoint, retries, omissions.emit)
        while True:
            info = await self.info(patience.emit)
            messages = await self._images.fitted(prompt.messages) if info.sees_images else prompt.messages
            messages = sendable(messages, self._origin(info), info.sees_images, self._void)
            sent = replace(prompt, messages=messages, tools=self._tools.offered(prompt.tools))
            omissions.note(info, self._origin(info))
            body = self._wire.request(sent, info)
            turn = Turn(patience.emit)
            try:
                await self._read(body, turn, patience)
            except Failure as failure:
                turn.retract()
                if failure.code == "model_broken_call":
                    turn.rejection = failure.detail[:MAX_REJECTION_CHARS]
                    return turn, info
                if (
                    await self._leave_out(failure, info, prompt, sent)
                    or self._adapt(failure, info, sent, body)
                    or await self._find_refused_tools(failure, info, prompt, patience)
                ):
                    omissions.note(info, self._origin(info), failure)
                else:
                    await patience.wait_or_raise(failure)
            else:
                if not self._adapt_to_reply(turn, info, sent, body):
                    return turn, info
                _give_up(turn)

    async def _read(self, body: Json, turn: Turn, patience: Patience) -> None:
        last: Json = {}

        async def noted(events: AsyncIterator[Json]) -> AsyncIterator[Json]:
            nonlocal last
            end = None
            while True:
                if turn.finished and end is None:
                    end = asyncio.get_running_loop().time() + LINGER_SECS
                try:
                    async with asyncio.timeout_at(end):
                        last = await anext(events)
                except (StopAsyncIteration, TimeoutError):
                    return
                if not self._wire.is_keep_alive(last):
                    patience.heard()
                yield last

        try:
            async with patience.watching(), self._endpoint.stream(self._wire.path, body) as events:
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

    async def _leave_out(self, failure: Failure, info: ModelInfo, prompt: Prompt, sent: Prompt) -> bool:
        """Learns from a refusal of a tool or an image. True if the prompt will now be sent with less of those."""
        if failure.code == "model_refused" and self._tools.adapt(failure.detail, prompt.tools, sent.tools):
            return True
        return info.sees_images and await self._images.adapt(failure, prompt.messages, self._origin(info))

    async def _find_refused_tools(self, failure: Failure, info: ModelInfo, prompt: Prompt, patience: Patience) -> bool:
        async def refuses(tools: list[ToolSpec]) -> bool:
            patience.emit(Status.of(phrase("finding_refused_tool")))
            body = self._wire.request(Prompt("", [UserMessage("Say OK.")], tools), info)
            while True:
                try:
                    async with patience.watching(), self._endpoint.stream(self._wire.path, body) as events:
                        await anext(events, None)
                        patience.heard()
                        return False
                except Failure as refusal:
                    if refusal.code in ("model_refused", "model_broken_call"):
                        return refusal.code == "model_refused"
                    await patience.wait_or_raise(refusal)

        return failure.code == "model_refused" and await self._tools.search(failure.detail, prompt.tools, refuses)

    def _adapt(self, failure: Failure, info: ModelInfo, sent: Prompt, body: Json) -> bool:
        """Learns from a refusal. True if the same prompt can now be sent in a way that may pass."""
        if failure.code == CONTEXT_OVERFLOW:
            if stated := STATED_WINDOW.search(failure.detail):
                self._info = replace(info, context_tokens=min(info.context_tokens, int(stated[1])))
            return False
        if images_in(sent.messages) and BLIND.search(failure.detail):
            self._choice, self._info = replace(self._choice, vision=False), replace(info, sees_images=False)
            return True
        if failure.code == "model_address" and isinstance(self._wire, Responses) and self._choice.api is None:
            self._wire = Chat(self._choice.provider)  # many proxies for OpenAI speak only this
            return True
        if failure.code == "model_quota" and isinstance(self._wire, Chat):
            return self._wire.fit_balance(failure.detail, body)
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
        return Completion(message, turn.usage, turn.stop_reason, turn.tokens)


def _give_up(turn: Turn) -> None:
    turn.retract()
    # Added to the next reply's, these tokens would pass for the size of its prompt.
    turn.emit(turn.usage)
