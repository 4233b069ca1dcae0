"""Telling what kind of thing a message asks for."""

import re
from dataclasses import dataclass
from typing import Literal

from tabwright.agent.guided.request import Request
from tabwright.agent.guided.session import Primer, Session, record
from tabwright.agent.guided.text import ends_of, words_in
from tabwright.store.messages import UserMessage

Kind = Literal["talk", "read", "summary", "search", "act", "open"]

MAX_MESSAGE_CHARS = 400
MAX_REPLY_TOKENS = 48
MIN_FORM_WORDS = 10
OWN_WORDS_APART = 3
_URL = re.compile(r"(?:https?://|\bwww\.)[^\s<>\"“”\u3000-\u9fff\uff00-\uffef]+", re.I | re.A)
_HOST = re.compile(
    r"(?<![\w@./-])(?:[a-z0-9-]{1,63}\.){1,8}(?:com|org|net|edu|gov|dev|[a-z]{2})(?:/[!-~]*)?(?![\w@-]|\.\w|[\w.]*@)",
    re.I | re.A,
)
_BEFORE_A_PLACE = frozenset(words_in("on at open visit في على افتح 在 开 到"))
_OWN_WORDS = frozenset(words_in("me my us our is"))
_OPENING_WORDS = frozenset(
    words_in(
        "can could you please open go to visit load show me the site page in a new tab for "
        "من فضلك افتح اذهب إلى موقع في تبويب جديد 请帮我在新标签页中打开访问去一下网站"
    )
)

# English wording that rules kinds out. In other languages the model chooses among them all.
_LEAD_IN = r"(?:^|[.,!]\s+|\band\s+|\b(?:page|site|form|here):\s*)(?:(?:please|now|then|just|(?:can|could) you)\s+)*"
_COMMAND = re.compile(rf"{_LEAD_IN}(?:click|press|tap|tick|untick|submit|fill (?:in|out|this|the))\b", re.I)
_MILD_COMMAND = re.compile(rf"{_LEAD_IN}(?:type|enter|select|choose|pick|set|expand|close|focus|switch)\b", re.I)
_VAGUE_COMMAND = re.compile(rf"{_LEAD_IN}(?:check|use|find|open)\b", re.I)  # "find the price" is a question
_CONTROL = re.compile(r"\b(?:buttons?|links?|fields?|\w*box(?:es)?|form|menu|dropdown|dialog)\b", re.I)
_THE_PAGE = re.compile(r"\b(?:this|the) (?:web ?)?(?:page|article|site|tab|post|thread|file|document|form)\b", re.I)
_QUESTION = re.compile(r"^\W*(?:who|whose|what|which|when|where|why|how|is|are|was|were|does|did|has)\b", re.I)
_ASKS_FOR_TEXT = re.compile(r"^\W*(?:please )?(?:write|explain|tell me|give me|list|name)\b", re.I)
_WORDPLAY = re.compile(
    r"^\W*(?:please )?(?:re(?:write|phrase|word)|translate|proofread|shorten|correct|make (?:this|it)|fix|say)\b"
    r"|\b(?:how do (?:you|I) (?:say|spell)|opposite of|synonyms?|another word for|rhymes? with)\b"
    r"|\ba (?:joke|poem|haiku)\b",
    re.I,
)
_SUMMARISE = re.compile(r"^\W*(?:please )?(?:summari[sz]e|tl;?dr)\b", re.I)
_SUMMARY = re.compile(r"\b(?:summar|gist|main|key|page|article)", re.I)
_SMALL_TALK = re.compile(r"\b(?:you|your|going|what.?s up)\b", re.I)
_EMAIL = re.compile(r"\w@\w")
_QUESTION_MARK = re.compile("[?؟？]")
_DATA = re.compile(r"\w@\w|\d{4}")

# The model's words for the kinds. With one word for all talk, it takes questions about the page for talk too.
KINDS: dict[str, Kind] = {
    "chat": "talk",
    "writing": "talk",
    "school": "talk",
    "question": "read",
    "summary": "summary",
    "action": "act",
    "open": "open",
}
PRIMER = Primer(
    "The user has a web page open, and writes to you. Say what kind of message it is.\n"
    "chat: small talk, or a question about you\n"
    "writing: asks you to write, reword, translate or think up something\n"
    "school: a sum, a word's meaning, or a fact that every child learns\n"
    "question: any other question\n"
    "summary: asks for the gist of the page\n"
    "action: wants something done on the page, such as filling in a form\n"
    "search: asks to search the web, or for today's news or weather",
    [
        ("who set up Northwind?", {"kind": "question"}),
        ("hey, what are you good at?", {"kind": "chat"}),
        ("I'm Jo Park, we'd like a table for two at 7pm", {"kind": "action"}),
        ("How many days are in two weeks?", {"kind": "school"}),
        ("What port does the server listen on by default?", {"kind": "question"}),
        ("Make this shorter: please book me in for Monday", {"kind": "writing"}),
        ("tl;dr please", {"kind": "summary"}),
        ("look up train times to Leeds", {"kind": "search", "query": "train times to Leeds"}),
        ("What's the capital of Peru?", {"kind": "school"}),
        ("My parcel came broken, and I want a refund", {"kind": "action"}),
        ("how big is it, and what does it cost?", {"kind": "question"}),
    ],
)


