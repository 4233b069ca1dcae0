from tabwright.bridge.protocol.web import SearchResult
from tabwright.errors import TabwrightError
from tabwright.web.search.engine import Request, api_json, listed


async def search(request: Request) -> list[SearchResult]:
    key = await request.required_key("google")
    if not (cse_id := request.settings.google.cse_id):
        raise TabwrightError("needs_key", "it needs a search engine id (`[search.google] cse_id`)")
    query = {"key": key, "cx": cse_id.strip(), "q": request.query, "num": request.count}
    answer = await request.send(
        request.url("https://customsearch.googleapis.com", "/customsearch/v1", **query), {}, None
    )
    is_over_quota = "quota" in answer.text.lower() or "LimitExceeded" in answer.text
    if answer.status in (403, 404, 410) and not is_over_quota:
        raise TabwrightError(
            "unavailable",
            f"it denied access (HTTP {answer.status}); this API is closed to new customers, and ends on 2027-01-01",
        )
    key_statuses = (400, 401) if "API key" in answer.text else (401,)
    return listed(
        api_json(answer, key_statuses=key_statuses, quota=(403, 429)).get("items"), "title", "link", "snippet"
    )
