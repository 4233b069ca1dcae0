"""One reply of a model, which a wire fills in as it streams."""

from dataclasses import dataclass, field
from typing import Any, Literal

from tabwright.events import Emit, Retracted, Text, Thinking, Usage
from tabwright.models.base import Token
from tabwright.models.slips.looping import LoopWatch
from tabwright.models.slips.thinking import ThinkBlock
from tabwright.store.messages import ToolCall

CHARS_PER_TOKEN = 4


class Looping(Exception):
    """Ends the reading of a stream that only repeats itself."""


@dataclass
class Turn:
    emit: Emit
    text: list[str] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)
    opaque: Any = None
    usage: Usage = field(default_factory=Usage)
    stop_reason: Literal["end", "length", "refusal"] = "end"
    finished: bool = False  # the server said so; without that, the stream was cut
    has_content: bool = False  # the server sent some text, even if that proved to be thinking
    has_thought: bool = False  # also where the server hides the thinking
    looped: bool = False
    rejection: str | None = None  # why the server itself threw the reply out
    _shown: bool = False
    _rewritten: bool = False
    _thinking: list[str] = field(default_factory=list)
    _block: ThinkBlock = field(default_factory=ThinkBlock)
    _text_watch: LoopWatch = field(default_factory=LoopWatch)
    _thinking_watch: LoopWatch = field(default_factory=LoopWatch)

    @property
    def is_thinking(self) -> bool:
        return self._block.is_open

    @property
    def is_edited(self) -> bool:
        """Whether the text differs from what the server sent."""
        return self._rewritten or self._block.found

    def say(self, delta: str | None) -> None:
        if delta:
            self.has_content = True
            self._add(*self._block.add(encodable(delta)))

    def think(self, delta: str | None) -> None:
        if delta:
            self._add(encodable(delta), "")

    def close(self) -> None:
        self._show(*self._block.close())

    def cut_loop(self) -> None:
        """Ends the turn as a length limit would, with one round of what it repeated."""
        text, thinking = "".join(self.text), "".join(self._thinking)
        self.usage = Usage(0, (len(text) + len(thinking)) // CHARS_PER_TOKEN)  # the server counts only at the end
        self.calls, self.opaque, self.stop_reason, self.finished, self.looped = [], None, "length", True, True
        self._thinking = [thinking[: self._thinking_watch.loop_start]]
        self.rewrite(text[: self._text_watch.loop_start])

    def rewrite(self, text: str, more_thinking: str = "") -> None:
        """Replaces the text, also for those who have seen it."""
        thinking = "".join(self._thinking) + more_thinking
        self.retract()
        self.text, self._thinking, self._rewritten = [], [], True
        self._show(thinking, text)

    def retract(self) -> None:
        if self._shown:
            self._shown = False
            self.emit(Retracted())

    def _add(self, thought: str, text: str) -> None:
        self._show(thought, text)
        self._thinking_watch.add(thought)
        self._text_watch.add(text)
        if self._thinking_watch.loop_start is not None or self._text_watch.loop_start is not None:
            raise Looping

    def _show(self, thought: str, text: str) -> None:
        self._shown |= bool(thought or text)
        if thought:
            self.has_thought |= not thought.isspace()
            self._thinking.append(thought)
            self.emit(Thinking(thought))
        if text:
            self.text.append(text)
            self.emit(Text(text))


def encodable(text: str) -> str:
    """JSON can hold half of a surrogate pair, which UTF-8 can't."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
