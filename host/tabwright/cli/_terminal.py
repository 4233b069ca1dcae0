"""A conversation in the terminal: the answer on stdout, and everything else on stderr."""

import asyncio
import os
import re
import signal
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any

import click
import msgspec

from tabwright import events
from tabwright.agent.conversation import Conversation
from tabwright.agent.permissions.wording import describe
from tabwright.agent.toolbox import declared_tools
from tabwright.agent.witness import STAMP
from tabwright.cli._approval_card import CHOICES, DETAILS_KEY, card_lines, choices_line, editable, has_details
from tabwright.threads import in_thread
from tabwright.tools.handing_over import DONE, SKIP

ARGUMENT_CHARS = 120
PAUSE = "pause"
OUTCOME_SIGNS = {"succeeded": "✓", "failed": "✗", "unknown": "?"}
# Ctrl+\, and Ctrl+Break on Windows.
PAUSE_SIGNAL = signal.Signals["SIGBREAK" if sys.platform == "win32" else "SIGQUIT"]
ENDINGS = {
    "stopped": "Stopped.",
    "step_limit": "The step limit was reached.",
    "budget": "The token budget was used up.",
    "repeating": "The model kept repeating itself.",
    "unfinished": "The job is not finished.",
    "length": "The model's answer was cut at its length limit.",
}


def printable(text: str) -> str:
    """Text from a page or a model can't move the cursor, or reorder what an approval shows."""
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e]", lambda found: ascii(found[0])[1:-1], text)


class Display:
    def __init__(self, *, receipts_on_stdout: bool = False) -> None:
        self._receipts_on_stdout = receipts_on_stdout
        self._in_text = False
        self._status = ""

    def show(self, event: events.Event, indent: str = "") -> None:
        match event:
            case events.Text() if not indent:
                self._clear_status()
                click.echo(printable(event.delta.replace("\r\n", "\n")), nl=False)
                self._in_text = not event.delta.endswith("\n")
            case events.Status():
                self._show_status(event)
            case events.SubAgentEvent():
                self.show(event.event, f"  [{event.description}] ")
            case events.ToolCalled():
                self.line(f"{indent}→ {event.name} {_brief(event)}", dim=True)
            case events.ToolFinished(is_error=True):
                self.line(f"{indent}✗ {STAMP.sub('…', str(event.phrase or event.result['error']))}", fg="yellow")
            case events.ToolFinished() if event.summary:
                self.line(f"{indent}  {event.summary}", dim=True)
            case events.Receipt():
                self._show_receipt(event)
            case events.Paused(state="pausing"):
                self.line("Pausing after this step…", dim=True)
            case events.TasksChanged():
                done = sum(task.status == "completed" for task in event.tasks)
                self.line(f"{indent}  {done} of {len(event.tasks)} tasks done", dim=True)
            case events.Retracted():
                self.line(f"{indent}(That turn broke off, and is void.)", dim=True)
            case events.Notice():
                self.line(indent + event.message, dim=True)
            case events.Citation():
                self.line(f"{indent}  > {' '.join(event.passage.split())}", dim=True)
                source = dict.fromkeys(filter(None, (event.title, event.path or event.url)))
                self.line(f"{indent}    {' '.join(', '.join(source).split())}", dim=True)
            case events.Failed():
                self.line(f"{indent}Error: {event.phrase or event.message}", fg="red")
            case events.Done() if not indent:
                self.line(f"{ENDINGS[event.reason]} Say 'continue' to go on." if event.reason in ENDINGS else "")

    def line(self, text: str, **style: Any) -> None:
        self._clear_status()
        if self._in_text:
            click.echo()
            self._in_text = False
        if text:
            click.secho(printable(text), err=True, **style)

    def _show_receipt(self, receipt: events.Receipt) -> None:
        self.line("")
        for line in receipt_lines(receipt):
            click.echo(printable(line), err=not self._receipts_on_stdout)

    def _show_status(self, status: events.Status) -> None:
        if sys.stderr.isatty():
            self.line("")
            self._status = printable(status.message) + ("" if status.fraction is None else f" {status.fraction:.0%}")
            click.secho(self._status[: os.get_terminal_size(2).columns - 1], err=True, nl=False, dim=True)

    def _clear_status(self) -> None:
        if self._status:
            click.echo("\r\x1b[K", err=True, nl=False)
            self._status = ""


def receipt_lines(receipt: events.Receipt) -> Iterator[str]:
    yield "What Undo did:" if receipt.undoes else "What changed:"
    for item in receipt.items:
        yield f"  {OUTCOME_SIGNS[item.outcome]} {item.subject}: {item.summary}".replace("\n", " ")
        for field in item.fields:
            yield f"      {field.label}: {field.before or '–'} → {field.after or '–'}".replace("\n", " ")
    if any(item.can_undo for item in receipt.items):
        yield "To put it back, run: tabwright undo"


