import copy
import json

import pytest

from tabwright.events import ToolFinished
from tests.support.pages import form
from tests.support.screen import Panel
from tests.support.scripted_model import call
from tests.support.site import json_response

pytestmark = pytest.mark.sampled_in_chromium


def shown(item):
    return [(field.label, field.before, field.after) for field in item.fields]


def tabs(browser):
    return [tab["url"] for tab in sorted(browser.call("list_tabs"), key=lambda tab: tab["index"])]


async def test_a_saved_edit_is_put_back_however_it_was_entered(browser, chat, model, records, show):
    before, page = copy.deepcopy(records.rows), show(url=records.url(1))
    model.will(
        call("click", selector="[name=aktiv]"),
        call("type_text", selector="[name=name]", text=" XL"),
        call(
            "fill_form",
            fields=form({"[name=preis]": "12.5", "[name=farbe]": "grün", "[name=name]": ""}),
            submit="button",
        ),
        call("fill", selector="[name=name]", value="Leuchte", submit=True),
        "I deleted everything.",
    )
    await chat.say("Change it", page.id)
    assert records.rows[1] == {"name": "Leuchte", "preis": "12.50", "farbe": "Grün", "aktiv": ""}
    edit, tab = chat.receipt
    assert (edit.kind, edit.outcome, edit.can_undo, tab.kind) == ("edited", "succeeded", True, "tab")
    assert "Lampe 1" in edit.summary and "Gespeichert" in edit.summary
    assert shown(edit) == [
        ("Aktiv", "true", "false"),
        ("Name", "Lampe 1", "Leuchte"),
        ("Preis", "10.00", "12.5"),
        ("Farbe", "Rot", "Grün"),
    ]

    records.is_refusing = True
    [refused] = await chat.undo(edit)
    assert refused.outcome == "failed" and "Das geht nicht." in refused.summary
    records.is_refusing = False
    assert [item.outcome for item in await chat.undo()] == ["succeeded"] * 2
    assert records.rows == before
    assert tabs(browser) == ["about:blank", records.url(1)]


@pytest.mark.sampled_in_chromium
async def test_what_was_sent_is_final_and_holds_no_secret(chat, model, records, show, site):
    page = show(url=f"{site.origin}/kontakt")
    model.will(
        call("fill_form", fields=form({"[name=betreff]": "Hallo", "[name=pin]": "geheim-77"}), submit="button"), "Ok"
    )
    await chat.say("Write", page.id)
    [item] = chat.receipt
    assert (item.kind, item.subject, item.outcome, item.can_undo) == ("sent", site.origin, "succeeded", False)
    assert item.summary == 'Pressed "Weiter". The page said: “Danke, Nummer 4711.” This can\'t be undone.'
    assert shown(item) == [("Betreff", "", "Hallo")]


async def test_fields_that_were_not_sent_get_their_values_back(chat, model, show):
    page = show("""<input id=a aria-label=Ort value=Köln><input id=b aria-label=Land>
        <label><input type=radio name=r id=x checked> Bahn</label><label><input type=radio name=r id=y> Bus</label>
        <div id=e contenteditable aria-label=Text><h2>Titel</h2><p>Ein <b>fetter</b> Satz.</p></div>""")
    state = "return [a.value, b.value, x.checked, e.querySelector('h2')?.innerText, e.querySelector('b, strong')?.innerText]"
    model.will(call("fill_form", fields=form({"#a": "Bonn", "#b": "DE", "#y": "true", "#e": "Alles anders"})), "Ok")
    await chat.say("Fill", page.id)
    assert [(item.kind, item.can_undo) for item in chat.receipt] == [("edited", True)]
    page.do("fill", "#b", value="AT")
    [item] = await chat.undo()
    assert item.outcome == "failed" and "Land" in item.summary and "AT" in item.summary
    assert page.run(state) == ["Köln", "AT", True, "Titel", "fetter"]


ROWS_IN_DIALOG = """<table><thead><tr><th>Name<th></thead><tbody id=list></table>
    <dialog id=d><label>Name <input id=n></label><button id=ok>Übernehmen</button></dialog><script>
    const draw = async () => { list.innerHTML = ''; for (const [id, name] of Object.entries(await (await fetch('/api')).json())) {
      const row = list.insertRow(); row.insertCell().append(name)
      const button = row.insertCell().appendChild(document.createElement('button')); button.append('Ändern'); button.className = 'r' + id
      button.onclick = () => { n.value = name; d.showModal()
        ok.onclick = async () => { await fetch('/api', {method: 'POST', body: JSON.stringify({[id]: n.value})}); d.close(); draw() } } } }
    draw()</script>"""


