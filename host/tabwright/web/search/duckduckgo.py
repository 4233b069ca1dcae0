from urllib.parse import parse_qs, urlsplit

from tabwright.bridge.protocol.web import Answer, SearchResult
from tabwright.web.search.engine import Blocked, Page, Request, text_of, unrecognised

MAX_QUERY_CHARS = 499


async def search(request: Request) -> list[SearchResult]:
    # A word that begins with "!" would redirect to another site.
    query = " ".join(word.lstrip("!") for word in request.query.split())[:MAX_QUERY_CHARS]
    form = {"q": query, "b": "", "kl": "wt-wt"}
    return await request.scrape(request.url("https://html.duckduckgo.com", "/html/"), form, parse)


def parse(page: Page, answer: Answer) -> list[SearchResult]:
    if answer.status == 202 or page.cssselect("form#challenge-form"):
        raise Blocked("it sent a challenge page, to tell people from robots")
    found = [
        _result(link, text_of(box, ".result__snippet"))
        for box in page.cssselect(".web-result:not(.result--ad), .result:not(.result--ad)")
        for link in box.cssselect("a.result__a")
    ]
    for link in page.cssselect("tr:not(.result-sponsored) > td a.result-link"):  # the lite page
        below = next(link.iterancestors("tr")).getnext()
        found.append(_result(link, "" if below is None else text_of(below, ".result-snippet")))
    if not found and not page.cssselect(".result--no-result, .no-results"):
        raise unrecognised()
    return [one for one in found if "duckduckgo.com/y.js" not in one.url]


def _result(link: Page, snippet: str) -> SearchResult:
    url = link.get("href", "")
    if url.startswith(("//duckduckgo.com/l/", "https://duckduckgo.com/l/", "/l/")):
        url = parse_qs(urlsplit(url).query).get("uddg", [""])[0]
    return SearchResult(link.text_content(), url, snippet)
