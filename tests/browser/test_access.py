"""Every screen, in light and dark, at a narrow panel's width."""

import json
import os
import re
from pathlib import Path

import pytest

from tests.support.screen import Panel, Screen
from tests.support.scripted_model import call
from tests.support.waiting import wait

ROOT = Path(__file__).parents[2]
SECTIONS = ("settings", "tools", "permissions", "runtime", "files", "skills", "mcp")
ANSWER = "## Prices\n\nThe **cheapest** is `B`, see [it](https://example.org).\n\n| Shop | € |\n|-|-|\n| A | 12 |\n\n```\ncode\n```"
# Browsers keep a window wider than a panel, so the page itself is narrowed.
AXE = """document.documentElement.style.width = "320px";
    const found = [];
    for (const theme of ["light", "dark"]) {
      document.documentElement.dataset.theme = theme;
      const {violations} = await axe.run({resultTypes: ["violations"]});
      const serious = violations.filter(({impact}) => impact === "serious" || impact === "critical");
      found.push(...serious.map(({id, nodes}) => `${theme} ${id}: ${nodes[0].html.slice(0, 150)}`));
    }
    return found;"""


def audit(screen):
    wait(lambda: not screen.all(".loading"))
    source = (ROOT / "node_modules/axe-core/axe.min.js").read_text()
    assert screen.driver.execute_script(f"{source}; return (async () => {{{AXE}}})()") == []


@pytest.fixture
def language(browser):
    def choose(name):
        with browser.extension_page() as page:
            page.execute_script("localStorage.language = arguments[0]", name)

    yield choose
    choose("")


@pytest.mark.sampled_in_chromium
def test_the_panel(browser, model, show, home):
    page = show("<button>Go</button>", active=True)
    model.will(
        [
            call("create_task", subject="Compare"),
            call("get_tab_content", tab_id=page.id),
            call("opfs_read", path="none"),
        ],
        [ANSWER, call("click", selector="button"), call("ask_user", question="Which?", options=["A"], multiple=True)],
    )
    panel = Panel(browser)
    audit(panel)
    panel.say("Compare")
    panel.find(".approval")
    panel.click(".tool button")
    audit(panel)
    assert panel.driver.execute_script("const t = document.querySelector('.thread'); return t.scrollWidth <= 320")
    panel.press("Stop")
    panel.click(".model-switch")
    audit(panel)
    panel.press("Close")
    for view in ("History", "Files", "Routines"):
        panel.press(view)
        audit(panel)
    home.paths.config_file.unlink()
    home.configure({"model.name": os.devnull + ".gguf"})
    audit(Panel(browser))


@pytest.mark.sampled_in_chromium
def test_the_admin_page(browser, model, home):
    home.configure({"mcp.servers.one": {"command": "one", "enabled": False, "secrets": ["TOKEN"]}})
    admin = Screen(browser, "admin.html")
    for section in SECTIONS:
        admin.click(f"a[href='#{section}']")
        admin.find(f"[data-section={section}] .card")
        audit(admin)


def test_arabic_runs_right_to_left_and_each_message_its_own_way(browser, model, language):
    language("ar")
    model.will("Plain English.\n\nمرحبا بالعالم")
    panel = Panel(browser)
    panel.say("Hello")
    panel.sees("مرحبا")
    script = "return [...document.querySelectorAll('html, .markdown p')].map((one) => getComputedStyle(one).direction)"
    assert panel.driver.execute_script(script) == ["rtl", "ltr", "rtl"]
    panel.press("السجل")
    language("zh_CN")
    panel.sees("历史记录")


def test_every_language_has_every_text_and_every_key_in_use_exists():
    def texts(language):
        files = (ROOT / "extension/locales" / language).glob("*.json")
        merged = {key: text for file in files for key, text in json.loads(file.read_bytes()).items()}
        return {key: set(re.findall(r"\{\w+\}", text)) for key, text in merged.items()}

    assert texts("ar") == texts("en") == texts("zh_CN")
    source = "".join(file.read_text() for file in (ROOT / "extension/src").rglob("*.ts*"))
    assert set(re.findall(r'\bt\("(\w+)"', source)) <= texts("en").keys()
