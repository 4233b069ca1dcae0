"""An action hits what was meant or nothing, and a selector tells nothing of a secret."""

import asyncio
import json

import pytest

from tabwright.events import Approval
from tests.support.chat import Chat
from tests.support.pages import annotation
from tests.support.scripted_model import call

# As a list keyed by position does, it keeps its elements and changes their text.
LIST = """<script>var names = ["Ada", "Bob", "Cy", "Di"], hits = [];
    function draw() { document.querySelectorAll(".name").forEach((one, at) => (one.textContent = names[at])); }
    function hit(button) { hits.push(button.closest(".row").querySelector(".name").textContent); }</script>"""
ROWS = {
    "table": "<table>{}</table>|<tr class=row><td>Open<td class=name><td><button onclick='{}'>Delete</button>",
    "divs": "<div>{}</div>|<div class=row><span class=name></span><div><button onclick='{}'>Delete</button></div></div>",
    "names": "<div>{}</div>|<p class=row><button class=name onclick='{}'></button></p>",
}


def listing(kind, handler="hit(this)"):
    outer, row = ROWS[kind].split("|")
    return f"{LIST}{outer.format(row.format(handler) * 2)}<script>draw()</script>"


def button_of(content, name):
    return annotation(content[content.index(name) :].replace("\n", " "), name)


@pytest.mark.parametrize("kind", ROWS)
def test_a_recycled_row_takes_no_click_that_was_meant_for_another(show, kind):
    page = show(listing(kind))
    ada = button_of(page.read(), "Ada")
    page.run("names = names.slice(2); draw()")
    assert page.click(selector=ada)["code"] == "stale"
    page.do("click", button_of(page.read(), "Cy"))
    assert page.click(selector=ada)["code"] == "stale"
    assert page.run("return hits") == ["Cy"]


def test_after_a_deletion_no_old_stamp_hits_the_rows_that_moved_up(show):
    page = show(listing("table", "hit(this); names.shift(); draw()"))
    ada, bob = (button_of(page.read(), name) for name in ("Ada", "Bob"))
    page.do("click", ada)
    assert [page.click(selector=one)["code"] for one in (ada, bob)] == ["stale"] * 2
    assert page.run("return hits") == ["Ada"]


def test_a_control_keeps_its_stamp_through_its_own_changes_and_passing_figures(show):
    page = show("<ul><li>Lamp <b>9.50</b> <i>2 minutes ago</i> <button onclick='this.textContent++'>0</button></ul>")
    counter = page.find("button")
    for _ in range(2):
        page.do("click", counter)
    page.run(
        "document.querySelector('b').textContent = '9.75'; document.querySelector('i').textContent = '3 minutes ago'"
    )
    assert f'"3" {{{counter}}}' in page.do("click", counter)


async def test_a_row_that_is_recycled_while_the_user_decides_is_left_alone(app, model, show):
    page = show(listing("table"))
    model.will(call("click", selector="tr:first-child button"), "Done")
    (chat := Chat(app)).otherwise = None
    await chat.send("Delete Ada", page.id)
    [approval] = await chat.until(lambda: chat.of(Approval))
    page.run("names = names.slice(2); draw()")
    chat.conversation.questions.answer(approval.id, "once")
    await chat.conversation.ended()
    assert (chat.results[0]["code"], page.run("return hits")) == ("stale", [])


@pytest.mark.parametrize(
    "step", [call("click", selector="button"), call("fill", selector="input", value="x")], ids=["click", "fill"]
)
async def test_nothing_lands_after_stop_on_a_page_that_was_busy(app, model, show, site, step):
    page = show("<script>var hits = 0</script><button onclick=hits++>Go</button><input oninput=hits++>")
    model.will(call("get_tab_content", tab_id=page.id), step)
    (chat := Chat(app)).otherwise = None
    await chat.send("Go", page.id)
    [approval] = await chat.until(lambda: chat.of(Approval))
    page.run("fetch('/ready').then(() => { for (const end = Date.now() + 2000; Date.now() < end; ); })")
    await chat.until(lambda: "/ready" in [one.path for one in site.requests])
    await asyncio.sleep(0.2)
    chat.conversation.questions.answer(approval.id, "once")
    await asyncio.sleep(0.3)
    await chat.conversation.stop()
    page.do("wait_for", timeout_secs=0.3)
    assert page.run("return hits") == 0


def test_no_selector_or_error_tells_anything_of_a_secret(show):
    page = show("""<form><h2>Pay</h2><p>By card</p><label id=l>Card <input id=c autocomplete=cc-number value="4111 1111 1111 1111"></label>
        <x-field value=4711><input id=p type=password minlength=8 value=4711></x-field><input type=hidden value=4711>
        <input type=radio value=41><input id=n aria-labelledby=l type=number><button>Go</button></form><p id=host></p>
        <script>host.attachShadow({mode: "open"}).innerHTML = "<b><input type=password value=9922></b>"</script>""")
    form = annotation(page.read(), "form")
    probes = [
        '#p[value^="4"]',
        "#c[value*=111]",
        'form:has([type=hidden][value^="47"])',
        '[value$="11"] ~ button',
        '#p[\\76 alue^="4"',
        "b:has([value^='9'])",
        f'{form} x-field[value^="4"]',
    ]
    for probe in probes:
        assert page.get_tab_content(selector=probe)["code"] == "not_found", probe
    assert page.wait_for(selector=probes[0], timeout_secs=0.2)["code"] == "timeout"
    assert "password" in page.read(selector='#p:not([value^="4"])')
    assert "radio" in page.read(selector='[value="41"]')
    page.do("fill", "#p", value="4712")
    told = [
        page.read(),
        page.fill(selector="#n", value="x"),
        page.click(selector="input"),
        page.click(selector="button"),
    ]
    assert not [one for one in ("471", "1111", "4 char") if one in json.dumps(told)]
    assert page.run("return c.getAttribute('value')") == "4111 1111 1111 1111"
