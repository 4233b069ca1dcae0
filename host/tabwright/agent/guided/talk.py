"""A reply that needs no page and no tool."""

from tabwright.agent.guided.request import Request
from tabwright.agent.guided.session import Primer, Session, shorten
from tabwright.events import Done
from tabwright.store.messages import AssistantMessage, Message, UserMessage

MAX_REPLY_TOKENS = 500
MAX_EARLIER_CHARS = 1200

PRIMER = Primer(
    "You are Tabwright, an assistant in the user's browser. When asked, you can answer questions about the open "
    "page, summarise it, search the web and fill in forms. For this message you have seen no page and done nothing. "
    "Answer briefly, in the user's language."
)


async def talk(request: Request, session: Session, instructions: str) -> Done:
    if request.images and not session.info.sees_images:
        return session.say(session.wording.no_images)
    messages: list[Message] = []
    for exchange in request.earlier:
        messages.append(UserMessage(shorten(exchange.said, MAX_EARLIER_CHARS)))
        messages.append(AssistantMessage(shorten(exchange.answer, MAX_EARLIER_CHARS)))
    messages.append(UserMessage(request.text, request.images))
    completion = await session.speak(PRIMER.following(instructions), messages, MAX_REPLY_TOKENS)
    session.emit(completion.usage)
    return session.end(completion.message.text, "length" if completion.stop_reason == "length" else "finished")
