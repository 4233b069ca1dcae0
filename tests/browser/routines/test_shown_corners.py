"""What a recording must neither drop, nor store, nor take for an input."""

import re

import pytest
from selenium.webdriver import ActionChains, Keys

from tabwright.store.saved_texts import SavedText, SavedTexts
from tests.support.pages import sample
from tests.support.routines import posted, posts
from tests.support.scripted_model import call
from tests.support.waiting import wait

pytestmark = pytest.mark.sampled_in_chromium
full = pytest.mark.full
NAME = "<label>Name <input name=name></label>"
ASKS = """<button onclick="fetch('/sent', {{method: 'POST', body: new URLSearchParams({{{}}})}})
    .then((reply) => reply.text()).then((text) => said.textContent = text)">Unlock</button><p id=said></p>"""


@pytest.fixture
def form_of(site):
    site.add("/sent", "<p>Thanks, it is placed.")
    return lambda fields: site.add("/form", f"<form method=post action=/sent>{fields}<p><button>Order</button></form>")


def send(person):
    person.press("Order")
    person.sees("Thanks")


async def replayed(routines, site, inputs=None):
    """What the server got."""
    run = await routines.run(inputs)
    assert (run.result, run.outcome) == ("succeeded", "replayed"), (run.message, run.said)
    return posts(site)[-1][1]


def files_with(home, *secrets):
    """With what stands before each. A time or an id may hold the same digits."""
    pattern = rf'(?s).{{,80}}[ "](?:{"|".join(secrets)})'.encode()
    files = [file for file in home.paths.data.rglob("*") if file.is_file()]
    return [(file.name, found) for file in files for found in re.findall(pattern, file.read_bytes())]


async def test_a_click_that_changes_no_words_is_kept(person, routines, site, form_of):
    fields = """<h1>Seats</h1><div><span id=aisle>Aisle</span> <span id=pane>Window</span></div><p id=plain>Enjoy
        <div><span id=dark>Dark</span></div><input type=hidden name=seat><input type=hidden name=spot>
        <input type=hidden name=tone><canvas width=200 height=60></canvas><script>
        const form = document.forms[0];
        let spot = "";
        for (const seat of [aisle, pane]) seat.addEventListener("click", () => form.seat.value = seat.id);
        dark.addEventListener("click", () => dark.className = "on");
        document.querySelector("canvas").addEventListener("click", (event) => spot = Math.round(event.offsetX / 50));
        form.onsubmit = () => { form.spot.value = spot; form.tone.value = dark.className }</script>"""
    async with person.shows(form_of(fields)):
        for selector in ("#pane", "#plain", "#dark", "canvas"):
            person.click(selector)
        send(person)
    assert await replayed(routines, site) == posts(site)[0][1] == {"seat": "pane", "spot": "2", "tone": "on"}
    assert person.tools.count("click") == 4


async def test_a_click_with_a_key_held_keeps_that_key(person, routines, site, form_of):
    rows = """<input type=hidden name=rows><ul onclick="rows = document.forms[0].rows;
        rows.value = (event.ctrlKey ? rows.value : '') + event.target.id"><li id=a>Oak<li id=b>Elm</ul>"""
    async with person.shows(form_of(rows)):
        person.click("#a")
        ActionChains(person.driver).key_down(Keys.CONTROL).click(person.find("#b")).key_up(Keys.CONTROL).perform()
        send(person)
    assert await replayed(routines, site) == {"rows": "ab"}


async def test_what_was_entered_before_record_is_a_step(person, routines, site, form_of):
    fields = f"""{NAME}<label>Token <input name=made></label><label><input type=checkbox name=gift> Gift</label>
        <label>City <input name=city></label><script>document.forms[0].made.value = Math.random()</script>"""
    person.driver.get(form_of(fields))
    person.type("[name=name]", "Ada")
    person.press("Gift")
    person.type("[name=city]", "Bonn")
    async with person.shows(None):
        send(person)
    assert list(person.routine.parameters) == ["name", "gift", "city"]
    sent = await replayed(routines, site, {"name": "Grace"})
    assert (sent["name"], sent["gift"], sent["city"]) == ("Grace", "on", "Bonn")