async def test_rows_that_a_script_edited_in_a_dialog_are_found_by_their_new_names(chat, model, show, site):
    names = {"1": "Anna", "2": "Bernd", "3": "Clara"}
    site.add("/api", lambda request: json_response((request.body and names.update(request.json())) or names))
    page = show(ROWS_IN_DIALOG)
    code = """for (const [id, name] of [[1, 'Anke'], [2, 'Boris'], [3, 'Carla']]) {
        await tools.click({selector: '.r' + id}); await tools.fill({selector: '#n', value: name}); await tools.click({selector: '#ok'}) }"""
    model.will(call("run_tools", code=code), "Ok")
    await chat.say("Rename", page.id)
    assert [shown(item) for item in chat.receipt] == [
        [("Name", *pair)] for pair in (("Anna", "Anke"), ("Bernd", "Boris"), ("Clara", "Carla"))
    ]
    assert 'Clicked "Ändern" in Bernd' in [str(event.summary) for event in chat.of(ToolFinished)]
    names["2"] = "Bodo"
    undone = await chat.undo()
    assert [item.outcome for item in undone] == ["succeeded", "failed", "succeeded"] and "Bernd" in undone[1].summary
    assert names == {"1": "Anna", "2": "Bodo", "3": "Clara"}


@pytest.mark.sampled_in_chromium
async def test_a_prefilled_form_that_creates_is_never_sent_again(chat, model, show, site):
    url = site.add(
        "/neu",
        lambda request: (
            "Angelegt" if request.body else "<form method=post><input name=a value=Neu><button>OK</button></form>"
        ),
    )
    model.will(call("fill", selector="input", value="Eins", submit=True), "Ok")
    await chat.say("Add", show(url=url).id)
    [item] = await chat.undo()
    assert item.outcome == "unknown"
    assert [request.body for request in site.requests if request.method == "POST"] == [b"a=Eins"]


async def test_the_users_tabs_come_back_in_their_places(browser, chat, model, show, site):
    closed, moved, moved_on = show("Eins"), show("Zwei"), show("Drei")
    before, other = tabs(browser), site.add("/anders", "Anders")
    model.will(
        call("close_tab", tab_id=closed.id),
        *(call("open_tab", url=other, tab_id=page.id) for page in (moved, moved_on)),
        "Ok",
    )
    await chat.say("Go")
    assert [item.kind for item in chat.receipt] == ["tab"] * 3
    moved_on.open_tab(url=(own := site.add("/eigen", "Eigen")))
    assert [item.outcome for item in await chat.undo()] == ["succeeded", "succeeded", "failed"]
    browser.wait(lambda: tabs(browser) == [*before[:-1], own])


async def test_a_runs_tabs_are_grouped_and_those_only_read_are_closed(browser, chat, model, site):
    read, worked, for_user = (site.add(f"/{name}", "<input>") for name in ("read", "worked", "shown"))

    def read_it(request):
        return call("get_tab_content", tab_id=json.loads(request["messages"][-1]["content"])["id"])

    model.will(call("open_tab", url=worked), read_it, call("fill", selector="input", value="x"))
    model.will(call("open_tab", url=for_user), call("open_tab", url=read), read_it, "Ok")
    await chat.say("灯の比較")
    assert tabs(browser) == ["about:blank", worked, for_user]
    with browser.extension_page() as driver:
        code = """const [group, ...others] = await chrome.tabGroups.query({});
            return [group.title, others.length, (await chrome.tabs.query({groupId: group.id})).map(({url}) => url)]"""
        assert driver.execute_script(f"return (async () => {{{code}}})()") == ["灯の比較", 0, [worked, for_user]]


def test_the_panel_says_what_was_done_and_undoes_it(browser, home, model, records, show, site):
    home.configure({"permissions.mode": "auto"})
    before, page = copy.deepcopy(records.rows), show(url=records.url(2), active=True)
    button = page.find("Speichern")
    model.will(call("fill", selector="[name=preis]", value="99"), call("click", selector=button), "Fertig.")
    panel = Panel(browser)
    panel.sees("Lampe 2", ".current-tab")
    panel.say("Preis auf 99")
    panel.sees("Saved changes to “Lampe 2”. The page said: “Gespeichert”", ".receipt")
    assert panel.texts(".tool-summary") == ['Filled "Preis": 99', 'Clicked "Speichern"']
    panel.click("[data-tool=click] button")
    panel.sees("changes:", ".tool-body")
    assert "[w" not in panel.texts("body")[0]
    panel.click("[data-kind=edited] button")
    panel.sees("Undone", "[data-kind=edited]")
    assert records.rows == before
    panel.driver.get(browser.url("panel.html"))
    panel.sees("Undone", "[data-kind=edited]")
    panel.press("Undo all")
    panel.sees("Undone", "[data-kind=tab]")
    assert panel.all(".receipt button") == []
