"""Watching a figure on the page. Where the model finds none, the user points at it."""

import re

from tabwright.agent.guided.glance import View
from tabwright.agent.guided.powers.computing import figures_in
from tabwright.agent.guided.request import Request
from tabwright.agent.guided.session import Primer, Session, one_of, record, shorten
from tabwright.agent.guided.text import unique_names, words_in
from tabwright.bridge.protocol.pages import Figure, ListFigures
from tabwright.events import Done, Notice
from tabwright.phrases import phrase
from tabwright.ranking.passages import Passage
from tabwright.store.messages import UserMessage
from tabwright.store.routines import RoutineFiles
from tabwright.tools.pages import checked_page

MAX_OFFERED = 6
MAX_CONTEXT_CHARS = 50
MAX_REQUEST_CHARS = 300
MAX_NAME_WORDS = 6
MAX_REPLY_TOKENS = 80

PRIMER = Primer(
    'Choose the figure that the user wants watched, or "" if it is not there. `below` and `above` are limits that '
    "they name, or 0.",
    [
        (
            "Mug · Also bought: $8.00\nDesk lamp: $39.00\nRequest: tell me when the lamp gets cheaper",
            {"watch": "$39.00", "below": 0, "above": 0},
        ),
        (
            "Wasserstand · Pegel: 312 cm\nStand: 14:00\nRequest: Sag Bescheid, wenn der Pegel über 400 steigt",
            {"watch": "312 cm", "below": 0, "above": 400},
        ),
    ],
)


async def watch(request: Request, view: View, session: Session) -> Done:
    said = shorten(request.text, MAX_REQUEST_CHARS)
    figures = await _offered(said, session)
    labels = (f"{shorten(one.context, MAX_CONTEXT_CHARS)} {_parts(one)[0]}".strip() for one in figures.values())
    lines = [f"{label}: {text}" for label, text in zip(labels, figures, strict=True)]
    limit = {"enum": [0, *figures_in(said)]}
    schema = record({"watch": one_of([*figures, ""]), "below": limit, "above": limit})
    asked = UserMessage("\n".join([*lines, f"Request: {said}"]))
    if not figures or not (reply := await session.choose(PRIMER, [asked], schema, MAX_REPLY_TOKENS))["watch"]:
        done = session.give_up(phrase("guided_no_figure"))
        session.emit(Notice.of(phrase("guided_point_at_it")))
        return done
    stem = " ".join(words_in(view.title)[:MAX_NAME_WORDS]) or "watch"
    name = unique_names([*(one.casefold() for one in RoutineFiles(session.agent.services.paths).names()), stem])[-1]
    limits = {side: reply[side] for side in ("below", "above") if reply[side]}
    result = await session.call("propose_routine", name=name, watch=figures[reply["watch"]].selector, **limits)
    if result.error:
        done = session.give_up(result.error.phrase)
        session.emit(Notice.of(phrase("guided_point_at_it")))
        return done
    return session.say(phrase("guided_watching", value=result.value["watches"], name=name))


def _parts(figure: Figure) -> tuple[str, str]:
    """Its label and the rest, which is what a model writes for it."""
    label = re.match(r"[^\d:：]*[:：]\s*|(?:[^\W\d]+\s+)*", figure.text)
    end = label.end() if label else 0
    return figure.text[:end].rstrip(":： "), figure.text[end:]


async def _offered(said: str, session: Session) -> dict[str, Figure]:
    """By their texts: the first on the page, and those that match the request best."""
    agent = session.agent
    # By a call, so that the guard judges the read.
    (await session.call("get_tab_content", max_length=1000)).require()
    page = await checked_page(agent.services.browser, agent.guard, agent.caller.default_tab)
    figures = [] if agent.guard.redact(page.tab) else await agent.services.browser.request(ListFigures(page.checked))
    passages = [Passage(one.text, f"{one.context} {one.text}", start=at) for at, one in enumerate(figures)]
    best = [one.passage.start for one in await agent.services.ranker.rank(said, passages) if one.shares_words]
    places = sorted(list(dict.fromkeys([*best[: MAX_OFFERED - 2], *range(len(figures))]))[:MAX_OFFERED])
    return dict(zip(unique_names(_parts(figures[at])[1] for at in places), (figures[at] for at in places), strict=True))
