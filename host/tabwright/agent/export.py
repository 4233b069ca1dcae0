"""A conversation as a file to keep."""

import re
from collections.abc import Sequence

import msgspec
from markdown_it import MarkdownIt
from markdown_it.token import Token

from tabwright.agent.markdown import link, literal
from tabwright.events import Citation, Event, Failed, Text, ToolCalled, ToolFinished, UserSaid

FORMAT_VERSION = 1
ARGUMENT_CHARS = 300


def as_json(title: str, events: Sequence[Event]) -> str:
    document = {"version": FORMAT_VERSION, "title": title, "events": events}
    return msgspec.json.format(msgspec.json.encode(document)).decode()


def as_markdown(title: str, events: Sequence[Event]) -> str:
    """Only the model's text is Markdown, and in it no image or HTML loads anything when the file is viewed."""
    blocks = [f"# {literal(title)}"]
    for event in events:
        match event:
            case UserSaid():
                blocks += ["## You", literal(event.text).replace("\n", "  \n"), "## Tabwright"]
            case Text():
                blocks.append(_inert(event.delta))
            case Citation():
                blocks.append(f"> “{literal(' '.join(event.passage.split()))}”\n>\n> — {_source(event)}")
            case ToolCalled():
                blocks.append(_code(f"{event.name} {msgspec.json.encode(event.arguments).decode()[:ARGUMENT_CHARS]}"))
            case ToolFinished(is_error=True):
                blocks.append(f"> {literal(' '.join(str(event.result['error']).split()))}")
            case Failed():
                blocks.append(f"> {literal(' '.join(event.message.split()))}")
    return "\n\n".join(blocks) + "\n"


def _source(citation: Citation) -> str:
    name = " ".join((citation.path or citation.title or citation.url or "").split())
    if citation.path or not citation.url or not citation.url.startswith(("http://", "https://")):
        return literal(name)
    return link(name, citation.url)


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
