"""A table run shows itself first. The site's own requests judge what was sent."""

import csv
import io
import json
import re

import pytest

from tests.support.pages import form
from tests.support.routines import posts
from tests.support.screen import Screen
from tests.support.scripted_model import call
from tests.support.waiting import wait

pytestmark = pytest.mark.sampled_in_chromium
PAYMENT = """<html lang=de><h1>Zahlung</h1><form method=post action=/sent><p><label>Voller Name <input name=name></label>
    <p><label>Betrag (Pflicht) <input name=amount></label><p><button>Buchen</button></form>"""
MAIL = """<h1>Mail</h1><form method=post action=/mailed enctype=multipart/form-data><input name=to>
    <p><label>Invoice <input type=file name=invoice></label>
    <p>Copy to me: <label><input type=radio name=copy value=1> Yes</label><label><input type=radio name=copy value=0> No</label>
    <p>Receipt: <input type=radio name=receipt value=1 id=a><label for=a>Yes</label>
    <input type=radio name=receipt value=0 id=b><label for=b>No</label>
    <p><input type=checkbox name=urgent id=u><label for=u>Urgent</label><input type=hidden name=folder>
    <div role=listbox aria-label=Folder onclick="document.forms[0].folder.value = event.target.textContent">
    <div role=option>Sent</div><div role=option>Archive</div></div><p><button>Send</button></form>"""


@pytest.fixture
async def paying(routines, site, show):
    site.add("/sent", "Danke, die Zahlung ist gebucht.")
    tab = show(url=site.add("/form", PAYMENT)).id
    fields = form({"[name=name]": "Ada", "[name=amount]": "12,50"})
    await routines.record("Ada zahlt 12,50", tab, call("fill_form", fields=fields, submit="button"))
    return lambda: [(body["name"], body["amount"]) for _, body in posts(site)[1:]]


async def test_a_terminal_sends_nothing_while_there_is_a_problem(paying, home, app, browser, tmp_path):
    (file := tmp_path / "pay.csv").write_text('Name,Betrag\nBo,"1,234.50"\nCy,3.10\n,1237.60\n')

    def run(*more, table=file):
        return home.run("routine", "run", "job", "--rows", table, *more)

    refused, shown = run(), run("--preview", "--map", "Name=Voller Name")
    assert (refused.returncode, shown.returncode, paying()) == (1, 1, [])
    assert "Is it the column Name?" in refused.stderr
    assert (
        'Line 2: voller_name="Bo", betrag="1234,50"' in shown.stdout
        and "Line 4: It seems to be a total" in shown.stdout
    )
    settled = ("--map", "Name=voller_name", "--skip-problems")
    assert (run(*settled, "--first").returncode, paying()) == (0, [("Bo", "1234,50")])

    results = (await app.services.workspace.read("routines/job-pay-results.csv")).decode("utf-8-sig")
    assert [row["outcome"] for row in csv.DictReader(io.StringIO(results))] == ["succeeded", "not run"]
    (resaved := tmp_path / "job-pay-results (1).csv").write_text(results.replace('"1,234.50"', "1234.5"))
    events = [json.loads(line) for line in run(*settled[:2], "--json", table=resaved).stdout.splitlines()]
    assert ([event["outcome"] for event in events if event["type"] != "receipt"], paying()) == (
        ["succeeded"] * 3,
        [("Bo", "1234,50"), ("Cy", "3,10")],
    )

    (other := tmp_path / "other.csv").write_text("Voller Name;Betrag\nCy;3,1\n")
    assert "already sent" in run(table=other).stderr and len(paying()) == 2


