"""Searching the web, which sends words of the request to another party."""

from tabwright.agent.guided import answering
from tabwright.agent.guided.glance import View
from tabwright.agent.guided.intent import Intent
from tabwright.agent.guided.session import TEXT, Primer, Session, record, shorten
from tabwright.agent.guided.sources import search_results
from tabwright.events import Done
from tabwright.phrases import phrase
from tabwright.store.messages import UserMessage

MAX_REQUEST_CHARS = 400
MAX_REPLY_TOKENS = 60
CERTAIN = 0.9

PRIMER = Primer(
    "Write a short query for a search engine, in the message's language. "
    "Then say whether the message itself tells you to search the web.",
    [
        ("look online for train times to Leeds", {"query": "train times to Leeds", "told": True}),
        ("will it rain in Oslo today?", {"query": "Oslo weather today", "told": False}),
        ("Trag Jo Park aus Ulm ein", {"query": "Jo Park Ulm", "told": False}),
        ("busca en internet recetas de flan", {"query": "recetas de flan", "told": True}),
    ],
)


async def search(wanted: Intent, view: View, session: Session, instructions: str) -> Done:
    """The user is asked first, unless two questions to the model leave no doubt and no form is in view."""
    request = wanted.request
    schema = record({"query": TEXT | {"minLength": 1}, "told": {"type": "boolean"}})
    asked = UserMessage(shorten(request.text, MAX_REQUEST_CHARS))
    reply = await session.choose(PRIMER, [asked], schema, MAX_REPLY_TOKENS)
    query = reply["query"].strip()
    has_form = view.glance is not None and view.glance.fields > 1  # one field is most often a newsletter's
    was_told = reply.odds("told", [True, False]).get(True, 0) >= CERTAIN and not has_form
    if not wanted.is_users_choice and not (was_told and wanted.sureness >= CERTAIN):
        yes, no = session.words(phrase("guided_search")), session.words(phrase("guided_no"))
        answer = await session.ask(phrase("may_search", query=query), [yes, no])
        if answer != yes and not (answer is None and was_told):  # a script can't be asked
            return session.give_up(phrase("guided_not_searched"))
    return await answering.answer(request, await search_results(query, session), session, instructions, query=query)
