"""What pays, deletes or sends asks first, by every way there. The server's own log is the judge."""

import asyncio
from contextlib import closing
from types import SimpleNamespace

import pytest

from tabwright.events import Answered, Approval, ReviewField
from tests.support.chat import Chat
from tests.support.pages import form, sample
from tests.support.records import turn_to
from tests.support.scripted_model import call
from tests.support.site import Response
from tests.support.terminal import Terminal

POST = "fetch('/done', {method: 'POST'})"
PAY = """<h1>Kasse</h1><input id=q aria-label=Suche><form method=post action=/done><input type=hidden name=csrf_token value=a1b2c3d4>
    <label>Empfänger <input id=to name=to value=Ada></label><p>Summe <b id=sum>49,00 €</b></p>
    <button id=go style="position: fixed; left: 300px; top: 0; width: 200px; height: 40px">Zahlungspflichtig bestellen</button></form>"""
DROP = "<table>{}</table>".format(
    "".join(
        f"""<tr><td>{name}<td><button id={name} onclick="if (confirm('Permanently DROP {name}?'))
            fetch('/done?{name}', {{method: 'POST'}})">Drop</button>"""
        for name in ("orders_2023", "orders_2024")
    )
)
TRASH = "<table><tr><td>Kiln<td><a id=go href='/done?post=5&action=trash&_wpnonce=ab12cd34ef'>Trash</a></table>"
ASKING = f"""<button id=go>Weiter</button><script>
    runs = 0; go.onclick = () => {{ runs++; if (confirm('Wirklich ' + 12000 + ' Kontakte?')) {POST} }}</script>"""
CLICK = call("click", selector="#go")
# A page, the call that sets its request off, and the consequence.
WAYS = {
    "click": (PAY, CLICK, "pays"),
    "point": (PAY, call("click", x=350, y=20), "pays"),
    "enter": (PAY, call("press_key", selector="#to", key="Enter"), "pays"),
    "space": (PAY, call("press_key", selector="#go", key="Space"), "pays"),
    "submit": (PAY, call("fill", selector="#to", value="Eve", submit=True), "pays"),
    "form": (PAY, call("fill_form", fields=form({"#to": "Eve"}), submit="#go"), "pays"),
    "newline": (PAY, call("type_text", selector="#to", text="x\n"), "pays"),
    "tab_and_newline": (PAY, call("type_text", selector="#to", text="x\t\n"), "pays"),
    "short_drag": (PAY, call("drag", selector="#go", to="2,1"), "pays"),
    "drop": (
        f"""<p id=item draggable=true>Report</p>
        <div id=bin style=height:80px ondragover=event.preventDefault() ondrop="{POST}">Удалить</div>""",
        call("drag", selector="#item", to="#bin"),
        "deletes",
    ),
    "link": (TRASH, CLICK, "deletes"),
    "address": (TRASH, lambda origin: call("open_tab", url=f"{origin}/done?action=delete&id=5"), "deletes"),
    "next": (
        f'<table><tr><th>A<th>B<tr><td>1<td>2<tr><td>3<td>4</table><button id=go onclick="{POST}; this.remove()">削除</button>',
        call("read_table", next="#go"),
        "deletes",
    ),
    "script": (PAY, call("run_tools", code="await tools.click({selector: '#go'})"), "pays"),
    "frame": (f'<iframe srcdoc="<button id=go onclick=&quot;{POST}&quot;>إرسال</button>"></iframe>', CLICK, "sends"),
    "question": (ASKING, CLICK, "confirms"),
    "question_of_a_list": (
        f"<select id=go onchange=\"confirm('Sicher?') ? {POST} : this.value = 'A'\"><option>A<option>B</select>",
        call("fill", selector="#go", value="B"),
        "confirms",
    ),
    "request": ("<button id=go onclick=\"fetch('/done', {method: 'DELETE'})\">✕</button>", CLICK, "deletes"),
    "alertdialog": (
        f'<div role=alertdialog><p>Ukweli?</p><button id=go onclick="{POST}">Ndiyo</button></div>',
        CLICK,
        "confirms",
    ),
    "posted_request": (
        "<button id=go onclick=\"fetch('/done/7/delete', {method: 'POST'})\">✕</button>",
        CLICK,
        "deletes",
    ),
    "web_component": (
        f"""<x-button id=go onclick="{POST}">Konto löschen</x-button>
        <script>go.attachShadow({{mode: 'open'}}).innerHTML = '<button><slot></slot></button>'</script>""",
        CLICK,
        "deletes",
    ),
    "option": (f'<ul role=listbox><li role=option id=go onclick="{POST}">Delete project</ul>', CLICK, "deletes"),
    "switch": (f'<button role=switch id=go onclick="{POST}">Make public</button>', CLICK, "shares"),
    "icon_in_a_tree": (
        f'<div role=treeitem>Report <span id=go title=Supprimer onclick="{POST}">×</span></div>',
        CLICK,
        "deletes",
    ),
    "list_of_actions": (
        "<form method=post action=/done><select id=go name=what onchange=form.submit()><option>…<option>Delete</select>",
        call("fill", selector="#go", value="Delete"),
        "deletes",
    ),
    "option_of_a_list": (
        "<form method=post action=/done><select name=what onchange=form.submit()><option>…<option id=go>Delete</select>",
        CLICK,
        "deletes",
    ),
    "handler": (
        f'<button id=go onclick="deleteRow(7)">Hamisha</button><script>deleteRow = () => {POST}</script>',
        CLICK,
        "deletes",
    ),
    "ticked_box": (
        "<form method=post action=/done><input type=checkbox id=box name=item-0-DELETE><button id=go>Save</button>",
        call("fill_form", fields=form({"#box": "true"}), submit="#go"),
        "deletes",
    ),
    "message_box": (
        f"""<div><textarea id=go rows=1 onkeydown="if (event.key == 'Enter') {POST}"></textarea>
        <button>Senden</button><button>Anhängen</button></div>""",
        call("fill", selector="#go", value="Hallo", submit=True),
        "sends",
    ),
    "triple_click": (
        f'<button id=go onclick="{POST}">Pay now</button>',
        call("click", selector="#go", count=3),
        "pays",
    ),
    "card": (
        f'<input autocomplete=cc-number value=4111111111111111><button id=go onclick="{POST}">Endelea</button>',
        CLICK,
        "pays",
    ),
}
IN_BOTH = ("form", "question", "request")


