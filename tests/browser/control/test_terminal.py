"""Handing over, Pause, the receipt and undo, at a real terminal."""

import copy
import signal
import threading
import time
from contextlib import closing

import pytest

from tests.support.records import sign_in, turn_to
from tests.support.scripted_model import call, results
from tests.support.terminal import Terminal

pytestmark = pytest.mark.full
SAVE = call("fill", selector="[name=preis]", value="25", submit=True)


def test_a_login_ends_its_question_and_a_late_key_answers_no_other(browser, home, model, records):
    records.is_locked, thinking = True, threading.Event()
    model.will(
        call("open_tab", url=records.url(1)),
        lambda request: call("ask_user", question="Bitte anmelden", tab_id=results(request)[0]["id"]),
        lambda request: thinking.wait(30) and SAVE,
        "Fertig.",
    )
    with closing(Terminal(home, "ask", "--mode", "ask", f"Preis bei {records.url(1)}")) as terminal:
        terminal.expect("The tab is yours.")
        sign_in(browser)
        browser.wait(lambda: len(model.prompts) == 3)
        terminal.type("\n")  # as the question had told them to
        time.sleep(0.3)
        thinking.set()
        terminal.expect("[n] no", then="y\n")
        terminal.expect("Preis: 10.00 → 25")
    assert records.rows[1]["preis"] == "25.00"


def test_pause_gives_the_tab_to_the_user(browser, home, model, records):
    thinking = threading.Event()
    model.will(call("open_tab", url=records.url(1)), lambda request: thinking.wait(30) and call("scroll"), "Fertig.")
    with closing(Terminal(home, "ask", f"Zeig {records.url(1)}")) as terminal:
        browser.wait(lambda: len(model.prompts) == 2)
        terminal.process.send_signal(signal.SIGQUIT)
        terminal.expect("Pausing after this step")
        thinking.set()
        terminal.expect("Press Enter to continue")
        turn_to(browser, "/ware/1").find_element("name", "name").send_keys(" Görlitz")
        terminal.type("\n")
        terminal.expect("Fertig.")
    assert "Görlitz" in model.prompts[-1]["messages"][-1]["content"]


async def test_a_killed_run_has_its_receipt_and_is_undone_through_a_login(browser, app, home, model, records):
    before, killed = copy.deepcopy(records.rows), threading.Event()
    model.will(call("open_tab", url=records.url(1)), SAVE, lambda request: killed.wait(30) and "Zu spät.")
    with closing(Terminal(home, "ask", "--mode", "auto", f"Preis bei {records.url(1)}")):
        browser.wait(lambda: len(model.prompts) == 3)
    killed.set()
    assert records.rows[1]["preis"] == "25.00"
    *_, receipt, ending = app.conversations.get(app.conversations.history.latest_receipt()[0]).events()
    assert ([item.kind for item in receipt.items], ending.code) == (["edited"], "interrupted")
    records.is_locked = True
    with closing(Terminal(home, "undo")) as terminal:
        terminal.expect("The tab is yours.")
        sign_in(browser)
        terminal.expect("Preis: 25 → 10.00")
        assert (terminal.process.wait(30), records.rows) == (0, before)
    assert home.run("undo").returncode == 1
