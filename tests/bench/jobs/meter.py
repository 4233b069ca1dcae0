"""The endpoint that a contender talks to. It passes each request on to the model, and counts both contenders alike."""

import base64
import functools
import io
import json
from dataclasses import dataclass

import httpx
from PIL import Image

from tests.bench.measuring import tokens
from tests.support.site import Response, Site, json_response

PIXELS_PER_TOKEN = 750
count = functools.lru_cache(4096)(tokens)


@dataclass(frozen=True)
class Model:
    base_url: str
    name: str
    key: str | None = None


@dataclass
class Step:
    request: dict
    reply: dict
    input_tokens: int
    cached_tokens: int  # those of its longest start that an earlier request of this job began with too
    usage: dict | None  # as the endpoint reported it


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def parts_of(message):
    content = message.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def image_of(part):
    return base64.b64decode(part["image_url"]["url"].partition(",")[2])


def tokens_in(message):
    total = sum(
        count(call["function"]["name"] + call["function"]["arguments"]) for call in message.get("tool_calls") or []
    )
    for part in parts_of(message):
        if part["type"] == "text":
            total += count(part["text"])
        else:
            width, height = Image.open(io.BytesIO(image_of(part))).size
            total += width * height // PIXELS_PER_TOKEN
    return total


def shared_start(first, second):
    """How many items two lists begin with in common."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(first), len(second)))


class Meter(Site):
    def __init__(self, model):
        super().__init__()
        self.model, self.base_url = model, f"{self.origin}/v1"
        self.steps = []
        self.failure = None  # of the latest request
        self.add("/v1/models", self._models)
        self.add("/v1/chat/completions", self._complete)

    def _ask(self, method, path, body=None):
        headers = {"Authorization": f"Bearer {self.model.key}"} if self.model.key else {}
        return httpx.request(method, f"{self.model.base_url}/{path}", json=body, headers=headers, timeout=None)

    def _models(self, request):
        response = self._ask("GET", "models")
        return Response(response.content, "application/json", response.status_code)

    def _complete(self, request):
        body = request.json()
        wants_stream = body.pop("stream", False)
        body.pop("stream_options", None)
        self.failure = "The endpoint didn't answer."
        response = self._ask("POST", "chat/completions", body)
        if response.is_error:
            self.failure = response.text
            return Response(response.content, "application/json", response.status_code)
        self.failure, completion = None, response.json()
        step = self._record(body, completion)
        completion.setdefault("usage", {"prompt_tokens": step.input_tokens, "completion_tokens": tokens_in(step.reply)})
        if not wants_stream:
            return json_response(completion)
        calls = [call | {"index": index} for index, call in enumerate(step.reply.get("tool_calls") or [])]
        reason = completion["choices"][0]["finish_reason"]
        choice = {"index": 0, "delta": step.reply | {"tool_calls": calls}, "finish_reason": reason}
        event = {"choices": [choice], "usage": completion["usage"]}
        return Response(f"data: {json.dumps(event)}\n\ndata: [DONE]\n\n", "text/event-stream")

    def _record(self, body, completion):
        blocks = _blocks(body)
        sizes = list(map(tokens_in, blocks))
        cached = max((shared_start(blocks, _blocks(step.request)) for step in self.steps), default=0)
        step = Step(body, completion["choices"][0]["message"], sum(sizes), sum(sizes[:cached]), completion.get("usage"))
        self.steps.append(step)
        return step


def _blocks(request):
    """In the order in which a provider caches them."""
    return [{"content": compact(request["tools"]) if request.get("tools") else ""}, *request["messages"]]
