"""The second path through each of the chat's screens: editing, retrying, long runs and awkward text."""

import json
import threading

import pytest
from selenium.webdriver import Keys

from tabwright.agent.conversations import MAX_IDLE
from tabwright.events import (
    Approval,
    Concern,
    Done,
    Failed,
    SubAgentEvent,
    ToolCalled,
    ToolFinished,
    UserSaid,
)
from tests.support.screen import Panel, Screen, downloaded
from tests.support.scripted_model import call
from tests.support.site import Response, json_response
from tests.support.waiting import wait

pytestmark = pytest.mark.full

EDIT = "[aria-label='Edit and resend']"  # which shows only under the pointer
AT_THE_END = (
    "const box = document.querySelector('.thread'); return box.scrollHeight - box.scrollTop - box.clientHeight < 5"
)


def tabs_sent(prompt):
    """The current tab and the attached ones, from the last message."""
    facts = dict(line[1:-1].split(": ", 1) for line in prompt["messages"][-1]["content"].splitlines()[1:-1])
    return json.loads(facts.get("Current tab", "null")), json.loads(facts.get("Attached tabs", "[]"))


def box_of(panel):
    return panel.find(".composer textarea")


def stored_chat(browser, app, *events):
    conversation = app.conversations.new()
    conversation.journal.heading.title = "Stored"
    for event in (UserSaid("1", "Go"), *events):
        conversation.journal.show(event)
    conversation.journal.save()
    return Screen(browser, f"panel.html?chat={conversation.id}")


def test_an_edit_and_a_retry_keep_the_same_tabs(browser, model, site):
    def open_tab(name):
        url = site.add(f"/{name}", f"<title>{name}</title>")
        return browser.call("open_tab", url=url, active=True)["id"]

    def retry():
        count = len(model.prompts)
        panel.press("Try again")
        panel.sees(f"{count + 1} of {count + 1}", ".versions")
        return tabs_sent(wait(lambda: model.prompts[count:])[0])

    model.otherwise = "Compared"
    ids = {name: open_tab(name) for name in ("apples", "pears", "plums", "front")}
    panel = Panel(browser)
    panel.sees("front", ".current-tab")
    for name in ("apples", "pears", "plums"):
        box_of(panel).send_keys(f"@{name}")
        wait(lambda: len(panel.all("[role=option]")) == 1)
        box_of(panel).send_keys(Keys.ENTER)
    panel.say("Compare")
    panel.sees("Compared")
    first = tabs_sent(model.prompts[0])
    assert [tab["id"] for tab in (first[0], *first[1])] == [ids[name] for name in ("front", "apples", "pears", "plums")]

    open_tab("another")
    browser.driver.switch_to.window(panel.handle)
    panel.sees("another", ".current-tab")
    panel.click(EDIT)
    panel.say("Compare them")
    panel.sees("2 of 2", ".versions")
    assert tabs_sent(wait(lambda: model.prompts[1:])[0]) == first

    browser.call("execute_script", tab_id=ids["front"], code="location.hash = 'reviews'", target="page")
    browser.call("close_tab", tab_id=ids["pears"])
    current, attached = retry()
    assert (current["id"], current["url"]) == (ids["front"], f"{site.origin}/front#reviews")
    assert [tab["title"] for tab in attached] == ["apples", "pears", "plums"]
    assert attached[1]["id"] in [tab["id"] for tab in browser.call("list_tabs")]


def test_an_edit_keeps_the_draft_and_stays_with_its_chat(browser, model):
    def holds(text):
        wait(lambda: box_of(panel).get_attribute("value") == text)

    model.will("One", "Two", "Three")
    panel = Panel(browser)
    panel.say("First")
    panel.sees("One")
    box_of(panel).send_keys("My draft")
    panel.click(EDIT)
    holds("First")
    box_of(panel).send_keys(Keys.ESCAPE)
    holds("My draft")
    panel.click(EDIT)
    holds("First")
    panel.say("Edited")
    panel.sees("Two")
    holds("My draft")
    panel.click(EDIT)
    panel.press("New chat")
    holds("My draft")
    box_of(panel).send_keys(Keys.ENTER)
    panel.sees("Three")
    assert len(model.prompts[-1]["messages"]) == 2


