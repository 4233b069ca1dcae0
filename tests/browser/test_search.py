"""Engines that turn the host away, and what the browser then does."""

import asyncio
import json
import threading
from contextlib import closing

import pytest

from tests.support.engines import bing_page, duckduckgo_page
from tests.support.site import Response, Site, redirect
from tests.support.waiting import wait

pytestmark = pytest.mark.sampled_in_chromium
FOUND = "https://sleep.example/"
CHALLENGE = Response('<form id="challenge-form">', status=202)
QUERY = "caffeine and sleep"


@pytest.fixture(autouse=True)
def engines(browser, home, site):
    home.configure({"search.duckduckgo.base_url": site.origin, "search.bing.base_url": site.origin})
    site.add("/html/", CHALLENGE)


def way(request):
    if "Tabwright" in request.headers["User-Agent"]:
        return "host"
    return "tab" if request.headers["Sec-Fetch-Mode"] == "navigate" else "fetch"


def ways(site):
    return [(request.path, way(request)) for request in site.requests if request.path != "/favicon.ico"]


async def test_duckduckgo_is_asked_again_with_no_origin(use, site):
    def engine(request):
        if request.headers["Origin"]:
            return Response("forbidden", status=403)
        return CHALLENGE if way(request) == "host" else duckduckgo_page(FOUND)

    site.add("/html/", engine)
    assert [one["url"] for one in await use("web_search", query=QUERY)] == [FOUND]
    assert ways(site) == [("/html/", "host"), ("/html/", "fetch")]
    assert site.requests[-1].query["q"] == QUERY


@pytest.mark.parametrize(
    "for_scripts", [bing_page("https://shows.example/"), pytest.param('<li class="b_no">', marks=pytest.mark.full)]
)
async def test_the_last_resort_is_a_background_tab_that_is_closed_again(use, site, home, for_scripts):
    home.configure({"search.engine": "bing", "search.fallback": ["searxng"]})
    results = json.dumps(bing_page(FOUND, snippet="How caffeine affects sleep"))
    asked, looked = threading.Event(), threading.Event()

    def engine(request):
        if way(request) != "tab":
            return for_scripts
        asked.set()
        looked.wait(30)
        return f"<body><script>setTimeout(() => document.body.innerHTML = {results}, 200)</script>"

    site.add("/search", engine)
    before = await use("list_tabs")
    searching = asyncio.create_task(use("web_search", query=QUERY))
    assert await asyncio.to_thread(asked.wait, 30)
    during = await use("list_tabs")
    looked.set()
    assert [one["url"] for one in await searching] == [FOUND]
    assert len(during) == len(before) + 1
    assert [tab for tab in during if tab["active"]] == before == await use("list_tabs")


@pytest.mark.full
async def test_a_failure_in_every_way_names_each(use, site):
    site.add("/search", bing_page("https://shows.example/"))
    error = (await use("web_search", query=QUERY))["error"]
    assert "duckduckgo in a tab: it sent a challenge" in error
    assert "bing in a tab: its results were unrelated" in error
    assert ways(site) == [
        *((path, how) for path in ("/html/", "/search") for how in ("host", "fetch")),
        *((path, "tab") for path in ("/html/", "/search")),
    ]
    assert len(await use("list_tabs")) == 1


@pytest.mark.full
async def test_no_tab_hides_that_a_key_is_rejected(app, use, site, home):
    home.configure({"search.engine": "bing", "search.fallback": []})
    await app.services.secrets.set("search.bing", "wrong-key")
    site.add("/v7.0/search", Response(status=401))
    site.add("/search", bing_page(FOUND, snippet="How caffeine affects sleep"))
    assert "rejected the API key" in (await use("web_search", query=QUERY))["error"]
    assert ways(site) == [("/v7.0/search", "host")]


@pytest.mark.full
async def test_stop_closes_the_tab(use, site, home, browser):
    home.configure({"search.fallback": []})
    searching = asyncio.create_task(use("web_search", query=QUERY))
    await asyncio.to_thread(wait, lambda: ("/html/", "tab") in ways(site))
    searching.cancel()
    await asyncio.to_thread(wait, lambda: len(browser.driver.window_handles) == 1)


@pytest.mark.full
def test_no_tab_loads_a_blocked_site(browser, site, home):
    home.configure({"search.fallback": [], "permissions.block_sites": [site.origin]})
    assert "block_sites" in browser.call("web_search", query=QUERY)["error"]
    assert ways(site) == [("/html/", "host")]

    with closing(Site()) as blocked:
        home.configure({"permissions.block_sites": [blocked.origin]})
        site.add("/html/", lambda request: redirect(blocked.origin) if way(request) == "tab" else CHALLENGE)
        assert "failed to load" in browser.call("web_search", query=QUERY)["error"]
        assert blocked.requests == []
    assert len(browser.call("list_tabs")) == 1
