import base64
from functools import partial
from urllib.parse import parse_qs, urlsplit

from tabwright.bridge.protocol.web import Answer, SearchResult
from tabwright.phrases import phrase
from tabwright.web.search.engine import (
    Blocked,
    Page,
    Request,
    ResultsPage,
    Unchecked,
    api_json,
    listed,
    text_of,
    unrecognised,
)
from tabwright.web.search.relevance import are_about, share_language

RETIRED = 410
RESULTS = "#b_results > li.b_algo"


async def search(request: Request) -> list[SearchResult]:
    if not request.in_tab and (key := await request.key()):
        url = request.url("https://api.bing.microsoft.com", "/v7.0/search", q=request.query, count=request.count)
        answer = await request.send(url, {"Ocp-Apim-Subscription-Key": key}, None)
        if answer.status != RETIRED:
            body = api_json(answer, quota=(403, 429))
            return listed(body.get("webPages", {}).get("value"), "name", "url", "snippet")
    url = request.url("https://www.bing.com", "/search", q=request.query)
    return await request.scrape(ResultsPage(url, partial(_related, request.query), RESULTS, feigns_nothing=True))


def _related(query: str, page: Page, answer: Answer) -> list[SearchResult]:
    found = parse(page, answer)
    if found and not are_about(query, found):
        raise Blocked(phrase("engine_results_unrelated")) if share_language(query, found) else Unchecked(found)
    return found


def parse(page: Page, answer: Answer) -> list[SearchResult]:
    if page.cssselect("div.captcha"):
        raise Blocked(phrase("engine_captcha"))
    for icon in page.cssselect("span.algoSlug_icon"):
        icon.drop_tree()
    found = [
        SearchResult(link.text_content(), _target(link.get("href", "")), text_of(box, "p"))
        for box in page.cssselect(RESULTS)
        for link in box.cssselect("h2 a")[:1]
    ]
    if not found and not page.cssselect(".b_no"):
        raise unrecognised()
    return [one for one in found if "bing.com/aclick" not in one.url]


def _target(url: str) -> str:
    if not url.removeprefix("https://www.bing.com").startswith("/ck/a"):
        return url
    wrapped = parse_qs(urlsplit(url).query).get("u", [""])[0].removeprefix("a1")
    try:
        return base64.urlsafe_b64decode(wrapped + "===").decode()
    except ValueError:
        return ""
