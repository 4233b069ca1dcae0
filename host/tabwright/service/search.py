"""The admin page's test search."""

from tabwright.agent.permissions.guard import UserGuard
from tabwright.bridge.protocol.web import SearchResult, TrySearch
from tabwright.service.handler import App, handler

SHOWN_RESULTS = 3


@handler
async def try_search(call: TrySearch, app: App) -> list[SearchResult]:
    blocked = UserGuard(app.services.config).blocked_sites()
    return await app.services.web.searcher.search(call.query, SHOWN_RESULTS, [call.engine], blocked)
