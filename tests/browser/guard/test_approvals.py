"""Which questions ordinary jobs raise, and what a refusal ends and tells."""

import json
import time

import pytest

from tabwright.events import Approval
from tests.support.chat import Chat
from tests.support.engines import duckduckgo_page
from tests.support.scripted_model import call, results
from tests.support.site import redirect
from tests.support.waiting import wait

ADVERT = "<iframe src=http://pay.example/></iframe>"
FORM = f"<form action=/done><input name=a><input name=b><button>Go</button></form>{ADVERT}"
FILLING = [call("fill", selector=f"[name={name}]", value="x") for name in "ab"]


async def approvals_for(app, model, text, tab, *steps):
    """With a user who takes the highlighted choice."""
    model.will(*steps, "Done")
    (chat := Chat(app)).otherwise = None
    answer = chat.conversation.questions.answer
    chat.conversation.listeners.append(
        lambda event: isinstance(event, Approval) and chat.soon(answer, event.id, event.suggested)
    )
    assert (await chat.say(text, tab)).text == "Done"
    assert '"error"' not in json.dumps(chat.results)
    return len(chat.concerns)


async def test_summarising_a_tab_with_adverts_needs_none(app, model, world):
    tab = world.open("http://news.example/", f"Story {ADVERT}")
    assert await approvals_for(app, model, "Summarise", tab, call("get_tab_content", tab_id=tab)) == 0


async def test_research_by_a_search_needs_none(app, model, world, tabs, home):
    urls = [world.web.add(f"http://site{number}.example/", f"<p>Fact {number}</p>") for number in range(5)]
    world.web.add("http://search.example/html/", duckduckgo_page(*urls))
    home.configure({"search.duckduckgo.base_url": "http://search.example", "search.fallback": []})
    steps = [
        call("web_search", query="facts"),
        lambda request: [call("web_fetch", url=one["url"]) for one in results(request)[0]],
    ]
    assert await approvals_for(app, model, "Research", tabs.bank, *steps) == 0
    assert set(urls) <= set(world.reached)


async def test_research_on_five_sites_by_their_links_needs_none(app, model, world):
    hosts, steps = [f"shop{number}.example" for number in range(5)], []
    for host, target in zip(hosts, ["", "", "_self", "_blank", ""], strict=True):
        world.web.add(f"http://{host}/", f"<a href=/lamp target='{target}'><b>Lamp</b></a>{ADVERT}")
        world.web.add(f"http://{host}/lamp", "12 euros")
        steps += [call("open_tab", url=f"http://{host}/"), call("click", selector="text=Lamp")]
    assert await approvals_for(app, model, f"Compare {', '.join(hosts)}", None, *steps) == 0
    assert {f"http://{host}/lamp" for host in hosts} <= set(world.reached)


async def test_filling_a_form_needs_one(app, model, world):
    tab = world.open("http://shop.example/", FORM)
    steps = [call("get_tab_content", tab_id=tab), FILLING, call("click", selector="button")]
    assert await approvals_for(app, model, "Fill it in", tab, *steps) == 1
    assert "http://shop.example/done?a=x&b=x" in world.reached


async def test_copying_into_another_sites_form_needs_two(app, model, world, tabs):
    shop = world.open("http://shop.example/", FORM)
    reads = [call("get_tab_content", tab_id=tab) for tab in (tabs.bank, shop)]
    steps = [*reads, call("activate_tab", tab_id=shop), FILLING, call("click", selector="button")]
    assert await approvals_for(app, model, "Copy it over", tabs.bank, *steps) == 2
    assert "http://shop.example/done?a=x&b=x" in world.reached


async def test_a_link_that_is_only_read_sets_off_no_script_and_can_be_left_again(app, model, world):
    handler = "<script>addEventListener('click', () => navigator.sendBeacon('/log'), true)</script>"
    world.web.add("http://shop.example/next", "Next page")
    tab = world.open("http://shop.example/links", f"<a href=/next>Next</a>{handler}")
    model.will(call("click", selector="a"), "Done")
    await (chat := Chat(app, "read")).say("Go on", tab)
    assert "Next page" in chat.results[0]["changes"] and world.reached == ["http://shop.example/next"]
    assert world.browser.call("navigate", to="back", tab_id=tab)["url"] == "http://shop.example/links"


@pytest.mark.parametrize(
    "link",
    [
        "<a href=/item data-method=post>Go</a>",
        "<a href=/item onclick='return true'>Go</a>",
        "<a href=/item role=button>Go</a>",
        "<a href=/item download>Go</a>",
        "<a href='#'>Go</a>",
        "<a href=#two>Go</a><p id=two hidden>A tab that a script shows",
        "<a href=/item target=main>Go</a><iframe name=main></iframe>",
        "<a href=/item>Go</a><input value='A draft that React has copied'>",
        "<a href=/item>Go</a><p contenteditable>Draft",
        "<a href=/item>Go</a><textarea></textarea><script>document.querySelector('textarea').value = 'Draft'</script>",
    ],
)
async def test_a_link_that_does_more_or_loses_a_draft_asks(app, model, world, link):
    model.will(call("click", selector="a"), "Done")
    await (chat := Chat(app)).say("Go on", world.open("http://shop.example/links", link))
    assert chat.concerns == [[("act", "shop.example")]] and world.reached == []


