from contextlib import closing

import pytest
from selenium.webdriver import Keys

from tests.support.browser import Browser
from tests.support.hub import Hub
from tests.support.screen import Panel
from tests.support.waiting import wait

LIGHT = "unsloth/Qwen3-1.7B-GGUF"
RECORD_WARMING = """
  window.warmed = [];
  const stringify = window.JSON.stringify;
  const note = (value) => value?.method === "chat.warm" ? window.warmed.push([value.text, value.tab_id]) :
    value && typeof value === "object" && Object.values(value).forEach(note);
  window.JSON.stringify = (value, ...rest) => (note(value), stringify(value, ...rest));
"""
# In one task, so that a busy machine makes no pause between two keys.
TYPE = """
  const [box, text] = arguments;
  for (const letter of text) {
    box.value += letter;
    box.dispatchEvent(new Event("input"));
  }
"""


# An empty model cache takes a browser of its own, and launches are costly.
@pytest.mark.parametrize("kind", ["chromium", pytest.param("firefox", marks=pytest.mark.full)])
@pytest.mark.full
def test_a_model_is_downloaded_only_once_it_is_chosen(kind, home):
    with closing(Hub(home)) as hub, closing(Browser(kind, home)) as browser:
        panel = Panel(browser)
        panel.sees("Recommended", ".model-option")
        panel.click(f"input[value='{LIGHT}']")
        panel.sees("Not tested by us", ".model-option:has(:checked)")
        panel.sees("Download 2 MB", "[name=download-model]")
        panel.say("Hello")
        panel.sees("Download a model", ".model-offer")
        assert (hub.downloads, home.config.settings.model.name) == ([], None)

        panel.click(f"input[value='{LIGHT}']")
        panel.press("Download 2 MB")
        panel.sees("Resume", ".model-offer")
        assert (hub.downloads, home.config.settings.model.name) == ([LIGHT], LIGHT)


def test_the_host_hears_of_a_draft_at_its_first_key_and_at_a_pause(browser, model, show):
    page = show("<p>Text</p>", active=True)
    model.will("Answered")
    panel = Panel(browser)
    panel.sees("Test", ".current-tab")
    panel.driver.execute_script(RECORD_WARMING)
    box = panel.find(".composer textarea")

    def warmed_by(text):
        panel.driver.execute_script(TYPE, box, text)
        wait(lambda: panel.driver.execute_script("return window.warmed.length > 1"), 10)
        return [tuple(call) for call in panel.driver.execute_script("return window.warmed.splice(0)")]

    assert warmed_by("When") == [("W", page.id), ("When", page.id)]
    box.send_keys(Keys.ENTER)
    panel.find(".ending")
    assert warmed_by("And") == [("A", page.id), ("And", page.id)]
    box.send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.BACKSPACE)
