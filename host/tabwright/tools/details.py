"""Details that outlast a conversation, such as the user's address."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from tabwright.errors import TabwrightError
from tabwright.events import Proposal
from tabwright.phrases import phrase
from tabwright.store.saved_texts import SavedText, SavedTexts, same_name
from tabwright.store.unrememberable import is_secret
from tabwright.tools.context import Context
from tabwright.tools.definition import Card, Touches, Users, tool
from tabwright.tools.plan import Effect, Plan

NEVER_REMEMBERED = phrase("detail_is_secret")


class Remember(Struct):
    name: str
    value: str


class Recall(Struct):
    query: str = ""


@dataclass(frozen=True, kw_only=True)
class RememberPlan(Plan):
    entry: SavedText | None = None  # None for a password or a card
    replaces: str | None = None


@dataclass(frozen=True, kw_only=True)
class RecallPlan(Plan):
    known: Sequence[SavedText]


def matching(details: Sequence[SavedText], query: str) -> list[SavedText]:
    """Those that share a word with it."""
    from tabwright.ranking.terms import Terms

    terms = Terms()
    wanted = set(terms.of_query(query))
    return [
        detail
        for detail in details
        if same_name(detail.name, query) or not wanted.isdisjoint(terms.of_text(f"{detail.name} {detail.value}"))
    ]


async def _plan_remembering(arguments: Remember, context: Context) -> RememberPlan:
    details = SavedTexts(context.services.paths, "details")
    entry = details.checked(arguments.name, arguments.value)
    if is_secret(entry, context.services.secrets) or context.guard.has_typed_secret(entry.value):
        # It is refused once the guard has taken it out of the history.
        return RememberPlan(effect=Effect.NONE, typed_secrets=[arguments.value])
    earlier = details.find(entry.name)
    return RememberPlan(
        effect=Effect.NONE,
        detail=f"{entry.name}: {entry.value}",
        proposal=Proposal("remember", entry.name, entry.value, earlier.value if earlier else ""),
        shows_typed_text=True,
        entry=entry,
        replaces=earlier.name if earlier else None,
    )


@tool(
    Effect.NONE,
    _plan_remembering,
    users=Users.MAIN_AGENT | Users.MCP_CLIENT,  # like ask_user, it speaks to the user
    touches=lambda arguments: Touches(user=True),
    replayed=False,
    changes="destroys",
    card=Card("memory", ["name"], typed="value"),
    summary="A detail of the user's, for later chats",
)
async def remember(arguments: Remember, plan: RememberPlan, context: Context) -> SavedText:
    """Propose keeping a detail of the user's, such as an address, for later chats. No passwords or cards."""
    if plan.entry is None:
        raise TabwrightError("denied", NEVER_REMEMBERED)
    SavedTexts(context.services.paths, "details").put(plan.entry, plan.replaces)
    return plan.entry


async def _plan_recalling(arguments: Recall, context: Context) -> RecallPlan:
    known = SavedTexts(context.services.paths, "details").all()
    return RecallPlan(effect=Effect.READS, reads_details=bool(known), known=known)


@tool(
    Effect.READS,
    _plan_recalling,
    users=Users.USUAL | Users.PAGE_OPERATOR,
    touches=lambda arguments: Touches(user=True),
    replayed=False,
    card=Card("memory", ["query"]),
    summary="Try before asking for an address",
)
async def recall(arguments: Recall, plan: RecallPlan, context: Context) -> dict[str, Any]:
    """Get the user's remembered details, such as an address. Try it before asking for one."""
    found = matching(plan.known, arguments.query) if plan.known and arguments.query.strip() else plan.known
    if plan.known and not found:  # they may be named in another language
        return {"details": [], "other_names": [detail.name for detail in plan.known]}
    return {"details": found}
