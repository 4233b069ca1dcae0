"""Follows docs/guide.md. With PICTURES=docs/images in the environment, it also makes that page's pictures."""

import io
import os
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from PIL import Image
from selenium.webdriver import Keys

from tests.support.browser import Browser
from tests.support.guided import kind, reply
from tests.support.pages import form
from tests.support.routines import posted, posts
from tests.support.screen import Panel
from tests.support.scripted_model import call
from tests.support.site import Response
from tests.support.waiting import wait

pytestmark = [pytest.mark.full, pytest.mark.timeout(400)]

PICTURES = os.environ.get("PICTURES")
SHOP = "http://shop.example"
KETTLE = "<title>Alder kettle</title><h1>Alder kettle</h1><p>Price: €{}</p><p>Holds 1.7 litres. 3-year warranty.</p>"
FORM = """<!doctype html><title>New customer</title><style>body { font: 16px sans-serif; margin: 2.5em }
    input { display: block; margin-top: .4em; width: 90% } input, button { font: inherit; padding: .5em }</style>
    <h1>New customer</h1><form method=post action=/customers>
    <p><label>Name <input name=name></label><p><label>City <input name=city></label><p><button>Save</button></form>"""
FIELDS = form({"[name=name]": "Ada Lovelace", "[name=city]": "London"})


@pytest.fixture
def chromium(home, site):
    site.add(f"{SHOP}/kettle", KETTLE.format(49))
    site.add(f"{SHOP}/new", FORM)
    site.add(
        f"{SHOP}/customers",
        lambda sent: (
            "Customer saved." if posted(sent)["name"] else Response("<p role=alert>A name is required", status=422)
        ),
    )
    with closing(Browser("chromium", home, proxy=site)) as browser:
        yield browser


def panel_beside(browser, path):
    tab = browser.call("open_tab", url=SHOP + path, active=True)["id"]
    panel = Panel(browser)
    resize(browser.driver, 400)
    panel.find(".current-tab")
    return panel, tab


def picture(panel, name, showing=None, beside=None):
    """`beside` is a screenshot of the page."""
    if not PICTURES:
        return
    if showing:
        panel.driver.execute_script(
            "arguments[0].closest('.card').scrollIntoView({block: 'center'})", panel.find(showing)
        )
    wait(lambda: not panel.all(".toast, .asking button:disabled"))
    parts = [Image.open(io.BytesIO(png)) for png in (beside, panel.driver.get_screenshot_as_png()) if png]
    whole = Image.new("RGB", (sum(part.width for part in parts), parts[-1].height))
    whole.paste(parts[0])
    whole.paste(parts[-1], (whole.width - parts[-1].width, 0))
    whole.quantize(128).save(Path(PICTURES, f"{name}.png"))


@contextmanager
def in_page(browser):
    """Turns to the tab that is being recorded."""
    driver, panel = browser.driver, browser.driver.current_window_handle

    def is_recorded(handle):
        driver.switch_to.window(handle)
        return driver.find_elements("css selector", "tabwright-recording")

    wait(lambda: any(map(is_recorded, driver.window_handles)))
    yield driver
    driver.switch_to.window(panel)


def resize(driver, width, height=500):
    size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)


def test_asking_about_a_page_and_watching_its_price(chromium, model, site):
    panel, tab = panel_beside(chromium, "/kettle")
    model.will(call("get_tab_content", tab_id=tab), "The Alder kettle costs **€49**.")
    panel.say("What does it cost?")
    panel.find(".ending")
    picture(panel, "ask")

    panel.press("Routines")
    panel.press("Watch a value")
    with in_page(chromium) as page:
        page.find_element("css selector", "p").click()
    panel.type(".recording input", "kettle price")
    panel.type("[name=schedule]", "0 9 * * *")
    panel.type("[name=below]", "40")
    panel.sees("9:00")
    picture(panel, "watch", "[name=schedule]")
    site.add(f"{SHOP}/kettle", KETTLE.format(42))
    panel.press("Run")
    panel.sees("€42")


