from tabwright.bridge.protocol.web import SearchResult
from tabwright.errors import TabwrightError
from tabwright.web.search.engine import Request, api_json, listed


async def search(request: Request) -> list[SearchResult]:
    if not request.base_url:
        raise TabwrightError("invalid_config", "it needs your instance's address (`[search.searxng] base_url`)")
    answer = await request.send(request.url("", "/search", q=request.query, format="json"), {}, None)
    if answer.status == 403:
        raise TabwrightError(
            "unavailable", "it refuses JSON (HTTP 403); add json to search.formats in its settings.yml"
        )
    body = api_json(answer)
    if not body.get("results") and (silent := body.get("unresponsive_engines")):
        raise TabwrightError("unavailable", f"its engines did not answer: {str(silent)[:200]}")
    return listed(body.get("results"), "title", "url", "content")
