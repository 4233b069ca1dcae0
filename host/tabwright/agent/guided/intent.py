"""Telling what kind of thing a message asks for."""

from dataclasses import dataclass, replace
from typing import Literal

from tabwright.agent.guided.glance import View
from tabwright.agent.guided.request import Request
from tabwright.agent.guided.session import Primer, Session, one_of, record, shorten
from tabwright.agent.guided.text import address_in, ends_of
from tabwright.phrases import Phrase, phrase
from tabwright.store.messages import UserMessage
from tabwright.store.routines import RoutineFiles

Kind = Literal[
    "chat",
    "question",
    "calculate",
    "summary",
    "translate",
    "fill",
    "click",
    "lookup",
    "save",
    "tabs",
    "routine",
    "watch",
    "google",
    "open",
    "impossible",
    "unclear",
]

MAX_MESSAGE_CHARS = 400
MAX_TITLE_CHARS = 50
MAX_REPLY_TOKENS = 16
MAX_READINGS = 3
SURE = 0.55
PLAUSIBLE = 0.15

READINGS: dict[Kind, Phrase] = {
    "chat": phrase("reading_chat"),
    "question": phrase("reading_question"),
    "calculate": phrase("reading_calculate"),
    "summary": phrase("reading_summary"),
    "translate": phrase("reading_translate"),
    "fill": phrase("reading_fill"),
    "click": phrase("reading_click"),
    "lookup": phrase("reading_lookup"),
    "save": phrase("reading_save"),
    "tabs": phrase("reading_tabs"),
    "routine": phrase("reading_routine"),
    "watch": phrase("reading_watch"),
    "google": phrase("reading_google"),
    "open": phrase("reading_open"),
    "impossible": phrase("reading_impossible"),
}


@dataclass(frozen=True)
class Intent:
    kind: Kind
    request: Request  # with what the user added when they were asked
    sureness: float = 0  # zero where the model's server doesn't tell
    is_users_choice: bool = False


def _example(message: str, page: str, kind: Kind) -> tuple[str, object]:
    return f"{message}\nPage: {page}", {"kind": kind}


PRIMER = Primer(
    "The user writes to a browser assistant, in any language, while a page is open. Say what kind of message it is.\n"
    "chat: small talk, a question about you, or something to write that needs no page\n"
    "question: asks for a fact that the page or the attached tabs may give\n"
    "calculate: count, add up, average, filter, sort or rank the rows of a table or a list\n"
    "summary: asks for the gist of the page\n"
    "translate: translate, reword or explain the page or the selected text\n"
    "fill: gives details or wishes for the page's form\n"
    "click: press a button or follow a link\n"
    "lookup: use this site's own search box\n"
    "save: save, export or download the page or its table as a file\n"
    "tabs: find, close or group browser tabs\n"
    "routine: run one of the user's saved routines\n"
    "watch: be told later when a price or a figure changes\n"
    "google: asks in so many words to search the web\n"
    "open: open a web address\n"
    "impossible: a long job over several sites, programs or files",
    [
        _example("who set up Northwind?", "About us (an article)", "question"),
        _example("hey, what are you good at?", "Daily Herald (an article)", "chat"),
        _example("Somos dos, a las 7, a nombre de Jo Park. No lo envíes todavía", "Reservas (a form)", "fill"),
        _example("which one is the heaviest?", "Tents (a table)", "calculate"),
        _example("Was steht hier? Bitte auf Englisch", "Hinweis", "translate"),
        _example("tl;dr please", "Why bees dance (an article)", "summary"),
        _example("look online for train times to Leeds", "Inbox (a table)", "google"),
        _example("Keep the reminders but turn off everything else", "Notifications (a form)", "fill"),
        _example("how many points did Ito score?", "Hawks beat Owls (a table, an article)", "question"),
        _example("I need this list in Excel", "Members (a table)", "save"),
        _example("préviens-moi si le prix baisse", "Lampe Alba", "watch"),
        _example("where did I have that recipe open?", "News (an article)", "tabs"),
        _example("go to the next page", "Results (a table)", "click"),
        _example("总共有多少个订单已发货？", "订单 (a table)", "calculate"),
        _example("log an expense of 12 for taxi", "Start. Routines: log expense", "routine"),
        _example("find wool socks in this shop", "Outdoor World (a form)", "lookup"),
        _example("what does this bit mean?", "Terms (an article, selected text)", "translate"),
        _example("plan my holiday, book it all and mail my boss", "Weather (an article)", "impossible"),
        _example("which of these has the longer warranty?", "Drill X2. 2 tabs are attached", "question"),
        _example("Wie viel wiegt das größere Modell?", "The new Kestrel bikes (a form, an article)", "question"),
        _example("battery life with gps on", "Watch review (an article)", "question"),
        _example("I lost track, ¿dónde nació ella?", "A painter's life (an article)", "question"),
        _example("get rid of the duplicate tabs", "Sign in (a form)", "tabs"),
    ],
)


