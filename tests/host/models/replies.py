"""A server that streams the same scripted reply in any of the four protocols."""

import json
from dataclasses import dataclass

from tabwright.events import Retracted, Text
from tabwright.store.settings import ModelChoice
from tests.support.site import Response, json_response

APIS = {
    "chat": ("openai-compatible", "/chat/completions"),
    "responses": ("openai", "/responses"),
    "messages": ("anthropic", "/messages"),
    "ollama": ("ollama", "/api/chat"),
}


@dataclass
class Reply:
    deltas: list[str]
    thinking: str
    cut: bool


def reply(*deltas, thinking="", cut=False):
    return Reply(list(deltas), thinking, cut)


def refusal(message, status=400):
    return json_response({"error": {"message": message}}, status)


def shown(events, kind=Text):
    """What a panel holds after these events."""
    deltas = []
    for event in events:
        if isinstance(event, Retracted):
            deltas.clear()
        elif isinstance(event, kind):
            deltas.append(event.delta)
    return "".join(deltas)


class Server:
    def __init__(self, app, site, monkeypatch):
        self._app, self._site, self._monkeypatch = app, site, monkeypatch
        self.bodies, self.events = [], []
        self.emit = self.events.append

    def shown(self, kind=Text):
        return shown(self.events, kind)

    def model(self, api, *answers):
        """The last answer is repeated. One may be a function of the request's body."""
        (provider, path), queue = APIS[api], list(answers)

        def answer(request):
            self.bodies.append(body := request.json())
            one = queue.pop(0) if len(queue) > 1 else queue[0]
            one = one(body) if callable(one) else one
            if isinstance(one, Response):
                return one
            lines = map(json.dumps, STREAMS[api](one))
            if api == "ollama":
                return Response("".join(f"{line}\n" for line in lines), "application/x-ndjson")
            return Response("".join(f"data: {line}\n\n" for line in lines), "text/event-stream")

        self._site.add(path, answer)
        self._monkeypatch.setenv(f"TABWRIGHT_SECRET_MODEL_{provider.upper().replace('-', '_')}", "the-key")
        return self._app.services.models.remote(ModelChoice(provider, "m", self._site.origin))


def _chat(one):
    yield {"choices": [{"delta": {"reasoning_content": one.thinking or None}}]}
    yield from ({"choices": [{"delta": {"content": delta}}]} for delta in one.deltas)
    yield {"choices": [{"delta": {}, "finish_reason": "length" if one.cut else "stop"}]}
    yield {"choices": [], "usage": {"prompt_tokens": 30, "completion_tokens": 5}}


def _responses(one):
    yield {"type": "response.reasoning_text.delta", "delta": one.thinking}
    yield from ({"type": "response.output_text.delta", "delta": delta} for delta in one.deltas)
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "".join(one.deltas)}]}
    status, usage = "incomplete" if one.cut else "completed", {"input_tokens": 30, "output_tokens": 5}
    yield {"type": f"response.{status}", "response": {"status": status, "output": [item], "usage": usage}}


def _messages(one):
    yield {"type": "message_start", "message": {"usage": {"input_tokens": 30}}}
    if one.thinking:
        yield {"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "signature": "S"}}
        yield {"type": "content_block_delta", "index": 0, "delta": {"type": "thinking_delta", "thinking": one.thinking}}
    yield {"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": ""}}
    for delta in one.deltas:
        yield {"type": "content_block_delta", "index": 1, "delta": {"type": "text_delta", "text": delta}}
    reason = "max_tokens" if one.cut else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 5}}
    yield {"type": "message_stop"}


def _ollama(one):
    yield {"message": {"thinking": one.thinking}}
    yield from ({"message": {"content": delta}} for delta in one.deltas)
    yield {"done": True, "done_reason": "length" if one.cut else "stop", "prompt_eval_count": 30, "eval_count": 5}


STREAMS = {"chat": _chat, "responses": _responses, "messages": _messages, "ollama": _ollama}