@full
async def test_a_second_answer_to_one_click_is_flagged(person, site):
    site.add("/sent", "It is open.")
    async with person.shows(site.add("/", ASKS.format("a: prompt('First'), b: prompt('Second')"))):
        person.press("Unlock")
        person.answers("one")
        person.answers("two")
        person.sees("open")
    assert person.warnings == ["second_answer_not_recorded"]
    assert {name: given.default for name, given in person.routine.parameters.items()} == {"first": "one"}


@pytest.mark.parametrize("teacher", sample("chat", rest=["person"]))
@pytest.mark.full
async def test_a_secret_answer_is_an_input_and_is_stored_nowhere(person, routines, site, show, home, teacher):
    site.add("/sent", lambda request: f"It is open, with {posted(request)['pin']} as before.")
    url = site.add("/", ASKS.format("pin: prompt('Kennwort eingeben')"))
    if teacher == "chat":
        await routines.record(
            "Unlock it with 73915", show(url=url).id, call("click", selector="button", answer="73915")
        )
    else:
        async with person.shows(url):
            person.press("Unlock")
            person.answers("73915")
            person.sees("open")
    assert await replayed(routines, site, {"kennwort_eingeben": "86024"}) == {"pin": "86024"}
    assert not files_with(home, "73915", "86024")


@full
async def test_a_pin_and_a_card_in_four_boxes_are_secret(person, routines, site, form_of, home):
    boxes = "".join(f"<input name=n{at} aria-label='Teil {at}' maxlength=4>" for at in range(4))
    async with person.shows(form_of(f"{NAME}{boxes}<label>PIN <input name=p></label>")):
        person.type("[name=name]", "Ada")
        for at, digits in enumerate(["4012", "8888", "8888", "1881"]):
            person.type(f"[name=n{at}]", digits)
        person.type("[name=p]", "73915")
        send(person)
    assert [name for name, given in person.routine.parameters.items() if not given.secret] == ["name"]
    secrets = {f"teil_{at}": digits for at, digits in enumerate(["5105", "1051", "0510", "5100"])} | {"pin": "42871"}
    assert (await replayed(routines, site, secrets))["p"] == "42871"
    assert not files_with(home, '4012"', '1881"', '5105"', "73915", "42871")


@full
async def test_an_input_that_is_also_a_word_of_the_page(person, routines, site):
    page = f"<section><h2>Spring catalogue</h2><form method=post action=/sent>{NAME}<button>Order</button></form></section>"
    site.add("/sent", lambda request: f"<p>Thanks, {posted(request)['name']} is in the Spring catalogue.")
    async with person.shows(site.add("/form", page)):
        person.type("[name=name]", "Spring")
        send(person)
    assert await replayed(routines, site, {"name": "Autumn"}) == {"name": "Autumn"}
    site.add("/sent", "<p>Thanks, Spring is in the Spring catalogue.")
    assert (await routines.run({"name": "Autumn"})).result == "unknown"


@full
async def test_options_of_one_name(person, routines, site, form_of):
    fields = """<label>Type <select name=type><option>INT<option>TEXT<option>DATE<optgroup label=Time><option>DATE
        <option>YEAR</optgroup></select></label><label>Owner <select name=owner><option value=0>Nobody
        <option value=7>Jo Smith<option value=9>Jo Smith</select></label>"""
    async with person.shows(form_of(fields)):
        person.choose("[name=type]", "TEXT")
        person.choose("[name=owner]", Keys.END)
        send(person)
    assert person.routine.parameters["owner"].options == ["Nobody", "Jo Smith (7)", "Jo Smith (9)"]
    assert await replayed(routines, site, {"type": "DATE"}) == {"type": "DATE", "owner": "9"}


@full
async def test_an_input_follows_a_detail_that_is_surely_its_own(person, routines, site, form_of, home):
    details = SavedTexts(home.paths, "details")
    try:
        details.put(SavedText("Me", "Ada Lovelace"))
        details.put(SavedText("Floor", "2"))
        async with person.shows(form_of(f"{NAME}<label>Count <input name=count></label>")):
            person.type("[name=name]", "Ada Lovelace")
            person.type("[name=count]", "2")
            send(person)
        details.put(SavedText("Me", "Ada King"), "Me")
        details.put(SavedText("Floor", "5"), "Floor")
        assert await replayed(routines, site) == {"name": "Ada King", "count": "2"}
    finally:
        (home.paths.data / "details.json").unlink()