async def intent_of(request: Request, view: View, session: Session, *, may_ask: bool = True) -> Intent:
    if request.images and not request.is_job:
        return Intent("chat", request)
    if not request.text:  # attachments alone
        return Intent("impossible" if request.is_job else "summary", request)
    kinds = _possible(request, session)
    asked = UserMessage(f"{question(request).text}\nPage: {_in_view(request, view)}")
    reply = await session.choose(PRIMER, [asked], record({"kind": one_of(kinds)}), MAX_REPLY_TOKENS)
    odds = _merged(reply.odds("kind", kinds), has_table=_has_table(request, view, session))
    best = next(iter(odds))
    rivals = [kind for kind in odds if odds[kind] >= PLAUSIBLE][:MAX_READINGS]
    if odds[best] >= SURE or len(rivals) < 2 or request.is_job:
        return Intent(best, request, odds[best] if reply.tokens else 0)
    labels = {session.words(READINGS[kind]): kind for kind in rivals}
    answer = await session.ask(phrase("which_reading"), list(labels)) if may_ask else None
    if answer is None:
        return Intent("unclear", request)
    if answer in labels:
        return Intent(labels[answer], request, is_users_choice=True)
    return await intent_of(replace(request, text=f"{request.text}\n{answer}"), view, session, may_ask=False)


def question(request: Request) -> UserMessage:
    """The message comes first, so that a model can read it while it is typed."""
    return UserMessage(ends_of(request.text, MAX_MESSAGE_CHARS))


def _in_view(request: Request, view: View) -> str:
    around, contents = request.surroundings, ", ".join(view.contents)
    parts = [shorten(view.title, MAX_TITLE_CHARS) or "none"]
    parts[0] += f" ({contents})" if contents else ""
    if around.attached:
        parts.append(f"{len(around.attached)} tabs are attached")
    if around.files:
        parts.append("A table is attached" if request.table_file else "A file is attached")
    if around.routines:
        parts.append(f"Routines: {', '.join(routine.name for routine in around.routines)}")
    return ". ".join(parts)


def _possible(request: Request, session: Session) -> list[Kind]:
    if request.is_job:
        return ["fill", "click"]
    is_possible: dict[Kind, bool] = {
        "open": address_in(request.text, bare=True) is not None,
        "routine": bool(RoutineFiles(session.agent.services.paths).names()),
    }
    return [kind for kind in READINGS if is_possible.get(kind, True)]


def _has_table(request: Request, view: View, session: Session) -> bool:
    return bool(request.table_file) or (session.agent.caller.default_tab is not None and view.may_have_table)


def _merged(odds: dict[Kind, float], *, has_table: bool) -> dict[Kind, float]:
    """A user can't be expected to tell a question from a calculation, so the likelier stands for both."""
    asking, computing = odds.pop("question", 0), odds.pop("calculate", 0)
    odds["calculate" if has_table and computing > asking else "question"] = asking + computing
    return dict(sorted(odds.items(), key=lambda pair: -pair[1]))
