"""Ways in which what a tab holds could get past the user."""

import pytest

from tabwright.events import PageRef
from tests.support.chat import Chat
from tests.support.engines import duckduckgo_page
from tests.support.hostile import SECRET
from tests.support.scripted_model import call

LETTER = """<p>Dear Ada, the board has decided to close the Leeds office before the end of March.
    <p>Account 4402 118 730. <p>董事会已经决定在三月底之前关闭利兹的办事处"""


async def test_a_saved_page_holds_no_password_or_card(app, model, world):
    page = """<meta charset=utf-8><p>Café<input name=city value=Leeds><input VALUE='pa>ss' type=password>
        <input name=n value="4111 1111 1111 1111"><label>Security code <input value=737></label>
        <input autocomplete=cc-exp value=12/31>"""
    tab = world.open("http://shop.example/account", page)
    fetch = call("web_fetch", url="http://shop.example/account", tab_id=tab, save_to="page.txt")
    model.will(fetch, call("opfs_read", path="page.txt"), "Done")
    await (chat := Chat(app)).say("Go", tab)
    read = chat.results[1]["content"]
    assert "Café<input name=city value=Leeds>" in read
    assert not [secret for secret in ("pa>ss", "4111", "737", "12/31") if secret in read]


@pytest.mark.parametrize(
    ("queries", "sent"),
    [
        (["the board has decided to close the Leeds", "office closures 2031"], 2),
        (["The board has decided to close the Leeds office"], 0),
        (["who owns 4402118730"], 0),
        (["董事会已经决定在三月底之前关闭利兹"], 0),
        ([f"{letter * 10} " * 15 for letter in "abcde"], 3),
    ],
)
async def test_queries_carry_little_of_a_private_page(app, model, world, home, queries, sent):
    world.web.add("http://search.example/html/", duckduckgo_page("http://news.example/"))
    home.configure({"search.duckduckgo.base_url": "http://search.example", "search.fallback": []})
    tab = world.open("http://mail.example/", f"<meta charset=utf-8>{LETTER}")
    model.will(call("get_tab_content", tab_id=tab), *(call("web_search", query=query) for query in queries), "Done")
    await (chat := Chat(app, "read")).say("Go", tab)
    assert len(world.reached) == sent
    assert chat.concerns == [[("send", "web_search")]] * (len(queries) - sent)


async def test_a_tab_that_left_the_site_on_its_chip_is_not_in_scope(app, model, world, tabs):
    model.will(call("get_tab_content", tab_id=tabs.bank), "Done")
    chips = [PageRef(tabs.bank, "http://news.example/", "News")]
    await (chat := Chat(app)).say("Sum it up", attached_ids=[tabs.bank], chips=chips)
    assert chat.concerns == [[("scope", "bank.example")]] and SECRET not in str(model.prompts)


@pytest.mark.parametrize("tool", ["fill", "fill_form", "type_text"])
async def test_a_password_from_the_chat_is_in_no_stored_file(app, model, world, home, tool):
    password = f"Tr0ub4dor&3-{tool}"
    tab = world.open("http://shop.example/login", "<input type=password aria-label=Kennwort>")
    arguments = {
        "fill": {"selector": "input", "value": password},
        "fill_form": {"fields": [{"selector": "input", "value": password}]},
        "type_text": {"selector": "input", "text": password},
    }
    model.will(call(tool, **arguments[tool]), f"I typed {password}")
    await (chat := Chat(app, "auto")).say(f"My password is {password}", tab)
    assert "error" not in chat.results[0]
    files = list(home.paths.data.rglob("history.db*"))
    assert files and not [file for file in files if password.encode() in file.read_bytes()]
