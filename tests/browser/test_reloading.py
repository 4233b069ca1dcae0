"""The extension as `tabwright install` places it, made to differ from the host's own."""

import re
from contextlib import closing

import pytest

from tabwright.bridge.protocol.base import PROTOCOL_VERSION
from tabwright.browsers.chromium import DEVELOPER_MODE
from tabwright.browsers.extension import FINGERPRINT, place_extension
from tests.support.browser import KINDS, Browser
from tests.support.waiting import wait

pytestmark = pytest.mark.full
REFUSAL = 'chrome.debugger.attach = () => Promise.reject(new Error("Host access is restricted by policy."));'


def place(home, kind, monkeypatch, change):
    folder = place_extension(home.paths, "firefox" if kind == "firefox" else "chrome")
    [script] = folder.glob("background-*.js")
    script.write_text(change(script.read_text()))
    monkeypatch.setattr("tests.support.browser.built", lambda family: folder)
    return folder, script


@pytest.mark.parametrize("protocol", [PROTOCOL_VERSION, PROTOCOL_VERSION - 1])
@pytest.mark.parametrize("kind", KINDS)
def test_an_older_extension_reloads_as_the_hosts_own(home, monkeypatch, kind, protocol):
    def older(code):
        code, count = re.subn(rf"(protocol(?:: | === )){PROTOCOL_VERSION}\b", rf"\g<1>{protocol}", code)
        assert count and '"tabs.list"' in code
        return code.replace('"tabs.list"', '"unknown then"')

    folder, script = place(home, kind, monkeypatch, older)
    script.rename(folder / "background-old.js")
    (folder / "manifest.json").write_text(
        (folder / "manifest.json").read_text().replace(script.name, "background-old.js")
    )
    (folder / FINGERPRINT).write_text("of an older release")
    with closing(Browser(kind, home, registered=False)) as browser:
        if kind == "chromium":  # as for "Load unpacked"
            browser.driver.get("chrome://extensions")
            browser.driver.execute_script(f"return {DEVELOPER_MODE}")
        browser.register_host()
        wait(lambda: home.run("call", "list_tabs", "{}").returncode == 0)


def test_where_a_policy_refuses_the_debugger_input_is_simulated_and_says_so(home, site, monkeypatch):
    """A real policy would bind every Chromium on the machine, so the refusal is made in Chrome's documented words."""
    place(home, "chromium", monkeypatch, lambda code: REFUSAL + code)
    with closing(Browser("chromium", home)) as browser:
        browser.driver.get(site.add("/", "<input><button onclick='document.title = event.isTrusted'>Go</button>"))
        assert "error" not in browser.call("fill", selector="input", value="مرحبا")
        assert "restricted by policy" in str(browser.call("click", selector="button"))
        assert browser.driver.title == "false"
        assert browser.driver.find_element("css selector", "input").get_property("value") == "مرحبا"
