"""OpenAI Chat Completions, and its dialects."""

import json
import math
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

from tabwright.bridge.protocol.models import ListedModel
from tabwright.events import Usage
from tabwright.models.base import ModelInfo, Prompt, ReplyFormat
from tabwright.models.endpoint import Endpoint, Json
from tabwright.models.failures import Reported
from tabwright.models.history import with_images_from_user
from tabwright.models.turn import Turn
from tabwright.models.wires import lm_studio
from tabwright.models.wires.shapes import ChatEvent
from tabwright.models.wires.wire import Wire, as_listed, count, data_url, dig, entries, has_news, pick
from tabwright.store.messages import AssistantMessage, Message, ToolCall, ToolMessage, UserMessage
from tabwright.store.settings import Provider

FOREIGN_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}
EPHEMERAL = {"type": "ephemeral"}
# These models of OpenRouter's cache only up to a mark. A router or a preset may lead to one of them.
CACHES_BY_MARK = re.compile(r"~?(anthropic|qwen|openrouter)/|@preset/")
# What a server may demand, by the words of its refusal. A gateway can hide any provider behind any address.
QUIRKS = {
    "no_usage": r"stream_options|include_usage",
    "no_effort": r"reasoning_effort",
    "reasoning_on_all": r"reasoning_content.{0,80}(must|missing|required)|missing.{0,20}reasoning_content",
    "signature_on_all": r"missing.{0,20}thought_signature",
    "no_user_after_tool": r"role 'user' after role 'tool'|roles must alternate",
}
USUAL_QUIRKS = {"deepseek": {"reasoning_on_all"}, "gemini": {"signature_on_all"}}
AFFORDABLE = re.compile(r"can only afford (\d{1,9})")
LEAST_REPLY_TOKENS = 256
NO_EFFORT: Json = {"reasoning_effort": "none"}
TEMPLATE_SWITCH: Json = {"chat_template_kwargs": {"enable_thinking": False}}  # llama.cpp and vLLM
THINKING_OFF: dict[Provider, Json] = {
    "deepseek": {"thinking": {"type": "disabled"}},
    "openrouter": {"reasoning": {"effort": "none"}},
    "local": TEMPLATE_SWITCH,
    "openai-compatible": NO_EFFORT | TEMPLATE_SWITCH,
}


