import itertools
import os
import time

from hypothesis import given
from hypothesis import strategies as st

from tabwright.tools.excerpt import part_of
from tests.support.site import Response, redirect


async def test_redirects_are_followed_but_not_round_or_off_the_web(use, site):
    url = site.add("/a", redirect(site.add("/b", Response("Here", "text/plain; charset=utf-8"))))
    expected = {"url": url, "final_url": f"{site.origin}/b", "content_type": "text/plain"}
    assert await use("web_fetch", url=url) == expected | {"content": "Here", "truncated": False}
    assert "loop" in (await use("web_fetch", url=site.add("/loop", redirect("/loop"))))["error"]
    assert (await use("web_fetch", url=site.add("/out", redirect("file:///etc/hostname"))))["code"] == "denied"
    assert (await use("web_fetch", url="ftp://example.org/"))["code"] == "invalid_arguments"


async def test_a_status_is_named(use, site):
    assert "503" in (await use("web_fetch", url=site.add("/", Response(status=503))))["error"]
    assert (await use("web_fetch", url=f"{site.origin}/none"))["code"] == "not_found"


async def test_a_body_that_trickles_meets_the_timeout(use, site, home):
    home.configure({"tools.web_fetch.timeout_secs": 0.5})
    url = site.add("/", lambda request: Response(time.sleep(0.05) or "." for _ in itertools.count()))
    assert (await use("web_fetch", url=url))["code"] == "timeout"


async def test_a_proxy_comes_from_the_environment(use, site):
    os.environ["HTTP_PROXY"] = site.origin
    url = site.add("http://shop.example/p", Response("Through the proxy", "text/plain"))
    assert (await use("web_fetch", url=url))["content"] == "Through the proxy"


async def test_paging_downloads_once(use, site):
    url = site.add("/", Response(text := "word " * 100, "text/plain"))
    first = await use("web_fetch", url=url, max_length=300)
    rest = await use("web_fetch", url=url, offset=first["next_offset"])
    assert (first["content"] + rest["content"], first["truncated"], rest["truncated"]) == (text, True, False)
    assert len(site.requests) == 1


async def test_long_content_is_summarised_in_parts_with_nothing_dropped(use, site, model, home):
    home.configure({"model.context_tokens": 2000})
    model.otherwise = "Noted."
    url = site.add("/", Response(" ".join(f"fact{number}." for number in range(3000)), "text/plain"))
    assert (await use("web_fetch", url=url, prompt="Which facts?"))["content"] == "Noted."
    sent = str(model.prompts)
    assert len(model.prompts) > 3
    assert all(f"fact{number}." in sent for number in range(3000))


@given(st.text(st.sampled_from("ab \n😀")), st.integers(1, 20))
def test_pages_join_to_the_whole(text, length):
    pages = [part_of(text, 0, length)]
    while pages[-1].truncated:
        pages.append(part_of(text, pages[-1].next_offset, length))
    assert "".join(page.content for page in pages) == text
    assert all(len(page.content) <= length for page in pages)