def test_the_mention_list_takes_spaces_lists_every_tab_and_leaves_words_and_runs_alone(browser, model, site):
    for number in range(10):
        browser.call("open_tab", url=site.add(f"/{number}", f"<title>Shop page no{number}</title>"), active=False)
    gate = threading.Event()
    model.will(lambda request: gate.wait(60) and "One", "Two")
    panel = Panel(browser)
    box = box_of(panel)
    box.send_keys("Follow @shop")
    wait(lambda: len(panel.all("[role=option]")) == 10)
    box.send_keys(Keys.ENTER)
    panel.sees("Follow @shop", ".bubble")
    box.send_keys("and @page no9")
    wait(lambda: len(panel.all("[role=option]")) == 1)
    box.send_keys(Keys.TAB)
    panel.sees("Shop page no9", ".composer .chip")
    box.send_keys("@")
    panel.find("[role=option]")
    box.send_keys(Keys.ESCAPE, "nothing-like-it", Keys.ESCAPE, Keys.ENTER)
    panel.sees("and @nothing-like-it", ".waiting")
    gate.set()
    panel.sees("Two")
    assert panel.texts(".markdown") == ["One", "Two"]


def test_sending_scrolls_to_the_end(browser, model):
    model.will("\n\n".join(f"Line {number}" for number in range(80)), "The end")
    panel = Panel(browser)
    panel.say("Go")
    panel.find(".ending")
    wait(lambda: browser.driver.execute_script(AT_THE_END))
    browser.driver.execute_async_script("""const box = document.querySelector(".thread");
        requestAnimationFrame(() => requestAnimationFrame(() => {
          box.addEventListener("scroll", () => arguments[0]());
          box.scrollTo(0, 0);
        }));""")
    panel.say("More")
    panel.sees("The end")
    wait(lambda: browser.driver.execute_script(AT_THE_END))


def test_a_sub_agent_that_is_stopped_or_fails_says_so_also_when_reopened(browser, model):
    def assert_states(screen):
        wait(lambda: len(screen.all(".tool")) == 3)
        assert [one.get_attribute("data-state") for one in screen.all(".tool")] == ["stopped", "failed", "done"]
        assert screen.texts(".tool .badge") == ["Stopped", "Failed"]

    gate = threading.Event()
    refusal = json_response({"error": {"message": "Not today"}}, 400)
    model.will(call("agent", prompt="Wait"), lambda request: gate.wait(60) and "Late")
    model.will(call("agent", prompt="Fail"), call("list_tabs"), refusal, call("agent", prompt="Work"), "Did", "Over")
    panel = Panel(browser)
    panel.say("Delegate")
    wait(lambda: len(model.prompts) == 2)
    panel.press("Stop this sub-agent")
    panel.sees("Over")
    gate.set()
    assert_states(panel)
    assert_states(Screen(browser, "panel.html"))


def test_a_long_run_folds_and_a_task_and_a_question_show_once(browser, model):
    question = "Which of these? " + "https://example.org/" + "long" * 80
    model.will(
        [call("create_task", subject="Pack"), *[call("list_tabs")] * 5, call("opfs_read", path="none")],
        call("ask_user", question=question, options=["option" * 60]),
        "Packed",
    )
    panel = Panel(browser)
    panel.say("Go")
    panel.find(".question")
    assert panel.all(".tool") == []
    assert panel.texts(".folded")[0].split() == ["Steps:", "6", "Failed:", "1"]
    assert [panel.texts("main")[0].count(text) for text in ("Pack", "Which of these?")] == [1, 1]
    assert browser.driver.execute_script(
        "const card = arguments[0]; return card.scrollWidth <= card.clientWidth", panel.find(".question")
    )
    panel.say("The first")
    panel.sees("Packed")
    panel.sees("The first", ".answered")
    panel.click(".folded")
    wait(lambda: len(panel.all(".tool")) == 6)


def test_a_table_in_a_list_has_borders_and_can_be_saved(browser, model):
    model.will("- Prices\n\n  | A | B |\n  |-|-|\n  | 80~120 元 | 20*15*25 |")
    panel = Panel(browser)
    panel.say("Go")
    assert panel.find("li td").value_of_css_property("border-top-width") == "1px"
    wait(lambda: panel.texts("li td") == ["80~120 元", "20*15*25"])
    (browser.downloads / "table.csv").unlink(missing_ok=True)
    panel.press("CSV")
    assert downloaded(browser, "table.csv").splitlines() == ["\ufeffA,B", "80~120 元,20*15*25"]


