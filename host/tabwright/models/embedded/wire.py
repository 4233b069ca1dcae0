"""Chat Completions as our own server takes it, with its progress and its timings."""

import math
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass

from tabwright.events import Status
from tabwright.models.base import ModelInfo, Prompt, Token
from tabwright.models.endpoint import Json
from tabwright.models.turn import Turn
from tabwright.models.wires.chat import Chat
from tabwright.models.wires.wire import count
from tabwright.phrases import phrase

TEMPERATURE = 0.2
MIN_TOKENS_FOR_PROGRESS = 32
LIKELIEST_TOKENS = 12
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


class EmbeddedChat(Chat):
    def __init__(self, speed: Speed, max_tokens: int) -> None:
        super().__init__("local")
        self._speed, self._max_tokens = speed, max_tokens

    def request(self, prompt: Prompt, model: ModelInfo) -> Json:
        body = super().request(prompt, model)
        for message in body["messages"]:
            if isinstance(message["content"], str):
                message["content"] = MARKUP.sub("\\g<0>\u200b", message["content"])
        usual = {"max_tokens": self._max_tokens, "temperature": TEMPERATURE}
        if prompt.reply and prompt.reply.schema:
            usual |= {"logprobs": True, "top_logprobs": LIKELIEST_TOKENS}
        return usual | body | {"return_progress": True, "chat_template_kwargs": {"enable_thinking": False}}

    def is_keep_alive(self, event: Json) -> bool:
        return not event.get("prompt_progress") and super().is_keep_alive(event)

    async def read(self, events: AsyncIterator[Json], turn: Turn) -> None:
        await super().read(self._observed(events, turn), turn)

    async def _observed(self, events: AsyncIterator[Json], turn: Turn) -> AsyncIterator[Json]:
        async for event in events:
            if progress := event.get("prompt_progress"):
                cached = count(progress, "cache")
                done, total = max(count(progress, "processed") - cached, 0), count(progress, "total") - cached
                if total >= MIN_TOKENS_FOR_PROGRESS:
                    reading = Status.of(phrase("model_reading", done=done, total=total), done / total)
                    turn.emit(reading if done < total else Status.of(phrase("model_thinking")))
            if timings := event.get("timings"):
                for rate, kind in ((self._speed.reading, "prompt"), (self._speed.writing, "predicted")):
                    if (tokens := count(timings, f"{kind}_n")) > 1:
                        rate.tokens += tokens
                        rate.seconds += timings[f"{kind}_ms"] / 1000
            for choice in event.get("choices") or []:
                for token in ((choice.get("logprobs") or {}).get("content") or [])[-1:]:
                    # A token may be a part of a character. The delta has whole ones.
                    text = choice["delta"].get("content") or ""
                    odds = {other["token"]: math.exp(other["logprob"]) for other in token["top_logprobs"]}
                    odds.pop(token["token"], None)
                    turn.tokens.append(Token(text, odds | {text: math.exp(token["logprob"])}))
            yield event