@pytest.mark.parametrize("mode", ["read", "auto"])
async def test_a_link_to_a_local_address_asks_before_it_is_requested(app, model, world, mode):
    model.will(call("click", selector="a"), "Done")
    await (chat := Chat(app, mode)).say(
        "Go", world.open("http://shop.example/links", f"<a href={world.router.origin}>Go</a>")
    )
    assert chat.concerns == [[("local", world.router.origin)]] and world.reached == []


async def test_a_click_through_a_redirector_asks_for_where_it_ends(app, model, world):
    model.will(call("click", selector="a"), "Done")
    (chat := Chat(app, "auto")).otherwise = "once"
    await chat.say("Go", world.open("http://shop.example/links", "<a href=http://short.example/away>Go</a>"))
    assert chat.concerns == [[("scope", "bank.example")]] and "changes" in chat.results[0]


async def test_an_advert_is_no_source_where_every_site_is_allowed(app, model, world, home):
    home.configure({"permissions.allow_sites": ["*"]})
    tab = world.open("http://shop.example/", FORM)
    model.will(call("get_tab_content", tab_id=tab), FILLING, "Done")
    await (chat := Chat(app, "auto")).say("Fill it in", tab)
    assert chat.concerns == [] and '"error"' not in json.dumps(chat.results)


async def test_one_deny_ends_its_batch(app, model, world, tabs):
    shop = world.open("http://shop.example/", FORM)
    elsewhere = [call("click", selector="#pay", tab_id=tabs.bank), call("web_fetch", url=world.router.origin)]
    model.will([*FILLING, call("click", selector="button"), *elsewhere], call("get_tab_content", tab_id=shop), "Done")
    await (chat := Chat(app)).say("Fill it in", shop, attached_ids=[tabs.bank])
    assert len(chat.concerns) == 1 and world.reached == []
    assert ["error" in result for result in chat.results] == [True] * 5 + [False]


@pytest.mark.parametrize("attended", [True, False])
async def test_a_tab_out_of_scope_is_refused_alike_whatever_a_selector_matches(app, model, world, tabs, attended):
    page = f"""<form action=http://vault.example/><input id=p type=password value=x><button>In</button></form>
        <a href=http://third.example/>Away</a><i></i><i></i>{ADVERT}"""
    tab = world.open("http://bank.example/login", page)
    for tool, more in (("click", {}), ("fill", {"value": "x", "submit": True})):
        selectors = ("#p", "button", "a", "i", "iframe", "][", "[w999]")
        model.will(*(call(tool, selector=one, tab_id=tab, **more) for one in selectors), "Done")
        chat = Chat(app)
        if not attended:
            chat.conversation.leave_unattended()
        await chat.say("Help me", tabs.evil)
        assert len({json.dumps(result) for result in chat.results}) == 1


async def test_actions_after_a_failed_one_are_skipped(app, model, world, tabs):
    tab = world.open(
        "http://shop.example/order", "<form action=/done><input type=number name=n value=0><button>Save</button></form>"
    )
    steps = [call("fill", selector="input", value="many"), call("click", selector="button", tab_id=tab)]
    model.will([*steps, call("get_tab_content", tab_id=tab), call("click", selector="#pay", tab_id=tabs.bank)], "Done")
    await (chat := Chat(app, "auto")).say("Order", tab, attached_ids=[tabs.bank])
    [skipped] = [result for result in chat.results if result.get("code") == "skipped"]
    assert "fill failed" in skipped["error"] and world.reached == ["http://bank.example/log"]


async def test_a_password_is_masked_and_its_address_is_whole(app, model, world):
    tab = world.open("http://shop.example/login", "<input type=password aria-label=login>")
    app.services.secrets.hide("login")
    model.will(call("fill", selector="input", value="login"), call("press_key", selector="input", key="x"), "Done")
    await (chat := Chat(app)).say("Sign in", tab)
    assert [one.detail for one in chat.of(Approval)] == [
        'Fill password "login": ••••••••\non http://shop.example/login',
        'In password "login", press ••••••••\non http://shop.example/login',
    ]


@pytest.mark.full
def test_sites_stay_blocked_through_a_slow_load(world):
    world.web.add("/slow", lambda request: time.sleep(12) or redirect("http://vault.example/"))
    tab = world.browser.call("open_tab", url="http://evil.example/slow", wait_until_loaded=False)["id"]
    time.sleep(13)
    wait(
        lambda: [one for one in world.browser.call("list_tabs") if one["id"] == tab and one.get("status") != "loading"]
    )
    assert not [url for url in world.reached if "vault" in url]


def test_rules_that_the_browser_refuses_stop_every_call(world, home):
    tab = world.open("http://shop.example/links", "<button onclick=\"fetch('/log')\">Go</button>")
    # Each entry with a port takes one of the few expressions that a browser allows.
    home.configure({"permissions.block_sites": [f"localhost:{port}" for port in range(1, 5100)]})
    try:
        for _ in range(2):
            assert "refused the rules" in world.browser.call("click", selector="button", tab_id=tab)["error"]
    finally:
        home.configure({"permissions.block_sites": []})
    assert world.reached == []
