"""The remembered details that may go into a field. A small model is never shown the others, which it would mix in."""

from contextlib import suppress

from tabwright.agent.guided.page import Widget
from tabwright.agent.guided.session import Session
from tabwright.errors import TabwrightError
from tabwright.store.saved_texts import SavedText, SavedTexts, same_name
from tabwright.tools.details import matching


def has_own_detail(field: Widget, session: Session) -> bool:
    return any(same_name(detail.name, field.label) for detail in _known(field, session))


async def recalled(field: Widget, session: Session) -> tuple[str | None, list[str]]:
    """The value of the detail that is named as the field is, and the values of those that are named much like it."""
    known = _known(field, session)
    if not known or not matching(known, field.label):
        return None, []
    # By a call, so that the guard learns that they were read.
    found = (await session.call("recall", query=field.label)).value.get("details", [])
    own = next((detail["value"] for detail in found if same_name(detail["name"], field.label)), None)
    return own, list(dict.fromkeys(detail["value"] for detail in found))


def _known(field: Widget, session: Session) -> list[SavedText]:
    if field.kind in ("text", "choice") and not field.control.secret and "recall" in session.agent.caller.tool_names:
        with suppress(TabwrightError):  # the settings page says what is wrong with the file
            return SavedTexts(session.agent.services.paths, "details").all()
    return []
