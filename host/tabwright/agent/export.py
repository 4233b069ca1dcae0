"""A conversation as a file to keep."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from markdown_it import MarkdownIt
from markdown_it.token import Token

from tabwright.agent.continuing import with_whole_answers
from tabwright.agent.markdown import link, literal
from tabwright.events import (
    Answered,
    Approval,
    Citation,
    Done,
    Event,
    Failed,
    Notice,
    Question,
    Receipt,
    Steering,
    SubAgentEvent,
    Text,
    ToolCalled,
    ToolFinished,
    UserSaid,
)

FORMAT_VERSION = 1
ARGUMENT_CHARS = 300
DASH = "–"
CHOICES = {
    "deny": "Denied",
    "once": "Allowed once",
    "fill": "Filled in, and not sent",
    "script": "Allowed for this script",
    "conversation": "Allowed in this chat",
    "opened_tabs": "Allowed for any tab that it opens in this chat",
    "always": "Always allowed",
}


def as_json(title: str, events: Sequence[Event]) -> str:
    document = {"version": FORMAT_VERSION, "title": title, "events": events}
    return msgspec.json.format(msgspec.json.encode(document)).decode()


def as_markdown(title: str, events: Sequence[Event]) -> str:
    """Only the model's text is Markdown, and in it no image or HTML loads anything when the file is viewed."""
    blocks = [f"# {literal(title)}"]
    asked = {event.id: event for event in events if isinstance(event, Question | Approval)}
    calls, failures = _inner_calls(events)
    for event in with_whole_answers(events):
        match event:
            case UserSaid():
                blocks += [*_message(event), "## Tabwright"]
            case Steering():
                blocks += _message(event.message)
            case Text():
                blocks.append(_inert(event.delta))
            case Citation():
                source = _source(event.path or event.title, None if event.path else event.url)
                blocks.append(f"> “{_line(event.passage)}”\n>\n> — {source}")
            case ToolCalled(parent=None) if event.name != "ask_user":  # whose question follows
                call = _code(f"{event.name} {msgspec.json.encode(event.arguments).decode()[:ARGUMENT_CHARS]}")
                if calls[event.id]:
                    call += f" (calls made: {calls[event.id]:,}; failed: {failures[event.id]:,})"
                blocks.append(call)
            case ToolFinished(is_error=True, parent=None):
                blocks.append(f"> {_line(str(event.phrase or event.result['error']))}")
            case ToolFinished(parent=None) if event.summary:
                blocks.append(_line(str(event.summary)))
            case Receipt() if event.items:
                blocks += _receipt(event)
            case Question():
                blocks.append(f"**Question:** {_lines(event.question)}")
                if event.options:
                    blocks.append(f"Options: {' · '.join(map(_line, event.options))}")
            case Answered() if event.id in asked:
                blocks.append(_answer(asked[event.id], event.answer))
            case SubAgentEvent(event=Done() | Failed() as ending):
                blocks += _sub_agent(event.description, ending)
            case Failed() | Notice():
                blocks.append(f"> {_line(event.message)}")
            case Done() if event.reason != "finished":
                blocks.append(f"> Ended early: {event.reason.replace('_', ' ')}.")
    return "\n\n".join(filter(None, blocks)) + "\n"


def _message(said: UserSaid) -> list[str]:
    attached = [f"- Tab: {_source(tab.title, tab.url)}" for tab in said.tabs]
    attached += [f"- File: {_line(path)}" for path in said.files]
    if said.images:
        attached.append(f"- Images: {len(said.images)}")
    return ["## You", _lines(said.text), "\n".join(attached)]


def _answer(asked: Question | Approval, answer: str | None) -> str:
    if isinstance(asked, Approval):
        subjects = ", ".join(dict.fromkeys(concern.subject for concern in asked.concerns))
        return f"**{CHOICES.get(answer or '', 'Not answered')}:** {_line(f'{asked.tool}, {subjects}')}"
    if answer is None:
        return "**Not answered.**"
    if asked.multiple:
        with suppress(msgspec.DecodeError):  # typed instead of chosen
            answer = ", ".join(msgspec.json.decode(answer, type=list[str]))
    return f"**Your answer:** {_lines(answer)}"


def _receipt(receipt: Receipt) -> list[str]:
    lines = []
    for item in receipt.items:
        lines.append(f"- {_line(item.subject)} ({item.outcome}): {_line(item.summary)}")
        lines += [
            f"  - {_line(f'{field.label}: {field.before or DASH} → {field.after or DASH}')}" for field in item.fields
        ]
    return ["**What Undo did**" if receipt.undoes else "**What changed**", "\n".join(lines)]


def _sub_agent(description: str, ending: Done | Failed) -> list[str]:
    name = f"Sub-agent “{_line(description)}”"
    if isinstance(ending, Failed):
        return [f"**{name} failed:** {_line(ending.message)}"]
    outcome = "answered" if ending.reason == "finished" else f"ended early ({ending.reason.replace('_', ' ')})"
    return [f"**{name} {outcome}**", _inert(ending.text)]


def _inner_calls(events: Sequence[Event]) -> tuple[Counter[str], Counter[str]]:
    """For each of the model's calls: how many calls it made, at any depth, and how many of those failed."""
    outermost: dict[str, str] = {}
    calls: Counter[str] = Counter()
    failures: Counter[str] = Counter()
    for event in events:
        if isinstance(event, ToolCalled) and event.parent:
            outermost[event.id] = outermost.get(event.parent, event.parent)
            calls[outermost[event.id]] += 1
        elif isinstance(event, ToolFinished) and event.is_error and event.id in outermost:
            failures[outermost[event.id]] += 1
    return calls, failures


def _source(name: str, url: str | None) -> str:
    if url and url.startswith(("http://", "https://")):
        return link(name, url)
    return _line(name or url or "")


def _line(text: str) -> str:
    return literal(" ".join(text.split()))


def _lines(text: str) -> str:
    return literal(text).replace("\n", "  \n")


def _code(text: str) -> str:
    text = " ".join(text.split())
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}"


def _inert(markdown: str) -> str:
    """Code blocks stay as they are. Elsewhere a tag becomes text and an image a link."""
    lines = re.split(r"\r\n?|\n", markdown)
    tokens = MarkdownIt("commonmark", {"html": False}).parse(markdown)
    for token in tokens:
        if token.type == "inline" and token.map and _may_load(token.children or ()):
            for number in range(*token.map):
                lines[number] = lines[number].replace("<", "&lt;").replace("![", "! [")
    last = tokens[-1] if tokens else None
    if last and last.type == "fence" and not markdown.rstrip().endswith(last.markup):
        lines.append(last.markup)  # a turn that was stopped in a code block
    return "\n".join(lines)


def _may_load(children: Sequence[Token]) -> bool:
    return any(one.type == "image" or (one.type != "code_inline" and "<" in one.content) for one in children)
