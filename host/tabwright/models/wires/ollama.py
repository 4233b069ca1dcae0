"""Ollama's own API: unlike its compatible layer, it lets us size the context and forbid silent truncation."""

import json
from collections.abc import AsyncIterator

from tabwright.bridge.protocol.models import ListedModel
from tabwright.errors import TabwrightError
from tabwright.events import Usage
from tabwright.models.base import ModelInfo, Prompt
from tabwright.models.endpoint import Endpoint, Json
from tabwright.models.history import with_images_from_user
from tabwright.models.turn import Turn
from tabwright.models.wires.chat import function_tools
from tabwright.models.wires.schemas import simplified
from tabwright.models.wires.shapes import OllamaEvent
from tabwright.models.wires.wire import NO_CHAT, Wire, count, dig, entries, has_news
from tabwright.store.messages import Message, ToolCall, ToolMessage, UserMessage


class Ollama(Wire):
    path = "api/chat"
    event_shape = OllamaEvent

    async def models(self, endpoint: Endpoint) -> list[ListedModel]:
        return [
            ListedModel(entry["name"]) for entry in entries(await endpoint.ask("api/tags"), "models", "name", endpoint)
        ]

    async def default_model(self, endpoint: Endpoint) -> str | None:
        """The first that calls tools, or else the first that chats. One in Ollama's cloud only where none is local."""
        listed = entries(await endpoint.ask("api/tags"), "models", "name", endpoint)
        for group in ([one for one in listed if not one.get("remote_host")], listed):
            chatting = []
            for entry in group:
                capabilities = entry.get("capabilities") or await _capabilities(endpoint, entry["name"])
                if "tools" in capabilities:
                    return str(entry["name"])
                if "completion" in capabilities or not (capabilities or NO_CHAT.search(entry["name"])):
                    chatting.append(str(entry["name"]))
            if chatting:
                return chatting[0]
        return None

    async def describe(self, endpoint: Endpoint, name: str) -> ListedModel:
        shown = await endpoint.ask("api/show", {"model": name})
        window = count(shown, "model_info", f"{dig(shown, 'model_info', 'general.architecture')}.context_length")
        return ListedModel(name, window or None, "vision" in (dig(shown, "capabilities") or []))

    def request(self, prompt: Prompt, model: ModelInfo) -> Json:
        system = [{"role": "system", "content": prompt.system}] if prompt.system else []
        body: Json = {
            "model": model.name,
            "messages": [*system, *map(_message, with_images_from_user(self.narrow.messages(prompt)))],
            "stream": True,
            "options": {"num_ctx": model.context_tokens},
            "truncate": False,
            "shift": False,
        }
        if prompt.tools:
            body["tools"] = function_tools(prompt)
            for tool in body["tools"]:
                tool["function"]["parameters"] = simplified(tool["function"]["parameters"])
        if prompt.reply:
            body["options"] |= {"num_predict": self.narrow.max_tokens(prompt.reply, model), "temperature": 0}
            body |= self.narrow.accepted({"think": False})
            if schema := self.narrow.schema(prompt.reply):
                body["format"] = schema
        return body

    def is_keep_alive(self, event: Json) -> bool:
        return not (event.get("done") or has_news(event.get("message")))

    async def read(self, events: AsyncIterator[Json], turn: Turn) -> None:
        thinking: list[str] = []
        async for event in events:
            message = event.get("message") or {}
            if thought := message.get("thinking"):
                thinking.append(thought)
                turn.think(thought)
            turn.say(message.get("content"))
            for call in message.get("tool_calls") or []:
                arguments = json.dumps(call["function"].get("arguments") or {}, ensure_ascii=False)
                turn.calls.append(ToolCall(call.get("id") or "", call["function"]["name"], arguments))
            if event.get("done"):
                turn.finished = True
                turn.usage = Usage(count(event, "prompt_eval_count"), count(event, "eval_count"))
                turn.stop_reason = "length" if event.get("done_reason") == "length" else "end"
        turn.opaque = {"thinking": "".join(thinking)} if thinking else None


async def _capabilities(endpoint: Endpoint, name: str) -> list[str]:
    """Empty where an older Ollama, or a damaged model, doesn't tell."""
    try:
        return list(dig(await endpoint.ask("api/show", {"model": name}), "capabilities") or [])
    except TabwrightError as error:
        if error.code == "model_stalled":
            raise
        return []


def _message(message: Message) -> Json:
    if isinstance(message, UserMessage):
        images = {"images": [image.base64 for image in message.images]} if message.images else {}
        return {"role": "user", "content": message.text, **images}
    if isinstance(message, ToolMessage):
        return {"role": "tool", "tool_name": message.name, "tool_call_id": message.call_id, "content": message.content}
    calls = [
        {"id": call.id, "function": {"name": call.name, "arguments": json.loads(call.arguments)}}
        for call in message.tool_calls
    ]
    return {"role": "assistant", "content": message.text, **(message.opaque or {})} | (
        {"tool_calls": calls} if calls else {}
    )
