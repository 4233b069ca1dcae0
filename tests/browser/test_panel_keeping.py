"""The chat keeps what the user has typed, ticked and attached, and their place."""

import csv
import json
import threading

import openpyxl
import pytest
from selenium.webdriver import ActionChains, Keys

from tests.support.screen import Panel, Screen, downloaded
from tests.support.scripted_model import call, results
from tests.support.site import Response, json_response
from tests.support.waiting import wait

pytestmark = pytest.mark.full

BOX = ".composer textarea"
QUESTION = call("ask_user", question="Which?", options=["茶", "Milk", "Cake"], multiple=True)
TOP = "return document.querySelector(arguments[0]).getBoundingClientRect().top"


def held(reply):
    """A reply that waits, and the function that lets it go."""
    release = threading.Event()
    return lambda prompt: release.wait(30) and reply, release.set


def copied(panel):
    panel.driver.execute_script("navigator.clipboard.writeText = async (text) => window.copied = text")
    panel.click(".ending [aria-label=Copy]")
    return wait(lambda: panel.driver.execute_script("return window.copied"))


@pytest.mark.parametrize("button", [".send", ".question [type=submit]"])
def test_ticks_outlive_history_and_go_with_the_words(browser, model, button):
    model.will(QUESTION, "Thanks")
    panel = Panel(browser)
    panel.say("Order")
    panel.find(".question")
    for box in panel.all(".question [type=checkbox]")[::2]:
        box.click()
    panel.press("History")
    panel.press("Back to the chat")
    panel.find(BOX).send_keys("and a spoon")
    panel.click(button)
    panel.sees("Thanks")
    assert json.loads(results(model.prompts[1])[0]["answer"]) == ["茶", "Cake", "and a spoon"]
    assert panel.find(BOX).get_property("value") == ""


def test_words_begun_before_a_question_steer_and_do_not_answer(browser, model):
    question, ask = held(QUESTION)
    model.will(question, "Thanks")
    panel = Panel(browser)
    panel.say("Order")
    panel.find(".stop")
    panel.find(BOX).send_keys("Be qu")
    ask()
    panel.find("[name=use-as-answer]")
    panel.find(BOX).send_keys("ick", Keys.ENTER)
    panel.sees("Be quick", ".waiting")
    panel.say("Water")
    panel.sees("Thanks")
    *_, answer, steering = model.prompts[1]["messages"]
    assert "Water" in answer["content"] and "Be quick" in steering["content"]


def test_a_cut_table_is_continued_as_one_and_saved_whole(browser, model):
    start = (
        "| Code | Price | Shops |\n|-|-|-|\n| 00123 | ~~20~~15 | [a](https://a.example/) [b](https://b.example/) |\n"
    )
    cut = {"choices": [{"delta": {"content": f"{start}| 00124 | 12"}, "finish_reason": "length"}]}
    model.will(Response(f"data: {json.dumps(cut)}\n\n", "text/event-stream"), ["| 00124 | ", "1250 | none |"])
    panel = Panel(browser)
    panel.say("List")
    panel.press("Continue")
    panel.find(".ending")
    panel = Screen(browser, "panel.html")  # which draws it from the history
    assert copied(panel) == f"{start}| 00124 | 1250 | none |"
    assert len(panel.all("table")) == 1 and not panel.all(".thread .banner")
    for ending in ("csv", "xlsx"):
        (browser.downloads / f"table.{ending}").unlink(missing_ok=True)
        panel.press(ending.upper())
    assert list(csv.reader(downloaded(browser, "table.csv").splitlines())) == [
        ["Code", "Price", "Price (struck out)", "Shops", "Shops URL"],
        ["00123", "15", "20", "a b", "https://a.example/ https://b.example/"],
        ["00124", "1250", "", "none", ""],
    ]
    wait(lambda: (browser.downloads / "table.xlsx").exists() and (browser.downloads / "table.xlsx").stat().st_size)
    sheet = openpyxl.load_workbook(browser.downloads / "table.xlsx").active
    assert [cell.value for cell in sheet[2][:2]] == ["00123", 15]