@dataclass(frozen=True)
class Intent:
    kind: Kind
    query: str = ""


async def intent_of(request: Request, session: Session) -> Intent:
    if kind := _evident_kind(request):
        return Intent(kind)
    names = [name for name in KINDS if _is_possible(name, request)]
    search = record({"kind": {"enum": ["search"]}, "query": {"type": "string"}})
    schema = {"anyOf": [record({"kind": {"enum": names}}), search]}
    reply = await session.choose(PRIMER, [question(request)], schema, MAX_REPLY_TOKENS)
    return Intent("search", reply["query"]) if reply["kind"] == "search" else Intent(KINDS[reply["kind"]])


def question(request: Request) -> UserMessage:
    return UserMessage(ends_of(request.text, MAX_MESSAGE_CHARS))


def _evident_kind(request: Request) -> Kind | None:
    text = request.text
    if request.is_job:
        return "act"
    if request.images:
        return "talk"
    if not text or _SUMMARISE.match(text):  # no text means attachments alone
        return "summary"
    is_about_page = _CONTROL.search(text) or _THE_PAGE.search(text)
    if _WORDPLAY.search(text) and not is_about_page and not _SUMMARY.search(text.partition(":")[0]):
        return "talk"
    if _QUESTION.match(text) or _ASKS_FOR_TEXT.match(text) or len(text) > MAX_MESSAGE_CHARS:
        return None
    if names_other_place(request) and not asks_more_than_opening(text.replace(address_in(text, bare=True) or "", " ")):
        return "open"
    is_command = _COMMAND.search(text) or (_MILD_COMMAND.search(text) and is_about_page)
    return "act" if is_command or (_VAGUE_COMMAND.search(text) and _CONTROL.search(text)) else None


def _is_possible(name: str, request: Request) -> bool:
    text, around = request.text, request.surroundings
    has_source = bool(around.current or around.attached or around.files or address_in(text))
    names_page = bool(_THE_PAGE.search(text)) and len(text) <= MAX_MESSAGE_CHARS
    is_question = bool(_QUESTION.match(text))
    if KINDS[name] == "talk" and (names_page or not has_source):
        return not names_page
    asks_for_text = bool(_ASKS_FOR_TEXT.match(text)) and not _CONTROL.search(text)
    if KINDS[name] == "talk" and _DATA.search(text) and not is_question and not asks_for_text:
        return len(words_in(text)) < MIN_FORM_WORDS  # with an address or a number, a long one is for a form
    gives_details = (
        _EMAIL.search(text)
        and not _QUESTION_MARK.search(text)
        and not is_question
        and len(words_in(text)) >= MIN_FORM_WORDS
    )
    if name in ("question", "summary") and gives_details and not asks_for_text and not _SUMMARY.search(text):
        return False
    match name:
        case "chat":
            return not is_question or bool(_SMALL_TALK.search(text))
        case "question":
            return has_source or names_page
        case "summary" if text.isascii() and _DATA.search(text) and len(words_in(text)) >= MIN_FORM_WORDS:
            return bool(_SUMMARY.search(text))
        case "summary":
            return not asks_for_text or bool(_SUMMARY.search(text)) or "about" in text
        case "action":
            return not is_question and not asks_for_text
        case "open":
            return names_other_place(request)
    return True


def names_other_place(request: Request) -> bool:
    """Whether a job is to be done at an address that the tab is not on. Any other address is a value to type."""
    address, current = address_in(request.text, bare=True), request.surroundings.current
    if not address or (current and address.partition("://")[2 if "://" in address else 0] in current.url):
        return False
    before = words_in(request.text.partition(address)[0])
    if not _OWN_WORDS.isdisjoint(before[-OWN_WORDS_APART:]):  # "my site is at…"
        return False
    return not before or before[-1] in _BEFORE_A_PLACE or before[-2:] == ["go", "to"]


def asks_more_than_opening(text: str) -> bool:
    return len([word for word in words_in(text) if word not in _OPENING_WORDS]) > 1


def address_in(text: str, *, bare: bool = False) -> str | None:
    """The first web address. Only `bare` takes one like example.org, which may as well be a file's name."""
    found = _URL.search(text) or (_HOST.search(text) if bare else None)
    if not found:
        return None
    address = found[0].rstrip(".,;:!?'،؟")
    return address if "(" in address else address.rstrip(")")
