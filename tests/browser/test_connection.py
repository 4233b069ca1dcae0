import os
import signal
from contextlib import closing

import pytest

from tabwright.bridge.protocol.base import BrowserEcho
from tests.support.browser import KINDS, Browser
from tests.support.pages import annotation
from tests.support.screen import Panel, Screen
from tests.support.scripted_model import call

CONNECT = """const port = chrome.runtime.connect({name: "tabwright-page"});
    port.postMessage({kind: "request", id: 1, call: {method: "settings.read"}});
    return new Promise((done) => {
      port.onMessage.addListener(() => done("answered"));
      port.onDisconnect.addListener(() => done("refused"));
    });"""


async def test_20_mb_cross_the_bridge_each_way_while_small_calls_pass(browser, app):
    text = 'مرحبا 你好 😀"\\\n\u2028' * 750_000
    assert len(text.encode()) > 20_000_000
    assert await app.services.browser.request(BrowserEcho(text)) == text


def test_only_our_own_pages_command_the_host(browser, show):
    page = show("")
    assert (
        page.run("return [typeof globalThis.chrome?.runtime?.connect, typeof globalThis.browser?.runtime]")
        == ["undefined"] * 2
    )
    assert "error" in page.execute_script(code=f"await fetch('{browser.url('admin.html')}')", target="page")
    with browser.extension_page() as driver:
        assert driver.execute_script(CONNECT) == "answered"
        injected = (
            f"return chrome.scripting.executeScript({{target: {{tabId: arguments[0]}}, func: () => {{{CONNECT}}}}})"
        )
        assert driver.execute_script(injected, page.id)[0]["result"] == "refused"


def test_a_killed_host_comes_back_and_the_run_resumes(browser, model):
    model.will(["Asking now.", call("ask_user", question="Which one?")], "Carried on.")
    panel = Panel(browser)
    panel.say("Begin")
    panel.sees("Which one?", ".question")
    os.kill(browser.host_pid, signal.SIGKILL)
    panel.sees("Every finished step is kept")
    panel.sees("Asking now.")
    panel.press("Resume")
    panel.sees("Carried on.")
    assert "unknown" in str(model.prompts[-1]["messages"])


@pytest.mark.parametrize("kind", KINDS)
def test_a_missing_host_is_explained_and_found_later(home, kind):
    home.configure({"model.provider": "openai"})
    with closing(Browser(kind, home, registered=False)) as browser:
        panel = Screen(browser, "panel.html")
        panel.sees("tabwright install")
        browser.register_host()
        panel.find(".composer")
        assert "tabwright install" not in panel.texts("body")[0]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.sampled_in_chromium
def test_a_tab_from_before_the_extension_is_read_and_worked(home, site, kind):
    with closing(Browser(kind, home)) as browser:
        with browser.without_extension():
            browser.driver.get(site.add("/old", "<button onclick='this.append(`!`)'>Old</button>"))
        [tab] = browser.call("list_tabs", url_pattern="/old")
        selector = annotation(browser.call("get_tab_content", tab_id=tab["id"])["content"], "Old")
        assert "Old!" in browser.call("click", selector=selector, tab_id=tab["id"])["changes"]
    assert [one.url for one in site.requests if "old" in one.url] == [site.requests[0].url]  # it was not reloaded


@pytest.mark.full
def test_two_browsers_at_once_have_their_own_tabs_and_files(home, site):
    with closing(Browser("chromium", home)) as one, closing(Browser("firefox", home)) as other:
        for browser in (one, other):
            browser.call("open_tab", url=site.add(f"/{browser.name}", "x"))
            browser.call("opfs_write", path=f"{browser.name}.txt", content="x")
        for browser in (one, other, one):
            assert browser.call("shell", command="ls")["stdout"] == f"{browser.name}.txt\n"
            assert [tab["url"] for tab in browser.call("list_tabs", url_pattern="^http")] == [
                f"{site.origin}/{browser.name}"
            ]
