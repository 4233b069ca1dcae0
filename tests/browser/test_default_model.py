import json
import time

import pytest

from tabwright.events import Done
from tests.support.screen import Panel
from tests.support.waiting import wait

PAGE = """<title>Harbour ferry</title><h1>Harbour ferry</h1><p id=notice></p>
    <script>notice.textContent = `The last ferry to ${atob("S2VzdHJlbA==")} Island leaves from pier ${6 * 7}.`</script>"""


@pytest.mark.model
@pytest.mark.timeout(3600)
async def test_the_default_model_answers_from_a_script_rendered_tab(browser, site, app, show):
    await app.parts.models.weights().obtain(lambda event: None)
    show(url=site.add("/", PAGE), active=True)
    panel = Panel(browser)
    panel.sees("Harbour ferry", ".current-tab")
    began, times = time.monotonic(), {}
    panel.say("What does this page say about which pier the last ferry leaves from?")
    for name, selector in (("tool call", ".tool"), ("first word", ".markdown"), ("end", ".ending, .banner")):
        wait(lambda selector=selector: panel.all(f"{selector}, .ending, .banner"), 1200)
        times[name] = round(time.monotonic() - began, 1)
    events = app.conversations.get(app.conversations.history.newest()[0].id).events()
    print(browser.name, *events, json.dumps(times), sep="\n")
    assert isinstance(events[-1], Done) and "42" in events[-1].text
