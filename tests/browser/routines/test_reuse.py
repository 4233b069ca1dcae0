"""Routines for the agent, MCP clients and the message box; proposing and sharing them. The server is the judge."""

import asyncio
import json
import sys
import threading
import time

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from selenium.webdriver import Keys

from tabwright.events import Approval, Paused, Receipt, ToolCalled
from tabwright.service.chat import waiting
from tabwright.service.routines import start_due
from tabwright.store.saved_texts import SavedText, SavedTexts
from tests.support.chat import Chat
from tests.support.pages import form
from tests.support.routines import posted, posts
from tests.support.screen import Panel, Screen, downloaded
from tests.support.scripted_model import call
from tests.support.waiting import wait

pytestmark = pytest.mark.sampled_in_chromium
FORM = """<html lang=de><h1>Bestellung</h1><form method=post action=/sent><p><label>Name <input name=name></label>
    <p><label>Straße <input name=street></label><p><button>Jetzt kaufen</button></form>"""
FILLING = call("fill_form", fields=form({"[name=name]": "Ada", "[name=street]": "Am Markt 1"}), submit="button")
REQUEST = "Bestelle einen Wasserkocher für Ada, Am Markt 1"
host_decides = pytest.mark.sampled_in_chromium


@pytest.fixture
def shop(routines, site, show, home):
    """A tab of it."""
    site.add("/sent", lambda request: "Vielen Dank." if posted(request)["name"] else "<p class=error>Name fehlt")
    yield show(url=site.add("/form", FORM)).id
    for kind in ("details", "prompts"):
        (home.paths.data / f"{kind}.json").unlink(missing_ok=True)


@pytest.fixture
async def order(routines, shop):
    return await routines.record(REQUEST, shop, FILLING, name="Bestellung", mode="ask")


def orders(site):
    """Without the recording's."""
    return [tuple(fields.values()) for _, fields in posts(site)[1:]]


def running(**arguments):
    return call("run_routine", name="Bestellung", **arguments)


@host_decides
async def test_the_agent_is_told_of_what_fits_and_runs_it_with_one_question(order, app, model, site, shop, routines):
    for request, tab, is_told in [("Wie spät ist es?", None, False), ("Wie spät ist es?", shop, True)]:
        model.will("Zwölf")
        await Chat(app).say(request, tab)
        assert ("Bestellung" in json.dumps(model.prompts[-1]["messages"])) == is_told

    model.will(running(inputs={"name": "Grace"}), running(inputs={"name": ""}), running(), "Fertig")
    chat = Chat(app, "ask")
    chat.answers.extend(["once", "once", "deny"])
    await chat.say("Noch eine Bestellung, für Grace")
    assert '"inputs":{"name":"Name","straße":"Straße"}' in model.prompts[-1]["messages"][1]["content"]
    assert [result.get("outcome") or result["code"] for result in chat.results] == ["succeeded", "failed", "denied"]
    assert "Name fehlt" in json.dumps(chat.results[1])
    assert orders(site) == [("Grace", "Am Markt 1"), ("", "Am Markt 1")]
    assert chat.concerns == [[("routine", "Bestellung")]] * 3
    assert chat.of(Approval)[0].detail == f"Bestellung\nName: Grace\nStraße: Am Markt 1\n{site.origin}"
    assert [step.name for step in chat.of_sub_agents(ToolCalled)][:2] == ["open_tab", "fill"]
    assert [item.outcome for item in chat.of(Receipt)[0].items if item.kind == "sent"] == ["succeeded", "failed"]
    assert site.origin in chat.conversation.scope.sources
    with pytest.raises(Exception, match="can't be a step of another"):
        routines.save(chat.conversation)


