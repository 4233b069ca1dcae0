import msgspec

from tabwright.bridge.protocol.web import SearchResult
from tabwright.web.search.engine import Request, api_json, listed

MAX_QUERY_CHARS = 400


async def search(request: Request) -> list[SearchResult]:
    key = await request.key()
    headers = {"Authorization": f"Bearer {key}"} if key else {"X-Tavily-Access-Mode": "keyless"}
    body = msgspec.json.encode({"query": request.query[:MAX_QUERY_CHARS], "max_results": request.count})
    url = request.url("https://api.tavily.com", "/search")
    answer = await request.send(url, headers | {"Content-Type": "application/json"}, body)
    return listed(api_json(answer, quota=(429, 432, 433)).get("results"), "title", "url", "content")