class Keyboard:
    """One reader of stdin, so that a question which timed out doesn't swallow the next line."""

    def __init__(self, display: Display) -> None:
        self._display = display
        self._stdin = os.fdopen(os.dup(0), encoding="utf-8-sig", errors="replace")
        self._reading: asyncio.Future[str] | None = None

    async def read(self, prompt: str) -> str | None:
        """None at the end of input."""
        if self._stdin.isatty():
            click.secho(prompt, err=True, nl=False, bold=True)
        self._reading = self._reading or in_thread(self._stdin.readline)
        line = await asyncio.shield(self._reading)
        self._reading = None
        return line.strip() if line else None

    async def ask(self, question: events.Question | events.Approval) -> str:
        if self._reading and self._reading.done():  # it was typed for a question that had closed by itself
            self._reading = None
        return await (self._approve(question) if isinstance(question, events.Approval) else self._answer(question))

    async def _approve(self, approval: events.Approval) -> str:
        self._display.line(f"{approval.tool}: " + "\n  | ".join(card_lines(approval)))
        self._display.line(f"Allow Tabwright to {describe(approval.concerns)}?", bold=True)
        self._display.line(choices_line(approval))
        keys = {key: choice for choice in approval.choices for key in (choice, CHOICES[choice][0])}
        keys |= {"yes": approval.choices[0], "no": "deny"}
        fields = editable(approval)
        while (typed := (await self.read("> ") or "n").lower()) not in keys:
            if typed == DETAILS_KEY and has_details(approval):
                self._display.line("  | " + approval.detail.replace("\n", "\n  | "))
            elif typed in fields:
                approval.corrections |= await self._correction(int(typed) - 1, fields[typed])
            else:
                self._display.line("Type one of the letters in brackets.")
        return keys[typed]

    async def _correction(self, place: int, field: events.ReviewField) -> dict[int, str]:
        options = {"yes": "true", "no": "false"} if field.editor == "box" else {one: one for one in field.options}
        typed = await self._answer(events.Question("", field.label, list(options)))
        if options and typed not in options:
            self._display.line("That is not one of its options, so the field stays as it was.")
            return {}
        return {place: options.get(typed, typed)}

    async def _answer(self, question: events.Question) -> str:
        self._display.line(question.question, bold=True)
        if question.tab_id is not None:
            typed = await self.read("The tab is yours. Press Enter when you are done, or type s to skip: ")
            return SKIP if typed is None or typed.lower() == "s" else typed or DONE
        options = {str(number): option for number, option in enumerate(question.options, 1)}
        for number, option in options.items():
            self._display.line(f"  {number}. {option}")
        how = "Numbers, or your own answer" if question.multiple else "A number, or your own answer"
        typed = await self.read(f"{how}: " if options else "> ") or ""
        picks = typed.replace(",", " ").split()
        if question.multiple and picks and all(pick in options for pick in picks):
            return msgspec.json.encode([options[pick] for pick in dict.fromkeys(picks)]).decode()
        return options.get(typed, typed)


def attend(conversation: Conversation, keyboard: Keyboard) -> None:
    """Puts the conversation's questions to the terminal, one at a time, if there is one."""
    if not sys.stdin.isatty():
        conversation.leave_unattended()
        return
    asking: dict[str, asyncio.Task[None]] = {}
    turn = asyncio.Lock()

    async def put(question: events.Question | events.Approval) -> None:
        async with turn:
            conversation.questions.answer(question.id, await keyboard.ask(question))

    async def go_on() -> None:
        async with turn:
            await keyboard.read("Paused. The tabs are yours. Press Enter to continue: ")
        conversation.set_paused(paused=False)

    def listen(event: events.Event) -> None:
        if isinstance(event, events.Paused | events.Done | events.Failed) and PAUSE in asking:
            asking.pop(PAUSE).cancel()
        if event == events.Paused("held"):
            asking[PAUSE] = asyncio.create_task(go_on())
        if isinstance(event, events.Question | events.Approval):
            asking[event.id] = asyncio.create_task(put(event))
        elif isinstance(event, events.Answered) and event.id in asking:
            asking.pop(event.id).cancel()

    conversation.listeners.append(listen)


@contextmanager
def interrupt_calls(stop: Callable[[], Coroutine[Any, Any, None]]) -> Iterator[None]:
    loop = asyncio.get_running_loop()
    before = signal.signal(signal.SIGINT, lambda *_: asyncio.run_coroutine_threadsafe(stop(), loop))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


@contextmanager
def pause_calls(toggle: Callable[[], None]) -> Iterator[None]:
    """The same key continues."""
    loop = asyncio.get_running_loop()
    before = signal.signal(PAUSE_SIGNAL, lambda *_: loop.call_soon_threadsafe(toggle))
    try:
        yield
    finally:
        signal.signal(PAUSE_SIGNAL, before)


@contextmanager
def controlled_by_keys(conversation: Conversation) -> Iterator[None]:
    def toggle() -> None:
        conversation.set_paused(paused=not conversation.agent.pause.is_wanted)

    with interrupt_calls(conversation.stop), pause_calls(toggle):
        yield


def _brief(call: events.ToolCalled) -> str:
    """Without what the call types, since nobody knows yet whether that is a password."""
    arguments, tool = call.arguments, declared_tools().get(call.name)
    if tool and tool.card and isinstance(arguments, dict) and tool.card.typed in arguments:
        arguments = arguments | {tool.card.typed: "…"}
    text = STAMP.sub("…", msgspec.json.encode(arguments).decode())
    return text if len(text) <= ARGUMENT_CHARS else text[:ARGUMENT_CHARS] + "…"
