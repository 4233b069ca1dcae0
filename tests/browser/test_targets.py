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
    function draw() { document.querySelectorAll(".name").forEach((one, at) => (one[one.matches("input") ? "value" : "textContent"] = names[at])); }
    function hit(button) { const name = button.closest(".row").querySelector(".name"); hits.push(name.value || name.textContent); }</script>"""
ROWS = {
    "table": "<table>{}</table>|<tr class=row><td>Open<td class=name><td><button onclick='{}'>Delete</button>",
    "divs": "<div>{}</div>|<div class=row><span class=name></span><div><button onclick='{}'>Delete</button></div></div>",
    "menus": "<table>{}</table>|<tr class=row><td class=name><td><ul><li><button onclick='{}'>Delete</button><li><button>Edit</button></ul>",
    "cells": "<div>{}</div>|<div class=row><div class='cell name'></div><div class=cell><button onclick='{}'>Delete</button> <button>Edit</button></div></div>",
    "fields": "<table>{}</table>|<tr class=row><td><input class=name><td><button onclick='{}'>Delete</button>",
    "names": "<div>{}</div>|<p class=row><button class=name onclick='{}'></button></p>",
}


def listing(kind, handler="hit(this)"):
    outer, row = ROWS[kind].split("|")
    return f"{LIST}{outer.format(row.format(handler) * 2)}<script>draw()</script>"


def button_of(content, name):
    rest = content[content.index(name) :].replace("\n", " ")
    return annotation(rest, "Delete" if "Delete" in rest else name)


def assert_not_hit_when_recycled(page, names):
    page.run(f"names = {json.dumps(names)}; hits = []; draw()")
    first = button_of(page.read(), names[0])
    page.run("names = names.slice(2); draw()")
    assert page.click(selector=first).get("code") == "stale", names
    page.do("click", button_of(page.read(), names[2]))
    assert page.click(selector=first).get("code") == "stale"
    assert page.run("return hits") == [names[2]]


@pytest.mark.parametrize("kind", ROWS)
@pytest.mark.sampled_in_chromium
def test_a_recycled_row_takes_no_click_that_was_meant_for_another(show, kind):
    assert_not_hit_when_recycled(show(listing(kind)), ["Ada", "Bob", "Cy", "Di"])


def test_rows_are_told_apart_by_whatever_differs(show):
    page = show(listing("table"))
    for names in (
        "09:30|10:00|14:00|15:00",
        "10.0.0.12|10.0.0.13|10.0.0.44|x",
        "Plan copy|x|Plan|y",
        "9.50|8.25|7.75|6.00",
    ):
        assert_not_hit_when_recycled(page, names.split("|"))


def test_turning_the_page_makes_its_rows_stale(show):
    turn = "<button id=next onclick='names = names.slice(2); draw()'>Next</button>"
    page = show(f"<div class=card>{listing('table')}{turn}</div><div class=card><p>Help</div>")
    ada = button_of(page.read(), "Ada")
    page.do("click", "#next")
    assert (page.click(selector=ada)["code"], page.run("return hits")) == ("stale", [])


def test_text_that_changes_nearby_makes_nothing_stale(show):
    page = show("""<script>var hits = 0; onclick = ({target}) => (hits += target.matches("button"))</script>
        <div class=col><div class=group><label>Name <input></label></div>
        <div class=group><label>Message <textarea oninput="left.textContent = 195; many.textContent = 1; age.textContent = 9"></textarea></label><span id=left>200</span> left</div>
        <button>Send</button> <button>Archive (<span id=many>0</span>)</button></div><div class=col><p>Address</div>
        <ul><li>Build api, running for <b id=age>1</b>s <button>Cancel</button><li>Build web <button>Retry</button></ul>
        <p><button style="width: 200px" onmouseenter="this.textContent = 'Unfollow'">Following</button>""")
    content = page.read()
    assert (
        "Send"
        not in page.do("fill", annotation(content, '"Message'), value="Hello").partition("\n")[0].partition("Gone:")[2]
    )
    for name in ("Send", "Archive", "Cancel", "Following"):
        page.do("click", annotation(content, name))
    assert page.run("return hits") == 4


def test_after_a_deletion_no_old_stamp_hits_the_rows_that_moved_up(show):
    numbered = listing("table", "hit(this); names.shift(); draw()").replace("Open", "1", 1).replace("Open", "2")
    page = show(numbered)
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
        <input type=radio value=41><input aria-label=Again value=4711><input id=n aria-labelledby=l type=number><button>Go</button></form><p id=host value=9922 data-state='{"pw":"9922"}'></p>
        <script>host.attachShadow({mode: "open"}).innerHTML = "<b><input type=password value=9922></b>"</script>""")
    form = annotation(page.read(), "form")
    probes = [
        '#p[value^="4"]',
        "#c[value*='111']",
        'form:has([type=hidden][value^="47"])',
        '[value$="11"] ~ button',
        '#p[\\76 alue^="4"',
        "b:has([value^='9'])",
        ":host([value^='9']) input",
        """[data-state*=':"9']""",
        f'{form} x-field[value^="4"]',
    ]
    for probe in probes:
        assert page.get_tab_content(selector=probe)["code"] == "not_found", probe
    assert page.wait_for(selector=probes[0], timeout_secs=0.2)["code"] == "timeout"
    assert "password" in page.read(selector='#p:not([value^="4"])')
    assert "radio" in page.read(selector='[value="41"]')
    assert "4711" not in page.read()
    page.run("document.querySelector('[aria-label=Again]').remove()")
    page.do("fill", "#p", value="4712")
    told = [
        page.read(),
        page.fill(selector="#n", value="x"),
        page.click(selector="input"),
        page.click(selector="button"),
    ]
    said = json.dumps(told).replace(str(page.id), "").replace(page.url, "")  # these may hold the same digits
    assert not [one for one in ("471", "1111", "4 char") if one in said]
    assert page.run("return c.getAttribute('value')") == "4111 1111 1111 1111"
