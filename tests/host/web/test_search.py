import os

import pytest

from tests.support.engines import baidu_page, bing_page, duckduckgo_page
from tests.support.site import Response, json_response, redirect

URLS = ["https://one.example/é?a=1&b=2", "https://www.two.example/", "http://two.example#top"]
EXPECTED = [{"title": "Title & more", "url": url, "snippet": "A snippet"} for url in URLS[:2]]
KEY = "the-search-key"


def listing(title, url, snippet):
    return [{title: "Title &amp; <strong>more</strong>", url: one, snippet: "A <b>snippet</b>"} for one in URLS]


ANSWERS = {
    "duckduckgo": ("/html/", duckduckgo_page(*URLS)),
    "bing": ("/v7.0/search", json_response({"webPages": {"value": listing("name", "url", "snippet")}})),
    "baidu": ("/s", baidu_page(*URLS)),
    "google": ("/customsearch/v1", json_response({"items": listing("title", "link", "snippet")})),
    "brave": ("/res/v1/web/search", json_response({"web": {"results": listing("title", "url", "description")}})),
    "tavily": ("/search", json_response({"results": listing("title", "url", "content")})),
    "searxng": ("/search", json_response({"results": listing("title", "url", "content")})),
}


@pytest.fixture
def engine(home, site):
    def engine(name, answer=None, fallback=()):
        home.configure({f"search.{one}.base_url": site.origin for one in ANSWERS} | {"search.google.cse_id": "cx1"})
        home.configure({"search.engine": name, "search.fallback": list(fallback)})
        os.environ[f"TABWRIGHT_SECRET_SEARCH_{name.upper()}"] = KEY
        site.add(ANSWERS[name][0], answer or ANSWERS[name][1])

    return engine


@pytest.mark.parametrize("name", ANSWERS)
async def test_results_are_unwrapped_plain_and_unique_with_no_ads(use, engine, site, name):
    engine(name)
    assert await use("web_search", query="a&b=c 天气") == EXPECTED
    [request] = site.requests
    sent = f"{request.url} {request.body.decode()}"
    assert "a%26b%3Dc+%E5%A4%A9%E6%B0%94" in sent or '"a&b=c 天气"' in sent
    assert (KEY in f"{request.url} {request.headers}") == (name in ("bing", "google", "brave", "tavily"))


@pytest.mark.parametrize(("asked", "given"), [(None, 5), ("2", 2), (50, 10), (0, 1)])
async def test_the_count_is_clamped(use, engine, asked, given):
    engine("duckduckgo", duckduckgo_page(*(f"https://example.org/{number}" for number in range(15))))
    assert len(await use("web_search", query="x", max_results=asked)) == given


@pytest.mark.parametrize(
    ("name", "answer", "cause"),
    [
        ("duckduckgo", Response('<form id="challenge-form">', status=202), "challenge"),
        ("duckduckgo", "<p>Something else</p>", "no results"),
        ("baidu", redirect("https://wappass.baidu.com/static/captcha"), "captcha"),
        ("google", json_response({"error": {"status": "PERMISSION_DENIED"}}, 403), "closed to new customers"),
        ("google", json_response({"error": {"message": f"Quota exceeded for {KEY}"}}, 429), "quota"),
        ("google", json_response({"error": {"message": "API key not valid"}}, 400), "rejected the API key"),
        ("brave", json_response({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, 422), "rejected the API key"),
        ("brave", json_response({"web": [1]}), "unknown shape"),
        ("tavily", json_response({"detail": {"error": "Plan limit"}}, 432), "Plan limit"),
        ("searxng", Response(status=403), "search.formats"),
        ("searxng", json_response({"results": [], "unresponsive_engines": [["a", "timeout"]]}), "timeout"),
    ],
)
async def test_a_failure_names_its_cause_and_no_key(use, engine, name, answer, cause):
    engine(name, answer)
    error = (await use("web_search", query="x"))["error"]
    assert cause in error
    assert KEY not in error


@pytest.mark.parametrize(
    ("name", "answer"),
    [("duckduckgo", '<p class="no-results">'), ("baidu", '<div class="nors">'), ("google", json_response({}))],
)
async def test_a_page_that_says_there_is_nothing_is_an_empty_list(use, engine, name, answer):
    engine(name, answer)
    assert await use("web_search", query="x") == []


async def test_the_fallback_and_then_bings_page_are_tried(use, engine, site):
    engine("bing", json_response({"error": {"code": "Gone"}}, 410))
    engine("duckduckgo", Response(status=403), fallback=["bing"])
    site.add("/search", bing_page(*URLS))
    assert await use("web_search", query="!w x") == EXPECTED
    assert [request.path for request in site.requests] == ["/html/", "/v7.0/search", "/search"]
    assert site.requests[0].body.startswith(b"q=w+x&")


async def test_baidus_own_link_is_followed_for_its_target(use, engine, site):
    engine("baidu", baidu_page("http://nourl.ubs.baidu.com/1"))
    site.add("/link", redirect("https://real.example/"))
    assert (await use("web_search", query="x"))[0]["url"] == "https://real.example/"