def test_a_script_asks_once_shows_its_progress_and_its_download_and_stops(browser, model, show, site):
    site.add("/q3.csv", Response("a,b\n", "text/csv", headers={"Content-Disposition": "attachment; filename=q3.csv"}))
    show("<button>Count</button><a href=/q3.csv>Report</a>", active=True)
    code = """await tools.click({selector: "button"});
        await tools.click({selector: "a"});
        await tools.opfs_read({path: "none"}).catch(() => {});
        await tools.wait_for({text: "Never there", timeout_secs: 60});"""
    model.will(call("run_tools", code=code))
    panel = Panel(browser)
    panel.sees("Test", ".current-tab")
    panel.say("Go")
    panel.press("For this script")
    panel.sees("Never there", ".tool-progress")
    assert panel.texts(".tool-progress > span") == ["Calls: 4", "Failed: 1"]
    panel.sees("q3", ".chip.file")
    assert panel.all("[aria-label='Stop this sub-agent']") == []
    panel.press("Stop")
    panel.click("[data-tool=run_tools][data-state=stopped] button")
    wait(lambda: len(panel.all(".tool .tool")) == 4)
    states = [one.get_attribute("data-state") for one in panel.all(".tool .tool")]
    assert states == ["done", "done", "failed", "stopped"]


async def test_twenty_thousand_inner_calls_stay_under_their_card(browser, app):
    events = [ToolCalled("script", "run_tools", {"code": "…"}), ToolCalled("table", "read_table", {}, "script")]
    for number in range(20_000):
        result = {"error": "No such row", "code": "not_found"} if number == 7 else {}
        events += [ToolCalled(str(number), "click", {"selector": f"#row{number}"}, "table")]
        events += [ToolFinished(str(number), "click", result, parent="table")]
    saved = {"downloads": [{"path": "downloads/q3.xlsx", "size": 5}]}
    events += [ToolCalled("save", "click", {}, "script"), ToolFinished("save", "click", saved, parent="script")]
    panel = stored_chat(browser, app, *events, ToolFinished("script", "run_tools", {"calls": 2}), Done(""))
    panel.sees("Calls: 20,002", ".tool-progress")
    panel.sees("downloads/q3.xlsx", ".chip.file")
    assert len(panel.all(".tool")) == 1
    panel.click("[data-tool=run_tools] button")
    panel.click("[data-tool=read_table] button")
    panel.sees("#row19999")
    assert len(panel.all(".tool")) < 50
    panel.click("[data-tool=read_table] [type=checkbox]")
    panel.sees("#row7", "[data-state=failed]")
    assert panel.all(".spinner") == []


async def test_nothing_spins_or_asks_after_its_run_has_ended(browser, app):
    approval = Approval("a", "click", "Click", [Concern("act", "shop.example")], ["once", "deny"])
    panel = stored_chat(
        browser,
        app,
        ToolCalled("agent", "agent", {"prompt": "Go"}),
        SubAgentEvent("agent", "Go", ToolCalled("script", "run_tools", {})),
        SubAgentEvent("agent", "Go", ToolCalled("inner", "click", {}, "script")),
        approval,
        Failed("It broke.", "interrupted"),
    )
    panel.click("[data-tool=agent] button")
    panel.click("[data-tool=run_tools] button")
    panel.find("[data-tool=click][data-state=stopped]")
    assert panel.all(".spinner, .approval") == []


def test_a_panel_goes_on_after_its_chat_was_unloaded(browser, model, home):
    def unload():
        browser.driver.switch_to.window(other.handle)
        browser.driver.execute_script(
            "for (let left = arguments[1]; left > 0; left--) arguments[0].click()",
            *(other.find("[aria-label='New chat']"), MAX_IDLE + 2),
        )
        browser.driver.switch_to.window(panel.handle)

    model.will("One", "Two", "From the terminal")
    panel, other = Panel(browser), Panel(browser)
    for question, answers in (("First", ["One"]), ("Second", ["One", "Two"])):
        unload()
        panel.say(question)
        wait(lambda: panel.texts(".markdown") == answers and not panel.all(".working"))  # noqa: B023
    unload()
    assert home.run("ask", "--continue", "Third").returncode == 0
    panel.sees("From the terminal", ".markdown")


def test_a_panel_follows_a_run_in_the_terminal(browser, model, home):
    model.will("One", "From the terminal")
    panel = Panel(browser)
    panel.say("First")
    panel.find(".ending")
    assert home.run("ask", "--continue", "--mode", "read", "Second").returncode == 0
    panel.sees("From the terminal", ".markdown")
    assert panel.find("select[name=mode]").get_attribute("value") == "read"


def test_the_browser_grants_the_shortcut_that_opens_the_chat(browser):
    with browser.extension_page() as page:
        [command] = page.execute_script("return chrome.commands.getAll()")
    assert command["shortcut"].startswith("Alt+Shift+")
