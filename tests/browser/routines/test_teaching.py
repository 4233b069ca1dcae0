"""Recording, mending, keeping and watching, as the panel leads through them."""

import time

import pytest
from selenium.webdriver import Keys

from tabwright.routines import keeping
from tabwright.service.routines import start_due
from tests.support.pages import sample
from tests.support.routines import posts
from tests.support.screen import Panel, Screen
from tests.support.scripted_model import call
from tests.support.waiting import wait

pytestmark = pytest.mark.sampled_in_chromium
FORM = """<h1>Order</h1><form method=post action=/sent><p><label>{name} <input name=name></label>
    <p><label>City <input name=city></label><p><button>{button}</button></form>"""
PARTS = {"K-100": ("Kettle", "$49.99"), "T-200": ("Toaster", "$1,020.00"), "M-300": ("Mug", "$7.50")}
OTHERS = "<button>Add to cart</button><p>{viewers} people are looking<h2>Also</h2><p>${mug}<footer>{clock}</footer>"
# What stands where the price does: when it is pointed at, when only other things have changed, and when it has.
SHOPS = {
    "bare": ("<p id=it>$49.99", "<p id=it>$49.99", "<p id=it>$39.99", 39.99),
    "german": ("<p>Preis: 1.299,00 €", "<p>Preis: 1.299,00 €", "<p>Preis: 1.199,00 €", 1199),
    "timed": (
        *(
            f"<p>Price: ${text})"
            for text in ("49.99 (as of 14:03:42", "49.99 (as of 15:10:07", "45.00 (as of 16:00:00")
        ),
        45,
    ),
    "sale": ("<p>$49.99</p>", "<p>$49.99</p>", "<p>$49.99</p><p class=sale>Now $29.99</p>", 29.99),
    "sold_out": ("<p class=price>$49.99</p>", "<p class=price>$49.99</p>", "<p class=none>Sold out</p>", None),
}


class Desk:
    """A web page and the panel, between which the person turns."""

    def __init__(self, browser, person, url):
        self.driver, self.person = browser.driver, person
        self.driver.get(url)
        self._tab = self.driver.current_window_handle
        self.panel = Panel(browser)

    def in_page(self):
        self.driver.switch_to.window(self._tab)
        self.person.find("tabwright-recording")
        return self.person

    def in_panel(self):
        self.driver.switch_to.window(self.panel.handle)
        return self.panel


@pytest.fixture
def order(site):
    site.add("/sent", "<p>Thanks, it is placed.")
    return site.add("/form", FORM.format(name="Name", button="Order"))


async def show_order(person, order):
    async with person.shows(order):
        person.type("[name=name]", "Ada")
        person.type("[name=city]", "Bonn")
        person.press("Order")
        person.sees("Thanks")


async def test_from_the_first_screen_to_a_run(browser, person, site, order, home, routines):
    home.paths.config_file.unlink()  # no model has been chosen
    desk = Desk(browser, person, order)
    desk.panel.sees("Record a job", ".welcome")
    desk.panel.click(".record-offer")
    desk.in_page().type("[name=name]", "Ada")
    desk.in_panel().sees("Set “Name” to ‹Name›", ".recording")
    desk.in_page().press("Order")
    person.sees("Thanks")
    desk.in_panel().press("Check this")
    desk.panel.sees("Click the words")
    desk.in_page().click("p")
    desk.in_panel().press("Stop")
    desk.panel.type(".recording input", "a/b")
    desk.panel.find(".banner.danger")
    browser.driver.refresh()
    desk.panel.type(".recording input", "order")
    desk.panel.sees("The page must say “Thanks, it is placed.”")
    desk.panel.type("[name=name]", "Grace")
    desk.panel.press("Run")
    desk.panel.sees("All 3 steps were done.")
    assert posts(site)[-1][1] == {"name": "Grace", "city": ""}


@pytest.mark.parametrize("renamed", sample("button", rest=["name"]))
async def test_a_step_is_shown_and_the_run_goes_on(browser, person, site, order, routines, renamed):
    await show_order(person, order)
    names = {"name": "Name", "button": "Order"} | {renamed: "Customer" if renamed == "name" else "Go ahead"}
    site.add("/form", FORM.format(**names))
    panel = Screen(browser, "panel.html#routines")
    panel.type("[name=name]", "Grace")
    before = set(browser.driver.window_handles)
    panel.press("Run")
    panel.press("Show me")
    panel.sees("Do only this")
    person.turn_to_new_tab(before)
    person.find("tabwright-recording")
    person.type("[name=name]", "Anyone") if renamed == "name" else person.press("Go ahead")
    browser.driver.switch_to.window(panel.handle)
    panel.press("Done")
    panel.sees("All 4 steps were done.")
    assert [body for _, body in posts(site)[1:]] == [{"name": "Grace", "city": "Bonn"}]
    run = await routines.run({"name": "Alan"})
    assert (run.result, run.outcome, posts(site)[-1][1]["name"]) == ("succeeded", "replayed", "Alan")


