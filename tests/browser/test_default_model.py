"""The default embedded model, from the panel, as a newcomer uses it."""

import json
import time
from urllib.parse import parse_qsl

import pytest

from tabwright.events import Citation, Done, Text, ToolCalled, UserSaid
from tests.support.screen import Panel
from tests.support.waiting import wait

pytestmark = [pytest.mark.model, pytest.mark.timeout(3600)]

PLACES = "orchard quarry chapel school mill forge lighthouse market granary boathouse".split()  # noqa: SIM905
PARAGRAPH = """<p>The {0} of Kestrel Island has changed hands {1} times. Its first keepers came from the mainland and
    built in the grey stone that the cliffs still shed each winter. Later owners added a slate roof, a walled garden and
    a cistern for rain. Volunteers now look after the {0}, and open it to visitors when the weather allows. They sell
    tea and postcards there, and spend what they earn on lime, timber and paint for the next season."""
ENDING = """<h2>Getting home</h2><p id=notice></p><script>
    notice.textContent = `The final sailing of the day casts off from pier ${6 * 7}, behind the fish market.`</script>"""
MENU = """<header><nav><a href=/>Home</a> <a href=/walks>Walks</a> <a href=/stay>Stay</a></nav>
    <form action=/search><input type=search name=q aria-label=Search><button>Go</button></form></header>"""
HISTORY = "".join(PARAGRAPH.format(PLACES[number % 10], number + 2) for number in range(39))
ARTICLE = f"<title>Kestrel Island</title>{MENU}<main><h1>Kestrel Island</h1>{HISTORY}{ENDING}</main>"
FORM = f"""<title>Book a crossing</title>{MENU}<main><h1>Book a crossing</h1><form method=post action=/booked>
    <p><label>Name <input name=name required></label><p><label>Email <input name=email type=email required></label>
    <p><label>Phone <input name=phone type=tel></label><p><label>Day <input name=day type=date required></label>
    <p><label>Ticket <select name=ticket><option>Single<option>Return</select></label>
    <p><label><input type=checkbox name=bicycle> Bringing a bicycle</label><p><button>Book</button></form></main>"""


@pytest.fixture
async def downloaded(browser, app):
    """As after the download: the model has read each question's constant start, and is no longer loaded."""
    browser.home.keep_prefixes()
    await app.services.models.weights().fetch_missing(lambda event: None)
    await app.conversations.new().warm()
    await app.services.models.aclose()


def converse(browser, app, title, message, *, approve=None):
    """Gives the panel and the conversation's events, and prints them with the times."""
    panel = Panel(browser)
    panel.sees(title, ".current-tab")
    began, times = time.monotonic(), {}
    panel.say(message)
    if approve:
        wait(lambda: panel.all(".asking, .ending, .banner"), 1200)
        panel.press(approve)
    for name, selector in (("first word", ".markdown"), ("end", ".ending")):
        wait(lambda selector=selector: panel.all(f"{selector}, .ending, .banner"), 1200)
        times[name] = round(time.monotonic() - began, 1)
    events = app.conversations.get(app.conversations.history.newest()[0].id).events()
    told = [event for event in events if isinstance(event, UserSaid | ToolCalled | Text | Citation)]
    print("", browser.name, *told, json.dumps(times), sep="\n")
    assert isinstance(events[-1], Done) and events[-1].reason == "finished", events[-1]
    return panel, events


def test_a_question_about_the_end_of_a_long_page(browser, site, app, show, downloaded):
    page = show(url=site.add("/", ARTICLE), active=True)
    assert page.run("return document.body.innerText.split(/\\s+/).length") > 3000
    panel, events = converse(browser, app, "Kestrel Island", "Which pier does the last ferry leave from?")
    assert "42" in events[-1].text
    panel.sees("casts off from pier 42", ".citation")
    panel.click(".citation")
    wait(lambda: page.run("return notice.getBoundingClientRect().top < innerHeight"))


def test_a_form(browser, site, app, show, downloaded):
    site.add("/booked", "<title>Booked</title><h1>Thank you</h1><p>Your crossing is booked.")
    show(url=site.add("/book", FORM), active=True)
    message = "Book me a return for 3 March 2027, with my bicycle. I'm Ada King, ada@example.org"
    _, events = converse(browser, app, "Book a crossing", message, approve="Fill in and send")
    expected = {
        "name": "Ada King",
        "email": "ada@example.org",
        "day": "2027-03-03",
        "ticket": "Return",
        "bicycle": "on",
    }
    assert [dict(parse_qsl(one.body.decode())) for one in site.requests if one.path == "/booked"] == [expected]
    assert "Your crossing is booked." in events[-1].text
