"""Remembered details for a form's empty fields. The model matches their names, and never sees their values."""

from collections.abc import Sequence
from contextlib import suppress

from tabwright.agent.guided.forms.form import Field, Value
from tabwright.agent.guided.session import Primer, Session, one_of, record
from tabwright.agent.guided.text import ends_of, estimate_tokens
from tabwright.errors import TabwrightError
from tabwright.store.messages import UserMessage
from tabwright.store.saved_texts import SavedTexts, same_name

MAX_DETAILS = 40
MAX_REQUEST_CHARS = 200
SPARE_TOKENS = 30

PRIMER = Primer(
    'For each field of a form, name the saved detail that belongs in it, or "" if none does.',
    [
        (
            "Details: Full name, Mobile, Home town, Office town\nFields: Your name, Subject, Telefon, City, Voucher\n"
            "Request: fill this in, and have it sent to where I work",
            {"Your name": "Full name", "Subject": "", "Telefon": "Mobile", "City": "Office town", "Voucher": ""},
        )
    ],
)


async def recalled(fields: Sequence[Field], request: str, session: Session) -> dict[Field, Value]:
    fields = [one for one in fields if one.kind != "boxes" and not one.control.secret]
    if not fields or not (names := _names(session)):
        return {}
    own = {one: next((name for name in names if same_name(name, one.name)), "") for one in fields}
    others, unused = [one for one in fields if not own[one]], [name for name in names if name not in own.values()]
    if others and unused:
        asked = f"Details: {', '.join(unused)}\nFields: {', '.join(one.name for one in others)}"
        asked += f"\nRequest: {ends_of(request, MAX_REQUEST_CHARS)}"
        schema = record({one.name: one_of([*unused, ""]) for one in others})
        max_tokens = SPARE_TOKENS + 4 * estimate_tokens(asked) + 8 * len(others)
        reply = await session.choose(PRIMER, [UserMessage(asked)], schema, max_tokens)
        own |= {one: reply[one.name] for one in others}
    if not any(own.values()):
        return {}
    # By a call, so that the guard learns that they were read.
    found = await session.call("recall", query=" ".join(filter(None, own.values())))
    details = {detail["name"]: detail["value"] for detail in found.value.get("details", [])}
    values: dict[Field, Value] = {one: details[name] for one, name in own.items() if name in details}
    return {one: value for one, value in values.items() if one.kind == "text" or value in one.options}


def _names(session: Session) -> list[str]:
    if "recall" in session.agent.caller.tool_names:
        with suppress(TabwrightError):  # the settings page says what is wrong with the file
            return [detail.name for detail in SavedTexts(session.agent.services.paths, "details").all()][:MAX_DETAILS]
    return []