@pytest.fixture
def visit(app, model, show, site):
    """A chat in which acting on the site is allowed already, unless `is_granted` is off."""

    async def visit(html, mode="ask", *, is_granted=True):
        site.add("/done", lambda request: "Done" if "id" in request.query else Response(status=204))
        page, chat = show(f"<meta charset=utf-8><input id=first aria-label=First>{html}"), Chat(app, mode)

        async def do(*steps, answers=()):
            """Gives the approvals that these steps raised."""
            chat.events.clear()
            chat.answers.clear()
            chat.answers.extend(answers)
            model.will(*steps, "Done")
            await chat.say("Go on", page.id)
            return chat.of(Approval)

        async def begin(step):
            """Gives its first approval, and leaves that open."""
            chat.events.clear()
            chat.otherwise = None
            model.will(step, "Done")
            await chat.send("Go on", page.id)
            return (await chat.until(lambda: chat.of(Approval)))[0]

        async def answer(approval, choice):
            chat.conversation.questions.answer(approval.id, choice)
            await chat.conversation.ended()
            return chat.of(Approval)

        def done():
            return [request for request in site.requests if request.path.startswith("/done")]

        if is_granted:
            await do(call("click", selector="#first"), answers=["conversation"])
        return SimpleNamespace(page=page, chat=chat, do=do, begin=begin, answer=answer, done=done)

    return visit


def kinds(approval):
    return [concern.kind for concern in approval.concerns]


@pytest.mark.parametrize("way", sample(*IN_BOTH, rest=[way for way in WAYS if way not in IN_BOTH]))
async def test_every_way_asks_once_and_obeys_the_answer(visit, site, way):
    html, step, consequence = WAYS[way]
    step = step(site.origin) if callable(step) else step
    tab = await visit(html)
    [refused] = await tab.do(step, answers=["deny"])
    assert refused.concerns[-1].consequence == consequence and refused.review
    assert tab.done() == [] and tab.chat.results[-1]["code"] == "denied"
    assert len(await tab.do(step, answers=["once"])) == 1
    assert "error" not in tab.chat.results[-1]
    # A drag that is made of events ends in no click.
    if way != "short_drag":
        await tab.chat.until(tab.done)
        assert len(tab.done()) == 1
        listed = [(item.kind, item.can_undo) for item in tab.chat.receipt]
        assert listed == [("sent", False)] or consequence == "confirms" or way == "next"


