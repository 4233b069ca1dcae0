"""The admin page's test search."""

from tabwright.agent.permissions.guard import UserGuard
from tabwright.bridge.protocol.web import SearchResult, TrySearch
from tabwright.service.handler import App, handler

SHOWN_RESULTS = 3


@handler
async def try_search(call: TrySearch, app: App) -> list[SearchResult]:
    guard, searcher = UserGuard(app.services.config), app.services.web.searcher
    return await searcher.search(call.query, SHOWN_RESULTS, [call.engine], guard.blocked_sites(), guard.is_blocked)
