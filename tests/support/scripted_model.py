"""A Chat Completions server whose replies are scripted."""

import itertools
import json
import re
from collections import deque

from tests.support.site import Response, Site, json_response

_call_ids = itertools.count(1)


def call(name, /, **arguments):
    return {"name": name, "arguments": json.dumps(arguments)}


def offered(request):
    """The names of the tools that a request offers, also through `use_tool`."""
    tools = {tool["function"]["name"]: tool["function"]["description"] for tool in request.get("tools", [])}
    return set(re.findall(r"^(\w+)\(", tools.pop("use_tool", ""), re.MULTILINE)) | tools.keys()


def results(request):
    """The tool results that end a request's messages, parsed."""
    last = itertools.takewhile(lambda message: message["role"] == "tool", reversed(request["messages"]))
    return [json.loads(message["content"]) for message in last][::-1]


class ScriptedModel(Site):
    """A reply is text, a `call`, a list or generator of those, a Response, or a function from the request to any."""

    def __init__(self):
        super().__init__()
        self.prompts = []
        self.replies = deque()
        self.otherwise = json_response({"error": {"message": "The script has no reply left."}}, 400)
        self.base_url = f"{self.origin}/v1"
        self.add("/v1/models", json_response({"data": [{"id": "scripted"}]}))
        self.add("/v1/chat/completions", self._complete)

    @property
    def settings(self):
        return {"model.provider": "openai-compatible", "model.name": "scripted", "model.base_url": self.base_url}

    def will(self, *replies):
        self.replies.extend(replies)

    def _complete(self, request):
        self.prompts.append(prompt := request.json())
        reply = self.replies.popleft() if self.replies else self.otherwise
        reply = reply(prompt) if callable(reply) else reply
        if isinstance(reply, Response):
            return reply
        parts = [reply] if isinstance(reply, str | dict) else reply
        return Response(_stream(parts, len(request.body) // 4), "text/event-stream")


def _stream(parts, prompt_tokens):
    def event(choices, **rest):
        return f"data: {json.dumps({'choices': choices, **rest})}\n\n"

    calls = 0
    for part in parts:
        delta = {"content": part}
        if isinstance(part, dict):
            identity = {"index": calls, "id": f"call_{next(_call_ids)}", "type": "function"}
            delta = {"tool_calls": [identity | {"function": part}]}
            calls += 1
        yield event([{"index": 0, "delta": delta}])
    yield event([{"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}])
    yield event([], usage={"prompt_tokens": prompt_tokens, "completion_tokens": 10})
    yield "data: [DONE]\n\n"
