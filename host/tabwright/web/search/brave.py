import asyncio

from tabwright.bridge.protocol.web import SearchResult
from tabwright.web.search.engine import Request, api_json, listed

MAX_QUERY_WORDS = 50
MAX_QUERY_CHARS = 400
# Some plans take one request a second, and a step may make eight searches at once.
TRIES = 8
WAIT_SECS = 1.1


async def search(request: Request) -> list[SearchResult]:
    headers = {"X-Subscription-Token": await request.required_key("brave"), "Accept": "application/json"}
    words = " ".join(request.query.split()[:MAX_QUERY_WORDS])[:MAX_QUERY_CHARS]
    query = {"q": words, "count": request.count, "text_decorations": "false"}
    url = request.url("https://api.search.brave.com", "/res/v1/web/search", **query)
    answer = await request.send(url, headers, None)
    for _ in range(TRIES - 1):
        if answer.status != 429 or "RATE_LIMITED" not in answer.text:  # the month's quota has another code
            break
        await asyncio.sleep(WAIT_SECS)
        answer = await request.send(url, headers, None)
    body = api_json(answer, key_statuses=(401, 422) if "TOKEN_INVALID" in answer.text else (401,))
    return listed((body.get("web") or {}).get("results"), "title", "url", "description")