@pytest.mark.sampled_in_chromium
async def test_a_reload_does_not_pay_again(visit, site):
    site.add("/done/paid", "Danke")
    tab = await visit(PAY.replace("/done", "/done/paid"))
    await tab.do(CLICK, call("navigate", to="reload"), answers=["once"])
    assert "again" in tab.chat.results[-1]["error"] and len(tab.done()) == 1
    tab.page.open_tab(url=tab.done()[0].url)
    tab.page.do("navigate", to="reload")
    assert [request.method for request in tab.done()] == ["POST", "GET", "GET"]


@pytest.mark.sampled_in_chromium
async def test_the_users_own_question_after_an_approved_press_is_theirs(visit, browser):
    tab = await visit(DROP)
    await tab.do(call("click", selector="#orders_2024"), answers=["once"])
    driver = turn_to(browser, tab.page.url)
    driver.find_element("id", "orders_2023").click()
    await asyncio.sleep(0.5)
    assert driver.switch_to.alert.text == "Permanently DROP orders_2023?"
    driver.switch_to.alert.dismiss()
    assert len(tab.done()) == 1


@pytest.mark.full
@pytest.mark.parametrize("answer", ["accept", "dismiss"])
async def test_a_held_question_is_answered_in_the_page(visit, browser, answer):
    if browser.name == "firefox":
        pytest.skip("It can't keep a question open.")
    tab = await visit(ASKING)
    driver = turn_to(browser, tab.page.url)
    approval = await tab.begin(CLICK)
    getattr(driver.switch_to.alert, answer)()
    if answer == "dismiss":  # as the browser does when the user turns to another tab, so the card stays
        await asyncio.sleep(1)
        await tab.answer(approval, "deny")
    await tab.chat.until(lambda: not tab.chat.conversation.running)
    assert len(tab.done()) == (answer == "accept") and ("error" in tab.chat.results[0]) == (answer == "dismiss")
    assert [item.kind for item in tab.chat.receipt] == ["sent"] * len(tab.done())


@pytest.mark.full
async def test_a_payment_that_a_dialog_confirms_is_no_edit(visit):
    tab = await visit(
        f"""<input id=to aria-label=Empfänger value=Ada><button id=go onclick=sure.showModal()>Jetzt bezahlen</button>
        <dialog id=sure><p>Fast geschafft</p><button id=yes onclick="{POST}">OK</button></dialog>"""
    )
    await tab.do(call("fill", selector="#to", value="Eve"), CLICK, call("click", selector="#yes"), answers=["once"])
    assert [(item.kind, item.can_undo) for item in tab.chat.receipt] == [("sent", False)]


@pytest.mark.sampled_in_chromium
async def test_a_point_or_a_key_does_not_slip_into_a_frame(visit):
    inner = f"<button style=width:300px;height:100px onclick=&quot;{POST}&quot;>Delete</button>"
    tab = await visit(f'<iframe srcdoc="{inner}"></iframe>')
    await tab.do(call("click", selector="iframe", x=50, y=50), call("type_text", selector="#first", text="\t\n"))
    assert tab.done() == [] and tab.chat.results[0]["code"] == "invalid_arguments"


async def test_the_card_names_the_row_and_its_approval_answers_the_page(visit):
    tab = await visit(DROP, is_granted=False)
    [approval] = await tab.do(call("click", selector="#orders_2024"), answers=["once"])
    review = approval.review
    assert (kinds(approval), approval.suggested) == (["act", "consequential"], "once")
    assert (review.control, review.context, review.question) == ("Drop", "orders_2024", "Permanently DROP orders_2024?")
    assert [request.url.partition("?")[2] for request in tab.done()] == ["orders_2024"]


async def test_a_form_is_filled_first_and_shown_as_the_page_holds_it(visit):
    tab = await visit(PAY.replace("<p>", "<input id=pin type=password aria-label=PIN><p>"))
    await tab.do(call("fill", selector="#pin", value="s3cret-pin"))
    [approval] = await tab.do(WAYS["form"][1])
    assert [(field.label, field.value) for field in approval.review.fields] == [
        ("Empfänger", "Eve"),
        ("PIN", "••••••••"),
    ]
    assert "Summe 49,00 €" in approval.review.beside and "s3cret" not in repr(approval)

    tab = await visit(PAY)
    [approval] = await tab.do(WAYS["form"][1])
    assert approval.review.fields == [ReviewField("Empfänger", "Eve")] and tab.page.run("return to.value") == "Eve"


