from tabwright.bridge.protocol.web import SearchResult
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.web.search.engine import Request, api_json, listed, refusal_in

ENDING = phrase("google_api_closing")


async def search(request: Request) -> list[SearchResult]:
    key = await request.required_key("google")
    if not (cse_id := request.settings.google.cse_id):
        raise TabwrightError("needs_key", phrase("engine_needs_id"))
    query = {"key": key, "cx": cse_id.strip(), "q": request.query, "num": request.count}
    answer = await request.send(
        request.url("https://customsearch.googleapis.com", "/customsearch/v1", **query), {}, None
    )
    said, is_about_key = refusal_in(answer), "API key" in answer.text
    is_over_quota = "quota" in answer.text.lower() or "LimitExceeded" in answer.text
    if answer.status in (400, 404) and not is_about_key:
        raise TabwrightError("unavailable", phrase("google_refused", answer=said, closing=ENDING))
    if answer.status in (403, 410) and not is_over_quota:
        raise TabwrightError("unavailable", phrase("google_denied", answer=said, closing=ENDING))
    body = api_json(answer, key_statuses=(400, 401) if is_about_key else (401,), quota=(403, 429))
    return listed(body.get("items"), "title", "link", "snippet")