class Chat(Wire):
    path = "chat/completions"
    event_shape = ChatEvent

    def __init__(self, provider: Provider) -> None:
        super().__init__(provider)
        self._quirks = set(USUAL_QUIRKS.get(provider, ()))
        self._affordable_tokens: int | None = None

    def fit_balance(self, complaint: str, sent: Json) -> bool:
        """OpenRouter holds back the price of the longest possible reply. True if a shorter one can be paid for.

        No cap is sent before that, since OpenRouter passes over every provider whose own cap is lower.
        """
        found = AFFORDABLE.search(complaint)
        if not found or not LEAST_REPLY_TOKENS <= int(found[1]) < sent.get("max_tokens", math.inf):
            return False
        self._affordable_tokens = max(int(found[1]) * 3 // 4, LEAST_REPLY_TOKENS)  # the balance goes on falling
        return True

    async def describe(self, endpoint: Endpoint, name: str) -> ListedModel:
        listed = entries(await endpoint.ask("models"), "data", "id", endpoint)
        self.window_can_change = lm_studio.has_listed(listed)
        if self.window_can_change:
            return await lm_studio.describe(endpoint, name)
        return pick([as_listed(entry) for entry in listed], name)

    def adapt(self, complaint: str, prompt: Prompt, sent: Json) -> bool:
        learnt = {quirk for quirk, words in QUIRKS.items() if re.search(words, complaint, re.I)}
        if "reasoning_effort" in sent:
            learnt.discard("no_effort")  # the server refuses it, and doesn't demand it
        self._quirks |= learnt
        return bool(learnt) or super().adapt(complaint, prompt, sent)

    def request(self, prompt: Prompt, model: ModelInfo) -> Json:
        messages: list[Json] = [{"role": "system", "content": prompt.system}] if prompt.system else []
        for message in with_images_from_user(self.narrow.messages(prompt)):
            after_tool = isinstance(message, UserMessage) and messages and messages[-1]["role"] == "tool"
            if after_tool and "no_user_after_tool" in self._quirks:
                messages.append(self._message(AssistantMessage("Noted.")))
            messages.append(self._message(message))
        if self.provider == "openrouter" and CACHES_BY_MARK.match(model.name):
            for marked in (messages[0], messages[-1]):
                if isinstance(marked["content"], str):
                    marked["content"] = [{"type": "text", "text": marked["content"]}]
                marked["content"][-1]["cache_control"] = EPHEMERAL
        body: Json = {"model": model.name, "messages": messages, "stream": True}
        if "no_usage" not in self._quirks:
            body["stream_options"] = {"include_usage": True}
        if "no_effort" in self._quirks:
            body |= NO_EFFORT
        if prompt.tools:
            body["tools"] = function_tools(prompt)
        if prompt.reply:
            body |= self._narrow_parameters(prompt.reply, model)
        if self._affordable_tokens:
            body["max_tokens"] = min(self._affordable_tokens, body.get("max_tokens", math.inf))
        return body

    def _narrow_parameters(self, reply: ReplyFormat, model: ModelInfo) -> Json:
        # The older name goes first, because a server that doesn't know the newer one may ignore it.
        newer = self.provider == "openai" or "max_tokens" in self.narrow.refused
        parameters = {
            "max_completion_tokens" if newer else "max_tokens": self.narrow.max_tokens(reply, model),
            "temperature": 0,
            **THINKING_OFF.get(self.provider, NO_EFFORT),
        }
        if "reasoning_effort" in parameters:
            parameters["reasoning_effort"] = self.narrow.effort
        if schema := self.narrow.schema(reply):
            described = {"name": "reply", "strict": True, "schema": schema}
            parameters["response_format"] = {"type": "json_schema", "json_schema": described}
        return self.narrow.accepted(parameters)

    def _message(self, message: Message) -> Json:
        if isinstance(message, ToolMessage):
            return {"role": "tool", "tool_call_id": message.call_id, "content": message.content}
        if isinstance(message, UserMessage):
            images: list[Json] = [{"type": "image_url", "image_url": {"url": data_url(one)}} for one in message.images]
            text = [{"type": "text", "text": message.text}] if message.text.strip() else []
            return {"role": "user", "content": text + images if images else message.text}
        opaque = message.opaque or {}
        sent: Json = {"role": "assistant", "content": message.text or None, **opaque.get("message", {})}
        if "reasoning_on_all" in self._quirks:
            sent = {"reasoning_content": "", **sent, "content": message.text}
        if message.tool_calls:
            extras = opaque.get("calls") or [{}] * len(message.tool_calls)
            sent["tool_calls"] = [
                {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
                | extra
                for call, extra in zip(message.tool_calls, extras, strict=False)
            ]
            if "signature_on_all" in self._quirks:
                sent["tool_calls"][0].setdefault("extra_content", FOREIGN_SIGNATURE)
        return sent

    def is_keep_alive(self, event: Json) -> bool:
        choices = event.get("choices") or []
        return not any(has_news(one.get("delta") or one.get("message")) or one.get("finish_reason") for one in choices)

    async def read(self, events: AsyncIterator[Json], turn: Turn) -> None:
        reply = _Reply(turn)
        async for event in events:
            if usage := event.get("usage"):
                cached = count(usage, "prompt_tokens_details", "cached_tokens") or count(
                    usage, "prompt_cache_hit_tokens"
                )
                turn.usage = Usage(count(usage, "prompt_tokens"), count(usage, "completion_tokens"), cached)
                # Gemini shows its thinking only in the total.
                unlisted = count(usage, "total_tokens") > turn.usage.input_tokens + turn.usage.output_tokens
                turn.has_thought |= unlisted or count(usage, "completion_tokens_details", "reasoning_tokens") > 0
            turn.finished |= event.get("type") == "[DONE]"
            for choice in (event.get("choices") or [])[:1]:
                reason = choice.get("finish_reason")
                if choice.get("error") or reason in ("error", "insufficient_system_resource"):
                    raise Reported(choice)
                if reason == "model_context_window_exceeded":  # z.ai
                    raise Reported({"code": "context_length_exceeded"}, 400)
                if reason == "length":  # the user may have added credit since
                    self._affordable_tokens = None
                reply.add(choice.get("delta") or choice.get("message") or {})
                turn.finished |= bool(reason)
                if reason in ("length", "content_filter"):
                    turn.stop_reason = "length" if reason == "length" else "refusal"
        if turn.finished:
            reply.close()


def function_tools(prompt: Prompt) -> list[Json]:
    return [
        {"type": "function", "function": {"name": t.name, "description": t.description, "parameters": t.parameters}}
        for t in prompt.tools
    ]


@dataclass
class _Call:
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extra: Json = field(default_factory=dict)


class _Reply:
    """Joins deltas."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._calls: list[_Call] = []
        self._by_index: dict[int | None, _Call] = {}
        self._reasoning: dict[str, list[str]] = {}
        self._details: list[Json] = []
        self._extra: Json = {}

    def add(self, delta: Json) -> None:
        self._turn.think(delta.get("reasoning_content") or delta.get("reasoning"))
        for key, value in delta.items():
            if value is None or key in ("role", "content", "tool_calls", "refusal", "function_call", "annotations"):
                continue
            if key in ("reasoning_content", "reasoning"):
                self._reasoning.setdefault(key, []).append(value)
            elif key == "reasoning_details":
                for detail in value:
                    self._add_detail(detail)
            elif isinstance(value, dict | list):  # other scalars describe a chunk, not the message
                self._extra[key] = value
        content = delta.get("content") or ""
        self._turn.say(content if isinstance(content, str) else "".join(part.get("text", "") for part in content))
        if delta.get("refusal"):
            self._turn.say(delta["refusal"])
            self._turn.stop_reason = "refusal"
        for piece in delta.get("tool_calls") or []:
            self._add_call(piece)

    def close(self) -> None:
        self._turn.calls = [ToolCall(call.id, call.name, "".join(call.arguments)) for call in self._calls]
        message: Json = self._extra | {key: "".join(pieces) for key, pieces in self._reasoning.items()}
        if self._details:
            message.pop("reasoning", None)
            message["reasoning_details"] = self._details
        if message or any(call.extra for call in self._calls):
            self._turn.opaque = {"message": message, "calls": [call.extra for call in self._calls]}

    def _add_call(self, piece: Json) -> None:
        index, identity, name = piece.get("index"), piece.get("id"), dig(piece, "function", "name")
        call = self._by_index.get(index)
        # Some servers give parallel calls one index, or none: there, a new id or a second name begins a call.
        if call is None or (name and call.name and (identity != call.id if identity else _is_json(call.arguments))):
            call = self._by_index[index] = _Call()
            self._calls.append(call)
        call.id, call.name = call.id or identity or "", call.name or name or ""
        if (arguments := dig(piece, "function", "arguments")) is not None:
            call.arguments.append(arguments if isinstance(arguments, str) else json.dumps(arguments))
        call.extra |= {k: v for k, v in piece.items() if v and k not in ("index", "id", "type", "function")}

    def _add_detail(self, detail: Json) -> None:
        last: Any = self._details[-1] if self._details else {}
        key = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(detail.get("type", ""))
        if key and all(last.get(same) == detail.get(same) for same in ("type", "index")) and not last.get("signature"):
            joined = (last.get(key) or "") + (detail.get(key) or "")
            last |= {name: value for name, value in detail.items() if value} | {key: joined}
        else:
            self._details.append(dict(detail))


def _is_json(pieces: list[str]) -> bool:
    try:
        json.loads("".join(pieces))
    except ValueError:
        return False
    return True
