"""Comparing tabs, by putting one question to each."""

from collections.abc import Sequence
from decimal import Decimal

from tabwright.agent.guided import answering
from tabwright.agent.guided.powers.computing import quantities_in
from tabwright.agent.guided.request import Request
from tabwright.agent.guided.session import TEXT, Primer, Session, one_of, record, shorten
from tabwright.agent.guided.sources import Source
from tabwright.agent.markdown import literal
from tabwright.events import Done
from tabwright.phrases import phrase
from tabwright.store.messages import UserMessage

MAX_QUESTION_CHARS = 400
MAX_TITLE_CHARS = 60
MAX_REPLY_TOKENS = 80
PASSAGE_TOKENS = 160

PRIMER = Primer(
    "The user has several pages open. Name the one fact to look up on each page, in the user's language. "
    'Then say which wins: the least, the most, or "all" if they only want each. If the message is not about '
    'each page, give "" for the fact.',
    [
        ("which of these is the cheapest?", {"fact": "price", "wins": "least"}),
        ("Vergleiche die Öffnungszeiten", {"fact": "Öffnungszeiten", "wins": "all"}),
        ("what is the code for the gate?", {"fact": "", "wins": "all"}),
        ("Which of the two laptops lasts longer", {"fact": "battery life", "wins": "most"}),
        ("¿cuál tiene menos escalones?", {"fact": "escalones", "wins": "least"}),
    ],
)


async def compare(request: Request, sources: Sequence[Source], session: Session, instructions: str) -> Done | None:
    """None if the question is no comparison."""
    if len(sources) < 2:
        return None
    schema = record({"fact": TEXT, "wins": one_of(["least", "most", "all"])})
    asked = UserMessage(shorten(request.text, MAX_QUESTION_CHARS))
    reply = await session.choose(PRIMER, [asked], schema, MAX_REPLY_TOKENS)
    if not (fact := reply["fact"].strip()):
        return None
    question = f"{fact}?"
    answers = [await answering.find(question, [one], session, instructions, room=PASSAGE_TOKENS) for one in sources]
    if len(sources) > max(len(request.surroundings.attached), 2) and not answers[0].is_checked:
        sources, answers = sources[1:], answers[1:]  # the user only happened to be on that tab
    titles = [shorten(one.title, MAX_TITLE_CHARS) for one in sources]
    texts = [found.text if found.is_checked else "" for found in answers]
    nothing = session.words(phrase("compared_nothing"))
    lines = "\n".join(
        f"- {literal(title)}: {literal(text or nothing)}" for title, text in zip(titles, texts, strict=True)
    )
    winner = _winner(quantities_in(texts, [one.title for one in sources]), reply["wins"])
    first = "" if winner is None else phrase("compared_winner", title=titles[winner], answer=texts[winner])
    done = session.say(first, f"{literal(fact)}:\n{lines}", reason="finished" if all(texts) else "unfinished")
    for found in answers:
        found.cite(session)
    return done


def _winner(values: Sequence[Decimal], wins: str) -> int | None:
    if wins == "all" or not values:
        return None
    best = min(values) if wins == "least" else max(values)
    return values.index(best) if values.count(best) == 1 else None
