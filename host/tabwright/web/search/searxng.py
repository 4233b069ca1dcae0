from tabwright.bridge.protocol.web import SearchResult
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.web.search.engine import Request, api_json, listed


async def search(request: Request) -> list[SearchResult]:
    if not request.base_url:
        raise TabwrightError("invalid_config", phrase("engine_needs_address"))
    answer = await request.send(request.url("", "/search", q=request.query, format="json"), {}, None)
    if answer.status == 403:
        raise TabwrightError("unavailable", phrase("searxng_refuses_json"))
    body = api_json(answer)
    if not body.get("results") and (silent := body.get("unresponsive_engines")):
        raise TabwrightError("unavailable", phrase("searxng_engines_silent", engines=str(silent)[:200]))
    return listed(body.get("results"), "title", "url", "content")