def test_chips_follow_their_tabs(browser, model, site):
    def open_tab(name, **options):
        return browser.call("open_tab", url=site.add(f"/{name}", f"<title>{name}</title>"), **options)["id"]

    model.otherwise = "Read"
    pears, apples = open_tab("pears"), open_tab("apples", active=True)
    panel = Panel(browser)
    panel.click(".chip:has(.current-tab) button")
    browser.call("activate_tab", tab_id=pears)
    panel.sees("pears", ".current-tab")
    panel.click(".chip:has(.current-tab) button")
    browser.call("activate_tab", tab_id=apples)
    panel.say("Neither")
    panel.find(".ending")
    assert "apples" not in str(model.prompts[0]["messages"])
    panel.press("New chat")
    panel.sees("apples", ".current-tab")

    panel.find(BOX).send_keys("@pears")
    wait(lambda: len(panel.all("[role=option]")) == 1)
    panel.find(BOX).send_keys(Keys.ENTER)
    browser.call("close_tab", tab_id=pears)
    panel.sees("“pears” was closed", ".toast")
    panel.say("Read it")
    panel.find(".ending")

    open_tab("plums", tab_id=apples)
    panel.driver.execute_script("document.querySelector('[aria-label=\"Edit and resend\"]').click()")
    panel.sees("plums", ".composer .chip")


def test_turning_to_a_long_version_keeps_its_arrows_in_place(browser, model):
    model.will("\n\n".join(f"Line {number}" for number in range(200)), "Short")
    panel = Panel(browser)
    panel.say("Go")
    panel.press("Try again")
    panel.sees("Short")
    panel.find(".ending")
    before = panel.driver.execute_script(TOP, ".versions")
    panel.press("Earlier version")
    panel.sees("Line 199")
    wait(lambda: panel.driver.switch_to.active_element.get_dom_attribute("aria-label") == "Later version")
    assert panel.driver.execute_script(TOP, ".versions") == pytest.approx(before, abs=2)


def test_escape_stops_from_anywhere_but_a_dialog_and_copy_takes_the_whole_answer(browser, model):
    model.will(["First part.", call("list_tasks")], "Second part.", QUESTION)
    panel = Panel(browser)
    panel.say("Go")
    assert copied(panel) == "First part.\n\nSecond part."
    panel.say("Again")
    panel.find(".question")
    panel.click(".model-switch")
    panel.find("dialog[open]")
    ActionChains(panel.driver).send_keys(Keys.ESCAPE).perform()
    wait(lambda: not panel.all("dialog"))
    panel.click(".question [type=checkbox]")
    ActionChains(panel.driver).send_keys(Keys.ESCAPE).perform()
    panel.sees("Stopped.")


def test_a_wrong_key_is_told_at_done_and_its_error_leads_to_its_field(browser, home, model):
    def checked(prompt):
        is_right = model.requests[-1].headers["Authorization"] == "Bearer right-key"
        return "Hello" if is_right else json_response({"error": {"message": "No"}}, 401)

    model.otherwise = checked
    home.configure({"model.provider": "openrouter"})
    panel = Panel(browser)
    panel.type("[name='model.openrouter']", "wrong-key")
    panel.click("[name=model-done]")
    panel.sees("rejected the API key", ".welcome .banner.danger")
    assert "tabwright secret" not in panel.texts("body")[0]
    panel.say("Hi")
    panel.press("Enter the key")
    wait(lambda: panel.driver.switch_to.active_element.get_dom_attribute("name") == "model.openrouter")
    panel.driver.switch_to.active_element.send_keys("right-key", Keys.ENTER)
    wait(lambda: not panel.find("dialog [type=password]").get_property("value"))
    panel.press("Close")
    panel.press("Resume")
    panel.sees("Hello", ".markdown")

    panel.press("New chat")
    panel.find(BOX).send_keys("In French:")
    panel.press("Summarise this page")
    wait(lambda: panel.find(BOX).get_property("value") == "In French:\nSummarise this page")
    panel.find(BOX).send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.BACKSPACE)
    panel.click(".model-switch")
    panel.click("[name=delete-key]")
    panel.click("dialog .danger")


def test_a_commands_approval_says_what_it_can_reach(browser, home, model):
    home.configure({"security.sandbox.allow_network": True})
    model.will(call("shell", command="true"), "Done")
    panel = Panel(browser)
    panel.say("Go")
    panel.sees("Run shell with the network. It is kept from your own files", ".approval")
    panel.press("Deny")
    panel.find(".ending")
