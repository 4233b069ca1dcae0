from contextlib import closing

import pytest

from tests.support.browser import Browser
from tests.support.hub import Hub
from tests.support.screen import Panel

HIDDEN = """const edge = document.querySelector(".welcome").getBoundingClientRect().bottom;
    const below = (button) => button.getBoundingClientRect().bottom > edge;
    return [...document.querySelectorAll(".welcome button")].filter(below).map((button) => button.innerText)"""


@pytest.mark.full
@pytest.mark.parametrize("language", ["en", "ar"])
def test_a_narrow_panel_shows_every_way_to_get_a_model(home, language):
    with closing(Hub(home)), closing(Browser("chromium", home)) as browser:
        panel = Panel(browser)
        browser.driver.execute_script("localStorage.language = arguments[0]; location.reload()", language)
        panel.find(f"html[lang={language}]")
        size = {"width": 400, "height": 760, "deviceScaleFactor": 1, "mobile": False}
        browser.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        for choice in ("[name=download-model]", "[value=ollama]", "[value=openai]"):
            panel.find(choice)
        assert browser.driver.execute_script(HIDDEN) == []