@host_decides
@pytest.mark.full
async def test_modes_a_table_and_stop(order, app, model, site, browser, empty_workspace):
    for mode, request, outcome in [
        ("read", "Bestellung", "denied"),
        ("auto", "Hallo", "denied"),
        ("auto", "Bestellung!", "succeeded"),
    ]:
        model.will(running(), "Gut")
        (chat := Chat(app, mode)).conversation.leave_unattended()
        await chat.say(request)
        assert outcome in (chat.results[0].get("code"), chat.results[0].get("outcome")), chat.results

    browser.call("opfs_write", path="leute.csv", content="Name;Straße\nAlan;Weg 2\n;Weg 3\n")
    model.will(running(rows="leute.csv"), "Gut")
    (chat := Chat(app, "ask")).otherwise = "once"
    await chat.say("Bestellung für alle")
    [result] = chat.results
    assert (result["outcome"], [row["row"] for row in result["rows"]], len(chat.concerns)) == ("failed", [2], 1)
    assert "succeeded" in (await app.services.workspace.read(result["path"])).decode()
    assert orders(site) == [("Ada", "Am Markt 1"), ("Alan", "Weg 2"), ("", "Weg 3")]

    asked, released = threading.Event(), threading.Event()
    site.add("/form", lambda request: (asked.set(), released.wait(60), FORM)[-1])
    model.will(running())
    await (chat := Chat(app, "auto")).send("Bestellung")
    await chat.until(asked.is_set)
    chat.conversation.set_paused(paused=True)
    released.set()
    await chat.until(lambda: [event for event in chat.of(Paused) if event.state == "held"])
    await chat.conversation.stop()
    assert not any(conversation.running for conversation in app.conversations.loaded.values())
    assert (app.conversations.runs.of("Bestellung")[0].state, len(orders(site))) == ("stopped", 3)


@pytest.mark.full
async def test_read_mode_offers_and_runs_a_routine_that_only_reads(routines, shop, app, model):
    await routines.record("Lies das", shop, call("get_tab_content"), name="Lesen")
    model.will(call("run_routine", name="Lesen"), "Gut")
    await (chat := Chat(app, "read")).say("Lesen")
    assert chat.results[0]["outcome"] == "succeeded" and "run_routine" in json.dumps(model.prompts[0]["tools"])


@host_decides
async def test_an_mcp_client_learns_the_routines_and_runs_one(order, home, site):
    home.configure({"permissions.allow_sites": [site.origin], "permissions.mode": "auto"})
    server = StdioServerParameters(command=sys.executable, args=["-m", "tabwright", "mcp"], env=home.environment)
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        [tool] = [tool for tool in (await session.list_tools()).tools if tool.name == "run_routine"]
        result = await session.call_tool("run_routine", {"name": "bestellung", "inputs": {"name": 7}})
    assert "Wasserkocher" in tool.description
    assert (json.loads(result.content[0].text)["outcome"], orders(site)) == ("succeeded", [("7", "Am Markt 1")])


async def test_a_proposal_is_kept_only_if_confirmed_and_then_runs_on_its_schedule(
    routines, shop, app, model, site, browser
):
    model.will(FILLING, "Fertig")
    (chat := Chat(app, "auto")).answers.append("deny")
    await chat.say(REQUEST, shop)
    proposing = call("propose_routine", name="Montags", schedule="0 9 1 1 *", inputs={"name": "Grace"})
    model.will(call("propose_routine", name="Montags", schedule="montags"), proposing, "Gut")
    await chat.say("Mach das jedes Jahr")
    assert ([result["code"] for result in chat.results[1:]], routines.files.names()) == (
        ["invalid_arguments", "denied"],
        [],
    )

    panel = Screen(browser, f"panel.html?chat={chat.conversation.id}")
    panel.press("Keep this as a routine")
    panel.press("Close")
    model.will(proposing, "Gespeichert")
    panel.type(".composer textarea", "Doch")
    for text in ("Keep this job as a routine?", "Click “Jetzt kaufen”", "Name: Grace", site.origin, "9:00"):
        panel.sees(text, ".proposal")
    panel.press("Keep it")
    panel.sees("Gespeichert")
    assert "Keep this as a routine" not in panel.texts(".receipt")[0]
    [task] = await start_due(app, time.time(), time.time() + 400 * 86_400)
    assert ((await task).result, orders(site)) == ("succeeded", [("Grace", "Am Markt 1")])


