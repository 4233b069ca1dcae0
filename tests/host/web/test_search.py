import asyncio
import os

import pytest

from tabwright.bridge.protocol.web import SearchResult
from tabwright.events import Notice
from tabwright.web.search.relevance import are_about
from tests.support.chat import Chat
from tests.support.engines import baidu_page, bing_page, duckduckgo_page
from tests.support.scripted_model import call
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
        ("google", json_response({"error": {"status": "PERMISSION_DENIED"}}, 403), "2027-01-01. Choose another engine"),
        ("google", json_response({"error": {"message": f"Quota exceeded for {KEY}"}}, 429), "quota"),
        ("google", json_response({"error": {"message": "API key not valid"}}, 400), "rejected the API key"),
        ("brave", json_response({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, 422), "rejected the API key"),
        ("google", json_response({"error": {"message": "Requested entity was not found."}}, 404), "cse_id"),
        ("google", json_response({"error": {"message": "Enable it for project 7"}}, 403), "Enable it for project 7"),
        ("brave", json_response({"error": {"code": "QUOTA_LIMITED", "detail": "Month is over"}}, 429), "Month is over"),
        ("brave", json_response({"web": {"results": [{"title": "No address"}]}}), "an address that can be read"),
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


async def test_baidus_cards_serve_where_it_has_nothing_else(use, engine):
    engine("baidu", baidu_page(URLS[0]).replace("result c-container", "result-op c-container"))
    assert await use("web_search", query="x") == EXPECTED[:1]


async def test_searches_at_once_outlast_braves_limit_by_the_second(use, engine, monkeypatch):
    monkeypatch.setattr("tabwright.web.search.brave.WAIT_SECS", 0)
    answers = [ANSWERS["brave"][1]] * 3 + [json_response({"error": {"code": "RATE_LIMITED"}}, 429)] * 3
    engine("brave", lambda request: answers.pop())
    assert await asyncio.gather(*(use("web_search", query="x") for _ in range(3))) == [EXPECTED] * 3


async def test_bings_unrelated_results_are_a_failure(use, engine, site):
    engine("bing", json_response({}, 410))
    site.add("/search", bing_page(*URLS, snippet="Sign in to stream your shows"))
    assert "unrelated" in (await use("web_search", query="does caffeine affect sleep"))["error"]
    assert len(await use("web_search", query="streaming shows")) == 2


@pytest.mark.parametrize(
    ("query", "snippet"),
    [
        ("Munich forecast", "Das Wetter in München ist heute sonnig, und es wird nicht regnen"),
        ("weather in Tokyo", "東京の天気予報。今日と明日の天気、気温、降水確率"),
        ("量子计算", "Quantum computing is the use of quantum mechanics to compute"),
        ("météo à Londres demain", "The forecast for the capital, with rain and wind by the hour"),
    ],
)
async def test_bings_results_in_another_language_are_the_last_resort(app, model, engine, site, query, snippet):
    engine("bing", json_response({}, 410), fallback=["searxng"])
    site.add("/search", bing_page(*URLS, snippet=snippet))
    found, [notice] = await searched_in_a_chat(app, model, query)
    assert (found[0]["snippet"], "another language" in notice) == (snippet, True)
    assert found[0]["warning"] == notice


async def searched_in_a_chat(app, model, query):
    model.will(call("web_search", query=query), "Done")
    await (chat := Chat(app)).say("Search")
    return chat.results[0], [event.message for event in chat.events if isinstance(event, Notice)]


async def test_a_fallback_does_not_hide_a_rejected_key(app, model, engine):
    engine("duckduckgo")
    engine("tavily", json_response({"detail": {"error": f"Invalid key {KEY}"}}, 401), fallback=["duckduckgo"])
    found, [notice] = await searched_in_a_chat(app, model, "x")
    assert found == EXPECTED and "tavily: it rejected the API key" in notice and KEY not in notice


async def test_bings_word_that_there_is_nothing_is_not_believed(use, engine, site):
    engine("bing", json_response({}, 410))
    site.add("/search", '<li class="b_no">')
    assert "also tells scripts" in (await use("web_search", query="x"))["error"]


async def test_tavily_gets_no_more_than_it_takes(use, engine):
    too_long = json_response({"detail": {"error": "Query is too long. Max query length is 400 characters."}}, 400)
    engine("tavily", lambda request: too_long if len(request.json()["query"]) > 400 else ANSWERS["tavily"][1])
    assert await use("web_search", query="天气 " * 200) == EXPECTED


async def test_an_address_needs_no_scheme(use, engine, home, site):
    engine("searxng")
    home.configure({"search.searxng.base_url": site.origin.removeprefix("http://")})
    assert await use("web_search", query="x") == EXPECTED


@pytest.mark.parametrize(
    ("query", "related", "unrelated"),
    [
        ("how to install docker on debian", "Installing Docker Engine", "HOW: its meaning, and how to use it"),
        ("saffron cake", "Cornish saffron cakes", "Saffron, the spice"),
        ("recieve pakage abroad", "Receive a package", "Study abroad"),
        ("cafe zurich", "Die besten Cafés in Zürich", "Zürich Flughafen"),
        ("wie ist das Wetter in Köln", "Wetter Köln, 7 Tage", "Wie ist das in der Schule?"),
        ("погода в Москве", "Москва: прогноз погоды", "Погода в мире"),
        ("北京明天天气怎么样", "北京天气预报", "北京旅游攻略"),
        ("東京の美味しいラーメン", "東京 ラーメン 人気店", "東京都の公式ページ"),
        ("서울 날씨", "서울의 날씨는 맑음", "서울 지하철"),
        ("ما هو سعر الذهب اليوم", "أسعار ذهب عيار 21 اليوم", "ما هو الحب"),
        ("lamp -desk filetype:pdf", "Lamps", "Desk, a PDF"),
        ("AI news", "News of AI", "World news"),
        ("Red Sea", "The Red Sea", "Red, the colour"),
        ("the who", "The Who on tour", "Stream the shows"),
        ("C++", "Learn C++", "Stream your shows"),
        ("おでん", "おでんの作り方", "Stream your shows"),
        ("पानी", "पानी के फायदे", "Stream your shows"),
        ("otters OR beavers", "Beavers", "Badgers"),
        ("fast red electric cargo bike rental prices lisbon", "Cargo bike rental in Lisbon", "Fast red cars"),
    ],
)
def test_results_are_judged_by_the_words_of_the_query(query, related, unrelated):
    def page(*titles):
        return [SearchResult(title, "https://example.org/", "") for title in titles]

    assert are_about(query, page(related, related, *[unrelated] * 3))
    assert not are_about(query, page(*[unrelated] * 5))


def test_results_are_judged_by_the_site_that_was_asked_for():
    found = [SearchResult("Lamps", "https://shop.example/lamps", "")]
    assert are_about("lamps site:shop.example", found)
    assert not are_about("lamps site:docs.example", found)
