"""From what a press would set off to its consequence. The page's structure counts first, and then its words."""

import re

from tabwright.bridge.protocol.triggers import Trigger
from tabwright.consequences import addresses
from tabwright.consequences.names import Meaning, meaning_of, words_of
from tabwright.events import Consequence

GRAVE: tuple[Consequence, ...] = ("pays", "deletes", "sends", "shares")
MAX_LINK_WORDS = 5  # a longer link is a title
_QUOTED = re.compile(r"[\"“„«「『‘].*?[\"”“»」』’]")
_QUESTION_MARK = re.compile("[?？؟]")


def consequence_of(trigger: Trigger) -> Consequence | None:
    hidden = [(field.label, field.value) for field in trigger.review.fields if field.is_hidden and trigger.method]
    if trigger.method == "DELETE":
        return "deletes"
    meanings = meanings_of(trigger)
    if trigger.kind == "choice":  # "Pay by card" and "Send by post" are options of a later press
        named = _grave_among(meanings - {"pays", "sends"})
        return named or (_as_answer(trigger, set()) if trigger.review.question else None)
    if "declines" in meanings and not _grave_among(meanings):
        return "confirms" if trigger.review.question else None
    if trigger.has_card and trigger.kind in ("button", "field"):
        return "pays"
    if (named := _grave_among(meanings)) and not (named == "sends" and trigger.is_search):
        return named
    if found := addresses.named_by([*trigger.identifiers, *addresses.actions_among(hidden)]) or _by_address(trigger):
        return found
    hinted = addresses.named_by(trigger.hints)
    if hinted and (hinted != "sends" or trigger.has_message or trigger.method == "POST"):  # scripts send statistics too
        return hinted
    if any("deletes" in (meaning_of(choice), addresses.named_by([choice])) for choice in trigger.choices):
        return "deletes"
    if trigger.has_message and "submits" in meanings:
        return "sends"
    if trigger.has_message and not trigger.is_search and any(map(_sends_message, trigger.neighbours)):
        return "sends"
    return _as_answer(trigger, meanings)


def consequence_of_name(name: str) -> Consequence | None:
    return _grave_among(_meanings_of_name(name))


def is_action(link: Trigger) -> bool:
    """Whether following a link is more than reading."""
    return addresses.carries_token(link.address) or consequence_of(link) is not None


def meanings_of(trigger: Trigger) -> set[Meaning | None]:
    names = [without_record(name, trigger.review.context) for name in trigger.names]
    if trigger.kind in ("link", "choice", "other"):
        names = [name for name in names if len(words_of(name)) <= MAX_LINK_WORDS]
    return {meaning for name in names for meaning in _meanings_of_name(name)}


def without_record(name: str, context: str) -> str:
    """The same for each row, although a control's name may repeat its row's."""
    bare = _QUOTED.sub(" ", name)
    for cell in context.split(" · "):
        if cell and cell in bare and words_of(rest := bare.replace(cell, " ")):
            bare = rest
    return bare if words_of(bare) else name


def _meanings_of_name(name: str) -> set[Meaning | None]:
    """What follows the verb of a long name, such as a record's title, would drown it."""
    words = words_of(name)
    start = meaning_of(" ".join(words[:2])) if len(words) > 3 else None
    return {meaning_of(name), start if start in GRAVE else None}


def _sends_message(name: str) -> bool:
    return meaning_of(name) in ("sends", "submits") or addresses.named_by([name]) == "sends"


def _grave_among(meanings: set[Meaning | None]) -> Consequence | None:
    return next((consequence for consequence in GRAVE if consequence in meanings), None)


def _by_address(trigger: Trigger) -> Consequence | None:
    if trigger.method == "GET":
        return addresses.consequence_of_loading(trigger.address)
    return addresses.consequence_of_posting(trigger.address)


def _as_answer(trigger: Trigger, meanings: set[Meaning | None]) -> Consequence | None:
    """A button that says only "Yes" does what its dialog or its page asks."""
    review = trigger.review
    is_alert = trigger.dialog == "alert" and trigger.kind == "button"
    if not (review.question or is_alert or "agrees" in meanings):
        return None
    asked = review.question or review.context.partition(" · ")[0]
    is_question = (
        trigger.dialog and _QUESTION_MARK.search(review.context) and all(field.is_hidden for field in review.fields)
    )
    if review.question or is_alert or is_question:
        return consequence_of_name(asked) or "confirms"
    # "Continue" under the heading "Send a parcel" is one step of many, but a dialog's "OK" is the last.
    named = consequence_of_name(asked)
    return named if trigger.dialog or named == "deletes" else None