@pytest.mark.full
async def test_slash_commands(order, browser, home, site, model, app):
    SavedTexts(home.paths, "prompts").put(SavedText("ملخص", "لخّص هذه الصفحة"))
    panel = Panel(browser)
    box = panel.find(".composer textarea")
    box.send_keys("/")
    wait(lambda: panel.texts(".commands .command-name") == ["Bestellung", "ملخص"])
    box.send_keys(Keys.ARROW_DOWN, Keys.ENTER)
    wait(lambda: box.get_property("value") == "لخّص هذه الصفحة")

    for name in ("Grace", "Alan"):
        panel.say("/best")
        panel.type(".quick-run [name=name]", name)
        wait(lambda name=name: (name, "Am Markt 1") in orders(site))
        panel.sees("steps were done.", ".thread")
    assert (len(orders(site)), model.prompts) == (2, [])

    model.will("Eine Datei")
    panel.press("New chat")
    panel.find(".welcome")
    panel.say("/etc/hosts ist was?")
    panel.sees("Eine Datei")

    # In the middle of a chat it stays there, and the model learns how it went.
    site.add("/sent", "Ist notiert.")
    panel.say("/best")
    panel.type(".quick-run [name=name]", "Eve")
    panel.press("That was right")
    wait(lambda: app.conversations.runs.of("Bestellung")[0].result == "succeeded")
    model.will("Ja")
    panel.say("Ging es?")
    panel.sees("Ja", ".thread .markdown")
    panel.sees("Eine Datei")
    assert "Ist notiert." in json.dumps(model.prompts[-1]["messages"]) and orders(site)[-1] == ("Eve", "Am Markt 1")


@host_decides
async def test_an_input_follows_its_detail_and_an_export_leaves_it_out(routines, shop, use, site, home):
    await use("remember", name="Anschrift", value="Am Markt 1")
    await routines.record(REQUEST, shop, FILLING, mode="ask")
    assert ((await routines.run()).result, routines.chat.concerns) == ("succeeded", [])
    await use("remember", name="Anschrift", value="Neuer Weg 9")
    assert (await routines.run(answer="conversation")).result == "succeeded"
    assert routines.chat.concerns == [[("send", site.origin)]]
    assert orders(site) == [("Ada", "Am Markt 1"), ("Ada", "Neuer Weg 9")]
    exported = home.run("routine", "export", "job").stdout
    assert ("Anschrift" in exported, "Markt" in exported, "Neuer" in exported) == (True, False, False)


async def test_a_shared_routine_is_shown_first_and_brings_no_grants(
    order, routines, browser, app, site, model, tmp_path
):
    routines.files.set_schedule("Bestellung", "0 9 1 1 *")
    panel = Screen(browser, "panel.html#routines")
    panel.press("Export")
    panel.press("Download")
    assert not {"pays", "0 9 1 1 *"} & set(downloaded(browser, "Bestellung.toml").split('"'))

    # The owner's own file, with all its grants.
    own = routines.files.path("Bestellung").read_text().replace('mode = "ask"', 'mode = "auto"')
    assert '"pays"' in own
    (file := tmp_path / "Bestellung.toml").write_text(own, encoding="utf-8-sig", newline="\r\n")
    panel.find("[name=routine-file]").send_keys(str(file))
    for text in (site.origin, "Click “Jetzt kaufen”"):
        panel.sees(text, "dialog")
    panel.press("Add")
    panel.sees("already a routine", "dialog")
    panel.type("[name=routine-name]", "Geteilt")
    panel.sees("Geteilt", ".card h2")
    assert routines.files.read("Geteilt").schedule == ""
    assert ((await routines.run(name="Geteilt", answer="deny")).result, orders(site)) == ("failed", [])

    # Its questions come up in the chat that runs it.
    model.will(call("run_routine", name="Geteilt"), "Gut")
    (chat := Chat(app, "auto")).otherwise = None
    await chat.send("Starte Geteilt")
    await chat.until(lambda: chat.concerns)
    assert [summary.id for summary in waiting(app)] == [chat.conversation.id]
    chat.otherwise = "conversation"
    chat.conversation.questions.answer(chat.of(Approval)[0].id, "conversation")
    await asyncio.wait_for(chat.conversation.ended(), 60)
    assert {kind for concerns in chat.concerns for kind, _ in concerns} == {"local", "act", "consequential"}
    assert (chat.results[0]["outcome"], orders(site)) == ("succeeded", [("Ada", "Am Markt 1")])
