"""Telling what kind of thing a message asks for."""

import re
from dataclasses import dataclass
from typing import Literal

from tabwright.agent.guided.request import Request
from tabwright.agent.guided.session import Primer, Session, record, shorten
from tabwright.store.messages import UserMessage

Kind = Literal["talk", "read", "summary", "search", "act", "open"]

MAX_MESSAGE_CHARS = 400
MAX_TITLE_CHARS = 60
MAX_EARLIER_CHARS = 100
MAX_REPLY_TOKENS = 48
_URL = re.compile(r"(?:https?://|\bwww\.)[^\s<>\"“”，。]+", re.I)
_HOST = re.compile(r"(?<![\w@./-])(?:[a-z0-9-]+\.)+(?:com|org|net|edu|gov|io|dev|[a-z]{2})(?:/\S*)?(?![\w@-])", re.I)

PRIMER = Primer(
    "Sort the user's message.\n"
    "talk: chat, or something to write, translate, work out or explain without the page\n"
    "read: a question that the page may answer\n"
    "summary: asks for the gist of the page\n"
    "search: asks to search the web, or for today's news, weather or prices\n"
    "act: tells you to click, type, choose, find, fill in or send something on the page\n"
    "open: tells you to go to a web address",
    [
        ("Page: Bees in winter\nMessage: hi there, how are you?", {"kind": "talk"}),
        ("Page: Council backs tram line\nMessage: who voted against it", {"kind": "read"}),
        ("Page: Luigi's\nMessage: I'm Jo Park, we'd like a table for two at 7pm", {"kind": "act"}),
        ("Page: Choosing a tent\nMessage: Write two lines about rain", {"kind": "talk"}),
        ("Page: Q3 report\nMessage: tl;dr please", {"kind": "summary"}),
        ("Page: Inbox\nMessage: look up train times to Leeds", {"kind": "search", "query": "train times to Leeds"}),
        ("Page: Sourdough basics\nMessage: How long should dough rest?", {"kind": "read"}),
        ("Page: Accounts\nMessage: Find Lena's phone number and enter it in the box", {"kind": "act"}),
        ("Page: Sourdough basics\nMessage: What's the capital of Peru?", {"kind": "talk"}),
        ("Page: Shop\nMessage: Search this shop for lamps and press the first one", {"kind": "act"}),
        ("Page: Acme X2 review\nMessage: any downsides? what's the battery like", {"kind": "read"}),
    ],
)


@dataclass(frozen=True)
class Intent:
    kind: Kind
    query: str = ""


async def intent_of(request: Request, session: Session) -> Intent:
    if request.is_job:
        return Intent("act")
    if request.images:
        return Intent("talk")
    if not request.text:
        return Intent("summary")  # attachments alone
    kinds = ["talk", "read", "summary", "act"]
    if address_in(request.text, bare=True):
        kinds.append("open")
    search = record({"kind": {"enum": ["search"]}, "query": {"type": "string"}})
    schema = {"anyOf": [record({"kind": {"enum": kinds}}), search]}
    return Intent(**await session.choose(PRIMER, [question(request)], schema, MAX_REPLY_TOKENS))


def question(request: Request) -> UserMessage:
    around = request.surroundings
    titles = [*around.files, *(tab.title for tab in (around.current, *around.attached) if tab)]
    title = shorten(" ".join(", ".join(filter(None, titles)).split()), MAX_TITLE_CHARS)
    lines = [f"Page: {title or ('untitled' if titles else 'none')}"]
    if request.earlier:
        lines.append(f"Earlier: {shorten(request.earlier[-1].said, MAX_EARLIER_CHARS)}")
    text = request.text
    if len(text) > MAX_MESSAGE_CHARS:  # what to do with a long text is said before it or after it
        text = f"{text[: MAX_MESSAGE_CHARS // 2]} … {text[-MAX_MESSAGE_CHARS // 2 :]}"
    return UserMessage("\n".join([*lines, f"Message: {text}"]))


def address_in(text: str, *, bare: bool = False) -> str | None:
    """The first web address. Only `bare` takes one like example.org, which may as well be a file's name."""
    found = _URL.search(text) or (_HOST.search(text) if bare else None)
    if not found:
        return None
    address = found[0].rstrip(".,;:!?'،؟")
    return address if "(" in address else address.rstrip(")")
