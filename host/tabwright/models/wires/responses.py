"""OpenAI Responses, with nothing stored at the provider."""

import re
from collections.abc import AsyncIterator

from tabwright.events import Usage
from tabwright.models.base import ModelInfo, Prompt, ReplyFormat
from tabwright.models.endpoint import Json
from tabwright.models.failures import Reported
from tabwright.models.history import fingerprint
from tabwright.models.turn import Turn
from tabwright.models.wires.shapes import ResponsesEvent
from tabwright.models.wires.wire import Wire, count, data_url, dig
from tabwright.store.messages import Image, Message, ToolCall, ToolMessage, UserMessage

MIN_OUTPUT_TOKENS = 16  # OpenAI refuses a lower cap
# Some models don't reason at all unless they are told to.
EFFORT_WITH_TOOLS = "medium"
REFUSES_EFFORT = re.compile(r"effort|(parameter|field|argument)\W.{0,20}\breasoning\b", re.I)


class Responses(Wire):
    path = "responses"
    event_shape = ResponsesEvent
    opaque_is_whole_turn = True
    _takes_effort = True

    def adapt(self, complaint: str, prompt: Prompt, sent: Json) -> bool:
        if not prompt.reply and "reasoning" in sent and REFUSES_EFFORT.search(complaint):
            self._takes_effort = False
            return True
        return super().adapt(complaint, prompt, sent)

    def request(self, prompt: Prompt, model: ModelInfo) -> Json:
        items = [item for message in self.narrow.messages(prompt) for item in _items(message)]
        body: Json = {"model": model.name, "input": items, "stream": True, "store": False}
        if prompt.system:
            body["instructions"] = prompt.system
        if prompt.tools:
            # Strict schemas, the default here, would make every optional argument required.
            body["tools"] = [
                {
                    "type": "function",
                    "name": t.name,
                    "description": t.description,
                    "parameters": t.parameters,
                    "strict": False,
                }
                for t in prompt.tools
            ]
        if self.provider == "openai":
            body["prompt_cache_key"] = fingerprint([prompt.system, prompt.tools])[:32]
            if prompt.tools and not prompt.reply and self._takes_effort:
                body["reasoning"] = {"effort": EFFORT_WITH_TOOLS}
        if prompt.reply:
            body |= self._narrow_parameters(prompt.reply, model)
        return body

    def _narrow_parameters(self, reply: ReplyFormat, model: ModelInfo) -> Json:
        parameters: Json = {
            "max_output_tokens": max(self.narrow.max_tokens(reply, model), MIN_OUTPUT_TOKENS),
            "temperature": 0,
            "reasoning": {"effort": self.narrow.effort},
        }
        if schema := self.narrow.schema(reply):
            parameters["text"] = {"format": {"type": "json_schema", "name": "reply", "strict": True, "schema": schema}}
        return self.narrow.accepted(parameters)

    def is_keep_alive(self, event: Json) -> bool:
        return not (event.get("delta") or event.get("item") or dig(event, "response", "output"))

    async def read(self, events: AsyncIterator[Json], turn: Turn) -> None:
        items: list[Json] = []
        async for event in events:
            match event.get("type"):
                case "response.output_text.delta":
                    turn.say(event["delta"])
                case "response.refusal.delta":
                    turn.say(event["delta"])
                    turn.stop_reason = "refusal"
                case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                    turn.think(event["delta"])
                case "response.output_item.added" if dig(event, "item", "type") == "message" and turn.has_content:
                    turn.say("\n\n")
                case "response.output_item.done":
                    items.append(event["item"])
                case "response.failed":
                    raise Reported(event["response"])
                case "response.completed" | "response.incomplete":
                    _finish(turn, event["response"], items or event["response"].get("output") or [])


def _finish(turn: Turn, response: Json, items: list[Json]) -> None:
    usage = response.get("usage")
    cached = count(usage, "input_tokens_details", "cached_tokens")
    turn.usage = Usage(count(usage, "input_tokens"), count(usage, "output_tokens"), cached)
    turn.has_thought |= count(usage, "output_tokens_details", "reasoning_tokens") > 0
    if response.get("status") == "incomplete":
        turn.stop_reason = "refusal" if dig(response, "incomplete_details", "reason") == "content_filter" else "length"
    if not turn.has_content:
        for item in items:
            for part in item.get("content") or [] if item["type"] == "message" else []:
                turn.say(part.get("text"))
    calls = [item for item in items if item["type"] == "function_call"]
    turn.calls = [ToolCall(call.get("call_id") or "", call["name"], call.get("arguments") or "") for call in calls]
    # The items of an unfinished turn may lack what must follow them, and are refused when they come back.
    turn.opaque = items if items and turn.stop_reason == "end" else None
    turn.finished = True


def _items(message: Message) -> list[Json]:
    if isinstance(message, UserMessage):
        return [{"type": "message", "role": "user", "content": _parts(message.text, message.images)}]
    if isinstance(message, ToolMessage):
        output = _parts(message.content, message.images) if message.images else message.content
        return [{"type": "function_call_output", "call_id": message.call_id, "output": output}]
    calls: list[Json] = [
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
        for call in message.tool_calls
    ]
    if message.opaque:
        return [item | calls.pop(0) if item["type"] == "function_call" else item for item in message.opaque]
    return [{"type": "message", "role": "assistant", "content": message.text}, *calls] if message.text else calls


def _parts(text: str, images: list[Image]) -> list[Json]:
    pictures: list[Json] = [{"type": "input_image", "image_url": data_url(one), "detail": "auto"} for one in images]
    return [{"type": "input_text", "text": text}, *pictures] if text.strip() else pictures
