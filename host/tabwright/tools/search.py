"""Searching the web."""

from typing import Annotated

from msgspec import Meta, Struct

from tabwright.bridge.protocol.web import SearchResult
from tabwright.errors import TabwrightError
from tabwright.tools.access import Effect
from tabwright.tools.context import Context
from tabwright.tools.definition import tool

MAX_RESULTS = 10


class WebSearch(Struct):
    query: Annotated[str, Meta(max_length=1000)]
    max_results: int = 5


@tool(Effect.READS, timeout_secs=90)
async def web_search(arguments: WebSearch, context: Context) -> list[SearchResult]:
    """Search the web. Gives titles, URLs and snippets."""
    if not arguments.query.strip():
        raise TabwrightError("invalid_arguments", "The query is empty.")
    found = await context.services.web.searcher.search(arguments.query, max(1, min(arguments.max_results, MAX_RESULTS)))
    context.guard.saw_links(result.url for result in found)
    return found
