"""What every guided step is made of: a narrow question to the model, a tool call, or words for the user."""

import secrets
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace

from tabwright.agent.agent import Agent
from tabwright.agent.guided.reply import Reply
from tabwright.agent.markdown import literal
from tabwright.errors import TabwrightError
from tabwright.events import Done, Ending, Event, Notice, Question, Status, Text, Usage
from tabwright.models.base import Model, ModelInfo, Prompt, ReplyFormat
from tabwright.phrases import Phrase, phrase
from tabwright.store.messages import AssistantMessage, Message, ToolCall, UserMessage
from tabwright.tools.plan import Plan
from tabwright.tools.result import ToolResult

Schema = dict[str, Any]
TEXT: Schema = {"type": "string"}


class Steered(Exception):
    """The user wrote again, so the request is no longer what it was."""


class OutOfSteps(Exception):
    def __init__(self, reason: Ending) -> None:
        self.reason: Ending = reason


@dataclass(frozen=True)
class Primer:
    """The constant start of one kind of question, which a local model reads only once."""

    system: str
    examples: Sequence[tuple[str, object]] = ()  # a reply is text, or else a JSON value

    def prompt(self, messages: Sequence[Message] = (), reply: ReplyFormat | None = None) -> Prompt:
        shown: list[Message] = []
        for question, answer in self.examples:
            shown += [UserMessage(question), AssistantMessage(answer if isinstance(answer, str) else as_json(answer))]
        return Prompt(self.system, [*shown, *messages], reply=reply or ReplyFormat(1), examples=len(shown))

    def following(self, instructions: str) -> "Primer":
        return Primer(f"{self.system}\n\n{instructions}".strip(), self.examples)


class Session:
    def __init__(self, agent: Agent, model: Model, info: ModelInfo) -> None:
        self.agent, self.model, self.info = agent, model, info
        self.emit = agent.caller.emit
        self.language = "en"  # of what the host says
        self._steps_left = agent.services.config.settings.agent.max_steps

    async def choose(self, primer: Primer, messages: Sequence[Message], schema: Schema, max_tokens: int) -> Reply:
        """The model's reply, which fits `schema` also where its server didn't see to that."""

        def quietly(event: Event) -> None:
            if isinstance(event, Status | Notice | Usage):
                self.emit(event)

        self._take_step()
        prompt = primer.prompt(messages, ReplyFormat(max_tokens, schema))
        for _ in range(2):
            completion = await self.model.complete(prompt, quietly)
            self.emit(completion.usage)
            if (reply := _fitting(completion.message.text, schema)) is not None:
                return Reply(reply, completion.tokens)
            if completion.stop_reason != "end":
                break
            again = UserMessage(f"Reply with nothing but JSON that fits this schema: {as_json(schema)}")
            prompt = replace(prompt, messages=[*prompt.messages, AssistantMessage(completion.message.text), again])
        raise TabwrightError(
            "model_format",
            phrase("model_reply_misformed", model=self.info.name),
        )

    async def speak(self, primer: Primer, messages: Sequence[Message], max_tokens: int) -> Done:
        """Ends the run with a reply that the user sees as it is written."""
        self._take_step()
        completion = await self.agent.stream(self.model, primer.prompt(messages, ReplyFormat(max_tokens)), self.emit)
        self.emit(completion.usage)
        return self.end(completion.message.text, "length" if completion.stop_reason == "length" else "finished")

    async def ask(self, question: Phrase, options: Sequence[str] = ()) -> str | None:
        """None where nobody can be asked."""
        if (ask := self.agent.caller.ask) is None:
            return None
        return await ask(Question(uuid.uuid4().hex, self.words(question), list(options), phrase=question), None)

    async def plan(self, tool: str, **arguments: object) -> Plan:
        return await self.agent.toolbox.plan(tool, arguments, self.agent.caller, self.agent.guard.for_call())

    async def call(self, tool: str, **arguments: object) -> ToolResult:
        return (await self.call_together([(tool, arguments)]))[0]

    async def call_together(self, calls: Sequence[tuple[str, dict[str, object]]]) -> list[ToolResult]:
        """Each goes the way of a model's own call: the same events, history and permission check."""
        await self.agent.hold_if_paused()
        self._notice_steering()
        made = [ToolCall(secrets.token_hex(5)[:9], tool, as_json(arguments)) for tool, arguments in calls]
        self.agent.transcript.add(AssistantMessage(tool_calls=made))
        return await self.agent.run_calls(made)

    def words(self, said: Phrase) -> str:
        return said.in_language(self.language)

    def say(self, *blocks: Phrase | str, reason: Ending = "finished") -> Done:
        """Ends the run with the host's own words. A plain string is Markdown already."""
        parts = (block if isinstance(block, str) else self.words(block.with_texts(literal)) for block in blocks)
        text = "\n\n".join(filter(None, parts))
        self.emit(Text(text))
        return self.end(text, reason)

    def give_up(self, *blocks: Phrase | str) -> Done:
        return self.say(*blocks, reason="unfinished")

    def end(self, shown: str, reason: Ending = "finished") -> Done:
        self.agent.transcript.add(AssistantMessage(shown))
        return Done(shown, reason)

    def _take_step(self) -> None:
        self._notice_steering()
        if self.agent.over_budget():
            raise OutOfSteps("budget")
        if not self._steps_left:
            raise OutOfSteps("step_limit")
        self._steps_left -= 1
        self.agent.save()

    def _notice_steering(self) -> None:
        if self.agent.transcript.queue:
            raise Steered


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def record(properties: dict[str, Schema]) -> Schema:
    """An object with exactly these keys, in this order."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def one_of(options: Iterable[str]) -> Schema:
    return {"enum": list(dict.fromkeys(options))}


def some_of(options: Iterable[str]) -> Schema:
    items = one_of(options)
    return {"type": "array", "items": items, "maxItems": len(items["enum"])}


def shorten(text: str, max_chars: int) -> str:
    return text if len(text) <= max_chars else f"{text[: max_chars - 1].rstrip()}…"


def _fitting(text: str, schema: Schema) -> Any:
    import jsonschema

    try:
        reply = msgspec.json.decode(text[text.find("{") : text.rfind("}") + 1])
    except msgspec.DecodeError:
        return None
    return reply if jsonschema.Draft202012Validator(schema).is_valid(reply) else None
