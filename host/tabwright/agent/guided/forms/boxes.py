"""A group of boxes as one question. The model gives a rule, and the host works out each box."""

from tabwright.agent.guided.forms.form import Field
from tabwright.agent.guided.session import Primer, Session, one_of, record, some_of
from tabwright.agent.guided.text import estimate_tokens
from tabwright.store.messages import UserMessage

SPARE_TOKENS = 40
RULES = ("only", "all except", "add", "remove")
SURE = 0.7


def _example(boxes: str, request: str, rule: str, *named: str) -> tuple[str, object]:
    return f"{boxes}\nRequest: {request}", {"rule": rule, "boxes": list(named)}


PRIMER = Primer(
    "Say what a request wants of one group of boxes. Go by its meaning, in any language.\n"
    "only: have these boxes and no others\n"
    "all except: have every box but these\n"
    "add: tick these, which are none if the request isn't about this group\n"
    "remove: untick these",
    [
        _example("Extras: Wrap / Card / Ribbon", "Two large ones for Ana, with a ribbon", "add", "Ribbon"),
        _example("Months: May / June / July", "I'm Li. Any month works apart from June", "all except", "June"),
        _example("Alerts: Goals / Results / News\nTicked: all", "too noisy! just the results", "only", "Results"),
        _example("Interests: Art / Music / Sport", "Sign up Jo Park, 555 0142", "add"),
        _example("Kurse: Yoga / Boxen / Tanz / Golf", "Alles außer Boxen und Tanz", "all except", "Boxen", "Tanz"),
        _example("Emails: News / Offers / Bills\nTicked: News, Offers", "no quiero más ofertas", "remove", "Offers"),
        _example("Talks: Bees / Birds / Bats", "put me down for the lot", "all except"),
        _example(
            "Seasons: Spring / Summer / Winter", "Léa Roux, quand il fait doux ou chaud", "add", "Spring", "Summer"
        ),
    ],
)


async def ticked(group: Field, request: str, session: Session) -> tuple[str, ...]:
    now, every = set(group.value), set(group.options)
    boxes = f"{group.name}: {' / '.join(group.options)}"
    state = [f"Ticked: {'all' if now == every else ', '.join(group.value)}"] if now else []
    asked = UserMessage("\n".join([boxes, *state, f"Request: {request}"]))
    schema = record({"rule": one_of(RULES), "boxes": some_of(group.options)})
    reply = await session.choose(PRIMER, [asked], schema, SPARE_TOKENS + 4 * estimate_tokens(boxes))
    named = set(reply["boxes"])
    wanted = dict(zip(RULES, (named, every - named, now | named, now - named), strict=True))[reply["rule"]]
    if not named and reply.sureness("rule", RULES) < SURE:  # "all" and "none" name no box, but nor does silence
        wanted = now
    return tuple(option for option in group.options if option in wanted)
