"""A reply that needs no page and no tool."""

from tabwright.agent.guided.request import Request
from tabwright.agent.guided.session import Primer, Session, record, shorten
from tabwright.events import Done, Notice
from tabwright.phrases import Phrase, phrase
from tabwright.store.messages import AssistantMessage, Message, UserMessage

MAX_REPLY_TOKENS = 500
MAX_EARLIER_CHARS = 1200
MAX_VERDICT_TOKENS = 10

PRIMER = Primer(
    "You are Tabwright, an assistant in the user's browser. When asked, you answer questions about the open page or "
    "its table, summarise, translate and save it, compare and tidy tabs, fill in forms, run routines, watch prices "
    "and search the web. For this message you have seen no page and done nothing, so never say that you have. "
    "Answer briefly, in the user's language."
)
OPENING = Primer(
    "The address in a message, written as …, has been opened. Say whether the message asks for anything more.",
    [
        ("Could you open … in a new tab for me", {"more": False}),
        ("Go to … and sign me up as Jo Park", {"more": True}),
    ],
)


async def talk(request: Request, session: Session, instructions: str) -> Done:
    if request.images and not session.info.sees_images:
        return session.give_up(phrase("guided_no_images"))
    messages: list[Message] = []
    for exchange in request.earlier:
        messages.append(UserMessage(shorten(exchange.said, MAX_EARLIER_CHARS)))
        messages.append(AssistantMessage(shorten(exchange.answer, MAX_EARLIER_CHARS)))
    messages.append(UserMessage(request.text, request.images))
    return await session.speak(PRIMER.following(instructions), messages, MAX_REPLY_TOKENS)


def decline(session: Session, cause: Phrase | None = None) -> Done:
    """The panel shows the notice with buttons."""
    done = session.give_up(cause or phrase("guided_cannot"))
    session.emit(Notice.of(phrase("guided_other_ways")))
    return done


async def asks_for_more(text: str, session: Session) -> bool:
    schema = record({"more": {"type": "boolean"}})
    return bool((await session.choose(OPENING, [UserMessage(text)], schema, MAX_VERDICT_TOKENS))["more"])
