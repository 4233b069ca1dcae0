"""A run's events as they come, one line each."""

import json
import time

import msgspec

from tabwright import events

RESULT_CHARS = 600


def cut(text, limit):
    text = text.replace("\n", "\\n")
    return text if len(text) <= limit else text[:limit] + "…"


def as_json(value):
    return json.dumps(msgspec.to_builtins(value), ensure_ascii=False)


def describe(event):
    match event:
        case events.UserSaid():
            return f"user: {event.text}"
        case events.ToolCalled():
            return f"call {event.name} {as_json(event.arguments)}"
        case events.ToolFinished():
            return f"  -> {cut(as_json(event.result), RESULT_CHARS)}"
        case events.Usage():
            new = event.input_tokens - event.cached_tokens
            return f"usage: {new} new, {event.cached_tokens} cached, {event.output_tokens} written"
        case _:
            return cut(as_json(event), RESULT_CHARS)


class Trace:
    def __init__(self, began):
        self._began = began
        self._streamed = {"text": "", "thinking": ""}

    def show(self, event):
        if isinstance(event, events.Text | events.Thinking):
            self._streamed["text" if isinstance(event, events.Text) else "thinking"] += event.delta
        elif not isinstance(event, events.Status | events.ToolOutput):
            self._show_streamed()
            self._print(describe(event))

    def _show_streamed(self):
        for kind, text in self._streamed.items():
            if text:
                self._print(f"{kind}: {cut(text, RESULT_CHARS)}")
                self._streamed[kind] = ""

    def _print(self, line):
        print(f"  {time.monotonic() - self._began:5.1f}  {line}", flush=True)
