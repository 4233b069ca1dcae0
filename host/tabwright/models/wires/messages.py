"""Anthropic Messages."""

import json
import re
from collections import defaultdict
from collections.abc import AsyncIterator

from tabwright.bridge.protocol.models import ListedModel
from tabwright.events import Usage
from tabwright.models.base import ModelInfo, Prompt, ReplyFormat
from tabwright.models.endpoint import Endpoint, Json
from tabwright.models.turn import Turn
from tabwright.models.wires.shapes import MessagesEvent
from tabwright.models.wires.wire import Wire, count, dig, entries, has_news
from tabwright.store.messages import AssistantMessage, Image, Message, ToolCall, ToolMessage, UserMessage
from tabwright.store.settings import Provider

MAX_OUTPUT_TOKENS = 32_000
MAX_PAGES = 20
CACHED = {"cache_control": {"type": "ephemeral"}}
BOUNDARIES = ("content_block_start", "content_block_stop", "message_stop")
DELTA_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


class Messages(Wire):
    path = "messages"
    event_shape = MessagesEvent
    headers = {"anthropic-version": "2026-10-21"}
    opaque_is_whole_turn = True
    _max_tokens = MAX_OUTPUT_TOKENS

    def __init__(self, provider: Provider) -> None:
        super().__init__(provider)
        if provider == "anthropic":
            self.narrow.refused |= {"temperature", "maxItems"}  # as its documentation says

    def adapt(self, complaint: str, prompt: Prompt, sent: Json) -> bool:
        if allowed := re.search(r"max_tokens: \d+ > (\d+)", complaint):
            self._max_tokens = min(self._max_tokens, int(allowed[1]))
            return True
        return super().adapt(complaint, prompt, sent)

    async def models(self, endpoint: Endpoint) -> list[ListedModel]:
        listed: list[ListedModel] = []
        after: dict[str, str] = {}
        for _ in range(MAX_PAGES):
            page = await endpoint.ask("models", None, limit="1000", **after)
            for entry in entries(page, "data", "id", endpoint):
                window = count(entry, "max_input_tokens") or count(entry, "meta", "n_ctx") or None
                listed.append(ListedModel(entry["id"], window, dig(entry, "capabilities", "image_input", "supported")))
                if entry["id"] == endpoint.model:
                    self._max_tokens = min(self._max_tokens, count(entry, "max_tokens") or MAX_OUTPUT_TOKENS)
            if not (dig(page, "has_more") and listed):
                break
            after = {"after_id": listed[-1].name}
        return listed

    def request(self, prompt: Prompt, model: ModelInfo) -> Json:
        messages: list[Json] = []
        for message in self.narrow.messages(prompt):
            role = "assistant" if isinstance(message, AssistantMessage) else "user"
            if not messages or messages[-1]["role"] != role:
                messages.append({"role": role, "content": []})
            messages[-1]["content"] += _blocks(message)
        # The last mark saves this prompt. The one before finds the previous prompt, however many blocks lie between.
        for marked in messages[-1:-4:-2]:
            marked["content"][-1] = marked["content"][-1] | CACHED
        max_tokens = min(self._max_tokens, model.context_tokens // 4)
        body: Json = {"model": model.name, "max_tokens": max_tokens, "messages": messages, "stream": True}
        if prompt.system:
            body["system"] = [{"type": "text", "text": prompt.system} | CACHED]
        if prompt.tools:
            body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
                for tool in prompt.tools
            ]
        if prompt.reply:
            body |= self._narrow_parameters(prompt.reply, model)
        return body

    def _narrow_parameters(self, reply: ReplyFormat, model: ModelInfo) -> Json:
        parameters: Json = {
            "max_tokens": min(self.narrow.max_tokens(reply, model), self._max_tokens),
            "temperature": 0,
            "thinking": {"type": "disabled"},
        }
        if schema := self.narrow.schema(reply):
            parameters["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
        return self.narrow.accepted(parameters)

    def is_keep_alive(self, event: Json) -> bool:
        return not (event.get("type") in BOUNDARIES or has_news(event.get("delta")))

    async def read(self, events: AsyncIterator[Json], turn: Turn) -> None:
        blocks: dict[int, Json] = {}
        pieces: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
        usage: Json = {}
        async for event in events:
            match event.get("type"):
                case "message_start":
                    usage |= dig(event, "message", "usage") or {}
                case "content_block_start":
                    block = blocks[event["index"]] = dict(event["content_block"])
                    if block["type"] == "text":
                        turn.say(block.get("text"))
                case "content_block_delta" if key := DELTA_FIELDS.get(event["delta"].get("type")):
                    pieces[event["index"], key].append(event["delta"][key])
                    turn.say(event["delta"].get("text"))
                    turn.think(event["delta"].get("thinking"))
                case "message_delta":
                    usage |= {name: value for name, value in (event.get("usage") or {}).items() if value}
                    reason = dig(event, "delta", "stop_reason")
                    if reason in ("max_tokens", "model_context_window_exceeded", "pause_turn", "refusal"):
                        turn.stop_reason = "refusal" if reason == "refusal" else "length"
                    elif reason == "schema_enforcement_failed":
                        turn.rejection = ""
                case "message_stop":
                    turn.finished = True
        for (index, key), parts in pieces.items():
            blocks[index][key] = (blocks[index].get(key) or "") + "".join(parts)
        _finish(turn, list(blocks.values()), usage)


def _finish(turn: Turn, blocks: list[Json], usage: Json) -> None:
    cached = count(usage, "cache_read_input_tokens")
    fresh = count(usage, "input_tokens") + count(usage, "cache_creation_input_tokens")
    turn.usage = Usage(fresh + cached, count(usage, "output_tokens"), cached)
    for block in blocks:
        turn.has_thought |= block["type"] in ("thinking", "redacted_thinking")
        if block["type"] == "tool_use":
            given = block.pop("input", None)
            arguments = block.pop("partial_json", "") or (json.dumps(given) if given else "")
            turn.calls.append(ToolCall(block.get("id") or "", block["name"], arguments))
    if any(block["type"] not in ("text", "tool_use") for block in blocks):
        turn.opaque = blocks


def _blocks(message: Message) -> list[Json]:
    if isinstance(message, UserMessage):
        return _content(message.text, message.images)
    if isinstance(message, ToolMessage):
        result = {"type": "tool_result", "tool_use_id": message.call_id, "is_error": message.is_error}
        return [result | {"content": _content(message.content, message.images) if message.images else message.content}]
    calls: list[Json] = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": json.loads(call.arguments)}
        for call in message.tool_calls
    ]
    if not message.opaque:
        return _content(message.text, []) + calls
    kept = (block for block in message.opaque if block["type"] != "text" or block.get("text", "").strip())
    return [block | calls.pop(0) if block["type"] == "tool_use" else block for block in kept]


def _content(text: str, images: list[Image]) -> list[Json]:
    pictures: list[Json] = [
        {"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": image.base64}}
        for image in images
    ]
    return [{"type": "text", "text": text}, *pictures] if text.strip() else pictures