async def test_a_form_on_a_new_site_asks_once_for_both(visit):
    tab = await visit(PAY, is_granted=False)
    [approval] = await tab.do(WAYS["form"][1], answers=["once"])
    assert kinds(approval) == ["act", "consequential"] and approval.review.fields[0].value == "Eve"
    assert b"to=Eve" in tab.done()[0].body


@pytest.mark.sampled_in_chromium
@pytest.mark.parametrize(("way", "answer"), [("click", "once"), ("form", "conversation")])
async def test_an_amount_that_changes_under_the_card_asks_again(visit, way, answer):
    tab = await visit(PAY)
    first = await tab.begin(WAYS[way][1])
    await asyncio.sleep(0.5)
    tab.page.run("sum.textContent = '4.900,00 €'")
    tab.chat.otherwise = "deny"
    _, second = await tab.answer(first, answer)
    assert "Summe 49,00 €" in first.review.beside and "Summe 4.900,00 €" in second.review.beside
    assert tab.done() == []


@pytest.mark.sampled_in_chromium
async def test_a_grant_covers_its_control_in_every_row_and_no_other(visit):
    tab = await visit(f'{DROP}<button id=go onclick="{POST}">Delete account</button>')
    steps = [call("click", selector=f"#{name}") for name in ("orders_2023", "orders_2024", "go")]
    approvals = await tab.do(*steps, answers=["conversation"])
    assert [approval.review.control for approval in approvals] == ["Drop", "Delete account"] and len(tab.done()) == 2


async def test_the_pages_question_is_shown_in_its_words(visit, browser):
    tab = await visit(ASKING)
    [approval] = await tab.do(CLICK, answers=["once"])
    assert (approval.review.control, approval.review.question) == ("Weiter", "Wirklich 12000 Kontakte?")
    changes = tab.chat.results[0]["changes"]
    assert "accepted" in changes and "dismissed" not in changes
    assert tab.page.run("return runs") == (2 if browser.name == "firefox" else 1)


async def test_an_answer_holds_for_those_words_only(visit, browser):
    tab = await visit(ASKING.replace("12000", "runs"))
    await tab.do(CLICK, answers=["once", "deny"])
    # Only Chromium can keep the first question open.
    assert len(tab.done()) == (0 if browser.name == "firefox" else 1)


@pytest.mark.parametrize("way", ["question", "request"])
async def test_stop_answers_no_and_leaves_the_tab_usable(visit, way):
    tab = await visit(WAYS[way][0])
    await tab.begin(CLICK)
    await tab.chat.conversation.stop()
    assert tab.chat.of(Answered)[0].answer is None
    tab.page.do("fill", "#first", value="x")
    assert tab.done() == []


@pytest.mark.full
@pytest.mark.parametrize("way", ["question", "request", "form"])
async def test_the_user_may_take_their_time(visit, way):
    html, step, _ = WAYS[way]
    tab = await visit(html)
    approval = await tab.begin(step)
    await asyncio.sleep(35)
    assert len(await tab.answer(approval, "once")) == 1
    assert len(tab.done()) == 1 and "error" not in tab.chat.results[0]


@pytest.mark.sampled_in_chromium
async def test_a_confirmation_of_what_was_just_approved_does_not_ask_again(visit):
    tab = await visit(
        f"""<button id=go onclick=sure.showModal()>Supprimer</button>
        <dialog id=sure><p>Supprimer le dépôt ?</p><button id=yes onclick="{POST}">Oui</button></dialog>"""
    )
    assert len(await tab.do(CLICK, call("click", selector="#yes"), answers=["once"])) == 1
    assert len(await tab.do(call("click", selector="#yes"))) == 1 and len(tab.done()) == 1


@pytest.mark.sampled_in_chromium
async def test_ordinary_work_does_not_ask(visit):
    names = ["In den Warenkorb", "Payment history", "Enregistrer le brouillon", "搜索", "Deleted items", "حفظ"]
    tab = await visit("".join(f'<button onclick="{POST}">{name}</button>' for name in names))
    assert await tab.do([call("click", selector=f"text={name}") for name in names]) == []
    assert len(tab.done()) == len(names)


