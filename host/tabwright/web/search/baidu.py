import asyncio
import contextlib

from tabwright.bridge.protocol.web import Answer, SearchResult
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.web.search.engine import Blocked, Page, Request, ResultsPage, text_of, unrecognised

BASE_URL = "https://www.baidu.com"
UNWRAP_SECS = 4
RESULTS = "#content_left div.result.c-container"
CARDS = "#content_left div.result-op"  # its encyclopedia and the like, which some queries have nothing but


async def search(request: Request) -> list[SearchResult]:
    url = request.url(BASE_URL, "/s", wd=request.query, rn=20, ie="utf-8")
    found = await request.scrape(ResultsPage(url, parse, RESULTS))
    await asyncio.gather(*(_unwrap(one, request) for one in found[: request.count]))
    return found


def parse(page: Page, answer: Answer) -> list[SearchResult]:
    if "wappass.baidu.com" in answer.location or "百度安全验证" in text_of(page, "title"):
        raise Blocked(phrase("engine_captcha"))
    found = []
    for box in page.cssselect(RESULTS) or page.cssselect(CARDS):
        if (links := box.cssselect("h3 a")) and not box.cssselect("[data-tuiguang], .ec-tuiguang"):
            target = box.get("mu", "")
            url = target if target and "nourl." not in target else links[0].get("href", "")
            found.append(SearchResult(links[0].text_content(), url, text_of(box, "[class*=summary-gap_], .c-abstract")))
    if not found and not page.cssselect("div.nors, div.content_none"):
        raise unrecognised()
    return found


async def _unwrap(result: SearchResult, request: Request) -> None:
    """Only Baidu knows where its own links lead. One that it won't tell stays as it is, and still works."""
    _, is_wrapped, query = result.url.partition("://www.baidu.com/link?")
    with contextlib.suppress(TabwrightError, TimeoutError):
        if is_wrapped:
            asking = request.send(request.url(BASE_URL, f"/link?{query}"), {}, None)
            result.url = (await asyncio.wait_for(asking, UNWRAP_SECS)).location or result.url