async def test_uploads_and_clicked_choices_are_inputs(routines, site, show, browser, home, tmp_path):
    def fields(request):
        return dict(re.findall(r'name="(\w+)".*?\r\n\r\n(.*?)\r\n--', request.body.decode(), re.DOTALL))

    site.add("/mailed", lambda request: f"We have mailed {re.findall('filename=.(.*?pdf)', request.body.decode())[0]}.")
    for name in ("ada", "bo"):
        browser.call("opfs_write", path=f"invoices/{name}.pdf", content=f"For {name}")
    clicks = [
        call("click", selector=target)
        for target in ("[name=copy][value='1']", "[for=a]", "[for=u]", "text=Sent", "button")
    ]
    steps = (
        call("fill", selector="[name=to]", value="ada@a.example"),
        call("upload_file", selector="[type=file]", path="invoices/ada.pdf"),
    )
    routine = await routines.record("Mail ada@a.example", show(url=site.add("/mail", MAIL)).id, *steps, *clicks)
    assert list(routine.parameters) == ["to", "invoice", "copy_to_me", "receipt", "urgent", "folder"]

    def run(row):
        (file := tmp_path / "mail.csv").write_text(f"To,Invoice,Copy to me,Receipt,Urgent,Folder\n{row}\n")
        return home.run("routine", "run", "job", "--rows", file)

    assert "has no file invoices/cy.pdf" in run("cy@a.example,invoices/cy.pdf,Yes,No,no,Sent").stderr
    done = run("bo@a.example,invoices/bo.pdf,No,No,nein,archive")
    sent = [fields(request) for request in site.requests if request.method == "POST"][1:]
    assert sent == [{"to": "bo@a.example", "invoice": "For bo", "copy": "0", "receipt": "0", "folder": "Archive"}]
    assert done.returncode == 0, done.stdout + done.stderr


async def test_plain_links_are_a_choice_if_a_click_only_marks_one(routines, site, show, home, tmp_path):
    site.add("/sent", "Ordered.")
    page = """<h1>Shirt</h1><form method=post action=/sent><input type=hidden name=size><input type=hidden name=colour>
        <p onclick="forms[0].size.value = event.target.text">Size: <a href=#>Small</a> <a href=#>Large</a></p>
        <h2>Colour</h2><ul onclick="forms[0].colour.value = event.target.textContent">
        <li><button type=button>Red</button><li><button type=button>Blue</button></ul>
        <p><button type=button>Back</button> <button type=button onclick="last.hidden = false">Next</button>
        <p id=last hidden><button>Order</button></form>""".replace("forms[0]", "document.forms[0]")
    clicks = [call("click", selector=f"text={name}") for name in ("Small", "Red", "Next", "Order")]
    routine = await routines.record("Order a shirt", show(url=site.add("/shirt", page)).id, *clicks)
    assert {key: given.options for key, given in routine.parameters.items()} == {
        "size": ["Small", "Large"],
        "colour": ["Red", "Blue"],
    }
    (file := tmp_path / "shirts.csv").write_text("Size,Colour\nlarge,Blue\n")
    done = home.run("routine", "run", "job", "--rows", file)
    assert (posts(site)[1:], done.returncode) == ([("/sent", {"size": "Large", "colour": "Blue"})], 0), done.stderr


async def test_the_panel_settles_problems_and_keeps_the_run_as_one_entry(paying, browser, app, tmp_path):
    (file := tmp_path / "bills.csv").write_text("Kunde\tBetrag\nBo\t1.200\nCy\t#NV\nDi\t7\n")
    panel = Screen(browser, "panel.html#routines")
    panel.find("[name=rows]").send_keys(str(file))
    panel.sees("has no column", ".table-problems")
    assert not panel.find(".routine-table .primary").is_enabled()
    panel.choose("[name=column-voller_name]", "#1")
    panel.sees("Bo", ".routine-rows")
    panel.choose("[name=locale]", "de")
    panel.sees("1200", ".routine-rows")
    panel.click("[name=skip_problems]")
    panel.sees("Left out", ".routine-rows")
    panel.press("Try one row")
    panel.sees("Succeeded: 1 of 2")
    assert paying() == [("Bo", "1200")]
    panel.press("Run the rows (1)")
    panel.sees("2 of 2 rows succeeded", ".routine-runs")
    assert paying() == [("Bo", "1200"), ("Di", "7")]
    titles = [heading.title for heading in app.conversations.history.newest(limit=3)]
    assert titles == ["job: bills.csv", "job: bills.csv", "Ada zahlt 12,50"]
    files = Screen(browser, "admin.html#files")
    files.press("Trash")
    files.find("dialog")
    # The first run's results make way for the second's. None of their interim versions is kept.
    wait(lambda: files.texts("dialog")[0].count("job-bills-results.csv") == 1)

    browser.driver.get("about:blank")
    with browser.without_extension():
        pass
    panel = Screen(browser, "panel.html#history")
    panel.click(".entry > button")
    wait(lambda: panel.texts(".routine-rows .badge") == ["Succeeded", "Left out", "Succeeded"])
    panel.sees("routines/job-bills-results.csv", ".chip")
    panel.click(".routine-rows tbody:last-child button")
    panel.sees("voller_name")