@full
async def test_from_an_empty_tab_with_back_and_reload(person, routines, site, form_of):
    start = site.add(
        "/", f"<h1>Shop</h1><a href={site.add('/help', '<p>Ask us')}>Help</a> <a href={form_of(NAME)}>Buy</a>"
    )
    async with person.shows("about:blank"):
        person.driver.get(start)
        person.press("Help")
        person.find("p")
        person.driver.back()
        person.press("Buy")
        person.find("input")
        person.driver.refresh()
        person.type("input", "Ada")
        send(person)
    assert (person.tools, person.warnings) == (
        ["open_tab", "click", "navigate", "click", "navigate", "fill", "click"],
        [],
    )
    assert await replayed(routines, site, {"name": "Grace"}) == {"name": "Grace"}


@full
async def test_a_slow_page_with_a_heartbeat(person, routines, site):
    """Enter sends the form by a click of the browser's own, and the person takes their time."""
    script = """<script>addEventListener('keydown', ({key}) => {
        for (const end = Date.now() + 1500; key == 'Enter' && Date.now() < end;); })</script>"""
    site.add("/beat", "")
    site.add("/sent", "<p>Thanks.</p><script>setTimeout(() => fetch('/beat', {method: 'POST'}), 7000)</script>")
    async with person.shows(
        site.add("/", f"<form method=post action=/sent>{NAME}<button>Order</button></form>{script}")
    ):
        person.type("input", "Ada", Keys.ENTER)
        wait(lambda: len(posts(site)) == 2)
    assert person.tools == ["open_tab", "fill"]
    assert person.routine.steps[-1].expect.checks[0].sends == ["POST /sent"]


@full
async def test_a_link_that_deletes_from_a_menu_of_css_alone(person, routines, site):
    rows = "".join(f"<tr><td>Note {letter}<td>Text" for letter in "ABCDE")
    site.add("/delete", f"<p>The drafts are gone.</p><table><thead><tr><th>Name<th>Kind<tbody>{rows}</table>")
    page = """<style>nav ul {display: none} nav:hover ul {display: block}</style><h1>Notes</h1>
        <nav style="width: 9em"><a href=#>More</a><ul><li><a href=/delete>Delete drafts</a></ul></nav>"""
    async with person.shows(site.add("/", page)):
        person.hover("nav a")
        person.press("Delete drafts")
        person.sees("gone")
        person.hover("table")
    run = await routines.run()
    assert (run.result, [sent.path for sent in site.requests].count("/delete")) == ("succeeded", 2), run.message
    site.add("/delete", "<p>Come back tomorrow.")
    assert (await routines.run()).result == "unknown"


def from_menu(person, selector, item):
    """Only Firefox lets a driver into its own menus. `item` is a selector there."""
    driver = person.driver
    ActionChains(driver).context_click(person.find(selector)).perform()
    find = "const menu = document.getElementById('contentAreaContextMenu'), item = menu.querySelector(arguments[0]);"
    with driver.context("chrome"):
        wait(lambda: driver.execute_script(f"{find} return menu.state == 'open' && item && !item.hidden", item))
        driver.execute_script(f"{find} item.doCommand(); menu.hidePopup()", item)


@full
async def test_the_right_click_menu(person, routines, browser, site, form_of, app):
    if browser.name != "firefox":
        pytest.skip("A headless Chromium has no such menu")
    site.add("/offer", f"<h1>Kettle</h1><p id=price>$49.99</p><a href={form_of(NAME)}>Buy</a>")
    async with person.shows(site.add("/", "<a href=/offer>Offer</a>")):
        person.press("Offer")
        from_menu(person, "#price", "[label='Keep this']")
        known = person.driver.window_handles
        from_menu(person, "a", "#context-openlinkintab")
        person.turn_to_new_tab(known)
        person.type("input", "Ada")
        send(person)
    site.add("/offer", f"<h1>Kettle</h1><p id=price>$39.99</p><a href={form_of(NAME)}>Buy</a>")
    run = await routines.run({"name": "Grace"})
    assert (run.result, run.kept, posts(site)[-1][1]) == ("succeeded", {"value": "$39.99"}, {"name": "Grace"}), run
