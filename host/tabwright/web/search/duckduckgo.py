from urllib.parse import parse_qs, urlsplit

from tabwright.bridge.protocol.web import Answer, SearchResult
from tabwright.phrases import phrase
from tabwright.web.search.engine import Blocked, Page, Request, ResultsPage, text_of, unrecognised

BASE_URL = "https://html.duckduckgo.com"
MAX_QUERY_CHARS = 499
# As its own form sends them. Without them it is quicker to challenge.
FORM_HEADERS = {
    "Accept-Language": "en-US,en;q=0.9",
    "Sec-Fetch-Dest": "document",
    "Sec-Fetch-Mode": "navigate",
    "Sec-Fetch-Site": "same-origin",
}


async def search(request: Request) -> list[SearchResult]:
    # A word that begins with "!" would redirect to another site.
    query = " ".join(word.lstrip("!") for word in request.query.split())[:MAX_QUERY_CHARS]
    form, action = {"q": query, "b": "", "kl": "wt-wt"}, request.url(BASE_URL, "/html/")
    # A browser adds the extension's Origin to a POST, which DuckDuckGo refuses. So the browser asks with a GET.
    url = request.url(BASE_URL, "/html/", q=query, kl="wt-wt")
    post = (action, FORM_HEADERS | {"Referer": action}, form)
    return await request.scrape(ResultsPage(url, parse, "a.result__a, a.result-link", post))


def parse(page: Page, answer: Answer) -> list[SearchResult]:
    if answer.status == 202 or page.cssselect("form#challenge-form"):
        raise Blocked(phrase("engine_challenge"))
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
