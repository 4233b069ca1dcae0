"""An endpoint on loopback whose model is a player at a command line, who sees the requests and nothing else."""

import itertools
import json
import queue
import threading
import time
from concurrent.futures import Future

from tests.bench.jobs.meter import Model, compact
from tests.bench.jobs.reader import Reader
from tests.support.site import Response, Site, json_response

LISTED = {"id": "relay", "context_length": 200_000, "input_modalities": ["text", "image"]}
# A player's own shell may cut longer output, and end a longer wait.
PAGE_CHARS = 28_000
WAIT_SECS = 540
OVER = "=== THE RUN IS OVER. ==="
FORMAT = '{"text": "..."} or {"calls": [{"name": "...", "arguments": {...}}, ...]}'
COMMAND = """#!/bin/sh
# reply: sends standard input, and prints the next request. next: prints what is unread. again: repeats the request.
[ "$1" = reply ] || exec </dev/null
curl --silent --noproxy '*' --header Expect: --data-binary @- "{origin}/play/$1" || echo "{over}"
"""


class Relay(Site):
    """The player's command is `play` in `folder`, which also gets the requests' images."""

    def __init__(self, folder):
        super().__init__()
        self.model = Model(f"{self.origin}/v1", LISTED["id"])
        self._reader = Reader(folder / "images")
        self._waiting = queue.Queue()  # requests, each with the future of its reply; None ends the run
        self._reply = None  # the future of the request that is being shown
        self._shown = self._unread = ""
        self._call_ids = itertools.count(1)
        self._turn = threading.Lock()
        self.add("/v1/models", json_response({"data": [LISTED]}))
        self.add("/v1/chat/completions", self._complete)
        for name, action in {"reply": self._answer, "next": self._next, "again": self._again}.items():
            self.add(f"/play/{name}", lambda request, action=action: self._play(action, request))
        folder.mkdir(parents=True, exist_ok=True)
        self.command = folder / "play"
        self.command.write_text(COMMAND.format(origin=self.origin, over=OVER))
        self.command.chmod(0o755)

    def close(self):
        self._waiting.put(None)
        time.sleep(0.2)  # for a waiting player to be told
        super().close()

    def _complete(self, request):
        self._waiting.put((request.json(), reply := Future()))
        message = reply.result()
        reason = "tool_calls" if "tool_calls" in message else "stop"
        return json_response({"choices": [{"index": 0, "message": message, "finish_reason": reason}]})

    def _play(self, action, request):
        with self._turn:
            return Response(action(request.body) + "\n", "text/plain; charset=utf-8")

    def _answer(self, body):
        if not self._reply or self._unread:
            return f"NOT SENT: you have not read the whole request. Run `{self.command} next`."
        try:
            message = self._message(json.loads(body))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            return f"NOT SENT: {error!r}. A reply is {FORMAT}"
        self._reply.set_result(message)
        self._reply, self._shown = None, ""
        return self._next()

    def _message(self, reply):
        if reply.keys() - {"text", "calls"} or not any(reply.values()) or not isinstance(reply.get("text", ""), str):
            raise ValueError("It needs text or calls, and nothing else")
        calls = [
            {
                "id": f"call_{next(self._call_ids)}",
                "type": "function",
                "function": {"name": call["name"], "arguments": compact(call.get("arguments", {}))},
            }
            for call in reply.get("calls", [])
        ]
        return {"role": "assistant", "content": reply.get("text")} | ({"tool_calls": calls} if calls else {})

    def _again(self, body):
        self._unread = self._shown
        return self._next()

    def _next(self, body=None):
        if not self._reply:
            try:
                waiting = self._waiting.get(timeout=WAIT_SECS)
            except queue.Empty:
                return f"=== No request yet. Run `{self.command} next`. ==="
            if waiting is None:
                self._waiting.put(None)
                return OVER
            request, self._reply = waiting
            self._shown = self._unread = self._reader.news(request)
        page, self._unread = self._unread[:PAGE_CHARS], self._unread[PAGE_CHARS:]
        if self._unread:
            return f"{page}\n=== {len(self._unread):,} more characters. Run `{self.command} next`. ==="
        return f"{page}\n=== Your reply? ==="
