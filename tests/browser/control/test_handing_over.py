import asyncio
import base64
import json
import threading

import pytest

from tabwright.events import Paused, Question
from tests.support.records import enter, turn_to
from tests.support.screen import Panel
from tests.support.scripted_model import call, results
from tests.support.site import Response

FILL_FIREFOX_PROMPT = """const dialog = gBrowser.getTabDialogBox(gBrowser.selectedBrowser).getTabDialogManager()._topDialog;
    const page = dialog?._frame.contentDocument;
    if (!page?.querySelector('#loginTextbox')?.checkVisibility()) return false;
    page.getElementById('loginTextbox').value = 'ada';
    page.getElementById('password1Textbox').value = 'sesam';
    page.querySelector('dialog').acceptDialog();
    return true"""


def hand_over(request):
    return call("ask_user", question="Bitte anmelden", tab_id=results(request)[0]["id"])


async def test_a_job_goes_on_once_the_user_is_through_both_factors(browser, chat, model, records, home):
    home.configure({"tools.ask_user.timeout_secs": 0.1})
    records.is_locked = True
    model.will(call("open_tab", url=records.url(1), active=False), hand_over, call("get_tab_log", kind="network"), "Ok")
    await chat.send("Look")
    [question] = await chat.until(lambda: chat.of(Question))
    assert [tab["id"] for tab in browser.call("list_tabs", active=True)] == [question.tab_id]
    assert browser.call("get_tab_content", tab_id=question.tab_id)["code"] == "busy"
    assert browser.call("close_tab", tab_id=question.tab_id)["code"] == "busy"

    driver = turn_to(browser, "/zugang")
    enter(driver, wer="ada", wort="geheim-77")
    browser.wait(lambda: driver.title == "Code")
    await asyncio.sleep(1.5)
    assert chat.conversation.questions.open
    enter(driver, zahl="493817")
    await chat.conversation.ended()
    _, handed, log = chat.results
    assert (handed["answer"], handed["url"]) == ("done", records.url(1)) and "Ware ändern" in handed["changes"]
    assert "/zugang/code" not in json.dumps(log)
    assert not any(secret in json.dumps(model.prompts) for secret in ("geheim-77", "493817"))
    assert chat.receipt == []


async def test_the_users_dialogs_are_their_own_and_a_closed_tab_ends_the_wait(browser, chat, model, show):
    page = show("<button onclick=this.append('!')>Eins</button><p id=out>")
    model.will(call("click", selector="button"), call("ask_user", question="Wähle", tab_id=page.id), "Ok")
    await chat.send("Go", page.id)
    await chat.until(lambda: chat.of(Question))
    driver = turn_to(browser, page.url)
    driver.execute_script("setTimeout(() => out.append(confirm('Sicher?') ? 'Ja' : 'Nein'), 300)")
    await asyncio.sleep(1)
    driver.switch_to.alert.accept()
    assert driver.find_element("id", "out").text == "Ja"
    driver.close()
    driver.switch_to.window(driver.window_handles[0])
    await chat.conversation.ended()
    assert (chat.results[-1]["answer"], chat.results[-1]["url"]) == ("skip", None)


def answer_prompt(browser, tab_id, url):
    if browser.name == "firefox":
        with browser.driver.context("chrome"):
            browser.wait(lambda: browser.driver.execute_script(FILL_FIREFOX_PROMPT))
        return
    # Headless Chromium shows no prompt, so the name and the password go in by the address.
    with browser.extension_page() as driver:
        driver.execute_script(
            "chrome.tabs.update(arguments[0], {url: arguments[1]})", tab_id, url.replace("//", "//ada:sesam@")
        )


async def test_http_authentication_keeps_its_tab_for_the_user(browser, chat, model, site):
    def guarded(request):
        if request.headers["Authorization"] == f"Basic {base64.b64encode(b'ada:sesam').decode()}":
            return "<title>Intern</title>Umsatz 42"
        return Response("Nein", status=401, headers={"WWW-Authenticate": 'Basic realm="Intern"'})

    url = site.add("/intern", guarded)
    model.will(call("open_tab", url=url), hand_over, "Ok")
    await chat.send("Look")
    [question] = await chat.until(lambda: chat.of(Question))
    assert chat.results[0]["url"] == url and "ask_user" in chat.results[0]["warning"]
    await asyncio.to_thread(answer_prompt, browser, question.tab_id, url)
    await chat.until(lambda: not chat.conversation.running)
    assert chat.results[1]["answer"] == "done" and "Umsatz 42" in chat.results[1]["changes"]


def test_the_panel_hands_over_and_pauses(browser, home, model, show):
    home.configure({"permissions.mode": "auto"})
    page = show("<input name=ort aria-label=Ort><p><button onclick=this.append('!')>Los</button>", active=True)
    thinking = threading.Event()
    model.will(
        call("ask_user", question="Wähle einen Ort", tab_id=page.id),
        lambda request: thinking.wait(30) and call("click", selector="button"),
        "Fertig.",
    )
    panel = Panel(browser)
    panel.sees("Test", ".current-tab")
    panel.say("Los")
    panel.sees("Wähle einen Ort", ".hand-over")
    panel.driver.switch_to.window(panel.handle)
    panel.press("Skip")
    browser.wait(lambda: len(model.prompts) == 2)
    assert results(model.prompts[1]) == [
        {"answer": "skip", "tab_id": page.id, "url": page.url, "changes": "Nothing changed."}
    ]
    panel.press("Pause")
    panel.sees("Pausing after this step")
    thinking.set()
    panel.sees("Paused. The tabs are yours.")
    turn_to(browser, page.url).find_element("name", "ort").send_keys("Görlitz")
    assert len(model.prompts) == 2
    panel.driver.switch_to.window(panel.handle)
    panel.press("Continue")
    panel.sees("Fertig.")
    note = model.prompts[-1]["messages"][-1]["content"]
    assert "Görlitz" in note and "Los!" not in note


@pytest.mark.sampled_in_chromium
async def test_a_script_is_held_between_its_calls_and_stop_frees_its_tab(chat, model, show):
    page = show("<button onclick=this.append('!')>Los</button>")
    model.will(call("run_tools", code="for (let n = 0; n < 100; n++) await tools.click({selector: 'button'})"))
    await chat.send("Go", page.id)
    await chat.until(lambda: chat.results)
    chat.conversation.set_paused(paused=True)
    await chat.until(lambda: Paused("held") in chat.events)
    done = len(chat.results)
    await asyncio.sleep(0.5)
    assert (len(chat.results), page.get_tab_content()["code"]) == (done, "busy")
    await chat.conversation.stop()
    assert f'"Los{"!" * done}"' in await asyncio.to_thread(page.read)