@pytest.mark.full
async def test_a_small_model_waits_and_a_finished_job_is_not_done_twice(
    browser, person, site, order, routines, home, model
):
    def put(box):
        button = """<button onclick="fetch('/sent', {method: 'POST'}).then(() => said.textContent = 'Thanks.')">"""
        return site.add("/form", f"<button onclick='this.remove()'>{box}</button><p>{button}Order</button><p id=said>")

    async with person.shows(put("Agree")):
        person.press("Agree")
        person.press("Order")
        person.sees("Thanks")
    put("Fine by me")
    home.configure({"model.small": True})
    panel = Screen(browser, "panel.html#routines")
    before = set(browser.driver.window_handles)
    panel.press("Run")
    panel.sees("better shown")
    panel.press("Show me")
    panel.sees("Do only this")
    person.turn_to_new_tab(before)
    person.find("tabwright-recording")
    person.press("Fine by me")
    person.press("Order")
    person.sees("Thanks")
    browser.driver.switch_to.window(panel.handle)
    panel.press("Done")
    panel.sees("You also did step 3")
    assert (len(posts(site)), model.prompts) == (2, [])


async def test_steps_are_inserted_and_moved(browser, person, site, order, routines):
    await show_order(person, order)
    path = routines.files.path("job")
    path.write_text(f"# mine\n{path.read_text()}")
    site.add(
        "/form", FORM.format(name="Name", button="Order").replace("<p><b", "<label>Zip <input name=zip></label><p><b")
    )
    desk = Desk(browser, person, order)
    desk.panel.press("Routines")
    desk.panel.press("Change step 2")
    desk.panel.press("Move up")
    desk.panel.sees("before the step that opens its tab")
    desk.panel.press("Move down")
    wait(lambda: routines.files.read("job").steps[1].find[0].name == "City")
    desk.panel.press("Insert after it")
    desk.in_page().type("[name=zip]", "53111")
    desk.in_panel().press("Done")
    desk.panel.sees("Set “Zip” to ‹Zip›", ".routine-steps")
    wait(lambda: len(routines.files.read("job").steps) == 5)
    assert (await routines.run({"zip": "10115"})).result == "succeeded" and path.read_text().startswith("# mine")
    assert posts(site)[-1][1] == {"name": "Ada", "city": "Bonn", "zip": "10115"}


async def test_what_is_pointed_at_becomes_a_column(person, site, routines, home, app, tmp_path):
    def part(request):
        if (found := PARTS.get(request.query["code"])) is None:
            return "<h1>Parts</h1><p>There is no such part."
        return f"""<title>Part</title><h1>{found[0]}</h1><p>All about the {found[0]}.<dl><dt>Weight<dd>2 kg<dt>Price<dd>{found[1]}</dl>
            <table><thead><tr><th>Depot<th>Stock<tbody><tr><td>Bonn<td>{len(found[0])}<tr><td>Graz<td>0</table>"""

    site.add("/part", part)
    async with person.shows(
        site.add("/find", "<form action=/part><label>Part number <input name=code></label></form>")
    ):
        person.type("input", "K-100", Keys.ENTER)
        await person.points("keep", "h1")
        await person.points("keep", "dd:last-child")
        await person.points("table", "td")
    (file := tmp_path / "parts.csv").write_text("Part number\nT-200\nX-999\nM-300\n")
    assert home.run("routine", "run", "job", "--rows", file).returncode == 1
    rows = (await app.services.workspace.read("routines/job-parts-results.csv")).decode("utf-8-sig").splitlines()
    assert rows[0].startswith("Part number,value,Price,row id,outcome")
    assert rows[1].startswith('T-200,Toaster,"$1,020.00",') and rows[2].startswith("X-999,")
    assert ",failed," in rows[2] and "$" not in rows[2] and rows[3].startswith("M-300,Mug,$7.50,")
    assert "Bonn,3" in (await app.services.workspace.read("tables/Part.csv")).decode()


@pytest.mark.parametrize("maker", sample("pointing", rest=["chat"]))
@pytest.mark.parametrize("shop", sample("sale", rest=["bare", "german", "timed", "sold_out"]))
async def test_a_watch_tells_only_of_its_value(browser, person, site, routines, app, show, shop, maker):
    *prices, figure = SHOPS[shop]

    def put(number):
        others = OTHERS.format(viewers=3 + number, mug=f"{8 + number}.50", clock=f"10:0{number}")
        return site.add("/kettle", f"<h1>Kettle</h1>{prices[number]}</p>{others}")

    if maker == "chat":
        answer = "It costs €1,299.00." if shop == "german" else "It costs $49.99."
        await routines.record("The price?", show(url=put(0)).id, call("get_tab_content"), answer, name="kettle")
        routines.files.set_schedule("kettle", "0 * * * *")
        routines.files.set_notify("kettle", "changes")
    desk = Desk(browser, person, put(0))
    desk.panel.press("Routines")
    if maker == "pointing":
        desk.panel.press("Watch a value")
        desk.panel.sees("Click the value to watch")
        desk.in_page().click("h1 + p")
        desk.in_panel().type(".recording input", "kettle")
    desk.panel.type("[name=below]", "40")
    wait(lambda: routines.files.read("kettle").notify_below == 40)

    async def look(number):
        put(number)
        [task] = await start_due(app, *(time.time() + hours * 3600 for hours in (number, number + 1)))
        run = await task
        assert run.result == "succeeded", run.message
        return run

    assert not (await look(1)).changes
    run = await look(2)
    [value] = run.kept.values()
    assert len(run.changes) == 1 and "looking" not in value and "10:0" not in value
    assert (keeping.figure_of(value) and float(keeping.figure_of(value))) == figure
    assert keeping.meets_condition(routines.files.read("kettle"), run.kept) == (shop in ("bare", "sale"))
    wait(lambda: len(desk.panel.all(".routine-plot circle")) == (2 if figure else 1))
