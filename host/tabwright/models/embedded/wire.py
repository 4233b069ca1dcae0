"""Chat Completions as our own server takes it, with its progress and its timings."""

import json
import re
from collections.abc import AsyncIterator, Collection
from contextlib import suppress
from dataclasses import dataclass

from tabwright.events import Retracted, Status
from tabwright.models.base import ModelInfo, Prompt
from tabwright.models.endpoint import Json
from tabwright.models.wires.chat import Chat
from tabwright.models.wires.wire import Turn, count
from tabwright.store.messages import ToolCall

TEMPERATURE = 0.2
# After a result, SmolLM3 prefers words to a call by 2.5 to 5.3 logits where a call is due, and by more where an answer
# is. This moves the line to between the two. The tag is one token in that model's vocabulary.
CALL_BIAS = [["<tool_call>", 5.0]]
MIN_TOKENS_FOR_PROGRESS = 32
# The server reads these as the structure of the conversation wherever they stand, so a page could end its own turn.
MARKUP = re.compile(
    r"<(?=[|｜]|/?(?:tool_call|tool_response|think|s|start_of_turn|end_of_turn)>)|\[(?=/?(?:INST|TOOL_\w+|SYSTEM_PROMPT)])"
)


@dataclass
class Rate:
    tokens: int = 0
    seconds: float = 0

    @property
    def per_sec(self) -> float:
        return self.tokens / self.seconds if self.seconds else 0


@dataclass(frozen=True)
class Speed:
    reading: Rate
    writing: Rate


def untagged_call(text: str, tools: Collection[str]) -> ToolCall | None:
    """A small model often writes a call without the tags by which the server would know it."""
    for start in re.finditer(r'\{\s*"name"\s*:', text):
        with suppress(ValueError, RecursionError):
            written, _ = json.JSONDecoder().raw_decode(text, start.start())
            if written["name"] in tools and isinstance(written.get("arguments"), dict):
                return ToolCall("", written["name"], json.dumps(written["arguments"], ensure_ascii=False))
    return None


class EmbeddedChat(Chat):
    def __init__(self, speed: Speed, max_tokens: int) -> None:
        super().__init__("local")
        self._speed, self._max_tokens = speed, max_tokens
        self._tools: list[str] = []

    def request(self, prompt: Prompt, model: ModelInfo) -> Json:
        body, self._tools = super().request(prompt, model), [tool.name for tool in prompt.tools]
        for message in body["messages"]:
            if isinstance(message["content"], str):
                message["content"] = MARKUP.sub("\\g<0>\u200b", message["content"])
        if "smollm3" in model.name.lower() and prompt.urges_call:
            body["logit_bias"] = CALL_BIAS
        return body | {
            "max_tokens": self._max_tokens,
            "temperature": TEMPERATURE,
            "return_progress": True,
            "chat_template_kwargs": {"enable_thinking": False},
        }

    async def read(self, events: AsyncIterator[Json], turn: Turn) -> None:
        await super().read(self._observed(events, turn), turn)
        if not turn.calls and (call := untagged_call("".join(turn.text), self._tools)):
            turn.text, turn.calls = [], [call]
            turn.emit(Retracted())

    async def _observed(self, events: AsyncIterator[Json], turn: Turn) -> AsyncIterator[Json]:
        async for event in events:
            if progress := event.get("prompt_progress"):
                cached = count(progress, "cache")
                done, total = max(count(progress, "processed") - cached, 0), count(progress, "total") - cached
                if total >= MIN_TOKENS_FOR_PROGRESS:
                    reading = Status(f"Reading: {done} of {total} tokens", done / total)
                    turn.emit(reading if done < total else Status("Thinking"))
            if timings := event.get("timings"):
                for rate, kind in ((self._speed.reading, "prompt"), (self._speed.writing, "predicted")):
                    if (tokens := count(timings, f"{kind}_n")) > 1:
                        rate.tokens += tokens
                        rate.seconds += timings[f"{kind}_ms"] / 1000
            yield event
