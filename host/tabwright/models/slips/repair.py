"""Puts a finished turn right where its meaning is clear, and otherwise says what to tell the model and the user."""

import re
from dataclasses import dataclass

from tabwright.errors import ErrorCode, TabwrightError
from tabwright.events import Notice
from tabwright.models.base import Prompt
from tabwright.models.slips.text_calls import text_calls
from tabwright.models.slips.thinking import split_at_lone_close
from tabwright.models.turn import Turn
from tabwright.phrases import Phrase, phrase
from tabwright.store.messages import AssistantMessage, Message, UserMessage

FENCED_OBJECT = re.compile(r"```(?:json)?\s*+(\{.*\})\s*+```", re.S)
MAX_NAME_CHARS = 64


@dataclass(frozen=True)
class Slip:
    code: ErrorCode
    trouble: Phrase  # for the user, after the model's name
    note: str | None = None  # for the model; without one, asking again would not help
    reply: str = ""  # what the note is about

    def messages(self) -> list[Message]:
        """What follows the prompt when it is asked again. The conversation keeps none of it."""
        return [AssistantMessage(self.reply), UserMessage(f"[Tabwright: {self.note}]", from_host=True)]

    def error(self, model: str) -> TabwrightError:
        return TabwrightError(self.code, phrase("model_slipped", model=model, trouble=self.trouble))


def separate_thinking(turn: Turn) -> None:
    if turn.stop_reason != "refusal" and (parts := split_at_lone_close("".join(turn.text))):
        turn.rewrite(parts[1], more_thinking=parts[0])


def repair(turn: Turn, prompt: Prompt, asked_again: bool) -> Slip | None:
    """Gives the slip that could not be put right, if any."""
    text = "".join(turn.text)
    if turn.rejection is not None:
        note = f"your reply did not fit its schema, so nothing was run. Send it again, corrected. {turn.rejection}"
        return Slip("model_broken_call", phrase("slip_rejected"), note.strip())
    if turn.stop_reason == "refusal" or turn.calls:
        return None
    if not text.strip():
        return _without_answer(turn)
    if turn.looped:
        turn.emit(Notice.of(phrase("reply_cut_for_repeating")))
    if turn.stop_reason == "length":
        return None
    if prompt.reply and prompt.reply.schema:
        if fenced := FENCED_OBJECT.fullmatch(text.strip()):
            turn.rewrite(fenced[1])
        return None
    return _repair_calls(turn, text, prompt, asked_again)


def _without_answer(turn: Turn) -> Slip | None:
    if turn.looped:
        return Slip("model_looping", phrase("slip_looping"))
    if turn.stop_reason == "length":
        cut = Slip("model_thinking_cut", phrase("slip_thinking_cut"))
        return cut if turn.has_thought else None
    if turn.is_thinking:
        note = "your reply never closed its thinking, so it held no answer. Reply again, without thinking first."
        return Slip("model_thinking_unclosed", phrase("slip_thinking_unclosed"), note)
    note = "your reply was empty. Go on with the request, or give your answer if it is done."
    return Slip("model_empty", phrase("slip_empty"), note)


def _repair_calls(turn: Turn, text: str, prompt: Prompt, asked_again: bool) -> Slip | None:
    if not (written := text_calls(text, prompt)):
        return None
    match written.verdict:
        case "meant":
            turn.calls = written.calls
            turn.rewrite(written.words)
            return None
        case "broken":
            note = "your tool call could not be read, and was not run. Make it again, with valid JSON arguments."
            return Slip("model_broken_call", phrase("slip_broken_call"), note, text)
        case "unknown_tool":
            name, tools = written.calls[0].name[:MAX_NAME_CHARS], ", ".join(tool.name for tool in prompt.tools)
            note = f"you called a tool that does not exist, so nothing was run. The tools are: {tools}."
            return Slip("model_unknown_tool", phrase("slip_unknown_tool", name=repr(name)), note, text)
        case "doubtful" if asked_again:
            turn.emit(Notice.of(phrase("call_shown_as_text")))
            return None
        case "doubtful":
            note = (
                "your reply shows a tool call as text, and it was not run. If it is an example or a quotation, give "
                "the same reply again. If you meant to call one of your tools, send only the call."
            )
            return Slip("model_broken_call", phrase("slip_call_as_text"), note, text)