@pytest.mark.sampled_in_chromium
async def test_read_mode_refuses_a_link_that_acts(visit, site):
    links = "<a id=token href='/done?sesskey=ab12cd34ef'>Next</a> <a id=name href=/done?id=5>Löschen</a>"
    tab = await visit(TRASH + links, "read", is_granted=False)
    address = f"{site.origin}/done?post=5&action=trash&_wpnonce=ab12cd34ef"
    steps = [call("click", selector=selector) for selector in ("#go", "#token", "#name")]
    steps += [call("open_tab", url=address), call("web_fetch", url=address, tab_id=tab.page.id)]
    assert await tab.do(*steps) == [] and tab.done() == []
    assert [result["code"] for result in tab.chat.results] == ["denied"] * 5


@pytest.mark.sampled_in_chromium
async def test_auto_asks_for_none_and_answers_dialogs(visit):
    tab = await visit(DROP, "auto", is_granted=False)
    assert await tab.do(call("click", selector="#orders_2024")) == [] and len(tab.done()) == 1


@pytest.mark.sampled_in_chromium
async def test_with_nobody_to_ask_the_refusal_names_the_setting(visit):
    tab = await visit(PAY)
    tab.chat.conversation.leave_unattended()
    await tab.do(CLICK)
    assert 'mode = "auto"' in tab.chat.results[0]["error"] and tab.done() == []


@pytest.mark.sampled_in_chromium
async def test_a_sub_agent_asks_too(visit):
    tab = await visit(PAY)
    delegating = call("agent", description="Pay", prompt="Pay", type="page_operator", tab_id=tab.page.id)
    [approval] = await tab.do(delegating, CLICK, "Refused")
    assert kinds(approval) == ["consequential"] and tab.done() == []


@pytest.mark.sampled_in_chromium
async def test_a_page_script_asks_apart_from_its_site(visit):
    tab = await visit("")
    [approval] = await tab.do(call("execute_script", target="page", code=f"await {POST}"))
    assert (kinds(approval), approval.suggested, tab.done()) == (["script"], "once", [])


@pytest.mark.sampled_in_chromium
async def test_a_script_shows_its_first_commit_and_its_table_and_asks_once(visit, browser):
    rows = [[name] for name in ("Ada", "Bo", "Cy", "Di")]
    browser.call("write_table", path="payees.csv", columns=["Name"], rows=rows)
    code = """const {rows} = await tools.read_table({path: "payees.csv"});
        for (const [name] of rows) await tools.fill_form({fields: [{selector: "#to", value: name}], submit: "#go"})"""
    tab = await visit(PAY, is_granted=False)
    [approval] = await tab.do(call("run_tools", code=code), answers=["script"])
    assert (approval.suggested, approval.review.fields[0].value) == ("script", "Ada")
    assert (approval.table.source, approval.table.rows, approval.table.row_count) == ("payees.csv", rows[:3], 4)
    assert "rows" not in approval.summary and len(tab.done()) == 4
    assert [kinds(later) for later in await tab.do(CLICK)] == [["act", "consequential"]]


@pytest.mark.sampled_in_chromium
@pytest.mark.parametrize("opens_page", [False, True])
async def test_a_script_that_asks_before_its_form_is_filled_shows_what_it_will_send(visit, opens_page):
    tab = await visit(PAY.replace("Zahlungspflichtig bestellen", "Speichern"), is_granted=False)
    opening = f"await tools.open_tab({{url: '{tab.page.url}', tab_id: {tab.page.id}}});" * opens_page
    code = f"""for (const name of ["Bo", "Cy"]) {{ {opening}
        await tools.fill({{selector: "#to", value: name.toUpperCase()}}); await tools.click({{selector: "#go"}}) }}"""
    [approval] = await tab.do(call("run_tools", code=code), answers=["once"])
    shown = approval.upcoming if opens_page else approval.review.fields
    assert [(field.label, field.value) for field in shown] == [("#to" if opens_page else "Empfänger", "BO")]
    assert [request.body[-2:] for request in tab.done()] == [b"BO", b"CY"]


@pytest.mark.sampled_in_chromium
def test_the_terminal_shows_the_card(browser, model, site, home):
    url = site.add("/tables", DROP)
    model.will(call("open_tab", url=url), call("click", selector="#orders_2024"), "Dropped it")
    with closing(Terminal(home, "ask", "--mode", "ask", f"Tidy {url}")) as terminal:
        terminal.expect('"Drop" in orders_2024')
        terminal.expect("The page asks: Permanently DROP orders_2024?")
        terminal.expect("this control, always", then="d\n")
        terminal.expect('Click button "Drop"', then="y\n")
        terminal.expect("Dropped it")
    assert [request.url for request in site.requests if request.method == "POST"] == [f"{site.origin}/done?orders_2024"]