def test_comparing_tabs(chromium, model, site):
    for name, price in (("Brook", 39), ("Cedar", 64)):
        site.add(f"{SHOP}/{name}", KETTLE.replace("Alder", name).format(price))
    others = [chromium.call("open_tab", url=f"{SHOP}/{name}")["id"] for name in ("Brook", "Cedar")]
    panel, tab = panel_beside(chromium, "/kettle")
    resize(panel.driver, 400, 700)
    table = "| Kettle | Price | Litres |\n|-|-|-|\n| Alder | €49 | 1.7 |\n| Brook | €39 | 1.7 |\n| Cedar | €64 | 1.7 |"
    reads = [call("get_tab_content", tab_id=read) for read in (tab, *others)]
    model.will(reads, f"**Brook** is the best value.\n\n{table}")
    for name in ("Brook", "Cedar"):
        panel.find(".composer textarea").send_keys(f"@{name}")
        wait(lambda: len(panel.all("[role=option]")) == 1)
        panel.find(".composer textarea").send_keys(Keys.TAB)
    panel.say("Which is the best value?")
    panel.find(".ending")
    assert all(f"€{price}" in str(model.prompts[1]["messages"]) for price in (39, 49, 64))
    picture(panel, "panel")


def test_filling_a_form_and_repeating_that_for_a_spreadsheet(chromium, model, site, tmp_path):
    model.will(call("fill_form", fields=FIELDS, submit="button"), "Ada Lovelace is saved as a customer.")
    panel, _ = panel_beside(chromium, "/new")
    panel.say("Add Ada Lovelace from London as a customer")
    panel.find(".approval")
    picture(panel, "form")
    panel.click(".approval .primary")
    panel.find(".ending")

    panel.press("New chat")
    chromium.call("open_tab", url=f"{SHOP}/new", active=True)
    panel.click(".record-offer")
    with in_page(chromium) as page:
        resize(page, 480)
        page.find_element("name", "name").send_keys("Ada Lovelace")
        page.find_element("name", "city").send_keys("London")
        filled = page.get_screenshot_as_png()
    panel.sees("City", ".recording")
    picture(panel, "teach", beside=filled)
    with in_page(chromium) as page:
        page.find_element("css selector", "button").click()
    panel.press("Stop")
    panel.type(".recording input", "add customer")
    (file := tmp_path / "customers.csv").write_text("Name,City\nGrace Hopper,New York\n,Paris\nAlan Turing,Wilmslow\n")
    panel.find("[name=rows]").send_keys(str(file))
    panel.press("Run the rows (3)")
    wait(lambda: panel.texts(".routine-rows .badge") == ["Succeeded", "Failed", "Succeeded"])
    assert [body["city"] for _, body in posts(site) if "city" in body] == [
        *["London"] * 2,
        "New York",
        "Paris",
        "Wilmslow",
    ]
    panel.sees("Run all again")
    picture(panel, "rows", ".routine-rows")


def test_reviewing_a_small_models_form(chromium, model, site, home):
    home.configure({"model.small": True})
    days = "".join(f"<label><input type=checkbox name=day value={day}>{day}</label>" for day in ("Mon", "Tue", "Wed"))
    site.add(f"{SHOP}/new", FORM.replace("<p><button>", f"<fieldset><legend>Days</legend>{days}</fieldset><p><button>"))
    panel, _ = panel_beside(chromium, "/new")
    resize(panel.driver, 400, 700)
    boxes = {"rule": "all except", "boxes": ["Tue"]}
    model.will(kind("fill"), reply({"Name": "Ada Lovelace", "City": "London"}), reply(boxes))
    panel.say("Add Ada Lovelace from London. Any day but Tuesday.")
    panel.find(".draft")
    picture(panel, "review")
    panel.press("Fill in and send")
    bodies = wait(lambda: [one.body for one in site.requests if one.path.endswith("/customers")])
    assert bodies == [b"name=Ada+Lovelace&city=London&day=Mon&day=Wed"]


def test_undoing_what_a_run_filled_in(chromium, model):
    model.will(call("fill_form", fields=FIELDS), "The form is filled in, and not sent.")
    panel, tab = panel_beside(chromium, "/new")
    panel.say("Enter Ada Lovelace from London. Don't submit.")
    panel.click(".approval .primary")
    panel.sees("Ada Lovelace", ".receipt")
    panel.find(".ending")
    assert "Ada Lovelace" in chromium.call("get_tab_content", tab_id=tab)["content"]
    picture(panel, "undo")
    panel.press("Undo")
    panel.sees("What Undo did")
    assert "Ada Lovelace" not in chromium.call("get_tab_content", tab_id=tab)["content"]
