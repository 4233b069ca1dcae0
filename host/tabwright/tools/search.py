"""Searching the web."""

from typing import Annotated

from msgspec import Meta, Struct, structs

from tabwright.errors import TabwrightError
from tabwright.events import Notice
from tabwright.phrases import Phrase, phrase
from tabwright.tools.context import Context
from tabwright.tools.definition import Card, Users, tool
from tabwright.tools.plan import Effect, Plan
from tabwright.tools.traits import Traits

MAX_RESULTS = 10


class WebSearch(Struct):
    query: Annotated[str, Meta(max_length=1000)]
    max_results: int = 5


async def _plan(arguments: WebSearch, context: Context) -> Plan:
    return Plan(effect=Effect.READS, query=arguments.query, detail=arguments.query)


@tool(
    Effect.READS,
    _plan,
    users=Users.USUAL | Users.RESEARCHER,
    replayed=False,
    card=Card("search", ["query"], urls="given"),
    timeout_secs=120,
    traits=Traits(reading="results", text="query"),
    is_common=True,
)
async def web_search(arguments: WebSearch, plan: Plan, context: Context) -> list[dict[str, str]]:
    """Search the web. Gives titles, URLs and snippets."""
    if not arguments.query.strip():
        raise TabwrightError("invalid_arguments", phrase("query_empty"))
    count, guard = max(1, min(arguments.max_results, MAX_RESULTS)), context.guard

    doubt: dict[str, str] = {}

    def tell(notice: Phrase) -> None:
        if notice.code == "search_results_foreign":  # a model or a program sees no notice
            doubt["warning"] = notice.for_model()
        context.caller.emit(Notice.of(notice))

    found = await context.services.web.searcher.search(
        arguments.query, count, (), guard.blocked_sites(), guard.is_blocked, tell
    )
    context.guard.saw_links(result.url for result in found)
    return [structs.asdict(result) | doubt for result in found]
